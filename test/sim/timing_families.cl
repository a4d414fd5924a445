// Timing on the modelled families, gputd compare, and a chip from outside the tree.

// RUN: %compile -mcpu=gfx900 -emit-llvm %s -o %t.bc
#include "Inputs/builtins.h"

kernel void scale(global float *data, float factor, uint stride) {
  data[(GROUP * 64 + ID) * stride] *= factor;
}

// DEFINE: %{launch} = --kernel scale --global 1024 --local 64 --arg zeros:8K --arg f32:2 --arg
// RUN: gputd compare %t.bc hd5870 8800gtx gtx280 gen9 gfx1100 %{launch} u32:2 \
// RUN:   | FileCheck %s --check-prefix=COMPARE
// COMPARE:      hd5870 8800gtx gtx280 gen9 gfx1100
// COMPARE-NEXT: processor cypress sm_10 sm_13 gen9 gfx1100
// COMPARE-NEXT: timed on 20 SIMDs 16 SMs 30 SMs 1 subslice 1 WGP
// COMPARE:      ALU slots filled {{.*}} of 5 - - - -
// COMPARE-NEXT: transactions 256 2048 128 256 128
// COMPARE:      microseconds {{[0-9.]+ [0-9.]+ [0-9.]+}} - -
// COMPARE:      come from a model

// RUN: gputd compare - sm_61 --kernel scale --json < %t.bc | FileCheck %s --check-prefix=MADE-UP
// MADE-UP: "launch": "--kernel scale --global 64,64,1 --local 8,8,1 --arg seeded:1:f32 --arg f32:0.75 --arg u32:64"
// MADE-UP: "cycles": {{[1-9]}}

// One target's failure leaves the others their columns.
// RUN: %compile -mcpu=gfx900 -emit-llvm -DDOUBLES %s -o %t.doubles.bc
// RUN: %status 1 gputd compare %t.doubles.bc sm_11 sm_13 --kernel square 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LACKS
// LACKS: error: sm_11: {{.*}} has no FP64
// LACKS: cycles - {{[1-9]}}
#ifdef DOUBLES
kernel void square(global double *data) {
  data[ID] *= data[ID];
}
#endif

// RUN: %status 1 gputd compare %t.bc gfx900 gfx9999 2>&1 | grep gfx9999
// RUN: %status 1 gputd compare %t.bc gfx900 %{launch} u32:3 2>&1 | grep 'gfx900: .*out of bounds'
// RUN: %status 2 gputd compare %t.bc

// Timing changes no result. G80 cannot copy while a kernel runs, and G92 can.
// RUN: gputd-llc -mcpu=sm_10 %t.bc -o %t.sm_10
// RUN: gputd-llc -mcpu=sm_11 %t.bc -o %t.sm_11
// DEFINE: %{pair} = --kernel scale --global 2 --local 2 --arg f32[]:1,2 --arg f32:2 --arg u32:1
// RUN: gputd run %t.sm_10 %{pair} --print 0 --timing | head -1 | grep -x '2 4'
// RUN: gputd run %t.sm_10 %{launch} u32:1 --target 8800gtx --batches 11 --json > %t.serial
// RUN: gputd run %t.sm_11 %{launch} u32:1 --target 9800gtx --batches 11 --json > %t.overlapped
// RUN: %python %S/Inputs/check_batches.py %t.serial %t.overlapped
// RUN: %status 1 gputd run %t.sm_10 %{pair} --target gtx280 2>&1 | grep 'the listing is for sm_10'

// RUN: %cc -shared -fPIC -I %root/include %root/docs/examples/my_gpus.c -o %t.so
// RUN: gputd compare %t.bc --load %t.so big-navi33 wide-eu %{launch} u32:1 \
// RUN:   | FileCheck %s --check-prefix=LOADED
// LOADED: timed on 32 WGPs 1 subslice

// Its own clock and units set the roof: 64 CUs of 256 flops a cycle, at 2 GHz.
// RUN: gputd-llc --load %t.so -mcpu=big-navi33 -filetype=obj %t.bc -o %t.big
// RUN: gputd run %t.big --load %t.so --target big-navi33 %{launch} u32:1 --html - \
// RUN:   | FileCheck %s --check-prefix=BIG
// BIG: scale on big-navi33: {{.*}} us at 2000 MHz
// BIG: 16 workgroups on 32 WGPs
// BIG: >GFLOPS<{{.*}}>peak 32768<

// A listing carries its chip's description: 4 EUs, each with two FPUs of 8 lanes.
// RUN: gputd-llc --load %t.so -mcpu=wide-eu %t.bc -o %t.wide
// RUN: gputd run %t.wide %{launch} u32:1 --timing --json | FileCheck %s --check-prefix=WIDE
// WIDE: "device": "wide-eu"
// WIDE: "peak_flops_per_cycle": 128.0
// RUN: %status 1 gputd run %t.wide %{launch} u32:1 --batches 2 2>&1 | grep "needs 'clock-mhz'"

// It may have a wave size that its base lacks.
// RUN: sed 's/"gfx1102"/"sm_80"/; s/"+gfx11-full-vgprs"/""/; s/"units"/"wave-size"/' \
// RUN:   %root/docs/examples/my_gpus.c | %cc -shared -fPIC -I %root/include -x c - -o %t.64.so
// RUN: gputd compare %t.bc --load %t.64.so big-navi33 %{launch} u32:1 | grep -E 'wave size +64$'
