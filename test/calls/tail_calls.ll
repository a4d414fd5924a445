; A tail call is a jump, so these two can call each other more often than any stack would allow.
; RUN: gputd-llc -mcpu=gfx1100 --verify -filetype=obj %s -o %t.o
; RUN: gputd run %t.o --global 1 --local 1 --arg zeros:4 --arg u32:20001 --print 0:u32 | grep -w 7
target triple = "amdgcn-amd-amdhsa"

define internal i32 @even(i32 inreg %n) noinline {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %answer = tail call i32 @odd(i32 inreg %less)
  ret i32 %answer
done:
  ret i32 8
}

define internal i32 @odd(i32 inreg %n) noinline {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %answer = tail call i32 @even(i32 inreg %less)
  ret i32 %answer
done:
  ret i32 7
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %answer = call i32 @even(i32 inreg %n)
  store i32 %answer, ptr addrspace(1) %out
  ret void
}
