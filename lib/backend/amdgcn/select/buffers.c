/* Selects the intrinsics that access buffers, and the loads that go straight to LDS. The pass
 * "waterfall" has made their descriptors and scalar offsets uniform. */
#include "backend/amdgcn/select/intrinsics.h"

/* Addresses */

typedef struct BufferOffset {
  Operand variable; /* May be absent. */
  uint32_t constant;
} BufferOffset;

/* The hardware checks the range of a sum that has not wrapped, so only such a sum is taken apart.
 */
static BufferOffset split_offset(Selector *s, Value offset) {
  const Function *in = s->in;
  if (is_constant(offset))
    return (BufferOffset){.constant = (uint32_t)constant_value(in, offset)};
  const Inst *sum = defined_with_constant(in, offset, OP_IADD);
  if (sum && signed_value(in, use_of(sum, 1)) > 0 && active_bits(in, use_of(sum, 0)) < 32)
    return (BufferOffset){gt_source(s, use_of(sum, 0)),
                          (uint32_t)constant_value(in, use_of(sum, 1))};
  return (BufferOffset){gt_source(s, offset), 0};
}

/* Leaves in the constant only what the instruction can hold. */
static void fit_offset(Selector *s, unsigned opcode, BufferOffset *offset) {
  enum { SMALLEST_FIELD = 0xfff };
  if (gt_mc_offset_fits(s->fn->st, opcode, offset->constant))
    return;
  uint32_t kept = offset->constant & SMALLEST_FIELD;
  kept = gt_mc_offset_fits(s->fn->st, opcode, kept) && (int32_t)offset->constant > 0 ? kept : 0;
  Operand rest = number(s, offset->constant - kept);
  offset->variable = is_absent(offset->variable) ? rest : gt_add(s, offset->variable, rest);
  offset->constant = kept;
}

static Operand tuple_of_letter(Selector *s, RegClassId rc, const Inst *inst, char letter) {
  IntrinsicOperand operand = gt_intrinsic_operand(s->in, inst, letter);
  return gt_operand_tuple(s, rc, inst, operand.first, operand.count);
}

static uint32_t constant_of_letter(const Selector *s, const Inst *inst, char letter) {
  Value value = lettered(s, inst, letter);
  return value ? (uint32_t)constant_value(s->in, value) : 0;
}

/* Everything but the data. The offset must fit. */
static Draft draft_buffer(Selector *s, const Inst *inst, unsigned opcode, BufferOffset offset) {
  Draft draft = {.opcode = opcode,
                 .num_sources = 3,
                 .flags = gt_policy_modifiers(s->fn->st, constant_of_letter(s, inst, 'p')),
                 .constants = {constant_of_letter(s, inst, '7')},
                 .offset = (int32_t)offset.constant};
  Operand parts[2];
  unsigned count = 0;
  Value index = lettered(s, inst, 'I'), scalar_offset = lettered(s, inst, 'o');
  if (index) {
    parts[count++] = gt_source(s, index);
    draft.flags |= MC_IDXEN;
  }
  if (!is_absent(offset.variable)) {
    parts[count++] = offset.variable;
    draft.flags |= MC_OFFEN;
  }
  if (count)
    draft.sources[0] = gt_collect(s, CLASS_VGPR, parts, count);
  draft.sources[1] = tuple_of_letter(s, CLASS_SGPR, inst, 'B');
  if (scalar_offset && !is_number(s->in, scalar_offset, 0))
    draft.sources[2] = tuple_of_letter(s, CLASS_SGPR, inst, 'o');
  return draft;
}

static Draft draft_at(Selector *s, const Inst *inst, unsigned opcode, unsigned position) {
  BufferOffset offset = split_offset(s, lettered(s, inst, 'O'));
  offset.constant += (uint32_t)inst->offset + position;
  fit_offset(s, opcode, &offset);
  return draft_buffer(s, inst, opcode, offset);
}

/* Vector accesses */

/* AMD_INVALID if there is none for that many dwords or channels. */
static unsigned opcode_for_size(const Selector *s, const Inst *inst, unsigned size) {
  const Selection *row = selection_of(inst);
  unsigned opcode = row->sizes[size - 1] || size > 1 ? row->sizes[size - 1] : row->opcode;
  return has_opcode(s->fn, opcode) ? opcode : AMD_INVALID;
}

static bool is_volatile(const Selector *s, const Inst *inst) {
  return constant_of_letter(s, inst, 'p') & VOLATILE_POLICY;
}

static Inst *append_access(Selector *s, const Inst *inst, Draft *draft, unsigned dwords) {
  Inst *access = gt_append_draft(s, draft, machine_op(draft->opcode), CLASS_VGPR, dwords);
  copy_memory_facts(access, inst);
  if (!inst->space) {
    access->space = GPUTD_SPACE_CONSTANT;
    access->flags = GPUTD_INVARIANT;
  }
  if ((draft->flags & ~(MC_IDXEN | MC_OFFEN)) && !gt_has_form(s, access))
    gt_refuse_intrinsic(s, inst,
                        inst_desc(access)->atomic ? "has a result or a cache policy"
                                                  : "has a cache policy");
  return access;
}

static bool packs_channels(const Selector *s, unsigned opcode) {
  return (gt_inst_descs[opcode].flags & INST_LOW_HALF) &&
         !gt_has_feature(s->fn->st, FEATURE_UNPACKED_D16_VMEM);
}

static void load_piece(Selector *s, const Inst *inst, Draft *draft, unsigned first, unsigned size) {
  bool is_packed = packs_channels(s, draft->opcode);
  Inst *load = append_access(s, inst, draft, is_packed ? (size + 1) / 2 : size);
  if (is_volatile(s, inst))
    gt_apply_cache_policy(s, load, false);
  for (unsigned i = 0; i < size; i++) {
    Operand part = gt_slice(s->fn, *defs_of(load), is_packed ? i / 2 : i, 1);
    if (is_packed && i % 2)
      part = ALU(s, AMD_v_lshr_b32, part, number(s, 16));
    gt_locate_dwords(s, inst, first + i, part);
  }
}

static Operand pack_channels(Selector *s, const Inst *store, unsigned count) {
  enum { LOW_HALVES = 0x05040100 };
  Operand pairs[MOST_DATA_DWORDS / 2];
  for (unsigned i = 0; i < count; i += 2) {
    pairs[i / 2] = gt_source(s, use_of(store, i));
    if (i + 1 < count)
      pairs[i / 2] = ALU(s, AMD_v_perm_b32, gt_source(s, use_of(store, i + 1)), pairs[i / 2],
                         number(s, LOW_HALVES));
  }
  return gt_collect(s, CLASS_VGPR, pairs, (count + 1) / 2);
}

static void store_piece(Selector *s, const Inst *inst, Draft *draft, unsigned first,
                        unsigned size) {
  draft->last = packs_channels(s, draft->opcode)
                    ? pack_channels(s, inst, size)
                    : gt_operand_tuple(s, CLASS_VGPR, inst, first, size);
  if (is_volatile(s, inst))
    gt_prepare_volatile_store(s, inst);
  Inst *store = append_access(s, inst, draft, 0);
  if (is_volatile(s, inst))
    gt_apply_cache_policy(s, store, true);
}

/* Where there is no instruction for three dwords, two take their place. */
static void select_transfer(Selector *s, const Inst *inst) {
  unsigned count = inst->num_defs ? inst->num_defs : gt_intrinsic_operand(s->in, inst, 'd').count;
  for (unsigned first = 0, size; first < count; first += size) {
    size = MIN(count - first, MOST_DATA_DWORDS);
    if (size == 3 && !opcode_for_size(s, inst, size))
      size = 2;
    unsigned opcode = opcode_for_size(s, inst, size);
    if (!opcode)
      gt_refuse_intrinsic(s, inst, "has a type");
    Draft draft = draft_at(s, inst, opcode, 4 * first);
    (inst->num_defs ? load_piece : store_piece)(s, inst, &draft, first, size);
  }
}

/* It returns the old value in the data's own registers. A volatile one reaches the whole system. */
static Operand select_atomic(Selector *s, const Inst *inst) {
  unsigned opcode = opcode_for_size(s, inst, inst->num_defs);
  if (!opcode)
    gt_refuse_intrinsic(s, inst, "has a type");
  bool returns = false;
  FOR_EACH_DEF (def, inst)
    returns |= s->num_uses[def->value] != 0;
  Draft draft = draft_at(s, inst, opcode, 0);
  draft.flags = returns ? draft.flags | MC_GLC : draft.flags & ~MC_GLC;
  if (is_volatile(s, inst))
    draft.flags |= gt_mc_memory_model(s->fn->st)->modify[REACH_SYSTEM];
  draft.last =
      gt_operand_tuple(s, CLASS_VGPR, inst, 0, gt_intrinsic_operand(s->in, inst, 'B').first);
  if (returns)
    draft.last = gt_copy(s, CLASS_VGPR, draft.last);
  Inst *atomic = append_access(s, inst, &draft, returns ? inst->num_defs : 0);
  return returns ? *defs_of(atomic) : (Operand){0};
}

Operand gt_select_buffer(Selector *s, const Inst *inst) {
  if (has_letter(inst->intrinsic, 'E'))
    return select_atomic(s, inst);
  select_transfer(s, inst);
  return (Operand){0};
}

/* Scalar loads */

static unsigned scalar_opcode(const Inst *inst, unsigned dwords) {
  static const uint16_t opcodes[] = {AMD_s_buffer_load_b32, AMD_s_buffer_load_b64,
                                     AMD_s_buffer_load_b128, AMD_s_buffer_load_b256,
                                     AMD_s_buffer_load_b512};
  unsigned bytes = gt_inst_descs[selection_of(inst)->opcode].bytes;
  if (bytes < 4)
    return bytes == 1 ? AMD_s_buffer_load_u8 : AMD_s_buffer_load_u16;
  return opcodes[count_trailing_zeros(dwords)];
}

static Operand load_scalars(Selector *s, const Inst *inst, unsigned first, unsigned dwords) {
  Draft draft = {.opcode = scalar_opcode(inst, dwords),
                 .num_sources = 1,
                 .sources = {tuple_of_letter(s, CLASS_SGPR, inst, 'B')}};
  Value offset = lettered(s, inst, 'O');
  uint32_t known = (is_constant(offset) ? constant_of_letter(s, inst, 'O') : 0) +
                   (uint32_t)inst->offset + 4 * first;
  bool fits = (int32_t)known >= 0 && gt_mc_offset_fits(s->fn->st, draft.opcode, known);
  if (is_constant(offset) && !fits) {
    draft.last = gt_in_class(s, CLASS_SGPR, number(s, known));
  } else if (is_constant(offset)) {
    draft.offset = (int32_t)known;
  } else if (!known || (fits && scalar_loads_add_two_offsets(s->fn->st))) {
    draft.last = tuple_of_letter(s, CLASS_SGPR, inst, 'O');
    draft.offset = (int32_t)known;
  } else {
    draft.last = gt_add(s, tuple_of_letter(s, CLASS_SGPR, inst, 'O'), number(s, known));
  }
  draft.flags = gt_policy_modifiers(s->fn->st, constant_of_letter(s, inst, 'p'));
  Inst *load = gt_append_draft(s, &draft, machine_op(draft.opcode), CLASS_SGPR, dwords);
  load->space = GPUTD_SPACE_CONSTANT;
  load->flags = GPUTD_INVARIANT;
  /* The oldest scalar units have no cache policy. */
  if (draft.flags && !gt_has_form(s, load))
    payload_of(load)->modifiers = 0;
  return *defs_of(load);
}

/* A load may be rounded up, since what lies beyond the buffer reads as 0. */
Operand gt_select_scalar_buffer(Selector *s, const Inst *inst) {
  if (uniformity_of(s->in, result_of(inst)) != SCALAR) {
    select_transfer(s, inst);
    return (Operand){0};
  }
  for (unsigned first = 0, dwords; first < inst->num_defs; first += dwords) {
    dwords = MIN(1U << bit_length(inst->num_defs - first - 1), s->widest_scalar_load);
    gt_locate_dwords(s, inst, first, load_scalars(s, inst, first, dwords));
  }
  return (Operand){0};
}

/* Loads to LDS */

#define TO_LDS(path)                                                                               \
  {[1] = AMD_##path##_load_lds_u8,                                                                 \
   [2] = AMD_##path##_load_lds_u16,                                                                \
   [4] = AMD_##path##_load_lds_b32,                                                                \
   [12] = AMD_##path##_load_lds_b96,                                                               \
   [16] = AMD_##path##_load_lds_b128}

static Draft draft_global(Selector *s, const Inst *inst, unsigned opcode, int32_t distance) {
  Operand address = tuple_of_letter(s, CLASS_VGPR, inst, 'G');
  if (distance)
    address = gt_add(s, address, immediate(s->fn, 2, (uint64_t)distance));
  return (Draft){.opcode = opcode,
                 .num_sources = 2,
                 .sources = {address},
                 .flags = gt_policy_modifiers(s->fn->st, constant_of_letter(s, inst, 'p'))};
}

/* The instruction's offset counts for both addresses, so no part of either may move into it. */
Operand gt_select_to_lds(Selector *s, const Inst *inst) {
  static const uint16_t opcodes[2][32] = {TO_LDS(global), TO_LDS(buffer)};
  bool is_buffer = has_letter(inst->intrinsic, 'B');
  unsigned opcode = opcodes[is_buffer][constant_of_letter(s, inst, '5')];
  if (!has_opcode(s->fn, opcode))
    gt_refuse_intrinsic(s, inst, "has a size");
  int32_t offset = (int32_t)constant_of_letter(s, inst, 'y');
  int32_t distance = offset >= 0 && gt_mc_offset_fits(s->fn->st, opcode, offset) ? 0 : offset;
  Operand target = tuple_of_letter(s, CLASS_SGPR, inst, 'M');
  Operand source = is_buffer ? gt_source(s, lettered(s, inst, 'O')) : (Operand){0};
  if (distance) {
    target = gt_add(s, target, number(s, (uint32_t)distance));
    source = is_buffer ? gt_add(s, source, number(s, (uint32_t)distance)) : source;
  }
  Draft draft = is_buffer ? draft_buffer(s, inst, opcode, (BufferOffset){source, 0})
                          : draft_global(s, inst, opcode, distance);
  draft.offset = offset - distance;
  draft.last = target;
  gt_append_draft(s, &draft, machine_op(opcode), CLASS_VGPR, 0);
  return (Operand){0};
}
