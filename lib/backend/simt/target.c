/* The SIMT families as a Target. */
#include "backend/simt/machine.h"
#include "ir/intrinsics.h"
#include "legalize/passes.h"
#include "opt/passes.h"
#include "regalloc/passes.h"

/* Stored IR text says which of these it has had. */
static const Pass passes[] = {
    {"inline", NULL, FORM_GENERIC, false},
    {"reducible", gt_make_reducible, FORM_GENERIC, false},
    {"bypass", gt_bypass_long_divisions, FORM_GENERIC, true},
    {"structurize", gt_structurize, FORM_STRUCTURED, false},
    {"simplify", gt_simplify, FORM_STRUCTURED, true},
    {"promote", gt_promote_variables, FORM_STRUCTURED, true},
    {"addresses", gt_form_addresses, FORM_STRUCTURED, false},
    {"flatten", gt_flatten, FORM_STRUCTURED, true},
    {"widen", gt_widen, FORM_STRUCTURED, false},
    {"descriptors", gt_shorten_descriptors, FORM_STRUCTURED, false},
    {"expand", gt_simt_expand, FORM_STRUCTURED, false},
    {"dce", gt_remove_dead_code, FORM_STRUCTURED, false},
    {"uniformity", gt_find_uniformity, FORM_CLASSIFIED, false},
    {"merge", gt_merge_accesses, FORM_CLASSIFIED, true},
    {"select", gt_simt_select, FORM_MACHINE, false},
    {"machine-dce", gt_remove_dead_code, FORM_MACHINE, false},
    {"tuples", gt_split_tuples, FORM_MACHINE, false},
    {"schedule", gt_schedule, FORM_MACHINE, true},
    {"predicates", gt_use_predicates, FORM_MACHINE, true},
    {"spill", gt_spill, FORM_MACHINE, false},
    {"allocate", gt_allocate_registers, FORM_ALLOCATED, false},
    {"lower", gt_simt_lower, FORM_LOWERED, false},
    {"bundles", gt_form_bundles, FORM_LOWERED, false},
    {"pairs", gt_form_issue_pairs, FORM_LOWERED, true},
    {"flow", gt_add_control_flow, FORM_FINAL, false},
    {"encode", gt_simt_encode, FORM_ENCODED, false},
};

static bool serves(const gputd_subtarget *st) {
  return gt_simt_family(st) && st->level != LEVEL_DESCRIBED;
}

static void start(Module *module) {
  enum { GPR_SLACK = 2 };
  const Isa *isa = gt_create_isa(&module->arena, module->st);
  module->target_data = isa;
  gt_describe_legality(&module->legality, isa);
  module->classes[CLASS_PREDICATE] = (RegClass){.name = "predicate",
                                                .letter = 'p',
                                                .path = LANE,
                                                .spills = SPILLS_NEVER,
                                                .alignment = {1, 1},
                                                .first_reg = REG_PREDICATE0};
  module->classes[CLASS_GPR] =
      (RegClass){.name = "VGPR",
                 .letter = 'v',
                 .path = LANE,
                 .spills = SPILLS_TO_SCRATCH,
                 .alignment = {isa->family->pair_alignment, isa->family->quad_alignment},
                 .slack = GPR_SLACK,
                 .first_reg = REG_GPR0};
}

static uint32_t statistic(const Function *fn, gputd_statistic which) {
  switch (which) {
  case GPUTD_STATISTIC_VGPRS:
    return fn->code.info.vgprs;
  case GPUTD_STATISTIC_WAVE_SIZE:
    return fn->code.wave_size;
  case GPUTD_STATISTIC_INSTRUCTIONS:
    return gt_count_lines(isa_of(fn), &fn->code).instructions;
  case GPUTD_STATISTIC_BUNDLES:
    return gt_count_lines(isa_of(fn), &fn->code).bundles;
  case GPUTD_STATISTIC_BUNDLE_SLOTS:
    return gt_count_lines(isa_of(fn), &fn->code).slots;
  default:
    return 0;
  }
}

static bool has_intrinsic(const gputd_subtarget *st, gputd_intrinsic intrinsic) {
  (void)st;
  return is_image_intrinsic(intrinsic) && image_dim(intrinsic) != DIM_CUBE &&
         !intrinsic_has(intrinsic, BEYOND_OPENCL);
}

/* These chips flush both the inputs and the results of FP32, or neither. Inputs must be flushed
 * where that is asked, while results only may be. */
static void settle_modes(Function *fn) {
  KernelInfo *info = &fn->code.info;
  if (info->flush_f32_denormals == FLUSH_INPUTS && fn->st->fp32_denormals)
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED,
               "%s cannot flush denormal inputs and keep denormal results", fn->st->name);
  info->flush_f32_denormals = flushes_inputs(info->flush_f32_denormals) ? FLUSH_ALL : FLUSH_NONE;
  info->flush_f64_denormals = FLUSH_NONE;
}

const Target gt_simt_target = {.serves = serves,
                               .formats = 1 << GPUTD_FORMAT_ASSEMBLY,
                               .passes = passes,
                               .start = start,
                               .write = gt_write_listing,
                               .statistic = statistic,
                               .ops = &gt_simt_ops,
                               .registers = &gt_simt_registers,
                               .has_atomic = gt_simt_has_atomic,
                               .has_intrinsic = has_intrinsic,
                               .expand = gt_simt_expand_operation,
                               .settle_modes = settle_modes};
