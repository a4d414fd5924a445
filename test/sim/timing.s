// The timing model, on kernels whose cycles follow by hand from the description.

// RUN: %assemble -mcpu=gfx1100 %s -o %t.o
// RUN: %assemble -mcpu=gfx900 %s -o %t.gcn.o
// DEFINE: %{options} = --arg zeros:64K --timing --worst 1 --kernel
// DEFINE: %{wave} = gputd run %t.o --global 32 --local 32 %{options}
// DEFINE: %{gcn} = gputd run %t.gcn.o --global 64 --local 64 %{options}
.include "kernel.inc"

.macro hundred name, text:vararg
kernel \name
  .rept 100
    \text
  .endr
  s_endpgm
.endm

kernel empty
  s_endpgm
hundred apart, v_add_f32 v1, v0, v0
hundred chain, v_add_f32 v0, v0, v0
hundred roots, v_sqrt_f32 v1, v0
hundred doubles, v_fma_f64 v[2:3], s[2:3], s[2:3], 1.0

// RUN: (%{wave} empty; %{wave} apart; %{wave} chain; %{wave} roots; %{wave} doubles;\
// RUN:  %{wave} doubles --set fp64-ratio=1/2) | FileCheck %s --check-prefix=RDNA
// RDNA: empty on gfx1100: [[#BASE:]] cycles
// RDNA: These times come from a model
// RDNA: apart on gfx1100: [[#BASE+100]] cycles
// RDNA: chain on gfx1100: [[#BASE+496]] cycles
// RDNA: stalls dependency 7{{.}}%
// RDNA: roots on gfx1100: [[#BASE+397]] cycles
// RDNA: doubles on gfx1100: [[#BASE+3169]] cycles
// RDNA: doubles on gfx1100: [[#BASE+199]] cycles

// GCN takes four cycles whether or not an instruction depends on the last.
// RUN: (%{gcn} empty; %{gcn} apart; %{gcn} chain) | FileCheck %s --check-prefix=GCN
// GCN: empty on gfx900: [[#BASE:]] cycles
// GCN: apart on gfx900: [[#BASE+400]] cycles
// GCN: chain on gfx900: [[#BASE+400]] cycles

// Five waves on each SIMD hide the latency, and one wave slot cannot.
// RUN: gputd run %t.o --global 640 --local 32 %{options} chain | FileCheck %s --check-prefix=HIDDEN
// RUN: gputd run %t.o --global 640 --local 32 %{options} chain --set max-waves-per-simd=1 \
// RUN:   | FileCheck %s --check-prefix=EXPOSED
// HIDDEN:  5{{[0-4].}} cycles, bound by vector
// EXPOSED: 2{{[56]..}} cycles, bound by latency
// EXPOSED: with room for 4 on each

// RUN: %{wave} twice | FileCheck %s --check-prefix=CACHE
// CACHE: 4{{[12].}} cycles
// CACHE: 2 transactions, 256 bytes, l1 hits 50%; 128 bytes leave the unit
// CACHE: memory 1 twice+0x{{.*}} s_waitcnt vmcnt(0)
kernel twice
  .rept 2
    global_load_dword v1, v31, s[2:3]
    s_waitcnt vmcnt(0)
  .endr
  s_endpgm

// RUN: %{wave} strided | FileCheck %s --check-prefix=STRIDED
// STRIDED: 32 transactions, 4096 bytes
// STRIDED: LDS 32 bank steps, 31 of them from conflicts
kernel strided, lds=4096
  v_lshlrev_b32 v1, 7, v0
  global_load_dword v2, v1, s[2:3]
  ds_read_b32 v3, v1
  s_endpgm

// The first wave waits at the barrier for the second, which sleeps 10 x 64 cycles.
// RUN: gputd run %t.o --global 64 --local 64 %{options} late --json | FileCheck %s --check-prefix=LATE
// LATE: "stalls": {
// LATE: "barrier": 6{{[34].}},
kernel late
  v_readfirstlane_b32 s4, v0
  s_cmp_eq_u32 s4, 0
  s_cbranch_scc1 1
  s_sleep 10
  s_barrier
  s_endpgm

// A board's DRAM sets the pace of a stream: 8 MiB at 960 GB/s take 8.7 microseconds. The same
// launch writes its buffer, so a batch downloads it.
// RUN: gputd run %t.o --global 524288 --local 256 --arg zeros:8M --kernel fill --target rx7900xtx \
// RUN:   --batches 2 | FileCheck %s --check-prefix=STREAM
// STREAM: fill on Radeon RX 7900 XTX: {{.*}} 8.{{[789].*}} us at 2500 MHz, bound by dram
// STREAM: on 48 WGPs
// STREAM: 8388608 bytes reach DRAM
// STREAM: each uploads for 0 us and downloads for 335.5 us
.rodata
.p2align 6
.amdhsa_kernel fill
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 32
.end_amdhsa_kernel
.text
.p2align 8
fill:
  v_lshl_add_u32 v4, s2, 8, v0
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v4, 4, v4
  s_waitcnt lgkmcnt(0)
  global_store_dwordx4 v4, v[0:3], s[2:3]
  s_endpgm

// The trace and the page.
// RUN: gputd run %t.o --global 256 --local 64 %{options} late --perfetto %t.json --html %t.html \
// RUN:   --json > %t.report
// RUN: %python %S/Inputs/check_trace.py %t.json %t.report
// RUN: FileCheck %s --check-prefix=HTML < %t.html
// HTML: come from a model
// HTML: <h2>Timeline</h2>{{.*}}<rect class='s4'
// HTML: title='barrier'{{.*}}s_endpgm

// RUN: %status 1 %{wave} empty --target rx7600 2>&1 | grep 'code for gfx1100 runs on no other'
// RUN: %status 1 %{wave} empty --batches 2 2>&1 | grep 'name a product with --target'
// RUN: %status 1 gputd run %t.o --global 1024 --local 1024 %{options} empty \
// RUN:   --set regs-per-simd=128 --set max-regs-per-wave=128 2>&1 | grep 'a workgroup does not fit'
