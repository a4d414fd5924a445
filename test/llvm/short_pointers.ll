; Constant pointers of 32 bits. Each function says what their upper half is, and null is 0.
; RUN: gputd-llc -mcpu=gfx900 --verify %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: widen:
; CHECK: v_mov_b32_e32 v1, 0xffff8000
define ptr @widen(ptr addrspace(6) %p) "amdgpu-32bit-address-high-bits"="0xffff8000" {
  %wide = addrspacecast ptr addrspace(6) %p to ptr
  ret ptr %wide
}

; CHECK-LABEL: pair:
; CHECK-NEXT: .byte 255,255,255,255,0,0,0,0
@pair = addrspace(1) global {ptr addrspace(3), ptr addrspace(6)} {
  ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)),
  ptr addrspace(6) addrspacecast (ptr null to ptr addrspace(6))}
