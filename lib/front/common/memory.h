/* Loads and stores of any type, variables, and block transfers. */
#ifndef GPUTD_FRONT_COMMON_MEMORY_H
#define GPUTD_FRONT_COMMON_MEMORY_H

#include "front/common/values.h"

/* An address, with what the builder needs to know to access it. */
typedef struct MemoryRef {
  Scalar address;
  gputd_space space;
  uint32_t alignment;
  unsigned flags;
  uint16_t alias_class;
  /* In a buffer, which is global memory: its descriptor and any index. The address is the offset.
   */
  Scalar descriptor, index;
} MemoryRef;

static inline MemoryRef memory_ref(const FrontValue *pointer, uint32_t alignment,
                                   bool is_volatile) {
  const Provenance *known = &pointer->provenance;
  unsigned flags = known->is_invariant ? GPUTD_INVARIANT : 0;
  return (MemoryRef){pointer->scalars[0],
                     known->space,
                     MAX(alignment, 1),
                     is_volatile ? GPUTD_VOLATILE : flags,
                     known->alias_class,
                     0,
                     0};
}

/* As memory_ref, which takes only the builder's own spaces. */
MemoryRef gt_fe_pointee(Frontend *fe, const FrontValue *pointer, uint32_t alignment,
                        bool is_volatile);

static inline void check_writable(Frontend *fe, MemoryRef ref) {
  if (ref.space == GPUTD_SPACE_CONSTANT)
    REFUSE(fe, "it stores to constant memory");
}

/* `offset` must stay within the object. */
MemoryRef gt_fe_offset_ref(Frontend *fe, MemoryRef ref, uint64_t offset);
/* A field of the explicit or the hidden arguments, or of the dispatch packet. */
MemoryRef gt_fe_launch_ref(Frontend *fe, gputd_builtin block, uint64_t offset);
/* Reserves private memory. `pointer` is a private or a flat pointer's type. */
FrontValue *gt_fe_private_variable(Frontend *fe, const FrontType *pointer, uint64_t size,
                                   uint32_t alignment);
void gt_fe_load_scalars(Frontend *fe, MemoryRef ref, ScalarSpan span);
void gt_fe_store_scalars(Frontend *fe, MemoryRef ref, ScalarSpan span);
FrontValue *gt_fe_load(Frontend *fe, MemoryRef ref, const FrontType *type);
void gt_fe_store(Frontend *fe, MemoryRef ref, const FrontValue *value);

/* buffers.c */

/* A place in a buffer, as the builder's intrinsics take it. */
typedef struct BufferRef {
  Scalar descriptor;
  Scalar index; /* 0 in a raw buffer. */
  Scalar offset, scalar_offset;
  uint32_t policy;
} BufferRef;

BufferRef gt_fe_buffer_ref(Frontend *fe, MemoryRef ref);
/* `verb` is "buffer.load", "atomic.buffer.load" or "buffer.store". */
void gt_fe_access_buffer(Frontend *fe, const char *verb, BufferRef ref, ScalarSpan span);
/* As gputd_build_atomic, at the system's scope. */
Scalar gt_fe_buffer_atomic(Frontend *fe, gputd_atomic atomic, MemoryRef ref, unsigned bits,
                           Scalar value, Scalar expected);

/* transfers.c */

/* A copy, or with no `source.address` a fill. */
typedef struct MemTransfer {
  MemoryRef target, source;
  Scalar byte;   /* What a fill writes. */
  Scalar length; /* 0 if it is `known_length`. */
  uint64_t known_length;
  Scalar is_backward; /* Whether to copy from the end. 0 if the two cannot overlap. */
} MemTransfer;

void gt_fe_transfer(Frontend *fe, const MemTransfer *t);

#endif
