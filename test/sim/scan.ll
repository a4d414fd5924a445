; LLVM turns a divergent atomic into a scan across the wave, with each generation's own DPP forms,
; permutes and inactive lanes. Every third work-item stays out, and the others add their IDs.

; RUN: for target in gfx803 gfx900 gfx942 gfx1030 gfx1100 "gfx1100 -mattr=+wavefrontsize64" gfx1201; do \
; RUN:   llc -mcpu=$target -amdgpu-atomic-optimizer-strategy=DPP -filetype=obj %s -o %t.o && \
; RUN:   llvm-objdump -d %t.o | grep row_shr > /dev/null && \
; RUN:   gputd run %t.o --global 70 --local 70 --arg u32[]:0 --arg zeros:280 --print 0 --print 1:u32 \
; RUN:   | FileCheck %s || exit 1; done

; CHECK:      {{^}}1587{{$}}
; CHECK-NEXT: {{^}}0 0 1 0 3 7 0 12 19 0 27 37 0 48 61 0 75 91 0 108 127 0
; CHECK-SAME: 0 300 331 0 363 397 0
; CHECK-SAME: 0 1200 1261 0 1323 1387 0 1452 1519 0{{$}}

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scan(ptr addrspace(1) %total, ptr addrspace(1) %before) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %rest = urem i32 %id, 3
  %skips = icmp eq i32 %rest, 0
  br i1 %skips, label %end, label %add

add:
  %old = atomicrmw add ptr addrspace(1) %total, i32 %id syncscope("agent") monotonic
  %slot = getelementptr i32, ptr addrspace(1) %before, i32 %id
  store i32 %old, ptr addrspace(1) %slot
  br label %end

end:
  ret void
}
