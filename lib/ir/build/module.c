/* Building modules and their globals. */
#include "ir/build/building.h"

void gputd_module_destroy(gputd_module *module) {
  if (!module)
    return;
  for (uint32_t i = 0; i < module->kernels.count; i++) {
    gt_arena_free(&module->kernels.items[i]->arena);
    gputd_module_destroy(module->kernels.items[i]->private_module);
  }
  for (uint32_t i = 0; i < module->functions.count; i++)
    gt_arena_free(&module->functions.items[i]->arena);
  gt_arena_free(&module->arena);
  gt_arena_free(&module->scratch);
  gt_object_destroy(module, sizeof *module);
}

const gputd_subtarget *gputd_module_subtarget(const gputd_module *module) {
  return module ? module->st : NULL;
}

gputd_status gputd_module_status(const gputd_module *module, gputd_diagnostic *diagnostic) {
  if (!module)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "there is no module");
  return module->trap.status ? gt_trap_report(&module->trap, diagnostic) : GPUTD_OK;
}

void gt_set_code_object_version(Module *module, uint32_t version) {
  if (version < OLDEST_CODE_OBJECT || version > NEWEST_CODE_OBJECT)
    gt_fail(&module->trap, GPUTD_ERROR_UNSUPPORTED,
            "code object version %u is not supported; %d to %d are", version, OLDEST_CODE_OBJECT,
            NEWEST_CODE_OBJECT);
  if (version == 4 && !module->target->has_linker)
    gt_fail(&module->trap, GPUTD_ERROR_UNSUPPORTED,
            "%s has the hidden arguments of code object version 5, not those of version 4",
            module->st->name);
  if (version < NEWEST_CODE_OBJECT && module->st->generic_version)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "%s needs code object version %d", module->st->name,
            NEWEST_CODE_OBJECT);
  module->code_object_version = version;
}

void gputd_add_printf_format(gputd_module *module, const char *format) {
  GUARD_MODULE(module, );
  if (!format)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "a format of printf needs a text");
  gt_add_printf_format(module, keep_string(module, format));
}

void gt_add_printf_format(Module *module, const char *format) {
  if (!module->target->has_linker)
    gt_fail(&module->trap, GPUTD_ERROR_UNSUPPORTED, "printf is not supported on %s",
            module->st->name);
  LIST_PUSH(&module->arena, module->printf_formats, format);
}

/* Linkage */

static bool has_both(unsigned flags, unsigned pair) {
  return (flags & pair) == pair;
}

void gt_set_linkage(Module *module, Linkage *linkage, unsigned flags) {
  const unsigned known = GPUTD_GLOBAL_WRITABLE | GPUTD_GLOBAL_EXPORTED | GPUTD_GLOBAL_HIDDEN |
                         GPUTD_GLOBAL_PREEMPTIBLE | GPUTD_GLOBAL_WEAK | GPUTD_GLOBAL_COMMON |
                         GPUTD_GLOBAL_DECLARED | GPUTD_GLOBAL_DISCARDABLE;
  if (flags & GPUTD_GLOBAL_DISCARDABLE)
    flags |= GPUTD_GLOBAL_WEAK;
  if ((flags & ~known) || has_both(flags, GPUTD_GLOBAL_HIDDEN | GPUTD_GLOBAL_PREEMPTIBLE) ||
      has_both(flags, GPUTD_GLOBAL_WEAK | GPUTD_GLOBAL_COMMON))
    gt_fail(&module->trap, GPUTD_ERROR_INVALID,
            "the linkage 0x%x has unknown or contradictory flags", flags);
  linkage->binding = flags & ~(unsigned)GPUTD_GLOBAL_WRITABLE ? BINDING_EXTERNAL : BINDING_INTERNAL;
  if (flags & (GPUTD_GLOBAL_WEAK | GPUTD_GLOBAL_COMMON))
    linkage->binding = flags & GPUTD_GLOBAL_WEAK ? BINDING_WEAK : BINDING_COMMON;
  linkage->visibility = flags & GPUTD_GLOBAL_HIDDEN ? VISIBILITY_HIDDEN : VISIBILITY_PROTECTED;
  if (flags & GPUTD_GLOBAL_PREEMPTIBLE)
    linkage->visibility = VISIBILITY_DEFAULT;
}

void gt_check_placement(Module *module, const char *name, Linkage linkage) {
  if ((linkage.section && !*linkage.section) || (linkage.comdat && !*linkage.comdat))
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "the section or comdat of '%.200s' needs a name",
            name);
}

/* Globals */

static bool has_contents(const McGlobal *global) {
  return !global->is_declaration && !global->is_alias && global->linkage.binding != BINDING_COMMON;
}

/* What is wrong with a global, or NULL. */
static const char *fault_of(const Module *module, const McGlobal *global) {
  bool is_common = global->linkage.binding == BINDING_COMMON;
  if (!is_alignment(global->align) || global->size > INT32_MAX)
    return "is too large, or its alignment is no power of two";
  if (!has_contents(global) && (global->bytes || global->linkage.section || global->linkage.comdat))
    return "is declared, common or an alias, so it can have no bytes, section or comdat";
  if (global->is_declaration + global->is_alias + is_common > 1)
    return "can be only one of declared, common and an alias";
  if (is_common && !global->writable)
    return "is common, so it must be writable";
  if (global->is_declaration && (global->size || global->linkage.binding == BINDING_INTERNAL))
    return "is declared, so it must be exported and have size 0";
  if (!module->target->has_linker && !global->is_function &&
      (global->is_declaration || global->is_alias))
    return "is declared or an alias, and this target has no linker";
  if (!global->is_alias)
    return NULL;
  const McGlobal *aliasee =
      global->aliasee < module->globals.count ? &module->globals.items[global->aliasee].data : NULL;
  if (!aliasee || !has_contents(aliasee) || global->aliasee_offset > aliasee->size)
    return "is an alias, so it must lie within an earlier global that has contents";
  return NULL;
}

static const char *kind_fault(const Module *module, const Global *global) {
  const McGlobal *data = &global->data;
  if (global->is_local && (data->bytes || data->linkage.binding != BINDING_INTERNAL ||
                           data->linkage.section || data->is_alias || data->is_function))
    return "is in local memory, so it can have no bytes, linkage or section";
  if (data->is_function && (data->writable || data->size || data->is_alias))
    return "is a function, so it has no size, and cannot be writable or an alias";
  if (global->is_discardable && !data->is_function)
    return "is discardable, which only a function can be";
  if (data->is_alias && data->aliasee < module->globals.count &&
      (global_at(module, data->aliasee)->is_local))
    return "is an alias of local memory";
  return NULL;
}

static void check_global(Module *module, const Global *global) {
  const char *fault = kind_fault(module, global);
  fault = fault ? fault : fault_of(module, &global->data);
  if (fault)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "global '%.200s' %s", global->data.name, fault);
  gt_check_placement(module, global->data.name, global->data.linkage);
}

uint32_t gt_add_global(Module *module, const char *name, Global global) {
  Symbol *symbol = gt_define_symbol(module, name, SYMBOL_GLOBAL);
  McGlobal *data = &global.data;
  symbol->global = module->globals.count;
  global.symbol = (uint32_t)(symbol - module->symbols.items);
  data->name = symbol->name;
  data->is_omitted |= global.is_local;
  check_global(module, &global);
  module->has_shared_globals |= data->is_function || global.is_local;
  if (module->globals.count) {
    const Global *last = &LIST_LAST(module->globals);
    global.offset = last->offset + (last->is_local ? 0 : last->data.size);
    if (!global.is_local && !data->is_function)
      global.offset = align_up(global.offset, MAX(data->align, 4));
  }
  if (data->bytes)
    global.data.bytes = gt_arena_string(&module->arena, data->bytes, data->size);
  LIST_PUSH(&module->arena, module->globals, global);
  return module->globals.count - 1;
}

gputd_global gt_add_flagged_global(Module *module, const char *name, Global global,
                                   unsigned flags) {
  global.data.writable = flags & GPUTD_GLOBAL_WRITABLE;
  global.data.is_declaration = flags & GPUTD_GLOBAL_DECLARED;
  global.is_discardable = flags & GPUTD_GLOBAL_DISCARDABLE;
  global.is_local = flags & GPUTD_GLOBAL_LOCAL;
  gt_set_linkage(module, &global.data.linkage, flags & ~(unsigned)GPUTD_GLOBAL_LOCAL);
  return gt_add_global(module, name, global) + 1;
}

gputd_global gputd_add_global(gputd_module *module, const char *name, const void *bytes,
                              size_t size, uint32_t alignment, unsigned flags) {
  GUARD_MODULE(module, 0);
  McGlobal data = {.bytes = bytes, .size = size, .align = alignment};
  return gt_add_flagged_global(module, name, (Global){.data = data}, flags);
}

gputd_global gputd_add_alias(gputd_module *module, const char *name, gputd_global aliasee,
                             uint32_t offset, uint32_t size, unsigned flags) {
  GUARD_MODULE(module, 0);
  McGlobal data = {
      .size = size, .align = 1, .is_alias = true, .aliasee = aliasee - 1, .aliasee_offset = offset};
  return gt_add_flagged_global(module, name, (Global){.data = data}, flags);
}

void gputd_place_global(gputd_module *module, gputd_global global, const char *section,
                        const char *comdat) {
  GUARD_MODULE(module, );
  if (global - 1 >= module->globals.count)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "%u is not a global", global);
  McGlobal *data = &module->globals.items[global - 1].data;
  data->linkage.section = keep_string(module, section);
  data->linkage.comdat = keep_string(module, comdat);
  check_global(module, global_at(module, global - 1));
}

void gt_add_pointer(Module *module, uint32_t global, McPointer pointer) {
  if (global >= module->globals.count || pointer.global >= module->globals.count)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "a pointer names an unknown global");
  Global *holder = &module->globals.items[global];
  if (global_at(module, pointer.global)->is_local)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "'%s' cannot start with an address in local memory",
            holder->data.name);
  if (!has_contents(&holder->data) || holder->is_local)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "'%s' has no contents to hold a pointer",
            holder->data.name);
  uint64_t start = holder->pointers.count ? LIST_LAST(holder->pointers).offset + 8 : 0;
  if (pointer.offset < start || holder->data.size < 8 || pointer.offset > holder->data.size - 8)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID,
            "the pointers in '%s' must lie within it, in ascending order", holder->data.name);
  LIST_PUSH(&module->arena, holder->pointers, pointer);
  holder->data.pointers = holder->pointers.items;
  holder->data.num_pointers = holder->pointers.count;
}

void gputd_add_global_pointer(gputd_module *module, gputd_global global, uint64_t offset,
                              gputd_global target, int64_t addend) {
  GUARD_MODULE(module, );
  gt_add_pointer(module, global - 1, (McPointer){offset, target - 1, addend});
}
