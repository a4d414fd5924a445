// Moves between lanes. Each lane starts with its own number, and a lane left unwritten shows 99.

// DEFINE: %{run} = gputd run %t.o --global 64 --local 64 --arg zeros:256 --print 0:u32 --kernel
.include "kernel.inc"

.macro moves name, instruction:vararg
  kernel \name
  v_mov_b32 v1, 99
  v_mul_u32_u24 v2, 12, v0
  s_mov_b32 s4, 0x89abcdef
  s_mov_b32 s5, 0x00000033
  s_bitset0_b64 exec, 1
  settle
  \instruction
  s_waitcnt lgkmcnt(0)
  s_mov_b64 exec, -1
  settle
  output v1
  s_endpgm
.endm

// Lane 1 is inactive.
// RUN: %assemble -mcpu=gfx900 %s -o %t.o
// RUN: for k in quads left right rotated mirror wave broadcast swizzle pull push; do \
// RUN:   %{run} $k; done | FileCheck %s --check-prefix=GCN
.if generation == 9
// GCN: {{^}}3 99 99 0 7 6 5 4
moves quads, v_mov_b32_dpp v1, v0 quad_perm:[3,2,1,0]
// GCN-NEXT: {{^}}3 99 5 6 7 8 9 10 11 12 13 14 15 99 99 99 19
moves left, v_mov_b32_dpp v1, v0 row_shl:3
// GCN-NEXT: {{^}}0 99 0 2 99 99 99 99 7 8 9 10 99 99 99 99 0 16
moves right, v_mov_b32_dpp v1, v0 row_shr:1 bank_mask:5 bound_ctrl:1
// GCN-NEXT: {{^}}14 99 0 99 2 3 4 5 6 7 8 9 10 11 12 13 30 31 16
moves rotated, v_mov_b32_dpp v1, v0 row_ror:2
// GCN-NEXT: {{^}}7 99 5 4 3 2 99 0 15 14
moves mirror, v_mov_b32_dpp v1, v0 row_half_mirror
// GCN-NEXT: {{^}}99 99 3 4 {{.*}} 15 16 17 {{.*}} 63 0{{$}}
moves wave, v_mov_b32_dpp v1, v0 wave_rol:1
// GCN-NEXT: {{^(99 ){16}(15 ){16}(99 ){16}47}}
moves broadcast, v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:10
// GCN-NEXT: {{^}}2 99 0 0 6 7 4 5
moves swizzle, ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,2)
// GCN-NEXT: {{^}}0 99 7 10 13 {{.*}} 61 0 3 6
moves pull, ds_bpermute_b32 v1, v2, v0 offset:4
// GCN-NEXT: {{^}}0 99 22 0 44 23 2 45
moves push, ds_permute_b32 v1, v2, v0
.endif

// RUN: %assemble -mcpu=gfx1100 -mattr=+wavefrontsize64 %s -o %t.o
// RUN: for k in eight share xmask inactive row other_row halves pull; do \
// RUN:   %{run} $k; done | FileCheck %s --check-prefix=RDNA
.if generation == 11
// RDNA: {{^}}7 99 0 0 0 0 2 2 15 14 9 9 8
moves eight, v_mov_b32_dpp v1, v0 dpp8:[7,6,1,1,0,0,2,2]
// RDNA-NEXT: {{^5 99 (5 ){14}21}}
moves share, v_mov_b32_dpp v1, v0 row_share:5
// RDNA-NEXT: {{^}}3 99 99 0 7
moves xmask, v_mov_b32_dpp v1, v0 row_xmask:3
// RDNA-NEXT: {{^}}3 99 1 0 7
moves inactive, v_mov_b32_dpp v1, v0 row_xmask:3 fi:1
// RDNA-NEXT: {{^}}15 99 13 12 11 10 9 8 3 3 0 0 0 0 0 0 31
moves row, v_permlane16_b32 v1, v0, s4, s5
// RDNA-NEXT: {{^}}31 99 29 {{.*}} 16 15 14
moves other_row, v_permlanex16_b32 v1, v0, s4, s5
// RDNA-NEXT: {{^}}32 99 34 {{.*}} 63 0 1 2
moves halves, v_permlane64_b32 v1, v0
// Each half permutes by itself.
// RDNA-NEXT: {{^}}0 99 6 9 {{.*}} 27 30 0 4 {{.*}} 29 32 35 38
moves pull, ds_bpermute_b32 v1, v2, v0
.endif
