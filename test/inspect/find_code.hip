// Which code object of a bundle suits a device.

// REQUIRES: llvm
// DEFINE: %{hip} = clang -x hip -nogpuinc -nogpulib -O1 -fPIC -fno-hip-new-launch-api %s
// DEFINE: %{all} = --offload-arch=gfx90a:xnack+,gfx90a:xnack-,gfx11-generic,gfx1101
// RUN: %{hip} %{all} --cuda-device-only -c -o %t.bundle
// RUN: inspect-find_code %t.bundle gfx1101 | grep -x 'gfx1101;'
// RUN: inspect-find_code %t.bundle gfx1100 unsized | grep -x 'gfx11-generic;'
// RUN: inspect-find_code %t.bundle MI250X | grep -x 'gfx90a:xnack-;'
// RUN: inspect-find_code %t.bundle gfx90a:xnack+ | grep -x 'gfx90a:xnack+;'
// RUN: inspect-find_code %t.bundle gfx1030 | FileCheck %s
// CHECK: there is no code for gfx1030, only for gfx11-generic, gfx1101, gfx90a:xnack+,
// gfx90a:xnack-

// RUN: %{hip} --offload-arch=gfx1100 --cuda-device-only --no-gpu-bundle-output -c -o %t.co
// RUN: inspect-find_code %t.co gfx1100 unsized | grep -x 'gfx1100;'
// RUN: inspect-find_code %s gfx1100 unsized | grep 'neither a code object nor an offload bundle'

// A library has a bundle for each source file.
// RUN: %{hip} --offload-arch=gfx1100 --offload-compress -c -o %t.1.o
// RUN: %{hip} --offload-arch=gfx11-generic -Dkernel=other -c -o %t.2.o
// RUN: ld.lld -shared %t.1.o %t.2.o -o %t.so
// RUN: inspect-find_code %t.so gfx1100 | grep -x 'gfx1100;gfx11-generic;'
// RUN: llvm-objcopy --dump-section .hip_fatbin=%t.compressed %t.1.o %t.unused
// RUN: inspect-find_code %t.compressed gfx1100 unsized | grep -x 'gfx1100;'

extern "C" int hipConfigureCall(...);
extern "C" int hipSetupArgument(const void *, unsigned long, unsigned long);
extern "C" int hipLaunchByPtr(const void *);

__attribute__((global)) void kernel(float *data) {
  *data = 1;
}
