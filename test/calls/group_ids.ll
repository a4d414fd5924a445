; A function finds its workgroup's IDs, also where the hardware keeps them in trap registers.
; REQUIRES: llvm
; DEFINE: %{run} = gputd run %t --global 2,2 --local 1,1 --arg zeros:16 --print 0:u32 | grep -x '0 1 2 3'
; RUN: gputd-llc -mcpu=gfx1100 --verify -filetype=hsaco %s -o %t && %{run}
; RUN: gputd-llc -mcpu=gfx1201 --verify -filetype=hsaco %s -o %t && %{run}

define internal void @mark(ptr addrspace(1) %out) noinline {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %row = shl i32 %y, 1
  %index = add i32 %row, %x
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %index, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  call void @mark(ptr addrspace(1) %out)
  ret void
}
