; The sum wraps in spite of its flag. Once frozen, the test and the address must see one value.
; REQUIRES: llvm
; RUN: gputd-llc -mcpu=gfx1100 --verify -filetype=obj %s -o %t
; RUN: gputd run %t --global 8 --local 8 --arg zeros:16 --arg i32:-4 --print 0:u32 | FileCheck %s
; RUN: gputd-llc -mcpu=gfx1100 -O0 %s | FileCheck %s --check-prefix=FREE
; CHECK: 1 1 1 1
; FREE-NOT: v_max

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %buffer, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = add i32 %id, %n
  %sum = add nuw i32 %start, 3
  %frozen = freeze i32 %sum
  %fits = icmp ult i32 %frozen, 4
  br i1 %fits, label %inside, label %end
inside:
  %index = zext i32 %frozen to i64
  %address = getelementptr i32, ptr addrspace(1) %buffer, i64 %index
  store i32 1, ptr addrspace(1) %address
  br label %end
end:
  ret void
}
