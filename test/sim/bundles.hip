// gputd run takes its code from an offload bundle or a host's file.

// DEFINE: %{hip} = clang -x hip -nogpuinc -nogpulib -O1 -g -fPIC -fno-hip-new-launch-api -c %s
// DEFINE: %{run} = gputd run --global 1 --local 1 --arg u32[]:0 --print 0
// RUN: %{hip} --offload-arch=gfx1100 --cuda-device-only --offload-compress -o %t.bundle
// RUN: %{run} %t.bundle --kernel first | grep -x 1100

// A library has a bundle for each source file.
// RUN: %{hip} --offload-arch=gfx906,gfx1100 -o %t.1.o
// RUN: %{hip} --offload-arch=gfx906,gfx1100 -Dfirst=second -o %t.2.o
// RUN: ld.lld -shared %t.1.o %t.2.o -o %t.so
// RUN: %{run} %t.so --target gfx906 --kernel first | grep -x 906
// RUN: %{run} %t.so --target RX7900XTX --kernel second | grep -x 1100
// RUN: %{run} %t.so --target gfx906 --kernel shared | grep -x 7

// RUN: { %status 1 %{run} %t.so --kernel first && \
// RUN:   %status 1 %{run} %t.so --target gfx1030 && \
// RUN:   %status 1 %{run} %t.so --target gfx906 && \
// RUN:   %status 1 %{run} %t.so --target gfx906 --kernel third && \
// RUN:   %status 1 %{run} %build/bin/gputd; } 2>&1 | grep error: | FileCheck %s
// CHECK:      has code for gfx1100, gfx906; choose with --target
// CHECK-NEXT: there is no code for gfx1030, only for gfx1100, gfx906
// CHECK-NEXT: name one of the kernels: 'first(int*)', 'second(int*)', 'void shared<7>(int*)'{{$}}
// CHECK-NEXT: has no kernel 'third'; it has 'first(int*)'
// CHECK-NEXT: with no GPU code in it

// Source lines come from the object that was chosen.
// RUN: not gputd run %t.so --target gfx906 --kernel second --global 1 --local 1 --arg null 2>&1 \
// RUN:   | grep 'null or near it; at .*bundles.hip:'

extern "C" int hipConfigureCall(...);
extern "C" int hipSetupArgument(const void *, unsigned long, unsigned long);
extern "C" int hipLaunchByPtr(const void *);

__attribute__((global)) void first(int *out) {
#ifdef __gfx906__
  *out = 906;
#else
  *out = 1100;
#endif
}

template <int VALUE> __attribute__((global)) void shared(int *out) {
  *out = VALUE;
}
template __attribute__((global)) void shared<7>(int *);
