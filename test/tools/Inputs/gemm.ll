; The two kernels of docs/inspecting.md. Empty assembly gives them their registers.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x float] poison

define amdgpu_kernel void @_Z4gemmILi64EEvPf(ptr addrspace(1) %out) #0 {
  call void asm sideeffect "", "~{v96},~{s17}"()
  ret void
}

define amdgpu_kernel void @scale() #1 {
  store volatile float 0.0, ptr addrspace(3) @tile
  call void asm sideeffect "", "~{v6},~{s10}"()
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
attributes #1 = { "amdgpu-flat-work-group-size"="1,64" }
