/* Decides whether an instruction can take the fast path, and with which host's code. */
#include "sim/amdgcn/alu/alu.h"
#include "sim/amdgcn/alu/fast_path.h"

const HostCode *gt_choose_host_code(const gputd_sim_launch *launch) {
#ifdef GPUTD_HAVE_AVX2
  if (!launch->options[GPUTD_SIM_PORTABLE] && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return &gt_host_code_avx2;
#endif
  (void)launch;
  return &gt_host_code_portable;
}

static bool is_whole_type(unsigned type) {
  return type == TYPE_NONE || type == TYPE_B32 || type == TYPE_F32 || type == TYPE_B64 ||
         type == TYPE_F64 || type == TYPE_MASK;
}

/* Only FP32 is looked at for denormals. */
static bool suits(const Wave *wave, const InstDesc *row, unsigned type) {
  return is_whole_type(type) &&
         (type != TYPE_F64 || gt_denormal_mode(wave, row, type) == DENORMALS_KEPT);
}

static bool can_be_fast(const Wave *wave, const Op *op, const InstDesc *row) {
  const McInst *inst = &op->inst;
  bool suited = gt_semantics_of(inst->opcode) == gt_sim_lanes && !inst->extension && !inst->omod &&
                !(inst->flags & MC_CLAMP) && !(op->desc->flags & INST_NEG_IS_SIGN) &&
                !(wave->mode >> MODE_ROUND & 15) && !gt_has_short_range(wave, row_of(op)) &&
                suits(wave, row, row->defs[0]) &&
                (row->defs[0] == TYPE_MASK || is_vector_operand(&inst->defs[0]));
  for (unsigned i = 0; i < inst->num_uses; i++)
    suited &= suits(wave, row, row->uses[i]) && is_whole_type(op->desc->uses[i]) &&
              (row->uses[i] != TYPE_MASK || inst->uses[i].kind == MC_REG);
  return suited;
}

static FastSource plan_source(const Wave *wave, const InstDesc *row, const McOperand *use,
                              unsigned type) {
  FastSource source = {.kind = type == TYPE_MASK        ? FAST_MASK
                               : is_vector_operand(use) ? FAST_VECTOR
                               : use->kind == MC_REG    ? FAST_SCALAR
                                                        : FAST_CONSTANT,
                       .dwords = (uint8_t)gt_mc_type_dwords(wave->st, type),
                       .reg = use->reg,
                       .flushes =
                           type == TYPE_F32 && gt_denormal_mode(wave, row, type) != DENORMALS_KEPT,
                       .cleared = use->mods & MOD_ABS ? 1U << 31 : 0,
                       .flipped = use->mods & MOD_NEG ? 1U << 31 : 0};
  if (source.kind != FAST_CONSTANT)
    return source;
  uint32_t *lanes =
      NEW_UNINITIALIZED(&wave->dispatch->launch->code->arena, uint32_t, source.dwords *MAX_LANES);
  for (unsigned i = 0; i < source.dwords * MAX_LANES; i++)
    lanes[i] = (uint32_t)(with_signs(&source, use->imm) >> i / MAX_LANES * 32);
  source.constant = lanes;
  return source;
}

static const FastPath *plan(const Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  const InstDesc *row = &gt_inst_descs[row_of(op)];
  if (!can_be_fast(wave, op, row))
    return NULL;
  unsigned type = row->defs[0], mask_index = type == TYPE_MASK ? 0 : 1;
  FastPath *fast = NEW(&wave->dispatch->launch->code->arena, FastPath);
  *fast =
      (FastPath){.mode = wave->mode,
                 .num_sources = inst->num_uses,
                 .result_dwords = type == TYPE_MASK ? 0 : inst->defs[0].dwords,
                 .result_reg = inst->defs[0].reg,
                 .largest_result = type == TYPE_F32   ? 0x7f800000
                                   : type == TYPE_F64 ? 0x7fefffff
                                                      : 0,
                 .flushes = type == TYPE_F32 && gt_denormal_mode(wave, row, type) != DENORMALS_KEPT,
                 .mask_result = row->defs[mask_index] == TYPE_MASK ? &inst->defs[mask_index] : NULL,
                 .row = wave->dispatch->host->lane_rows[row_of(op)],
                 .inputs = {.imm = inst->imm, .ieee = wave->mode & MODE_IEEE}};
  for (unsigned i = 0; i < inst->num_uses; i++)
    fast->sources[i] = plan_source(wave, row, &inst->uses[i], row->uses[i]);
  return fast;
}

void gt_plan_op(const Wave *wave, Op *op) {
  const HostCode *host = wave->dispatch->host;
  if (extends_with_dpp(&op->inst))
    op->dpp = gt_plan_dpp(&wave->dispatch->launch->code->arena, &op->inst);
  if (wave->dispatch->launch->takes_no_shortcuts)
    return;
  op->fast = plan(wave, op);
  if (op->partner)
    op->partner->fast = plan(wave, op->partner);
  if (op->fast && (!op->partner || op->partner->fast))
    op->run = op->partner ? host->run_fast_pair : host->run_fast;
}
