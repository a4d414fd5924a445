/* Allocations, and the copies and fills that the host makes in them. */
#ifndef GPUTD_RUNTIME_HIP_MEMORY_H
#define GPUTD_RUNTIME_HIP_MEMORY_H

#include "runtime/hip/runtime.h"

/* ---- memory.c ---- */

typedef enum { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_MANAGED, MEMORY_REGISTERED } MemoryKind;

/* What hipMemAdvise and hipMemPrefetchAsync were told. It changes nothing else. */
typedef struct Advice {
  bool is_read_mostly, is_coarse;
  bool is_used_by_device, is_used_by_host;
  int preferred, last_prefetch; /* A device, hipCpuDeviceId or hipInvalidDeviceId. */
} Advice;

/* Its handle is its address. */
typedef struct Buffer {
  Object object;
  gputd_sim_allocation *allocation;
  MemoryKind kind;
  size_t size;
  unsigned flags, number;
  bool is_internal; /* The runtime's own, which neither hipFree nor hipDeviceReset frees. */
  bool syncs_operations;
  Advice advice;
  hipMemPool_t pool;
  /* A graph's memory keeps its address from one launch to the next, so it lives while any node
   * names it, or while it is allocated. */
  unsigned num_nodes;
  bool is_allocated;
} Buffer;

/* `size` is not 0. `data` is NULL, the host's bytes to register, or what gt_hip_map gave. Messages
 * call it by `name`, or with NULL by its number and the call that made it. */
Buffer *gt_hip_allocate(MemoryKind kind, size_t size, void *data, const char *name);
void gt_hip_free(Buffer *memory);
/* Zeros for the host and the device to share, which need no device yet. */
void *gt_hip_map(size_t size);
uint64_t gt_hip_free_bytes(void);
/* What hipFree may free. Anything else fails the call. */
Buffer *gt_hip_memory_to_free(void *pointer);
/* The memory that holds this byte, or NULL, which it also is for a program's variable. */
Buffer *gt_hip_memory_at(const void *pointer);
/* The allocation that holds all these bytes, or NULL if they are the host's alone. Bytes that are
 * freed or out of bounds fail the call with a finding. */
gputd_sim_allocation *gt_hip_holder(const void *pointer, size_t size, bool writes);

/* ---- pools.c ---- */

/* Tells its pool, if it has one. */
void gt_hip_leave_pool(const Buffer *memory);
void gt_hip_reset_pools(void);
void gt_hip_check_pool_properties(const hipMemPoolProps *properties);

/* ---- copies.c. Every copy, of any shape, is a hipMemcpy3DParms. ---- */

hipMemcpy3DParms gt_hip_linear_copy(void *to, const void *from, size_t size, hipMemcpyKind kind);
void gt_hip_check_copy(const hipMemcpy3DParms *copy);
void gt_hip_run_copy(const hipMemcpy3DParms *copy, unsigned queue);
/* From the first byte of a block to its last, or SIZE_MAX if that is too many to count. */
size_t gt_hip_span(hipExtent bytes, size_t row_pitch, size_t slice_pitch);

/* ---- copy_calls.c ---- */

/* As hipMemcpy3D and hipMemcpy3DAsync, but they take any pitch. */
void gt_hip_copy_now(hipMemcpy3DParms copy);
void gt_hip_copy_on(hipStream_t stream, hipMemcpy3DParms copy);
hipMemcpy3DParms gt_hip_copy_to_symbol(const void *symbol, const void *from, size_t size,
                                       size_t offset, hipMemcpyKind kind);
hipMemcpy3DParms gt_hip_copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                         hipMemcpyKind kind);

/* ---- fills.c ---- */

typedef struct Fill {
  hipMemsetParams slice;
  size_t depth, slice_pitch;
} Fill;

void gt_hip_check_fill(const Fill *fill);
void gt_hip_run_fill(const Fill *fill, unsigned queue);

/* ---- textures/ ---- */

/* An array, as copies see it. */
typedef struct ArrayLayout {
  hipPitchedPtr memory; /* On the device. */
  hipExtent extent;     /* In elements, and at least 1 each way. */
  size_t element_bytes;
} ArrayLayout;

/* Fails the call if there is no such array. */
ArrayLayout gt_hip_array_layout(hipArray_const_t handle);
/* Bytes as whole elements of the array. With NULL they stay bytes. */
size_t gt_hip_in_elements(hipArray_const_t array, size_t bytes);
void gt_hip_reset_arrays(void);
void gt_hip_reset_textures(void);

#endif
