; llc may give a function in another object 128 VGPRs, or 64 and as many AGPRs.
; RUN: gputd-llc -mcpu=gfx942 %s -o - | FileCheck %s

; CHECK: .agpr_count: 64
; CHECK: .max_flat_workgroup_size: 512
; CHECK: .vgpr_count: 192
target triple = "amdgcn-amd-amdhsa"

declare hidden void @outside()

define amdgpu_kernel void @k() {
  call void @outside()
  ret void
}
