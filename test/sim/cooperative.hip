// A barrier across the grid. Debian 12's device libraries use the hardware's on every chip.

// RUN: for target in gfx906 gfx90a gfx942 gfx1030 gfx1100; do \
// RUN:   %with_library %s $target %t.$target || exit; done
// DEFINE: %{each} = for code in %t.gfx*.llc %t.gfx*.gputd
// DEFINE: %{run} = gputd run $code --global 640 --local 128 --arg zeros:2560 --kernel
#include "Inputs/hip_device.h"

// Each value moves on by 129 places, three times.
// RUN: (seq 387 639; seq 0 386) | paste -s -d ' ' > %t.expected
// RUN: %{each}; do %{run} rotate --cooperative --print 0:u32 | diff - %t.expected || exit; done
KERNEL rotate(int *data) {
  data[global_id()] = global_id();
  for (int round = 0; round < 3; round++) {
    __ockl_grid_sync();
    int next = data[(global_id() + 129) % global_size()];
    __ockl_multi_grid_sync();
    data[global_id()] = next;
  }
}

// RUN: code=%t.gfx906.llc
// RUN: not %{run} rotate 2>&1 | grep 'grid barrier, .* needs a cooperative launch'
// RUN: %{run} valid --print 0:u32 | grep '^0 '
// RUN: %{run} valid --print 0:u32 --cooperative | grep '^1 '
KERNEL valid(int *data) {
  data[global_id()] = __ockl_grid_is_valid();
}

// A barrier orders only what comes before it.
// RUN: %{each}; do not %{run} racy --cooperative 2>&1 | grep 'since: a race' || exit; done
KERNEL racy(int *data) {
  __ockl_grid_sync();
  if (global_id() == 639 || global_id() == 0)
    data[0] = global_id() + 1;
}

// RUN: code=%t.gfx906.llc; not %{run} skips --cooperative 2>&1 | grep ': a deadlock$'
// RUN: not gputd run $code --kernel rotate --cooperative --global 4096 --local 1024 \
// RUN:   --arg zeros:16384 --set units=1 2>&1 | grep 'only 2 of the 4 workgroups fit at once'
KERNEL skips(int *data) {
  if (__builtin_amdgcn_workgroup_id_x() == 0)
    __ockl_grid_sync();
}
