/* <gputd/codegen.h> around the pipeline: options, input and output. */
#include "backend/targets.h"
#include "ir/build/building.h"
#include "ir/text/text.h"

#include <gputd/codegen.h>

/* Running out of memory here is the module's first error. */
static void start(Module *module, const Target *target) {
  module->target = target;
  module->legality = (Legality){0};
  memset(module->classes, 0, sizeof module->classes);
  if (!TRAPPED(&module->trap))
    target->start(module);
}

gputd_status gputd_module_create(const gputd_subtarget *subtarget, const gputd_allocator *allocator,
                                 gputd_module **module, gputd_diagnostic *diagnostic) {
  if (!subtarget || !module)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "a module needs a subtarget");
  *module = NULL;
  const Target *target = gt_find_target(subtarget, GPUTD_FORMAT_ASSEMBLY);
  if (!target)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                       "'%s' is described, but gputd cannot generate code for it", subtarget->name);
  void *object;
  gputd_status status = gt_object_create(allocator, sizeof(Module), &object, diagnostic);
  if (status != GPUTD_OK)
    return status;
  Module *created = object;
  created->st = subtarget;
  created->arena = (Arena){.trap = &created->trap, .allocator = &created->allocator};
  created->scratch = empty_arena_like(&created->arena);
  created->code_object_version = NEWEST_CODE_OBJECT;
  created->optimize = created->checks_input = created->keeps_assembly = true;
  *module = created;
  start(created, target);
  return GPUTD_OK;
}

bool gputd_has_atomic(const gputd_kernel *kernel, gputd_atomic atomic, gputd_space space,
                      unsigned bits) {
  return kernel && is_space(space) && HAS_NAME(gt_atomic_names, atomic) &&
         kernel->module->target->has_atomic(kernel, atomic, space, bits);
}

static gputd_status refuse_format(const Module *module, gputd_format format,
                                  gputd_diagnostic *diagnostic) {
  const char *chip = module->st->name;
  if (writes_format(module->target, format))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "GPUTD_COMPILE_FORMAT chose a loadable object, so there is none to link");
  if (gt_find_target(module->st, format))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "for %s this format must be chosen with GPUTD_COMPILE_FORMAT, while the "
                       "module is empty",
                       chip);
  if (format == GPUTD_FORMAT_OBJECT || format == GPUTD_FORMAT_LOADABLE ||
      format == GPUTD_FORMAT_BINARY)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                       "%s is a modelled target: it has a listing, but no code object", chip);
  if (format == GPUTD_FORMAT_PTX)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                       "PTX is written for NVIDIA's sm_30 and later, not for %s", chip);
  return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED, "no back end writes this format for %s",
                     chip);
}

static void choose_format(Module *module, gputd_format format) {
  Trap *trap = &module->trap;
  const Target *target = gt_find_target(module->st, format);
  module->is_whole_program |= format == GPUTD_FORMAT_LOADABLE && !module->symbols.count;
  if (writes_format(module->target, format))
    return;
  if (target && !module->symbols.count)
    start(module, target);
  else
    trap->status = refuse_format(module, format, &trap->diagnostic);
}

void gputd_set_compile_option(gputd_module *module, gputd_compile_option option, uint32_t value) {
  if (!module || module->trap.status)
    return;
  switch (option) {
  case GPUTD_COMPILE_OPTIMIZE:
    module->optimize = value;
    return;
  case GPUTD_COMPILE_VERIFY:
    module->verify = value;
    return;
  case GPUTD_COMPILE_CHECK_INPUT:
    module->checks_input = value;
    return;
  case GPUTD_COMPILE_MAX_VGPRS:
    module->max_regs[LANE] = value;
    return;
  case GPUTD_COMPILE_MAX_SGPRS:
    module->max_regs[WAVE] = value;
    return;
  case GPUTD_COMPILE_SCHEDULE_THOROUGHLY:
    module->schedules_thoroughly = value;
    return;
  case GPUTD_COMPILE_KEEP_ASSEMBLY:
    module->keeps_assembly = value;
    return;
  case GPUTD_COMPILE_FORMAT:
    choose_format(module, (gputd_format)value);
    return;
  case GPUTD_COMPILE_CODE_OBJECT_VERSION:
    if (!TRAPPED(&module->trap))
      gt_set_code_object_version(module, value);
    return;
  }
  module->trap.status = gt_diagnose(&module->trap.diagnostic, GPUTD_ERROR_INVALID,
                                    "%d is not a compile option", (int)option);
}

gputd_status gputd_module_read(gputd_module *module, const char *text, size_t size,
                               gputd_diagnostic *diagnostic) {
  if (!module || module->trap.status)
    return gputd_module_status(module, diagnostic);
  if (!text || module->symbols.count)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "reading needs text and an empty module");
  if (!TRAPPED(&module->trap))
    gt_parse_module(module, text, size);
  return gputd_module_status(module, diagnostic);
}

static void write_module(Module *module, gputd_format format, const void **bytes, size_t *size) {
  Text out = {.arena = &module->arena};
  if (format == GPUTD_FORMAT_IR) {
    FOR_EACH_BODY (fn, module)
      if (fn->form == FORM_BUILDING)
        gt_finish_building(fn);
    gt_print_module(&out, module);
  } else {
    module->target->write(&out, module, format);
  }
  gt_arena_reset(&module->scratch);
  *bytes = out.data;
  *size = out.length;
}

bool gputd_module_has_format(const gputd_module *module, gputd_format format) {
  return module && writes_format(module->target, format) &&
         !(module->is_whole_program && format == GPUTD_FORMAT_OBJECT);
}

gputd_status gputd_module_write(gputd_module *module, gputd_format format, const void **bytes,
                                size_t *size, gputd_diagnostic *diagnostic) {
  if (!module || module->trap.status)
    return gputd_module_status(module, diagnostic);
  if (!bytes || !size || !format)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "writing needs a format and a result");
  if (!gputd_module_has_format(module, format))
    return refuse_format(module, format, diagnostic);
  FOR_EACH_BODY (fn, module) {
    if ((fn->form == FORM_ENCODED) == (format == GPUTD_FORMAT_IR))
      return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "%s '%.200s' %s",
                         fn->is_kernel ? "kernel" : "function", fn->code.info.name,
                         format == GPUTD_FORMAT_IR ? "is compiled, and has no IR left"
                                                   : "is not compiled");
  }
  if (!TRAPPED(&module->trap))
    write_module(module, format, bytes, size);
  return gputd_module_status(module, diagnostic);
}

gputd_kernel *gputd_module_kernel(const gputd_module *module, size_t index) {
  return module && index < module->kernels.count ? module->kernels.items[index] : NULL;
}

const char *gputd_kernel_name(const gputd_kernel *kernel) {
  return kernel ? kernel->code.info.name : NULL;
}

uint32_t gputd_kernel_setting(const gputd_kernel *kernel, gputd_setting setting) {
  bool exists = kernel && kernel->form == FORM_ENCODED && kernel->module->target->driver;
  return exists ? kernel->module->target->driver->setting(kernel, setting) : 0;
}

uint32_t gputd_kernel_statistic(const gputd_kernel *kernel, gputd_statistic statistic) {
  if (!kernel || kernel->form != FORM_ENCODED)
    return 0;
  const KernelInfo *info = &kernel->code.info;
  switch (statistic) {
  case GPUTD_STATISTIC_LDS_BYTES:
    return info->lds_bytes;
  case GPUTD_STATISTIC_SCRATCH_BYTES:
    return info->scratch_bytes;
  case GPUTD_STATISTIC_VGPR_SPILLS:
    return info->vgpr_spills;
  case GPUTD_STATISTIC_SGPR_SPILLS:
    return info->sgpr_spills;
  case GPUTD_STATISTIC_WAVES:
    return info->waves_per_simd;
  default:
    return kernel->module->target->statistic(kernel, statistic);
  }
}
