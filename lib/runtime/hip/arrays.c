/* Arrays, which textures and surfaces read. */
#include "runtime/hip/memory.h"

ArrayLayout gt_hip_array_layout(hipArray_t array) {
  (void)array;
  gt_hip_unsupported("of an array");
}
