/* A module's symbols. */
#include "ir/ir.h"

uint32_t gt_intern_symbol(Module *module, const char *name) {
  if (!name || !*name)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "a kernel, a function or a global needs a name");
  uint32_t hash = hash_of_string(name);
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
