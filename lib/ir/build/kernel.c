/* Building what describes a kernel apart from its code: options, arguments and variables. */
#include "ir/build/building.h"

static void reserve_descriptor_symbol(Module *module, const char *kernel) {
  Text name = {.arena = &module->scratch};
  gt_text_string(&name, kernel);
  gt_text_string(&name, module->target->descriptor_suffix);
  gt_define_symbol(module, name.data, SYMBOL_RESERVED);
}

static Function *new_function(Module *module, const char *name) {
  const Target *target = module->target;
  Function *fn = NEW(&module->arena, Function);
  fn->module = module;
  fn->st = module->st;
  fn->arena = empty_arena_like(&module->arena);
  fn->code.info = (KernelInfo){.name = name,
                               .kernarg_align = 4,
                               .local_id_dims = 1,
                               .max_workgroup_size = LARGEST_WORKGROUP};
  fn->code.linkage.binding = BINDING_EXTERNAL;
  memcpy(fn->classes, module->classes, sizeof fn->classes);
  fn->num_classes = target->registers ? target->registers->lane_class + 1 : 0;
  return fn;
}

/* Only once the module lists the function, so that it frees this memory in any case. */
static void start_tables(Function *fn) {
  const TargetOps *ops = fn->module->target->ops;
  fn->op_traits = NEW_ARRAY(&fn->arena, uint16_t, NUM_IR_OPS + (ops ? ops->count(fn->module) : 0));
  LIST_PUSH(&fn->arena, fn->values, (ValueInfo){0});
}

Function *gt_add_kernel(Module *module, const char *name) {
  Function *fn = new_function(module, gt_define_symbol(module, name, SYMBOL_RESERVED)->name);
  fn->is_kernel = true;
  LIST_PUSH(&module->arena, module->kernels, fn);
  if (module->target->descriptor_suffix)
    reserve_descriptor_symbol(module, fn->code.info.name);
  start_tables(fn);
  return fn;
}

Function *gt_add_body(Module *module, uint32_t global) {
  Global *function = global < module->globals.count ? global_at(module, global) : NULL;
  if (!function || !function->data.is_function)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "global %u is not a function", global + 1);
  if (function->body || function->data.is_declaration)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "function '%.200s' is %s", function->data.name,
            function->body ? "defined twice" : "declared, so it can have no body");
  Function *fn = function->body = new_function(module, function->data.name);
  fn->global = global;
  fn->code.is_function = true;
  LIST_PUSH(&module->arena, module->functions, fn);
  start_tables(fn);
  return fn;
}

void gt_start_building(Function *fn) {
  fn->simplifies = true;
  fn->builder = NEW(&fn->arena, Emitter);
  *fn->builder = (Emitter){.fn = fn, .scratch = &fn->arena, .block = gt_add_block(fn)};
}

gputd_kernel *gputd_add_kernel(gputd_module *module, const char *name) {
  GUARD_MODULE(module, NULL);
  Function *fn = gt_add_kernel(module, name);
  gt_start_building(fn);
  return fn;
}

_Static_assert((int)FLUSH_ALL == GPUTD_FLUSH_ALL && (int)FLUSH_INPUTS == GPUTD_FLUSH_INPUTS &&
                   (int)FLUSH_RESULTS == GPUTD_FLUSH_RESULTS,
               "a gputd_flush is stored as a Flush");

/* An option that is one member of a Function. */
typedef struct Option {
  Property member;
  enum { ANY_NUMBER = 1, WORKGROUP_SIZE, FLUSH_MODE, INLINING, TRUTH, NEGATED_TRUTH } kind;
} Option;

#define OPTION(name, member, kind)                                                                 \
  [GPUTD_KERNEL_##name] = {{NULL, MEMBER(Function, member), 0, 0, NULL}, kind}
#define BY_AXIS(name, member, kind)                                                                \
  OPTION(name##_X, member[0], kind), OPTION(name##_Y, member[1], kind),                            \
      OPTION(name##_Z, member[2], kind)

static const Option options[] = {
    OPTION(MAX_WORKGROUP_SIZE, code.info.max_workgroup_size, WORKGROUP_SIZE),
    BY_AXIS(WORKGROUP_SIZE, code.info.required_workgroup_size, WORKGROUP_SIZE),
    BY_AXIS(SIZE_HINT, code.info.workgroup_size_hint, ANY_NUMBER),
    BY_AXIS(MAX_WORKGROUPS, code.info.max_workgroups, ANY_NUMBER),
    OPTION(UNIFORM_WORKGROUPS, code.info.uniform_workgroups, TRUTH),
    OPTION(FLUSH_F32_DENORMALS, code.info.flush_f32_denormals, FLUSH_MODE),
    OPTION(FLUSH_F64_DENORMALS, code.info.flush_f64_denormals, FLUSH_MODE),
    OPTION(IEEE_MODE, code.info.no_ieee_mode, NEGATED_TRUTH),
    OPTION(DX10_CLAMP, code.info.no_dx10_clamp, NEGATED_TRUTH),
    OPTION(SIMPLIFY, simplifies, TRUTH),
    OPTION(ROUND_F32_TO_ZERO, code.info.rounds_f32_to_zero, TRUTH),
    OPTION(ROUND_F64_TO_ZERO, code.info.rounds_f64_to_zero, TRUTH),
    OPTION(MIN_WAVES, min_waves, ANY_NUMBER),
    OPTION(MAX_WAVES, max_waves, ANY_NUMBER),
    OPTION(SERVICES, services, ANY_NUMBER),
    OPTION(ID, kernel_id, ANY_NUMBER),
    OPTION(INLINING, inlining, INLINING),
    OPTION(MAX_VGPRS, max_regs[LANE], ANY_NUMBER),
    OPTION(MAX_SGPRS, max_regs[WAVE], ANY_NUMBER)};

static void set_member(Function *fn, const Option *option, uint32_t value) {
  if (option->kind == WORKGROUP_SIZE)
    require(fn, value >= 1 && value <= LARGEST_WORKGROUP,
            "a workgroup size of %u is not from 1 to %d", value, LARGEST_WORKGROUP);
  else if (option->kind == FLUSH_MODE)
    require(fn, value <= GPUTD_FLUSH_RESULTS, "%u is not a way to flush denormals", value);
  else if (option->kind == INLINING)
    require(fn, value <= GPUTD_INLINE_ALWAYS, "%u is not a gputd_inlining", value);
  else if (option->kind != ANY_NUMBER)
    value = option->kind == TRUTH ? value != 0 : value == 0;
  gt_write_property(fn, &option->member, value);
}

static void set_user_sgprs(Function *fn, uint32_t count) {
  require(fn, count <= MAX_USER_SGPRS, "there are at most %d user SGPRs, not %u", MAX_USER_SGPRS,
          count);
  require(fn, !fn->args.count, "a kernel has either arguments or user SGPRs, which are set once");
  if (count)
    gt_add_argument(fn, (KernelArg){.name = USER_SGPRS_ARGUMENT, .size = 4 * count}, 4);
  fn->code.info.user_sgprs = (uint8_t)count;
}

static void set_option(Function *fn, gputd_kernel_option option, uint32_t value) {
  if (option >= GPUTD_KERNEL_ROUND_F32_TO_ZERO && option <= GPUTD_KERNEL_USER_SGPRS && value &&
      !fn->module->target->driver)
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "on %s it can have no %s", fn->st->name,
               option == GPUTD_KERNEL_USER_SGPRS ? "user SGPRs" : "rounding toward zero");
  if (option == GPUTD_KERNEL_USER_SGPRS) {
    set_user_sgprs(fn, value);
  } else if (option == GPUTD_KERNEL_OPENCL_VERSION) {
    fn->code.info.opencl_version[0] = (uint8_t)(value / 100);
    fn->code.info.opencl_version[1] = (uint8_t)(value / 10 % 10);
  } else if (option == GPUTD_KERNEL_LINKAGE) {
    require(fn, fn->is_kernel, "a function gets its linkage from gputd_add_function");
    require(fn, !(value & (GPUTD_GLOBAL_WRITABLE | GPUTD_GLOBAL_COMMON | GPUTD_GLOBAL_DECLARED)),
            "a kernel cannot be writable, common or declared");
    gt_set_linkage(fn->module, &fn->code.linkage, value);
  } else {
    require(fn, (unsigned)option < COUNT_OF(options) && options[option].kind,
            "%d is not a kernel option", (int)option);
    set_member(fn, &options[option], value);
  }
}

void gputd_kernel_set_option(gputd_kernel *kernel, gputd_kernel_option option, uint32_t value) {
  GUARD_KERNEL(kernel, );
  require(kernel, kernel->values.count == 1, "options must be set before any code is built");
  set_option(kernel, option, value);
  settle_modes(kernel);
}

void gputd_place_kernel(gputd_kernel *kernel, const char *section, const char *comdat) {
  GUARD_KERNEL(kernel, );
  require(kernel, kernel->is_kernel, "a function is placed by gputd_place_global");
  kernel->code.linkage.section = keep_string(kernel->module, section);
  kernel->code.linkage.comdat = keep_string(kernel->module, comdat);
  gt_check_placement(kernel->module, kernel->code.info.name, kernel->code.linkage);
}

void gputd_describe_kernel(gputd_kernel *kernel, const char *key, const char *text) {
  GUARD_KERNEL(kernel, );
  require(kernel, key && text, "a description needs a key and a text");
  if (strcmp(key, "vec_type_hint") == 0)
    kernel->code.info.vec_type_hint = keep_string(kernel->module, text);
  else if (strcmp(key, "kind") == 0)
    kernel->code.info.kind = keep_string(kernel->module, text);
  else
    gt_fail_in(kernel, GPUTD_ERROR_INVALID, "'%s' is not a key of a kernel", key);
}

/* Arguments and variables */

uint32_t gt_add_argument(Function *fn, KernelArg arg, uint32_t alignment) {
  KernelInfo *info = &fn->code.info;
  require(fn, fn->is_kernel, "only a kernel has arguments; a function has parameters");
  require(fn, !info->user_sgprs || !fn->args.count, "a kernel has either arguments or user SGPRs");
  require(fn, is_alignment(alignment), "an argument's alignment of %u is no power of two",
          alignment);
  arg.offset = (uint32_t)align_up(info->explicit_arg_bytes, alignment);
  require(fn, (uint64_t)arg.offset + arg.size <= INT32_MAX / 2, "its arguments are too large");
  LIST_PUSH(&fn->module->arena, fn->args, arg);
  info->args = fn->args.items;
  info->num_args = fn->args.count;
  info->explicit_arg_bytes = arg.offset + arg.size;
  info->kernarg_align = MAX(info->kernarg_align, alignment);
  return arg.offset;
}

uint32_t gputd_add_value_argument(gputd_kernel *kernel, const char *name, uint32_t size,
                                  uint32_t alignment) {
  GUARD_KERNEL(kernel, 0);
  KernelArg arg = {.name = keep_string(kernel->module, name), .size = size, .kind = ARG_BY_VALUE};
  return gt_add_argument(kernel, arg, alignment);
}

uint32_t gputd_add_pointer_argument(gputd_kernel *kernel, const char *name, gputd_space space,
                                    uint32_t pointee_alignment) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, is_space(space), "%d is not an address space", (int)space);
  bool is_local = space == GPUTD_SPACE_LOCAL;
  KernelArg arg = {.name = keep_string(kernel->module, name),
                   .address_space = space == GPUTD_SPACE_FLAT ? "generic" : gt_space_names[space],
                   .size = address_bits(space) / 8,
                   .pointee_align = is_local ? MAX(pointee_alignment, 1) : 0,
                   .kind = is_local ? ARG_DYNAMIC_SHARED_POINTER : ARG_GLOBAL_BUFFER};
  return gt_add_argument(kernel, arg, arg.size);
}

static void set_argument_kind(const Function *fn, KernelArg *arg, const char *text) {
  static const ArgKind opaque_kinds[] = {ARG_IMAGE, ARG_SAMPLER, ARG_PIPE, ARG_QUEUE};
  for (unsigned i = 0; text && i < COUNT_OF(opaque_kinds); i++) {
    if (strcmp(text, gt_arg_kind_names[opaque_kinds[i]]) == 0) {
      arg->kind = opaque_kinds[i];
      arg->address_space = NULL;
      return;
    }
  }
  gt_fail_in(fn, GPUTD_ERROR_INVALID, "'%s' is not a kind of argument", text ? text : "");
}

void gputd_describe_argument(gputd_kernel *kernel, const char *key, const char *text) {
  GUARD_KERNEL(kernel, );
  require(kernel, kernel->args.count && key, "there is no argument to describe");
  KernelArg *arg = &LIST_LAST(kernel->args);
  if (strcmp(key, "type_name") == 0)
    arg->type_name = keep_string(kernel->module, text);
  else if (strcmp(key, "access") == 0)
    arg->access = keep_string(kernel->module, text);
  else if (strcmp(key, "actual_access") == 0)
    arg->actual_access = keep_string(kernel->module, text);
  else if (strcmp(key, "value_kind") == 0)
    set_argument_kind(kernel, arg, text);
  else if (strcmp(key, "is_const") == 0)
    arg->is_const = true;
  else if (strcmp(key, "is_restrict") == 0)
    arg->is_restrict = true;
  else if (strcmp(key, "is_volatile") == 0)
    arg->is_volatile = true;
  else
    gt_fail_in(kernel, GPUTD_ERROR_INVALID, "'%s' is not a key of an argument", key);
}

uint32_t gt_add_variable(Function *fn, gputd_space space, uint64_t size, uint32_t alignment) {
  require(fn, address_bits(space) == 32, "a variable must be in local or private memory");
  require(fn, is_alignment(alignment), "a variable's alignment of %u is no power of two",
          alignment);
  if (size > INT32_MAX)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "a variable of %llu bytes is too large",
               (unsigned long long)size);
  LIST_PUSH(&fn->arena, fn->variables, (Variable){(uint32_t)size, alignment, space, 0});
  return fn->variables.count - 1;
}
