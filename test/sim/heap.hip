// malloc and free, with the allocator of ROCm's device libraries.

// RUN: %with_library %s gfx1030 %t.new
// RUN: env GPUTD_CODE_OBJECT_VERSION=4 %with_library %s gfx906 %t.old
// DEFINE: %{each} = for code in %t.new.llc %t.new.gputd %t.old.llc %t.old.gputd
// DEFINE: %{one} = gputd run %t.new.gputd --global 1 --local 1 --arg u64[]:7 --kernel
#include "Inputs/hip_device.h"

static DEVICE volatile Word *allocate(Word words) {
  return (Word *)__ockl_dm_alloc(8 * words);
}
static DEVICE void release(volatile Word *block) {
  __ockl_dm_dealloc((Word)block);
}

// Blocks of many sizes, which later workgroups get again. Each work-item counts two good ones.
// RUN: %{each}; do for allow in llvm-22-hazards races; do gputd run $code --kernel churn \
// RUN:   --global 512 --local 128 --arg u32[]:0 --print 0 --threads 3 --allow $allow \
// RUN:   | grep -x 1024 || exit; done; done
KERNEL churn(int *good) {
  for (int round = 0; round < 2; round++) {
    Word id = global_id(), words = id % 16 ? 2 + id % 3 * 150 : 1000;
    volatile Word *block = allocate(words);
    block[0] = block[words - 1] = id;
    __builtin_amdgcn_s_barrier();
    __atomic_fetch_add(good, block[0] == id && block[words - 1] == id, __ATOMIC_RELAXED);
    release(block);
  }
}

// More than one slab holds.
// RUN: %{each}; do gputd run $code --kernel fill --global 2048 --local 256 || exit; done
KERNEL fill() {
  *allocate(384) = global_id();
}

// RUN: not gputd run %t.new.gputd --kernel racy --global 64 --local 64 --arg u64[]:0 2>&1 \
// RUN:   | grep 'of a slab of the heap, which wave . wrote with no barrier since'
KERNEL racy(Word *volatile *block) {
  if (global_id() == 0)
    *block = (Word *)allocate(1);
  __builtin_amdgcn_s_barrier();
  if (global_id() % 32 == 0)
    **block = global_id() + 1;
}

// RUN: %{one} too_large --print 0 | grep -x 0
KERNEL too_large(Word *out) {
  *out = (Word)allocate(1UL << 50);
}

// RUN: not %{one} overflows 2>&1 | grep 'offset 8000 of a block of the heap, which has 8000 bytes'
KERNEL overflows(Word *out) {
  allocate(1000)[1000] = 1;
}

// RUN: not %{one} unwritten 2>&1 | grep 'a slab of the heap'
KERNEL unwritten(Word *out) {
  *out = *allocate(1);
}

// RUN: not %{one} stale 2>&1 | grep 'a block of the heap, which has been freed'
KERNEL stale(Word *out) {
  volatile Word *block = allocate(1000);
  *block = 1;
  release(block);
  *block = 2;
}

// RUN: not %{one} twice 2>&1 | grep 'which has been freed already'
KERNEL twice(Word *out) {
  volatile Word *block = allocate(1000);
  release(block);
  release(block);
}

// RUN: not %{one} foreign 2>&1 | grep 'which malloc has not given'
KERNEL foreign(Word *out) {
  release(out + 32);
}

// The heap outlives a launch, on a device and without one.
// RUN: %{each}; do sim-relaunch $code keep sum | grep -x '0 3 0 3' || exit; done
static DEVICE volatile Word *small, *large;
KERNEL keep(Word *out) {
  *(small = allocate(1)) = 1;
  *(large = allocate(1000)) = 2;
}
KERNEL sum(Word *out) {
  *allocate(1) = 5;
  *out = *small + *large;
  release(small);
  release(large);
}
