/* What kernels need of HIP's headers, which take seconds to compile. */
#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared))
#define local_id() __builtin_amdgcn_workitem_id_x()
#define global_id()                                                                                \
  (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + local_id())
