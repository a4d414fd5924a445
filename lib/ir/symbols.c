/* A module's symbols and source locations. */
#include "ir/ir.h"

static uint32_t hash_name(const char *name) {
  uint32_t hash = 0;
  for (; *name; name++)
    hash = (hash ^ (unsigned char)*name) * 16777619;
  return hash;
}

uint32_t gt_intern_symbol(Module *module, const char *name) {
  if (!name || !*name)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "a kernel, a function or a global needs a name");
  uint32_t hash = hash_name(name);
  HashSlot *slot = hash_first(&module->symbol_table, &module->arena, hash);
  while (slot->item && strcmp(module->symbols.items[slot->item - 1].name, name) != 0)
    slot = hash_next(&module->symbol_table, slot);
  if (!slot->item) {
    if (module->symbols.count == MAX_SYMBOLS)
      gt_fail(&module->trap, GPUTD_ERROR_LIMIT, "a module has at most %d symbols", MAX_SYMBOLS);
    Symbol symbol = {.name = gt_arena_string(&module->arena, name, strlen(name))};
    LIST_PUSH(&module->arena, module->symbols, symbol);
    hash_store(&module->symbol_table, slot, hash, module->symbols.count);
  }
  return slot->item - 1;
}

Symbol *gt_define_symbol(Module *module, const char *name, SymbolKind kind) {
  uint32_t index = gt_intern_symbol(module, name);
  Symbol *symbol = &module->symbols.items[index];
  if (symbol->kind != SYMBOL_UNDEFINED)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "'%s' is defined twice", name);
  symbol->kind = kind;
  return symbol;
}

Value gt_global_reference(const Function *fn, uint32_t global, unsigned relocation) {
  if (global >= fn->module->globals.count)
    gt_fail_in(fn, GPUTD_ERROR_INVALID, "there is no global %u", global);
  return symbol_reference(fn->module->globals.items[global].symbol, relocation);
}

/* Code comes from few files at a time, so the latest locations usually know the name. */
static const char *keep_file_name(Module *module, const char *file) {
  enum { LOOK_BACK = 16 };
  for (uint32_t i = module->locations.count; i && i + LOOK_BACK > module->locations.count; i--)
    if (strcmp(location_at(module, i)->file, file) == 0)
      return location_at(module, i)->file;
  return gt_arena_string(&module->arena, file, strlen(file));
}

uint32_t gt_add_location(Module *module, const char *file, uint32_t line, uint32_t column) {
  if (!file || !line)
    return 0;
  Location location = {keep_file_name(module, file), line, column};
  Location last = module->locations.count ? LIST_LAST(module->locations) : (Location){0};
  if (last.file != location.file || last.line != line || last.column != column)
    LIST_PUSH(&module->arena, module->locations, location);
  return module->locations.count;
}
