/* Plans what lowering adds to a frame and to the registers. The allocator has left room for it. */
#include "backend/amdgcn/lower/lower.h"
#include "regalloc/register_file.h"

typedef struct WrittenRegisters {
  RegSet in[MAX_REG_CLASSES];
} WrittenRegisters;

static void note_written(WrittenRegisters *written, unsigned reg, unsigned dwords) {
  if (reg < REG_VCC || reg >= REG_VGPR0)
    change_regs(&written->in[class_of_reg(reg)], reg % MAX_CLASS_REGS, dwords, true);
}

/* The registers of the values, or those that inline assembly clobbers. What a call overwrites is
 * not this function's to keep. */
static void add_written(const Function *fn, bool clobbered, WrittenRegisters *written) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      FOR_EACH_DEF (def, inst)
        if (clobbered ? !def->value && is_assembly(inst) : def->value != 0)
          note_written(written, def->reg, def->dwords);
}

static unsigned end_of(const RegSet *set) {
  for (unsigned word = COUNT_OF(set->words); word-- > 0;)
    if (set->words[word])
      return 64 * word + bit_length(set->words[word]);
  return 0;
}

static void list_kept(const Function *fn, const WrittenRegisters *written, RegClassId rc,
                      IndexList *list, Arena *scratch) {
  for (unsigned i = 0, end = end_of(&written->in[rc]); i < end; i++)
    if (has_any_reg(&written->in[rc], i, 1) && is_kept_by_callee(fn->st, first_reg(fn, rc) + i))
      LIST_PUSH(scratch, *list, first_reg(fn, rc) + i);
}

static void save_scalars(Lowerer *l, WrittenRegisters *written, Arena *scratch) {
  Function *fn = l->fn;
  if (fn->moves_stack)
    note_written(written, REG_FRAME_POINTER, 1);
  list_kept(fn, written, CLASS_SGPR, &l->saved.scalars, scratch);
  l->saved.first_lane_slot = fn->lane_slots;
  fn->lane_slots += l->saved.scalars.count;
}

static void choose_holders(Lowerer *l, const WrittenRegisters *written, Arena *scratch) {
  const Function *fn = l->fn;
  unsigned reg = l->spare[CLASS_VGPR];
  for (; l->holders.count < lane_vgprs(fn) && reg < REG_AGPR0; reg++)
    if ((!fn->moves_stack || is_kept_by_callee(fn->st, reg)) &&
        !has_any_reg(&written->in[CLASS_VGPR], reg - REG_VGPR0, 1))
      LIST_PUSH(scratch, l->holders, reg);
  l->first_staging = reg;
  if (l->holders.count < lane_vgprs(fn))
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "no VGPR is left for the lanes of spilled SGPRs");
}

/* The holders' slots come last. */
static void save_vectors(Lowerer *l, WrittenRegisters *written, Arena *scratch) {
  Function *fn = l->fn;
  if (fn->num_classes > CLASS_AGPR)
    note_written(written, l->first_staging, STAGING_VGPRS);
  list_kept(fn, written, CLASS_VGPR, &l->saved.vectors, scratch);
  if (fn->classes[CLASS_AGPR].name)
    list_kept(fn, written, CLASS_AGPR, &l->saved.vectors, scratch);
  uint32_t count = l->saved.vectors.count + l->holders.count;
  l->saved.first_slot = (uint32_t)divide_up(fn->code.info.scratch_bytes, 4);
  if (count)
    fn->code.info.scratch_bytes = 4 * (l->saved.first_slot + count);
}

static bool has_lds_access(const Function *fn) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      if (inst_desc(inst) ? inst_desc(inst)->unit == UNIT_LDS || inst->space == GPUTD_SPACE_FLAT
                          : is_assembly(inst))
        return true;
  return false;
}

static bool may_reach_lds(const Function *fn) {
  if (!fn->is_kernel)
    return has_lds_access(fn);
  for (uint32_t i = 0; i < fn->args.count; i++)
    if (fn->args.items[i].kind == ARG_DYNAMIC_SHARED_POINTER)
      return true;
  return fn->code.info.lds_bytes || (fn->services & SERVICE_DYNAMIC_LOCAL);
}

static bool needs_spare_registers(const Function *fn) {
  return fn->lane_slots || fn->has_assembly || uses_scratch(fn) || fn->num_classes > CLASS_AGPR ||
         misreads_shift_in_last_vgpr(fn->st);
}

/* Programs leave values in M0 from one statement of assembly to the next. */
static void choose_temporary(Lowerer *l) {
  l->temporary = l->spare[CLASS_SGPR];
  while (!l->fn->is_kernel && is_kept_by_callee(l->fn->st, l->temporary))
    l->temporary++;
}

void gt_plan_frame(Lowerer *l, Arena *scratch) {
  const Function *fn = l->fn;
  l->reaches_lds = m0_bounds_lds(fn->st) && may_reach_lds(fn);
  l->temporary = REG_M0;
  if (!needs_spare_registers(fn))
    return;
  WrittenRegisters written = {0};
  add_written(fn, false, &written);
  unsigned taken = keeps_scratch_descriptor(fn) ? SCRATCH_DESCRIPTOR_DWORDS : 0;
  taken = has_stack(fn) ? REG_FRAME_POINTER + 1 : taken;
  l->spare[CLASS_SGPR] = REG_SGPR0 + MAX(end_of(&written.in[CLASS_SGPR]), taken);
  l->spare[CLASS_VGPR] = REG_VGPR0 + end_of(&written.in[CLASS_VGPR]);
  if (fn->has_assembly) {
    add_written(fn, true, &written);
    choose_temporary(l);
  }
  if (!fn->is_kernel)
    save_scalars(l, &written, scratch);
  choose_holders(l, &written, scratch);
  if (!fn->is_kernel)
    save_vectors(l, &written, scratch);
}
