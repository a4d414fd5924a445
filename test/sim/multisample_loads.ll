; image_msaa_load gives one channel of four samples. An array's element that nobody bound is null.
; RUN: for target in gfx1100 gfx1201; do \
; RUN:   gputd-llc -mcpu=$target -filetype=obj %s -o %t.o && \
; RUN:   gputd run %t.o --groups 1 --local 1 --bind 0.1=zeros:16 --print 0.1:u32 \
; RUN:     --bind "0.0=image2d_msaa:1x1:rg:unsigned_int8:samples=8:u8[]:$(seq -s, 16)" && \
; RUN:   gputd run %t.o --groups 1 --local 1 --bind '0.1=u32[]:1,2,3,4' --print 0.1 \
; RUN:     --bind '0.0[1]=image2d_msaa:1x1:r:float:zeros' || exit 1; \
; RUN: done | FileCheck %s --match-full-lines
; CHECK:      10 12 14 16
; CHECK-NEXT: 0 0 0 0
; CHECK-NEXT: 10 12 14 16
; CHECK-NEXT: 0 0 0 0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(4) %"0.0[0]", ptr addrspace(1) %"0.1")
    !kernel_arg_base_type !{!"image2d_msaa_t", !"uint*"} {
  %i = load <8 x i32>, ptr addrspace(4) %"0.0[0]"
  %r = call <4 x float> @llvm.amdgcn.image.msaa.load.2dmsaa.v4f32.i32(i32 2, i32 0, i32 0, i32 4, <8 x i32> %i, i32 0, i32 0)
  store <4 x float> %r, ptr addrspace(1) %"0.1"
  ret void
}
