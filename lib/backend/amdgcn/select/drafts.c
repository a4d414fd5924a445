/* Turns an intrinsic's operands into those of a machine instruction, by their letters. */
#include "backend/amdgcn/select/intrinsics.h"

#include "isa/amdgcn/encoding/encode.h"
#include "target/properties.h"

/* Images have as many coordinates as this, unless they are sampled in one of the special ways. */
enum { MOST_SCATTERED_COORDINATES = 4 };

static bool is_inline(const Selector *s, Operand operand, unsigned type) {
  return is_constant(operand.value) && immediate_kind(s->fn, operand, type) == IMMEDIATE_INLINE;
}

static Operand select_condition(Selector *s, Value value) {
  const Inst *choice = defined_by(s->in, value, OP_SELECT);
  if (choice && is_number(s->in, use_of(choice, 1), 1) && is_number(s->in, use_of(choice, 2), 0))
    return gt_source(s, use_of(choice, 0));
  return ALU(s, AMD_v_cmp_ne_u32, number(s, 0), gt_source(s, value));
}

static Operand select_local_address(Selector *s, Value address, Draft *draft) {
  const Inst *sum = defined_with_constant(s->in, address, OP_IADD);
  int64_t offset = sum ? signed_value(s->in, use_of(sum, 1)) : 0;
  if (offset > 0 && gt_mc_offset_fits(s->fn->st, draft->opcode, offset)) {
    draft->offset = (int32_t)offset;
    address = use_of(sum, 0);
  }
  return gt_in_class(s, CLASS_VGPR, gt_source(s, address));
}

static Operand select_source(Selector *s, const Inst *inst, const IntrinsicOperand *o,
                             Draft *draft) {
  unsigned type = gt_inst_descs[draft->opcode].uses[draft->num_sources];
  Value value = use_of(inst, o->first);
  Operand plain = gt_source(s, value);
  /* Chips disagree on what a constant means as a pair. */
  bool is_pair = type == TYPE_V2B16 || type == TYPE_V2F16 || type == TYPE_V2BF16;
  if (o->letter == 'v' && !(is_pair && is_constant(plain.value)))
    return plain;
  if (o->letter == 'S' && is_inline(s, plain, type))
    return plain;
  if (o->letter == 'm')
    return select_condition(s, value);
  if (o->letter == 'L')
    return select_local_address(s, value, draft);
  /* A pair is aligned. Lowering drops its second half. */
  bool is_lone = o->count == 1 && (o->letter == 'A' || selection_of(inst)->form == INTRINSIC_GWS);
  if (is_lone && image_address_is_even(s->fn->st))
    return gt_collect(s, CLASS_VGPR, OPERANDS(plain, gt_source(s, undefined(32))));
  bool is_scalar = o->letter == 'S' || o->letter == 's' || is_descriptor(o->letter);
  return gt_operand_tuple(s, is_scalar ? CLASS_SGPR : CLASS_VGPR, inst, o->first, o->count);
}

/* As in LLVM, a bit that the chip lacks is dropped. So is the one that says that a buffer is
 * swizzled, which only keeps LLVM from merging its accesses. */
unsigned gt_policy_modifiers(const gputd_subtarget *st, uint32_t policy) {
  unsigned modifiers = (policy & 1 ? MC_GLC : 0) | (policy & 2 ? MC_SLC : 0);
  if (accesses_take_dlc(st))
    modifiers |= policy & 4 ? MC_DLC : 0;
  if (accesses_take_scope(st))
    modifiers |= (policy & 8 ? MC_SCOPE_SE : 0) | (policy & 16 ? MC_SCOPE_DEVICE : 0);
  else if (accesses_take_sc1(st))
    modifiers |= policy & 16 ? MC_SC1 : 0;
  return modifiers;
}

static void add_constant(const Selector *s, Draft *draft, const IntrinsicOperand *o,
                         uint32_t value) {
  static const uint16_t flags[] = {
      ['b'] = MC_BOUND_CTRL, ['c'] = MC_CLAMP, ['f'] = MC_FETCH_INACTIVE, ['u'] = MC_UNNORMALIZED};
  unsigned letter = (unsigned char)o->letter;
  if (letter < COUNT_OF(flags) && flags[letter]) {
    draft->flags |= value ? flags[letter] : 0;
  } else if (letter == 'p') {
    draft->flags |= gt_policy_modifiers(s->fn->st, value);
  } else if (letter == 'n') {
    draft->next_is_signed = value;
  } else if (o->constant_bits) {
    assert(draft->num_constants < MAX_CONSTANTS);
    draft->constants[draft->num_constants++] = value;
  }
}

/* Coordinates that other instructions need too would have to be copied into a tuple. */
static bool should_scatter(const Selector *s, const Inst *inst, const IntrinsicOperand *o) {
  const gputd_subtarget *st = s->fn->st;
  if (o->letter != 'A' || o->count < 2 || o->count > MOST_SCATTERED_COORDINATES ||
      has_letter(inst->intrinsic, 'E') || !gt_has_feature(st, FEATURE_NSA_ENCODING) ||
      gt_has_feature(st, FEATURE_NSA_TO_VMEM_BUG))
    return false;
  for (unsigned i = 0; i < o->count; i++)
    if (is_variable(use_of(inst, o->first + i)) && s->num_uses[use_of(inst, o->first + i)] > 1)
      return true;
  return false;
}

static void scatter(Selector *s, const Inst *inst, Draft *draft, const IntrinsicOperand *o) {
  draft->sources[draft->num_sources++] = gt_operand_tuple(s, CLASS_VGPR, inst, o->first, 1);
  draft->num_scattered = o->count - 1;
  for (unsigned i = 0; i < draft->num_scattered; i++)
    draft->sources[FIRST_SCATTERED_USE + i] =
        gt_operand_tuple(s, CLASS_VGPR, inst, o->first + 1 + i, 1);
}

static void add_source(Selector *s, const Inst *inst, Draft *draft, const IntrinsicOperand *o) {
  Operand source = select_source(s, inst, o, draft);
  bool lacks_signed_form = draft->opcode == selection_of(inst)->fallback &&
                           (gt_inst_descs[draft->opcode].flags & INST_NEG_IS_SIGN);
  if (draft->next_is_signed || (lacks_signed_form && draft->num_sources < 2))
    source.flags |= OPERAND_NEG;
  draft->sources[draft->num_sources++] = source;
  draft->next_is_signed = false;
}

Draft gt_read_operands(Selector *s, const Inst *inst) {
  Draft draft = {.opcode = gt_intrinsic_opcode(s->fn->st, inst->intrinsic)};
  for (IntrinsicOperand o = {0}; gt_next_intrinsic_operand(s->in, inst, &o);) {
    if (o.is_constant)
      add_constant(s, &draft, &o, constant_at(s, inst, o.first));
    else if (o.letter == 'T')
      draft.last = gt_copy(s, CLASS_VGPR, gt_operand_tuple(s, CLASS_VGPR, inst, o.first, o.count));
    else if (o.letter == 'M')
      draft.last = gt_operand_tuple(s, CLASS_SGPR, inst, o.first, 1);
    else if (should_scatter(s, inst, &o))
      scatter(s, inst, &draft, &o);
    else if (o.letter != 'D' && o.letter != 'E')
      add_source(s, inst, &draft, &o);
  }
  return draft;
}

Inst *gt_append_draft(Selector *s, Draft *draft, unsigned op, RegClassId rc, unsigned dwords) {
  if (!is_absent(draft->last))
    draft->sources[draft->num_sources++] = draft->last;
  if (draft->num_scattered)
    draft->num_sources = FIRST_SCATTERED_USE + draft->num_scattered;
  Operand result = dwords ? new_register(s->fn, rc, dwords) : (Operand){0};
  Inst *inst = append(s, op, result, draft->sources, draft->num_sources);
  inst->offset = draft->offset;
  payload_of(inst)->modifiers = (uint16_t)draft->flags;
  payload_of(inst)->extension = draft->extension;
  gt_set_constants(inst, draft->constants);
  gt_store_high_half(s, inst);
  return inst;
}

/* Asks the encoder, on registers that suit any instruction. */
bool gt_has_form(const Selector *s, const Inst *inst) {
  Inst *probe = gt_new_inst_like(s->fn, inst, inst->num_defs, inst->num_uses);
  for (unsigned i = 0; i < inst->num_defs + inst->num_uses; i++) {
    Operand model = inst->operands[i];
    probe->operands[i] = is_absent(model)
                             ? model
                             : physical(is_vector(s, model) ? REG_VGPR0 : REG_SGPR0, model.dwords);
  }
  if (inst->op == PSEUDO_DPP_MOVE)
    become_dpp_move(probe);
  else if (inst_desc(inst)->space == SPACE_IMAGE && image_address_is_even(s->fn->st))
    gt_trim_image_address(s->fn, probe);
  McInst mc;
  gt_to_mc(s->fn, probe, &mc);
  return gt_mc_choose_format(s->fn->st, &mc);
}

void gt_refuse_intrinsic(const Selector *s, const Inst *intrinsic, const char *problem) {
  gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED, "the intrinsic '%s' %s that %s does not take",
             gt_intrinsic_names[intrinsic->intrinsic], problem, s->fn->st->name);
}
