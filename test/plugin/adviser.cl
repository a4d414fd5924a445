// DEFINE: %{compile} = %opencl -mcpu=gfx1100 -c %s -o %t.o -fno-caret-diagnostics
// RUN: %{compile} %strict -Rpass-analysis=gputd 2>&1 | FileCheck %s
// RUN: %{compile} %strict 2>&1 | count 0
//
// The advice is on whichever code is written, and changes none of it.
// RUN: %{compile} -fpass-plugin=%plugin -g -Rpass-analysis=gputd 2>&1 | FileCheck %s
// RUN: %{compile} -o %t.stock.o
// RUN: %{compile} -fpass-plugin=%plugin -mllvm -gputd-backend=0 -mllvm -gputd-warn-waves=4 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WAVES --implicit-check-not=Wpass-failed
// RUN: cmp %t.o %t.stock.o
//
// RUN: %{compile} %strict -mllvm -gputd-warn-waves=4 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WAVES --implicit-check-not=Wpass-failed
// RUN: not %{compile} %strict -mllvm -gputd-warn-scratch -Werror 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCRATCH --implicit-check-not=error:
//
// RUN: %{compile} %strict -fsave-optimization-record -foptimization-record-file=%t.yaml 2>&1 \
// RUN:   | count 0
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
// RECORD:      Name: Occupancy
// RECORD-NEXT: DebugLoc: { File: {{.*}}adviser.cl
// RECORD:      Function: tiled
// RECORD:      LDSBytes: '40960'
// RECORD:      WavesPerSIMD: '3'
// RECORD:      Limiter: lds

// CHECK: adviser.cl:[[@LINE+4]]:{{.*}} remark: tiled on gfx1100: {{[0-9]+}} VGPRs, {{[0-9]+}} SGPRs,
// CHECK-SAME: 40960 bytes of LDS, 0 bytes of scratch; 3 waves per SIMD in workgroups of 128,
// CHECK-SAME: limited by lds; 8192 {{.*}} 4 waves
// WAVES: adviser.cl:[[@LINE+1]]:{{.*}} warning: tiled has 3 waves per SIMD, fewer than 4, limited by lds{{.*}}Wpass-failed
__attribute__((reqd_work_group_size(128, 1, 1))) kernel void tiled(global int *data) {
  volatile local int tile[10240];
  tile[data[0]] = 1;
}

// CHECK: adviser.cl:[[@LINE+2]]:{{.*}} remark: indexed on gfx1100:
// SCRATCH: adviser.cl:[[@LINE+1]]:{{.*}} error: indexed uses {{40[0-9][0-9]}} bytes of scratch
kernel void indexed(global int *data) {
  volatile int table[1000];
  table[data[0]] = 1;
}
