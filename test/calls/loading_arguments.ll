; The callee waits for an argument that is still loading. So the VALU instruction that guards the
; jump against the caller's v_cmpx must leave that register alone.
; RUN: gputd-llc -mcpu=gfx1010 --verify -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 1 --local 1 --arg 'u32[]:6' --print 0 | grep -w 7
; RUN: gputd-llc -mcpu=gfx1100 -mattr=+wavefrontsize64 --verify -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 1 --local 1 --arg 'u32[]:6' --print 0 | grep -w 7
; RUN: gputd-llc -mcpu=gfx1100 %s | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

define internal i32 @next(i32 %x) noinline {
  %more = add i32 %x, 1
  ret i32 %more
}

; CHECK-LABEL: forward:
; CHECK: global_load_b32 v0,
; CHECK: v_cmp_eq_u32_e64 null, 0, 0
; CHECK: s_setpc_b64
define internal i32 @forward(ptr addrspace(1) %p) noinline {
  %x = load i32, ptr addrspace(1) %p
  %answer = tail call i32 @next(i32 %x)
  ret i32 %answer
}

define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %answer = call i32 @forward(ptr addrspace(1) %p)
  store i32 %answer, ptr addrspace(1) %p
  ret void
}
