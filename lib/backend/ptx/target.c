/* PTX as a Target. ptxas schedules and allocates, so the code stays generic until one last pass
 * selects instructions on virtual registers.
 *
 *   lower/   passes on generic code, which leave only what PTX has
 *   select/  from generic code to McInsts
 *   print/   from those to a module's text */
#include "backend/ptx/passes.h"
#include "legalize/passes.h"
#include "opt/passes.h"

/* Stored IR text says which of these it has had. */
static const Pass passes[] = {
    {"inline", NULL, FORM_GENERIC, false},
    {"reducible", gt_make_reducible, FORM_GENERIC, false},
    {"bypass", gt_bypass_long_divisions, FORM_GENERIC, true},
    {"flat-atomics", gt_ptx_split_flat_atomics, FORM_GENERIC, false},
    {"structurize", gt_structurize, FORM_STRUCTURED, false},
    {"simplify", gt_simplify, FORM_STRUCTURED, true},
    {"launch", gt_ptx_lower_launch, FORM_STRUCTURED, false},
    {"promote", gt_promote_variables, FORM_STRUCTURED, true},
    {"addresses", gt_form_addresses, FORM_STRUCTURED, false},
    {"flatten", gt_flatten, FORM_STRUCTURED, true},
    {"spaces", gt_ptx_lower_spaces, FORM_STRUCTURED, false},
    {"induction", gt_reduce_strength, FORM_STRUCTURED, true},
    {"merge-narrow", gt_merge_narrow_accesses, FORM_STRUCTURED, true},
    {"warp", gt_ptx_lower_warp, FORM_STRUCTURED, false},
    {"widen", gt_widen, FORM_STRUCTURED, false},
    {"expand", gt_expand, FORM_STRUCTURED, false},
    {"dce", gt_remove_dead_code, FORM_STRUCTURED, false},
    {"uniformity", gt_find_uniformity, FORM_CLASSIFIED, false},
    {"sink", gt_sink, FORM_CLASSIFIED, true},
    {"merge", gt_merge_accesses, FORM_CLASSIFIED, true},
    {"vectors", gt_ptx_form_vectors, FORM_STRUCTURED, false},
    {"select", gt_ptx_select, FORM_ENCODED, false},
};

static void start(Module *module) {
  gt_ptx_index_rows(module);
  gt_ptx_describe_legality(module);
}

/* Only ptxas knows the registers. */
static uint32_t statistic(const Function *fn, gputd_statistic which) {
  if (which == GPUTD_STATISTIC_WAVE_SIZE)
    return fn->st->wave_size;
  return which == GPUTD_STATISTIC_INSTRUCTIONS ? fn->code.num_insts : 0;
}

/* .ftz flushes both the inputs and the results of FP32. Inputs must be flushed where that is asked,
 * while results only may be. */
static void settle_modes(Function *fn) {
  KernelInfo *info = &fn->code.info;
  if (info->flush_f32_denormals == FLUSH_INPUTS)
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED,
               "PTX cannot flush denormal inputs and keep denormal results");
  info->flush_f32_denormals = flushes_inputs(info->flush_f32_denormals) ? FLUSH_ALL : FLUSH_NONE;
  info->flush_f64_denormals = FLUSH_NONE;
}

const Target gt_ptx_target = {.serves = runs_our_ptx,
                              .formats = 1 << GPUTD_FORMAT_PTX,
                              .passes = passes,
                              .start = start,
                              .write = gt_ptx_print_module,
                              .statistic = statistic,
                              .has_atomic = gt_ptx_has_atomic,
                              .has_intrinsic = gt_ptx_has_intrinsic,
                              .intrinsic_dwords = gt_ptx_intrinsic_dwords,
                              .expand = gt_ptx_expand,
                              .settle_modes = settle_modes};
