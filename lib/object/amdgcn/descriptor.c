/* Derives a kernel's descriptor, and converts it to and from bytes and directives. Every
 * conversion walks the table in td/amdgcn/descriptor.def. */
#include "object/amdgcn/descriptor.h"

#include "target/properties.h"

#include "isa/amdgcn/inst.h"
#include "target/subtarget.h"

typedef struct FieldPlace {
  const char *directive;
  uint8_t offset, shift, bits;
  enum { ALWAYS, WITH_FEATURE, WITHOUT_FEATURE } presence;
  Feature feature;
} FieldPlace;

#define EVERY_CHIP .presence = ALWAYS
#define WHERE(name) .presence = WITH_FEATURE, .feature = FEATURE_##name
#define UNLESS(name) .presence = WITHOUT_FEATURE, .feature = FEATURE_##name
#define AS_FIELD(name, at, lowest, width, spelling, ...)                                           \
  {.directive = (spelling), .offset = (at), .shift = (lowest), .bits = (width), __VA_ARGS__},
static const FieldPlace fields[NUM_DESCRIPTOR_FIELDS] = {DESCRIPTOR_FIELDS(AS_FIELD)};

static const struct {
  uint8_t enable, dwords;
} input_descs[NUM_INPUTS] = {
    [INPUT_SCRATCH_DESCRIPTOR] = {KD_SCRATCH_DESCRIPTOR, 4},
    [INPUT_DISPATCH_PTR] = {KD_DISPATCH_PTR, 2},
    [INPUT_QUEUE_PTR] = {KD_QUEUE_PTR, 2},
    [INPUT_KERNARG_PTR] = {KD_KERNARG_PTR, 2},
    [INPUT_DISPATCH_ID] = {KD_DISPATCH_ID, 2},
    [INPUT_FLAT_SCRATCH_INIT] = {KD_FLAT_SCRATCH_INIT, 2},
    [INPUT_PRIVATE_SIZE] = {KD_PRIVATE_SIZE, 1},
    [INPUT_GROUP_ID_X] = {KD_GROUP_ID_X, 1},
    [INPUT_GROUP_ID_Y] = {KD_GROUP_ID_Y, 1},
    [INPUT_GROUP_ID_Z] = {KD_GROUP_ID_Z, 1},
    [INPUT_GROUP_INFO] = {KD_GROUP_INFO, 1},
    [INPUT_SCRATCH_WAVE_OFFSET] = {KD_SCRATCH_WAVE_OFFSET, 1},
};

enum {
  INIT16_BUG_SGPRS = 16,
  ROUND_TO_ZERO = 3,
  PREFETCH_LINE_BYTES = 128,
  REG_GROUP_ID_X = REG_TTMP0 + 9,
  REG_GROUP_ID_YZ = REG_TTMP0 + 7
};

size_t gt_mc_kernel_name_length(const char *symbol) {
  const char *suffix = strrchr(symbol, DESCRIPTOR_SUFFIX[0]);
  return suffix && strcmp(suffix, DESCRIPTOR_SUFFIX) == 0 ? (size_t)(suffix - symbol) : 0;
}

static bool has_field(const gputd_subtarget *st, DescriptorField field) {
  const FieldPlace *desc = &fields[field];
  return desc->presence == ALWAYS ||
         gt_has_feature(st, desc->feature) == (desc->presence == WITH_FEATURE);
}

/* The system SGPRs start after the user SGPRs, of which there are at least `min_user_sgprs`. */
static EntryLayout lay_out_inputs(const gputd_subtarget *st, uint32_t inputs,
                                  unsigned min_user_sgprs) {
  EntryLayout layout = {0};
  unsigned next = 0;
  for (KernelInput input = 0; input < NUM_INPUTS; input++) {
    if (input == INPUT_GROUP_ID_X) {
      next = MAX(next, min_user_sgprs);
      layout.user_sgprs = (uint8_t)next;
    }
    if (!(inputs >> input & 1) || !has_field(st, input_descs[input].enable))
      continue;
    layout.dwords[input] = input_descs[input].dwords;
    bool is_group_id =
        input == INPUT_GROUP_ID_X || input == INPUT_GROUP_ID_Y || input == INPUT_GROUP_ID_Z;
    if (is_group_id && gt_has_feature(st, FEATURE_ARCHITECTED_SGPRS)) {
      layout.reg[input] = input == INPUT_GROUP_ID_X ? REG_GROUP_ID_X : REG_GROUP_ID_YZ;
      continue;
    }
    layout.reg[input] = (uint16_t)(REG_SGPR0 + next);
    next += layout.dwords[input];
  }
  layout.total_sgprs = (uint8_t)next;
  return layout;
}

EntryLayout gt_mc_entry_layout(const gputd_subtarget *st, const KernelInfo *info) {
  if (!gt_has_feature(st, FEATURE_USER_SGPR_INIT16_BUG) || st->wave_size != 32)
    return lay_out_inputs(st, info->inputs, info->user_sgprs);
  uint64_t system_inputs = 1U << INPUT_GROUP_ID_X | 1U << INPUT_GROUP_ID_Y |
                           1U << INPUT_GROUP_ID_Z | 1U << INPUT_GROUP_INFO;
  unsigned padded = INIT16_BUG_SGPRS - count_ones(info->inputs & system_inputs);
  return lay_out_inputs(st, info->inputs, MAX(padded, info->user_sgprs));
}

unsigned gt_mc_first_user_sgpr(const gputd_subtarget *st) {
  bool has_flat = gt_has_feature(st, FEATURE_FLAT_ADDRESS_SPACE);
  uint32_t inputs = 1U << INPUT_SCRATCH_DESCRIPTOR | (uint32_t)has_flat << INPUT_FLAT_SCRATCH_INIT;
  return lay_out_inputs(st, inputs, 0).user_sgprs;
}

EntryLayout gt_mc_descriptor_layout(const gputd_subtarget *st, const KernelDescriptor *descriptor) {
  uint32_t inputs = 0;
  for (KernelInput input = 0; input < NUM_INPUTS; input++)
    inputs |= descriptor->field[input_descs[input].enable] << input;
  return lay_out_inputs(st, inputs, descriptor->field[KD_USER_SGPRS]);
}

static void describe_registers(const gputd_subtarget *st, const KernelInfo *info, uint32_t *field) {
  field[KD_SGPR_BLOCKS] = gputd_get_num_sgpr_blocks(
      st, st->fixed_sgprs ? st->fixed_sgprs : gt_mc_total_sgprs(st, info));
  field[KD_VGPR_BLOCKS] =
      gputd_get_encoded_num_vgpr_blocks(st, gt_mc_total_vgprs(st, info), GPUTD_WAVE_DEFAULT);
  field[KD_ACCUM_OFFSET] = (MAX(info->vgprs, 1) - 1) / AGPR_OFFSET_GRANULE;

  for (KernelInput input = 0; input < NUM_INPUTS; input++)
    field[input_descs[input].enable] = info->inputs >> input & 1;
  field[KD_USER_SGPRS] = gt_mc_entry_layout(st, info).user_sgprs;
  field[KD_LAST_LOCAL_ID] = MAX(info->local_id_dims, 1) - 1U;
}

static uint32_t denormal_mode(Flush flush) {
  return (uint32_t)!flushes_inputs(flush) | (uint32_t)!flushes_results(flush) << 1;
}

KernelDescriptor gt_mc_describe_kernel(const gputd_subtarget *st, const KernelInfo *info,
                                       uint32_t code_bytes) {
  KernelDescriptor descriptor = {{
      [KD_LDS_BYTES] = info->lds_bytes,
      [KD_SCRATCH_BYTES] = info->scratch_bytes,
      [KD_KERNARG_BYTES] = gt_mc_kernarg_bytes(info),
      [KD_SPLIT_WORKGROUPS] = gt_has_feature(st, FEATURE_TGSPLIT),
      [KD_PREFETCH_LINES] = (uint32_t)MIN(divide_up(code_bytes, PREFETCH_LINE_BYTES),
                                          low_mask(fields[KD_PREFETCH_LINES].bits)),
      [KD_ROUND_MODE_32] = info->rounds_f32_to_zero ? ROUND_TO_ZERO : 0,
      [KD_ROUND_MODE_16_64] = info->rounds_f64_to_zero ? ROUND_TO_ZERO : 0,
      [KD_DENORM_MODE_32] = denormal_mode(info->flush_f32_denormals),
      [KD_DENORM_MODE_16_64] = denormal_mode(info->flush_f64_denormals),
      [KD_DX10_CLAMP] = !info->no_dx10_clamp,
      [KD_IEEE_MODE] = !info->no_ieee_mode,
      [KD_WGP_MODE] = !gt_has_feature(st, FEATURE_CUMODE),
      [KD_MEMORY_ORDERED] = 1,
      [KD_FORWARD_PROGRESS] = 1,
      [KD_ARCHITECTED_SCRATCH] = info->scratch_bytes || info->has_dynamic_stack,
      [KD_DYNAMIC_STACK] = info->has_dynamic_stack,
      [KD_WAVE32] = st->wave_size == 32,
  }};
  describe_registers(st, info, descriptor.field);
  for (DescriptorField field = 0; field < NUM_DESCRIPTOR_FIELDS; field++) {
    if (!has_field(st, field))
      descriptor.field[field] = 0;
  }
  return descriptor;
}

void gt_mc_encode_descriptor(const KernelDescriptor *descriptor, uint8_t bytes[DESCRIPTOR_BYTES]) {
  uint32_t words[DESCRIPTOR_BYTES / 4] = {0};
  for (DescriptorField field = 0; field < NUM_DESCRIPTOR_FIELDS; field++)
    words[fields[field].offset / 4] |= descriptor->field[field] << fields[field].shift;
  memcpy(bytes, words, sizeof words);
}

uint32_t gt_mc_program_setting(const gputd_subtarget *st, const McKernel *kernel, unsigned index) {
  enum { LDS_SIZE_SHIFT = 15 };
  static const uint8_t members[] = {KD_VGPR_BLOCKS, KD_USER_SGPRS, KD_ACCUM_OFFSET};
  if (index >= COUNT_OF(members))
    return 0;
  KernelDescriptor descriptor = gt_mc_describe_kernel(st, &kernel->info, kernel->code.bytes);
  uint32_t word = 0;
  for (DescriptorField field = 0; field < NUM_DESCRIPTOR_FIELDS; field++)
    if (fields[field].offset == fields[members[index]].offset)
      word |= descriptor.field[field] << fields[field].shift;
  if (members[index] != KD_USER_SGPRS)
    return word;
  unsigned granule = counts_lds_in_half_granules(st) ? st->lds_granule / 2 : st->lds_granule;
  return word | (uint32_t)divide_up(kernel->info.lds_bytes, granule) << LDS_SIZE_SHIFT;
}

KernelDescriptor gt_mc_decode_descriptor(const gputd_subtarget *st,
                                         const uint8_t bytes[DESCRIPTOR_BYTES]) {
  uint32_t words[DESCRIPTOR_BYTES / 4];
  memcpy(words, bytes, sizeof words);
  KernelDescriptor descriptor = {0};
  for (DescriptorField field = 0; field < NUM_DESCRIPTOR_FIELDS; field++) {
    const FieldPlace *desc = &fields[field];
    if (has_field(st, field))
      descriptor.field[field] = words[desc->offset / 4] >> desc->shift & low_mask(desc->bits);
  }
  return descriptor;
}

static void print_directive(Text *out, const char *name, unsigned value) {
  gt_text_format(out, "\t\t.amdhsa_%s %u\n", name, value);
}

/* What the assembler computes the granule counts from. */
static void print_registers(Text *out, const gputd_subtarget *st, const KernelInfo *info,
                            const KernelDescriptor *descriptor) {
  print_directive(out, "next_free_vgpr", gt_mc_total_vgprs(st, info));
  /* Where there is no flat addressing, the assembler cannot be told to reserve nothing for it. */
  bool has_flat = gt_has_feature(st, FEATURE_FLAT_ADDRESS_SPACE);
  unsigned reserved = gputd_get_num_extra_sgprs(
      st, info->uses_vcc, info->uses_flat_scratch || !has_flat, gt_xnack_may_be_on(st));
  print_directive(out, "next_free_sgpr", MAX(gt_mc_total_sgprs(st, info), reserved) - reserved);
  if (has_field(st, KD_ACCUM_OFFSET))
    print_directive(out, "accum_offset",
                    (descriptor->field[KD_ACCUM_OFFSET] + 1) * AGPR_OFFSET_GRANULE);
  print_directive(out, "reserve_vcc", info->uses_vcc);
  if (has_flat && has_field(st, KD_FLAT_SCRATCH_INIT))
    print_directive(out, "reserve_flat_scratch", info->uses_flat_scratch);
}

void gt_mc_print_descriptor(Text *out, const gputd_subtarget *st, const KernelInfo *info,
                            uint32_t code_bytes) {
  KernelDescriptor descriptor = gt_mc_describe_kernel(st, info, code_bytes);
  for (DescriptorField field = 0; field < NUM_DESCRIPTOR_FIELDS; field++) {
    if (fields[field].directive && has_field(st, field) &&
        !(field == KD_DYNAMIC_STACK && info->is_version_4))
      print_directive(out, fields[field].directive, descriptor.field[field]);
  }
  print_registers(out, st, info, &descriptor);
}
