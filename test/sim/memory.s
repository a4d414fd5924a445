// Memory instructions that compilers seldom choose, against values worked out from AMD's manuals.

// RUN: %assemble -mcpu=gfx1201 %s -o %t.o
// RUN: gputd run %t.o --global 1 --local 1 --arg u32[]:0x8001ff02,10,20,30 --print 0 | FileCheck %s
// CHECK: 2147614466 10 7 30
.include "kernel.inc"

.macro gives value, instruction:vararg
  \instruction
  s_wait_loadcnt_dscnt 0
  expect v4, \value
.endm

// Applies an atomic to LDS that holds `old`.
.macro leaves new, old, instruction:vararg
  v_mov_b32 v5, \old
  ds_store_b32 v0, v5
  gives \old, \instruction
  gives \new, ds_load_b32 v4, v0
.endm

kernel memory, lds=1024
  v_mov_b32 v4, 0
  gives 0xffff0000, global_load_d16_hi_i8 v4, v0, s[2:3] offset:1
  gives 0xffff8001, global_load_d16_b16 v4, v0, s[2:3] offset:2
  s_load_i16 s8, s[2:3], 2
  s_wait_kmcnt 0
  expect_scalar s8, 0xffff8001

  // Outside a descriptor's range, a load gives 0 and a store does nothing.
  s_mov_b64 s[4:5], s[2:3]
  s_mov_b32 s6, 12
  s_mov_b32 s7, 0x31016fac
  given 8, 7
  gives 20, buffer_load_b32 v4, v1, s[4:7], null offen
  gives 0, buffer_load_b32 v4, v1, s[4:7], null offen offset:4
  buffer_store_b32 v2, v1, s[4:7], null offen
  buffer_store_b32 v2, v1, s[4:7], null offen offset:4
  s_wait_storecnt 0
  s_dcache_inv
  s_buffer_load_b64 s[8:9], s[4:7], 8
  s_wait_kmcnt 0
  expect_scalar s8, 7
  expect_scalar s9, 0
  s_or_b32 s5, s5, 8 << 16
  s_mov_b32 s7, 0x11016fac
  given 1
  gives 30, buffer_load_b32 v4, v1, s[4:7], null idxen offset:4

  given 5, 6
  ds_store_2addr_stride64_b32 v0, v1, v2 offset0:1 offset1:3
  gives 6, ds_load_b32 v4, v0 offset:768
  gives 5, ds_load_2addr_b32 v[3:4], v0 offset0:192 offset1:64

  leaves 5, 4, ds_inc_rtn_u32 v4, v0, v1
  leaves 0, 5, ds_inc_rtn_u32 v4, v0, v1
  leaves 5, 0, ds_dec_rtn_u32 v4, v0, v1
  leaves 5, 9, ds_dec_rtn_u32 v4, v0, v1
  leaves 0, 4, ds_sub_clamp_rtn_u32 v4, v0, v1
  leaves 4, 4, ds_cond_sub_rtn_u32 v4, v0, v1
  leaves 5, 6, ds_cmpstore_rtn_b32 v4, v0, v1, v2
  leaves 7, 7, ds_cmpstore_rtn_b32 v4, v0, v1, v2
  given 0x3c004000
  leaves 0x40004200, 0x3c003c00, ds_pk_add_rtn_f16 v4, v0, v1
  leaves 0x3f814040, 0x3f803f80, ds_pk_add_rtn_bf16 v4, v0, v1
  s_endpgm
