; PCIe carries few atomic operations, so the others are loops wherever llc makes them loops.
; REQUIRES: llvm
; DEFINE: %{cpu} =
; DEFINE: %{atomics} = grep -oE '_atomic_[a-z]+' | sed s/_u*max/_max/
; DEFINE: %{compare} = \
; DEFINE:   llc -mcpu=%{cpu} -amdgpu-atomic-optimizer-strategy=None %s -o - | %{atomics} > %t && \
; DEFINE:   gputd-llc -mcpu=%{cpu} %s -o - | %{atomics} | diff - %t

; REDEFINE: %{cpu} = gfx900
; RUN: %{compare}
; RUN: FileCheck %s --check-prefixes=CHECK,LOOP < %t
; REDEFINE: %{cpu} = gfx942
; RUN: %{compare}
; RUN: FileCheck %s --check-prefixes=CHECK,CACHE < %t
; REDEFINE: %{cpu} = gfx1100
; RUN: %{compare}
; REDEFINE: %{cpu} = gfx1201
; RUN: %{compare}

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %v) {
; CHECK: atomic_add
  %add = atomicrmw add ptr addrspace(1) %p, i32 %v monotonic
; CHECK-NEXT: atomic_cmpswap
  %and = atomicrmw and ptr addrspace(1) %p, i32 %v monotonic
; LOOP-NEXT: atomic_cmpswap
; CACHE-NEXT: atomic_max
  %max = atomicrmw umax ptr addrspace(1) %p, i32 %v syncscope("agent") monotonic
; CHECK-NEXT: atomic_sub
  %sub = atomicrmw sub ptr addrspace(1) %p, i32 %v monotonic, !amdgpu.no.remote.memory !{}
; CHECK-NEXT: atomic_xor
  %xor = atomicrmw xor ptr addrspace(1) %p, i32 %v monotonic, !amdgpu.no.fine.grained.memory !{}
  ret void
}
