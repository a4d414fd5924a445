; Where lanes load different descriptors, the loop over them compares only their addresses.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx1100 --verify %s | FileCheck %s

; CHECK-NOT: global_load
; CHECK:     v_cmp_eq_u64
; CHECK:     s_load_b256
; CHECK:     image_load
; CHECK:     s_cbranch_execnz
define amdgpu_kernel void @k(ptr addrspace(4) %table, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %entry = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 %lane
  %image = load <8 x i32>, ptr addrspace(4) %entry
  %texel = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %lane, <8 x i32> %image, i32 0, i32 0)
  store float %texel, ptr addrspace(1) %out
  ret void
}
