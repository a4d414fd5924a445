// From gfx11, a load into half of a register can disturb the other half. LLVM 21 does not wait.

// RUN: %assemble -mcpu=gfx1100 %s -o %t.o
// DEFINE: %{run} = gputd run %t.o --global 32 --local 32 --arg zeros:1K --kernel
.include "kernel.inc"

// RUN: %status 1 %{run} other_half 2>&1 | FileCheck %s
// CHECK: reads v1 before {{.*}} 'ds_load_u16_d16_hi v1, v31' {{.*}} even for the other half
kernel other_half, lds=256
  v_mov_b32 v1, 0
  ds_load_u16_d16_hi v1, v31
  v_mov_b16 v2.l, v1.l
  s_endpgm

// A store that follows in the same queue is safe.
// RUN: %{run} same_queue
kernel same_queue, lds=256
  v_mov_b32 v1, 0
  ds_load_u16_d16_hi v1, v31
  ds_store_b16 v31, v1
  s_endpgm

// RUN: %status 1 %{run} same_half 2>&1 | FileCheck %s
kernel same_half, lds=256
  v_mov_b32 v1, 0
  ds_load_u16_d16_hi v1, v31
  ds_store_b16_d16_hi v31, v1
  s_endpgm
