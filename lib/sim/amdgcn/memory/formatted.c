/* Buffer accesses that convert an element from or to its format. */
#include "isa/amdgcn/buffer_formats.h"
#include "sim/amdgcn/alu/elements.h"
#include "sim/amdgcn/memory/access.h"
#include "sim/images/image.h"
#include "sim/races/races.h"

enum { USE_DESCRIPTOR = 1, USE_DATA = 3, SELECT_BITS = 3 };

typedef struct FormattedAccess {
  Wave *wave;
  const Op *op;
  unsigned kind; /* NUMBER_* */
  Image element; /* Only its format and its selects count. */
  Addresses addresses;
} FormattedAccess;

/* A typed access takes the channels in their order, and 0, 0, 0, 1 for those that are missing. */
static unsigned select_of(const FormattedAccess *access, const BufferDescriptor *buffer,
                          unsigned component) {
  if (access->op->desc->kind != KIND_TYPED)
    return buffer->selects >> SELECT_BITS * component & low_mask(SELECT_BITS);
  return access->element.bits[component] ? SELECT_X + component
         : component == 3                ? SELECT_1
                                         : SELECT_0;
}

static bool is_supported(BufferFormat format) {
  const uint8_t *bits = gt_buffer_shapes[format.shape].bits;
  if (format.kind != NUMBER_FLOAT)
    return bits[0] && format.kind <= NUMBER_SINT;
  return gt_buffer_shapes[format.shape].kinds[0] >> NUMBER_FLOAT & 1;
}

static ChannelKind memory_kind(unsigned kind) {
  static const uint8_t kinds[NUM_NUMBER_KINDS] = {CHANNEL_UNORM,
                                                  CHANNEL_SNORM,
                                                  CHANNEL_UINT,
                                                  CHANNEL_SINT,
                                                  CHANNEL_UINT,
                                                  CHANNEL_SINT,
                                                  [NUMBER_FLOAT] = CHANNEL_FLOAT};
  return kinds[kind];
}

/* A null descriptor needs no format, since nothing is inside it. */
static void begin(FormattedAccess *access, Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  BufferDescriptor buffer = gt_read_buffer_descriptor(wave, &inst->uses[USE_DESCRIPTOR]);
  BufferFormat format = gt_buffer_format(
      wave->st, op->desc->kind == KIND_TYPED ? inst->buffer_format : buffer.format);
  bool is_unbound = !format.shape && !buffer.num_records && !buffer.base;
  if (!is_supported(format) && !is_unbound)
    gt_fault(&wave->state, NO_LANE, "converts from or to a format that does not exist");
  if (inst->flags & MC_ADDR64)
    gt_sim_unsupported(wave, op);
  *access = (FormattedAccess){wave, op, format.kind, .element.kind = memory_kind(format.kind)};
  memcpy(access->element.bits, gt_buffer_shapes[format.shape].bits, sizeof access->element.bits);
  for (unsigned i = 0; i < 4; i++)
    access->element.selects[i] = (uint8_t)select_of(access, &buffer, i);
  require_defined_lanes(wave, &inst->uses[0], "an address");
  if (!is_unbound)
    gt_find_in_buffer(wave, op, &buffer, texel_bytes(&access->element), &access->addresses);
}

/* False, with nothing copied, outside the buffer. */
static bool copy_element(const FormattedAccess *access, unsigned lane, uint8_t *bytes,
                         bool writes) {
  const Wave *wave = access->wave;
  uint64_t address = access->addresses.of_lane[lane];
  if (!(access->addresses.in_global >> lane & 1))
    return false;
  unsigned size = texel_bytes(&access->element);
  unsigned traits = (writes ? WRITES : READS) | gt_scope_traits(wave->st, &access->op->inst);
  gt_check_texel_races(&wave->state, lane, site_of(wave, access->op), traits, address,
                       writes ? bytes : NULL, size);
  copy_memory(wave, (int)lane, address, bytes, size, writes);
  record_lane(&wave->state, PATH_TEXTURE, lane, address, size, writes ? ACCESS_WRITE : ACCESS_READ);
  return true;
}

static ChannelKind kind_in_registers(const FormattedAccess *access) {
  bool is_integer = access->kind == NUMBER_UINT || access->kind == NUMBER_SINT;
  return is_integer ? access->element.kind : CHANNEL_FLOAT;
}

static unsigned component_bits(const InstDesc *desc) {
  return desc->flags & (INST_LOW_HALF | INST_HIGH_HALF) ? 16 : 32;
}

/* In units of component_bits. */
static unsigned slot_of(const FormattedAccess *access, unsigned component) {
  const InstDesc *desc = access->op->desc;
  if ((desc->flags & INST_LOW_HALF) && gt_has_feature(access->wave->st, FEATURE_UNPACKED_D16_VMEM))
    return 2 * component;
  return desc->flags & INST_HIGH_HALF ? 1 : component;
}

void gt_sim_formatted_load(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  FormattedAccess access;
  begin(&access, wave, op);
  const McOperand *def = &op->inst.defs[0];
  unsigned bits = component_bits(op->desc);
  LaneData result = {0};
  FOR_EACH_LANE (lane, wave->exec) {
    uint8_t bytes[MAX_TEXEL_BYTES] = {0};
    bool is_inside = copy_element(&access, lane, bytes, false);
    Texel channels = is_inside ? gt_texel_unpack(&access.element, bytes) : (Texel){0};
    Texel colour = gt_texel_to_colour(&access.element, channels);
    if (op->desc->flags & INST_ACCUMULATES)
      result.dwords[lane] = gt_merge_half(wave, op->desc, lanes_of(wave, def->reg)[lane], 0);
    for (unsigned i = 0; i < op->desc->bytes / 4; i++)
      write_slot(&result.dwords[lane], slot_of(&access, i), bits,
                 gt_channel_bits(colour.values[i], bits, kind_in_registers(&access)));
  }
  gt_write_loaded(wave, def, &result);
}

/* The whole element is written, whatever components the instruction has. */
void gt_sim_formatted_store(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  FormattedAccess access;
  begin(&access, wave, op);
  unsigned bits = component_bits(op->desc), given = op->desc->bytes / 4;
  bool repeats_first = gt_has_feature(wave->st, FEATURE_DEFAULT_COMPONENT_BROADCAST);
  FOR_EACH_LANE (lane, wave->exec) {
    const uint32_t *data = &lanes_of(wave, op->inst.uses[USE_DATA].reg)[lane];
    Texel colour = {0};
    for (unsigned i = 0; i < (repeats_first ? 4 : given); i++) {
      uint32_t field = (uint32_t)read_slot(data, slot_of(&access, i < given ? i : 0), bits);
      colour.values[i] = gt_channel_value(field, bits, kind_in_registers(&access));
    }
    uint8_t bytes[MAX_TEXEL_BYTES];
    gt_texel_pack(&access.element, gt_texel_from_colour(&access.element, colour), bytes);
    copy_element(&access, lane, bytes, true);
  }
}
