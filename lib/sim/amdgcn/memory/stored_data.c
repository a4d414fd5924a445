/* Whether a store's data must be defined. Compilers spill whole registers, so only global memory
 * counts. Programs copy structures with padding and unset members, so one defined dword is enough,
 * also in another of the stores that make up the copy. */
#include "sim/amdgcn/memory/access.h"

#include <stdlib.h>

/* How far apart two stores of one structure may be. */
enum { MAX_DISTANCE_BYTES = 64, MAX_DISTANCE_INSTRUCTIONS = 24 };

static uint64_t wholly_undefined(const Wave *wave, const McInst *store) {
  const McOperand *data = &store->uses[data_use(desc_of(store))];
  uint64_t lanes = UINT64_MAX;
  for (unsigned i = 0; i < data->dwords; i++)
    lanes &= undefined_in(wave, data->reg + i);
  return lanes;
}

static bool is_plain_store(const InstDesc *desc) {
  return desc->unit == UNIT_VMEM && (desc->flags & INST_STORES) && !desc->atomic;
}

/* They have the same address registers, and offsets that are near. */
static bool are_parts(const McInst *a, const McInst *b) {
  const InstDesc *first = desc_of(a), *second = desc_of(b);
  if (!is_plain_store(first) || !is_plain_store(second) || first->space != second->space)
    return false;
  for (unsigned i = 0; i < data_use(first); i++)
    if (a->uses[i].kind != b->uses[i].kind ||
        (a->uses[i].kind == MC_REG && a->uses[i].reg != b->uses[i].reg))
      return false;
  return a->imm != b->imm && llabs((long long)a->imm - b->imm) <= MAX_DISTANCE_BYTES;
}

static uint64_t undefined_in_later_parts(const Wave *wave, const Op *op) {
  uint64_t lanes = UINT64_MAX, address = op->end;
  DecodedInst next;
  for (unsigned i = 0; i < MAX_DISTANCE_INSTRUCTIONS; i++, address += 4 * (uint64_t)next.dwords) {
    if (gt_decode_at(wave->dispatch, address, &next) != DECODE_OK ||
        desc_of(next.insts)->unit == UNIT_BRANCH)
      break;
    if (are_parts(&op->inst, next.insts))
      lanes &= wholly_undefined(wave, next.insts);
  }
  return lanes;
}

void gt_check_stored_data(Wave *wave, const Op *op, uint64_t lanes_in_global) {
  uint64_t undefined = lanes_in_global & wholly_undefined(wave, &op->inst);
  if (undefined && wave->accepted_store && are_parts(&op->inst, &wave->accepted_store->inst))
    undefined = 0;
  if (undefined)
    undefined &= undefined_in_later_parts(wave, op);
  if (undefined)
    gt_report_undefined(wave, (int)count_trailing_zeros(undefined), "its data",
                        &op->inst.uses[data_use(op->desc)]);
  if (lanes_in_global)
    wave->accepted_store = undefined ? NULL : op;
}
