; SCC can be an input and a result.
; RUN: gputd-llc -mcpu=gfx900 --verify -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 1 --local 1 --arg zeros:4 --arg u32:3 --print 0:u32 | grep -x 7
; RUN: gputd run %t.o --global 1 --local 1 --arg zeros:4 --arg u32:4 --print 0:u32 | grep -x 8
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %is_three = call i32 asm "s_cmp_eq_u32 $1, 3", "={scc},s"(i32 %n)
  %chosen = call i32 asm "s_cselect_b32 $0, 7, 8", "=s,{scc}"(i32 %is_three)
  store i32 %chosen, ptr addrspace(1) %out
  ret void
}
