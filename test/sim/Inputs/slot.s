// A kernel with every register allocated, and room for any instruction after a marker.
// every_instruction.sh fills in the capitals.
.rodata
.p2align 6
.amdhsa_kernel slot
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_sgpr 96
  .amdhsa_next_free_vgpr VGPRS
  UNIFIED
.end_amdhsa_kernel

.text
.p2align 8
slot:
  s_mov_b32 m0, 0x5107f00d
  s_mov_b32 m0, 0
  s_nop 7
  .fill 5, 4, 0xbf800000 // s_nop
  s_endpgm
