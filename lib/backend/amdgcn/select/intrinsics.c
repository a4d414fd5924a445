/* Selects the rows of td/amdgcn/intrinsics.def. */
#include "backend/amdgcn/select/intrinsics.h"

#include "target/properties.h"

const Selection gt_selections[NUM_INTRINSICS] = {
    {.opcode = AMD_INVALID},
#define INTRINSIC(name, instruction, operands, traits, ...)                                        \
  {.opcode = AMD_##instruction, __VA_ARGS__},
#include "td/amdgcn/intrinsics.def"
#undef INTRINSIC
};

unsigned gt_intrinsic_opcode(const gputd_subtarget *st, gputd_intrinsic intrinsic) {
  const Selection *row = &gt_selections[intrinsic];
  if (row->needs && !gt_has_feature(st, row->needs))
    return AMD_INVALID;
  if (gt_mc_has_opcode(st, row->opcode))
    return row->opcode;
  return gt_mc_has_opcode(st, row->fallback) ? row->fallback : AMD_INVALID;
}

bool gt_amdgcn_has_intrinsic(const gputd_subtarget *st, gputd_intrinsic intrinsic) {
  return gt_intrinsic_opcode(st, intrinsic) != AMD_INVALID;
}

/* A second result, or a flag in SCC, is one more dword. */
unsigned gt_amdgcn_intrinsic_dwords(const gputd_subtarget *st, gputd_intrinsic intrinsic,
                                    int source) {
  const Selection *row = &gt_selections[intrinsic];
  const InstDesc *desc = &gt_inst_descs[row->opcode];
  if (source != INTRINSIC_RESULT)
    return gt_mc_type_dwords(st, desc->uses[source]);
  bool has_more = desc->defs[1] || row->opcode == AMD_s_barrier_signal_isfirst;
  return gt_mc_type_dwords(st, desc->defs[0]) + has_more;
}

/* Arithmetic */

static Operand select_alu(Selector *s, Draft *draft) {
  if (!is_absent(draft->last))
    draft->sources[draft->num_sources++] = draft->last;
  Inst *inst = gt_alu_inst(s, draft->opcode, draft->sources, draft->num_sources, draft->flags);
  /* One conversion names both a byte of its source and a word of its result. */
  if (draft->num_constants)
    payload_of(inst)->immediate = (int32_t)(draft->constants[0] | draft->constants[1] << 2);
  return *defs_of(inst);
}

static Operand select_plain(Selector *s, const Inst *inst) {
  const InstDesc *desc = &gt_inst_descs[selection_of(inst)->opcode];
  if (is_image_intrinsic(inst->intrinsic))
    return gt_select_image_access(s, inst);
  if ((desc->flags & INST_SCALAR_RESULT) && !is_vector(s, gt_source(s, use_of(inst, 0))))
    return gt_source(s, use_of(inst, 0));
  Draft draft = gt_read_operands(s, inst);
  if (has_letter(inst->intrinsic, 'v') || has_letter(inst->intrinsic, 'm'))
    return select_alu(s, &draft);
  if (gt_needs_queue(s->in, inst))
    draft.last = s->inputs[INPUT_QUEUE_PTR];
  if (desc->imm_syntax && (desc->flags & INST_SIGNED))
    draft.constants[0] = (uint32_t)sign_extend(draft.constants[0], 16);
  if (desc->kind == KIND_MESSAGE && inst->num_defs)
    draft.constants[0] &= UINT8_MAX;
  if (inst->space)
    draft.constants[0] = 0; /* It only says whether the access is volatile. */
  Inst *machine = gt_append_draft(
      s, &draft, machine_op(draft.opcode),
      intrinsic_has(inst->intrinsic, SCALAR_RESULT) ? CLASS_SGPR : CLASS_VGPR, inst->num_defs);
  if (inst->num_defs)
    copy_memory_facts(machine, inst);
  /* As a volatile access, it keeps its place among the others. */
  if (machine->flags && !machine->space)
    machine->space = GPUTD_SPACE_GLOBAL;
  if (desc->kind == KIND_WMMA && draft.constants[0])
    require_form(s, inst, machine);
  return inst->num_defs ? *defs_of(machine) : (Operand){0};
}

/* (numerator, denominator, whether to scale the numerator) */
static Operand select_div_scale(Selector *s, const Inst *inst) {
  Draft draft = gt_read_operands(s, inst);
  Operand numerator = draft.sources[0], denominator = draft.sources[1];
  Inst *scale = gt_alu_inst(
      s, draft.opcode,
      OPERANDS(draft.constants[0] ? numerator : denominator, denominator, numerator), 0);
  gt_locate_dwords(s, inst, 0, *defs_of(scale));
  gt_locate_dwords(s, inst, inst->num_defs - 1U,
                   ALU(s, AMD_v_cndmask_b32, number(s, 0), number(s, 1), defs_of(scale)[1]));
  return (Operand){0};
}

/* The sum stays the last operand until lowering. As in LLVM, two scales of 0 mean none at all. */
static Operand select_scaled_mfma(Selector *s, const Inst *inst) {
  enum { INPUT_DWORDS = 8, A_ELEMENTS = 0, B_ELEMENTS, A_BYTE, A_SCALE, B_BYTE, B_SCALE };
  static const uint8_t dwords_for_elements[8] = {8, 8, 6, 6, 4};
  unsigned sum = 2 * INPUT_DWORDS, rest = sum + inst->num_defs;
  Draft draft = {.opcode = selection_of(inst)->opcode};
  for (unsigned i = 0; i < 2; i++) {
    unsigned dwords = dwords_for_elements[constant_at(s, inst, rest + A_ELEMENTS + i)];
    if (!dwords)
      gt_refuse_intrinsic(s, inst, "has a constant operand");
    draft.sources[draft.num_sources++] =
        gt_operand_tuple(s, CLASS_VGPR, inst, i * INPUT_DWORDS, dwords);
  }
  draft.constants[0] = constant_at(s, inst, rest + A_ELEMENTS);
  draft.constants[2] = constant_at(s, inst, rest + B_ELEMENTS);
  if (is_number(s->in, use_of(inst, rest + A_SCALE), 0) &&
      is_number(s->in, use_of(inst, rest + B_SCALE), 0)) {
    draft.opcode = selection_of(inst)->fallback;
  } else {
    draft.constants[1] = constant_at(s, inst, rest + A_BYTE) | constant_at(s, inst, rest + B_BYTE)
                                                                   << 2;
    draft.sources[draft.num_sources++] = gt_operand_tuple(s, CLASS_VGPR, inst, rest + A_SCALE, 1);
    draft.sources[draft.num_sources++] = gt_operand_tuple(s, CLASS_VGPR, inst, rest + B_SCALE, 1);
  }
  draft.last = gt_copy(s, CLASS_VGPR, gt_operand_tuple(s, CLASS_VGPR, inst, sum, inst->num_defs));
  return *defs_of(gt_append_draft(s, &draft, machine_op(draft.opcode), CLASS_VGPR, inst->num_defs));
}

/* Across lanes */

static Operand select_dpp(Selector *s, const Inst *inst) {
  Draft draft = gt_read_operands(s, inst);
  if (is_absent(draft.last))
    draft.last = gt_copy(s, CLASS_VGPR, draft.sources[0]);
  draft.extension = selection_of(inst)->form == INTRINSIC_DPP ? EXTENSION_DPP : EXTENSION_DPP8;
  /* As in llc, only four bits of a mask count. */
  draft.constants[1] &= 15;
  draft.constants[2] &= 15;
  Inst *move = gt_append_draft(s, &draft, PSEUDO_DPP_MOVE, CLASS_VGPR, 1);
  require_form(s, inst, move);
  return *defs_of(move);
}

static Operand select_ballot(Selector *s, const Inst *inst) {
  Function *fn = s->fn;
  Value value = use_of(inst, 0);
  const Inst *choice = defined_by(s->in, value, OP_SELECT);
  if (choice && is_number(s->in, use_of(choice, 1), 1) && is_number(s->in, use_of(choice, 2), 0))
    return gt_active_mask(s, use_of(choice, 0));
  if (is_number(s->in, value, 1))
    return ALU(s, BY_WAVE(fn, s_mov), exec_mask(fn));
  return ALU(s, AMD_v_cmp_ne_u32, number(s, 0), gt_source(s, value));
}

/* Lowering copies the sources to the results, which the instruction then changes in place. */
static Operand select_two_results(Selector *s, const Inst *inst) {
  Draft draft = gt_read_operands(s, inst);
  Inst *swap = gt_alu_inst(s, draft.opcode, draft.sources, draft.num_sources, draft.flags);
  for (unsigned i = 0; i < 2; i++)
    gt_locate_dwords(s, inst, i, defs_of(swap)[i]);
  return (Operand){0};
}

/* Memory */

static Operand select_atomic(Selector *s, const Inst *inst) {
  Draft draft = gt_read_operands(s, inst);
  draft.num_sources = data_use(&gt_inst_descs[draft.opcode]);
  draft.last = gt_operand_tuple(s, CLASS_VGPR, inst, 2, inst->num_defs);
  draft.flags = MC_GLC;
  Inst *atomic = gt_append_draft(s, &draft, machine_op(draft.opcode), CLASS_VGPR, inst->num_defs);
  copy_memory_facts(atomic, inst);
  return *defs_of(atomic);
}

/* M0 has the resource's number in its upper half. The hardware needs a wait right afterwards. */
static Operand select_gws(Selector *s, const Inst *inst) {
  Draft draft = gt_read_operands(s, inst);
  draft.last = ALU(s, AMD_s_lshl_b32, draft.last, number(s, 16));
  gt_append_draft(s, &draft, machine_op(draft.opcode), CLASS_VGPR, 0);
  return (Operand){0};
}

static Operand select_wait(Selector *s, const Inst *inst) {
  gt_select_wait(s, selection_of(inst)->opcode, (uint16_t)constant_at(s, inst, 0));
  return (Operand){0};
}

/* The wave */

static Operand select_barrier(Selector *s, const Inst *inst) {
  Operand which = gt_source(s, use_of(inst, 0));
  if (is_vector(s, which) || immediate_kind(s->fn, which, TYPE_B32) != IMMEDIATE_INLINE)
    which = gt_operand_tuple(s, CLASS_SGPR, inst, 0, 1);
  Operand result = inst->num_defs ? new_register(s->fn, CLASS_SGPR, 1) : (Operand){0};
  Inst *machine = append(s, machine_op(selection_of(inst)->opcode), result, &which, 1);
  machine->flags = GPUTD_VOLATILE;
  machine->space = GPUTD_SPACE_GLOBAL;
  return result;
}

static Operand select_wave_id(Selector *s, const Inst *inst) {
  enum { HOLDER = REG_TTMP0 + 8, FIELD = 5 << 16 | 25 };
  return ALU(s, selection_of(inst)->opcode, physical(HOLDER, 1), number(s, FIELD));
}

static Operand select_local_size(Selector *s, const Inst *inst) {
  (void)inst;
  return number(s, s->fn->code.info.lds_bytes);
}

static Operand select_pin(Selector *s, const Inst *inst) {
  return gt_operand_tuple(s, CLASS_VGPR, inst, 0, 1);
}

static Operand select_directive(Selector *s, const Inst *inst) {
  uint32_t size = inst->num_uses > 1 ? constant_at(s, inst, 1) : 0;
  if (size || inst->num_uses == 1)
    payload_of(append(s, PSEUDO_DIRECTIVE, (Operand){0}, NULL, 0))->immediate =
        gt_encode_directive(constant_at(s, inst, 0), size);
  return (Operand){0};
}

bool gt_needs_queue(const Function *fn, const Inst *inst) {
  return inst->op == OP_INTRINSIC && selection_of(inst)->opcode == AMD_s_trap &&
         is_number(fn, use_of(inst, 0), TRAP_ABORT) && trap_takes_queue_address(fn->st);
}

void gt_select_intrinsic(Selector *s, const Inst *inst) {
  static Operand (*const selectors[NUM_INTRINSIC_FORMS])(Selector *s, const Inst *inst) = {
      [INTRINSIC_PLAIN] = select_plain,
      [INTRINSIC_ATOMIC] = select_atomic,
      [INTRINSIC_BALLOT] = select_ballot,
      [INTRINSIC_BARRIER] = select_barrier,
      [INTRINSIC_BUFFER] = gt_select_buffer,
      [INTRINSIC_DIRECTIVE] = select_directive,
      [INTRINSIC_DIV_SCALE] = select_div_scale,
      [INTRINSIC_DPP] = select_dpp,
      [INTRINSIC_DPP8] = select_dpp,
      [INTRINSIC_GWS] = select_gws,
      [INTRINSIC_LOCAL_SIZE] = select_local_size,
      [INTRINSIC_PIN] = select_pin,
      [INTRINSIC_SCALAR_BUFFER] = gt_select_scalar_buffer,
      [INTRINSIC_SCALED_MFMA] = select_scaled_mfma,
      [INTRINSIC_SET_INACTIVE] = gt_select_set_inactive,
      [INTRINSIC_TO_LDS] = gt_select_to_lds,
      [INTRINSIC_TWO_RESULTS] = select_two_results,
      [INTRINSIC_WAIT] = select_wait,
      [INTRINSIC_WAVE_ID] = select_wave_id,
      [INTRINSIC_WHOLE_WAVE] = gt_select_whole_wave};
  Operand result = selectors[selection_of(inst)->form](s, inst);
  gt_locate_dwords(s, inst, 0, result);
  for (unsigned i = result.dwords; i && i < inst->num_defs; i++)
    s->located[defs_of(inst)[i].value] = gt_source(s, undefined(32));
}
