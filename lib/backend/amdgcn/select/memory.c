/* Selects loads and stores: the widest instructions that the alignment allows, with as much of the
 * address as possible in the scalar base and the offset field. */
#include "backend/amdgcn/select/select.h"
#include "target/properties.h"

enum { WIDEST_OFFSET_LOG2 = 20, MAX_VECTOR_DWORDS = 4 };

/* The last word of a descriptor for plain 64-bit addresses: 32-bit data, translated by the ATC. */
enum { ADDR64_DESCRIPTOR_WORD_3 = 0x0100f000 };

/* Addresses */

/* The part of an offset that goes into the instruction. Keeping the low bits leaves a rest that
 * neighbouring accesses share. */
static int32_t fitting_offset(const Selector *s, const Inst *access, unsigned opcode,
                              int32_t offset) {
  if (gt_mc_offset_fits(s->fn->st, opcode, offset))
    return offset;
  bool may_step_back = access->space == GPUTD_SPACE_GLOBAL || access->space == GPUTD_SPACE_CONSTANT;
  for (unsigned log2 = WIDEST_OFFSET_LOG2; log2 > 2 && (offset > 0 || may_step_back); log2--) {
    int32_t mask = (int32_t)low_mask(log2) & ~3;
    if (gt_mc_offset_fits(s->fn->st, opcode, mask))
      return offset & mask;
  }
  return 0;
}

static Operand displaced(Selector *s, Operand base, int32_t distance) {
  Function *fn = s->fn;
  if (!distance)
    return base;
  if (is_constant(base.value))
    return immediate(fn, base.dwords, constant_value(fn, base.value) + (uint64_t)distance);
  int64_t how = KEY_OF_DISPLACEMENT(distance);
  if (is_absent(*gt_cached(s, base, how))) {
    Operand sum = gt_add(s, base, immediate(fn, base.dwords, (uint64_t)distance));
    *gt_cached(s, base, how) = sum;
  }
  return *gt_cached(s, base, how);
}

/* Splits an address into a scalar base and an unsigned 32-bit index; 0 if it has none. */
static Value find_index(const Selector *s, Value *address) {
  const Inst *sum = s->fn->module->optimize ? defined_by(s->in, *address, OP_IADD) : NULL;
  for (unsigned i = 0; sum && i < 2; i++) {
    Value index = use_of(sum, i), base = other_use(sum, i);
    if (is_variable(index) && active_bits(s->in, index) <= 32 &&
        uniformity_of(s->in, base) == SCALAR) {
      *address = base;
      return index;
    }
  }
  return 0;
}

static void form_global_address(Selector *s, Value base, int32_t rest, Address *address) {
  Value index = uniformity_of(s->in, base) == SCALAR ? 0 : find_index(s, &base);
  Operand whole = displaced(s, gt_source(s, base), rest);
  if (is_vector(s, whole)) {
    address->vector = whole;
    return;
  }
  address->scalar = gt_in_class(s, CLASS_SGPR, whole);
  address->vector = gt_in_class(s, CLASS_VGPR, index ? gt_half(s, index, 0) : number(s, 0));
}

static void form_scratch_address(Selector *s, Operand base, Address *address) {
  bool is_zero = is_number(s->fn, base.value, 0);
  if (address->path == PATH_BUFFER) {
    address->scalar = physical(REG_SGPR0, SCRATCH_DESCRIPTOR_DWORDS);
    address->vector = is_zero ? (Operand){0} : gt_in_class(s, CLASS_VGPR, base);
    address->flags = is_zero ? 0 : MC_OFFEN;
  } else if (is_vector(s, base)) {
    address->vector = base;
  } else if (!is_zero || !has_absolute_scratch(s->fn->st)) {
    address->scalar = gt_in_class(s, CLASS_SGPR, base);
  }
}

static Operand addr64_descriptor(Selector *s) {
  Operand word = number(s, ADDR64_DESCRIPTOR_WORD_3), zero = number(s, 0);
  return gt_collect(s, CLASS_SGPR, OPERANDS(zero, zero, zero, word));
}

Address gt_address(Selector *s, const Inst *access, unsigned position, unsigned opcode) {
  int32_t offset = access->offset + (int32_t)position;
  Address address = {.path = gt_memory_path(s->fn, access->space),
                     .offset = fitting_offset(s, access, opcode, offset)};
  if (address.path == PATH_GLOBAL) {
    form_global_address(s, use_of(access, 0), offset - address.offset, &address);
    return address;
  }
  Operand base = displaced(s, gt_source(s, use_of(access, 0)), offset - address.offset);
  if (access->space == GPUTD_SPACE_PRIVATE) {
    form_scratch_address(s, base, &address);
    return address;
  }
  address.vector = gt_in_class(s, CLASS_VGPR, base);
  if (address.path == PATH_BUFFER) {
    address.scalar = addr64_descriptor(s);
    address.flags = MC_ADDR64;
  }
  return address;
}

static void copy_access_facts(Inst *inst, const Inst *access) {
  inst->space = access->space;
  inst->flags = access->flags;
  inst->alias_class = access->alias_class;
}

Inst *gt_append_access(Selector *s, unsigned opcode, const Inst *access, const Address *address,
                       Operand result, const Operand *data) {
  Operand uses[5] = {address->vector, address->scalar};
  /* A buffer also has a scalar offset, which stays absent. */
  unsigned count = address->path == PATH_LDS ? 1 : address->path == PATH_BUFFER ? 3 : 2;
  for (unsigned i = 0; i < 2 && !is_absent(data[i]); i++)
    uses[count++] = data[i];
  Inst *inst = append(s, machine_op(opcode), result, uses, count);
  inst->offset = address->offset;
  payload_of(inst)->modifiers = (uint16_t)address->flags;
  copy_access_facts(inst, access);
  return inst;
}

/* Scalar loads */

static unsigned scalar_load_opcode(unsigned dwords) {
  static const uint16_t opcodes[] = {AMD_s_load_b32, AMD_s_load_b64, AMD_s_load_b128,
                                     AMD_s_load_b256, AMD_s_load_b512};
  assert(is_power_of_two(dwords) && dwords <= 16);
  return opcodes[count_trailing_zeros(dwords)];
}

Operand gt_load_constant(Selector *s, Operand address, unsigned dwords) {
  Inst *load = append(s, machine_op(scalar_load_opcode(dwords)),
                      new_register(s->fn, CLASS_SGPR, dwords), &address, 1);
  load->space = GPUTD_SPACE_CONSTANT;
  load->flags = GPUTD_INVARIANT;
  return *defs_of(load);
}

/* A runtime rounds the arguments up to 16 bytes, so a load among them may run on to that bound. */
static unsigned scalar_load_dwords(const Selector *s, const Inst *load, unsigned first) {
  enum { ARGUMENTS_GRANULE = 16 };
  unsigned left = MIN(load->num_defs - first, s->widest_scalar_load);
  unsigned rounded_up = 1U << bit_length(left - 1);
  int64_t end = load->offset + 4 * (int64_t)(first + rounded_up);
  const Inst *base = defined_by(s->in, use_of(load, 0), OP_BUILTIN);
  bool may_overrun =
      base && is_number(s->in, use_of(base, 0), GPUTD_BUILTIN_ARGUMENTS) &&
      end <= (int64_t)align_up(gt_mc_kernarg_bytes(&s->fn->code.info), ARGUMENTS_GRANULE);
  return may_overrun && rounded_up - left <= rounded_up / 4 ? rounded_up
                                                            : 1U << (bit_length(left) - 1);
}

static void select_scalar_load(Selector *s, const Inst *load) {
  for (unsigned first = 0, dwords; first < load->num_defs; first += dwords) {
    while (s->fn->module->optimize && first + 1U < load->num_defs &&
           !s->num_uses[defs_of(load)[first].value])
      first++;
    dwords = scalar_load_dwords(s, load, first);
    unsigned opcode = scalar_load_opcode(dwords);
    /* The low bits of base and offset are dropped before they are added. */
    int32_t offset = load->offset + 4 * (int32_t)first;
    int32_t fitting = offset % 4 || offset < 0 ? 0 : fitting_offset(s, load, opcode, offset);
    Operand base = displaced(s, gt_source(s, use_of(load, 0)), offset - fitting);
    Inst *inst = append(s, machine_op(opcode), new_register(s->fn, CLASS_SGPR, dwords),
                        OPERANDS(gt_in_class(s, CLASS_SGPR, base)));
    inst->offset = fitting;
    copy_access_facts(inst, load);
    Operand result = *defs_of(inst);
    if (load->bytes < 4)
      result = ALU(s, AMD_s_and_b32, result, number(s, low_mask(8 * load->bytes)));
    gt_locate_dwords(s, load, first, result);
  }
}

/* Vector accesses */

/* One instruction's share of an access. */
typedef struct Piece {
  unsigned opcode, dwords;
  unsigned element_dwords; /* For the LDS forms that move two elements; else 0. */
} Piece;

/* In bytes, and no more than the widest instruction cares for. */
static unsigned alignment_at(const Inst *access, unsigned position) {
  return 1U << MIN(align_log2_at(access, position), 4);
}

static Piece choose_lds_piece(const Selector *s, const Inst *access, unsigned position,
                              unsigned left) {
  bool stores = access->op == OP_STORE;
  unsigned aligned_dwords = alignment_at(access, position) / 4;
  if (!aligned_dwords)
    gt_fail_in(s->fn, GPUTD_ERROR_INTERNAL, "an access to LDS is wider than its alignment");
  unsigned dwords = aligned_dwords == 4 ? left : MIN(left, aligned_dwords);
  if (dwords > 2 && !has_opcode(s->fn, gt_access_opcode(PATH_LDS, stores, 4 * dwords)))
    dwords = 2;
  int32_t offset = access->offset + (int32_t)position, element_bytes = 4 * (int32_t)dwords;
  bool takes_two = dwords <= 2 && left >= 2 * dwords && offset >= 0 &&
                   offset % element_bytes == 0 && offset / element_bytes < UINT8_MAX;
  if (!takes_two)
    return (Piece){gt_access_opcode(PATH_LDS, stores, 4 * dwords), dwords, 0};
  static const uint16_t opcodes[2][2] = {{AMD_ds_load_2addr_b32, AMD_ds_load_2addr_b64},
                                         {AMD_ds_store_2addr_b32, AMD_ds_store_2addr_b64}};
  return (Piece){opcodes[stores][dwords - 1], 2 * dwords, dwords};
}

static Piece choose_piece(const Selector *s, const Inst *access, unsigned position, unsigned left) {
  MemoryPath path = gt_memory_path(s->fn, access->space);
  bool stores = access->op == OP_STORE;
  if (access->bytes < 4)
    return (Piece){gt_access_opcode(path, stores, access->bytes), 1, 0};
  unsigned dwords = MIN(left, MAX_VECTOR_DWORDS);
  if (path == PATH_LDS)
    return choose_lds_piece(s, access, position, dwords);
  /* A scratch buffer interleaves the lanes after every dword, and a flat access may be to LDS. */
  bool is_swizzled = access->space == GPUTD_SPACE_FLAT
                         ? !wide_flat_accesses_reach_scratch(s->fn->st)
                         : access->space == GPUTD_SPACE_PRIVATE && path == PATH_BUFFER;
  bool must_align = path == PATH_FLAT && gt_has_feature(s->fn->st, FEATURE_LDS_MISALIGNED_BUG);
  if (is_swizzled || (must_align && alignment_at(access, position) < 16))
    dwords = 1;
  if (!has_opcode(s->fn, gt_access_opcode(path, stores, 4 * dwords)))
    dwords = 2;
  return (Piece){gt_access_opcode(path, stores, 4 * dwords), dwords, 0};
}

static Address piece_address(Selector *s, const Inst *access, unsigned position, Piece piece) {
  if (!piece.element_dwords)
    return gt_address(s, access, position, piece.opcode);
  Address address = gt_address(s, access, position, AMD_ds_load_b32);
  int32_t element = address.offset / (4 * (int32_t)piece.element_dwords);
  assert(element >= 0 && element < UINT8_MAX);
  address.offset = element | (element + 1) << 8; /* The fields offset0 and offset1. */
  return address;
}

void gt_select_load(Selector *s, const Inst *load) {
  if (uniformity_of(s->in, result_of(load)) == SCALAR) {
    select_scalar_load(s, load);
    return;
  }
  if (gt_select_paired_load(s, load))
    return;
  for (unsigned first = 0; first < load->num_defs;) {
    Piece piece = choose_piece(s, load, 4 * first, load->num_defs - first);
    Address address = piece_address(s, load, 4 * first, piece);
    Operand result = new_register(s->fn, CLASS_VGPR, piece.dwords);
    Inst *inst = gt_append_access(s, piece.opcode, load, &address, result, (Operand[2]){0});
    gt_apply_cache_policy(s, inst, false);
    gt_locate_dwords(s, load, first, result);
    first += piece.dwords;
  }
}

static Operand collect_data(Selector *s, const Inst *store, unsigned first, unsigned dwords) {
  return gt_operand_tuple(s, CLASS_VGPR, store, 1 + first, dwords);
}

void gt_select_store(Selector *s, const Inst *store) {
  if (gt_select_paired_store(s, store))
    return;
  for (unsigned first = 0, count = store->num_uses - 1U; first < count;) {
    Piece piece = choose_piece(s, store, 4 * first, count - first);
    Address address = piece_address(s, store, 4 * first, piece);
    Operand data[2] = {collect_data(s, store, first, piece.dwords - piece.element_dwords)};
    if (piece.element_dwords)
      data[1] = collect_data(s, store, first + piece.element_dwords, piece.element_dwords);
    if (store->flags & GPUTD_VOLATILE)
      gt_prepare_volatile_store(s, store);
    Inst *inst = gt_append_access(s, piece.opcode, store, &address, (Operand){0}, data);
    gt_store_high_half(s, inst);
    gt_apply_cache_policy(s, inst, true);
    first += piece.dwords;
  }
}
