; r600's pointers take four bytes in memory, and its hidden arguments hold the offset.
; RUN: for chip in cypress gen9 sm_61; do \
; RUN:   gputd-llc -O0 --verify -mcpu=$chip %s | gputd run - --global 4 --local 2 --offset 100 \
; RUN:     --arg zeros:16 --print 0:u32 | FileCheck %s || exit; \
; RUN: done
; CHECK: 104{{[[:space:]]}}105{{[[:space:]]}}106{{[[:space:]]}}107

; The checker accepts what llc makes of it.
; RUN: llc -mcpu=cayman %s -o - | gputd verify --target cayman - | FileCheck %s --check-prefix=LLC
; LLC: k: ok, {{[1-9][0-9]*}} ALU bundles

; RUN: not gputd-llc -mcpu=gfx900 %s 2>&1 | FileCheck %s --check-prefix=NATIVE
; NATIVE: the module's target triple is 'r600--', not 'amdgcn-amd-amdhsa'
target triple = "r600--"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %pair = alloca {ptr addrspace(1), i32}, addrspace(5)
  %size = call i32 @llvm.r600.read.global.size.x()
  %second = getelementptr i8, ptr addrspace(5) %pair, i32 4
  store i32 %size, ptr addrspace(5) %second
  store ptr addrspace(1) %out, ptr addrspace(5) %pair
  %kept.size = load i32, ptr addrspace(5) %second
  %kept.out = load ptr addrspace(1), ptr addrspace(5) %pair

  %group = call i32 @llvm.r600.read.tgid.x()
  %width = call i32 @llvm.r600.read.local.size.x()
  %local = call i32 @llvm.r600.read.tidig.x()
  %first = mul i32 %group, %width
  %id = add i32 %first, %local
  %hidden = call ptr addrspace(7) @llvm.r600.implicitarg.ptr()
  %place = getelementptr i32, ptr addrspace(7) %hidden, i32 1
  %offset = load i32, ptr addrspace(7) %place
  %base = add i32 %offset, %kept.size
  %value = add i32 %base, %id
  %to = getelementptr i32, ptr addrspace(1) %kept.out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}
