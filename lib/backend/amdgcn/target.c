/* AMDGCN as a Target: its passes, its legality table and its output. */
#include "backend/amdgcn/machine.h"
#include "legalize/passes.h"
#include "object/amdgcn/descriptor.h"
#include "object/amdgcn/object.h"
#include "opt/passes.h"
#include "regalloc/passes.h"
#include "target/properties.h"

/* Stored IR text says which of these it has had. */
static const Pass passes[] = {
    {"inline", NULL, FORM_GENERIC, false},
    {"calls", gt_lower_calls, FORM_GENERIC, false},
    {"reducible", gt_make_reducible, FORM_GENERIC, false},
    {"bypass", gt_bypass_long_divisions, FORM_GENERIC, true},
    {"structurize", gt_structurize, FORM_STRUCTURED, false},
    {"simplify", gt_simplify, FORM_STRUCTURED, true},
    {"promote", gt_promote_variables, FORM_STRUCTURED, true},
    {"addresses", gt_form_addresses, FORM_STRUCTURED, false},
    {"atomics", gt_lower_atomics, FORM_STRUCTURED, false},
    {"indexing", gt_choose_indexing, FORM_STRUCTURED, false},
    {"flatten", gt_flatten, FORM_STRUCTURED, true},
    {"induction", gt_reduce_strength, FORM_STRUCTURED, true},
    {"merge-buffers", gt_merge_buffer_accesses, FORM_STRUCTURED, true},
    {"merge-narrow", gt_merge_narrow_accesses, FORM_STRUCTURED, true},
    {"widen", gt_widen, FORM_STRUCTURED, false},
    {"expand", gt_expand, FORM_STRUCTURED, false},
    {"dce", gt_remove_dead_code, FORM_STRUCTURED, false},
    {"uniformity", gt_find_uniformity, FORM_CLASSIFIED, false},
    {"waterfall", gt_add_waterfall_loops, FORM_CLASSIFIED, false},
    {"sink", gt_sink, FORM_CLASSIFIED, true},
    {"merge", gt_merge_accesses, FORM_CLASSIFIED, true},
    {"select", gt_select, FORM_MACHINE, false},
    {"agprs", gt_keep_sums_in_agprs, FORM_MACHINE, true},
    {"machine-dce", gt_remove_dead_code, FORM_MACHINE, false},
    {"tuples", gt_split_tuples, FORM_MACHINE, false},
    {"schedule", gt_schedule, FORM_MACHINE, true},
    {"spill", gt_spill, FORM_MACHINE, false},
    {"allocate", gt_allocate_registers, FORM_ALLOCATED, false},
    {"lower", gt_lower, FORM_LOWERED, false},
    {"branches", gt_simplify_branches, FORM_LOWERED, false},
    {"assemble", gt_assemble_inline, FORM_LOWERED, false},
    {"waits", gt_insert_waits, FORM_FINAL, false},
    {"pairs", gt_form_pairs, FORM_FINAL, true},
    {"hazards", gt_cure_hazards, FORM_FINAL, false},
    {"hints", gt_add_hints, FORM_FINAL, true},
    {"encode", gt_encode_kernel, FORM_ENCODED, false},
};

static bool serves(const gputd_subtarget *st) {
  return st->family == FAMILY_AMDGCN && st->level != LEVEL_DESCRIBED;
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity, readability-function-size): a table.
static void describe_operations(Legality *legality, const gputd_subtarget *st) {
#define EXPAND(op, widths, condition)                                                              \
  set_action(legality, OP_##op, (condition) ? (widths) : 0, ACTION_EXPAND);
#include "td/amdgcn/legality.def"
#undef EXPAND
}

static void start(Module *module) {
  const gputd_subtarget *st = module->st;
  Legality *legality = &module->legality;
  describe_operations(legality, st);
  if (gt_has_feature(st, FEATURE_UNALIGNED_BUFFER_ACCESS) && !st->has_unaligned_mode_off)
    legality->takes_unaligned = 1 << GPUTD_SPACE_GLOBAL | 1 << GPUTD_SPACE_CONSTANT;
  legality->checks_base =
      1 << GPUTD_SPACE_PRIVATE | (lds_checks_base_and_offset(st) ? 0 : 1 << GPUTD_SPACE_LOCAL);
  legality->max_local_bytes = gputd_get_addressable_local_memory_size(st);
  gt_describe_classes(module);
}

static McProgram program_of(Module *module) {
  McKernel *kernels = NEW_UNINITIALIZED(&module->scratch, McKernel, module->kernels.count);
  McGlobal *globals = NEW_UNINITIALIZED(&module->scratch, McGlobal, module->globals.count);
  for (uint32_t i = 0; i < module->kernels.count; i++)
    kernels[i] = module->kernels.items[i]->code;
  for (uint32_t i = 0; i < module->globals.count; i++) {
    const Global *global = global_at(module, i);
    globals[i] = global->data;
    globals[i].code = global->body ? &global->body->code : NULL;
  }
  return (McProgram){.st = module->st,
                     .kernels = kernels,
                     .num_kernels = module->kernels.count,
                     .globals = globals,
                     .num_globals = module->globals.count,
                     .code_object_version = module->code_object_version,
                     .printf_formats = module->printf_formats.items,
                     .num_printf_formats = module->printf_formats.count,
                     .sources = module->sources.unit ? &module->sources : NULL};
}

static void write_module(Text *out, Module *module, gputd_format format) {
  FOR_EACH_BODY (fn, module)
    if (format == GPUTD_FORMAT_ASSEMBLY && !fn->code.insts)
      gt_fail_in(fn, GPUTD_ERROR_INVALID, "assembly needs GPUTD_COMPILE_KEEP_ASSEMBLY");
  McProgram program = program_of(module);
  if (format == GPUTD_FORMAT_ASSEMBLY)
    gt_mc_write_assembly(out, &program);
  else if (format == GPUTD_FORMAT_OBJECT)
    gt_mc_write_relocatable(out, &program);
  else if (format == GPUTD_FORMAT_BINARY)
    gt_mc_write_binary(out, &program);
  else
    gt_mc_write_loadable(out, &program);
}

static uint32_t statistic(const Function *fn, gputd_statistic which) {
  switch (which) {
  case GPUTD_STATISTIC_VGPRS:
    return gt_mc_total_vgprs(fn->st, &fn->code.info);
  case GPUTD_STATISTIC_SGPRS:
    return gt_mc_total_sgprs(fn->st, &fn->code.info);
  case GPUTD_STATISTIC_WAVE_SIZE:
    return fn->st->wave_size;
  case GPUTD_STATISTIC_INSTRUCTIONS:
    return fn->num_issued;
  default:
    return 0;
  }
}

static const TargetCalls calls = {.builtins_of = gt_amdgcn_builtins_of,
                                  .add_up_resources = gt_add_up_resources};

static uint32_t setting(const Function *fn, gputd_setting which) {
  return gt_mc_program_setting(fn->st, &fn->code, which - GPUTD_SETTING_COMPUTE_PGM_RSRC1);
}

static const TargetDriver driver = {.first_user_sgpr = gt_mc_first_user_sgpr,
                                    .buffer_format = gt_mc_raw_buffer_format,
                                    .setting = setting};

const Target gt_amdgcn_target = {.serves = serves,
                                 .formats = 1 << GPUTD_FORMAT_ASSEMBLY | 1 << GPUTD_FORMAT_OBJECT |
                                            1 << GPUTD_FORMAT_LOADABLE | 1 << GPUTD_FORMAT_BINARY,
                                 .passes = passes,
                                 .start = start,
                                 .write = write_module,
                                 .statistic = statistic,
                                 .ops = &gt_amdgcn_ops,
                                 .registers = &gt_amdgcn_registers,
                                 .calls = &calls,
                                 .driver = &driver,
                                 .has_atomic = gt_amdgcn_has_atomic,
                                 .has_packed_op = gt_amdgcn_has_packed_op,
                                 .has_intrinsic = gt_amdgcn_has_intrinsic,
                                 .intrinsic_dwords = gt_amdgcn_intrinsic_dwords,
                                 .first_lane_intrinsic = "readfirstlane",
                                 .permutes_within_32_lanes = permutes_within_32_lanes,
                                 .read_assembly = gt_amdgcn_read_assembly,
                                 .has_scalar_form = gt_has_scalar_form,
                                 .indexes_registers = true,
                                 .has_linker = true,
                                 .descriptor_suffix = DESCRIPTOR_SUFFIX};
