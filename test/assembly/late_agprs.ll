; A statement that takes AGPRs halves the VGPRs, also for the statements before it. Beside an
; undefined dword, the other half of a 64-bit move stays defined.
; RUN: gputd-llc --verify -mcpu=gfx942 -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 1 --local 1 --arg zeros:4 --print 0:u32 | FileCheck %s
; CHECK: {{^}}7{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,512" {
  %pair = call <2 x i32> asm "v_mov_b32 v61, 7\0Av_mov_b64 $0, v[60:61]", "={v[140:141]},~{v60},~{v61}"()
  %high = extractelement <2 x i32> %pair, i32 1
  %kept = call i32 asm "v_accvgpr_write_b32 $0, $1", "=a,v"(i32 %high)
  store i32 %kept, ptr addrspace(1) %out
  ret void
}
