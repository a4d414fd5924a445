// Small floats, sparse and scaled matrices, and CDNA's ways to move data, against values worked out
// from AMD's manuals.

// RUN: %assemble -mcpu=gfx950 %s -o %t.o
// DEFINE: %{run} = gputd run %t.o --global 64 --local 64 --arg u32[]:0xff,20,30,40
// RUN: for kernel in conversions swaps matrices transposes; do %{run} --kernel $kernel || exit; done
// RUN: %{run} --kernel buffers --print 0 | FileCheck %s
// CHECK: 255 20 30 45
// RUN: not %{run} --kernel early 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: ds_read_b32{{.*}}LDS
// RUN: not %{run} --kernel lacking 2>&1 | FileCheck %s --check-prefix=LACKS
// LACKS: needs ds_gws_sema_v, which the simulator does not support

// gfx942's 8-bit floats have another bias.
// RUN: %assemble -mcpu=gfx942 --defsym FNUZ=1 %s -o %t.o
// RUN: %{run} --kernel conversions
.include "kernel.inc"

.macro expect_lane lane, reg, value
  settle
  v_readlane_b32 s30, \reg, \lane
  expect_scalar s30, \value
.endm

.macro fill first, count, value
  .set index, \first
  .rept \count
    v_mov_b32 v[index], \value
    .set index, index + 1
  .endr
.endm

cdna_kernel conversions
  given 0x3800, 1.0, 2.0
  v_cvt_f32_fp8_sdwa v4, v1 src0_sel:BYTE_1
  v_cvt_pk_fp8_f32 v1, v2, v3 op_sel:[0,0,1]
.ifdef FNUZ
  expect v4, 0.5
  expect v1, 0x48403800
.else
  expect v4, 1.0
  expect v1, 0x40383800
  given 0x72, 2.0
  v_cvt_scalef32_pk_f32_fp4 v[4:5], v1, v2
  expect v4, 2.0
  expect v5, 12.0
  v_cvt_scalef32_pk_fp4_f32 v3, v5, v4, v2
  expect v3, 0x27
.endif
  s_endpgm

.ifndef FNUZ
cdna_kernel swaps
  v_mov_b32 v1, v0
  v_add_u32 v2, 100, v0
  settle
  v_permlane32_swap_b32 v1, v2
  expect_lane 32, v1, 100
  expect_lane 0, v2, 32
  v_permlane16_swap_b32 v1, v2
  expect_lane 16, v1, 32
  expect_lane 0, v2, 16
  s_endpgm

cdna_kernel matrices
  // Half of the 32 products are left out.
  fill 4, 6, 0x3c003c00
  fill 12, 4, 0
  given 0x4444
  v_smfmac_f32_16x16x32_f16 v[12:15], v[4:5], v[6:9], v1
  s_nop 15
  expect v12, 16.0
  // 128 products of 1 and 1, with scales of 2 and 4.
  fill 4, 8, 0x38383838
  given 128, 129
  v_mfma_scale_f32_16x16x128_f8f6f4 v[12:15], v[4:11], v[4:11], 0, v1, v2 op_sel_hi:[0,0,0]
  s_nop 15
  expect v12, 1024.0
  // In FP4, 0x38 is 1.5 and -0.
  v_mfma_f32_16x16x128_f8f6f4 v[12:15], v[4:7], v[4:11], 0 cbsz:4
  s_nop 15
  expect v12, 96.0
  s_endpgm

cdna_kernel transposes, lds=512
  // Each half in LDS holds its own number, in rows of 16.
  v_lshlrev_b32 v1, 3, v0
  v_lshl_or_b32 v2, v31, 16, v31
  v_add_u32 v3, 0x30002, v2
  v_add_u32 v2, 0x10000, v2
  ds_write_b64 v1, v[2:3]
  ds_read_b64_tr_b16 v[4:5], v1
  s_waitcnt lgkmcnt(0)
  expect_lane 5, v4, 21 << 16 | 5
  expect_lane 5, v5, 53 << 16 | 37
  s_endpgm

// Only the first two lanes are in range.
.macro load_to_lds
  s_mov_b64 s[4:5], s[2:3]
  s_mov_b32 s6, 8
  s_mov_b32 s7, 0x27000
  s_mov_b32 m0, 256
  settle
  buffer_load_dword v31, s[4:7], 0 offen lds
.endm

cdna_kernel buffers, lds=512
  load_to_lds
  s_waitcnt vmcnt(0)
  ds_read_b32 v4, v31 offset:256
  tbuffer_load_format_x v5, off, s[4:7], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_UNORM]
  s_waitcnt 0
  expect_lane 1, v4, 20
  expect_lane 2, v4, 0
  expect v5, 1.0
  // Each dword has its own check.
  buffer_load_dwordx2 v[4:5], off, s[4:7], 0 offset:4
  s_waitcnt 0
  expect v4, 20
  expect v5, 0
  s_mov_b32 s8, 5
  s_atomic_add s8, s[2:3], 12 glc
  s_waitcnt 0
  expect_scalar s8, 40
  s_endpgm

cdna_kernel early, lds=512
  load_to_lds
  ds_read_b32 v4, v31 offset:256
  s_endpgm

cdna_kernel lacking
  ds_gws_sema_v gds
  s_endpgm
.endif
