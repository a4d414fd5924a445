; What the linker makes through the plugin is what it makes of gputd's own object.
; RUN: rm -rf %t && split-file %s %t && cd %t
; DEFINE: %{link} = %lld -shared -plugin-opt=mcpu=gfx900 --lto-partitions=8
; RUN: opt good.ll -o good.bc && %{link} good.bc --lto-emit-llvm -o optimised.bc
; RUN: gputd-llc -filetype=obj optimised.bc -o direct.o && ld.lld -shared direct.o -o direct.so
; RUN: %{link} good.bc --load-pass-plugin=%plugin --fatal-warnings -o linked.so
; RUN: gputd run linked.so --global 1 --local 1 --arg u32[]:5 --print 0:u32 | grep -x 12
; RUN: llvm-nm -D -S direct.so | cut -d' ' -f2- > direct && llvm-nm -D -S linked.so | cut -d' ' -f2- | diff direct -
; RUN: gputd inspect direct.so --json | grep -v direct.so > direct
; RUN: gputd inspect linked.so --json | grep -v linked.so | diff direct -
;
; RUN: opt -module-summary good.ll -o thin.bc
; RUN: %{link} thin.bc --load-pass-plugin=%plugin -plugin-opt=-pass-remarks=gputd -o thin.so 2>&1 \
; RUN:   | grep "gputd compiled add"
; RUN: gputd run thin.so --global 1 --local 1 --arg u32[]:5 --print 0:u32 | grep -x 12
;
; A fallback is a warning, and leaves what LLVM alone writes, though its pass for LDS ran late.
; RUN: opt refused.ll -o refused.bc && %{link} refused.bc -o stock.so
; RUN: %{link} refused.bc --load-pass-plugin=%plugin -o fallback.so 2>&1 | FileCheck %s
; RUN: cmp stock.so fallback.so
; RUN: not %{link} refused.bc --load-pass-plugin=%plugin --fatal-warnings -o fallback.so
; CHECK: warning: falling back to LLVM: gputd cannot compile this module: {{.*}}prefix
; The hook for back ends would say so again, if the linker called it.
; CHECK-NOT: falling back

;--- good.ll
target triple = "amdgcn-amd-amdhsa"

$place = comdat any

@"odd name" = addrspace(1) global [2 x i32] [i32 1, i32 7]
@place = weak protected addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @"odd name", i64 4), comdat
@zeros = addrspace(1) global [100 x i32] zeroinitializer, align 64
@shared = common addrspace(1) global i32 0
@absent = extern_weak addrspace(1) global i32

define amdgpu_kernel void @add(ptr addrspace(1) %data) "target-cpu"="gfx900" {
  %place = load ptr addrspace(1), ptr addrspace(1) @place
  %term = load i32, ptr addrspace(1) %place
  %is_absent = icmp eq ptr addrspace(1) @absent, null
  %amount = select i1 %is_absent, i32 %term, i32 0
  %old = atomicrmw add ptr addrspace(1) %data, i32 %amount monotonic
  ret void
}

;--- refused.ll
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison

define amdgpu_kernel void @k() "target-cpu"="gfx900" prefix i32 1 {
  store volatile i32 1, ptr addrspace(3) @cell
  ret void
}
