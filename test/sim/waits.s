// A register is out of reach until a wait proves that its load has finished.

// RUN: %assemble -mcpu=gfx900 -mattr=-xnack %s -o %t.o
// DEFINE: %{run} = gputd run %t.o --global 64 --local 64 --arg zeros:1K --kernel
.include "kernel.inc"

// RUN: %status 1 %{run} unwaited 2>&1 | FileCheck %s --check-prefix=UNWAITED
// UNWAITED: error: unwaited+0x{{.*}} 'v_add_u32_e32 v2, 1, v1': lane 4 of wave 0 in workgroup 0,0,0
// UNWAITED-SAME: reads v1 before unwaited+0x{{.*}} 'global_load_dword v1, v31, s[2:3]' has finished;
// UNWAITED-SAME: the wait 's_waitcnt vmcnt(1)' is missing
kernel unwaited
  s_mov_b64 exec, 0x30
  global_load_dword v1, v31, s[2:3]
  global_load_dword v3, v31, s[2:3]
  s_waitcnt vmcnt(2)
  v_add_u32 v2, 1, v1
  s_endpgm

// Vector accesses finish in order, stores among them.
// RUN: %{run} in_order
kernel in_order
  global_load_dword v1, v31, s[2:3]
  global_load_dword v1, v31, s[2:3] offset:4
  output v0
  s_waitcnt vmcnt(1)
  output v1
  s_endpgm

// RUN: %status 1 %{run} overwritten 2>&1 | FileCheck %s --check-prefix=OVERWRITTEN
// OVERWRITTEN: 'v_mov_b32_e32 v2, 0': {{.*}} overwrites v2 before {{.*}} 's_waitcnt vmcnt(0)'
kernel overwritten
  global_load_dwordx2 v[1:2], v31, s[2:3]
  v_mov_b32 v2, 0
  s_endpgm

// RUN: %status 1 %{run} scalar 2>&1 | FileCheck %s --check-prefix=SCALAR
// SCALAR: ': wave 0 in workgroup 0,0,0 reads s4 before {{.*}} 's_waitcnt lgkmcnt(0)' is missing
kernel scalar
  s_load_dword s4, s[2:3], 0
  s_load_dword s5, s[2:3], 4
  s_waitcnt lgkmcnt(1)
  s_mov_b32 s6, s4
  s_endpgm

// A scalar load may overtake LDS, so it does not push an LDS read out of the counter.
// RUN: %status 1 %{run} mixed 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: reads v1 before {{.*}} 'ds_read_b32 v1, v31' has finished; the wait 's_waitcnt lgkmcnt(0)'
kernel mixed, lds=256
  ds_read_b32 v1, v31
  s_load_dword s5, s[2:3], 4
  s_waitcnt lgkmcnt(1)
  output v1
  s_endpgm

// RUN: %status 1 %{run} flat_in_lds 2>&1 | FileCheck %s --check-prefix=FLAT
// FLAT: reads v3 before {{.*}} 'flat_load_dword v3, v[1:2]' has finished; the wait 's_waitcnt lgkmcnt(0)'
kernel flat_in_lds, lds=256
  s_mov_b64 s[4:5], src_shared_base
  given v31, s5
  flat_load_dword v3, v[1:2]
  s_waitcnt vmcnt(0)
  output v3
  s_endpgm

// RUN: %status 1 %{run} in_loop 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: 'v_mov_b32_e32 v2, v1': {{.*}} reads v1
kernel in_loop
  v_mov_b32 v1, 0
again:
  v_mov_b32 v2, v1
  global_load_dword v1, v31, s[2:3]
  s_branch again
