// Every kind of memory has exact bounds, however a generation addresses it.

// RUN: for target in gfx600 gfx803 gfx900 gfx942 gfx1201; do \
// RUN:   %compile -mcpu=$target %s -o %t.o && bash %S/Inputs/bounds.sh %t.o 2>&1 | FileCheck %s \
// RUN:   || exit 1; done
#include "Inputs/builtins.h"

// CHECK:      {{^}}0 1 2 3{{$}}
// CHECK-NEXT: lane 3 of wave 0 in workgroup 0,0,0 writes 4 bytes at offset 12 of argument 0{{.*}}, which has 15 bytes: out of bounds
// CHECK-NEXT: lane 0 of {{.*}} writes 4 bytes at offset -4 of argument 0
// CHECK-NEXT: lane 0 of {{.*}} writes 4 bytes at address 0x0, which is null or near it
kernel void in_global(global int *out, int shift) {
  out[(int)ID + shift] = ID;
}

// CHECK-NEXT: {{^}}3 2 1 0{{$}}
// CHECK-NEXT: lane 3 of {{.*}} writes 4 bytes at offset 12 of LDS, which has 12 bytes: out of bounds
kernel void in_local(global int *out, volatile local int *shared) {
  shared[ID] = ID;
  out[ID] = shared[3 - ID];
}

// CHECK-NEXT: {{^}}0 1 2 3{{$}}
// CHECK-NEXT: lane 1 of {{.*}} writes 4 bytes at offset 400 of its scratch, which has {{4[0-9]}} bytes: out of bounds
kernel void in_private(global int *out, int stride) {
  volatile int own[10];
  own[ID * stride] = ID;
  out[ID] = own[ID * stride];
}

// CHECK-NEXT: {{^}}2 3 5 7{{$}}
// CHECK-NEXT: lane 0 of {{.*}} writes 4 bytes at offset {{[0-9]+}} of the program's constants, which is read-only
constant int primes[] = {2, 3, 5, 7};
kernel void in_constant(global int *out, int writes) {
  out[ID] = primes[ID];
  if (writes)
    ((volatile global int *)(ulong)primes)[ID] = 0;
}
