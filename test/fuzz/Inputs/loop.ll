target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @loop(ptr addrspace(1) %p, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %p, i32 %id
  %first = load float, ptr addrspace(1) %at
  %few = and i32 %id, %n
  br label %body
body:
  %i = phi i32 [0, %entry], [%next, %body]
  %x = phi float [%first, %entry], [%y, %body]
  %root = call afn float @llvm.sqrt.f32(float %x)
  %y = call float @llvm.fmuladd.f32(float %root, float %x, float 1.5)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %few
  br i1 %again, label %body, label %done
done:
  store float %y, ptr addrspace(1) %at
  ret void
}
