; Intrinsics that the importer answers itself, or builds from other operations.
; RUN: %compare llc -mcpu=gfx900

; for T in shared, private
define i1 @space(ptr %p) {
  %r = call i1 @llvm.amdgcn.is.$T(ptr %p)
  ret i1 %r
}

define i32 @known_space(ptr addrspace(3) %p) {
  %flat = call ptr @llvm.amdgcn.addrspacecast.nonnull(ptr addrspace(3) %p)
  %is_shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
  %value = load i32, ptr %flat
  %r = select i1 %is_shared, i32 %value, i32 7
  ret i32 %r
}

define i32 @mask(ptr addrspace(1) %p, i4 %offset) {
  %wide = zext i4 %offset to i64
  %inside = getelementptr i8, ptr addrspace(1) %p, i64 %wide
  %aligned = call ptr addrspace(1) @llvm.ptrmask(ptr addrspace(1) %inside, i64 -4)
  %r = load i32, ptr addrspace(1) %aligned
  ret i32 %r
}

define i64 @hints(ptr addrspace(1) %p, i64 %a) {
  %expected = call i64 @llvm.expect(i64 %a, i64 1)
  %is_constant = call i1 @llvm.is.constant(i64 %a)
  %size = call i64 @llvm.objectsize(ptr addrspace(1) %p, i1 false, i1 true, i1 false)
  call void @llvm.amdgcn.wave.barrier()
  %sum = add i64 %expected, %size
  %r = select i1 %is_constant, i64 0, i64 %sum
  ret i64 %r
}

; for T in float, double
define i32 @exponent($T %a) {
  %r = call i32 @llvm.amdgcn.frexp.exp($T %a)
  ret i32 %r
}

; for T in u24, i24
define i64 @wide_product(i32 %a, i32 %b) {
  %r = call i64 @llvm.amdgcn.mul.$T.i64(i32 %a, i32 %b)
  ret i64 %r
}
