; One kernel whose resources sed chooses: CLOBBERS names registers, LDS is in bytes, and GROUP is the
; largest workgroup.
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [LDS x i8] poison

define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,GROUP" {
  call void asm sideeffect "", "CLOBBERS"()
  store volatile i8 0, ptr addrspace(3) @lds
  ret void
}
