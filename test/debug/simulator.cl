// Faults and the timing report name source lines, whichever compiler made the object.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opencl -g %s -o 5.bc && %opencl -gdwarf-4 %s -o 4.bc
// RUN: gputd-llc -filetype=obj 5.bc -o ours.o && gputd-llc -filetype=hsaco 5.bc -o ours.hsaco
// RUN: llc -mcpu=gfx1100 -filetype=obj 5.bc -o 5.o && ld.lld -shared 5.o -o 5.hsaco
// RUN: llc -mcpu=gfx1100 -filetype=obj 4.bc -o 4.o && ld.lld -shared 4.o -o 4.hsaco
// RUN: llvm-objcopy --compress-debug-sections=zlib 5.o zlib.o
// DEFINE: %{launch} = --global 128 --local 64 --threads 2 --arg zeros:256
// DEFINE: %{overrun} = --kernel overrun %{launch} 2>&1
// RUN: sh -c 'for object in *.o *.hsaco; do gputd run $object %{overrun}; done; true' | FileCheck %s

static float get(global float *p, unsigned i) {
  // CHECK-COUNT-7: error: called+0x{{.*}} out of bounds; at simulator.cl:[[@LINE+1]]:10 in get, inlined at simulator.cl:[[@LINE+5]]:10 in called{{$}}
  return p[i];
}

__attribute__((noinline)) float called(global float *p, unsigned i) {
  return get(p, i) + 1;
}

kernel void overrun(global float *p) {
  if (called(p, 64 * __builtin_amdgcn_workgroup_id_x()) == 5)
    *p = 0;
}

// RUN: not gputd run ours.o --kernel race %{launch} 2>&1 | FileCheck %s --check-prefix=RACE
kernel void race(global unsigned *p) {
  // RACE: {{.*}}; at simulator.cl:[[@LINE+1]]:6 in race
  *p = __builtin_amdgcn_workitem_id_x() / 32;
}

// Of a deep nest, the middle is left out.
// RUN: not gputd run ours.o --kernel trap %{launch} 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: ; at simulator.cl:{{[0-9:]+}} in d, inlined at {{[^ ]+}} in c, ..., inlined at {{[^ ]+}} in a, inlined at {{[^ ]+}} in trap{{$}}
static void d(void) {
  __builtin_trap();
}
static void c(void) {
  d();
}
static void b(void) {
  c();
}
static void a(void) {
  b();
}
kernel void trap(global float *p) {
  a();
}

// DEFINE: %{time} = --kernel overrun --global 1 --local 1 --arg zeros:4 --timing
// RUN: gputd run 5.hsaco %{time} --html page.html | FileCheck %s --check-prefix=TIMING
// TIMING:      memory {{.*}} s_waitcnt
// TIMING-NEXT: at simulator.cl:18:20 in called
// RUN: grep -F "<em>simulator.cl:14:10 in get, inlined at" page.html
// RUN: gputd run ours.o %{time} --json | grep -F '"source": "simulator.cl:14:10 in get, inlined at'

// What cannot be read is named, and stops nothing.
// RUN: llvm-objcopy --update-section .debug_line=%s ours.hsaco damaged
// RUN: gputd run damaged %{time} 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: warning: damaged: no source lines are shown: its DWARF is damaged
// DAMAGED: cycles
// RUN: llvm-objcopy --compress-debug-sections=zstd 5.hsaco zstd
// RUN: not gputd run zstd %{overrun} | grep -E "section '.debug_[a-z]+' is compressed with zstd|; at simulator.cl"
// RUN: debug-damage ours.o ours.hsaco 4.o 5.hsaco zlib.o
