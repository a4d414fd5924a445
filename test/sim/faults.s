// Values that were never written, registers that were never allocated, and code that is not there.

// RUN: %assemble -mcpu=gfx900 %s -o %t.o
// DEFINE: %{run} = gputd run %t.o --global 64 --local 64 --arg zeros:256 --kernel
.include "kernel.inc"

// RUN: %status 1 %{run} stored 2>&1 | FileCheck %s --check-prefix=STORED
// RUN: %{run} stored --allow undefined
// STORED: lane 3 of wave 0 in workgroup 0,0,0 takes its data from v2, which holds a value that was never written
kernel stored
  s_mov_b64 exec, 7
  v_mov_b32 v1, 1
  s_mov_b64 exec, -1
  v_add_u32 v2, 1, v1
  output v2
  s_endpgm

// A structure's unset members may fill whole stores, before and after one with defined data.
// RUN: %{run} structure
// RUN: %status 1 %{run} unset_structure 2>&1 | grep 'takes its data from v1'
.macro copy_structure middle
  s_mov_b64 exec, 1
  global_store_dword v31, v1, s[2:3]
  global_store_dword v31, \middle, s[2:3] offset:4
  global_store_dword v31, v1, s[2:3] offset:8
  s_endpgm
.endm
kernel structure
  copy_structure v0
kernel unset_structure
  copy_structure v2

// RUN: %status 1 %{run} address 2>&1 | FileCheck %s --check-prefix=ADDRESS
// ADDRESS: takes an address from s[4:5], which holds a value that was never written
kernel address
  s_mov_b32 s4, s2
  s_load_dword s6, s[4:5], 0
  s_endpgm

// RUN: %status 1 %{run} branch 2>&1 | FileCheck %s --check-prefix=BRANCH
// BRANCH: 's_cbranch_scc1 0': {{.*}} takes a branch condition from a register that was never written
kernel branch
  s_add_u32 s4, s9, 1
  s_cmp_eq_u32 s4, 0
  s_cbranch_scc1 0
  s_endpgm

// RUN: %status 1 %{run} mask 2>&1 | FileCheck %s --check-prefix=MASK
// MASK: lane 2 of {{.*}} takes its bit of EXEC from a register that was never written
kernel mask
  s_or_b64 s[4:5], s[8:9], 3
  s_and_saveexec_b64 s[6:7], s[4:5]
  s_endpgm

// What a mask or a select discards does no harm.
// RUN: %{run} harmless --print 0:u32 | FileCheck %s --check-prefix=HARMLESS
// HARMLESS: {{^}}7 7 0 0
kernel harmless
  s_or_b64 s[4:5], s[8:9], 3
  s_and_b64 exec, s[4:5], 3
  v_cndmask_b32 v1, v9, 7, s[4:5]
  output v1
  s_endpgm

// RUN: %status 1 %{run} unallocated 2>&1 | FileCheck %s --check-prefix=UNALLOCATED
// UNALLOCATED: uses v[31:32], and the kernel's descriptor allocates 32 VGPRs
kernel unallocated
  v_cvt_f64_u32 v[31:32], v0
  s_endpgm

// RUN: %status 1 %{run} indexed 2>&1 | FileCheck %s --check-prefix=INDEXED
// INDEXED: writes 31 registers past v1, outside the kernel's allocation
kernel indexed
  s_set_gpr_idx_on 31, gpr_idx(DST)
  v_mov_b32 v1, 0
  s_endpgm

// An index cannot reach from one register file into the next.
// RUN: %status 1 %{run} next_file 2>&1 | FileCheck %s --check-prefix=NEXT-FILE
// NEXT-FILE: writes 252 registers past s4, outside the kernel's allocation
kernel next_file
  s_mov_b32 m0, 252
  s_nop 0
  s_movreld_b32 s4, 1
  s_endpgm

// RUN: %status 1 %{run} endless --max-steps 1000 2>&1 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: is still running at the step limit of 1000 instructions; --max-steps raises it
kernel endless
  s_branch -1

// RUN: %status 1 %{run} unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown+0x10: {{.*}} meets the unknown instruction 0xffffffff, which the simulator does not support
kernel unknown
  .long 0xffffffff

// RUN: %status 1 %{run} wild 2>&1 | FileCheck %s --check-prefix=WILD
// WILD: 's_setpc_b64 s[2:3]': {{.*}} jumps to 0x{{.*}}, where no instruction is
kernel wild
  s_setpc_b64 s[2:3]

// RUN: %status 1 %{run} wrong_value 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: 's_trap 2': wave 0 in workgroup 0,0,0 traps
kernel wrong_value
  expect v0, 1
  s_endpgm

// RUN: %status 1 %{run} unfinished 2>&1 | FileCheck %s --check-prefix=UNFINISHED
// UNFINISHED: runs past the end of the code
kernel unfinished
