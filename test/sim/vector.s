// Vector instructions and forms that compilers seldom choose, against values worked out from AMD's
// manuals.

// DEFINE: %{run} = gputd run %t.o --global 1 --local 1 --arg null
// RUN: %assemble -mcpu=gfx803 %s -o %t.o && %{run}
// RUN: %assemble -mcpu=gfx950 %s -o %t.o && %{run}
// RUN: %assemble -mcpu=gfx1030 %s -o %t.o && %{run}
// RUN: %assemble -mcpu=gfx1100 -mattr=+real-true16 %s -o %t.o && %{run}
.include "kernel.inc"

.macro gives value, instruction:vararg
  \instruction
  expect v4, \value
.endm

.if generation == 9
cdna_kernel vector
.else
kernel vector
.endif
  given 0x10ff0103, 0x20000204, 0x00010001
  gives 0x18800104, v_lerp_u8 v4, v1, v2, v3
  gives 274, v_sad_u8 v4, v1, v2, 1
  gives 0x1110001, v_sad_hi_u8 v4, v1, v2, 1
  gives 0x1003, v_sad_u16 v4, v1, v2, 1
  gives 19, v_msad_u8 v4, v1, v2, 1
  gives 0x03200002, v_alignbyte_b32 v4, v1, v2, 5
  gives 0xffff0001, v_cvt_pk_u16_u32 v4, 1, v1
  gives 0x7ffffff0, v_cvt_pk_i16_i32 v4, -16, v1
  gives 0xfffffffe, v_cvt_flr_i32_f32 v4, -1.25
  gives 0xffffffff, v_cvt_rpi_i32_f32 v4, -1.5
  gives 0xbec00000, v_cvt_off_f32_i4 v4, 10
  gives 0x10ff0203, v_cvt_pk_u8_f32 v4, 2.0, 1, v1
  gives 0x80014000, v_cvt_pknorm_i16_f32 v4, 0.5, -2.0
  gives 0x00008000, v_cvt_pknorm_u16_f32 v4, 0.5, -2.0

  // Selectors 8 to 11 repeat a sign, and 12 and 13 are constants.
  given 0x80000000, 0x00008000, 0x0d0c0908
  gives 0xff0000ff, v_perm_b32 v4, v1, v2, v3

  // Angles are in turns.
  gives 0xbf800000, v_sin_f32 v4, 0.75
  gives 0, v_cos_f32 v4, 0.25
  gives 0xff800000, v_log_f32 v4, 1

  // A quiet NaN loses a minimum. A signalling one wins, and keeps its payload.
  given 0x7f800123, 0xffc00456, 0x7f800000
  gives 0x3f800000, v_min_f32 v4, 1.0, v2
  gives 0x7fc00123, v_min_f32 v4, 1.0, v1
  gives 0xffc00456, v_add_f32 v4, v2, v1
  gives 0x7fc00000, v_sub_f32 v4, v3, v3
  gives 0, v_add_f32 v4, 1.0, v2 clamp
  gives 0, v_mul_legacy_f32 v4, 0, v3

  // Rounding, and flushing. Output multipliers work only with neither IEEE mode nor denormals.
  given 0x33000000, 0x00000002, 0x00800000
  gives 0x3f800000, v_add_f32 v4, 1.0, v1
  gives 0x00000004, v_mul_f32 v4, 2.0, v2 mul:2
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0xc1
  gives 0x3f800001, v_add_f32 v4, 1.0, v1
  gives 0x40000000, v_rndne_f32 v4, 2.25
  gives 0, v_mul_f32 v4, 2.0, v2
  gives 0x80000000, v_mul_f32 v4, -0.5, v3
  gives 0x41000000, v_mul_f32 v4, 2.0, 1.0 mul:4
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0x3f0

  given 0x1234f680, 0x00050001
.if generation <= 10
  gives 0xfffffff6, v_mov_b32_sdwa v4, sext(v1) dst_sel:DWORD src0_sel:BYTE_1
  gives 0xffff8000, v_mov_b32_sdwa v4, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_0
  gives 0xff358000, v_or_b32_sdwa v4, v1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:WORD_1
.endif

  // What a 16-bit result does to the other half.
  v_mov_b32 v4, -1
.if generation <= 9
  gives 0x0000f681, v_add_u16 v4, v1, v2
.elseif generation == 10
  gives 0xfffff681, v_add_nc_u16 v4, v1, v2
.else
  gives 0xf685ffff, v_add_nc_u16 v4.h, v1.l, v2.h
  v_swap_b16 v4.l, v1.h
  expect v4, 0xf6851234
  expect v1, 0xfffff680
.endif

.if generation >= 9
  given 0x0100ff80, 0x00020003
  gives 0xff83ff82, v_pk_add_u16 v4, v2, v1 op_sel:[1,0] op_sel_hi:[0,0] clamp
  v_swap_b32 v1, v2
  expect v1, 0x00020003
  expect v2, 0x0100ff80
  given 0x01ff02fe, 0x03040506
  gives 2558, v_dot4_u32_u8 v4, v1, v2, 1
  gives 0xffffffff, v_dot4_u32_u8 v4, v1, v2, -2 clamp
  gives 166, v_dot8_u32_u4 v4, v1, v2, 9
  given 0x40003c00, 0x4400c200
  gives 0x40c00000, v_dot2_f32_f16 v4, v1, v2, 1.0
  gives 0x41400000, v_dot2_f32_f16 v4, v1, v2, 1.0 neg_lo:[1,0,0]
.endif

  given 0x01ff02fe, 0x03040506, 0x0f0f0f0f
.if generation == 9
  gives 0xfffffffe, v_dot4_i32_i8 v4, v1, v2, 1
  gives 0x01f400f6, v_bitop3_b32 v4, v1, v2, v3 bitop3:0xd0 // v1 & (v2 | ~v3)
  v_accvgpr_write_b32 a7, v1
  gives 0x01ff02fe, v_accvgpr_read_b32 v4, a7
  s_set_gpr_idx_on 1, gpr_idx(SRC0,DST)
  v_mov_b32 v3, v1
  s_set_gpr_idx_off
  expect v4, 0x03040506
.elseif generation == 11
  gives 0xfffffffe, v_dot4_i32_iu8 v4, v1, v2, 1 neg_lo:[1,0,0]
  // Both halves of a pair read before either writes.
  v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1
  expect v1, 0x03040506
  expect v2, 0x01ff02fe
.endif
  s_endpgm
