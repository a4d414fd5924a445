; Vectors and aggregates, as runs of scalars.
; RUN: %compare host -mcpu=gfx900

; for T in <96 x i1>, <24 x i4>, <4 x i24>, <6 x half>, i96
define <3 x i32> @regroup(<12 x i8> %a, $T %b, i1 %which) {
  %cast = bitcast <12 x i8> %a to $T
  %chosen = select i1 %which, $T %cast, $T %b
  %r = bitcast $T %chosen to <3 x i32>
  ret <3 x i32> %r
}

; for T in i8, i64, i72
define <5 x $T> @variable_index(<5 x $T> %a, i2 %from, i2 %to) {
  %x = extractelement <5 x $T> %a, i2 %from
  %inserted = insertelement <5 x $T> %a, $T %x, i2 %to
  %r = shufflevector <5 x $T> %a, <5 x $T> %inserted, <5 x i32> <i32 8, i32 4, i32 5, i32 7, i32 6>
  ret <5 x $T> %r
}

; for T in add, mul, and, or, xor, umin, umax, smin, smax
define i16 @reduce(<7 x i16> %a) {
  %r = call i16 @llvm.vector.reduce.$T(<7 x i16> %a)
  ret i16 %r
}

; for T in fadd, fmul
define float @reduce_in_order(float %start, <4 x float> %a) {
  %r = call float @llvm.vector.reduce.$T(float %start, <4 x float> %a)
  ret float %r
}

define i32 @first_set(<4 x i1> %a) {
  %r = call i32 @llvm.experimental.cttz.elts(<4 x i1> %a, i1 false)
  ret i32 %r
}

define <8 x i32> @subvectors(<8 x i32> %a) {
  %reversed = call <8 x i32> @llvm.vector.reverse(<8 x i32> %a)
  %part = call <2 x i32> @llvm.vector.extract(<8 x i32> %reversed, i64 4)
  %steps = call <8 x i32> @llvm.stepvector()
  %r = call <8 x i32> @llvm.vector.insert(<8 x i32> %steps, <2 x i32> %part, i64 2)
  ret <8 x i32> %r
}

%Inner = type { i8, {}, [2 x <3 x i16>], i32 }
%Outer = type { i16, [2 x %Inner], <{ i8, i64 }>, [70 x i8] }

; Copies the members, and leaves the padding alone.
define i64 @nested(ptr addrspace(1) %from, ptr addrspace(1) %to, i32 %x) {
  %whole = load %Outer, ptr addrspace(1) %from
  %inner = extractvalue %Outer %whole, 1, 1
  %changed = insertvalue %Inner %inner, i32 %x, 3
  %fresh = insertvalue %Outer %whole, %Inner %changed, 1, 0
  store %Outer %fresh, ptr addrspace(1) %to
  %r = extractvalue %Outer %fresh, 2, 1
  ret i64 %r
}

define i32 @vector_of_addresses(ptr addrspace(3) %p, <2 x i1> %which) {
  %index = zext <2 x i1> %which to <2 x i32>
  %both = getelementptr %Outer, ptr addrspace(3) %p, i32 0, i32 1, <2 x i32> %index, i32 3
  %second = extractelement <2 x ptr addrspace(3)> %both, i32 1
  %r = load i32, ptr addrspace(3) %second
  ret i32 %r
}
