/* Selects atomic operations. */
#include "backend/amdgcn/atomics/atomics.h"
#include "backend/amdgcn/select/select.h"

#include "td/amdgcn/selection.def"

typedef struct AtomicRow {
  uint16_t on[NUM_MEMORY_PATHS], returning_from_lds;
} AtomicRow;

#define IN_MEMORY(name)                                                                            \
  [PATH_FLAT] = AMD_flat_atomic_##name, [PATH_GLOBAL] = AMD_global_atomic_##name,                  \
  [PATH_BUFFER] = AMD_buffer_atomic_##name
#define AT_WIDTH(stem, type, lds, n)                                                               \
  {{IN_MEMORY(stem##_##type##n), [PATH_LDS] = AMD_ds_##lds##_##type##n},                           \
   AMD_ds_##lds##_rtn_##type##n}
#define AS_ROW(name, stem, type, lds)                                                              \
  [GPUTD_ATOMIC_##name] = {AT_WIDTH(stem, type, lds, 32), AT_WIDTH(stem, type, lds, 64)},

static const AtomicRow atomic_rows[][2] = {
    [GPUTD_ATOMIC_NATIVE_ADD_HALVES] = {AT_WIDTH(pk_add, f, pk_add, 16)},
    [GPUTD_ATOMIC_NATIVE_ADD_BFLOATS] = {AT_WIDTH(pk_add, bf, pk_add, 16)},
    [GPUTD_ATOMIC_EXCHANGE] = {{{IN_MEMORY(swap_b32)}, AMD_ds_storexchg_rtn_b32},
                               {{IN_MEMORY(swap_b64)}, AMD_ds_storexchg_rtn_b64}},
    ATOMIC_INSTRUCTIONS(AS_ROW)};

static const AtomicRow *row_of(gputd_atomic atomic, unsigned bits) {
  assert(!is_plain_access(atomic) && (bits == 32 || bits == 64));
  return &atomic_rows[atomic][bits == 32 ? 0 : 1];
}

/* The first chip that can add floats in memory does not return the old ones. */
static bool has_float_instruction(const Function *fn, gputd_atomic atomic, gputd_space space,
                                  unsigned bits) {
  const AtomicRow *row = row_of(atomic, bits);
  if (space == GPUTD_SPACE_LOCAL)
    return has_opcode(fn, row->returning_from_lds);
  bool adds = atomic == GPUTD_ATOMIC_NATIVE_FADD || atomic == GPUTD_ATOMIC_NATIVE_ADD_HALVES;
  return has_opcode(fn, row->on[gt_memory_path(fn, space)]) &&
         (!adds || gt_has_feature(fn->st, FEATURE_ATOMIC_FADD_RTN_INSTS));
}

bool gt_needs_exchange_loop(const Function *fn, const Inst *atomic) {
  return atomic->atomic >= GPUTD_ATOMIC_FADD && atomic->atomic <= GPUTD_ATOMIC_FMAX &&
         (atomic->space != GPUTD_SPACE_LOCAL ||
          !has_float_instruction(fn, atomic->atomic, atomic->space, 8U * atomic->bytes));
}

bool gt_amdgcn_has_atomic(const Function *kernel, gputd_atomic atomic, gputd_space space,
                          unsigned bits) {
  /* A scratch buffer interleaves the lanes after every dword. */
  unsigned widest = space == GPUTD_SPACE_PRIVATE && !has_scratch_instructions(kernel) ? 32 : 64;
  if (is_plain_access(atomic))
    return is_power_of_two(bits) && bits >= 8 && bits <= widest;
  if ((bits != 32 && bits != 64) || space == GPUTD_SPACE_PRIVATE || space == GPUTD_SPACE_CONSTANT)
    return false;
  if (atomic < GPUTD_ATOMIC_NATIVE_FADD)
    return true;
  return (space != GPUTD_SPACE_FLAT || has_opcode(kernel, AMD_flat_load_b32)) &&
         has_float_instruction(kernel, atomic, space, bits);
}

static unsigned atomic_opcode(const Selector *s, const Inst *atomic, bool *returns) {
  MemoryPath path = gt_memory_path(s->fn, atomic->space);
  if (!gputd_has_atomic(s->fn, atomic->atomic, atomic->space, 8U * atomic->bytes) ||
      gt_needs_exchange_loop(s->fn, atomic))
    gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED,
               "%s has no atomic operation %u on %u bytes in that memory", s->fn->st->name,
               atomic->atomic, atomic->bytes);
  if (is_plain_access(atomic->atomic)) {
    *returns = atomic->atomic == GPUTD_ATOMIC_LOAD;
    return gt_access_opcode(path, !*returns, atomic->bytes);
  }
  const AtomicRow *row = row_of(atomic->atomic, 8U * atomic->bytes);
  *returns = s->num_uses[result_of(atomic)] || !row->on[path];
  return path == PATH_LDS && *returns ? row->returning_from_lds : row->on[path];
}

static unsigned atomic_policy(const Selector *s, const Inst *atomic, bool returns) {
  const MemoryModel *model = gt_mc_memory_model(s->fn->st);
  Reach reach = gt_reach_of(s->fn, atomic->scope);
  bool modifies = !is_plain_access(atomic->atomic);
  const uint16_t *policies = modifies ? model->modify : returns ? model->load : model->store;
  unsigned policy = reach == REACH_NONE ? 0 : policies[reach];
  return policy | (modifies && returns ? MC_GLC : 0);
}

void gt_select_atomic(Selector *s, const Inst *atomic) {
  bool returns;
  unsigned opcode = atomic_opcode(s, atomic, &returns), count = atomic->num_uses - 1U;
  Address address = gt_address(s, atomic, 0, opcode);
  Operand data[2] = {0};
  for (unsigned i = 0; i < count; i++)
    data[i] = gt_source(s, use_of(atomic, 1 + i));
  if (address.path == PATH_LDS) {
    for (unsigned i = 0; i < count; i++)
      data[i] = gt_in_class(s, CLASS_VGPR, data[i]);
  } else {
    address.flags |= atomic_policy(s, atomic, returns);
    data[0] = count ? gt_collect(s, CLASS_VGPR, data, count) : data[0];
    data[1] = (Operand){0};
    /* A buffer returns the old value in the data's own registers. */
    if (address.path == PATH_BUFFER && returns && count)
      data[0] = gt_copy(s, CLASS_VGPR, data[0]);
  }
  Operand result =
      returns ? new_register(s->fn, CLASS_VGPR, (atomic->bytes + 3U) / 4) : (Operand){0};
  /* Volatile keeps an atomic load alive, and in order with the others. */
  gt_append_access(s, opcode, atomic, &address, result, data)->flags = GPUTD_VOLATILE;
  if (returns)
    s->located[result_of(atomic)] = result;
}
