// Scalar instructions that compilers seldom choose, against values worked out from AMD's manuals.

// RUN: %assemble -mcpu=gfx1100 %s -o %t.o
// RUN: gputd run %t.o --global 32 --local 32 --arg null
.include "kernel.inc"

kernel scalar
  s_add_i32 s4, 0x7fffffff, 1
  expect_scc 1
  s_sub_u32 s4, 1, 2
  s_subb_u32 s4, 5, 5
  expect_scc 1
  expect_scalar s4, -1
  s_lshl4_add_u32 s4, 0x10000001, 3
  expect_scc 1
  expect_scalar s4, 19
  s_absdiff_i32 s4, 0x80000000, 1
  expect_scalar s4, 0x7fffffff
  s_movk_i32 s4, 0xfffe
  s_mulk_i32 s4, 0xfffd
  s_addk_i32 s4, 0xffff
  expect_scalar s4, 5
  s_cmpk_lt_u32 s4, 0xffff
  s_cmovk_i32 s4, 0x8000
  expect_scalar s4, 0xffff8000
  s_cmp_eq_u32 0, 1
  s_cmov_b32 s4, 9
  expect_scalar s4, 0xffff8000

  s_cls_i32 s5, s4
  expect_scalar s5, 17
  s_cls_i32 s5, -1
  expect_scalar s5, -1
  s_cls_i32_i64 s5, 1
  expect_scalar s5, 63
  s_bcnt0_i32_b64 s5, 7
  expect_scalar s5, 61
  s_wqm_b32 s5, 0x80000210
  expect_scalar s5, 0xf0000ff0
  s_bfm_b64 s[4:5], 4, 30
  s_bitset1_b64 s[4:5], 63
  s_bitset0_b64 s[4:5], 32
  expect_scalar s4, 0xc0000000
  expect_scalar s5, 0x80000002
  s_bfe_i64 s[6:7], s[4:5], 0x4001e
  expect_scalar s6, -5
  s_bfe_u32 s6, s5, 0
  expect_scc 0

  s_mov_b32 m0, 1
  s_movrels_b32 s8, s4
  expect_scalar s8, 0x80000002
  s_mov_b32 m0, 2
  s_movreld_b64 s[8:9], 5
  expect_scalar s10, 5

  s_mov_b32 exec_lo, 12
  s_and_not0_saveexec_b32 s4, 10
  expect_scalar s4, 12
  expect_scalar exec_lo, 4
  s_or_not1_saveexec_b32 s4, 4
  expect_scalar exec_lo, -1
  s_and_not1_wrexec_b32 s4, 6
  expect_scc 0
  expect_scalar s4, 0
  s_xnor_saveexec_b32 s4, 1
  expect_scalar exec_lo, -2

  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 1, 2), 7
  s_getreg_b32 s4, hwreg(HW_REG_MODE, 0, 8)
  expect_scalar s4, 0xf6
  s_endpgm
