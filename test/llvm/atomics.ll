; Every atomicrmw, whether the chip has it or it becomes a loop.
; RUN: %compare host -mcpu=gfx1100
; RUN: %compare host -mcpu=sm_61

; for T in xchg, add, sub, and, nand, or, xor, max, min, umax, umin, uinc_wrap, udec_wrap, usub_cond, usub_sat
define i32 @modify(ptr addrspace(1) %global, ptr addrspace(3) %local, i2 %place, i8 %a, i32 %b) {
  %offset = zext i2 %place to i32
  %byte = getelementptr i8, ptr addrspace(1) %global, i32 %offset
  %narrow = atomicrmw $T ptr addrspace(1) %byte, i8 %a syncscope("agent") seq_cst
  %plain = atomicrmw $T ptr addrspace(3) %local, i32 %b syncscope("workgroup") monotonic
  %widened = zext i8 %narrow to i32
  %r = xor i32 %widened, %plain
  ret i32 %r
}

; for T in half, bfloat, float, double, <2 x half>
define $T @floats(ptr addrspace(3) %p, $T %a, $T %b) {
  store $T %a, ptr addrspace(3) %p
  %first = atomicrmw fadd ptr addrspace(3) %p, $T %b monotonic
  %second = atomicrmw fsub ptr addrspace(3) %p, $T %first acq_rel
  %r = atomicrmw fmaximum ptr addrspace(3) %p, $T %a monotonic
  store $T zeroinitializer, ptr addrspace(3) %p
  ret $T %r
}

; for T in i16, i32, i64
define <2 x i1> @compare_exchange(ptr addrspace(1) %p, ptr addrspace(5) %q, $T %a, i1 %guess) {
  %second = getelementptr $T, ptr addrspace(1) %p, i32 1
  %now = load $T, ptr addrspace(1) %second
  %expected = select i1 %guess, $T %now, $T %a
  %shared = cmpxchg ptr addrspace(1) %second, $T %expected, $T %a release acquire
  %old = extractvalue {$T, i1} %shared, 0
  store atomic $T %old, ptr addrspace(5) %q release, align 8
  %private = cmpxchg ptr addrspace(5) %q, $T %expected, $T %a monotonic monotonic
  %x = extractvalue {$T, i1} %shared, 1
  %y = extractvalue {$T, i1} %private, 1
  %r0 = insertelement <2 x i1> poison, i1 %x, i32 0
  %r = insertelement <2 x i1> %r0, i1 %y, i32 1
  ret <2 x i1> %r
}
