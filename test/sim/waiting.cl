// Workgroups that wait for later ones.

// RUN: %compile -mcpu=gfx1100 %s -o %t.o
// RUN: %compile -mcpu=gfx906 %s -o %t.906.o
// DEFINE: %{args} = --global 1024 --local 128 --arg zeros:32 --arg zeros:4096 --allow llvm-22-hazards
// DEFINE: %{run} = gputd run %t.o %{args} --kernel
#include "Inputs/builtins.h"

enum { GROUPS = 8, SIZE = 128 };

static void await_all(global atomic_int *arrivals, int round) {
  BARRIER();
  if (ID == 0) {
    __opencl_atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL, __OPENCL_MEMORY_SCOPE_DEVICE);
    while (__opencl_atomic_load(arrivals, __ATOMIC_ACQUIRE, __OPENCL_MEMORY_SCOPE_DEVICE) <
           round * GROUPS)
      __builtin_amdgcn_s_sleep(1);
  }
  BARRIER();
}

// Each value moves down by one workgroup in each of three rounds.
// RUN: %{run} rotate --print 1:i32 | FileCheck %s --check-prefix=ROTATE
// RUN: %{run} rotate --print 1:i32 --threads 1 --allow races | FileCheck %s --check-prefix=ROTATE
// RUN: gputd run %t.906.o %{args} --kernel rotate --print 1:i32 | FileCheck %s --check-prefix=ROTATE
// ROTATE: {{^}}384 385 {{.*}} 1023 0 1 {{.*}} 383{{$}}
kernel void rotate(global atomic_int *arrivals, global int *values) {
  unsigned own = GROUP * SIZE + ID;
  values[own] = own;
  for (int round = 1; round <= 6; round += 2) {
    await_all(arrivals, round);
    int value = values[(own + SIZE) % (GROUPS * SIZE)];
    await_all(arrivals, round + 1);
    values[own] = value;
  }
}

// RUN: %status 1 %{run} rotate --timing 2>&1 | FileCheck %s --check-prefix=TIMED
// TIMED: a workgroup waits for a later one, which the timing model cannot time

// A race is still found, and blamed on the right workgroup.
// RUN: %status 1 %{run} overtake 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: workgroup 0,0,0 writes byte {{[0-9]+}} of argument 1, which workgroup 7,0,0 read with no synchronization since: a race
kernel void overtake(global atomic_int *arrivals, global int *values) {
  unsigned own = GROUP * SIZE + ID;
  values[own] = own;
  await_all(arrivals, 1);
  values[own] = values[(own + SIZE) % (GROUPS * SIZE)] + 1;
}

// RUN: %status 1 %{run} rotate --set units=2 --dynamic-lds 64K --max-steps 1000000000 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FIT
// FIT: waits for memory that nothing changes: a deadlock; only 2 of the 8 workgroups fit at once
