// The sums are hoisted out of the loop. Some go back in, because that gives the tenth wave.
// RUN: %opencl -mcpu=gfx900 -c -emit-llvm %s -o %t.bc
// RUN: %llc -load %plugin -misched=gputd -verify-machineinstrs %t.bc -o - | FileCheck %s
// CHECK: Occupancy: 10

kernel void mix(global uint16 *data, uint rounds) {
  uint id = __builtin_amdgcn_workitem_id_x();
  uint16 key = data[id];
  uint state = id;
#pragma nounroll
  for (uint round = 0; round < rounds; round++) {
#pragma unroll
    for (uint i = 0; i < 16; i++)
      state = ((state * state) ^ key[i]) * (key[i] + 1000 + i);
  }
  data[id].x = state;
}
