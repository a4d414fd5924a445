/* Lays out local and private variables, for the pass "addresses". */
#include "ir/emit.h"
#include "legalize/passes.h"

enum { DYNAMIC_LOCAL_ALIGNMENT = 16 };

/* A frame is only as aligned as the stack. A variable that needs more gets room to move up. */
static uint32_t slack_of(const Function *fn, const Variable *variable) {
  return fn->is_kernel ? 0 : MAX(variable->alignment, STACK_ALIGNMENT) - STACK_ALIGNMENT;
}

/* Where the next variable of one space can go. */
typedef struct Cursor {
  uint32_t end;
  const Variable *next_fixed, *last; /* The variables that came with a place, which ascend. */
} Cursor;

static void reserve(const Function *fn, Cursor *at, Variable *variable) {
  uint32_t slack = slack_of(fn, variable), alignment = variable->alignment - slack;
  uint64_t start = align_up(at->end, alignment), size = (uint64_t)variable->size + slack;
  for (; at->next_fixed != at->last && at->next_fixed->place - 1U < start + size; at->next_fixed++)
    start = MAX(start, align_up(at->next_fixed->place - 1U + at->next_fixed->size, alignment));
  if (start + size > INT32_MAX / 2)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "its variables need more than 1 GiB");
  at->end = (uint32_t)(start + size);
  variable->place = (uint32_t)start + 1;
}

/* The most aligned come first, to save padding. */
const Variable *gt_lay_out_variables(Function *fn, Arena *scratch) {
  KernelInfo *info = &fn->code.info;
  Variable *variables = fn->variables.items;
  uint32_t count = fn->variables.count, alignments = 0, fixed_end = 0;
  Variable *fixed = NEW_UNINITIALIZED(scratch, Variable, count);
  Cursor local = {info->lds_bytes, fixed, fixed}, frame = {.end = info->scratch_bytes};
  FOR_EACH_IN (const Variable, variable, variables, count) {
    alignments |= variable->alignment;
    if (variable->space == GPUTD_SPACE_LOCAL && !variable->size)
      info->dynamic_lds_alignment = MAX(info->dynamic_lds_alignment, variable->alignment);
    if (variable->place) {
      fixed[local.last++ - fixed] = *variable;
      fixed_end = MAX(fixed_end, variable->place - 1 + variable->size);
    }
  }
  for (unsigned log2 = bit_length(alignments); log2-- > 0;)
    FOR_EACH_IN (Variable, variable, variables, count)
      if (variable->alignment == 1U << log2 && variable->size && !variable->place)
        reserve(fn, variable->space == GPUTD_SPACE_LOCAL ? &local : &frame, variable);
  info->lds_bytes = MAX(local.end, fixed_end);
  info->scratch_bytes = frame.end;
  fn->variables.count = 0;
  return variables;
}

static Value address_of(Emitter *e, const Variable *variable) {
  uint32_t offset = variable->place ? variable->place - 1 : 0, slack = slack_of(e->fn, variable);
  if (e->fn->is_kernel)
    return dword(e, offset);
  Value address = op2k(e, OP_IADD, convert(e, OP_FRAME, 32, dword(e, 0)), offset + slack);
  return slack ? op2k(e, OP_AND, address, ~(uint64_t)(variable->alignment - 1)) : address;
}

static Value resolve_builtin(Emitter *e, gputd_builtin builtin) {
  KernelInfo *info = &e->fn->code.info;
  if (builtin == GPUTD_BUILTIN_KERNEL_ID)
    return dword(e, e->fn->kernel_id);
  if (builtin == GPUTD_BUILTIN_DYNAMIC_LOCAL) {
    uint32_t alignment = MAX(info->dynamic_lds_alignment, DYNAMIC_LOCAL_ALIGNMENT);
    info->lds_bytes = (uint32_t)align_up(info->lds_bytes, alignment);
    e->fn->services |= SERVICE_DYNAMIC_LOCAL;
    return dword(e, info->lds_bytes);
  }
  if (builtin != GPUTD_BUILTIN_HIDDEN_ARGUMENTS)
    return 0;
  info->uses_hidden_args = true;
  return op2k(e, OP_IADD, convert(e, OP_BUILTIN, 64, dword(e, GPUTD_BUILTIN_ARGUMENTS)),
              align_up(info->explicit_arg_bytes, HIDDEN_ARGS_ALIGN));
}

Value gt_resolve_input(Emitter *e, const Expr *x, const Variable *variables) {
  if (x->op == OP_VARIABLE)
    return address_of(e, &variables[constant_value(e->fn, x->use[0])]);
  if (x->op != OP_BUILTIN)
    return 0;
  return resolve_builtin(e, (gputd_builtin)constant_value(e->fn, x->use[0]));
}
