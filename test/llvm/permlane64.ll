; permlane64 swaps the halves of a wave64, and leaves a wave32 as it is.
; RUN: gputd-llc -mcpu=gfx1100 -mattr=+wavefrontsize64 --verify -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 64 --local 64 --arg zeros:256 --print 0:u32 | grep '^32 33 '
; RUN: gputd-llc -mcpu=gfx1100 --verify -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 64 --local 64 --arg zeros:256 --print 0:u32 | grep '^0 1 '
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = call i32 @llvm.amdgcn.permlane64(i32 %id)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %other, ptr addrspace(1) %place
  ret void
}
