; Nothing keeps the scalar cache coherent, so a load that may see another wave's store goes through
; the vector cache, even at a uniform address in a kernel that has stored nothing yet.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx900 %s -o - | FileCheck %s
; RUN: gputd-llc -mcpu=gfx1201 %s -o - | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: after_acquire:
; CHECK: global_load_{{dword|b32}} {{.*}}{{glc|SCOPE_DEV}}
; CHECK: {{buffer_wbinvl1_vol|global_inv}}
; CHECK: global_load_{{dwordx2|b64}}
define amdgpu_kernel void @after_acquire(ptr addrspace(1) %flag, ptr addrspace(1) %data,
                                         ptr addrspace(1) noalias %out) {
  %ready = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  %value = load i64, ptr addrspace(1) %data
  store i64 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: after_fence:
; CHECK: {{buffer_wbinvl1_vol|global_inv}}
; CHECK: global_load_{{dwordx2|b64}}
define amdgpu_kernel void @after_fence(ptr addrspace(1) %data, ptr addrspace(1) noalias %out) {
  fence syncscope("agent") acquire
  %value = load i64, ptr addrspace(1) %data
  store i64 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: volatile:
; CHECK: global_load_{{dwordx2|b64}} {{.*}}{{glc|SCOPE_SYS}}
define amdgpu_kernel void @volatile(ptr addrspace(1) %data, ptr addrspace(1) noalias %out) {
  %value = load volatile i64, ptr addrspace(1) %data
  store i64 %value, ptr addrspace(1) %out
  ret void
}
