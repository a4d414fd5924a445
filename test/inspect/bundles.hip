// Offload bundles, alone and within what the host's linker makes of them.

// REQUIRES: llvm
// DEFINE: %{hip} = clang -x hip -nogpuinc -nogpulib -O1 -fPIC -fno-hip-new-launch-api \
// DEFINE:   --offload-arch=gfx90a:xnack- --offload-arch=gfx1100 %s
// RUN: %{hip} -DN=1 --cuda-device-only -c -o %t.bundle
// RUN: gputd inspect %t.bundle | FileCheck %s --check-prefix=ONE
// RUN: gputd inspect --json %t.bundle > %t.json
// RUN: %{hip} -DN=1 --cuda-device-only -S --gpu-bundle-output -o %t.s
// RUN: gputd inspect --json %t.s | diff %t.json -
// RUN: env COMPRESSED_BUNDLE_FORMAT_VERSION=2 %{hip} -DN=1 --offload-compress -c -o %t.1.o
// RUN: gputd inspect --json %t.1.o | diff %t.json -

// Clang 22 writes neither the first compressed format nor zlib, which older releases do.
// RUN: %python -c "import struct, zlib; b = open('%t.bundle', 'rb').read(); open('%t.zlib', 'wb').write(b'CCOB' + struct.pack('<HHIQ', 1, 0, len(b), 0) + zlib.compress(b))"
// RUN: gputd inspect --json %t.zlib | diff %t.json -

// ONE:      target
// ONE-NEXT: gfx1100 {{.*}} 400 {{.*}} 128 {{.*}} void scale<100>(float*)
// ONE-NEXT: gfx90a:xnack- {{.*}} 400 {{.*}} void scale<100>(float*)
// ONE-NOT:  scale

// A library joins the bundles of its objects, compressed or not.
// RUN: %{hip} -DN=2 -c -o %t.2.o
// RUN: %{hip} -DN=3 --offload-compress -c -o %t.3.o
// RUN: ld.lld -shared --strip-all %t.1.o %t.2.o %t.3.o -o %t.so
// RUN: gputd inspect %t.so --target MI250X | FileCheck %s --check-prefix=ALL
// RUN: ld.lld --unresolved-symbols=ignore-all -e 0 %t.1.o %t.2.o %t.3.o -o %t.exe
// RUN: gputd inspect %t.exe --target MI250X | FileCheck %s --check-prefix=ALL
// RUN: rm -f %t.a && llvm-ar rc %t.a %t.1.o %s %t.2.o %t.3.o
// RUN: gputd inspect %t.a --target MI250X | FileCheck %s --check-prefix=ALL
// ALL:      target
// ALL-NEXT: gfx90a:xnack- {{.*}} scale<100>
// ALL-NEXT: gfx90a:xnack- {{.*}} scale<200>
// ALL-NEXT: gfx90a:xnack- {{.*}} scale<300>
// ALL-NOT:  gfx1100

// RUN: gputd inspect %t.so --target "RX 7600" --kernel "<200>" | FileCheck %s --check-prefix=OTHER
// OTHER:     gfx1100 {{.*}} scale<200>
// OTHER-NEXT: a runtime refuses it: {{.*}}gfx1102
// RUN: not gputd check %t.so --target sm_80 | grep "cannot launch"

// RUN: %{hip} -DN=1 -fgpu-rdc -c -o %t.rdc.o
// RUN: not gputd inspect %t.rdc.o 2>&1 | grep "no registers yet"

// RUN: inspect-damage %t.bundle %t.zlib %t.3.o %t.s %t.a
// RUN: head -c 3000 %t.a > %t.cut && not gputd inspect %t.cut 2>&1 | grep "archive is cut short"

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipConfigureCall(dim3, dim3, unsigned long, void *);
extern "C" int hipSetupArgument(const void *, unsigned long, unsigned long);
extern "C" int hipLaunchByPtr(const void *);

template <int Size> __attribute__((global, amdgpu_flat_work_group_size(1, 128))) void scale(float *p) {
  __attribute__((shared)) volatile float tile[Size];
  tile[int(p[0])] = p[1];
}

template __attribute__((global)) void scale<100 * N>(float *);
