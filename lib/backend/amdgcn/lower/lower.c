/* Replaces the pseudo operations of allocated code by machine instructions, and edges by branches.
 * Afterwards operands are plain registers, and only inline assembly and PSEUDO_DRAIN are left. */
#include "backend/amdgcn/lower/lower.h"

#include "target/properties.h"

/* The condition code */

/* Whether `inst` leaves in SCC what comparing a with b would. */
static bool computes_condition(const Function *fn, const Inst *inst, unsigned opcode, Operand a,
                               Operand b) {
  if (is_opcode(inst, opcode))
    return is_same(uses_of(inst)[0], a) && is_same(uses_of(inst)[1], b);
  bool tests_for_zero =
      (opcode == AMD_s_cmp_lg_u32 || opcode == AMD_s_cmp_lg_u64) && is_number(fn, b.value, 0);
  return tests_for_zero && (inst_desc(inst)->flags & INST_TESTS_RESULT) &&
         is_same(*defs_of(inst), a);
}

static bool scc_already_holds(const Lowerer *l, unsigned opcode, Operand a, Operand b) {
  enum { LOOK_BACK = 12 };
  const InstList *insts = &block_at(l->fn, l->block)->insts;
  for (uint32_t i = insts->count; i-- > 0 && i + LOOK_BACK >= insts->count;) {
    const Inst *inst = insts->items[i];
    if (leaves_function(inst) || is_assembly(inst))
      return false;
    if (is_machine_op(inst->op) && (inst_desc(inst)->flags & INST_WRITES_SCC))
      return computes_condition(l->fn, inst, opcode, a, b);
    FOR_EACH_DEF (def, inst)
      if (overlaps(*def, a) || overlaps(*def, b))
        return false;
  }
  return false;
}

static void put_comparison(Lowerer *l, const Inst *inst) {
  unsigned opcode = opcode_of(payload_of(inst)->test);
  if (!scc_already_holds(l, opcode, uses_of(inst)[0], uses_of(inst)[1]))
    put(l, opcode, (Operand){0}, uses_of(inst), 2);
}

/* Scalar arithmetic */

/* The low half is written before the high operands are read, and may be one of them. */
static void lower_sum_64(Lowerer *l, const Inst *inst) {
  bool adds = inst->op == PSEUDO_SCALAR_ADD64;
  unsigned first = adds ? AMD_s_add_u32 : AMD_s_sub_u32;
  unsigned second = adds ? AMD_s_addc_u32 : AMD_s_subb_u32;
  const Operand *use = uses_of(inst);
  Operand low = physical(defs_of(inst)->reg, 1), high = physical(low.reg + 1U, 1);
  if (!overlaps(low, use[2]) && !overlaps(low, use[3])) {
    PUT(l, first, low, use[0], use[1]);
    PUT(l, second, high, use[2], use[3]);
  } else if (!overlaps(high, use[0]) && !overlaps(high, use[1])) {
    PUT(l, first, high, use[2], use[3]);
    PUT(l, first, low, use[0], use[1]);
    PUT(l, second, high, high, immediate(l->fn, 1, 0));
  } else {
    /* Each half holds an operand of the other, so the low sum waits elsewhere. */
    Operand spare = physical(l->temporary, 1);
    PUT(l, first, spare, use[0], use[1]);
    PUT(l, second, high, use[2], use[3]);
    gt_put_move(l, low, spare);
    release_temporary(l);
  }
}

static Operand relocated(Value symbol, unsigned relocation) {
  return (Operand){.value = symbol_reference(symbol_index(symbol), relocation), .dwords = 1};
}

static void lower_address(Lowerer *l, const Inst *inst) {
  Operand low = physical(defs_of(inst)->reg, 1), high = physical(low.reg + 1U, 1);
  put(l, AMD_s_getpc_b64, *defs_of(inst), NULL, 0);
  if (getpc_extends_with_zeros(l->fn->st))
    PUT(l, AMD_s_sext_i32_i16, high, high);
  PUT(l, AMD_s_add_u32, low, low, relocated(use_of(inst, 0), RELOCATION_LOW));
  PUT(l, AMD_s_addc_u32, high, high, relocated(use_of(inst, 0), RELOCATION_HIGH));
}

/* The move goes on naming the whole tuple until it is encoded, so that waits and hazards count
 * with every register that it may reach. */
static void lower_indexed(Lowerer *l, const Inst *inst) {
  enum { INDEXES_SOURCE = 1, INDEXES_RESULT = 8 };
  bool writes = inst->op == PSEUDO_WRITE_INDEXED;
  Operand index = uses_of(inst)[0], source = uses_of(inst)[1];
  if (has_opcode(l->fn, AMD_v_movrels_b32)) {
    unsigned last = (writes ? *defs_of(inst) : source).dwords - 1U;
    PUT(l, AMD_s_min_u32, physical(REG_M0, 1), index, immediate(l->fn, 1, last));
    PUT(l, writes ? AMD_v_movreld_b32 : AMD_v_movrels_b32, *defs_of(inst), source);
  } else {
    payload_of(PUT(l, AMD_s_set_gpr_idx_on, (Operand){0}, index))->immediate =
        writes ? INDEXES_RESULT : INDEXES_SOURCE;
    PUT(l, AMD_v_mov_b32, *defs_of(inst), source);
    put(l, AMD_s_set_gpr_idx_off, (Operand){0}, NULL, 0);
  }
  gt_put_lds_bound(l);
}

/* Control flow */

static void put_branch(Lowerer *l, unsigned opcode, unsigned successor) {
  const IndexList *succs = &block_at(l->fn, l->block)->succs[WAVE];
  assert(successor < succs->count);
  uint32_t target = succs->items[successor];
  payload_of(put(l, opcode, (Operand){0}, NULL, 0))->target = target;
}

/* With the copies of its back edge before its branch, a loop needs no second jump. No copy
 * changes SCC, and once the lanes that leave are off, no vector copy can harm them. */
static void hoist_back_edge(Lowerer *l, bool only_repeating_lanes) {
  assert(block_at(l->fn, l->block)->succs[WAVE].items[0] == l->block + 1);
  Block *back = block_at(l->fn, l->block + 1);
  if (back->succs[WAVE].count != 1 || back->succs[WAVE].items[0] > l->block)
    return;
  FOR_EACH_INST (inst, back->insts) {
    Inst *copy = inst;
    strip_operands(copy);
    if (copy->op != OP_COPY ||
        !(copy->may_precede_branch || (only_repeating_lanes && defs_of(copy)->reg >= REG_VGPR0)))
      return;
  }
  FOR_EACH_INST (inst, back->insts)
    gt_lower_copy(l, inst);
  back->insts.count = 0;
}

/* For PSEUDO_IF and PSEUDO_REPEAT. Right after the lanes are saved, an s_and_saveexec does both. */
static void keep_lanes(Lowerer *l, const Inst *inst) {
  Function *fn = l->fn;
  const InstList *insts = &block_at(fn, l->block)->insts;
  Inst *last = insts->count ? LIST_LAST(*insts) : NULL;
  bool is_inverted = payload_of(inst)->is_inverted;
  unsigned fused = is_inverted ? BY_WAVE(fn, s_and_not0_saveexec) : BY_WAVE(fn, s_and_saveexec);
  if (last && is_opcode(last, BY_WAVE(fn, s_mov)) && is_same(*uses_of(last), exec_mask(fn)) &&
      !overlaps(*defs_of(last), *uses_of(inst)) && has_opcode(fn, fused)) {
    last->op = (uint16_t)machine_op(fused);
    *uses_of(last) = *uses_of(inst);
  } else {
    PUT(l, is_inverted ? BY_WAVE(fn, s_and_not1) : BY_WAVE(fn, s_and), exec_mask(fn), exec_mask(fn),
        *uses_of(inst));
  }
  hoist_back_edge(l, true);
  put_branch(l, AMD_s_cbranch_execz, 1);
}

/* The chips whose VCCZ can be stale have no 64-bit comparison, and so never test VCC this way. */
static void lower_scalar_branch(Lowerer *l, const Inst *inst) {
  const Function *fn = l->fn;
  bool tests_vcc = opcode_of(payload_of(inst)->test) ==
                       (mask_dwords(fn) == 1 ? AMD_s_cmp_lg_u32 : AMD_s_cmp_lg_u64) &&
                   is_same(*uses_of(inst), physical(REG_VCC, mask_dwords(fn))) &&
                   is_number(fn, use_of(inst, 1), 0);
  if (!tests_vcc)
    put_comparison(l, inst);
  hoist_back_edge(l, false);
  put_branch(l, tests_vcc ? AMD_s_cbranch_vccz : AMD_s_cbranch_scc0, 1);
}

static void lower_control(Lowerer *l, const Inst *inst) {
  Function *fn = l->fn;
  switch (inst->op) {
  case PSEUDO_SCALAR_BRANCH:
    lower_scalar_branch(l, inst);
    return;
  case PSEUDO_ELSE:
    PUT(l, BY_WAVE(fn, s_and_not1), exec_mask(fn), *uses_of(inst), exec_mask(fn));
    put_branch(l, AMD_s_cbranch_execz, 1);
    return;
  case PSEUDO_SAVE_LANES:
    PUT(l, BY_WAVE(fn, s_mov), *defs_of(inst), exec_mask(fn));
    return;
  case PSEUDO_RESTORE_LANES:
    PUT(l, BY_WAVE(fn, s_mov), exec_mask(fn), *uses_of(inst));
    return;
  default:
    assert(inst->op == PSEUDO_IF || inst->op == PSEUDO_REPEAT);
    keep_lanes(l, inst);
  }
}

/* Machine instructions */

static bool is_literal(const Function *fn, Operand operand) {
  return operand.dwords == 1 && immediate_kind(fn, operand, TYPE_F32) == IMMEDIATE_LITERAL;
}

/* The short forms of a multiply-add are also those that can issue in pairs. */
static void shorten_multiply_add(const Function *fn, Inst *inst) {
  ShortForms forms = gt_short_forms(fn, inst->op);
  Operand *use = uses_of(inst);
  if (!forms.accumulating || payload_of(inst)->modifiers ||
      ((use[0].flags | use[1].flags | use[2].flags) & OPERAND_MODIFIERS))
    return;
  if (use[1].reg < REG_VGPR0)
    swap_operands(&use[0], &use[1]);
  if (use[1].reg < REG_VGPR0)
    return;
  if (is_same(use[2], *defs_of(inst))) {
    inst->op = (uint16_t)machine_op(forms.accumulating);
  } else if (is_literal(fn, use[2]) && use[0].reg >= REG_VGPR0 &&
             has_opcode(fn, forms.literal_addend)) {
    inst->op = (uint16_t)machine_op(forms.literal_addend);
  } else if (is_literal(fn, use[0]) && use[2].reg >= REG_VGPR0 &&
             has_opcode(fn, forms.literal_factor)) {
    swap_operands(&use[0], &use[1]);
    inst->op = (uint16_t)machine_op(forms.literal_factor);
  }
}

/* Where MFMA sums only in AGPRs and the pass "agprs" has not run, the sum visits the first ones. */
static void sum_in_agprs(Lowerer *l, Inst *inst) {
  Operand sum = *defs_of(inst), agprs = physical(REG_AGPR0, sum.dwords);
  if (l->fn->num_classes > CLASS_AGPR)
    gt_fail_in(l->fn, GPUTD_ERROR_INVALID,
               "once some values are in AGPRs, every MFMA's sum must be");
  gt_put_move(l, agprs, sum);
  *defs_of(inst) = uses_of(inst)[2] = agprs;
  append_inst(l->fn, l->block, inst);
  gt_put_move(l, sum, agprs);
}

static void lower_machine_instruction(Lowerer *l, Inst *inst) {
  if (is_opcode(inst, AMD_s_trap)) {
    gt_lower_trap(l, inst);
    return;
  }
  if (inst_desc(inst)->kind == KIND_SHIFT_64 && misreads_shift_in_last_vgpr(l->fn->st)) {
    gt_lower_shift_64(l, inst);
    return;
  }
  if (gt_lower_intrinsic(l, inst))
    return;
  if (inst_desc(inst)->kind == KIND_MFMA && defs_of(inst)->reg < REG_AGPR0 &&
      !mfma_sums_in_any_register(l->fn->st)) {
    sum_in_agprs(l, inst);
    return;
  }
  if (inst_desc(inst)->kind == KIND_DIV_FMAS) {
    Operand vcc = physical(REG_VCC, mask_dwords(l->fn));
    if (!is_same(uses_of(inst)[3], vcc))
      gt_put_move(l, vcc, uses_of(inst)[3]);
    uses_of(inst)[3] = vcc;
  }
  shorten_multiply_add(l->fn, inst);
  append_inst(l->fn, l->block, inst);
}

static void lower_instruction(Lowerer *l, Inst *inst) {
  l->fn->location = inst->location;
  strip_operands(inst);
  switch (inst->op) {
  case OP_ENTRY:
  case PSEUDO_RECEIVE:
  case PSEUDO_DIRECTIVE:
    return;
  case PSEUDO_SET_LANES:
    gt_lower_set_lanes(l, inst);
    return;
  case PSEUDO_CALL:
  case PSEUDO_TAIL_CALL:
  case PSEUDO_RETURN:
  case PSEUDO_READ_STACK:
  case PSEUDO_GROW_STACK:
    gt_lower_call(l, inst);
    return;
  case PSEUDO_ASSEMBLY:
  case PSEUDO_PINNED_ASSEMBLY:
    gt_lower_assembly(l, inst);
    return;
  case OP_COPY:
  case OP_COLLECT:
  case OP_SPLIT:
    gt_lower_copy(l, inst);
    return;
  case OP_SPILL:
  case OP_RELOAD:
    gt_lower_spill(l, inst);
    return;
  case PSEUDO_SCALAR_SELECT:
    put_comparison(l, inst);
    put(l, defs_of(inst)->dwords == 1 ? AMD_s_cselect_b32 : AMD_s_cselect_b64, *defs_of(inst),
        uses_of(inst) + 2, 2);
    return;
  case PSEUDO_SCALAR_ADD64:
  case PSEUDO_SCALAR_SUB64:
    lower_sum_64(l, inst);
    return;
  case PSEUDO_ADDRESS_OF:
    lower_address(l, inst);
    return;
  case PSEUDO_READ_INDEXED:
  case PSEUDO_WRITE_INDEXED:
    lower_indexed(l, inst);
    return;
  case PSEUDO_DPP_MOVE:
    become_dpp_move(inst);
    append_inst(l->fn, l->block, inst);
    return;
  case PSEUDO_DRAIN:
    append_inst(l->fn, l->block, inst);
    return;
  default:
    if (is_machine_op(inst->op))
      lower_machine_instruction(l, inst);
    else
      lower_control(l, inst);
  }
}

/* The size of scratch is final only once the spills have their slots. */
static void check_scratch_size(const Function *fn) {
  uint32_t bytes = fn->code.info.scratch_bytes, limit = gt_max_scratch_bytes(fn->st);
  if (bytes > limit)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT,
               "it needs %u bytes of private memory, and a lane of %s has %u", bytes, fn->st->name,
               limit);
}

/* With precise-memory, a fault must arrive before the next instruction starts. */
static void drain_every_access(Function *fn, uint32_t block) {
  InstList insts = take_insts(fn, block);
  FOR_EACH_INST (inst, insts) {
    const InstDesc *desc = inst_desc(inst);
    append_inst(fn, block, inst);
    if (desc ? desc->unit == UNIT_VMEM || desc->unit == UNIT_SMEM || desc->unit == UNIT_LDS
             : is_assembly(inst)) {
      Inst *drain = new_inst(fn, PSEUDO_DRAIN, 0, 0);
      payload_of(drain)->counters = ALL_COUNTERS;
      append_inst(fn, block, drain);
    }
  }
}

void gt_lower(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_ALLOCATED);
  gt_protect_inactive_lanes(fn);
  gt_keep_slots_in_agprs(fn);
  Lowerer l = {.fn = fn, .copy = NEW_UNINITIALIZED(scratch, ParallelCopy, 1)};
  memset(l.copy, 0, offsetof(ParallelCopy, targets));
  l.copy->num_targets = 0;
  gt_plan_frame(&l, scratch);
  check_scratch_size(fn);
  for (; l.block < fn->blocks.count; l.block++) {
    const IndexList *succs = &block_at(fn, l.block)->succs[WAVE];
    InstList insts = take_insts(fn, l.block);
    l.spill_base = -1;
    fn->location = 0;
    if (l.block == 0)
      (fn->is_kernel ? gt_put_kernel_prologue : gt_put_function_prologue)(&l);
    FOR_EACH_INST (inst, insts)
      lower_instruction(&l, inst);
    fn->location = 0;
    if (gt_has_feature(fn->st, FEATURE_PRECISE_MEMORY))
      drain_every_access(fn, l.block);
    if (!succs->count && fn->is_kernel)
      put(&l, AMD_s_endpgm, (Operand){0}, NULL, 0);
    else if (succs->count && succs->items[0] != l.block + 1)
      put_branch(&l, AMD_s_branch, 0);
  }
  gt_link_branches(fn);
}
