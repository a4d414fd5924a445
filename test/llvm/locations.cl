// With -g, each instruction keeps its line, and an error names the line that is at fault.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -g -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc %t.bc --stop-after=lower | FileCheck %s
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -g -c -emit-llvm %s -o %t.bc \
// RUN:   -DUNDEFINED
// RUN: %status 1 gputd-llc -mcpu=sm_61 %t.bc 2>&1 | FileCheck %s --check-prefix=ERROR
void elsewhere(void);

kernel void k(global float *data) {
  unsigned id = __builtin_amdgcn_workitem_id_x();
  // CHECK: v_mul_f32 {{.*}} at={{.*}}locations.cl{{"?}}:[[@LINE+1]]:
  float square = data[id] * data[id];
  // CHECK: global_store_b32 {{.*}} at={{.*}}locations.cl{{"?}}:[[@LINE+1]]:
  data[id] = square;
#ifdef UNDEFINED
  // ERROR: function 'k', at {{.*}}locations.cl:[[@LINE+1]]:3: {{.*}}elsewhere
  elsewhere();
#endif
}
