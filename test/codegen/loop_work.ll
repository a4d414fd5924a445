; Work that leaves a loop, or that becomes a counter.
; REQUIRES: llvm
; RUN: gputd-llc --verify -mcpu=gfx1201 %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx1201 -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --kernel strided --global 1 --local 1 --arg u32[]:1,2,3,4,5,6,7,8 \
; RUN:   --arg u64:2 --arg u64:3 --print 0:u32 | xargs | FileCheck %s --check-prefix=RESULT
target triple = "amdgcn-amd-amdhsa"

; The store is not in every iteration, and the test reads the counter's old value.
; RESULT: {{^}}1 2 0 4 0 6 0 8{{$}}
; CHECK-LABEL: strided:
; CHECK:       {{^}}.L
; CHECK-NOT:   _mul_
; CHECK:       s_endpgm
define amdgpu_kernel void @strided(ptr addrspace(1) %p, i64 %stride, i64 %last) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %skips = icmp eq i64 %i, 0
  br i1 %skips, label %latch, label %clear
clear:
  %index = mul i64 %i, %stride
  %slot = getelementptr i32, ptr addrspace(1) %p, i64 %index
  store i32 0, ptr addrspace(1) %slot
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: one_element_varies:
; CHECK:       v_sqrt_f32
; CHECK:       {{^}}.L
; CHECK-COUNT-1: v_sqrt_f32
; CHECK-NOT:   v_sqrt_f32
; CHECK:       s_setpc
define float @one_element_varies(<2 x float> %start, i32 inreg %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi float [ 1.0, %entry ], [ %sum, %loop ]
  %both = insertelement <2 x float> %start, float %x, i32 0
  %roots = call afn <2 x float> @llvm.sqrt.v2f32(<2 x float> %both)
  %a = extractelement <2 x float> %roots, i32 0
  %b = extractelement <2 x float> %roots, i32 1
  %sum = fadd float %a, %b
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret float %sum
}
