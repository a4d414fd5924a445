// A frame for kernels written by hand. Each takes one buffer, and starts with its address in
// s[2:3], the local ID in v0, and four times that in v31.

.set generation, .amdgcn.gfx_generation_number

.macro kernel name, lds=0
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_group_segment_fixed_size \lds
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_next_free_vgpr 32
    .amdhsa_next_free_sgpr 32
  .end_amdhsa_kernel
  start \name
.endm

.macro cdna_kernel name, lds=0
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_group_segment_fixed_size \lds
    .amdhsa_next_free_vgpr 40
    .amdhsa_next_free_sgpr 32
    .amdhsa_accum_offset 32
  .end_amdhsa_kernel
  start \name
.endm

.macro start name
  .text
  .p2align 8
\name:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v31, 2, v0
  .if generation >= 12
    s_wait_kmcnt 0
  .else
    s_waitcnt lgkmcnt(0)
  .endif
.endm

// Stores a register of each lane in the buffer's `row`th 256 bytes.
.macro output reg, row=0
  global_store_dword v31, \reg, s[2:3] offset:256*\row
.endm

// Waits out every hazard.
.macro settle
  s_nop 7
  .if generation >= 11
    s_waitcnt_depctr 0
  .endif
.endm

// These trap unless a register, a VGPR's first lane, or SCC has the value.
.macro expect_scalar reg, value
  settle
  s_cmp_eq_u32 \reg, \value
  s_cbranch_scc1 1
  s_trap 2
.endm

.macro expect reg, value
  settle
  v_readfirstlane_b32 s30, \reg
  expect_scalar s30, \value
.endm

.macro expect_scc value
  s_cselect_b32 s30, 1, 0
  expect_scalar s30, \value
.endm

// Sets v1, v2 and v3.
.macro given a, b=0, c=0
  v_mov_b32 v1, \a
  v_mov_b32 v2, \b
  v_mov_b32 v3, \c
  settle
.endm
