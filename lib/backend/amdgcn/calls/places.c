/* Gives each argument its registers, or its place on the stack. */
#include "backend/amdgcn/calls/calls.h"

typedef struct Placer {
  uint32_t free_sgprs; /* A bit for each. */
  uint32_t next_vgpr;
  uint64_t stack_bytes;
} Placer;

static ArgumentPlace on_stack(Placer *p, uint32_t size, uint32_t alignment) {
  uint64_t offset = align_up(p->stack_bytes, MAX(alignment, 4));
  p->stack_bytes = offset + MAX(size, 4);
  return (ArgumentPlace){ON_STACK, (uint32_t)offset};
}

static ArgumentPlace place_dword(Placer *p, Passing passing) {
  if (passing == PASSED_IN_SCALARS && p->free_sgprs) {
    unsigned reg = count_trailing_zeros(p->free_sgprs);
    p->free_sgprs &= p->free_sgprs - 1;
    return (ArgumentPlace){IN_SGPR, reg};
  }
  return p->next_vgpr < ARGUMENT_VGPRS ? (ArgumentPlace){IN_VGPR, p->next_vgpr++}
                                       : on_stack(p, 4, 4);
}

ArgumentPlaces gt_place_arguments(const Function *fn, const FunctionType *type, Arena *scratch) {
  uint64_t taken = gt_sgprs_of_builtins(type) |
                   (stack_is_a_buffer(fn->st) ? low_mask(SCRATCH_DESCRIPTOR_DWORDS) : 0);
  Placer p = {.free_sgprs = (uint32_t)(low_mask(ARGUMENT_SGPRS) & ~taken)};
  ArgumentPlaces places = {.of = arena_alloc(scratch, type->parameters.count, sizeof *places.of)};
  for (uint32_t i = 0; i < type->parameters.count; i++) {
    Parameter parameter = type->parameters.items[i];
    for (unsigned half = 0; half < dwords_of_bits(parameter.bits); half++)
      places.of[i][half] = parameter.passing == PASSED_AS_COPY
                               ? on_stack(&p, parameter.size, parameter.alignment)
                               : place_dword(&p, parameter.passing);
  }
  if (p.stack_bytes > gt_max_scratch_bytes(fn->st))
    gt_fail_in(fn, GPUTD_ERROR_LIMIT,
               "a function's arguments take more private memory than a lane of %s has",
               fn->st->name);
  places.stack_bytes = (uint32_t)align_up(p.stack_bytes, 4);
  return places;
}
