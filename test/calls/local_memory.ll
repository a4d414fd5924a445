; A variable that functions use is at one address in every kernel that can reach them, and takes no
; room in the others. Dynamic local memory starts after each kernel's own.
; RUN: gputd-llc -mcpu=gfx900 --verify %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx900 -filetype=obj %s -o %t.o
; DEFINE: %{run} = gputd run %t.o --global 1 --local 1 --dynamic-lds 4 --arg zeros:4 --print 0:u32
; RUN: %{run} --kernel small | grep -w 21
; RUN: %{run} --kernel large | grep -w 321
; CHECK: .amdhsa_kernel apart
; CHECK-NEXT: .amdhsa_group_segment_fixed_size 0
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global i32 poison
@own = internal addrspace(3) global [64 x i32] poison
@dynamic = external addrspace(3) global [0 x i32]

define internal void @set() noinline {
  store i32 1, ptr addrspace(3) @shared
  store i32 20, ptr addrspace(3) @dynamic
  ret void
}

define internal i32 @set_and_sum() alwaysinline {
  call void @set()
  %a = load i32, ptr addrspace(3) @shared
  %b = load i32, ptr addrspace(3) @dynamic
  %sum = add i32 %a, %b
  ret i32 %sum
}

define amdgpu_kernel void @small(ptr addrspace(1) %out) {
  %sum = call i32 @set_and_sum()
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @large(ptr addrspace(1) %out) {
  store volatile <4 x i32> splat (i32 300), ptr addrspace(3) @own
  %sum = call i32 @set_and_sum()
  %kept = load volatile i32, ptr addrspace(3) @own
  %all = add i32 %sum, %kept
  store i32 %all, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @apart() {
  ret void
}
