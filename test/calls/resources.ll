; A kernel gets the most registers of what it can reach, and the deepest stack. Only a stack with no
; bound is dynamic.
; RUN: gputd-llc -mcpu=gfx1100 --verify %s | FileCheck %s
; RUN: llc -mcpu=gfx1100 %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

define internal void @leaf() noinline norecurse {
  %room = alloca [1000 x i32], addrspace(5)
  call void asm sideeffect "", "v,~{v70}"(ptr addrspace(5) %room)
  ret void
}

define internal void @middle() noinline norecurse {
  %room = alloca [500 x i32], addrspace(5)
  call void asm sideeffect "", "v"(ptr addrspace(5) %room)
  call void @leaf()
  ret void
}

define internal void @endless() noinline {
  call void @endless()
  call void asm sideeffect "", ""()
  ret void
}

; CHECK:      .name: {{ *}}bounded
; CHECK-NEXT: .private_segment_fixed_size: {{ *60[0-9][0-9]$}}
; CHECK:      .uses_dynamic_stack: false
; CHECK-NEXT: .vgpr_count: {{ *}}71
define amdgpu_kernel void @bounded() {
  call void @leaf()
  call void @middle()
  ret void
}

; CHECK: .name: {{ *}}recursive
; CHECK: .uses_dynamic_stack: true
define amdgpu_kernel void @recursive() {
  call void @endless()
  ret void
}
