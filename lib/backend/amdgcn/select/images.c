/* Selects the intrinsics that access images. */
#include "backend/amdgcn/select/intrinsics.h"

#include "target/properties.h"

enum { DATA_USE = 3, ALL_CHANNELS = 4 };

/* A gather's mask chooses the one channel of which it gives four texels or samples. A ray has no
 * mask. */
static unsigned count_channels(const Selector *s, const InstDesc *desc, uint32_t mask) {
  bool gathers = desc->kind == KIND_RAY || (desc->image_traits & IMAGE_GATHERS) ||
                 (desc->kind == KIND_MULTISAMPLE && multisample_loads_gather(s->fn->st));
  return gathers ? ALL_CHANNELS : MAX(count_ones(mask), 1);
}

/* An atomic's mask says how many dwords its data has. It returns the old value in their place. */
static void add_atomic_data(Selector *s, const Inst *inst, Draft *draft) {
  if (inst->num_defs > 2)
    gt_refuse_intrinsic(s, inst, "has a type");
  unsigned dwords = gt_intrinsic_operand(s->in, inst, 'A').first;
  draft->constants[0] = (uint32_t)low_mask(dwords);
  draft->last = gt_copy(s, CLASS_VGPR, gt_operand_tuple(s, CLASS_VGPR, inst, 0, dwords));
  draft->flags |= MC_GLC;
}

Operand gt_select_image_access(Selector *s, const Inst *inst) {
  Draft draft = gt_read_operands(s, inst);
  const InstDesc *desc = &gt_inst_descs[draft.opcode];
  if (desc->atomic)
    add_atomic_data(s, inst, &draft);
  unsigned channels = count_channels(s, desc, draft.constants[0]);
  draft.constants[1] = image_dim(inst->intrinsic);
  if (desc->kind != KIND_SAMPLE && desc->kind != KIND_RAY)
    draft.flags |= MC_UNNORMALIZED;
  if (!inst->num_defs)
    draft.last = gt_operand_tuple(s, CLASS_VGPR, inst, 0, channels);
  if (!is_absent(draft.last))
    draft.num_sources = DATA_USE;
  Inst *access = gt_append_draft(s, &draft, machine_op(draft.opcode), CLASS_VGPR,
                                 inst->num_defs ? channels : 0);
  copy_memory_facts(access, inst);
  if ((draft.flags & ~MC_UNNORMALIZED) || intrinsic_has(inst->intrinsic, BEYOND_OPENCL))
    require_form(s, inst, access);
  return inst->num_defs ? *defs_of(access) : (Operand){0};
}
