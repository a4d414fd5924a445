// --kernel takes a C++ kernel's name as the source spells it.

// RUN: clang -x hip --cuda-device-only --no-gpu-bundle-output --offload-arch=gfx1100 -nogpulib \
// RUN:   -nogpuinc -O2 -c %s -o %t.o
// DEFINE: %{run} = gputd run %t.o --global 1 --local 1 --arg u32[]:0 --print 0 --kernel
#define KERNEL __attribute__((global)) void

// RUN: %{run} fill_more | grep -x 9
// RUN: %{run} 'fill_more(int*)' | grep -x 9
KERNEL fill_more(int *out) { *out = 9; }

// RUN: %{run} 'fill<2>' | grep -x 2
// RUN: %{run} 'blas::fill<1>' | grep -x 1
// RUN: %status 1 %{run} fill 2>&1 | grep -F "'fill' fits 2 kernels: 'void blas::fill<"
// RUN: %status 1 %{run} more 2>&1 | grep "has no kernel 'more'"
namespace blas {
template <int VALUE> KERNEL fill(int *out) { *out = VALUE; }
template KERNEL fill<1>(int *);
template KERNEL fill<2>(int *);
} // namespace blas
