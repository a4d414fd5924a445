// Where the linker generates the device's code, the plugin serves there.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{driver} = %hip --offload-arch=gfx1100 -Xoffload-linker --load-pass-plugin=%plugin \
// DEFINE:   -Xoffload-linker -plugin-opt=-pass-remarks=gputd
// DEFINE: %{link} = %{driver} -no-hip-rt -nostdlib -shared -fPIC -save-temps
// DEFINE: %{run} = gputd run --kernel mixed --global 4 --local 4 --arg i32[]:1,2,3,4 --print 0:i32
// RUN: echo '__attribute__((device)) int factor = 7, *place = &factor;' > other.hip
// RUN: echo '__attribute__((device, noinline)) int scale(int x) { return x * *place; }' >> other.hip
//
// RUN: %{link} -fgpu-rdc -g %s other.hip 2>&1 | FileCheck %s --check-prefix=OURS
// RUN: %{run} a.out-hip-amdgcn-amd-amdhsa-gfx1100 | FileCheck %s
// RUN: llvm-dwarfdump --verify --quiet a.out-hip-amdgcn-amd-amdhsa-gfx1100
// RUN: llvm-dwarfdump a.out-hip-amdgcn-amd-amdhsa-gfx1100 | FileCheck %s --check-prefix=DWARF
//
// The linker is not told the size of a wave.
// RUN: %{link} -fgpu-rdc --offload-new-driver -mwavefrontsize64 %s other.hip 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OURS
// RUN: %{run} a.out.amdgcn.gfx1100.img | FileCheck %s
//
// OURS-NOT: falling back
// OURS: gputd compiled mixed
// CHECK: 35 210 21 70
// DWARF: DW_AT_producer ("gputd")
// DWARF: DW_AT_name ("mixed")

#define DEVICE __attribute__((device))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
DEVICE int scale(int x);

struct Shape {
  DEVICE virtual int grow(int x) {
    return x + 1;
  }
};

struct Big : Shape {
  DEVICE int grow(int x) override {
    return x * 10;
  }
};

__attribute__((shared)) int staged[4];

DEVICE __attribute__((noinline)) int mirrored(unsigned id) {
  return staged[3 - id];
}

extern "C" __attribute__((global)) void mixed(int *data) {
  unsigned id = __builtin_amdgcn_workitem_id_x();
  staged[id] = data[id];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  asm("");
  Shape small;
  Big big;
  Shape *volatile shape = id & 1 ? &big : &small;
  data[id] = scale(shape->grow(mirrored(id)));
}
