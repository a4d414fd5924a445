// The tile is small enough for eight waves. Another KiB would cost two of them.
//
// REQUIRES: gputd-llc, gputd-gfx11-full-vgprs, gputd-wave32
// RUN: %to-bitcode %s -o - | %gputd-llc - -filetype=obj -o %t.o
// RUN: %gputd check %t.o --min-waves 8 --no-scratch
// RUN: %gputd inspect %t.o --json | FileCheck %s
// CHECK: "name": "reverse"
// CHECK: "lds_bytes": 32768
// CHECK: "waves_per_simd": 8
// CHECK: "limiters": [
// CHECK-NEXT: "lds"

__attribute__((reqd_work_group_size(256, 1, 1))) kernel void reverse(global float *data) {
  local float tile[8192];
  uint id = __builtin_amdgcn_workitem_id_x();
  for (uint i = id; i < 8192; i += 256)
    tile[i] = data[i];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  for (uint i = id; i < 8192; i += 256)
    data[i] = tile[8191 - i];
}
