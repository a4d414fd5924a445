; Clobbers count as used, a function saves those that its caller keeps, and AGPRs can be operands
; even where VGPRs could take the whole file.
; RUN: gputd-llc -mcpu=gfx90a --verify %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx90a -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 2 --local 2 --arg 'u32[]:3,4' --print 0 | grep '6 8'
; CHECK-DAG: .vgpr_count: {{ *}}101
; CHECK-DAG: .agpr_count: {{ *}}1
target triple = "amdgcn-amd-amdhsa"

define internal void @scribble() noinline {
  call void asm sideeffect "v_mov_b32 v40, 0\0Av_mov_b32 v41, 0\0As_mov_b64 s[34:35], 0\0As_mov_b64 s[36:37], 0",
    "~{v[40:41]},~{s[34:37]},~{v99}"()
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %own = load i32, ptr addrspace(1) %place
  call void @scribble()
  %copy = call i32 asm "v_accvgpr_read_b32 $0, $1", "=v,a"(i32 %own)
  %sum = add i32 %own, %copy
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
