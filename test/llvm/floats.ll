; What the importer builds from other float operations: bfloat, remainders and odd conversions.
; RUN: %compare host -mcpu=gfx1100

; for T in fadd, fmul, fdiv
define <2 x bfloat> @arithmetic(<2 x bfloat> %a, <2 x bfloat> %b) {
  %r = $T <2 x bfloat> %a, %b
  ret <2 x bfloat> %r
}

define bfloat @signs(bfloat %a, bfloat %b) {
  %less = fcmp olt bfloat %a, %b
  %negated = fneg bfloat %a
  %signed = call bfloat @llvm.copysign(bfloat 1.5, bfloat %b)
  %r = select i1 %less, bfloat %negated, bfloat %signed
  ret bfloat %r
}

; for T in float, double
define $T @through_bfloat($T %a) {
  %narrow = fptrunc $T %a to bfloat
  %r = fpext bfloat %narrow to $T
  ret $T %r
}

; for T in half, float, double
define $T @remainder($T %a, $T %b) {
  %r = frem $T %a, %b
  ret $T %r
}

; for T in float, double
define <2 x $T> @from_wide(i128 %a) {
  %signed = sitofp i128 %a to $T
  %unsigned = uitofp i128 %a to $T
  %r0 = insertelement <2 x $T> poison, $T %signed, i32 0
  %r = insertelement <2 x $T> %r0, $T %unsigned, i32 1
  ret <2 x $T> %r
}

; Few enough digits that the host, which goes through float, rounds only once.
define bfloat @to_bfloat(i20 %a, i5 %scale) {
  %wide = sext i20 %a to i64
  %n = zext i5 %scale to i64
  %scaled = shl i64 %wide, %n
  %r = sitofp i64 %scaled to bfloat
  ret bfloat %r
}

; for T in i8, i32, i64, i128
define <2 x $T> @saturate(float %a, double %b) {
  %signed = call $T @llvm.fptosi.sat(float %a)
  %unsigned = call $T @llvm.fptoui.sat(double %b)
  %r0 = insertelement <2 x $T> poison, $T %signed, i32 0
  %r = insertelement <2 x $T> %r0, $T %unsigned, i32 1
  ret <2 x $T> %r
}

; for T in lround, llrint
define i64 @round(i40 %a) {
  %whole = sitofp i40 %a to double
  %x = fmul double %whole, 0.25
  %r = call i64 @llvm.$T(double %x)
  ret i64 %r
}

; for T in float, double
define <2 x $T> @split_fraction($T %a) {
  %parts = call {$T, $T} @llvm.modf($T %a)
  %fraction = extractvalue {$T, $T} %parts, 0
  %whole = extractvalue {$T, $T} %parts, 1
  %r0 = insertelement <2 x $T> poison, $T %fraction, i32 0
  %r = insertelement <2 x $T> %r0, $T %whole, i32 1
  ret <2 x $T> %r
}

define float @split_exponent(float %a, i8 %more) {
  %parts = call {float, i32} @llvm.frexp(float %a)
  %fraction = extractvalue {float, i32} %parts, 0
  %exponent = extractvalue {float, i32} %parts, 1
  %added = sext i8 %more to i32
  %sum = add i32 %exponent, %added
  %r = call float @llvm.ldexp(float %fraction, i32 %sum)
  ret float %r
}

define double @integer_power(double %a, i5 %exponent) {
  %n = sext i5 %exponent to i32
  %r = call double @llvm.powi(double %a, i32 %n)
  ret double %r
}

; A signalling NaN in a constant keeps its bits.
define i32 @constant_bits(i1 %which) {
  %x = select i1 %which, float 0x7FF0000020000000, float -0.0
  %r = bitcast float %x to i32
  ret i32 %r
}
