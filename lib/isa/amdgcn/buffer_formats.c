#include "isa/amdgcn/buffer_formats.h"

#include "target/properties.h"

#include "td/amdgcn/buffer_formats.def"

const char *gt_number_kind_name(const gputd_subtarget *st, unsigned kind) {
  return kind == NUMBER_RESERVED && has_opengl_snorm(st) ? "SNORM_OGL" : number_kinds[kind];
}

BufferFormat gt_buffer_format(const gputd_subtarget *st, unsigned number) {
  if (!has_unified_buffer_formats(st))
    return (BufferFormat){number % NUM_BUFFER_SHAPES, (uint8_t)(number / NUM_BUFFER_SHAPES)};
  unsigned counted = 0;
  for (unsigned shape = 0; shape < NUM_BUFFER_SHAPES; shape++) {
    unsigned kinds = gt_buffer_shapes[shape].kinds[has_fewer_buffer_formats(st)];
    for (; kinds; kinds &= kinds - 1)
      if (++counted == number)
        return (BufferFormat){(uint8_t)shape, (uint8_t)count_trailing_zeros(kinds)};
  }
  return (BufferFormat){0};
}
