; Code object 4 has other hidden arguments, keeps the apertures in the queue, and reserves a stack
; whose size is not known. The metadata is llc's, but for the counts of registers.
; RUN: gputd-llc -mcpu=gfx803 --verify %s -o %t.s && llc -mcpu=gfx803 %s -o %t.llc.s
; DEFINE: %{metadata} = sed -n '/amdgpu_metadata/,$ { /_count:\|private_segment_fixed/!p }'
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx803 %t.s | %{metadata} > %t.ours
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx803 %t.llc.s | %{metadata} > %t.theirs
; RUN: grep -q hidden_printf_buffer %t.ours && diff %t.ours %t.theirs
; RUN: gputd-llc -mcpu=gfx803 -filetype=obj %s -o %t.o
; RUN: llvm-readelf -h %t.o | grep 'ABI Version: *2'
; RUN: gputd run %t.o --global 1 --local 1 --offset 7 --arg zeros:4 --arg u32:3 --print 0:u32 | grep -w 10
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison

define internal void @count(ptr addrspace(3) %local, i32 %left) noinline {
  %is_done = icmp eq i32 %left, 0
  br i1 %is_done, label %done, label %again
again:
  %fewer = sub i32 %left, 1
  call void @count(ptr addrspace(3) %local, i32 %fewer)
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  %bits = ptrtoint ptr %flat to i64
  %hidden = call i64 asm "", "=v,0,~{memory}"(i64 %bits)
  %opaque = inttoptr i64 %hidden to ptr
  atomicrmw add ptr %opaque, i32 1 monotonic
  br label %done
done:
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %depth) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %offset = load i32, ptr addrspace(4) %hidden
  store i32 %offset, ptr addrspace(3) @cell
  call void @count(ptr addrspace(3) @cell, i32 %depth)
  %sum = load i32, ptr addrspace(3) @cell
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0}
!llvm.printf.fmts = !{!1, !2}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
!1 = !{!"1:1:4:%d\5Cn"}
!2 = !{!"2:0:it's: #1"}
