#include "regalloc/spill_limit.h"

#include "regalloc/liveness.h"

/* Where it must spill to memory anyway, it spills a little more, so that reloads can be under way
 * while other work goes on. */
static int32_t reload_room(const Function *fn, RegClassId rc, int32_t limit) {
  enum { FEWEST_REGS = 96, SHARE = 16 };
  bool waits = rc == lane_class(fn) && fn->module->optimize && limit >= FEWEST_REGS &&
               !fn->liveness->has_constraints && gt_peak_demand(fn).in[rc] > limit;
  return waits ? limit / SHARE + packing_room(fn, limit) : 0;
}

/* A few scalars in lanes cost less than the wave that they would. */
static int32_t limit_for_waves(const Function *fn, RegClassId rc, int32_t limit) {
  enum { MOST_EXCESS = 8 };
  if (fn->classes[rc].spills != SPILLS_TO_LANES || !fn->module->optimize || !fn->is_kernel)
    return limit;
  Demand fewer = gt_peak_demand(fn);
  int32_t peak = fewer.in[rc];
  fewer.in[rc] = MAX(peak - MOST_EXCESS, 0);
  fewer.in[lane_class(fn)]++;
  int32_t budget = demand_budget(fn, fewer).in[rc];
  return budget < peak ? MIN(budget, limit) : limit;
}

static int32_t widest_instruction(const Function *fn, RegClassId rc) {
  int32_t widest = 0;
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      int32_t demand = 0;
      FOR_EACH_OPERAND (operand, inst)
        if (inst->op != OP_PHI && is_variable(operand->value) && class_of(fn, operand->value) == rc)
          demand += footprint(fn, operand->value);
      widest = MAX(widest, demand);
    }
  }
  return widest;
}

/* A limit below the true one must never be why a function is refused. */
int32_t gt_spill_limit(const Function *fn, RegClassId rc, int32_t limit) {
  if (fn->has_assembly)
    return limit;
  int32_t wished = limit_for_waves(fn, rc, limit) - reload_room(fn, rc, limit);
  return wished < limit && widest_instruction(fn, rc) > wished ? limit : wished;
}
