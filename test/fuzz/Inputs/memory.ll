target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [64 x i32] poison
@table = internal addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

define amdgpu_kernel void @memory(ptr addrspace(1) %p) {
  %stack = alloca [4 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %id, 3
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %low
  %prime = load i32, ptr addrspace(4) %entry
  %slot = getelementptr i32, ptr addrspace(5) %stack, i32 %low
  store volatile i32 %prime, ptr addrspace(5) %slot
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %prime, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = load i32, ptr addrspace(3) @shared
  %old = atomicrmw add ptr addrspace(1) %p, i32 %other syncscope("agent") monotonic
  ret void
}
