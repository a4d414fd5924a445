; Atomics that would make every lane wait for memory do not.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx942 --verify %s | FileCheck %s

; One lane subtracts for the wave, by adding the negated sum.
; CHECK-LABEL: subtract:
; CHECK: _dpp
; CHECK: global_atomic_add_f32
define amdgpu_kernel void @subtract(ptr addrspace(1) %total) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %term = uitofp i32 %lane to float
  atomicrmw fsub ptr addrspace(1) %total, float %term syncscope("agent") monotonic
  ret void
}

; An unused result is not asked for, even in a loop over descriptors.
; CHECK-LABEL: unused:
; CHECK: buffer_atomic_add {{.*}}, 0{{$}}
define amdgpu_kernel void @unused(ptr addrspace(1) %descriptors) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr <4 x i32>, ptr addrspace(1) %descriptors, i32 %lane
  %descriptor = load <4 x i32>, ptr addrspace(1) %place
  call i32 @llvm.amdgcn.raw.buffer.atomic.add(i32 1, <4 x i32> %descriptor, i32 0, i32 0, i32 0)
  ret void
}
