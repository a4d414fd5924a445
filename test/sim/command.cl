// gputd run's arguments, outputs and refusals.

// RUN: %compile -mcpu=gfx1100 -cl-kernel-arg-info -cl-uniform-work-group-size %s -o %t.o
// RUN: ld.lld -shared %t.o -o %t.hsaco
// DEFINE: %{one} = --global 1 --local 1
// DEFINE: %{scale} = gputd run %t.o --global 4 --local 4 --kernel scale
#include "Inputs/builtins.h"

// RUN: %{scale} --arg f32[]:1,0.1,-inf,1e20 --arg f32:1.5 --print 0 | grep -x '1.5 0.15 -inf 1.5e+20'
// RUN: %{scale} --arg f32[]:1,2,3,4 --arg f32:50 --save 0:%t.bin
// RUN: gputd run - --global 4 --local 4 --kernel scale --arg file:%t.bin --arg f32:2 --print 0:f32 \
// RUN:   < %t.hsaco | grep -x '100 200 300 400'
// RUN: %{scale} --arg f32[]:1,2,nan,4 --arg f32:0.5 --print 0 --json | FileCheck %s --check-prefix=JSON
// JSON:      "kernel": "scale",
// JSON-NEXT: "target": "gfx1100",
// JSON-NEXT: "waves": 1,
// JSON-NEXT: "instructions": {{[1-9]}}
// JSON:      "argument": 0,
// JSON:      0.5,{{[[:space:]]+}}1,{{[[:space:]]+}}"nan",
// RUN: %{scale} --arg f32[]:1,2,3,4 --arg f32:2 --trace 2>&1 | FileCheck %s --check-prefix=TRACE
// TRACE: 0,0,0 wave 0 exec 0000000f scale+0x{{.*}} 'v_mul_f32{{.*}} = 0:40000000 1:40800000
kernel void scale(global float *values, float factor) {
  values[ID] *= factor;
}

// RUN: gputd run %t.o %{one} --kernel values --arg zeros:48 --arg i8:-128 --arg u64:0xffffffffff \
// RUN:   --arg i32:1,2,-3 --arg bytes:0700000009000000 --arg f16:6.5 --print 0:i64 \
// RUN:   | grep -x -- '-128 1099511627775 -3 9 18048 0'
typedef struct {
  char first;
  int second;
} Pair;
kernel void values(global long *out, char small, ulong large, int3 vector, Pair pair, ushort bits) {
  out[0] = small, out[1] = large, out[2] = vector.z, out[3] = pair.second, out[4] = bits;
}

// Seeded memory has the same values wherever it is read first. Only written pages are saved.
// DEFINE: %{far} = gputd run %t.o %{one} --kernel far --arg zeros:8
// RUN: %{far} --arg seeded:1:u32 --arg i64:-1000000 --save 1:%t.pages --print 0:u32 > %t.first
// RUN: %{far} --arg seeded:1:u32 --arg i64:7000000 --print 0:u32 > %t.same
// RUN: %{far} --arg seeded:2:u32 --arg i64:7000000 --print 0:u32 > %t.other
// RUN: cmp %t.first %t.same && not cmp -s %t.first %t.other
// RUN: wc -c < %t.pages | grep -x 4104
// RUN: od -An -td8 -N8 %t.pages | grep -w -- -4001792
// RUN: %{far} --arg seeded:1:index --arg i64:0 --print 0:u32 | grep -xE '(1[0-5]|[0-9]) (1[0-5]|[0-9])'
// RUN: %{far} --arg seeded:1:f32 --arg i64:0 --print 0:f32 | grep -xE '0\.[0-9]+ 0\.[0-9]+'
kernel void far(global uint2 *out, global uint *memory, long index) {
  memory[index] = 1;
  *out = (uint2)(memory[1023], memory[1024]);
}

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed(local int *shared) {
  shared[ID] = 0;
}

// RUN: rm -f %t.unsaved
// RUN: { %status 1 gputd run %s %{one} && \
// RUN:   %status 1 gputd run %t.o %{one} && \
// RUN:   %status 1 gputd run %t.o %{one} --kernel scael && \
// RUN:   %status 1 %{scale} --arg zeros:16 && \
// RUN:   %status 1 %{scale} --arg zeros:16 --arg f32:1 --arg f32:1 && \
// RUN:   %status 1 %{scale} --arg f32:1 && \
// RUN:   %status 1 %{scale} --arg zeros:16 --arg f64:1 && \
// RUN:   %status 1 %{scale} --arg zeros:16 --arg f32:1 --global 6 && \
// RUN:   %status 1 %{scale} --arg zeros:16 --arg f32:1 --global 16,32 --local 16,32 && \
// RUN:   %status 1 gputd run %t.o %{one} --kernel fixed --arg local:32 && \
// RUN:   %status 1 gputd run %t.o %{one} --kernel fixed --arg local:1M && \
// RUN:   %status 1 %{scale} --arg zeros:4 --arg f32:1 --save 0:%t.unsaved && \
// RUN:   %status 2 gputd run %t.o && \
// RUN:   %status 2 %{scale} --local 1,0 && \
// RUN:   %status 2 %{scale} --arg zeroes:16 && \
// RUN:   %status 2 %{scale} --arg u8[]:1,256 && \
// RUN:   %status 2 %{scale} --arg u8[]:1, && \
// RUN:   %status 2 %{scale} --arg zeros:16 --arg bytes:123 && \
// RUN:   %status 2 %{scale} --arg zeros:16 --arg f32:1 --save 1:%t.unsaved && \
// RUN:   %status 2 %{scale} --arg zeros:16 --arg f32:1 --print 0 && \
// RUN:   %status 2 %{scale} --allow everything; } 2>&1 | grep error: | FileCheck %s
// RUN: %status 1 %{scale} --arg zeros:16 --arg f32:1 --save 0:%t.unsaved --save 0:%t.none/file
// RUN: %status 1 gputd run /dev/null %{one} 2>&1 | grep 'the file is empty'
// RUN: not test -e %t.unsaved
// CHECK:      command.cl: not a code object
// CHECK-NEXT: name one of the kernels: far, fixed, scale, values
// CHECK-NEXT: the program has no kernel 'scael'; did you mean 'scale'?
// CHECK-NEXT: kernel 'scale' takes 2 arguments, and got 1
// CHECK-NEXT: kernel 'scale' takes 2 arguments, and got more
// CHECK-NEXT: argument 0 (values) must be a buffer, not a value
// CHECK-NEXT: argument 1 (factor) must have 4 bytes, not 8
// CHECK-NEXT: requires whole workgroups, and the global size 6 is no multiple of 4
// CHECK-NEXT: a workgroup of kernel 'scale' can have at most 256 work-items
// CHECK-NEXT: kernel 'fixed' requires the local size 8,1,1
// CHECK-NEXT: argument 0 (shared) needs 1048576 bytes of LDS, and a workgroup on gfx1100 can have 65536
// CHECK-NEXT: reads 4 bytes at offset 4 of argument 0 (values), which has 4 bytes
// CHECK-NEXT: give --global and --local
// CHECK-NEXT: --local needs one to three positive numbers, not '1,0'
// CHECK-NEXT: unknown kind of argument 'zeroes'; did you mean 'zeros'?
// CHECK-NEXT: '256' is not a value of type u8
// CHECK-NEXT: '' is not a value of type u8
// CHECK-NEXT: bytes: needs pairs of hex digits, not '123'
// CHECK-NEXT: --save: argument 1 is not a buffer
// CHECK-NEXT: --print needs INDEX:TYPE
// CHECK-NEXT: --allow takes races, divergent-barriers, early-exits, undefined or llvm-22-hazards, not 'everything'
