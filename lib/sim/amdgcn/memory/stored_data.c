/* What becomes of undefined data in a store. In global memory it is a finding. In LDS and scratch
 * it stays undefined, until it is used. */
#include "sim/amdgcn/memory/access.h"
#include "sim/amdgcn/memory/spans.h"

#include <stdlib.h>

/* ---- Global memory ---- */

/* Programs copy structures with padding and unset members. So one defined dword is enough, also in
 * another of the stores that make up the copy. Those may be this far apart. */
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

/* ---- LDS and scratch ---- */

/* NULL if the dword lies outside. */
static bool *scratch_mark(const Wave *wave, unsigned lane, uint64_t offset) {
  size_t size = wave->dispatch->scratch_bytes;
  return offset < size ? &wave->undefined_scratch[(lane * size + offset) / 4] : NULL;
}

bool gt_is_undefined_scratch(const Wave *wave, unsigned lane, uint64_t offset) {
  const bool *mark = scratch_mark(wave, lane, offset);
  return mark && *mark;
}

static void mark_scratch(Wave *wave, const Addresses *addresses, unsigned offset,
                         uint64_t undefined) {
  if (!wave->has_undefined_scratch) {
    if (!(undefined & addresses->in_scratch))
      return;
    memset(wave->undefined_scratch, false, scratch_dwords(wave));
    wave->has_undefined_scratch = true;
  }
  FOR_EACH_LANE (lane, addresses->in_scratch) {
    bool *mark = scratch_mark(wave, lane, addresses->of_lane[lane] + offset);
    if (mark)
      *mark = undefined >> lane & 1;
  }
}

static void mark_lds(Wave *wave, const Addresses *addresses, unsigned offset, uint64_t undefined) {
  MemorySpan lds = wave->state.group->lds;
  UnwrittenLoad *origin = &first_wave(wave)->lds_origin;
  FOR_EACH_LANE (lane, lds.written ? undefined & addresses->in_lds : 0) {
    uint32_t address = (uint32_t)(addresses->of_lane[lane] + offset);
    if (address >= lds.size || address % 4)
      continue;
    lds.written[address / 4] = false;
    if (!origin->op || origin->in_lds)
      *origin = wave->unwritten_load;
  }
}

/* A store of less than a dword counts as defining it. */
void gt_keep_undefined(Wave *wave, const Op *op, const Addresses *addresses) {
  const InstDesc *desc = op->desc;
  for (unsigned element = 0; element < num_elements(desc); element++) {
    unsigned reg = op->inst.uses[data_use(desc) + element].reg;
    for (unsigned i = 0; 4 * i < desc->bytes; i++) {
      uint64_t undefined = desc->bytes < 4 ? 0 : undefined_in(wave, reg + i);
      unsigned offset = element_offset(op, element) + 4 * i;
      mark_lds(wave, addresses, offset, undefined);
      mark_scratch(wave, addresses, offset, undefined);
    }
  }
}
