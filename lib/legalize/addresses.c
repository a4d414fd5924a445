/* Moves the constant part of each address into its access, once the variables have their addresses
 * (variables.c). Constants are drawn out through additions, scalings and extensions that cannot
 * wrap, so that neighbouring accesses end up sharing one base. */
#include "ir/emit.h"
#include "ir/structure.h"
#include "legalize/passes.h"
#include "target/tables.h"

enum { MAX_DEPTH = 6, NUM_ANCHORS = 61 };

/* A value as rest + offset. */
typedef struct Sum {
  Value rest;
  int64_t offset;
} Sum;

/* An extension that applies to a whole expression. It may move to the operands only where the
 * expression has the flag `no_wrap`. */
typedef struct Extension {
  uint16_t op, no_wrap;
  unsigned bits;
} Extension;

/* An extension of a sum of two variables and a constant cannot be taken apart cheaply: the two
 * alone may wrap. But once an access has used one such sum, that serves as the base for others. */
typedef struct Anchor {
  Value variables; /* Their exact sum, which no code will need. */
  Value extended;
  int64_t offset; /* The constant in `extended`. */
  uint32_t scope_end;
} Anchor;

typedef struct AddressFolder {
  const Variable *variables;
  Anchor anchors[NUM_ANCHORS];
} AddressFolder;

static Value extend(Emitter *e, Value value, Extension outer) {
  return outer.op ? convert(e, outer.op, outer.bits, value) : value;
}

static int64_t extended_constant(const Function *fn, Value value, Extension outer) {
  return outer.op == OP_ZEXT ? (int64_t)constant_value(fn, value) : signed_value(fn, value);
}

/* An OR of disjoint bits is an addition that wraps in neither sense. */
static bool is_addition(const Inst *inst, Extension outer) {
  if (inst->op == OP_OR)
    return inst->flags & GPUTD_NO_UNSIGNED_WRAP;
  return inst->op == OP_IADD && (inst->flags & outer.no_wrap) == outer.no_wrap;
}

static bool is_scaling(const Inst *inst, Extension outer) {
  return (inst->op == OP_SHL || inst->op == OP_IMUL) && is_constant(use_of(inst, 1)) &&
         (inst->flags & outer.no_wrap) == outer.no_wrap;
}

static Sum peel(Emitter *e, Value value, Extension outer, unsigned depth);

/* `rest` is 0 while nothing was peeled, so that nothing is emitted in vain. */
static Value rest_of(Emitter *e, Sum sum, Value whole, Extension outer) {
  return sum.rest ? sum.rest : extend(e, whole, outer);
}

static Sum rebase_on_anchor(Emitter *e, Value narrow, Sum exact, Extension outer) {
  Anchor *anchor = &((AddressFolder *)e->pass)->anchors[exact.rest % NUM_ANCHORS];
  if (anchor->variables == exact.rest && e->block < anchor->scope_end)
    return (Sum){anchor->extended, (int64_t)((uint64_t)exact.offset - (uint64_t)anchor->offset)};
  *anchor = (Anchor){exact.rest, extend(e, narrow, outer), exact.offset,
                     block_at(e->fn, e->block)->scope_end};
  return (Sum){0};
}

static Sum peel_addition(Emitter *e, const Inst *inst, Extension outer, unsigned depth) {
  Sum a = peel(e, use_of(inst, 0), outer, depth), b = peel(e, use_of(inst, 1), outer, depth);
  bool needs_anchor = outer.op && !is_constant(use_of(inst, 1));
  if (!a.rest && !b.rest && !needs_anchor)
    return a;
  Value first = rest_of(e, a, use_of(inst, 0), outer);
  Sum sum = {op2(e, OP_IADD, first, rest_of(e, b, use_of(inst, 1), outer)),
             (int64_t)((uint64_t)a.offset + (uint64_t)b.offset)};
  return needs_anchor ? rebase_on_anchor(e, result_of(inst), sum, outer) : sum;
}

static Sum peel_scaling(Emitter *e, const Inst *inst, Extension outer, unsigned depth) {
  Sum sum = peel(e, use_of(inst, 0), outer, depth);
  if (!sum.rest)
    return sum;
  uint64_t factor = inst->op == OP_SHL
                        ? UINT64_C(1) << (constant_value(e->fn, use_of(inst, 1)) & 63)
                        : (uint64_t)extended_constant(e->fn, use_of(inst, 1), outer);
  return (Sum){op2k(e, OP_IMUL, sum.rest, factor), (int64_t)((uint64_t)sum.offset * factor)};
}

static Sum peel(Emitter *e, Value value, Extension outer, unsigned depth) {
  Function *fn = e->fn;
  unsigned bits = outer.op ? outer.bits : bits_of(fn, value);
  if (is_constant(value))
    return (Sum){constant(fn, bits, 0), extended_constant(fn, value, outer)};
  const Inst *inst = info_of(fn, value)->def;
  if (depth == MAX_DEPTH)
    return (Sum){0};
  if (is_addition(inst, outer))
    return peel_addition(e, inst, outer, depth + 1);
  if (is_scaling(inst, outer))
    return peel_scaling(e, inst, outer, depth + 1);
  if (!outer.op && no_wrap_flag_for(inst->op))
    return peel(e, use_of(inst, 0), (Extension){inst->op, no_wrap_flag_for(inst->op), bits},
                depth + 1);
  return (Sum){0};
}

/* Where the bounds are checked before the offset is added, a base that is negative would fail. */
static bool checks_base(const Function *fn, gputd_space space) {
  return fn->module->legality.checks_base >> space & 1;
}

/* A flat base must be in the same aperture as the address, so only a step that cannot wrap is
 * taken off. */
static Sum peel_no_wrap_step(const Function *fn, Value address) {
  const Inst *add = defined_with_constant(fn, address, OP_IADD);
  if (!add || !(add->flags & GPUTD_NO_UNSIGNED_WRAP))
    return (Sum){0};
  return (Sum){use_of(add, 0), signed_value(fn, use_of(add, 1))};
}

/* Variables have their addresses by now, so more may be known than the program has said. */
static void raise_alignment(const Function *fn, Inst *access) {
  enum { WIDEST_LOG2 = 4 };
  if (address_bits(access->space) != 32 || access->align_log2 >= WIDEST_LOG2)
    return;
  unsigned zeros = count_trailing_zeros((uint32_t)access->offset | 1U << WIDEST_LOG2);
  if (zeros > access->align_log2) {
    unsigned of_base = gt_low_zeros(fn, use_of(access, 0));
    access->align_log2 = (uint8_t)MAX(access->align_log2, MIN(zeros, of_base));
  }
}

static void form_address(Emitter *e, Inst *inst) {
  Function *fn = e->fn;
  Value address = rewritten(e, use_of(inst, 0));
  bool is_flat = inst->space == GPUTD_SPACE_FLAT;
  Sum sum = is_flat ? (Sum){0} : peel(e, address, (Extension){0}, 0);
  if (is_flat || (sum.rest && checks_base(fn, inst->space) && active_bits(fn, sum.rest) == 32))
    sum = peel_no_wrap_step(fn, address);
  int64_t offset = sign_extend((uint64_t)sum.offset + (uint64_t)inst->offset, bits_of(fn, address));
  gt_keep(e, inst);
  /* Only a global access can step back from its base. */
  if (sum.rest && offset >= (address_bits(inst->space) == 32 ? 0 : INT32_MIN / 2) &&
      offset < INT32_MAX / 2) {
    assert(bits_of(fn, sum.rest) == address_bits(inst->space));
    uses_of(inst)->value = sum.rest;
    inst->offset = (int32_t)offset;
  }
  if (fn->module->optimize && inst->op != OP_ATOMIC)
    raise_alignment(fn, inst);
}

static Value resolve_input(Emitter *e, const Expr *x) {
  const AddressFolder *folder = e->pass;
  bool is_input = op_info(x->op)->signature == SIGNATURE_INPUT;
  return is_input ? gt_resolve_input(e, x, folder->variables) : 0;
}

static void visit(Emitter *e, Inst *inst) {
  if (has_trait(inst->op, HAS_ADDRESS))
    form_address(e, inst);
  else if (op_info(inst->op)->signature == SIGNATURE_INPUT)
    replace_value(e, result_of(inst), gt_emit(e, expr_of(e->fn, inst)));
  else
    gt_keep(e, inst);
}

void gt_form_addresses(Function *fn, Arena *scratch) {
  AddressFolder folder = {.variables = gt_lay_out_variables(fn, scratch)};
  Emitter e = {.fn = fn, .scratch = scratch, .lower = resolve_input, .pass = &folder};
  e.unchanged = fn->module->optimize ? UNCHANGED_IS_NUMBERED : UNCHANGED_STAYS;
  if (fn->module->optimize)
    e.preheaders = gt_find_preheaders(fn, scratch);
  gt_rewrite(&e, visit);
  unsigned limit = fn->module->legality.max_local_bytes;
  if (fn->code.info.lds_bytes > limit)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "it needs %u bytes of local memory, and %s has %u of %s",
               fn->code.info.lds_bytes, fn->st->name, limit, gt_terms[fn->st->family].lds);
}
