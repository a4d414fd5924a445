; Ties in any order, named and special registers, constants, lane masks and labels give what llc's
; code gives. The text survives being written out after each pass.
; RUN: gputd-llc -mcpu=gfx900 --verify -filetype=obj %s -o %t.o
; RUN: gputd-llc -mcpu=gfx803 -O0 --verify -filetype=obj %s -o %t.plain.o
; RUN: llc -mcpu=gfx900 -filetype=obj %s -o %t.llc.o
; DEFINE: %{run} = --global 4 --local 4 --arg zeros:16 --arg u32:5 --print 0:u32 | FileCheck %s
; RUN: gputd run %t.o %{run}
; RUN: gputd run %t.plain.o %{run}
; RUN: gputd run %t.llc.o %{run}
; RUN: sh -c 'for pass in inline select allocate lower assemble hazards; do \
; RUN:   gputd-llc -mcpu=gfx900 --stop-after=$pass %s -o %t.gir && \
; RUN:   gputd compile -mcpu=gfx900 -filetype=obj --verify %t.gir -o %t.again.o && cmp %t.o %t.again.o || exit; done'
; CHECK: 5015 5016 1005017 1005018
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %pair = call { i32, i32 } asm "v_mul_u32_u24 $0, ${4:n}, $0", "=v,=v,1,0,i"(i32 %lane, i32 %n, i32 -1000)
  %thousands = extractvalue { i32, i32 } %pair, 0
  %same_lane = extractvalue { i32, i32 } %pair, 1
  %triangle = call i32 asm "s_mov_b32 $0, 0
    again${:uid}:
      s_add_u32 $0, $0, m0
      s_sub_u32 m0, m0, 1
      s_cmp_lg_u32 m0, 0
      s_cbranch_scc1 again${:uid}", "=&{s0},{m0},~{m0},~{scc}"(i32 %n)
  %high_lanes = call i64 asm "v_cmp_lt_u32 vcc, 1, v100", "={vcc},{v100}"(i32 %same_lane)
  %million = call i32 asm "v_cndmask_b32 $0, 0, $1, $2", "=v,v,s"(i32 1000000, i64 %high_lanes)
  %a = add i32 %thousands, %same_lane
  %b = add i32 %a, %triangle
  %sum = add i32 %b, %million
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
