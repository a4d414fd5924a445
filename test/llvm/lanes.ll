; Intrinsics that stand for one instruction, against llc's code in the simulator.
; RUN: %compare llc -mcpu=gfx906
; RUN: %compare llc -mcpu=gfx1100

; Some lanes are away while the others vote.
define <3 x i64> @ballots(i32 %a, i32 %b, float %c, i1 %votes) {
entry:
  br i1 %votes, label %vote, label %done
vote:
  %less = icmp slt i32 %a, %b
  %x = call i64 @llvm.amdgcn.ballot(i1 %less)
  %y = call i64 @llvm.amdgcn.ballot(i1 true)
  %positive = fcmp ogt float %c, 0.0
  %z = call i64 @llvm.amdgcn.ballot(i1 %positive)
  %v0 = insertelement <3 x i64> poison, i64 %x, i32 0
  %v1 = insertelement <3 x i64> %v0, i64 %y, i32 1
  %v = insertelement <3 x i64> %v1, i64 %z, i32 2
  br label %done
done:
  %r = phi <3 x i64> [ zeroinitializer, %entry ], [ %v, %vote ]
  ret <3 x i64> %r
}

define i32 @low_half_of_exec(i1 %votes) {
entry:
  br i1 %votes, label %vote, label %done
vote:
  %low = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %low, %vote ]
  ret i32 %r
}

; needs wavefrontsize64
define i64 @masks(i32 %a, i32 %b, float %c) {
  %x = call i64 @llvm.amdgcn.icmp(i32 %a, i32 %b, i32 36)
  %y = call i64 @llvm.amdgcn.fcmp(float %c, float 1.0, i32 12)
  %mixed = xor i64 %x, %y
  %mine = call i1 @llvm.amdgcn.inverse.ballot(i64 %mixed)
  %all = call i64 @llvm.read_register(metadata !0)
  %r = select i1 %mine, i64 %all, i64 %mixed
  ret i64 %r
}
!0 = !{!"exec"}

; Each round retires the lanes that hold the first active lane's value.
define i32 @first_lane_in_loop(i3 %a) {
entry:
  %x = zext i3 %a to i32
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %x)
  %shifted = shl i32 %sum, 3
  %next = or i32 %shifted, %first
  %served = icmp eq i32 %first, %x
  br i1 %served, label %done, label %loop
done:
  ret i32 %next
}

; for T in i16, i32, double, <3 x i32>
define $T @read_and_write_lanes($T %a, $T %b, i5 %which) {
  %any = zext i5 %which to i32
  %lane = call i32 @llvm.amdgcn.readfirstlane(i32 %any)
  %x = call $T @llvm.amdgcn.readlane($T %a, i32 %lane)
  %y = call $T @llvm.amdgcn.readlane($T %a, i32 7)
  %once = call $T @llvm.amdgcn.writelane($T %x, i32 3, $T %b)
  %r = call $T @llvm.amdgcn.writelane($T %y, i32 %lane, $T %once)
  ret $T %r
}

; needs gfx8-insts
define i32 @crossbar(i32 %a, i6 %from) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %source = zext i6 %from to i32
  %address = shl i32 %source, 2
  %pulled = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %a)
  %target = mul i32 %lane, 20
  %pushed = call i32 @llvm.amdgcn.ds.permute(i32 %target, i32 %pulled)
  %r = call i32 @llvm.amdgcn.ds.swizzle(i32 %pushed, i32 3103)
  ret i32 %r
}

; needs dpp
; for T in 27, 259, 277, 297, 320
define i64 @dpp(i64 %old, i64 %a) {
  %kept = call i64 @llvm.amdgcn.update.dpp(i64 %old, i64 %a, i32 $T, i32 13, i32 7, i1 false)
  %zeroed = call i64 @llvm.amdgcn.mov.dpp(i64 %kept, i32 $T, i32 15, i32 15, i1 true)
  %sum = add i64 %zeroed, %old
  %r = xor i64 %sum, %kept
  ret i64 %r
}

; needs dpp8
; for T in permlane16, permlanex16
define i32 @permute_rows(i32 %old, i32 %a, i32 %b) {
  %selects = call i32 @llvm.amdgcn.readfirstlane(i32 %b)
  %x = call i32 @llvm.amdgcn.$T(i32 %old, i32 %a, i32 %selects, i32 305419896, i1 false, i1 true)
  %r = call i32 @llvm.amdgcn.mov.dpp8(i32 %x, i32 5423443)
  ret i32 %r
}

; for T in lerp, sad.u8, sad.hi.u8, sad.u16, msad.u8, alignbyte, ubfe, sbfe
define i32 @bytes(i32 %a, i32 %b, i32 %c) {
  %r = call i32 @llvm.amdgcn.$T(i32 %a, i32 %b, i32 %c)
  ret i32 %r
}

; for T in mul.u24, mul.i24, mulhi.u24, mulhi.i24
define i32 @short_products(i32 %a, i32 %b) {
  %r = call i32 @llvm.amdgcn.$T(i32 %a, i32 %b)
  ret i32 %r
}

; for T in cvt.pknorm.i16, cvt.pknorm.u16
define <2 x i16> @pack(float %a) {
  %r = call <2 x i16> @llvm.amdgcn.$T(float %a, float 0.25)
  ret <2 x i16> %r
}

; needs dot7-insts
; for T in udot4, sdot4, udot8, sdot8
define i32 @dot(i32 %a, i32 %b, i32 %c) {
  %wrapped = call i32 @llvm.amdgcn.$T(i32 %a, i32 -2023406815, i32 %c, i1 false)
  %r = call i32 @llvm.amdgcn.$T(i32 %a, i32 %b, i32 %wrapped, i1 true)
  ret i32 %r
}

; needs dot8-insts
; for T in sudot4, sudot8
define i32 @mixed_dot(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.amdgcn.$T(i1 true, i32 %a, i1 false, i32 %b, i32 %c, i1 false)
  %r = call i32 @llvm.amdgcn.$T(i1 false, i32 -3, i1 true, i32 %b, i32 %x, i1 true)
  ret i32 %r
}

; needs dot10-insts
define float @half_dot(<2 x half> %a, float %c) {
  %r = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> <half 1.0, half 0.0>, float %c, i1 false)
  ret float %r
}

; needs dot9-insts
define half @half_sum(<2 x half> %a, <2 x half> %b, half %c) {
  %r = call half @llvm.amdgcn.fdot2.f16.f16(<2 x half> %a, <2 x half> %b, half %c)
  ret half %r
}
