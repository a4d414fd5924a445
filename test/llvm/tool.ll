; gputd-llc's options, and how it chooses the chip and the wave size.
; RUN: gputd-llc %s 2> %t.warnings | FileCheck %s -DCHIP=gfx1030 -DWAVE=64 -DWGP=0
; RUN: gputd-llc -mcpu=gfx1100 %s | FileCheck %s -DCHIP=gfx1100 -DWAVE=64 -DWGP=0
; RUN: llvm-as < %s | gputd-llc -O0 -mattr=+wavefrontsize32 - | FileCheck %s -DCHIP=gfx1030 -DWAVE=32 -DWGP=0
; CHECK: .amdgcn_target "amdgcn-amd-amdhsa--[[CHIP]]"
; CHECK: .wavefront_size: [[WAVE]]
; CHECK: .workgroup_processor_mode: [[WGP]]

; RUN: sed s/wavefrontsize64/wavefrontsize32/ %s | gputd-llc -mcpu=gfx900 - | grep 'wavefront_size: 64'

; RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning < %t.warnings
; WARNING: warning: {{.*}}: unknown features are ignored: '+from-another-release'

; RUN: gputd-llc %s -filetype=hsaco -o %t.hsaco --stats=- | FileCheck %s --check-prefix=STATS
; RUN: rm -f %t.json && %status 1 gputd-llc %s --stats=%t.json -o %t.none/file && not test -e %t.json
; RUN: gputd run %t.hsaco --global 1 --local 1 --arg 'u32[]:0' --print 0:u32 | grep -w 42
; STATS: "name": "k",
; STATS-NEXT: "regs": {{[1-3]}},
; STATS: "instructions": {{[1-9]}}

; RUN: gputd-llc %s --stop-after=dce | gputd-llc -mcpu=gfx1030 -mattr=+wavefrontsize64,+cumode - > %t.resumed
; RUN: gputd-llc %s | diff - %t.resumed
; RUN: gputd-llc %s --print-after=select -o /dev/null 2>&1 | grep after=select

; RUN: %status 1 gputd-llc -mcpu=gfx110 %s 2>&1 | grep "did you mean 'gfx1"
; RUN: %status 1 gputd-llc -mattr=+cumod %s 2>&1 | grep "did you mean '.*cumode'"
; RUN: %status 1 gputd-llc --max-sgprs=3 %s 2>&1 | grep "the SGPR limit of 3 leaves too few"
; RUN: gputd-llc < %s | grep 'amdhsa--gfx1030'
; RUN: %status 2 gputd-llc -mcpu=gfx900 < /dev/null 2>&1 | grep 'expected INPUT'
; RUN: echo 'int x;' > %t.hip && %status 1 gputd-llc %t.hip 2>&1 | grep 'this is source code'
; RUN: %status 1 gputd-llc %t.hsaco 2>&1 | grep 'this is an object'
; RUN: %status 2 gputd-llc -filetype=ojb %s 2>&1 | grep "did you mean 'obj'"
; RUN: sed 's/"target-cpu"="gfx1030"//' %s | %status 1 gputd-llc - 2>&1 | grep 'must be named (-mcpu)'

target triple = "amdgcn-amd-amdhsa"

define hidden i32 @helper() {
  ret i32 42
}

define void @__clang_ocl_kern_imp_k(ptr %unsupported) {
  call void %unsupported()
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx1030"
    "target-features"="+cumode,+from-another-release,+wavefrontsize64" {
  %x = call i32 @helper()
  store i32 %x, ptr addrspace(1) %p
  ret void
}
