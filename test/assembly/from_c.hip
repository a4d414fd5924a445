// What Clang makes of '|', a bool and an accumulator in a loop.
// RUN: clang -x hip -O2 -nogpuinc -nogpulib --offload-device-only --offload-arch=gfx1100 \
// RUN:   -emit-llvm -c %s -o %t.bc
// RUN: gputd-llc --verify -filetype=obj %t.bc -o %t.o
// RUN: gputd run %t.o --global 2 --local 2 --arg zeros:16 --arg u32:3 --print 0:u32 | FileCheck %s
// CHECK: 258 6 261 6
typedef unsigned pair __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(pair *out, unsigned n) {
  unsigned lane = __builtin_amdgcn_workitem_id_x(), bits, sum = 0;
  float size;
  asm("v_mov_b32 %0, (%1 << 8) | 2" : "=v"(bits) : "n"(true));
  asm("v_max_f32 %0, |%1|, |%1|" : "=v"(size) : "v"(-6.0F));
  pair total = 0;
#pragma nounroll
  for (unsigned i = 0; i < n; i++)
    asm("v_add_u32 %0, %0, %2" : "+v"(sum), "+v"(total) : "v"(lane));
  out[lane] = total + (pair){bits + sum, (unsigned)size};
}
