/* Runs the passes that a back end lists. A kernel goes through all of them before the next starts,
 * while its IR is still in the cache. Only the first, "inline", sees the whole module. */
#include "backend/pipeline.h"

#include "ir/build/building.h"
#include "ir/calls.h"
#include "ir/text/text.h"
#include "ir/verify/verify.h"
#include "opt/passes.h"
#include "regalloc/passes.h"
#include "support/suggest.h"

/* The options, with their passes found. */
typedef struct Plan {
  const PassOptions *options;
  const Pass *only, *last, *printed; /* Each may be NULL. */
  bool prints_all;
} Plan;

/* Only a pass that leaves IR behind can be named. */
static const Pass *find_pass(Module *module, const char *name) {
  Suggestion suggestion = {.typed = name};
  for (const Pass *pass = module->target->passes; pass->result != FORM_ENCODED; pass++) {
    if (strcmp(pass->name, name) == 0)
      return pass;
    gt_suggest_offer(&suggestion, pass->name);
  }
  gt_fail(&module->trap, GPUTD_ERROR_INVALID, "unknown pass '%.100s' for this target and format%s",
          name, gt_suggest_hint(&suggestion));
}

static Plan make_plan(Module *module, const PassOptions *options) {
  Plan plan = {.options = options};
  if (options->stop_after)
    plan.last = find_pass(module, options->stop_after);
  if (options->run_pass)
    plan.only = plan.last = find_pass(module, options->run_pass);
  if (options->print_after && options->print) {
    plan.prints_all = strcmp(options->print_after, "all") == 0;
    plan.printed = plan.prints_all ? NULL : find_pass(module, options->print_after);
  }
  return plan;
}

static void verify(Function *fn, gputd_status status) {
  Arena *scratch = &fn->module->scratch;
  gt_verify(fn, scratch, status);
  if (fn->form == FORM_ALLOCATED)
    gt_check_allocation(fn, scratch, status);
  gt_arena_reset(scratch);
}

static const Pass *first_pass(Function *fn, const Plan *plan) {
  const Pass *passes = fn->module->target->passes;
  if (!fn->last_pass)
    return plan->only ? plan->only : passes;
  const Pass *next = find_pass(fn->module, fn->last_pass) + 1;
  if (!plan->only)
    return next;
  if (plan->only == passes || plan->only[-1].result != next[-1].result)
    gt_fail_in(fn, GPUTD_ERROR_INVALID, "the pass '%s' cannot follow '%s'", plan->only->name,
               fn->last_pass);
  return plan->only;
}

/* The parser cannot know the form, and takes a result in plain registers for a clobber. */
static void forget_constraints(Function *fn) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      inst->flags &= (uint16_t)~IS_CONSTRAINED;
}

/* What comes from outside is the user's fault if it breaks a rule. */
static void admit(Function *fn, const Pass *first) {
  const Pass *passes = fn->module->target->passes;
  bool is_text = fn->form == FORM_TEXT;
  if (fn->form == FORM_BUILDING)
    gt_finish_building(fn);
  fn->form = first == passes ? FORM_GENERIC : first[-1].result;
  fn->code.info.is_version_4 = fn->module->code_object_version == 4;
  if (is_text || fn->module->verify || fn->module->checks_input ||
      (first != passes && !fn->last_pass))
    verify(fn, GPUTD_ERROR_INVALID);
  if (is_text && fn->form < FORM_MACHINE)
    gt_find_ranges(fn);
  if (is_text && fn->form >= FORM_LOWERED)
    forget_constraints(fn);
}

static void print(const Function *fn, const PassOptions *options) {
  Text text = {.arena = &fn->module->scratch};
  gt_print_function(&text, fn);
  options->print(options->context, text.data, text.length);
}

static void run_pass(Function *fn, const Pass *pass, const Plan *plan) {
  Module *module = fn->module;
  if (pass->run && (module->optimize || !pass->is_optional || pass == plan->only))
    pass->run(fn, &module->scratch);
  fn->form = pass->result;
  fn->location = 0;
  fn->last_pass = pass->name;
  if (fn->form == FORM_ENCODED)
    gt_arena_free(&fn->arena);
  else if (plan->prints_all || pass == plan->printed)
    print(fn, plan->options);
  gt_arena_reset(&module->scratch);
  if (module->verify && fn->form != FORM_ENCODED)
    verify(fn, GPUTD_ERROR_INTERNAL);
}

static void start(Function *fn, const Pass *first) {
  fn->module->claimed_pass = first == fn->module->target->passes ? NULL : first[-1].name;
  admit(fn, first);
}

static void run_from(Function *fn, const Pass *pass, const Plan *plan) {
  for (; fn->form != FORM_ENCODED && (!plan->last || pass <= plan->last); pass++)
    run_pass(fn, pass, plan);
}

static void compile(Function *fn, const Plan *plan) {
  const Pass *first = first_pass(fn, plan);
  start(fn, first);
  run_from(fn, first, plan);
}

/* Whether the kernels and functions have yet to go through "inline", which they do together. */
static bool awaits_inlining(const Module *module, const Plan *plan) {
  const Function *waiting = NULL, *further = NULL;
  FOR_EACH_BODY (fn, module)
    if (fn->form != FORM_ENCODED)
      *(first_pass(fn, plan) == module->target->passes ? &waiting : &further) = fn;
  if (waiting && further)
    gt_fail_in(waiting, GPUTD_ERROR_INVALID, "it has not had the pass 'inline', and '%.200s' has",
               further->code.info.name);
  return waiting;
}

static void compile_together(Module *module, const Plan *plan) {
  const Pass *first = module->target->passes;
  FOR_EACH_BODY (fn, module)
    if (fn->form != FORM_ENCODED)
      start(fn, first);
  gt_inline_module(module);
  /* Leaves come first, so that their callers know which registers they overwrite. */
  FOR_EACH_BODY (fn, module)
    if (!plan->last && is_plain_leaf(fn))
      run_from(fn, first, plan);
  FOR_EACH_BODY (fn, module)
    run_from(fn, first, plan);
}

/* The verifier does not know all that a pass promises. Input that skips passes can break a promise
 * on which a later one relies, and that is no fault of gputd's. */
static void blame_skipped_passes(Module *module) {
  Trap *trap = &module->trap;
  if (trap->status != GPUTD_ERROR_INTERNAL || !module->claimed_pass)
    return;
  gputd_diagnostic cause = trap->diagnostic;
  trap->status =
      gt_diagnose(&trap->diagnostic, GPUTD_ERROR_INVALID,
                  "the IR is not as the pass '%s' would leave it for %s: %s", module->claimed_pass,
                  module->st->name, gputd_diagnostic_message(&cause));
}

static void report_earlier_failure(Module *module, const Function *fn) {
  const Trap *earlier = fn->private_module ? &fn->private_module->trap : NULL;
  module->claimed_pass = NULL;
  if (earlier && earlier->status)
    gt_fail(&module->trap, earlier->status, "%s", gputd_diagnostic_message(&earlier->diagnostic));
}

static void run_plan(Module *module, const PassOptions *options) {
  Plan plan = make_plan(module, options);
  for (uint32_t i = 0; module->has_shared_globals && i < module->kernels.count; i++)
    report_earlier_failure(module, module->kernels.items[i]);
  if (module->has_shared_globals && awaits_inlining(module, &plan)) {
    compile_together(module, &plan);
  } else {
    FOR_EACH_BODY (fn, module) {
      report_earlier_failure(module, fn);
      if (fn->form != FORM_ENCODED)
        compile(fn, &plan);
    }
  }
  if (plan.last || module->is_finished)
    return;
  module->is_finished = true;
  if (module->target->calls)
    module->target->calls->add_up_resources(module, &module->scratch);
}

gputd_status gt_run_passes(gputd_module *module, const PassOptions *options,
                           gputd_diagnostic *diagnostic) {
  if (module && !module->trap.status) {
    if (!TRAPPED(&module->trap))
      run_plan(module, options);
    blame_skipped_passes(module);
  }
  return gputd_module_status(module, diagnostic);
}

gputd_status gputd_compile(gputd_module *module, gputd_diagnostic *diagnostic) {
  return gt_run_passes(module, &(PassOptions){0}, diagnostic);
}

/* A module like the kernel's, but with a trap and memory of its own, and no kernels. */
static void create_private_module(Function *fn) {
  void *object;
  if (gt_object_create(&fn->module->allocator, sizeof(Module), &object, NULL) != GPUTD_OK)
    return;
  Module *private_module = fn->private_module = object;
  *private_module = *fn->module;
  private_module->arena =
      (Arena){.trap = &private_module->trap, .allocator = &private_module->allocator};
  private_module->scratch = empty_arena_like(&private_module->arena);
  private_module->kernels.count = private_module->functions.count = 0;
}

static void move_kernel(Function *fn, Module *module) {
  fn->module = module;
  fn->arena.trap = &module->trap;
}

static void compile_privately(Function *fn) {
  move_kernel(fn, fn->private_module);
  if (!TRAPPED(&fn->private_module->trap))
    compile(fn, &(Plan){0});
  blame_skipped_passes(fn->private_module);
  gt_arena_free(&fn->private_module->scratch);
}

/* Whether it needs nothing that the pass "inline" finds out about the rest of the module. */
static bool stands_alone(const Function *fn) {
  if (!fn->module->has_shared_globals)
    return true;
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      uint64_t global = inst->op == OP_GLOBAL && inst->num_uses && is_constant(use_of(inst, 0))
                            ? constant_value(fn, use_of(inst, 0))
                            : UINT64_MAX;
      if (inst->op == OP_CALL ||
          (global < fn->module->globals.count &&
           (addressed_by(fn, inst)->is_local || addressed_by(fn, inst)->type)))
        return false;
    }
  }
  return fn->is_kernel;
}

/* The copy shares the module's lists. Building only appends to those, and an arena keeps what a
 * list has outgrown. Without the memory for a copy, the kernel is left to gputd_compile. */
bool gputd_detach_kernel(gputd_kernel *kernel) {
  if (kernel && !kernel->private_module && !kernel->module->trap.status &&
      kernel->form != FORM_ENCODED && stands_alone(kernel))
    create_private_module(kernel);
  return kernel && kernel->private_module;
}

gputd_status gputd_compile_kernel(gputd_kernel *kernel, gputd_diagnostic *diagnostic) {
  if (!kernel)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "there is no kernel");
  Module *module = kernel->module;
  if (gputd_detach_kernel(kernel) && !kernel->private_module->trap.status &&
      kernel->form != FORM_ENCODED) {
    compile_privately(kernel);
    move_kernel(kernel, module);
  }
  return gputd_module_status(kernel->private_module ? kernel->private_module : module, diagnostic);
}
