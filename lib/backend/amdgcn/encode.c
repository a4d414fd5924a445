/* Hands finished code to the encoder: one array of instructions, and what a runtime must know of
 * it. */
#include "isa/amdgcn/encoding/encode.h"

#include "backend/amdgcn/machine.h"
#include "isa/amdgcn/code.h"
#include "isa/amdgcn/hazards/hazards.h"

typedef LIST(McFixup) FixupList;

static void count_register(KernelInfo *info, const McOperand *operand, unsigned named_sgprs) {
  uint32_t end = (uint32_t)operand->reg + operand->dwords;
  if (operand->kind != MC_REG)
    return;
  if (operand->reg >= REG_AGPR0)
    info->agprs = MAX(info->agprs, end - REG_AGPR0);
  else if (operand->reg >= REG_VGPR0)
    info->vgprs = MAX(info->vgprs, end - REG_VGPR0);
  else if (operand->reg < named_sgprs)
    info->sgprs = MAX(info->sgprs, end);
  else if (operand->reg == REG_VCC || operand->reg == REG_VCC + 1)
    info->uses_vcc = true;
}

/* Also cuts each indexed tuple down to the first register, which is all that its move names. */
static void count_registers(Function *fn) {
  bool is_indexing = false;
  KernelInfo *info = &fn->code.info;
  unsigned flat_scratch = gt_mc_flat_scratch_reg(fn->st);
  unsigned named_sgprs = flat_scratch ? flat_scratch : REG_VCC;
  info->vgprs = gt_has_feature(fn->st, FEATURE_PACKED_TID) ? 1 : info->local_id_dims;
  for (McInst *mc = fn->code.insts; mc < fn->code.insts + fn->code.num_insts; mc++) {
    for (unsigned i = 0; i < mc->num_defs; i++)
      count_register(info, &mc->defs[i], named_sgprs);
    for (unsigned i = 0; i < mc->num_uses; i++)
      count_register(info, &mc->uses[i], named_sgprs);
    for (unsigned i = 0; desc_of(mc)->space == SPACE_IMAGE && i < mc->num_scattered; i++)
      info->vgprs = MAX(info->vgprs, mc->image.scattered[i] + 1U);
    if (desc_of(mc)->kind == KIND_SHIFT_64)
      info->vgprs = MAX(info->vgprs, gt_hazard_min_vgprs(fn->st, mc));
    if (mc->opcode == AMD_v_movrels_b32 || mc->opcode == AMD_v_movreld_b32 ||
        (is_indexing && mc->opcode == AMD_v_mov_b32))
      mc->defs[0].dwords = mc->uses[0].dwords = 1;
    is_indexing =
        mc->opcode == AMD_s_set_gpr_idx_on || (is_indexing && mc->opcode != AMD_s_set_gpr_idx_off);
  }
}

/* An object's relocation counts from the literal itself, and the IR's from the end of `anchor`. */
static McFixup make_fixup(const Function *fn, McInst *insts, uint32_t anchor, uint32_t index,
                          Value reference) {
  McFixup fixup = {.inst = index,
                   .global = symbol_of(fn->module, reference)->global,
                   .addend = -4,
                   .high = relocation_of(reference) == RELOCATION_HIGH};
  uint32_t words[MAX_INST_DWORDS];
  for (uint32_t i = anchor + 1; i <= index; i++)
    fixup.addend += 4 * (int32_t)gt_mc_choose_and_encode(fn->st, &insts[i], words);
  return fixup;
}

static uint32_t hidden_services(const Function *fn) {
  static const struct {
    uint32_t service;
    ArgKind argument;
  } arguments[] = {{GPUTD_SERVICE_PRINTF, ARG_HIDDEN_PRINTF_BUFFER},
                   {GPUTD_SERVICE_HOSTCALL, ARG_HIDDEN_HOSTCALL_BUFFER},
                   {GPUTD_SERVICE_MULTIGRID, ARG_HIDDEN_MULTIGRID_SYNC_ARG},
                   {GPUTD_SERVICE_HEAP, ARG_HIDDEN_HEAP_V1},
                   {GPUTD_SERVICE_DEFAULT_QUEUE, ARG_HIDDEN_DEFAULT_QUEUE},
                   {GPUTD_SERVICE_COMPLETION_ACTION, ARG_HIDDEN_COMPLETION_ACTION},
                   {GPUTD_SERVICE_QUEUE, ARG_HIDDEN_QUEUE_PTR},
                   {SERVICE_DYNAMIC_LOCAL, ARG_HIDDEN_DYNAMIC_LDS_SIZE}};
  uint32_t kinds = 0;
  for (unsigned i = 0; i < COUNT_OF(arguments); i++)
    if (fn->services & arguments[i].service)
      kinds |= 1U << arguments[i].argument;
  return kinds;
}

static void flatten(Function *fn, const uint32_t *block_start, McInst *insts) {
  FixupList fixups = {0};
  uint32_t index = 0, anchor = 0;
  FOR_EACH_BLOCK (block, fn) {
    for (uint32_t i = 0; i < block->insts.count; i++, index++) {
      const Inst *inst = block->insts.items[i];
      gt_to_mc(fn, inst, &insts[index]);
      if (is_branch(inst))
        insts[index].imm = (int32_t)block_start[payload_of(inst)->target];
      else if (is_opcode(inst, AMD_s_getpc_b64))
        anchor = index;
      else if (inst->num_uses == 2 && is_symbol(use_of(inst, 1)))
        LIST_PUSH(&fn->module->arena, fixups,
                  make_fixup(fn, insts, anchor, index, use_of(inst, 1)));
    }
  }
  fn->code.insts = insts;
  fn->code.num_insts = index;
  fn->code.fixups = fixups.items;
  fn->code.num_fixups = fixups.count;
}

void gt_encode_kernel(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_FINAL);
  uint32_t *block_start = NEW_UNINITIALIZED(scratch, uint32_t, fn->blocks.count), count = 0;
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    block_start[b] = count;
    count += block_at(fn, b)->insts.count;
  }
  Arena *home = fn->module->keeps_assembly ? &fn->module->arena : scratch;
  flatten(fn, block_start, NEW_UNINITIALIZED(home, McInst, count));
  if (fn->module->sources.unit)
    fn->code.locations = gt_locate_instructions(fn);
  count_registers(fn);
  gt_mc_encode_kernel(&fn->module->arena, fn->st, &fn->code);
  /* The second half of a pair has no words of its own. */
  for (uint32_t i = 0; i < fn->code.num_insts; i++)
    fn->num_issued += fn->code.code.starts[i] != fn->code.code.starts[i + 1];
  if (!fn->module->keeps_assembly)
    fn->code.insts = NULL;
  KernelInfo *info = &fn->code.info;
  info->sgprs = MAX(info->sgprs, fn->named_regs[CLASS_SGPR]);
  info->vgprs = MAX(info->vgprs, fn->named_regs[CLASS_VGPR]);
  info->agprs = MAX(info->agprs, fn->named_regs[CLASS_AGPR]);
  info->hidden_services = hidden_services(fn);
  info->waves_per_simd =
      gt_kernel_waves(fn, gt_mc_total_vgprs(fn->st, info), gt_mc_total_sgprs(fn->st, info));
}
