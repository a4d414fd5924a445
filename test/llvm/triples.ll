; As in llc, -mtriple replaces the module's own triple, and amdgcn's data layout gives the alignments
; that the text leaves out. LLVM's default would give this load 8.
; RUN: gputd-llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 --stop-after=dce %s | FileCheck %s
; RUN: %status 1 gputd-llc -mcpu=gfx900 %s 2>&1 | grep "triple is 'amdgcn-mesa-mesa3d'"
target triple = "amdgcn-mesa-mesa3d"

; CHECK: space=local bytes=4 align=4
define amdgpu_kernel void @k(ptr addrspace(3) %p) {
  %q = load ptr addrspace(3), ptr addrspace(3) %p
  store i8 0, ptr addrspace(3) %q
  ret void
}
