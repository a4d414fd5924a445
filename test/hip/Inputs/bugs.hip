// Each line that ../findings.c names is counted from here.
#include "device.h"

#line 100
KERNEL overrun(int *data, int value) {
  data[local_id() + 1] = value;
}

#line 200
KERNEL store(int *data, int value) {
  data[local_id()] = value;
}

#line 300
KERNEL gather(int *data, int value) {
  data[local_id()] = data[data[0] & 63] + value;
}

#line 350
KERNEL tile(int *data, int value) {
  static SHARED int shared[64];
  volatile int spilled = data[local_id()];
  shared[local_id()] = spilled;
  __builtin_amdgcn_s_barrier();
  data[local_id()] = shared[63 - local_id()] + value;
}

#line 400
KERNEL race(int *data, int value) {
  data[0] = __builtin_amdgcn_workgroup_id_x() + value;
}

#line 500
KERNEL diverge(int *data, int value) {
  if (local_id() < value)
    __builtin_amdgcn_s_barrier();
  data[local_id()] = value;
}

#line 600
KERNEL hurry(int *data, int value) {
  asm volatile("global_load_dword %0, %1, off\n v_add_u32 %0, 1, %0\n s_waitcnt vmcnt(0)"
               : "=&v"(value)
               : "v"(data));
}

#line 700
KERNEL crowd(int *data, int value) {
  asm volatile("v_readfirstlane_b32 s20, %0\n v_readlane_b32 s21, %0, s20"
               :
               : "v"(value & 63)
               : "s20", "s21");
}

KERNEL trap(int *data, int value) {
  __builtin_trap();
}
