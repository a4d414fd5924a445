; Block transfers, variables, calls, and pointers of every space.
; RUN: %compare host -mcpu=gfx1100
; RUN: %compare host -mcpu=sm_61
; RUN: %compare host -mcpu=gfx803

; for T in ptr addrspace(1), ptr addrspace(3), ptr addrspace(5), ptr
define i8 @variable_lengths($T %p, i6 %from, i6 %to, i7 %length, i8 %byte) {
  %i = zext i6 %from to i32
  %j = zext i6 %to to i32
  %n = zext i7 %length to i32
  %source = getelementptr i8, $T %p, i32 %i
  %target = getelementptr i8, $T %p, i32 %j
  call void @llvm.memmove($T %target, $T %source, i32 %n, i1 false)
  %upper = getelementptr i8, $T %p, i32 192
  call void @llvm.memcpy($T align 4 %upper, $T %target, i32 %i, i1 false)
  call void @llvm.memset($T align 16 %p, i8 %byte, i32 %j, i1 false)
  ret i8 0
}

; for T in 0, 7, 70, 144, 201
define i8 @known_length(ptr addrspace(3) %p, ptr addrspace(1) %q, i1 %up, i8 %byte) {
  %higher = getelementptr i8, ptr addrspace(3) %p, i32 12
  %source = select i1 %up, ptr addrspace(3) %p, ptr addrspace(3) %higher
  %target = select i1 %up, ptr addrspace(3) %higher, ptr addrspace(3) %p
  call void @llvm.memmove(ptr addrspace(3) align 4 %target, ptr addrspace(3) align 4 %source, i64 $T, i1 false)
  call void @llvm.memset(ptr addrspace(1) %q, i8 %byte, i64 43, i1 false)
  call void @llvm.memcpy(ptr addrspace(3) %higher, ptr addrspace(1) %q, i64 45, i1 false)
  ret i8 0
}

define i8 @long_fill(i8 %byte, i10 %place) {
  %room = alloca [1030 x i8], align 4, addrspace(5)
  call void @llvm.memset(ptr addrspace(5) align 4 %room, i8 %byte, i64 1030, i1 false)
  %index = zext i10 %place to i32
  %p = getelementptr [1030 x i8], ptr addrspace(5) %room, i32 0, i32 %index
  %q = getelementptr i8, ptr addrspace(5) %p, i32 6
  %r = load i8, ptr addrspace(5) %q
  ret i8 %r
}

@numbers = internal addrspace(4) constant [4 x i16] [i16 3, i16 -5, i16 700, i16 11]
@mixed = internal addrspace(4) constant { i8, <4 x i4>, float, i72 }
    { i8 1, <4 x i4> <i4 1, i4 -2, i4 3, i4 4>, float 2.5, i72 -3 }
@places = internal addrspace(4) constant [4 x ptr addrspace(4)] [
    ptr addrspace(4) getelementptr ([4 x i16], ptr addrspace(4) @numbers, i32 0, i32 2),
    ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @mixed, i32 2),
    ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @mixed, i32 6),
    ptr addrspace(4) @alias]
@alias = internal alias i16, ptr addrspace(4) @numbers

define i16 @initializers(i2 %which) {
  %index = zext i2 %which to i32
  %entry = getelementptr ptr addrspace(4), ptr addrspace(4) @places, i32 %index
  %place = load ptr addrspace(4), ptr addrspace(4) %entry
  %x = load i16, ptr addrspace(4) %place
  %y = load i16, ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @alias, i32 1)
  %r = add i16 %x, %y
  ret i16 %r
}

; Returns the first even byte's address, or null.
define internal ptr @find(ptr %start, i32 %count) {
entry:
  %end = getelementptr i8, ptr %start, i32 %count
  br label %test
test:
  %p = phi ptr [ %start, %entry ], [ %next, %look ]
  %more = icmp ult ptr %p, %end
  br i1 %more, label %look, label %none
look:
  %byte = load i8, ptr %p
  %odd = trunc i8 %byte to i1
  %next = getelementptr i8, ptr %p, i32 1
  br i1 %odd, label %test, label %found
found:
  ret ptr %p
none:
  ret ptr null
}

; for T in ptr addrspace(1), ptr addrspace(3), ptr addrspace(5)
define i64 @through_flat($T %p) {
entry:
  %flat = addrspacecast $T %p to ptr
  %first = call ptr @find(ptr %flat, i32 2)
  %failed = icmp eq ptr %first, null
  br i1 %failed, label %again, label %mark
again:
  %second = call ptr @find(ptr %flat, i32 200)
  br label %mark
mark:
  %place = phi ptr [ %first, %entry ], [ %second, %again ]
  %back = addrspacecast ptr %place to $T
  store i8 77, $T %back
  %from = ptrtoint ptr %flat to i64
  %to = ptrtoint ptr %place to i64
  %r = sub i64 %to, %from
  ret i64 %r
}

define internal i32 @overwrite(ptr addrspace(5) byval([3 x i32]) align 4 %copy, i32 %x) {
  %old = load i32, ptr addrspace(5) %copy
  %new = add i32 %old, %x
  store i32 %new, ptr addrspace(5) %copy
  ret i32 %new
}

define i32 @by_value(ptr addrspace(5) %p, i32 %x) {
  %once = call i32 @overwrite(ptr addrspace(5) byval([3 x i32]) align 4 %p, i32 %x)
  %r = call i32 @overwrite(ptr addrspace(5) byval([3 x i32]) align 4 %p, i32 %once)
  ret i32 %r
}
