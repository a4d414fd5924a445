/* The format of a typed buffer access. */
#include "isa/amdgcn/buffer_formats.h"
#include "isa/amdgcn/syntax/fields.h"
#include "target/properties.h"

static void print_parts(Text *out, const gputd_subtarget *st, BufferFormat format) {
  gt_text_string(out, "format:[");
  if (format.shape != DEFAULT_BUFFER_FORMAT)
    gt_text_format(out, "BUF_DATA_FORMAT_%s%s", gt_buffer_shapes[format.shape].name,
                   format.kind ? "," : "");
  if (format.kind)
    gt_text_format(out, "BUF_NUM_FORMAT_%s", gt_number_kind_name(st, format.kind));
  gt_text_string(out, "]");
}

void gt_print_format(Text *out, const Walk *walk, const McInst *inst) {
  BufferFormat format = gt_buffer_format(walk->st, inst->buffer_format);
  if (inst->buffer_format == DEFAULT_BUFFER_FORMAT)
    return;
  if (!has_unified_buffer_formats(walk->st))
    print_parts(out, walk->st, format);
  else if (!inst->buffer_format)
    gt_text_string(out, "format:[BUF_FMT_INVALID]");
  else if (format.shape)
    gt_text_format(out, "format:[BUF_FMT_%s_%s]", gt_buffer_shapes[format.shape].name,
                   gt_number_kind_name(walk->st, format.kind));
  else
    print_named(out, "format", inst->buffer_format);
}

static bool find_shape(Word name, BufferFormat *format) {
  for (format->shape = 0; format->shape < (uint8_t)NUM_BUFFER_SHAPES; format->shape++)
    if (word_is(name, gt_buffer_shapes[format->shape].name))
      return true;
  return false;
}

/* Takes the kind off the end of the name. */
static bool find_kind(const gputd_subtarget *st, Word *name, BufferFormat *format) {
  for (format->kind = 0; format->kind < (uint8_t)NUM_NUMBER_KINDS; format->kind++) {
    Word rest = *name;
    if (gt_strip_suffix(&rest, gt_number_kind_name(st, format->kind)) &&
        gt_strip_suffix(&rest, "_")) {
      *name = rest;
      return true;
    }
  }
  return false;
}

static bool read_name(const gputd_subtarget *st, Word name, BufferFormat *format) {
  if (gt_strip_prefix(&name, "BUF_DATA_FORMAT_"))
    return find_shape(name, format);
  if (gt_strip_prefix(&name, "BUF_NUM_FORMAT"))
    return find_kind(st, &name, format) && !name.length;
  if (!gt_strip_prefix(&name, "BUF_FMT_") || !has_unified_buffer_formats(st))
    return false;
  return (word_is(name, "INVALID") || find_kind(st, &name, format)) && find_shape(name, format);
}

static bool take_names(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  BufferFormat format = {.shape = DEFAULT_BUFFER_FORMAT};
  do {
    if (!read_name(walk->st, gt_peek_name(*at), &format))
      return gt_reject(walk->reader, *at, "expected the name of a format of %s", walk->st->name);
    *at = word_end(gt_peek_name(*at));
  } while (gt_take_mark(at, ','));
  for (unsigned number = 0; number < NUM_BUFFER_FORMATS; number++) {
    BufferFormat known = gt_buffer_format(walk->st, number);
    inst->buffer_format = (uint8_t)number;
    if (known.shape == format.shape && known.kind == format.kind)
      return gt_expect_mark(at, walk->reader, ']');
  }
  return gt_reject(walk->reader, start, "%s has no such format", walk->st->name);
}

bool gt_parse_format(const char **at, const Walk *walk, McInst *inst) {
  uint32_t number = inst->buffer_format;
  bool is_read = true;
  if (take_key(at, "format", ':')) {
    if (gt_take_mark(at, '['))
      return take_names(at, walk, inst);
    is_read = gt_take_up_to(at, walk->reader, "format", NUM_BUFFER_FORMATS - 1, &number);
  } else if (!has_unified_buffer_formats(walk->st)) {
    uint32_t shape = number % NUM_BUFFER_SHAPES, kind = number / NUM_BUFFER_SHAPES;
    is_read = take_named(at, walk, "dfmt", NUM_BUFFER_SHAPES - 1, &shape) &&
              take_named(at, walk, "nfmt", NUM_NUMBER_KINDS - 1, &kind);
    number = shape + kind * NUM_BUFFER_SHAPES;
  }
  inst->buffer_format = (uint8_t)number;
  return is_read;
}
