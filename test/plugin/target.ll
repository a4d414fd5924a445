; The functions' attributes choose the target, and the target machine fills in the rest.
; RUN: split-file %s %t
; DEFINE: %{llc} = %llc -load-pass-plugin %plugin -gputd-strict -mtriple=amdgcn-amd-amdhsa -o -
; RUN: %{llc} %t/named.ll -mcpu=gfx900 -mattr=+wavefrontsize32 | FileCheck %s --check-prefix=WAVE64
; RUN: %{llc} %t/plain.ll -mcpu=gfx1030 -mattr=+wavefrontsize64 | FileCheck %s --check-prefix=WAVE64
; WAVE64: .amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
; WAVE64: .wavefront_size: 64
;
; RUN: %{llc} %t/plain.ll -mcpu=gfx90a -mattr=+xnack | FileCheck %s --check-prefix=XNACK
; RUN: %{llc} /dev/null -mcpu=gfx90a -mattr=+xnack | FileCheck %s --check-prefix=XNACK
; XNACK: .amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack+"
;
; RUN: not %{llc} %t/plain.ll -mcpu=cypress 2>&1 | FileCheck %s --check-prefix=OTHER
; OTHER: error: gputd cannot compile this module
;
; Other targets pass through untouched, even in strict mode.
; RUN: llc %t/host.ll -mtriple=x86_64 -o %t/stock.s
; RUN: %{llc} %t/host.ll -mtriple=x86_64 -misched=gputd | cmp %t/stock.s -

;--- named.ll
define amdgpu_kernel void @k() "target-cpu"="gfx1030" "target-features"="+wavefrontsize64" {
  ret void
}

;--- plain.ll
define amdgpu_kernel void @k() {
  ret void
}

;--- host.ll
define i32 @f(i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  %sum = add i32 %product, %a
  ret i32 %sum
}
