; Lanes that change neighbouring bytes of one dword, or one float, lose none of their changes.
; RUN: gputd-llc -mcpu=gfx900 --verify -filetype=hsaco %s -o %t
; RUN: gputd run %t --global 128 --local 64 --arg 'u8[]:0,1,2,250' --arg 'f32[]:0.5' \
; RUN:   --print 0:u8 --print 1:f32 | FileCheck %s
; CHECK: 32{{[[:space:],]+}}33{{[[:space:],]+}}34{{[[:space:],]+}}26
; CHECK: 128.5

define amdgpu_kernel void @count(ptr addrspace(1) %bytes, ptr addrspace(1) %sum) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %lane, 3
  %byte = getelementptr i8, ptr addrspace(1) %bytes, i32 %index
  atomicrmw add ptr addrspace(1) %byte, i8 1 monotonic
  atomicrmw fadd ptr addrspace(1) %sum, float 1.0 monotonic
  ret void
}
