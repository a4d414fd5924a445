; Integers of odd widths, and of more than 64 bits.
; RUN: %compare host -mcpu=gfx1100

; for T in i24, i65, i128, i200, <3 x i5>
define $T @arithmetic($T %a, $T %b, $T %c) {
  %product = mul $T %a, %b
  %sum = add $T %product, %c
  %both = and $T %a, %c
  %either = or $T %b, %both
  %difference = sub $T %sum, %either
  %r = xor $T %difference, %b
  ret $T %r
}

; for T in i13, i96, i128, i304
define <3 x $T> @shifts($T %a, i16 %amount) {
  %reduced = urem i16 %amount, $BITS
  %byte = trunc i16 %reduced to i9
  %n = zext i9 %byte to $T
  %left = shl $T %a, %n
  %right = lshr $T %a, %n
  %signed = ashr $T %a, %n
  %r0 = insertelement <3 x $T> poison, $T %left, i32 0
  %r1 = insertelement <3 x $T> %r0, $T %right, i32 1
  %r = insertelement <3 x $T> %r1, $T %signed, i32 2
  ret <3 x $T> %r
}

; for T in udiv, sdiv, urem, srem
define i128 @divide(i128 %a, i128 %b) {
  %next = add i128 %b, 1
  %unsafe = icmp ule i128 %next, 1
  %divisor = select i1 %unsafe, i128 1000000000000000000000007, i128 %b
  %r = $T i128 %a, %divisor
  ret i128 %r
}

; for T in eq, ne, ult, ule, ugt, uge, slt, sle, sgt, sge
define i1 @compare(i100 %a, i100 %b, i2 %same) {
  %mixed = xor i100 %a, %b
  %low = and i100 %mixed, 18446744073709551615
  %near = xor i100 %a, %low
  %equal = icmp eq i2 %same, 0
  %close = icmp eq i2 %same, 1
  %other = select i1 %close, i100 %near, i100 %b
  %c = select i1 %equal, i100 %a, i100 %other
  %r = icmp $T i100 %a, %c
  ret i1 %r
}

; for T in umin, umax, smin, smax, uadd.sat, sadd.sat, usub.sat, ssub.sat
define i128 @binary(i128 %a, i128 %b) {
  %r = call i128 @llvm.$T(i128 %a, i128 %b)
  ret i128 %r
}

; for T in ctpop, bswap, bitreverse
define i144 @unary(i144 %a) {
  %r = call i144 @llvm.$T(i144 %a)
  ret i144 %r
}

; for T in ctlz, cttz, abs
define i130 @with_flag(i130 %a) {
  %r = call i130 @llvm.$T(i130 %a, i1 false)
  ret i130 %r
}

; for T in i72, i128
define $T @funnel($T %a, $T %b, $T %n) {
  %left = call $T @llvm.fshl($T %a, $T %b, $T %n)
  %r = call $T @llvm.fshr($T %b, $T %left, $T %a)
  ret $T %r
}

; for T in uadd, usub, umul, sadd, ssub, smul
define <3 x i1> @overflows(i128 %a, i128 %b, i32 %c, i32 %d, i7 %e, i7 %f) {
  %wide = call {i128, i1} @llvm.$T.with.overflow(i128 %a, i128 %b)
  %plain = call {i32, i1} @llvm.$T.with.overflow(i32 %c, i32 %d)
  %odd = call {i7, i1} @llvm.$T.with.overflow(i7 %e, i7 %f)
  %x = extractvalue {i128, i1} %wide, 1
  %y = extractvalue {i32, i1} %plain, 1
  %z = extractvalue {i7, i1} %odd, 1
  %r0 = insertelement <3 x i1> poison, i1 %x, i32 0
  %r1 = insertelement <3 x i1> %r0, i1 %y, i32 1
  %r = insertelement <3 x i1> %r1, i1 %z, i32 2
  ret <3 x i1> %r
}

; for T in ucmp, scmp
define <2 x i8> @three_way(<2 x i3> %a, <2 x i3> %b) {
  %r = call <2 x i8> @llvm.$T(<2 x i3> %a, <2 x i3> %b)
  ret <2 x i8> %r
}

; for T in ushl, sshl
define i32 @saturating_shift(i32 %a, i5 %amount) {
  %n = zext i5 %amount to i32
  %r = call i32 @llvm.$T.sat(i32 %a, i32 %n)
  ret i32 %r
}

; for T in i1, i64, i65, i129
define i260 @extend($T %a, $T %b) {
  %signed = sext $T %a to i260
  %unsigned = zext $T %b to i260
  %r = add i260 %signed, %unsigned
  ret i260 %r
}

define i128 @loop_and_switch(i128 %a, i2 %rounds) {
entry:
  br label %loop
loop:
  %x = phi i128 [ %a, %entry ], [ %square, %loop ]
  %i = phi i2 [ 0, %entry ], [ %next, %loop ]
  %square = mul i128 %x, %x
  %next = add i2 %i, 1
  %done = icmp eq i2 %i, %rounds
  br i1 %done, label %exit, label %loop
exit:
  %key = and i128 %a, 18446744073709551617
  switch i128 %key, label %other [ i128 1, label %small
                                   i128 18446744073709551617, label %large ]
small:
  ret i128 -170141183460469231731687303715884105728
large:
  ret i128 %x
other:
  ret i128 %square
}
