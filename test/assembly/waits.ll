; Assembly gets the waits and the wait states that it lacks, inside and after it. llc adds none, and
; the simulator stops its code.
; RUN: gputd-llc -mcpu=gfx900 --verify %s | FileCheck %s
; RUN: gputd-llc -mcpu=gfx900 -filetype=obj %s -o %t.o && llc -mcpu=gfx900 -filetype=obj %s -o %t.llc.o
; DEFINE: %{run} = --kernel lacking --global 2 --local 2 --arg 'u32[]:1,20' --print 0
; RUN: gputd run %t.o %{run} | grep '41 22'
; RUN: not gputd run %t.llc.o %{run} 2>&1 | grep -i wait
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: lacking:
; CHECK:      global_load_dword
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: v_add_u32_e32
; CHECK-NEXT: s_nop 1
; CHECK-NEXT: v_mov_b32_dpp
; CHECK-NEXT: global_load_dword
; CHECK-NEXT: s_waitcnt vmcnt(0)
define amdgpu_kernel void @lacking(ptr addrspace(1) %data) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %both = call { i32, i32 } asm sideeffect "global_load_dword $0, $2, off
    v_add_u32 $0, $0, $0
    v_mov_b32_dpp $0, $0 quad_perm:[1,0,3,2]
    global_load_dword $1, $2, off", "=&v,=&v,v"(ptr addrspace(1) %place)
  %twice_other = extractvalue { i32, i32 } %both, 0
  %own = extractvalue { i32, i32 } %both, 1
  %sum = add i32 %twice_other, %own
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: own_wait:
; CHECK:     s_waitcnt vmcnt(0)
; CHECK-NOT: s_waitcnt
; CHECK:     v_nop_e64
define amdgpu_kernel void @own_wait(ptr addrspace(1) %data) {
  %value = call i32 asm sideeffect "global_load_dword $0, $1, off", "=v,v"(ptr addrspace(1) %data)
  call void asm sideeffect "s_waitcnt vmcnt(0)", ""()
  store i32 %value, ptr addrspace(1) %data
  call void asm sideeffect "v_nop_e64", ""()
  ret void
}
