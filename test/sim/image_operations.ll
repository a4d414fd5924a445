; Image instructions and their arguments, in LLVM's code and in ours, with values worked out by hand.
; test/drivers/spirv_images.py has the rest.
; RUN: for target in gfx700 gfx803 gfx900 gfx1030 gfx1100 gfx1201; do \
; RUN:   for compiler in llc gputd-llc; do \
; RUN:     $compiler -mcpu=$target -filetype=obj %s -o %t.o && \
; RUN:     sh %S/Inputs/image_operations.sh %t.o 2>&1 | FileCheck %s --match-full-lines || exit 1; \
; RUN:   done; done
target triple = "amdgcn-amd-amdhsa"

; Texels 0.25 and 0.75 of the second level, found by an offset, and weighed 3 to 1.
; CHECK:      0.75
; CHECK-NEXT: 0.25
; CHECK-NEXT: 0
define amdgpu_kernel void @compare(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %out)
    !kernel_arg_base_type !{!"image1d_t", !"sampler_t", !"float*"} {
  %i = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %sampler
  %r = call float @llvm.amdgcn.image.sample.c.l.o.1d.f32.f32(i32 1, i32 63, float 0.5, float 0.875, float 1.0, <8 x i32> %i, <4 x i32> %s, i1 false, i32 0, i32 0)
  store float %r, ptr addrspace(1) %out
  ret void
}

; The longest address: an offset, a depth, six gradients, three coordinates and a least level.
; CHECK-NEXT: 1
; CHECK-NEXT: 0
define amdgpu_kernel void @longest(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %out)
    !kernel_arg_base_type !{!"image3d_t", !"sampler_t", !"float*"} {
  %i = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %sampler
  %r = call float @llvm.amdgcn.image.sample.c.d.cl.o.3d.f32.f32.f32(i32 1, i32 65536, float 4.0, float 0.0, float 0.0, float 0.0, float 0.0, float 0.0, float 0.5, float 0.25, float 0.25, float 0.25, float 0.0, <8 x i32> %i, <4 x i32> %s, i1 false, i32 0, i32 0)
  store float %r, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: {{.*}} needs implicit derivatives, and a lane of its quad has no coordinates
define amdgpu_kernel void @alone(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %out)
    !kernel_arg_base_type !{!"image1d_t", !"sampler_t", !"float*"} {
  %i = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %sampler
  %x = load volatile float, ptr addrspace(1) %out
  %r = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %i, <4 x i32> %s, i1 false, i32 0, i32 0)
  store float %r, ptr addrspace(1) %out
  ret void
}

; The second sample of the second texel, with a carry into its upper half.
; CHECK-NEXT: 4294967295
; CHECK-NEXT: 1 2 3 4294967296
; CHECK-NEXT: {{.*}} updates a texel that does not have 64 bits
define amdgpu_kernel void @wide(ptr addrspace(4) %image, ptr addrspace(1) %out)
    !kernel_arg_base_type !{!"image2d_msaa_t", !"ulong*"} {
  %i = load <8 x i32>, ptr addrspace(4) %image
  %r = call i64 @llvm.amdgcn.image.atomic.add.2dmsaa.i64.i32(i64 1, i32 1, i32 0, i32 1, <8 x i32> %i, i32 0, i32 0)
  store i64 %r, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: 1 0 0.33333334 0.6666667
; CHECK-NEXT: 1 0.5 3 1
; CHECK-NEXT: 0.2158605 0 1 0.5019608
; CHECK-NEXT: {{.*}} the channel order 'rg' does not go with the type 'float_10_11_11'
; CHECK-NEXT: {{.*}} the texels of this image1d must have 12 bytes, not 8
; CHECK-NEXT: {{.*}} only a multisampled image has samples
; CHECK-NEXT: {{.*}} after its filter a sampler takes {{.*}}, not 'lod=1'
define amdgpu_kernel void @formats(ptr addrspace(4) %image, ptr addrspace(1) %out)
    !kernel_arg_base_type !{!"image1d_t", !"float*"} {
  %i = load <8 x i32>, ptr addrspace(4) %image
  %r = call <4 x float> @llvm.amdgcn.image.load.1d.v4f32.i32(i32 15, i32 0, <8 x i32> %i, i32 0, i32 0)
  store <4 x float> %r, ptr addrspace(1) %out
  ret void
}
