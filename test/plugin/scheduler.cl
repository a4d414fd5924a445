// The loads rise above the arithmetic, as far as ten waves' registers allow.
// RUN: %opencl -mcpu=gfx900 -c -emit-llvm %s -o %t.bc
// RUN: %llc -load %plugin -misched=gputd -verify-machineinstrs %t.bc -o %t.s
// RUN: FileCheck %s < %t.s
// CHECK-LABEL: horner:
// CHECK-NOT:     s_waitcnt vmcnt
// CHECK-COUNT-8: global_load_dword
// CHECK:         Occupancy: 10
//
// RUN: %opencl -mcpu=gfx900 -fplugin=%plugin -mllvm -misched=gputd -S %s -o - | FileCheck %s
// RUN: %opencl -mcpu=gfx900 -fpass-plugin=%plugin -mllvm -misched=gputd -S %s -o - | FileCheck %s
//
// Debug values move with their instructions, and the result is right.
// RUN: %opencl -mcpu=gfx1100 -g -fplugin=%plugin -mllvm -misched=gputd -mllvm -verify-machineinstrs \
// RUN:   -c %s -o %t.o
// RUN: gputd run %t.o --global 1 --local 1 --arg zeros:512 --arg zeros:4 --arg u32:1 --print 1:u32 \
// RUN:   | grep -w 2016

kernel void horner(global const uint *terms, global uint *out, uint x) {
  uint id = __builtin_amdgcn_workitem_id_x(), sum = 0;
#pragma unroll
  for (uint i = 0; i < 64; i++)
    sum = sum * x + terms[id + 2 * i] + i;
  out[id] = sum;
}
