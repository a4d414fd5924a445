; The host can judge a random kernel that LLVM has optimised, and its own vectors do not mislead it.

; RUN: rm -rf %t && mkdir %t
; RUN: %python -c 'import sys, pathlib; from generators import optimised_for_host, random_batches; \
; RUN:   text = optimised_for_host.source(sys.stdin.read()); \
; RUN:   random_batches.write_for_host(text, pathlib.Path(sys.argv[1]))' %t < %s
; RUN: clang -w -O0 %t/host.ll -o %t/host
; RUN: %t/host | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@format = constant [4 x i8] c"%x\0A\00"

declare i32 @printf(ptr, ...)

define void @print(i32 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define void @print_bit(i1 %bit) {
  %value = zext i1 %bit to i32
  call void @print(i32 %value)
  ret void
}

; CHECK:      {{^}}f5{{$}}
; CHECK-NEXT: {{^}}16{{$}}
define void @assembly() {
  %both = call { i32, i32 } asm "v_mov_b32 v9, $3\0Av_xor_b32 $0, $2, v9\0As_mov_b32 s10, 3\0A1: s_add_u32 $1, $1, $5\0As_sub_u32 s10, s10, 1\0As_cmp_lg_u32 s10, 0\0As_cbranch_scc1 1b", "=&v,=&s,i,v,1,s,~{v9},~{s10},~{scc}"(i32 10, i32 255, i32 1, i32 7)
  %xor = extractvalue { i32, i32 } %both, 0
  call void @print(i32 %xor)
  %sum = extractvalue { i32, i32 } %both, 1
  call void @print(i32 %sum)
  ret void
}

; A private null is above every address, and is the flat null again after a cast.
; CHECK-NEXT: {{^}}0{{$}}
; CHECK-NEXT: {{^}}1{{$}}
define void @private_null() {
  %slot = alloca i32, addrspace(5)
  %below = icmp ult ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5)), %slot
  call void @print_bit(i1 %below)
  %private = addrspacecast ptr null to ptr addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %private to ptr
  %is_null = icmp eq ptr %flat, null
  call void @print_bit(i1 %is_null)
  ret void
}

; CHECK-NEXT: ffffe000
define <5 x i32> @funnel(i32 %value, i32 %index) {
  %high = insertelement <5 x i32> splat (i32 -8192), i32 %value, i32 2
  %low = insertelement <5 x i32> splat (i32 -32), i32 %value, i32 %index
  %shifted = call <5 x i32> @llvm.fshl.v5i32(<5 x i32> %high, <5 x i32> %low, <5 x i32> %high)
  ret <5 x i32> %shifted
}

define i32 @main() {
  call void @assembly()
  call void @private_null()
  %shifted = call <5 x i32> @funnel(i32 1, i32 3)
  %last = extractelement <5 x i32> %shifted, i32 4
  call void @print(i32 %last)
  ret i32 0
}
