; RUN: gputd-llc -mcpu=gfx900 --verify -filetype=hsaco %s -o %t.900
; RUN: gputd-llc -mcpu=gfx1100 --verify -filetype=hsaco %s -o %t.1100
; RUN: llc -mcpu=gfx1100 -filetype=obj %s -o %t.llc
target triple = "amdgcn-amd-amdhsa"

; Each number that can be set is read back, and gives the MODE register the bits that llc gives it.
; DEFINE: %{modes} = --kernel modes --global 16 --local 1 --arg zeros:128 --print 0:u32 | FileCheck %s --check-prefix=MODES
; RUN: gputd run %t.900 %{modes}
; RUN: gputd run %t.llc %{modes}
; MODES: 0 15 1 0 2 5 3 10 8 4 9 8 10 12 11 1 12 9 13 13 14 2 15 6 16 14 17 3 18 7 19 11
define amdgpu_kernel void @modes(ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %is_pair = icmp uge i32 %group, 4
  %gap = select i1 %is_pair, i32 4, i32 0
  %mode = add i32 %group, %gap
  call void @llvm.set.rounding(i32 %mode)
  %read = call i32 @llvm.get.rounding()
  %bits = call i32 @llvm.amdgcn.s.getreg(i32 6145)
  %place = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %group
  store i32 %read, ptr addrspace(1) %place
  %next = getelementptr i32, ptr addrspace(1) %place, i32 1
  store i32 %bits, ptr addrspace(1) %next
  ret void
}

; The same sum of constants, upward and then downward.
; RUN: gputd run %t.1100 --kernel sums --global 1 --local 1 --arg zeros:8 --print 0:u32 | FileCheck %s --check-prefix=SUMS
; SUMS: 1065353217 1065353216
define amdgpu_kernel void @sums(ptr addrspace(1) %out) strictfp {
  call void @llvm.set.rounding(i32 2) strictfp
  %up = call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 0x3E10000000000000, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.set.rounding(i32 3) strictfp
  %down = call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 0x3E10000000000000, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store float %up, ptr addrspace(1) %out
  %next = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %down, ptr addrspace(1) %next
  ret void
}

; Between two halves, exact, beyond the largest and below the smallest, with both signs.
; DEFINE: %{narrow} = --kernel narrow --global 8 --local 8 --arg 'f32[]:1.0004,-1.0007,2,0,1e6,-1e6,1e-9,-1e-9' \
; DEFINE:   --arg zeros:48 --print 1:u16 | FileCheck %s --check-prefix=NARROW
; RUN: gputd run %t.900 %{narrow}
; RUN: gputd run %t.llc %{narrow}
; NARROW: 15361 15360 15360 48128 48129 48128 16384 16384 16384 0 0 0 31744 31743 31743 64511 64512 64511 1 0 0 32768 32769 32768
define amdgpu_kernel void @narrow(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %wide = load float, ptr addrspace(1) %source
  %up = call half @llvm.fptrunc.round.f16.f32(float %wide, metadata !"round.upward")
  %down = call half @llvm.fptrunc.round.f16.f32(float %wide, metadata !"round.downward")
  %cut = call half @llvm.fptrunc.round.f16.f32(float %wide, metadata !"round.towardzero")
  %one = insertvalue [3 x half] poison, half %up, 0
  %two = insertvalue [3 x half] %one, half %down, 1
  %all = insertvalue [3 x half] %two, half %cut, 2
  %place = getelementptr [3 x half], ptr addrspace(1) %out, i32 %lane
  store [3 x half] %all, ptr addrspace(1) %place
  ret void
}
