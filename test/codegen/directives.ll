; The scheduler would start both loads at once. Each kernel asks for something else.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx942 --verify %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

define internal float @first(ptr addrspace(3) %in, i32 %at) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = xor i32 %lane, %at
  %place = getelementptr float, ptr addrspace(3) %in, i32 %index
  %value = load float, ptr addrspace(3) %place
  %root = call float @llvm.amdgcn.sqrt.f32(float %value)
  ret float %root
}

define internal void @finish(ptr addrspace(1) %out, float %a, float %b) alwaysinline {
  %sum = fadd float %a, %b
  store float %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: nothing_crosses:
; CHECK: ds_read_b32
; CHECK: v_sqrt_f32
; CHECK: ds_read_b32
define amdgpu_kernel void @nothing_crosses(ptr addrspace(3) %in, ptr addrspace(1) %out) {
  %a = call float @first(ptr addrspace(3) %in, i32 1)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %b = call float @first(ptr addrspace(3) %in, i32 2)
  call void @finish(ptr addrspace(1) %out, float %a, float %b)
  ret void
}

; CHECK-LABEL: arithmetic_crosses:
; CHECK-COUNT-2: ds_read_b32
; CHECK-COUNT-2: v_sqrt_f32
define amdgpu_kernel void @arithmetic_crosses(ptr addrspace(3) %in, ptr addrspace(1) %out) {
  %a = call float @first(ptr addrspace(3) %in, i32 1)
  call void @llvm.amdgcn.sched.barrier(i32 1)
  %b = call float @first(ptr addrspace(3) %in, i32 2)
  call void @finish(ptr addrspace(1) %out, float %a, float %b)
  ret void
}

; CHECK-LABEL: priority:
; CHECK: v_sqrt_f32
; CHECK: s_setprio 1
; CHECK: ds_read_b32
define amdgpu_kernel void @priority(ptr addrspace(3) %in, ptr addrspace(1) %out) {
  %a = call float @first(ptr addrspace(3) %in, i32 1)
  call void @llvm.amdgcn.s.setprio(i16 1)
  %b = call float @first(ptr addrspace(3) %in, i32 2)
  call void @finish(ptr addrspace(1) %out, float %a, float %b)
  ret void
}

; Two reads, one root, the third read, and then the rest.
; CHECK-LABEL: groups:
; CHECK-NOT: v_sqrt_f32
; CHECK: ds_read_b32
; CHECK-NOT: v_sqrt_f32
; CHECK: ds_read_b32
; CHECK-NOT: ds_read_b32
; CHECK: v_sqrt_f32
; CHECK-NOT: v_sqrt_f32
; CHECK: ds_read_b32
define amdgpu_kernel void @groups(ptr addrspace(3) %in, ptr addrspace(1) %out) {
  %a = call float @first(ptr addrspace(3) %in, i32 1)
  %b = call float @first(ptr addrspace(3) %in, i32 2)
  %c = call float @first(ptr addrspace(3) %in, i32 3)
  %product = fmul float %a, %b
  call void @finish(ptr addrspace(1) %out, float %product, float %c)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 2, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 1024, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)
  ret void
}
