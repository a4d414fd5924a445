// The real driver: device code for two chips goes through gputd, and the host's does not.
// RUN: %hip --offload-arch=gfx1100 --offload-arch=gfx942 %strict -Rpass=gputd -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="gputd compiled"
// CHECK-COUNT-2: remark: gputd compiled _Z5scalePi
// RUN: gputd inspect %t.o | FileCheck %s --check-prefix=BUNDLE
// BUNDLE-DAG: gfx1100
// BUNDLE-DAG: gfx942
//
// RUN: %hip --offload-arch=gfx942 --cuda-device-only --no-gpu-bundle-output -save-temps=obj \
// RUN:   %strict -c %s -o %t.hsaco
// RUN: gputd run %t.hsaco --global 2 --local 2 --arg i32[]:1,2 --print 0:i32 | grep "7 14"
//
// The host finds an inline variable by its name.
// RUN: llvm-readelf --dyn-syms %t.hsaco | grep -w factor
//
// At -O0 Clang does not internalize a header's weak function, which so needs a symbol.
// RUN: %hip --offload-arch=gfx1100 --cuda-device-only --no-gpu-bundle-output %strict -O0 -c %s -o %t.hsaco
// RUN: llvm-nm %t.hsaco | grep "W _Z13from_a_header"
//
// These leave code generation to the linker.
// DEFINE: %{compile} = %hip --offload-arch=gfx1100 -c %s -o %t.o
// RUN: not %{compile} %strict -fgpu-rdc 2>&1 | FileCheck %s --check-prefix=LINKER -DKIND=error
// RUN: not %{compile} %strict -foffload-lto -O0 2>&1 | FileCheck %s --check-prefix=LINKER -DKIND=error
// RUN: not %{compile} %strict --offload-new-driver 2>&1 | FileCheck %s --check-prefix=LINKER -DKIND=error
// RUN: %{compile} -fpass-plugin=%plugin -fgpu-rdc 2>&1 | FileCheck %s --check-prefix=LINKER -DKIND=remark
// LINKER: [[KIND]]: {{.*}}give the plugin to the device's linker instead
//
// The scheduler takes the host's functions too, and hands them back.
// RUN: %{compile} -fplugin=%plugin -Xclang=-mllvm -Xclang=-misched=gputd

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__attribute__((device, weak, visibility("default"))) void from_a_header() {
}

inline __attribute__((device)) int factor = 7;

__attribute__((global)) void scale(int *data) {
  data[__builtin_amdgcn_workitem_id_x()] *= factor;
}
