; The size of the register file is a feature, and it changes the code. A workgroup of 1024 needs 8
; waves on each SIMD, which leaves each 128 VGPRs of 1024, or 192 of 1536.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx1102 %s -o - | FileCheck %s --check-prefix=SMALL
; RUN: gputd-llc -mcpu=gfx1102 -mattr=+gfx11-full-vgprs %s -o - | FileCheck %s --check-prefix=LARGE
; RUN: gputd-llc -mcpu=gfx1100 -mattr=-allocate1_5xvgprs %s -o - | FileCheck %s --check-prefix=SMALL
; RUN: %cc -shared -fPIC -I %root/include %root/docs/examples/my_gpus.c -o %t.so
; RUN: gputd-llc --load %t.so -mcpu=big-navi33 %s -o - | FileCheck %s --check-prefix=LARGE

; SMALL: scratch_store
; SMALL: Occupancy: 8
; LARGE-NOT: scratch_store
; LARGE: Occupancy: 9

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,1024" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <256 x i32>, ptr addrspace(1) %p, i32 %id
  %all = load volatile <152 x i32>, ptr addrspace(1) %at
  store volatile <152 x i32> %all, ptr addrspace(1) %at
  ret void
}
