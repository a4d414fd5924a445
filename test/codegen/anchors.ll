; Two indexes have the same variables, but one sum is signed and negative, and the other unsigned.
; The second address may build on the first only through the first's own extension.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx1100 --verify -filetype=obj %s -o %t
; RUN: gputd run %t --global 2 --local 2 --arg zeros:48 --arg u32:0 --print 0:u32 | FileCheck %s
; CHECK: 0 0 0 1 1 0 0 0 2 2 0 0

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %buffer, i32 %n) {
  %middle = getelementptr i32, ptr addrspace(1) %buffer, i64 8
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %half = lshr i32 %n, 1
  %back = add nsw i32 %id, -5
  %signed = add nsw i32 %back, %half
  %first = getelementptr i32, ptr addrspace(1) %middle, i32 %signed
  store i32 1, ptr addrspace(1) %first
  %unsigned = add nuw i32 %id, %half
  %index = zext i32 %unsigned to i64
  %second = getelementptr i32, ptr addrspace(1) %middle, i64 %index
  store i32 2, ptr addrspace(1) %second
  ret void
}
