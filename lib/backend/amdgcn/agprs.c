/* Gives the sums of MFMA the class of AGPRs: where they must be there, and where the VGPRs alone
 * would not do. A sum keeps that class all the way through the copies, tuples and phis that lead
 * from one MFMA to the next, its web, so a loop of them moves nothing. Without this pass, lowering
 * moves every sum in and out where it must. */
#include "backend/amdgcn/machine.h"
#include "opt/passes.h"
#include "regalloc/liveness.h"
#include "regalloc/passes.h"
#include "target/properties.h"

typedef struct SumValue {
  Value parent;    /* In its web; 0 for the root. */
  bool feeds_sum;  /* It is a sum, or a copy or a tuple on the way to one. */
  uint8_t dwords;  /* Of a root: the web's largest sum, or 0 if it has none. */
  bool is_carried; /* Of a root: a phi of the web leads straight to a sum. */
  bool is_chosen;  /* Of a root. */
} SumValue;

typedef struct SumWebs {
  Function *fn;
  SumValue *values;
  const uint8_t *num_uses;
  Value count;
} SumWebs;

static bool is_vgpr(const Function *fn, Value value) {
  return is_variable(value) && class_of(fn, value) == CLASS_VGPR;
}

static bool is_mfma(const Inst *inst) {
  return is_machine_op(inst->op) && inst_desc(inst)->kind == KIND_MFMA &&
         !(inst->flags & IS_CONSTRAINED);
}

static Operand *sum_of(const Inst *mfma) {
  return &uses_of(mfma)[mfma->num_uses - 1];
}

/* Whether it takes and makes values of any class. */
static bool only_moves(const Inst *inst) {
  return (inst->op == OP_COPY || inst->op == OP_COLLECT || inst->op == OP_SPLIT) &&
         !(inst->flags & IS_CONSTRAINED);
}

static bool has_mfma(const Function *fn) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      if (is_mfma(inst))
        return true;
  return false;
}

/* Webs */

static SumValue *root_of(const SumWebs *w, Value value) {
  for (SumValue *at = &w->values[value]; at->parent; at = &w->values[value]) {
    value = at->parent;
    at->parent = w->values[value].parent ? w->values[value].parent : value;
  }
  return &w->values[value];
}

static void unite(const SumWebs *w, Value a, Value b) {
  if (!is_vgpr(w->fn, a) || !is_vgpr(w->fn, b))
    return;
  SumValue *kept = root_of(w, a), *joined = root_of(w, b);
  if (kept != joined)
    joined->parent = (Value)(kept - w->values);
}

/* Whether a value could be made in AGPRs at no cost. One that several copies start from, such as a
 * tuple of zeros, would make one web of many. */
static bool can_join(const SumWebs *w, Value value) {
  if (!is_vgpr(w->fn, value))
    return false;
  const Inst *def = info_of(w->fn, value)->def;
  if (def->op == OP_SPLIT)
    return can_join(w, use_of(def, 0));
  return def->op == OP_PHI || is_mfma(def) || (only_moves(def) && w->num_uses[value] == 1);
}

static void link(const SumWebs *w, const Inst *inst) {
  if (is_mfma(inst)) {
    unite(w, result_of(inst), sum_of(inst)->value);
    w->values[sum_of(inst)->value].feeds_sum = true;
  } else if (inst->op == OP_SPLIT && can_join(w, use_of(inst, 0))) {
    FOR_EACH_DEF (def, inst)
      unite(w, use_of(inst, 0), def->value);
  } else if (inst->op == OP_PHI || (only_moves(inst) && w->values[result_of(inst)].feeds_sum)) {
    FOR_EACH_USE (use, inst) {
      if (can_join(w, use->value)) {
        unite(w, result_of(inst), use->value);
        w->values[use->value].feeds_sum = true;
      }
    }
  }
}

static void find_webs(const SumWebs *w) {
  const Function *fn = w->fn;
  for (uint32_t b = fn->blocks.count; b-- > 0;)
    for (uint32_t i = block_at(fn, b)->insts.count; i-- > 0;)
      link(w, block_at(fn, b)->insts.items[i]);
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      if (inst->op == OP_PHI && w->values[result_of(inst)].feeds_sum)
        root_of(w, result_of(inst))->is_carried = true;
      if (is_mfma(inst) && is_vgpr(fn, result_of(inst))) {
        SumValue *root = root_of(w, result_of(inst));
        root->dwords = MAX(root->dwords, defs_of(inst)->dwords);
      }
    }
  }
}

/* A sum that goes from one MFMA to the next around a loop costs nothing in AGPRs. Any other is
 * copied in and out, and so is chosen only while VGPRs are still lacking. */
static void choose_webs(const SumWebs *w, int32_t room, int32_t lack) {
  for (int carried = 1; carried >= 0; carried--) {
    for (SumValue *root = w->values; root < w->values + w->count; root++) {
      if (root->dwords && root->is_carried == carried && root->dwords <= room &&
          (carried || lack > 0)) {
        lack -= root->dwords;
        root->is_chosen = true;
        room -= root->dwords;
      }
    }
  }
}

/* Rewriting */

static void copy_to_class(Function *fn, uint32_t block, RegClassId rc, Operand *use) {
  Operand copy = new_register(fn, rc, use->dwords), source = *use;
  source.flags = source.reg = 0;
  append_op(fn, block, OP_COPY, copy, &source, 1);
  use->value = copy.value;
  use->first = 0;
}

static bool has_moved(const SumWebs *w, Value value) {
  return is_variable(value) && value < w->count && root_of(w, value)->is_chosen;
}

static void copy_operands(const SumWebs *w, uint32_t b) {
  InstList insts = take_insts(w->fn, b);
  FOR_EACH_INST (inst, insts) {
    w->fn->location = inst->location;
    for (unsigned i = 0; inst->op != OP_PHI && !only_moves(inst) && i < inst->num_uses; i++) {
      Operand *use = &uses_of(inst)[i];
      if (has_moved(w, use->value) && !(is_mfma(inst) && use == sum_of(inst)))
        copy_to_class(w->fn, b, CLASS_VGPR, use);
    }
    append_inst(w->fn, b, inst);
  }
  w->fn->location = 0;
}

/* A block that leads to a phi has no branch at its end. */
static void copy_phi_operands(Function *fn, const Block *block) {
  for (uint32_t i = count_phis(block); i-- > 0;) {
    Inst *phi = block->insts.items[i];
    RegClassId rc = class_of(fn, result_of(phi));
    for (unsigned edge = 0; edge < phi->num_uses; edge++)
      if (is_variable(use_of(phi, edge)) && class_of(fn, use_of(phi, edge)) != rc)
        copy_to_class(fn, block->preds[LANE].items[edge], rc, &uses_of(phi)[edge]);
  }
}

static void move_chosen_webs(const SumWebs *w) {
  Function *fn = w->fn;
  use_class(fn, CLASS_AGPR);
  for (Value value = 1; value < w->count; value++)
    if (has_moved(w, value))
      info_of(fn, value)->rc = CLASS_AGPR;
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    copy_operands(w, b);
  FOR_EACH_BLOCK (block, fn)
    copy_phi_operands(fn, block);
}

/* A limit that was asked for is on all the vector registers, and the VGPRs may take it whole. */
int32_t gt_available_agprs(Function *fn) {
  unsigned num_classes = fn->num_classes;
  use_class(fn, CLASS_AGPR);
  int32_t limit = demand_limit(fn).in[CLASS_AGPR];
  fn->num_classes = num_classes;
  return register_cap(fn, LANE) ? 0 : limit;
}

static int32_t lacking_vgprs(Function *fn, Arena *scratch) {
  bool is_far_beyond = gt_liveness(fn, scratch, 0)->has_far[CLASS_VGPR];
  int32_t lack = gt_peak_demand(fn).in[CLASS_VGPR] - demand_limit(fn).in[CLASS_VGPR];
  fn->liveness = NULL;
  return is_far_beyond ? INT32_MAX : lack;
}

void gt_keep_sums_in_agprs(Function *fn, Arena *scratch) {
  if (!fn->classes[CLASS_AGPR].name)
    return;
  bool is_choice = mfma_sums_in_any_register(fn->st);
  int32_t room = is_choice ? gt_available_agprs(fn) : INT32_MAX;
  if (!room || !has_mfma(fn))
    return;
  gt_remove_dead_code(fn, scratch);
  gt_split_tuples(fn, scratch);
  int32_t lack = is_choice ? lacking_vgprs(fn, scratch) : INT32_MAX;
  if (lack <= 0)
    return;
  SumWebs w = {fn, NEW_ARRAY(scratch, SumValue, fn->values.count), gt_count_uses(fn, scratch),
               fn->values.count};
  find_webs(&w);
  choose_webs(&w, room, lack);
  move_chosen_webs(&w);
}
