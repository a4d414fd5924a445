; A buffer's loads move as global ones do: past the stores that they cannot overlap, and no others.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx942 --verify %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: apart:
; CHECK: buffer_load_dword {{.*}} offen{{$}}
; CHECK: buffer_load_dword {{.*}} offen offset:8 sc0 nt
; CHECK: buffer_store_dword {{.*}} offen offset:4
; CHECK: buffer_load_dword {{.*}} offen offset:4
define amdgpu_kernel void @apart(ptr addrspace(8) %buffer) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %lane, 4
  %at4 = or disjoint i32 %at, 4
  %at8 = add nuw i32 %at, 8
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %a, ptr addrspace(8) %buffer, i32 %at4, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %at8, i32 0, i32 3)
  %c = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %at4, i32 0, i32 0)
  %sum = add i32 %b, %c
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %sum, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  ret void
}

; A sum that may wrap stays whole, and the scalar cache does not serve what a buffer may have changed.
; CHECK-LABEL: changed:
; CHECK: buffer_store_dword {{.*}} offen{{$}}
; CHECK: global_load_dword
define amdgpu_kernel void @changed(ptr addrspace(8) %buffer, ptr addrspace(1) %data, i32 %start) {
  %at = add i32 %start, 16
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 1, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  %value = load i32, ptr addrspace(1) %data
  %next = getelementptr i32, ptr addrspace(1) %data, i32 1
  store i32 %value, ptr addrspace(1) %next
  ret void
}

; Reading LDS waits for a load that goes straight there.
; CHECK-LABEL: to_lds:
; CHECK: s_mov_b32 m0,
; CHECK: buffer_load_dword {{.*}} lds
; CHECK: s_waitcnt vmcnt(0)
; CHECK-NEXT: ds_read_b32
define amdgpu_kernel void @to_lds(ptr addrspace(8) %buffer, ptr addrspace(3) %tile, ptr addrspace(1) %out) {
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) %tile, i32 4, i32 0, i32 0, i32 0, i32 0)
  %value = load i32, ptr addrspace(3) %tile
  store i32 %value, ptr addrspace(1) %out
  ret void
}
