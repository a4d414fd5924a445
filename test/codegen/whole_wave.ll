; Lanes 0 to 2 of each quad add up their quad, in which the inactive lane counts 1000. That lane
; takes the other arm first, and its value must survive in a register that the section uses too.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx900 --verify -filetype=hsaco %s -o %t.900
; RUN: gputd-llc -mcpu=gfx1100 --verify -filetype=hsaco %s -o %t.1100
; RUN: gputd-llc -mcpu=gfx1100 -O0 --verify -filetype=hsaco %s -o %t.plain
; RUN: llc -mcpu=gfx900 -filetype=obj %s -o %t.llc
; DEFINE: %{run} = --global 8 --local 8 --arg 'u32[]:1,2,3,4,5,6,7,8' --print 0 | FileCheck %s
; RUN: gputd run %t.900 %{run}
; RUN: gputd run %t.1100 %{run}
; RUN: gputd run %t.plain %{run}
; RUN: gputd run %t.llc %{run}
; CHECK: 1006 1006 1006 28 1018 1018 1018 56
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @quads(ptr addrspace(1) %data) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %in_quad = and i32 %lane, 3
  %is_last = icmp eq i32 %in_quad, 3
  br i1 %is_last, label %last, label %others
last:
  %own = load volatile i32, ptr addrspace(1) %place
  %multiple = mul i32 %own, 7
  br label %join
others:
  %value = load i32, ptr addrspace(1) %place
  %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %value, i32 1000)
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %filled, i32 177, i32 15, i32 15, i1 false)
  %pair = add i32 %filled, %neighbour
  %far = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %pair, i32 78, i32 15, i32 15, i1 false)
  %quad = add i32 %pair, %far
  %sum = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %quad)
  br label %join
join:
  %result = phi i32 [%multiple, %last], [%sum, %others]
  store i32 %result, ptr addrspace(1) %place
  ret void
}
