/* Image intrinsics have whole descriptors. An instruction of these families takes one
 * dword for the image and one for the sampler, and knows a single level of detail. */
#include "backend/simt/select/select.h"
#include "ir/emit.h"
#include "ir/intrinsics.h"

/* Where an intrinsic has each of its operands. */
typedef struct ImageOperands {
  IntrinsicOperand data, mask, coordinates, image, sampler, unnormalized;
} ImageOperands;

static ImageOperands operands_of(const Function *fn, const Inst *inst) {
  ImageOperands found = {0};
  for (IntrinsicOperand o = {0}; gt_next_intrinsic_operand(fn, inst, &o);) {
    bool is_offset = o.letter == 'O' || o.letter == 'o';
    if (is_offset && !is_number(fn, use_of(inst, o.first), 0))
      gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "the model of %s has no offsets for '%s'",
                 fn->st->name, gt_intrinsic_names[inst->intrinsic]);
    if (o.letter == 'D' || o.letter == 'd')
      found.data = o;
    else if (o.letter == '4')
      found.mask = o;
    else if (o.letter == 'A' || o.letter == 'I')
      found.coordinates = o;
    else if (o.letter == 'R' || o.letter == 'B')
      found.image = o;
    else if (o.letter == 'P')
      found.sampler = o;
    else if (o.letter == 'u')
      found.unnormalized = o;
  }
  return found;
}

/* Descriptors */

static Value sampler_dword(Emitter *e, const Inst *inst, const ImageOperands *operands) {
  enum { UNNORMALIZED = 1 << 15 };
  static const uint32_t masks[] = SAMPLER_BITS;
  bool is_unnormalized = !is_number(e->fn, use_of(inst, operands->unnormalized.first), 0);
  Value sampler = dword(e, is_unnormalized ? UNNORMALIZED : 0);
  for (unsigned i = 0; i < COUNT_OF(masks); i++) {
    Value word = rewritten(e, use_of(inst, operands->sampler.first + i));
    sampler = op2(e, OP_OR, sampler, op2k(e, OP_AND, word, masks[i]));
  }
  return sampler;
}

static void keep_first(Inst *inst, IntrinsicOperand operand) {
  for (unsigned i = 1; i < operand.count; i++)
    uses_of(inst)[operand.first + i].value = undefined(32);
}

static void shorten_descriptors(Emitter *e, Inst *inst) {
  if (inst->op == OP_INTRINSIC) {
    ImageOperands operands = operands_of(e->fn, inst);
    if (operands.sampler.count)
      uses_of(inst)[operands.sampler.first].value = sampler_dword(e, inst, &operands);
    keep_first(inst, operands.sampler);
    keep_first(inst, operands.image);
  }
  gt_keep(e, inst);
}

static bool has_images(const Function *fn) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      if (inst->op == OP_INTRINSIC)
        return true;
  return false;
}

void gt_shorten_descriptors(Function *fn, Arena *scratch) {
  if (has_images(fn))
    gt_rewrite(&(Emitter){.fn = fn, .scratch = scratch}, shorten_descriptors);
}

/* Selection */

static Operation operation_for(const Inst *inst, const ImageOperands *operands) {
  if (intrinsic_has(inst->intrinsic, ASKS_SIZE))
    return DO_IMAGE_SIZE;
  if (operands->sampler.count)
    return DO_IMAGE_SAMPLE;
  return operands->data.count ? DO_IMAGE_STORE : DO_IMAGE_LOAD;
}

static Operand dword_at(const Selector *s, const Inst *inst, unsigned index) {
  return gt_half_of(s, use_of(inst, index), 0);
}

/* Leaves out the level, which comes last. An image has only one, and a sampler clamps to it. */
static unsigned count_coordinates(const Function *fn, const Inst *inst,
                                  const ImageOperands *operands) {
  unsigned count = operands->coordinates.count;
  if (!intrinsic_has(inst->intrinsic, TAKES_LEVEL))
    return count;
  Value level = use_of(inst, operands->coordinates.first + count - 1);
  if (!operands->sampler.count && !is_number(fn, level, 0))
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "the model of %s has only level 0 for '%s'",
               fn->st->name, gt_intrinsic_names[inst->intrinsic]);
  return count - 1;
}

/* The operands from `first` on are the channels in `mask`. The others are stored as 0. */
static Operand texel_to_store(Selector *s, const Inst *inst, unsigned first, unsigned mask) {
  Operand channels[CHANNELS];
  for (unsigned i = 0; i < CHANNELS; i++)
    channels[i] = mask >> i & 1 ? dword_at(s, inst, first++) : number(s, 0);
  return gt_tuple_of(s, channels, CHANNELS);
}

void gt_select_image(Selector *s, const Inst *inst) {
  ImageOperands operands = operands_of(s->fn, inst);
  unsigned count = count_coordinates(s->fn, inst, &operands), num_sources = 0;
  uint64_t mask = operands.mask.count ? constant_value(s->fn, use_of(inst, operands.mask.first))
                                      : low_mask(inst->num_defs ? CHANNELS : operands.data.count);
  Operand coordinates[CHANNELS], sources[MAX_SOURCES] = {{0}};
  assert(count <= COUNT_OF(coordinates));
  for (unsigned i = 0; i < count; i++)
    coordinates[i] = dword_at(s, inst, operands.coordinates.first + i);
  if (count)
    sources[num_sources++] = gt_tuple_of(s, coordinates, count);
  sources[num_sources++] = dword_at(s, inst, operands.image.first);
  if (operands.sampler.count)
    sources[num_sources] = dword_at(s, inst, operands.sampler.first);
  if (operands.data.count)
    sources[num_sources] = texel_to_store(s, inst, operands.data.first, (unsigned)mask);

  Request request = {operation_for(inst, &operands), MEMORY_GLOBAL, (uint8_t)(4 * count), false};
  const Pattern *pattern = gt_fit_sources(s, request, sources);
  if (!pattern)
    gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED, "%s has no instruction for '%s'", s->fn->st->name,
               gt_intrinsic_names[inst->intrinsic]);
  Inst *access = gt_append_operation(s, request.operation, pattern->result_dwords, sources);
  access->flags = inst->flags;
  access->space = GPUTD_SPACE_GLOBAL;
  access->bytes = request.bytes;
  FOR_EACH_DEF (def, inst) {
    s->halves[def->value][0] =
        mask ? slice_of(*defs_of(access), count_trailing_zeros(mask), 1) : undefined_operand(1);
    mask &= mask - 1;
  }
}
