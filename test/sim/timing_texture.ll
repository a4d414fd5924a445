; Four texture units filter a wave's 64 FP32 texels in 64 cycles. 64 waves sample 8 times each.
; RUN: gputd compare %s gfx900 cypress --global 4096 --local 64 --json | FileCheck %s
; CHECK:      "cycles": 3{{[2-5][0-9][0-9][0-9]}},
; CHECK:      "bound": "texture"
; CHECK:      "bound": "texture"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @blur(ptr addrspace(4) %image, ptr addrspace(4) %sampler,
                                ptr addrspace(1) %out)
    !kernel_arg_type !0 !kernel_arg_base_type !0 !kernel_arg_access_qual !1 {
entry:
  %texture = load <8 x i32>, ptr addrspace(4) %image
  %filter = load <4 x i32>, ptr addrspace(4) %sampler
  br label %loop

loop:
  %y = phi float [ 1.25, %entry ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %more, %loop ]
  %texel = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(
      i32 15, float 1.25, float %y, <8 x i32> %texture, <4 x i32> %filter, i1 false, i32 0, i32 0)
  %more = fadd <4 x float> %sum, %texel
  %next = fadd float %y, 1.0
  %again = fcmp olt float %next, 9.0
  br i1 %again, label %loop, label %done

done:
  store <4 x float> %more, ptr addrspace(1) %out
  ret void
}

!0 = !{!"image2d_t", !"sampler_t", !"float4*"}
!1 = !{!"read_only", !"none", !"none"}
