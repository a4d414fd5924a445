/* What the parts of <gputd/builder.h> share. */
#ifndef GPUTD_IR_BUILD_BUILDING_H
#define GPUTD_IR_BUILD_BUILDING_H

#include "ir/emit.h"

/* Opens a building function: leaves it with `result` if the module has failed, or once it does. */
#define GUARD_MODULE(module, result)                                                               \
  do {                                                                                             \
    if (!(module) || (module)->trap.status)                                                        \
      return result;                                                                               \
    if (TRAPPED(&(module)->trap))                                                                  \
      return result;                                                                               \
  } while (0)

#define GUARD_KERNEL(kernel, result)                                                               \
  do {                                                                                             \
    if (!(kernel))                                                                                 \
      return result;                                                                               \
    GUARD_MODULE((kernel)->module, result);                                                        \
    require(kernel, (kernel)->form == FORM_BUILDING, "it is already compiled");                    \
  } while (0)

#define require(kernel, condition, ...)                                                            \
  ((condition) ? (void)0 : gt_fail_in(kernel, GPUTD_ERROR_INVALID, __VA_ARGS__))

void gt_set_code_object_version(Module *module, uint32_t version);
void gt_add_printf_format(Module *module, const char *format);
/* The new kernel or body has no blocks. */
Function *gt_add_kernel(Module *module, const char *name);
Function *gt_add_body(Module *module, uint32_t global);
void gt_start_building(Function *fn);
uint32_t gt_add_global(Module *module, const char *name, Global global);
/* `flags` are GPUTD_GLOBAL_*. */
gputd_global gt_add_flagged_global(Module *module, const char *name, Global global, unsigned flags);
/* Takes over the lists, which must be in the module's arena. */
gputd_function_type gt_add_function_type(Module *module, FunctionType type);
/* Adds to the entry block, ahead of any branch there, so that the results are valid everywhere. */
void gt_append_to_entry(Function *fn, Inst *inst);
/* Ends a block of a function with a return of undefined values. */
void gt_return_anything(Function *fn, uint32_t block);
/* Marks the current block as ended by a return. */
void gt_end_with_return(Function *fn);
/* From GPUTD_GLOBAL_* flags. */
void gt_set_linkage(Module *module, Linkage *linkage, unsigned flags);
void gt_check_placement(Module *module, const char *name, Linkage linkage);
void gt_add_pointer(Module *module, uint32_t global, McPointer pointer);
/* Appends an argument, and returns its offset. */
uint32_t gt_add_argument(Function *fn, KernelArg arg, uint32_t alignment);
uint32_t gt_add_variable(Function *fn, gputd_space space, uint64_t size, uint32_t alignment);
bool gt_is_value(const Function *fn, Value value);
/* Ends the current block, whose successors are still to be added. */
void gt_end_with_branch(Function *fn, Value condition);
/* Needs the predecessors, and the caller's own phis complete. */
void gt_finish_variables(Function *fn);

/* Ends building: gives blocks their predecessors and phis their operands. */
void gt_finish_building(Function *fn);

enum { LARGEST_WORKGROUP = 1024, LARGEST_ALIGNMENT = 1 << 16, MAX_ACCESS_VALUES = 64 };
enum { ACCESS_FLAGS = GPUTD_VOLATILE | GPUTD_INVARIANT | GPUTD_NONTEMPORAL | GPUTD_IN_BOUNDS };

static inline bool is_alignment(uint32_t alignment) {
  return is_power_of_two(alignment) && alignment <= LARGEST_ALIGNMENT;
}

/* A copy that lasts as long as the module. NULL stays NULL. */
static inline const char *keep_string(Module *module, const char *text) {
  return text ? gt_arena_string(&module->arena, text, strlen(text)) : NULL;
}

static inline void settle_modes(Function *fn) {
  if (fn->module->target->settle_modes)
    fn->module->target->settle_modes(fn);
}

static inline void check_width(const Function *fn, unsigned bits) {
  require(fn, bits >= 1 && bits <= 64, "a value cannot have %u bits", bits);
}

/* A caller's value, which must be one of this kernel's. */
static inline Value checked_value(const Function *fn, Value value) {
  require(fn, gt_is_value(fn, value), "%u is not one of its values", value);
  return value;
}

static inline unsigned checked_bits(const Function *fn, Value value) {
  return bits_of(fn, checked_value(fn, value));
}

static inline void require_open_block(const Function *fn) {
  require(fn, !block_at(fn, fn->builder->block)->closed, "block %u has already ended",
          fn->builder->block + 1);
}

static inline Emitter *open_builder(const Function *fn) {
  require_open_block(fn);
  return fn->builder;
}

#endif
