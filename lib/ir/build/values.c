/* Building values and memory accesses. */
#include "ir/build/building.h"
#include "ir/indexing.h"

enum {
  ARITHMETIC_FLAGS = GPUTD_NO_UNSIGNED_WRAP | GPUTD_NO_SIGNED_WRAP | GPUTD_NOT_ZERO |
                     GPUTD_NO_NANS | GPUTD_CONTRACT | GPUTD_RELAXED | GPUTD_APPROXIMATE |
                     GPUTD_NO_SIGNED_ZEROS
};

bool gt_is_value(const Function *fn, Value value) {
  if (!is_constant(value))
    return value && value < fn->values.count;
  return constant_kind(value) == CONSTANT_POOLED
             ? (value & low_mask(CONSTANT_PAYLOAD_BITS)) < fn->constants.count
             : constant_kind(value) != CONSTANT_SYMBOL;
}

gputd_value gputd_constant(gputd_kernel *kernel, unsigned bits, uint64_t value) {
  GUARD_KERNEL(kernel, 0);
  check_width(kernel, bits);
  return constant(kernel, bits, value);
}

gputd_value gputd_float_constant(gputd_kernel *kernel, unsigned bits, double value) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, bits == 32 || bits == 64, "a float constant cannot have %u bits", bits);
  float narrow = (float)value;
  uint32_t narrow_bits;
  uint64_t wide_bits;
  memcpy(&narrow_bits, &narrow, sizeof narrow);
  memcpy(&wide_bits, &value, sizeof value);
  return constant(kernel, bits, bits == 32 ? narrow_bits : wide_bits);
}

gputd_value gputd_undefined(gputd_kernel *kernel, unsigned bits) {
  GUARD_KERNEL(kernel, 0);
  check_width(kernel, bits);
  return undefined(bits);
}

unsigned gputd_value_bits(const gputd_kernel *kernel, gputd_value value) {
  bool exists = kernel && kernel->form == FORM_BUILDING && gt_is_value(kernel, value);
  return exists ? bits_of(kernel, value) : 0;
}

bool gputd_is_constant(const gputd_kernel *kernel, gputd_value value, uint64_t *number) {
  if (!is_constant(value) || !number || !gputd_value_bits(kernel, value))
    return false;
  *number = constant_value(kernel, value);
  return true;
}

static inline Value build_pure(Function *fn, Expr x) {
  unsigned bits[3];
  for (unsigned i = 0; i < 3; i++)
    bits[i] = x.use[i] ? checked_bits(fn, x.use[i]) : 0;
  x.bits = gt_op_result_bits(x.op, bits, x.bits);
  require(fn, x.bits, "%s does not take operands of %u, %u and %u bits, or not for that result",
          op_info(x.op)->name, bits[0], bits[1], bits[2]);
  return gt_emit(open_builder(fn), x);
}

static bool is_public(unsigned op) {
  return !is_target_op(op) && has_trait(op, IS_PUBLIC);
}

static uint16_t checked_flags(const Function *fn, unsigned flags) {
  require(fn, !(flags & ~(unsigned)(ARITHMETIC_FLAGS | ACCESS_FLAGS)), "unknown flags 0x%x", flags);
  return (uint16_t)flags;
}

gputd_value gputd_build_op(gputd_kernel *kernel, gputd_op op, unsigned flags, gputd_value a,
                           gputd_value b, gputd_value c) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, is_public(op) && !is_conversion(op), "gputd_build_op does not take %d", (int)op);
  uint16_t kept = checked_flags(kernel, flags) & ARITHMETIC_FLAGS;
  return build_pure(kernel, (Expr){(uint16_t)op, kept, 0, {a, b, c}});
}

gputd_value gputd_build_convert(gputd_kernel *kernel, gputd_op op, unsigned bits,
                                gputd_value value) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, is_public(op) && is_conversion(op), "gputd_build_convert does not take %d",
          (int)op);
  return build_pure(kernel, (Expr){(uint16_t)op, 0, bits, {value}});
}

/* Returns their width. */
static unsigned check_elements(const Function *fn, unsigned count, const Value *values,
                               Value index) {
  require(fn, count && values, "there are no values to index");
  require(fn, checked_bits(fn, index) == 32, "an index must have 32 bits");
  unsigned bits = checked_bits(fn, values[0]);
  for (unsigned i = 1; i < count; i++)
    require(fn, checked_bits(fn, values[i]) == bits, "indexed values differ in width");
  return bits;
}

gputd_value gputd_build_extract(gputd_kernel *kernel, unsigned count, const gputd_value *values,
                                gputd_value index) {
  GUARD_KERNEL(kernel, 0);
  check_elements(kernel, count, values, index);
  return gt_emit_extract(open_builder(kernel), values, count, index);
}

void gputd_build_insert(gputd_kernel *kernel, unsigned count, gputd_value *values,
                        gputd_value index, gputd_value value) {
  GUARD_KERNEL(kernel, );
  require(kernel, check_elements(kernel, count, values, index) == checked_bits(kernel, value),
          "indexed values differ in width");
  gt_emit_insert(open_builder(kernel), values, count, index, value);
}

static Value build_input(Function *fn, Op op, unsigned bits, uint32_t which) {
  return convert(open_builder(fn), op, bits, constant(fn, 32, which));
}

gputd_value gputd_build_builtin(gputd_kernel *kernel, gputd_builtin builtin) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, gt_builtin_info(builtin).bits, "%d is not a builtin", (int)builtin);
  require(kernel, kernel->is_kernel || builtin != GPUTD_BUILTIN_ARGUMENTS,
          "only a kernel has arguments; a function has parameters");
  if (gt_builtin_info(builtin).needs_calls && !kernel->module->target->calls)
    gt_fail_in(kernel, GPUTD_ERROR_UNSUPPORTED, "%s has no queue, dispatch ID or kernel ID",
               kernel->st->name);
  return build_input(kernel, OP_BUILTIN, gt_builtin_info(builtin).bits, builtin);
}

unsigned gputd_first_user_sgpr(const gputd_module *module) {
  return module && module->target->driver ? module->target->driver->first_user_sgpr(module->st) : 0;
}

gputd_value gputd_build_user_sgpr(gputd_kernel *kernel, unsigned sgpr) {
  GUARD_KERNEL(kernel, 0);
  unsigned first = gputd_first_user_sgpr(kernel->module), count = kernel->code.info.user_sgprs;
  require(kernel, sgpr >= first, "on %s the user SGPRs below %u are for scratch, so %u is not free",
          kernel->st->name, first, sgpr);
  require(kernel, sgpr < count, "it has %u user SGPRs, so none numbered %u", count, sgpr);
  return build_input(kernel, OP_SCALAR_INPUT, 32, sgpr);
}

gputd_value gputd_build_global_address(gputd_kernel *kernel, gputd_global global) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, global - 1 < kernel->module->globals.count, "%u is not a global", global);
  unsigned bits = global_at(kernel->module, global - 1)->is_local ? 32 : 64;
  return build_input(kernel, OP_GLOBAL, bits, global - 1);
}

void gt_append_to_entry(Function *fn, Inst *inst) {
  append_inst(fn, 0, inst);
  InstList *insts = &block_at(fn, 0)->insts;
  Inst *before = insts->count > 1 ? insts->items[insts->count - 2] : NULL;
  if (before && (has_trait(before->op, ENDS_BLOCK) || before->op == OP_RETURN)) {
    LIST_LAST(*insts) = before;
    insts->items[insts->count - 2] = inst;
  }
}

gputd_value gputd_add_memory(gputd_kernel *kernel, gputd_space space, uint64_t size,
                             uint32_t alignment) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, kernel->is_kernel || space != GPUTD_SPACE_LOCAL,
          "a function's local memory must be a global, with GPUTD_GLOBAL_LOCAL");
  Value index = constant(kernel, 32, gt_add_variable(kernel, space, size, alignment));
  Inst *inst = new_inst(kernel, OP_VARIABLE, 1, 1);
  defs_of(inst)->value = new_value(kernel, 32, UNCLASSIFIED);
  uses_of(inst)->value = index;
  gt_append_to_entry(kernel, inst);
  return result_of(inst);
}

/* Memory */

void gputd_set_alias_class(gputd_kernel *kernel, uint16_t alias_class) {
  if (kernel)
    kernel->alias_class = alias_class;
}

typedef struct AccessSpec {
  gputd_space space;
  Value address;
  uint32_t alignment;
  unsigned flags, bits;
} AccessSpec;

static Inst *new_access(Function *fn, Op op, const AccessSpec *access, unsigned num_defs,
                        unsigned num_data) {
  require(fn, is_space(access->space), "%d is not an address space", (int)access->space);
  require(fn, checked_bits(fn, access->address) == address_bits(access->space),
          "the address of a %s has the wrong width", op_info(op)->name);
  require(fn, is_power_of_two(access->alignment), "an alignment of %u is no power of two",
          access->alignment);
  require(fn, is_power_of_two(access->bits) && access->bits >= 8 && access->bits <= 64,
          "memory holds no values of %u bits", access->bits);
  require(fn, num_defs + num_data >= 1 && num_defs + num_data <= MAX_ACCESS_VALUES,
          "an access cannot move %u values", num_defs + num_data);
  require(fn, !num_data || access->space != GPUTD_SPACE_CONSTANT, "it writes constant memory");

  Inst *inst = new_inst(fn, op, num_defs, 1 + num_data);
  inst->flags = checked_flags(fn, access->flags) & ACCESS_FLAGS;
  inst->flags |= access->space == GPUTD_SPACE_CONSTANT ? GPUTD_INVARIANT : 0;
  inst->space = (uint8_t)access->space;
  inst->alias_class = fn->alias_class;
  inst->align_log2 = (uint8_t)count_trailing_zeros(access->alignment);
  inst->bytes = (uint8_t)(access->bits / 8);
  uses_of(inst)->value = access->address;
  FOR_EACH_DEF (def, inst)
    def->value = new_value(fn, access->bits, UNCLASSIFIED);
  append_inst(fn, open_builder(fn)->block, inst);
  return inst;
}

static void set_data(const Function *fn, Inst *inst, unsigned index, Value value) {
  require(fn, checked_bits(fn, value) == inst->bytes * 8U, "the values of a %s differ in width",
          op_info(inst->op)->name);
  uses_of(inst)[1 + index].value = value;
}

void gputd_build_load(gputd_kernel *kernel, gputd_space space, gputd_value address,
                      uint32_t alignment, unsigned flags, unsigned bits, unsigned count,
                      gputd_value *results) {
  if (results && count <= MAX_ACCESS_VALUES)
    memset(results, 0, count * sizeof *results);
  GUARD_KERNEL(kernel, );
  require(kernel, results, "a load has nowhere to put its results");
  AccessSpec access = {space, address, alignment, flags, bits};
  const Inst *load = new_access(kernel, OP_LOAD, &access, count, 0);
  for (unsigned i = 0; i < count; i++)
    results[i] = defs_of(load)[i].value;
}

gputd_value gputd_build_argument(gputd_kernel *kernel, uint32_t offset, unsigned bits) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, (uint64_t)offset + bits / 8 <= kernel->code.info.explicit_arg_bytes,
          "its arguments have no %u bits at offset %u", bits, offset);
  Value start = build_input(kernel, OP_BUILTIN, 64, GPUTD_BUILTIN_ARGUMENTS);
  AccessSpec access = {GPUTD_SPACE_CONSTANT, op2k(kernel->builder, OP_IADD, start, offset),
                       1U << count_trailing_zeros(offset | kernel->code.info.kernarg_align), 0,
                       bits};
  return result_of(new_access(kernel, OP_LOAD, &access, 1, 0));
}

void gputd_build_store(gputd_kernel *kernel, gputd_space space, gputd_value address,
                       uint32_t alignment, unsigned flags, unsigned count,
                       const gputd_value *values) {
  GUARD_KERNEL(kernel, );
  require(kernel, values && count, "a store has no values");
  AccessSpec access = {space, address, alignment, flags & ~(unsigned)GPUTD_INVARIANT,
                       checked_bits(kernel, values[0])};
  Inst *store = new_access(kernel, OP_STORE, &access, 0, count);
  for (unsigned i = 0; i < count; i++)
    set_data(kernel, store, i, values[i]);
}

static uint8_t checked_scope(const Function *fn, gputd_scope scope) {
  require(fn, HAS_NAME(gt_scope_names, scope), "%d is not a scope", (int)scope);
  return (uint8_t)scope;
}

gputd_value gputd_build_atomic(gputd_kernel *kernel, gputd_atomic atomic, gputd_space space,
                               gputd_scope scope, unsigned bits, gputd_value address,
                               gputd_value value, gputd_value expected) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, HAS_NAME(gt_atomic_names, atomic), "%d is not an atomic operation", (int)atomic);
  AccessSpec access = {space, address, bits / 8, 0, bits};
  unsigned num_data = atomic_operands(atomic);
  Inst *inst =
      new_access(kernel, OP_ATOMIC, &access, atomic == GPUTD_ATOMIC_STORE ? 0 : 1, num_data);
  inst->atomic = atomic;
  inst->scope = checked_scope(kernel, scope);
  for (unsigned i = 0; i < num_data; i++)
    set_data(kernel, inst, i, i ? expected : value);
  return inst->num_defs ? result_of(inst) : 0;
}

void gputd_build_fence(gputd_kernel *kernel, gputd_fence fence, gputd_scope scope) {
  GUARD_KERNEL(kernel, );
  require(kernel, HAS_NAME(gt_fence_names, fence), "%d is not a fence", (int)fence);
  Inst *inst = new_inst(kernel, OP_FENCE, 0, 0);
  inst->fence = fence;
  inst->scope = checked_scope(kernel, scope);
  append_inst(kernel, open_builder(kernel)->block, inst);
}

void gputd_build_local_fence(gputd_kernel *kernel, gputd_fence fence) {
  gputd_build_fence(kernel, fence, GPUTD_SCOPE_WORKGROUP);
  GUARD_KERNEL(kernel, );
  LIST_LAST(block_at(kernel, kernel->builder->block)->insts)->space = GPUTD_SPACE_LOCAL;
}

void gputd_build_barrier(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  append_inst(kernel, open_builder(kernel)->block, new_inst(kernel, OP_BARRIER, 0, 0));
}
