/* The AGPRs that allocation has left free take the place of the last spill slots in scratch. */
#include "backend/amdgcn/lower/lower.h"

/* The slots of VGPRs, in dwords, and the first AGPR above those in use. */
typedef struct SlotSurvey {
  uint32_t begin, end;
  unsigned first_free;
} SlotSurvey;

static bool is_slot_access(const Inst *inst) {
  return inst->op == OP_SPILL ? inst->space != 0
                              : inst->op == OP_RELOAD && is_vector_reg(defs_of(inst)->reg);
}

static SlotSurvey survey_slots(const Function *fn) {
  SlotSurvey survey = {.begin = UINT32_MAX};
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      FOR_EACH_OPERAND (operand, inst)
        if (operand->reg >= REG_AGPR0)
          survey.first_free =
              MAX(survey.first_free, (unsigned)operand->reg + operand->dwords - REG_AGPR0);
      if (is_slot_access(inst)) {
        survey.begin = MIN(survey.begin, inst->slot.first);
        survey.end = MAX(survey.end, inst->slot.first + inst->operands->dwords);
      }
    }
  }
  return survey;
}

/* Moves `begin` up until it parts no slot. */
static void keep_slots_whole(const Function *fn, SlotSurvey *survey) {
  for (uint32_t before = UINT32_MAX; before != survey->begin;) {
    before = survey->begin;
    FOR_EACH_BLOCK (block, fn)
      FOR_EACH_INST (inst, block->insts)
        if (is_slot_access(inst) && inst->slot.first < survey->begin)
          survey->begin = MAX(survey->begin, inst->slot.first + inst->operands->dwords);
  }
}

static void redirect_slots(Function *fn, uint32_t b, const SlotSurvey *survey) {
  InstList insts = take_insts(fn, b);
  FOR_EACH_INST (inst, insts) {
    if (!is_slot_access(inst) || inst->slot.first < survey->begin) {
      append_inst(fn, b, inst);
      continue;
    }
    Operand own = *inst->operands;
    Operand slot = placed(fn, new_register(fn, CLASS_AGPR, own.dwords).value,
                          survey->first_free + inst->slot.first - survey->begin);
    fn->location = inst->location;
    append_op(fn, b, OP_COPY, inst->op == OP_SPILL ? slot : own,
              inst->op == OP_SPILL ? &own : &slot, 1);
  }
}

/* A function that can be called would have to save those AGPRs first. */
void gt_keep_slots_in_agprs(Function *fn) {
  KernelInfo *info = &fn->code.info;
  if (!fn->classes[CLASS_AGPR].name || !info->vgpr_spills || !fn->is_kernel)
    return;
  SlotSurvey survey = survey_slots(fn);
  int32_t room = gt_available_agprs(fn) - (int32_t)survey.first_free;
  if (room <= 0 || 4 * survey.end != info->scratch_bytes)
    return;
  survey.begin = MAX(survey.begin, survey.end - MIN(survey.end, (uint32_t)room));
  keep_slots_whole(fn, &survey);
  use_class(fn, CLASS_AGPR);
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    redirect_slots(fn, b, &survey);
  info->scratch_bytes = 4 * survey.begin;
}
