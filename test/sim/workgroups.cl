// Barriers, and races in LDS.

// RUN: %compile -mcpu=gfx1100 %s -o %t.o
// DEFINE: %{run} = gputd run %t.o --global 128 --local 64 --arg zeros:256 --arg local:256 --kernel
#include "Inputs/builtins.h"

typedef volatile local int *Shared;

// RUN: %{run} reverse --print 0:i32 | FileCheck %s --check-prefix=REVERSE
// REVERSE: {{^}}64 63 62 {{.*}} 2 1{{$}}
kernel void reverse(global int *out, Shared shared) {
  shared[ID] = ID + GROUP;
  BARRIER();
  if (GROUP == 1)
    out[ID] = shared[63 - ID];
}

// RUN: %status 1 %{run} early_read 2>&1 | FileCheck %s --check-prefix=EARLY
// RUN: %{run} early_read --allow races
// EARLY: lane 0 of wave 1 in workgroup 0,0,0 writes LDS byte 128, which wave 0 read with no barrier since: a race
kernel void early_read(global int *out, Shared shared) {
  shared[ID] = ID;
  out[ID] = shared[63 - ID];
}

// RUN: %status 1 %{run} unordered_read 2>&1 | FileCheck %s --check-prefix=READ
// READ: lane 0 of wave 1 in workgroup 1,0,0 reads LDS byte 0, which wave 0 wrote
kernel void unordered_read(global int *out, Shared shared) {
  if (ID == 0)
    shared[0] = 1;
  if (GROUP == 0)
    BARRIER();
  out[ID] = shared[0];
}

// The reads that follow a barrier are checked only once a write comes.
// RUN: %status 1 %{run} next_tile 2>&1 | FileCheck %s --check-prefix=TILE
// TILE: lane 0 of wave 1 in workgroup 0,0,0 writes LDS byte 128, which wave 0 read
kernel void next_tile(global int *out, Shared shared) {
  shared[ID] = ID;
  BARRIER();
  shared[ID] = 100 + shared[32 + ID % 32];
}

// RUN: %status 1 %{run} two_writers 2>&1 | FileCheck %s --check-prefix=WRITERS
// WRITERS: lane 0 of wave 1 {{.*}} writes LDS byte 0, which wave 0 wrote
kernel void two_writers(global int *out, Shared shared) {
  shared[ID % 32] = ID;
}

// RUN: %status 1 %{run} uncleared 2>&1 | FileCheck %s --check-prefix=UNCLEARED
// UNCLEARED: of wave 1 {{.*}} updates LDS byte 0, which wave 0 wrote
kernel void uncleared(global int *out, Shared shared) {
  if (ID == 0)
    shared[0] = 0;
  __atomic_fetch_add(shared, 1, __ATOMIC_RELAXED);
}

// llc restores EXEC only after the last barrier.
// RUN: %compile -mcpu=gfx906 %s -o %t.906.o
// RUN: gputd run %t.906.o --global 128 --local 128 --arg zeros:256 --arg local:256 --kernel nested
kernel void nested(global int *out, Shared shared) {
  if (ID + GROUP < 128) {
    BARRIER();
    if (ID == 0)
      for (int i = 0; i < 8; i++)
        out[i] += out[i + 8] * out[i + 16];
    __builtin_amdgcn_s_barrier();
  }
}

// RUN: %{run} ends_early --allow early-exits
// RUN: %status 1 %{run} skips --allow early-exits 2>&1 | FileCheck %s --check-prefix=SKIPS
// SKIPS: lane 8 of wave 0 {{.*}} goes on after it was inactive at a barrier
kernel void ends_early(global int *out, Shared shared) {
  if (ID >= 8 || GROUP)
    return;
  BARRIER();
  out[ID] = 1;
}

kernel void skips(global int *out, Shared shared) {
  if (ID < 8)
    BARRIER();
  out[ID] = 1;
}

// Atomics, neighbouring bytes and writers that agree do not race.
// RUN: %{run} harmless --print 0:i32 | FileCheck %s --check-prefix=HARMLESS
// HARMLESS: {{^}}69 70 71
kernel void harmless(global int *out, Shared shared) {
  volatile local char *bytes = (volatile local char *)(shared + 1);
  shared[0] = 5;
  bytes[ID + 1] = ID;
  BARRIER();
  __atomic_fetch_add(shared, 1, __ATOMIC_RELAXED);
  BARRIER();
  out[ID] = shared[0] + bytes[ID + 1];
}

// Waves take turns, so one can wait for a later one.
// RUN: %{run} spin --print 0:i32 | FileCheck %s --check-prefix=SPIN
// SPIN: {{^}}2 0
kernel void spin(volatile global int *out, Shared shared) {
  if (ID == 63)
    out[0] = GROUP + 1;
  while (out[0] != GROUP + 1)
    ;
}

// RUN: %status 1 %{run} leaves --arg u32:40 2>&1 | FileCheck %s --check-prefix=LANE
// RUN: %status 1 %{run} leaves --arg u32:32 2>&1 | FileCheck %s --check-prefix=WAVE
// RUN: %{run} leaves --arg u32:32 --allow divergent-barriers --print 0:i32 | grep '^1 1'
// LANE: 's_barrier': lane 8 of wave 1 in workgroup 0,0,0 is inactive at a barrier: barrier divergence
// WAVE: 's_barrier': wave 0 in workgroup 0,0,0 is at a barrier that wave 1 ended without: barrier divergence
kernel void leaves(global int *out, Shared shared, uint count) {
  if (ID >= count)
    return;
  BARRIER();
  out[ID] = 1;
}

// RUN: %status 1 %{run} apart 2>&1 | FileCheck %s --check-prefix=APART
// APART: wave 1 in workgroup 0,0,0 is at another barrier than wave 0: barrier divergence
kernel void apart(global int *out, Shared shared) {
  if (ID < 32)
    BARRIER();
  shared[ID] = 0;
  if (ID >= 32)
    BARRIER();
}

// The same with a barrier that is split in two.
// RUN: %compile -mcpu=gfx1201 %s -o %t.o
// RUN: %{run} reverse --print 0:i32 | FileCheck %s --check-prefix=REVERSE
// RUN: %status 1 %{run} unordered_read 2>&1 | FileCheck %s --check-prefix=READ
