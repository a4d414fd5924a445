/* Gives every value its uniformity. Divergence spreads from the lane ids along three routes: to the
 * users of a value, to the phis of a join whose condition is divergent, and to the phis of the exit
 * of a loop that lanes leave at different times. A worklist keeps it linear. The routes are those
 * of Coutinho et al., "Divergence analysis and optimizations", 2011. Where a target has no scalar
 * unit, every value counts as divergent.
 *
 * Nothing keeps the scalar cache coherent, so a load is scalar only if no write since the launch
 * can be ordered before it. */
#include "ir/aliasing.h"
#include "ir/assembly.h"
#include "ir/buffers.h"
#include "ir/intrinsics.h"
#include "ir/structure.h"
#include "opt/passes.h"

typedef struct UseLink {
  const Inst *user;
  uint32_t next;
} UseLink;

typedef struct UniformityAnalysis {
  Function *fn;
  Arena *scratch;
  MemoryRegions written;   /* So far. */
  MemoryRegions published; /* What other waves of the workgroup may write and then release. */
  bool knows_published;
  bool *may_be_stale; /* For a load's first result: the scalar cache may not see a write. */
  uint32_t *first_use;
  LIST(UseLink) uses;
  IndexList raised;
} UniformityAnalysis;

/* An acquire beyond the workgroup may bring in the writes of other kernels. */
static MemoryRegions regions_changed(const Function *fn, const Inst *inst) {
  if (inst->op == OP_FENCE)
    return is_beyond_workgroup(inst->scope) && (inst->fence & GPUTD_FENCE_ACQUIRE) ? ALL_REGIONS
                                                                                   : 0;
  bool is_global = inst->space == GPUTD_SPACE_GLOBAL || inst->space == GPUTD_SPACE_FLAT;
  return is_global && inst->op != OP_LOAD && has_effect(fn, inst) ? regions_of(fn, inst) : 0;
}

/* Whether it is the given side of a synchronization between waves. Programs also build their own
 * from bare barriers and waits. */
static bool synchronizes(const Inst *inst, gputd_fence side) {
  if (inst->op == OP_FENCE)
    return inst->scope != GPUTD_SCOPE_WAVE && (inst->fence & side);
  return inst->op == OP_BARRIER || inst->op == OP_ABI_CALL ||
         (inst->op == OP_INTRINSIC && intrinsic_has(inst->intrinsic, WAITS));
}

/* Another wave may be anywhere in the kernel, even in a block that comes later. */
static MemoryRegions find_published(const Function *fn) {
  MemoryRegions changed = 0, published = 0;
  for (uint32_t b = 0, loop_end = 0, publishing_end = 0; b < fn->blocks.count; b++) {
    if (b >= loop_end && is_loop_header(fn, b))
      loop_end = latch_of(fn, b) + 1;
    FOR_EACH_INST (inst, block_at(fn, b)->insts) {
      changed |= regions_changed(fn, inst);
      bool releases = synchronizes(inst, GPUTD_FENCE_RELEASE);
      if (releases)
        publishing_end = loop_end; /* Its next iteration releases the rest of the loop. */
      if (releases || b < publishing_end)
        published = changed;
    }
  }
  return published;
}

/* What it changes, or acquires from the workgroup. */
static MemoryRegions regions_written(UniformityAnalysis *a, const Inst *inst) {
  if (is_pure(inst->op))
    return 0;
  if (!synchronizes(inst, GPUTD_FENCE_ACQUIRE))
    return regions_changed(a->fn, inst);
  if (!a->knows_published)
    a->published = find_published(a->fn);
  a->knows_published = true;
  return a->published | regions_changed(a->fn, inst);
}

static void note_loop_writes(UniformityAnalysis *a, uint32_t header) {
  for (uint32_t b = header; b <= latch_of(a->fn, header); b++) {
    FOR_EACH_INST (inst, block_at(a->fn, b)->insts)
      a->written |= regions_written(a, inst);
  }
}

static Uniformity least_of_load(const UniformityAnalysis *a, const Inst *load) {
  if (load->space == GPUTD_SPACE_PRIVATE || load->space == GPUTD_SPACE_FLAT)
    return DIVERGENT;
  /* The scalar unit loads whole dwords. The spare bytes are harmless in invariant memory. */
  bool suits_scalar_unit = load->space != GPUTD_SPACE_LOCAL &&
                           (load->bytes == 4 || (load->flags & GPUTD_INVARIANT)) &&
                           load->align_log2 >= 2 && !(load->flags & GPUTD_VOLATILE);
  return suits_scalar_unit && !a->may_be_stale[result_of(load)] ? SCALAR : UNIFORM;
}

static Uniformity of_phi(const Function *fn, const Inst *phi, Uniformity of_operands) {
  uint32_t block = info_of(fn, result_of(phi))->block;
  if (uniformity_of(fn, control_of(fn, block)) != DIVERGENT)
    return of_operands;
  /* A scalar register holds an arm's value for every lane, even those that did not ask for it. */
  bool is_passed_on =
      phi->num_uses == 2 && (is_undefined(use_of(phi, 0)) || is_undefined(use_of(phi, 1)));
  return is_passed_on && of_operands == SCALAR ? SCALAR : DIVERGENT;
}

static Uniformity of_instruction(const UniformityAnalysis *a, const Inst *inst) {
  const Function *fn = a->fn;
  Uniformity uniformity = SCALAR;
  FOR_EACH_USE (use, inst)
    uniformity = MAX(uniformity, uniformity_of(fn, use->value));
  switch (inst->op) {
  case OP_PHI:
    return of_phi(fn, inst, uniformity);
  case OP_LOAD:
    return MAX(uniformity, least_of_load(a, inst));
  case OP_BUILTIN:
    return is_local_id(constant_value(fn, use_of(inst, 0))) ? DIVERGENT : SCALAR;
  case OP_SCALAR_INPUT:
  case OP_FRAME:
  case OP_STACK:
  case OP_KNOWN_UNIFORM:
    return SCALAR;
  case OP_VECTOR_INPUT:
    return DIVERGENT;
  case OP_INTRINSIC:
    if (intrinsic_has(inst->intrinsic, SCALAR_IF_UNIFORM) && uniformity != DIVERGENT)
      return SCALAR;
    if (is_buffer_access(inst))
      return MAX(uniformity, UNIFORM);
    return intrinsic_has(inst->intrinsic, SCALAR_RESULT) ? SCALAR : DIVERGENT;
  case OP_EXTRACT:
  case OP_INSERT:
    return MAX(uniformity, UNIFORM);
  case OP_PREFER_SCALAR:
    return uniformity == DIVERGENT ? DIVERGENT : SCALAR;
  default:
    if (!is_pure(inst->op))
      return DIVERGENT;
    return uniformity == SCALAR && !fn->module->target->has_scalar_form(fn, inst) ? UNIFORM
                                                                                  : uniformity;
  }
}

static void raise_to(UniformityAnalysis *a, Value value, Uniformity uniformity) {
  ValueInfo *info = info_of(a->fn, value);
  if (uniformity > info->uniformity && a->first_use && a->first_use[value])
    LIST_PUSH(a->scratch, a->raised, value);
  info->uniformity = (uint8_t)MAX(uniformity, info->uniformity);
}

/* Each result's constraint decides, whatever the inputs are. */
static void classify_assembly(UniformityAnalysis *a, const Inst *inst) {
  const Operand *def = defs_of(inst);
  FOR_EACH_IN (const AssemblyOperand, result, inst->assembly->operands.items,
               inst->assembly->num_results)
    for (unsigned i = 0; i < assembly_dwords(result); i++)
      raise_to(a, (def++)->value, path_of(a->fn, result->rc) == WAVE ? SCALAR : DIVERGENT);
}

static void update(UniformityAnalysis *a, const Inst *inst) {
  Uniformity uniformity = of_instruction(a, inst);
  FOR_EACH_DEF (def, inst)
    raise_to(a, def->value, uniformity);
}

static void add_use(UniformityAnalysis *a, Value value, const Inst *user) {
  if (is_variable(value)) {
    LIST_PUSH(a->scratch, a->uses, (UseLink){user, a->first_use[value]});
    a->first_use[value] = a->uses.count;
  }
}

static void visit_block(UniformityAnalysis *a, uint32_t b) {
  FOR_EACH_INST (inst, block_at(a->fn, b)->insts) {
    a->written |= regions_written(a, inst);
    if (inst->op == OP_ASSEMBLY)
      classify_assembly(a, inst);
    if (!inst->num_defs || inst->op == OP_ASSEMBLY)
      continue;
    if (inst->op == OP_LOAD)
      a->may_be_stale[result_of(inst)] = a->written & regions_of(a->fn, inst);
    update(a, inst);
    if (!a->first_use)
      continue;
    FOR_EACH_USE (use, inst)
      add_use(a, use->value, inst);
    if (inst->op == OP_PHI)
      add_use(a, control_of(a->fn, b), inst);
  }
}

void gt_find_uniformity(Function *fn, Arena *scratch) {
  assert(is_structured(fn));
  if (!fn->module->target->has_scalar_form) {
    for (Value value = 1; value < fn->values.count; value++)
      info_of(fn, value)->uniformity = DIVERGENT;
    return;
  }
  UniformityAnalysis a = {.fn = fn,
                          .scratch = scratch,
                          .written = fn->is_kernel ? 0 : ALL_REGIONS,
                          .may_be_stale = NEW_ARRAY(scratch, bool, fn->values.count)};
  for (uint32_t b = 0, loop_end = 0; b < fn->blocks.count; b++) {
    if (b >= loop_end && is_loop_header(fn, b)) {
      loop_end = latch_of(fn, b) + 1;
      note_loop_writes(&a, b);
      /* Until the first loop, every value is final when it is reached. */
      if (!a.first_use)
        a.first_use = NEW_ARRAY(scratch, uint32_t, fn->values.count);
    }
    visit_block(&a, b);
  }
  while (a.raised.count) {
    Value value = a.raised.items[--a.raised.count];
    assert(a.first_use && "only a loop raises a value that is already used");
    for (uint32_t use = a.first_use[value]; use; use = a.uses.items[use - 1].next)
      update(&a, a.uses.items[use - 1].user);
  }
}
