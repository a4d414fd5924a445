; The loader reads LLVM's code objects of every version and both kinds, and survives damage to them.

; REQUIRES: llvm
; RUN: llc -mcpu=gfx90a -mattr=-xnack -filetype=obj %s -o %t.o
; RUN: mc-damage_object %t.o | FileCheck %s -DID=gfx90a:xnack- -DALL=20
; RUN: ld.lld -shared --strip-all %t.o -o %t.hsaco
; RUN: mc-damage_object %t.hsaco | FileCheck %s -DID=gfx90a:xnack- -DALL=20
; RUN: sed 's/i32 600/i32 400/' %s | llc -mcpu=gfx1100 -filetype=obj -o %t.v4.o
; RUN: mc-damage_object %t.v4.o | FileCheck %s -DID=gfx1100 -DALL=8

; CHECK:      [[ID]]
; CHECK-NEXT: first: entry first, 1 of [[ALL]] arguments explicit, 0 bytes of LDS
; CHECK-NEXT: second: entry second, 0 of {{.*}} explicit, 400 bytes of LDS
; CHECK-NEXT: 0 cut files load

; RUN: head -c 200 %t.o > %t.cut
; RUN: not mc-damage_object %t.cut | FileCheck %s --check-prefix=CUT
; CUT: cut short
; RUN: sed 's/^@table = .*/@table = external addrspace(1) global i32/' %s \
; RUN:   | llc -mcpu=gfx900 -filetype=obj -o %t.undefined.o
; RUN: not mc-damage_object %t.undefined.o | FileCheck %s --check-prefix=UNDEFINED
; UNDEFINED: uses 'table', which it does not define

target triple = "amdgcn-amd-amdhsa"

@table = addrspace(1) global i32 7
@pointer = addrspace(1) global ptr addrspace(1) @table
@lds = internal addrspace(3) global [100 x i32] poison

define amdgpu_kernel void @second() {
  store volatile i32 1, ptr addrspace(3) @lds
  ret void
}

define amdgpu_kernel void @first(i32 %value) {
  store i32 %value, ptr addrspace(1) @table
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
