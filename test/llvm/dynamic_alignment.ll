; Dynamic local memory starts where its declaration's alignment allows, also when only a function
; names it. A kernel that has none is not padded.
; RUN: gputd-llc -mcpu=gfx1100 --verify %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx1100 -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --kernel uses --global 1 --local 1 --dynamic-lds 4 --arg zeros:4 --print 0:u32 \
; RUN:   | grep -x 128
; CHECK: .amdhsa_kernel uses
; CHECK-NEXT: .amdhsa_group_segment_fixed_size 128
; CHECK: .amdhsa_kernel apart
; CHECK-NEXT: .amdhsa_group_segment_fixed_size 4
target triple = "amdgcn-amd-amdhsa"

@fixed = internal addrspace(3) global i32 poison
@dynamic = external addrspace(3) global [0 x i8], align 128

define internal ptr addrspace(3) @start() noinline {
  store volatile i32 1, ptr addrspace(3) @dynamic
  ret ptr addrspace(3) @dynamic
}

define amdgpu_kernel void @uses(ptr addrspace(1) %out) {
  store volatile i32 1, ptr addrspace(3) @fixed
  %start = call ptr addrspace(3) @start()
  store ptr addrspace(3) %start, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @apart() {
  store volatile i32 1, ptr addrspace(3) @fixed
  ret void
}
