; Nothing is scheduled between statements that change EXEC and put it back.
; RUN: gputd-llc -mcpu=gfx1100 --verify %s | FileCheck %s
; CHECK:      s_mov_b32 exec_lo, 1
; CHECK-NEXT: v_nop
; CHECK-NEXT: s_mov_b32 exec_lo, -1
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %own = load i32, ptr addrspace(1) %place
  %square = mul i32 %own, %own
  call void asm sideeffect "s_mov_b32 exec_lo, 1", ""()
  call void asm sideeffect "v_nop", ""()
  call void asm sideeffect "s_mov_b32 exec_lo, -1", ""()
  store i32 %square, ptr addrspace(1) %place
  ret void
}
