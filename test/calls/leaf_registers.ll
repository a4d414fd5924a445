; A value lives through a call of a known leaf in any register that the leaf leaves alone. A weak
; function may give way to another object's copy, so a value waits in one that every callee keeps.
; RUN: gputd-llc --verify -mcpu=gfx1100 %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx1100 -filetype=hsaco %s -o %t.hsaco
; RUN: gputd run %t.hsaco --kernel known --global 2 --local 2 --arg u32[]:5,7 --print 0:u32 \
; RUN:   | xargs | FileCheck %s --check-prefix=RESULT
; RESULT: {{^}}20 28{{$}}
target triple = "amdgcn-amd-amdhsa"

define internal i32 @triple(i32 %x) noinline {
  %y = mul i32 %x, 3
  ret i32 %y
}

define linkonce_odr i32 @replaceable(i32 %x) noinline {
  ret i32 %x
}

; CHECK-LABEL: known:
; CHECK-NOT:   v4{{[0-9]}}
; CHECK:       s_endpgm
define amdgpu_kernel void @known(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %slot
  %y = call i32 @triple(i32 %x)
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: uncertain:
; CHECK:       s_swappc_b64
; CHECK:       v_add_nc_u32{{.*}} v4{{[0-9]}}
define amdgpu_kernel void @uncertain(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @replaceable(i32 %id)
  %sum = add i32 %id, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}
