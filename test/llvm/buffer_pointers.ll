; Pointers into buffers, and constant pointers of 32 bits. An access beyond a buffer's end reads 0
; and writes nothing.
; RUN: gputd-llc -mcpu=gfx900 --verify %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx900 --verify -filetype=hsaco %s -o %t
; RUN: llc -mcpu=gfx900 -filetype=obj %s -o %t.llc
; DEFINE: %{run} = --kernel walk --global 4 --local 4 --arg 'u32[]:1,2,3,4,5,6,7,8,9,10,11,12' \
; DEFINE:   --arg zeros:48 --print 0 --print 1:u32
; RUN: gputd run %t %{run} > %t.ours
; RUN: gputd run %t.llc %{run} | diff - %t.ours
; RUN: FileCheck %s --check-prefix=RESULT --input-file %t.ours
; RESULT: 101 102 103 104 5 6 7 8 109 110 11 12
; RESULT: 15 18 10 12 48 52 56 60 1 2 3 4
target triple = "amdgcn-amd-amdhsa"

; The offset differs between lanes and goes round a loop, yet the descriptor stays scalar.
; CHECK-LABEL: walk:
; CHECK-NOT: v_readfirstlane
; CHECK: buffer_load_dword {{.*}} offen
; CHECK-NOT: v_readfirstlane
; CHECK: s_endpgm
define amdgpu_kernel void @walk(ptr addrspace(1) %data, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %descriptor = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 40, i32 159744)
  %start = addrspacecast ptr addrspace(8) %descriptor to ptr addrspace(7)
  %first = getelementptr i32, ptr addrspace(7) %start, i32 %lane
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  br label %loop
loop:
  %at = phi ptr addrspace(7) [%first, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %step = phi i32 [0, %entry], [%steps, %loop]
  %value = load i32, ptr addrspace(7) %at
  %more = add i32 %sum, %value
  %next = getelementptr i32, ptr addrspace(7) %at, i32 4
  %steps = add i32 %step, 1
  %again = icmp ult i32 %steps, 3
  br i1 %again, label %loop, label %done
done:
  store i32 %more, ptr addrspace(1) %place
  %offset = ptrtoint ptr addrspace(7) %next to i32
  %second = getelementptr i32, ptr addrspace(1) %place, i32 4
  store i32 %offset, ptr addrspace(1) %second
  %old = atomicrmw add ptr addrspace(7) %first, i32 100 monotonic
  %third = getelementptr i32, ptr addrspace(1) %place, i32 8
  store i32 %old, ptr addrspace(1) %third
  %raised = add i32 %value, 100
  store i32 %raised, ptr addrspace(7) %at
  ret void
}

; CHECK-LABEL: short:
; CHECK: s_mov_b32 s[[#HIGH:]], 0x1234
; CHECK: s_load_dword {{s[0-9]+}}, s[[[#HIGH-1]]:[[#HIGH]]]
define amdgpu_kernel void @short(ptr addrspace(6) %table, ptr addrspace(1) %out) "amdgpu-32bit-address-high-bits"="0x1234" {
  %value = load i32, ptr addrspace(6) %table
  store i32 %value, ptr addrspace(1) %out
  ret void
}
