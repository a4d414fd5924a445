; Lanes may read different images. Where they cannot, there is no loop.
; RUN: gputd-llc -mcpu=gfx1100 --verify %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx900 --verify -filetype=hsaco %s -o %t
; RUN: gputd run %t --kernel by_lane --global 4 --local 4 --arg 'image1d:4:r:float:f32[]:1,2,3,4' \
; RUN:   --arg 'image1d:4:r:float:f32[]:50,60,70,80' --arg zeros:16 --print 2:f32 | FileCheck %s --check-prefix=RESULT
; RESULT: 50{{[[:space:],]+}}2{{[[:space:],]+}}70{{[[:space:],]+}}4

; CHECK-LABEL: uniform:
; CHECK-NOT: v_readfirstlane
; CHECK: image_load {{.*}} dmask:0x2 dim:SQ_RSRC_IMG_1D unorm
define amdgpu_kernel void @uniform(ptr addrspace(4) %image, ptr addrspace(1) %out) {
  %descriptor = load <8 x i32>, ptr addrspace(4) %image, align 32
  %texel = call float @llvm.amdgcn.image.load.1d(i32 2, i32 0, <8 x i32> %descriptor, i32 0, i32 0)
  store float %texel, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: by_lane:
; CHECK-COUNT-2: v_readfirstlane
define amdgpu_kernel void @by_lane(ptr addrspace(4) %a, ptr addrspace(4) %b, ptr addrspace(1) %out)
    !kernel_arg_base_type !{!"image1d_t", !"image1d_t", !"float*"} {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  %image = select i1 %odd, ptr addrspace(4) %a, ptr addrspace(4) %b
  %descriptor = load <8 x i32>, ptr addrspace(4) %image, align 32
  %texel = call float @llvm.amdgcn.image.load.1d(i32 1, i32 %lane, <8 x i32> %descriptor, i32 0, i32 0)
  %place = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %texel, ptr addrspace(1) %place
  ret void
}
