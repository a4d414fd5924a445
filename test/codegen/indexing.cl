// An array in registers is indexed through M0 where the index is uniform, and never past its end.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc -mcpu=gfx1100 --verify %t.bc | FileCheck %s --check-prefixes=CHECK,MOVREL
// RUN: gputd-llc -mcpu=gfx942 --verify %t.bc | FileCheck %s --check-prefixes=CHECK,MODE
// DEFINE: %{cpu} =
// DEFINE: %{run} = gputd-llc -mcpu=%{cpu} -filetype=hsaco %t.bc -o %t.hsaco && gputd run %t.hsaco \
// DEFINE:   --kernel uniform_index --global 1 --local 1 --arg u32[]:1,2,3,4,5,6,7,8 --arg u32:5 \
// DEFINE:   --arg u32:6 --print 0:u32 | FileCheck %s --check-prefix=RESULT
// REDEFINE: %{cpu} = gfx700
// RUN: %{run}
// REDEFINE: %{cpu} = gfx942
// RUN: %{run}
// REDEFINE: %{cpu} = gfx1201
// RUN: %{run}
typedef unsigned uint;
typedef uint uint8 __attribute__((ext_vector_type(8)));
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()

// RESULT: 8 2 3 4 5 100 7 8
// CHECK-LABEL: uniform_index:
// MOVREL:      s_min_u32 m0, s{{[0-9]+}}, 7
// MOVREL:      v_movreld_b32
// MOVREL:      v_movrels_b32
// MODE:        s_set_gpr_idx_on s{{[0-9]+}}, gpr_idx(DST)
// MODE:        s_set_gpr_idx_on s{{[0-9]+}}, gpr_idx(SRC0)
kernel void uniform_index(global uint8 *data, uint to, uint from) {
  uint8 v = data[get_local_id(0)];
  v[to] = 100;
  v.s0 += v[from];
  data[get_local_id(0)] = v;
}

// CHECK-LABEL: divergent_index:
// CHECK-NOT:   {{movrel|gpr_idx}}
// CHECK:       s_endpgm
kernel void divergent_index(global uint8 *data) {
  uint8 v = data[get_local_id(0)];
  v.s0 = v[v.s1];
  data[get_local_id(0)] = v;
}
