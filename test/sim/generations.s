// The waits and hazards that only some generations have.
.include "kernel.inc"
// DEFINE: %{fails} = %status 1 gputd run %t.o --global 32 --local 32 --arg zeros:1K --kernel

// RUN: %assemble -mcpu=gfx600 %s -o %t.o
.if generation == 6
// RUN: %{fails} store_data 2>&1 | FileCheck %s --check-prefix=STORE-DATA
// STORE-DATA: overwrites v0 before {{.*}} 'buffer_store_dword {{.*}} 's_waitcnt expcnt(0)' is missing
kernel store_data
  s_mov_b64 s[4:5], s[2:3]
  s_mov_b64 s[6:7], 4
  buffer_store_dword v0, off, s[4:7], 0
  v_mov_b32 v0, 0
  s_endpgm

// RUN: %{fails} no_m0 2>&1 | FileCheck %s --check-prefix=M0
// M0: takes the LDS limit from m0, which holds a value that was never written
kernel no_m0, lds=256
  ds_write_b32 v31, v0
  s_endpgm

// RUN: %{fails} misaligned 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// MISALIGNED: lane 1 of {{.*}} uses the address 0x1, which must be a multiple of 4
kernel misaligned, lds=256
  s_mov_b32 m0, -1
  ds_write_b32 v0, v0
  s_endpgm
.endif

// RUN: %assemble -mcpu=gfx900 %s -o %t.o
.if generation == 9
// RUN: %{fails} too_soon 2>&1 | FileCheck %s --check-prefix=SOON
// SOON: 'v_readlane_b32 s5, v0, s4': wave 0 in workgroup 0,0,0 breaks a hazard:
// SOON-SAME: VALU writes an SGPR, then it selects a lane; it needs 's_nop 0' before it
kernel too_soon
  v_readfirstlane_b32 s4, v0
  s_nop 2
  v_readlane_b32 s5, v0, s4
  s_endpgm

// An instruction that was safe the first time is checked again on another path.
// RUN: %{fails} second_path 2>&1 | FileCheck %s --check-prefix=SOON
kernel second_path
  s_mov_b32 s4, 0
again:
  v_readlane_b32 s5, v0, s4
  v_readfirstlane_b32 s4, v0
  s_nop 1
  s_branch again
.endif

// RUN: %assemble -mcpu=gfx1100 %s -o %t.o
.if generation == 11
// RUN: %{fails} after_store 2>&1 | FileCheck %s --check-prefix=AFTER-STORE
// AFTER-STORE: reads v1 before {{.*}} 's_waitcnt vmcnt(0)' is missing
kernel after_store
  global_load_b32 v1, v31, s[2:3]
  output v0
  s_waitcnt vmcnt(1)
  output v1
  s_endpgm

// RUN: %{fails} second_half 2>&1 | FileCheck %s --check-prefix=PAIR
// PAIR: :: v_dual_mov_b32 v3, v1': lane 0 {{.*}} reads v1
kernel second_half
  global_load_b32 v1, v31, s[2:3]
  v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v3, v1
  s_endpgm

// RUN: %{fails} transcendental 2>&1 | FileCheck %s --check-prefix=TRANS
// TRANS: breaks a hazard: a transcendental, then VALU reads its result; it needs 's_waitcnt_depctr
kernel transcendental
  v_rcp_f32 v1, 2.0
  v_add_f32 v2, v1, v1
  s_endpgm
.endif

// RUN: %assemble -mcpu=gfx1201 %s -o %t.o
.if generation == 12
// RUN: %{fails} own_counter 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: reads s4 before {{.*}} 's_wait_kmcnt 0x0' is missing
kernel own_counter
  s_load_b32 s4, s[2:3], 0
  s_wait_dscnt 0
  s_mov_b32 s5, s4
  s_endpgm

// RUN: %{fails} two_loads 2>&1 | FileCheck %s --check-prefix=TWO
// TWO: overwrites v1 before {{.*}} 's_wait_loadcnt 0x0' is missing
kernel two_loads
  global_load_b32 v1, v31, s[2:3]
  global_load_b32 v1, v31, s[2:3]
  s_endpgm

// RUN: %{fails} unsignalled 2>&1 | FileCheck %s --check-prefix=SIGNAL
// SIGNAL: waits for a barrier that it has not signalled
kernel unsignalled
  s_barrier_wait -1
  s_endpgm
.endif
