; Every version of a code object, relocatable or linked, reads the same as its assembly.

; REQUIRES: llvm
; DEFINE: %{cpu} = gfx906
; DEFINE: %{version} = 600
; DEFINE: %{same} = sed 's/i32 600/i32 %{version}/' %s > %t.ll && \
; DEFINE:   llc -mcpu=%{cpu} %t.ll -o %t.s && llc -mcpu=%{cpu} -filetype=obj %t.ll -o %t.o && \
; DEFINE:   ld.lld -shared --strip-all %t.o -o %t.hsaco && gputd inspect --json %t.s > %t.json && \
; DEFINE:   gputd inspect --json %t.o | diff %t.json - && \
; DEFINE:   gputd inspect --json - < %t.hsaco | diff %t.json -
; RUN: %{same}
; RUN: gputd inspect %t.o | FileCheck %s
; REDEFINE: %{cpu} = gfx90a
; REDEFINE: %{version} = 500
; RUN: %{same}
; REDEFINE: %{cpu} = gfx1201
; RUN: %{same}
; REDEFINE: %{cpu} = gfx802
; REDEFINE: %{version} = 400
; RUN: %{same}

; CHECK:      target regs allocated sgprs lds scratch spills group waves limited by kernel
; CHECK-NEXT: gfx906 41 44 47 20000 8+ 0 256 3/10 lds void ns::tile<float, 4>(float*)
; CHECK:      gfx906 61 64 {{[0-9]+}} 0 788 196v+0s 1024 4/10 vgprs spills

; LLVM 22 no longer writes version 3. It differs in the header and in how the target is spelled.
; RUN: llc -mcpu=gfx906 -mattr=-sramecc,-xnack -filetype=obj %s -o %t.v3.o
; RUN: %python -c "b = bytearray(open('%t.v3.o', 'rb').read()); b[8] = 1; b[49] = 1; open('%t.v3.o', 'wb').write(b)"
; RUN: gputd inspect %t.v3.o | grep "^gfx906:xnack+ "
; RUN: llc -mcpu=gfx906 %s -o - | sed 's/--gfx906"/--gfx906+xnack+sram-ecc"/' | gputd inspect - \
; RUN:   | grep "^gfx906:sramecc+:xnack+ "

; Text as other systems save it, and within a log.
; RUN: %python %S/Inputs/mangle_text.py %t.s

; Without metadata, the descriptor alone still answers.
; RUN: llvm-objcopy --remove-section=.note %t.o %t.bare.o
; RUN: gputd inspect %t.bare.o 2>&1 | grep "no metadata"

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [20000 x i8] poison

define internal void @callee() noinline {
  call void asm sideeffect "", "~{v40},~{s40}"()
  ret void
}

define amdgpu_kernel void @_ZN2ns4tileIfLi4EEEvPT_() !reqd_work_group_size !1 {
  store volatile i8 0, ptr addrspace(3) @tile
  call void @callee()
  ret void
}

define amdgpu_kernel void @spills(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,1024" {
  %a = load volatile <32 x i64>, ptr addrspace(1) %p
  %b = load volatile <32 x i64>, ptr addrspace(1) %p
  %c = load volatile <32 x i64>, ptr addrspace(1) %p
  %d = load volatile <32 x i64>, ptr addrspace(1) %p
  store volatile <32 x i64> %a, ptr addrspace(1) %p
  store volatile <32 x i64> %b, ptr addrspace(1) %p
  store volatile <32 x i64> %c, ptr addrspace(1) %p
  store volatile <32 x i64> %d, ptr addrspace(1) %p
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 16, i32 8, i32 2}
