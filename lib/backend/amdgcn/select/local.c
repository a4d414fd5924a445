/* LDS instructions that serve two accesses, or half a register. */
#include "backend/amdgcn/select/select.h"

/* How many instructions on a partner may be. */
enum { REACH = 48 };

typedef struct TwoAddresses {
  unsigned opcode;
  int32_t fields; /* offset0 and offset1 */
} TwoAddresses;

static unsigned dwords_moved(const Inst *access) {
  return access_bytes(access) / 4;
}

static bool is_one_element(const Inst *access) {
  unsigned dwords = access->bytes == 4 ? dwords_moved(access) : 0;
  return access->space == GPUTD_SPACE_LOCAL && !(access->flags & GPUTD_VOLATILE) &&
         (dwords == 1 || dwords == 2) && access->align_log2 > dwords && access->offset >= 0;
}

/* The opcode is AMD_INVALID if no instruction reaches both. */
static TwoAddresses two_addresses(const Inst *first, const Inst *second) {
  static const uint16_t opcodes[2][2][2] = {
      {{AMD_ds_load_2addr_b32, AMD_ds_load_2addr_stride64_b32},
       {AMD_ds_load_2addr_b64, AMD_ds_load_2addr_stride64_b64}},
      {{AMD_ds_store_2addr_b32, AMD_ds_store_2addr_stride64_b32},
       {AMD_ds_store_2addr_b64, AMD_ds_store_2addr_stride64_b64}}};
  int32_t a = first->offset, b = second->offset, unit = (int32_t)access_bytes(first);
  for (unsigned is_wide = 0; is_wide < 2 && a != b; is_wide++, unit *= 64)
    if (a % unit == 0 && b % unit == 0 && MAX(a, b) / unit <= UINT8_MAX)
      return (TwoAddresses){opcodes[first->op == OP_STORE][dwords_moved(first) - 1][is_wide],
                            a / unit | b / unit << 8};
  return (TwoAddresses){0};
}

static bool can_pair(const Selector *s, const Inst *first, const Inst *second) {
  return second->op == first->op && use_of(second, 0) == use_of(first, 0) &&
         is_one_element(second) && access_bytes(second) == access_bytes(first) &&
         second->alias_class == first->alias_class &&
         (!second->num_defs || is_absent(s->located[result_of(second)])) &&
         two_addresses(first, second).opcode;
}

/* A load may come from beyond other loads, and a store from beyond none. */
static const Inst *find_partner(const Selector *s, const Inst *access) {
  const InstList *insts = &block_at(s->in, s->generic_block)->insts;
  for (uint32_t i = s->position + 1; i < MIN(insts->count, s->position + REACH); i++) {
    const Inst *inst = insts->items[i];
    if (is_pure(inst->op))
      continue;
    if (can_pair(s, access, inst))
      return inst;
    if (access->op == OP_STORE || has_effect(s->in, inst))
      break;
  }
  return NULL;
}

static Inst *append_pair(Selector *s, const Inst *first, const Inst *second, Operand result,
                         const Operand *data) {
  TwoAddresses form = two_addresses(first, second);
  Address address = {.path = PATH_LDS,
                     .vector = gt_in_class(s, CLASS_VGPR, gt_source(s, use_of(first, 0))),
                     .offset = form.fields};
  return gt_append_access(s, form.opcode, first, &address, result, data);
}

bool gt_select_paired_load(Selector *s, const Inst *load) {
  if (!s->fn->module->optimize || !is_one_element(load))
    return false;
  if (!is_absent(s->located[result_of(load)]))
    return true;
  const Inst *partner = find_partner(s, load);
  if (!partner)
    return false;
  Operand both = new_register(s->fn, CLASS_VGPR, 2U * load->num_defs);
  append_pair(s, load, partner, both, (Operand[2]){0});
  gt_locate_dwords(s, load, 0, both);
  gt_locate_dwords(s, partner, 0, slice_of(both, load->num_defs, load->num_defs));
  return true;
}

bool gt_select_paired_store(Selector *s, const Inst *store) {
  const Inst *first = s->waiting_store;
  if (!first) {
    bool waits = s->fn->module->optimize && is_one_element(store) && find_partner(s, store);
    s->waiting_store = waits ? store : NULL;
    return waits;
  }
  Operand data[2];
  data[0] = gt_operand_tuple(s, CLASS_VGPR, first, 1, dwords_moved(first));
  data[1] = gt_operand_tuple(s, CLASS_VGPR, store, 1, dwords_moved(store));
  append_pair(s, first, store, (Operand){0}, data);
  s->waiting_store = NULL;
  return true;
}

/* The load is made again, into the register of the lower half. That takes one that nothing has been
 * ordered after yet. With SRAM ECC it would overwrite the lower half. */
Operand gt_select_half_load(Selector *s, Value low, Value high) {
  const Inst *load = absorbable(s, high), *other = absorbable(s, low);
  if (!load || !other || load->op != OP_LOAD || other->op != OP_LOAD || load->bytes != 2 ||
      load->space != GPUTD_SPACE_LOCAL || (load->flags & GPUTD_VOLATILE) ||
      gt_source(s, high).value < s->first_since_effect ||
      !has_opcode(s->fn, AMD_ds_load_u16_d16_hi) ||
      gt_has_feature(s->fn->st, FEATURE_SRAMECC_SUPPORT))
    return (Operand){0};
  Address address = gt_address(s, load, 0, AMD_ds_load_u16_d16_hi);
  Operand result = new_register(s->fn, CLASS_VGPR, 1);
  gt_append_access(s, AMD_ds_load_u16_d16_hi, load, &address, result,
                   (Operand[2]){gt_copy(s, CLASS_VGPR, gt_source(s, low))});
  return result;
}
