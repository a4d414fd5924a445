; Instructions that read or write a part of a register, or two places in LDS, in one go.
; REQUIRES: llvm
; RUN: gputd-llc --verify -mcpu=gfx900 %s | FileCheck %s --check-prefixes=CHECK,GFX9
; RUN: gputd-llc --verify -mcpu=gfx1030 %s | FileCheck %s --check-prefixes=CHECK,RDNA
; RUN: gputd-llc --verify -mcpu=gfx1100 %s | FileCheck %s --check-prefixes=CHECK,RDNA
; RUN: gputd-llc --verify -mcpu=gfx90a %s | FileCheck %s --check-prefix=ECC
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: shuffled_bytes:
; CHECK:       v_perm_b32 v0
; CHECK-NOT:   v_
; CHECK:       s_setpc
define i32 @shuffled_bytes(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %mixed = shufflevector <4 x i8> %x, <4 x i8> %y, <4 x i32> <i32 6, i32 1, i32 4, i32 3>
  %word = bitcast <4 x i8> %mixed to i32
  ret i32 %word
}

; CHECK-LABEL: byte_operand:
; GFX9:        v_add_u32_sdwa {{.*}}BYTE_1
; ECC-LABEL:   byte_operand:
define i32 @byte_operand(i32 %a, i32 %b) {
  %shifted = lshr i32 %a, 8
  %byte = and i32 %shifted, 255
  %sum = add i32 %byte, %b
  ret i32 %sum
}

; CHECK-LABEL: mixed_precision:
; RDNA-NOT:    v_cvt
; RDNA:        v_fma_mix_f32
define float @mixed_precision(<2 x half> %pair, float %c) {
  %low = extractelement <2 x half> %pair, i32 0
  %high = extractelement <2 x half> %pair, i32 1
  %a = fpext half %low to float
  %b = fpext half %high to float
  %sum = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %sum
}

; CHECK-LABEL: neighbour:
; CHECK:       v_add_f32_{{(e64_)?}}dpp
define float @neighbour(float %a) {
  %other = call float @llvm.amdgcn.update.dpp.f32(float poison, float %a, i32 177, i32 15, i32 15, i1 true)
  %sum = fadd float %other, %a
  ret float %sum
}

; A reversed operation would permute its other source.
; CHECK-LABEL: reversed:
; CHECK-NOT:   rev{{.*}}_dpp
; CHECK:       s_setpc
define i32 @reversed(i32 %a, i32 %b) {
  %first = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %a, i32 177, i32 15, i32 15, i1 true)
  %less = sub i32 %b, %first
  %second = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %less, i32 177, i32 15, i32 15, i1 true)
  %shifted = shl i32 %b, %second
  ret i32 %shifted
}

; CHECK-LABEL: two_places:
; CHECK:       ds_{{read2|load_2addr}}_b32 {{.*}} offset1:5
define i32 @two_places(ptr addrspace(3) %p) {
  %q = getelementptr inbounds nuw i32, ptr addrspace(3) %p, i32 5
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %product = xor i32 %a, %b
  ret i32 %product
}

; With SRAM ECC the load would overwrite the lower half.
; CHECK-LABEL: upper_half:
; CHECK:       ds_{{read|load}}_u16_d16_hi
; ECC-NOT:     d16_hi
define <2 x half> @upper_half(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %a = load half, ptr addrspace(3) %p
  %b = load half, ptr addrspace(3) %q
  %low = insertelement <2 x half> poison, half %a, i32 0
  %both = insertelement <2 x half> %low, half %b, i32 1
  ret <2 x half> %both
}

; CHECK-LABEL: quantised:
; CHECK:       v_cvt_f16_i16
define half @quantised(i8 %q) {
  %value = sitofp i8 %q to half
  ret half %value
}
