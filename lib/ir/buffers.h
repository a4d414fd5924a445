/* Plain loads and stores in a buffer. Each is an intrinsic that has `bytes`, and so says that
 * passes may merge, move and drop it as they do other accesses. It moves up to four dwords, or one
 * byte or word in the low bits of a dword. */
#ifndef GPUTD_IR_BUFFERS_H
#define GPUTD_IR_BUFFERS_H

#include "ir/emit.h"

enum { BUFFER_DESCRIPTOR_DWORDS = 4, MAX_BUFFER_DWORDS = 4, MAX_SCALAR_BUFFER_DWORDS = 16 };

typedef struct BufferAccess {
  Value descriptor[BUFFER_DESCRIPTOR_DWORDS];
  Value base;
  uint32_t offset; /* Adding it to the base does not wrap. */
  uint16_t flags, alias_class;
  uint8_t bytes, align_log2;
} BufferAccess;

static inline bool is_buffer_access(const Inst *inst) {
  return inst->op == OP_INTRINSIC && inst->bytes;
}

/* Of values, loaded or stored. A store's are its first uses. */
static inline unsigned count_buffer_values(const Inst *access) {
  enum { OTHER_USES = BUFFER_DESCRIPTOR_DWORDS + 3 };
  return access->num_defs ? access->num_defs : access->num_uses - OTHER_USES;
}

/* A load that the scalar unit can make if its place is uniform. It may then have more dwords. */
static inline bool suits_scalar_unit(const BufferAccess *load) {
  return (load->flags & GPUTD_INVARIANT) && load->bytes == 4 && load->align_log2 >= 2;
}

BufferAccess gt_describe_buffer_access(const Inst *access);
bool gt_is_sound_buffer_access(const Inst *access);
Inst *gt_emit_buffer_load(Emitter *e, const BufferAccess *access, unsigned count);
void gt_emit_buffer_store(Emitter *e, const BufferAccess *access, unsigned count,
                          const Value *values);

#endif
