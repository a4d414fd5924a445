// What docs/examples/matmul.cl needs of OpenCL C's library.
#define GLOBAL_ID(axis)                                                                            \
  (__builtin_amdgcn_workgroup_id_##axis() * 8 + __builtin_amdgcn_workitem_id_##axis())
#define get_global_id(dimension) ((dimension) ? GLOBAL_ID(y) : GLOBAL_ID(x))
#define vload8(index, pointer) ((const global float8 *)(pointer))[index]
#define vstore8(value, index, pointer) (((global float8 *)(pointer))[index] = (value))
