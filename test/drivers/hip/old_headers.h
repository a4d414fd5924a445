/* What Debian's HIP headers expect from the compiler, and Clang 22 no longer provides. */
#pragma once

#define __AMDGCN_WAVEFRONT_SIZE WAVE_SIZE

typedef _Float16 __half_pair __attribute__((ext_vector_type(2)));
extern "C" __attribute__((device)) _Float16 __llvm_amdgcn_rcp_f16(_Float16);
extern "C" __attribute__((device)) __half_pair __llvm_amdgcn_rcp_2f16(__half_pair);

extern "C" inline __attribute__((device, always_inline)) void
__atomic_work_item_fence(unsigned, unsigned, unsigned scope) {
  if (scope == __OPENCL_MEMORY_SCOPE_WORK_GROUP)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  else if (scope == __OPENCL_MEMORY_SCOPE_DEVICE)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  else
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
