/* The formats that a typed access or a buffer's descriptor names. */
#ifndef GPUTD_ISA_AMDGCN_BUFFER_FORMATS_H
#define GPUTD_ISA_AMDGCN_BUFFER_FORMATS_H

#include "mc/inst.h"

enum {
  NUMBER_UNORM,
  NUMBER_SNORM,
  NUMBER_USCALED,
  NUMBER_SSCALED,
  NUMBER_UINT,
  NUMBER_SINT,
  NUMBER_RESERVED,
  NUMBER_FLOAT,
  NUM_NUMBER_KINDS
};
enum { NUM_BUFFER_SHAPES = 16, NUM_BUFFER_FORMATS = 128, DEFAULT_BUFFER_FORMAT = 1 };

typedef struct BufferShape {
  char name[12];
  uint8_t bits[4], kinds[2];
} BufferShape;

extern const BufferShape gt_buffer_shapes[NUM_BUFFER_SHAPES];
const char *gt_number_kind_name(const gputd_subtarget *st, unsigned kind);

typedef struct BufferFormat {
  uint8_t shape, kind; /* The shape is 0 if the number stands for no format. */
} BufferFormat;

BufferFormat gt_buffer_format(const gputd_subtarget *st, unsigned number);

#endif
