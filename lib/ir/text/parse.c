/* Reads what print.c writes. It checks only that everything named exists; the verifier does the
 * rest, once the pipeline knows which form the text is in. */
#include "ir/assembly.h"
#include "ir/build/building.h"
#include "ir/calls.h"
#include "ir/intrinsics.h"
#include "ir/text/lexer.h"
#include "ir/text/locations.h"
#include "ir/text/syntax.h"
#include "ir/text/text.h"
#include "support/suggest.h"
#include "target/modes.h"

#include <ctype.h>

enum { MAX_VALUE = 1 << 24, MAX_BITS = 32 * MAX_TUPLE_DWORDS, MAX_SHOWN = 60 };

typedef struct IrParser {
  Lexer lexer;
  Module *module;
  Function *fn;
  uint32_t version;
  SourceParser sources;
  /* Of the current instruction. */
  LIST(Operand) operands;
  OldPayload old;
} IrParser;

static const char *shown(const IrParser *p, Token token) {
  return gt_arena_string(&p->module->scratch, token.text, (size_t)MIN(token.length, MAX_SHOWN));
}

static unsigned read_op(IrParser *p) {
  Token word = gt_read_word(&p->lexer);
  const TargetOps *ops = p->module->target->ops;
  unsigned count = NUM_IR_OPS + (ops ? ops->count(p->module) : 0);
  for (unsigned op = OP_NONE + 1; op < count; op++)
    if (gt_op_name(p->module, op) && token_is(word, gt_op_name(p->module, op)))
      return op;
  Suggestion suggestion = {.typed = shown(p, word)};
  for (unsigned op = OP_NONE + 1; op < count; op++)
    if (gt_op_name(p->module, op))
      gt_suggest_offer(&suggestion, gt_op_name(p->module, op));
  gt_syntax_error(&p->lexer, "unknown operation '%s' for %s%s", suggestion.typed,
                  p->module->st->name, gt_suggest_hint(&suggestion));
}

/* Properties */

static uint64_t read_choice(IrParser *p, const Property *property) {
  Token word = gt_read_word(&p->lexer);
  for (uint32_t i = 0; i < property->limit; i++)
    if (property->words[i] && token_is(word, property->words[i]))
      return i;
  gt_syntax_error(&p->lexer, "unknown %s '%s'", property->name, shown(p, word));
}

static uint64_t read_setting(IrParser *p, const Property *property) {
  Lexer *l = &p->lexer;
  if (property->kind == PROPERTY_WORD)
    return read_choice(p, property);
  if (property->kind == PROPERTY_NUMBER)
    return gt_read_at_most(l, property->limit);
  if (property->kind == PROPERTY_OP)
    return read_op(p);
  uint64_t number = gt_read_integer(l);
  if (property->kind == PROPERTY_LOG2 && is_power_of_two(number))
    return count_trailing_zeros(number);
  if (property->kind != PROPERTY_SIGNED || (int64_t)number != (int32_t)number)
    gt_syntax_error(l, "'%s' cannot have this value", property->name);
  return number;
}

/* Reads one property, if the next word names one in the table. */
static bool accept_property(IrParser *p, void *record, const Property *property) {
  while (property->name && !gt_accept_word(&p->lexer, property->name))
    property++;
  if (!property->name)
    return false;
  if (property->kind == PROPERTY_FLAG) {
    gt_write_property(record, property, gt_read_property(record, property) | property->limit);
    return true;
  }
  if (property->kind == PROPERTY_CHOICE) {
    gt_write_property(record, property, property->limit);
    return true;
  }
  gt_expect(&p->lexer, '=');
  if (property->kind == PROPERTY_STRING)
    *(const char **)((char *)record + property->offset) =
        gt_read_string(&p->lexer, &p->module->arena);
  else
    gt_write_property(record, property, read_setting(p, property));
  return true;
}

static void read_properties(IrParser *p, void *record, const Property *properties) {
  while (accept_property(p, record, properties))
    continue;
}

/* Operands */

/* "4]" or "4:7]". Returns the first index, and sets the operand's size. */
static unsigned read_range(Lexer *l, Operand *operand, unsigned limit) {
  unsigned first = gt_read_at_most(l, limit - 1);
  unsigned last = gt_accept(l, ':') ? gt_read_at_most(l, limit - 1) : first;
  if (last < first || last - first >= MAX_TUPLE_DWORDS)
    gt_syntax_error(l, "a tuple has 1 to %d dwords", MAX_TUPLE_DWORDS);
  gt_expect(l, ']');
  operand->dwords = last - first + 1;
  return first;
}

/* The letters that start the next word. */
static Token read_letters(Lexer *l) {
  Token word = gt_peek_word(l);
  while (l->at < word.text + word.length && isalpha((unsigned char)*l->at))
    l->at++;
  return (Token){word.text, (int)(l->at - word.text)};
}

static void read_register(IrParser *p, Operand *operand) {
  Lexer *l = &p->lexer;
  Token letters = read_letters(l);
  const TargetOps *ops = p->module->target->ops;
  for (const RegName *name = ops ? ops->reg_names : NULL; name && name->text; name++) {
    if (!token_is(letters, name->text))
      continue;
    operand->dwords = 1;
    operand->reg = name->first + (gt_accept(l, '[') ? read_range(l, operand, MAX(name->count, 2))
                                                    : gt_read_at_most(l, name->count - 1U));
    operand->flags |= OPERAND_PLACED;
    return;
  }
  gt_syntax_error(l, "unknown register '%s'", shown(p, letters));
}

/* Which form the text is in is not known yet, so a letter may give a uniformity and a class. */
static void read_type(IrParser *p, ValueInfo *info) {
  Token prefix = read_letters(&p->lexer);
  ValueInfo type = {.rc = NO_CLASS};
  bool is_known = false;
  for (unsigned i = 0; prefix.length == 1 && i < COUNT_OF(gt_uniformity_letters); i++) {
    if (gt_uniformity_letters[i] == *prefix.text) {
      type.uniformity = i;
      is_known = true;
    }
  }
  for (RegClassId rc = 0; prefix.length == 1 && rc < MAX_REG_CLASSES; rc++) {
    if (p->fn->classes[rc].letter == *prefix.text) {
      type.rc = rc;
      use_class(p->fn, rc);
      is_known = true;
    }
  }
  type.bits = is_known ? (uint16_t)gt_read_at_most(&p->lexer, MAX_BITS) : 0;
  type.active_bits = (uint8_t)MIN(type.bits, 64);
  if (!type.bits)
    gt_syntax_error(&p->lexer, "expected a type such as i32");
  if (info->bits &&
      (info->bits != type.bits || info->uniformity != type.uniformity || info->rc != type.rc))
    gt_syntax_error(&p->lexer, "this value already has another type");
  *info = type;
}

static void read_variable(IrParser *p, Operand *operand, bool is_def) {
  Lexer *l = &p->lexer;
  operand->value = gt_read_at_most(l, MAX_VALUE);
  if (!operand->value)
    gt_syntax_error(l, "values count from 1");
  while (p->fn->values.count <= operand->value)
    new_value(p->fn, 0, UNCLASSIFIED);
  if (is_def) {
    gt_expect(l, ':');
    read_type(p, info_of(p->fn, operand->value));
  } else if (gt_accept(l, '[')) {
    operand->first = read_range(l, operand, MAX_TUPLE_DWORDS);
  }
}

static void read_constant(IrParser *p, Operand *operand) {
  Lexer *l = &p->lexer;
  bool is_known = !gt_accept_word(l, "undef");
  uint64_t number = is_known ? gt_read_integer(l) : 0;
  unsigned bits = gt_accept(l, ':') ? gt_read_at_most(l, is_known ? 64 : MAX_BITS) : 32;
  if (!bits || (number > low_mask(bits) && (int64_t)number != sign_extend(number, bits)))
    gt_syntax_error(l, "a constant does not fit its %u bits", bits);
  operand->value = is_known ? constant(p->fn, bits, number) : undefined(MIN(bits, 64));
  operand->dwords = (bits + 31) / 32;
}

/* The relocation that the next word names, or 0. */
static unsigned accept_relocation(IrParser *p) {
  const TargetOps *ops = p->module->target->ops;
  for (unsigned i = 0; ops && ops->relocation_names[i]; i++)
    if (gt_accept_word(&p->lexer, ops->relocation_names[i]))
      return i + 1;
  return 0;
}

static void read_symbol(IrParser *p, Operand *operand, unsigned relocation) {
  gt_expect(&p->lexer, '@');
  const char *name = gt_read_string(&p->lexer, &p->module->scratch);
  operand->value = symbol_reference(gt_intern_symbol(p->module, name), relocation);
  operand->dwords = relocation ? 1 : 2;
}

static void read_operand(IrParser *p, bool is_def) {
  Lexer *l = &p->lexer;
  Operand operand = {0};
  FOR_EACH_IN (const ModifierName, modifier, gt_modifier_names, NUM_MODIFIER_NAMES)
    operand.flags |= gt_accept_word(l, modifier->text) ? modifier->number : 0;
  if (p->version == 1 && !is_def && gt_accept_word(l, "literal"))
    p->old.literal = (uint16_t)(p->operands.count + 1);
  unsigned relocation = is_def ? 0 : accept_relocation(p);
  if (relocation || (!is_def && gt_peek(l) == '@'))
    read_symbol(p, &operand, relocation);
  else if (gt_accept(l, '%'))
    read_variable(p, &operand, is_def);
  else if (is_def && gt_peek(l) != '$')
    gt_syntax_error(l, "expected a result");
  else if (gt_peek(l) != '$' && !gt_accept_word(l, "off"))
    read_constant(p, &operand);
  if (!is_constant(operand.value) && gt_accept(l, '$'))
    read_register(p, &operand);
  LIST_PUSH(&p->module->scratch, p->operands, operand);
}

static bool starts_operand(IrParser *p) {
  Lexer *l = &p->lexer, before = *l;
  bool has_relocation = accept_relocation(p);
  *l = before;
  Token word = gt_peek_word(l);
  FOR_EACH_IN (const ModifierName, modifier, gt_modifier_names, NUM_MODIFIER_NAMES)
    if (token_is(word, modifier->text))
      return true;
  char next = gt_peek(l);
  return has_relocation || next == '@' || next == '%' || next == '$' || next == '-' ||
         isdigit((unsigned char)next) || token_is(word, "undef") || token_is(word, "off");
}

/* Returns how many it read. */
static unsigned read_operands(IrParser *p, bool are_defs) {
  uint32_t before = p->operands.count;
  if (starts_operand(p)) {
    do
      read_operand(p, are_defs);
    while (gt_accept(&p->lexer, ','));
  }
  if (p->operands.count > MAX_OPERANDS)
    gt_syntax_error(&p->lexer, "too many operands");
  return p->operands.count - before;
}

/* Types of functions */

static uint8_t read_width(Lexer *l) {
  if (!token_is(read_letters(l), "i"))
    gt_syntax_error(l, "expected a type such as i32");
  return (uint8_t)gt_read_at_most(l, 64);
}

static Parameter read_parameter(Lexer *l) {
  if (!gt_accept_word(l, "copy")) {
    Passing passing = gt_accept_word(l, "scalar") ? PASSED_IN_SCALARS : PASSED_IN_VECTORS;
    return (Parameter){.bits = read_width(l), .passing = (uint8_t)passing};
  }
  Parameter copy = {.bits = 32, .passing = PASSED_AS_COPY, .size = gt_read_at_most(l, INT32_MAX)};
  copy.alignment = gt_accept_word(l, "align") ? gt_read_at_most(l, INT32_MAX) : 1;
  return copy;
}

static gputd_function_type read_function_type(IrParser *p) {
  Lexer *l = &p->lexer;
  Arena *arena = &p->module->arena;
  FunctionType type = {.is_in_use = true};
  gt_expect(l, '(');
  while (!gt_accept(l, ')')) {
    if (type.parameters.count)
      gt_expect(l, ',');
    LIST_PUSH(arena, type.parameters, read_parameter(l));
  }
  for (bool more = gt_accept_word(l, "gives"); more; more = gt_accept(l, ','))
    LIST_PUSH(arena, type.result_bits, read_width(l));
  read_properties(p, &type, gt_type_properties);
  return gt_add_function_type(p->module, type);
}

/* Lines of a function */

static bool accept_key(Lexer *l, const char *word) {
  bool is_there = gt_accept_word(l, word);
  if (is_there)
    gt_expect(l, '=');
  return is_there;
}

static void read_inline_assembly(IrParser *p, Inst *inst) {
  Lexer *l = &p->lexer;
  Arena *arena = &p->module->arena;
  InlineAssembly *assembly = NEW(arena, InlineAssembly);
  assembly->text = gt_read_string(l, arena);
  if (accept_key(l, "constraints"))
    assembly->constraints = gt_read_string(l, arena);
  for (bool more = assembly->constraints && accept_key(l, "bits"); more; more = gt_accept(l, ','))
    LIST_PUSH(arena, assembly->operands,
              (AssemblyOperand){.bits = (uint16_t)gt_read_at_most(l, MAX_BITS)});
  read_assembly(p->fn, assembly);
  inst->assembly = assembly;
  inst->flags |= HAS_ASSEMBLY;
  p->fn->has_assembly = true;
}

static void read_instruction(IrParser *p) {
  if (!p->fn->blocks.count)
    gt_add_block(p->fn);
  p->operands.count = 0;
  p->old = (OldPayload){0};
  unsigned num_defs = read_operands(p, true);
  if (num_defs)
    gt_expect(&p->lexer, '=');
  unsigned op = read_op(p);
  unsigned num_uses = read_operands(p, false);
  /* Version 1 had a number where there may now be an operand. */
  Inst *inst = new_inst(p->fn, op, num_defs, MAX(num_uses, 1));
  inst->num_uses = (uint16_t)num_uses;
  for (uint32_t i = 0; i < p->operands.count; i++)
    inst->operands[i] = p->operands.items[i];
  if (op == OP_CALL && gt_peek(&p->lexer) == '(')
    inst->type = read_function_type(p);
  if (p->version > 1 && accept_key(&p->lexer, "text"))
    read_inline_assembly(p, inst);
  while (accept_property(p, inst, gt_payload_properties(p->module, inst)) ||
         accept_property(p, inst, gt_inst_properties) ||
         gt_accept_location(&p->sources, &inst->location) ||
         (p->version == 1 && accept_property(p, &p->old, gt_old_payload_properties)))
    continue;
  if (p->version == 1)
    gt_upgrade_inst(p->fn, inst, p->old);
  append_inst(p->fn, p->fn->blocks.count - 1, inst);
}

static void read_successors(IrParser *p, const char *lead, IndexList *succs) {
  if (!gt_accept_word(&p->lexer, lead))
    return;
  do
    LIST_PUSH(&p->fn->arena, *succs, gt_read_at_most(&p->lexer, INT32_MAX));
  while (gt_accept(&p->lexer, ','));
}

static void read_block(IrParser *p) {
  if (gt_read_integer(&p->lexer) != p->fn->blocks.count)
    gt_syntax_error(&p->lexer, "expected block %u", p->fn->blocks.count);
  Block *block = block_at(p->fn, gt_add_block(p->fn));
  read_successors(p, "to", &block->succs[LANE]);
  read_successors(p, "wave", &block->succs[WAVE]);
}

static void read_argument(IrParser *p) {
  if (!p->fn->is_kernel)
    gt_syntax_error(&p->lexer, "only a kernel has arguments; a function reads 'parameter N'");
  KernelInfo *info = &p->fn->code.info;
  KernelArg arg = {0};
  read_properties(p, &arg, gt_argument_properties);
  if (arg.offset < info->explicit_arg_bytes)
    gt_syntax_error(&p->lexer, "this argument overlaps the one before");
  info->explicit_arg_bytes = arg.offset;
  gt_add_argument(p->fn, arg, 1);
}

static void read_reservation(IrParser *p) {
  Variable variable = {0};
  read_properties(p, &variable, gt_variable_properties);
  if (!p->fn->is_kernel && variable.space == GPUTD_SPACE_LOCAL)
    gt_syntax_error(&p->lexer, "only a kernel can reserve local memory");
  if (variable.place && variable.space != GPUTD_SPACE_LOCAL)
    gt_syntax_error(&p->lexer, "only local memory can have a place");
  gt_add_variable(p->fn, variable.space, variable.size, variable.alignment);
  LIST_LAST(p->fn->variables).place = variable.place;
}

/* The function that has this name, if it is declared by now; else NULL. */
static const Global *find_function(Module *module, uint32_t symbol) {
  const Symbol *found = &module->symbols.items[symbol];
  const Global *global = found->kind == SYMBOL_GLOBAL ? global_at(module, found->global) : NULL;
  return global && global->data.is_function ? global : NULL;
}

static void read_callee(IrParser *p) {
  Operand name;
  read_symbol(p, &name, 0);
  const Global *callee = find_function(p->module, symbol_index(name.value));
  if (!callee)
    gt_syntax_error(&p->lexer, "a callee must be a function that is declared above");
  LIST_PUSH(&p->module->arena, p->fn->callees, index_of_global(p->module, callee));
}

/* Functions */

static void next_line(IrParser *p, const char *missing) {
  if (gt_peek(&p->lexer) != '\n')
    gt_syntax_error(&p->lexer, "unexpected '%s'",
                    shown(p, (Token){p->lexer.at, MAX(gt_peek_word(&p->lexer).length, 1)}));
  if (!gt_next_line(&p->lexer) && missing)
    gt_syntax_error(&p->lexer, "the text ends before %s", missing);
}

/* An operand that names no dwords has all of them. */
static void resolve_operands(const Function *fn, Inst *inst) {
  inst->flags |= gt_has_constraints(inst) ? IS_CONSTRAINED : 0;
  FOR_EACH_OPERAND (operand, inst) {
    if (!is_variable(operand->value))
      continue;
    require(fn, info_of(fn, operand->value)->def, "%%%u is never defined", operand->value);
    if (!operand->dwords)
      operand->dwords = (bits_of(fn, operand->value) + 31) / 32;
  }
}

static void resolve_function(Function *fn) {
  const KernelInfo *info = &fn->code.info;
  require(fn,
          info->max_workgroup_size && info->local_id_dims && is_power_of_two(info->kernarg_align),
          "its workgroup size, local ids or argument alignment is impossible");
  settle_modes(fn);
  gt_check_placement(fn->module, info->name, fn->code.linkage);
  if (!fn->blocks.count)
    gt_add_block(fn);
  FOR_EACH_BLOCK (block, fn) {
    for (Path path = 0; path < NUM_PATHS; path++)
      FOR_EACH_IN (uint32_t, succ, block->succs[path].items, block->succs[path].count)
        require(fn, *succ < fn->blocks.count, "there is no block %u", *succ);
    FOR_EACH_INST (inst, block->insts)
      resolve_operands(fn, inst);
  }
  gt_find_preds(fn);
}

/* A function that is not yet declared is internal. */
static Function *add_body(IrParser *p, const char *name) {
  Module *module = p->module;
  gputd_function_type type = read_function_type(p);
  const Global *declared = find_function(module, gt_intern_symbol(module, name));
  if (!declared) {
    Global function = {.data = {.align = 1, .is_function = true}, .type = type};
    return gt_add_body(module, gt_add_global(module, name, function));
  }
  if (!gt_are_same_type(type_at(module, type), type_at(module, declared->type)))
    gt_syntax_error(&p->lexer, "this function is declared with another type");
  return gt_add_body(module, index_of_global(module, declared));
}

static void read_function(IrParser *p, bool is_kernel) {
  Lexer *l = &p->lexer;
  const char *name = gt_read_string(l, &p->module->scratch);
  p->fn = is_kernel ? gt_add_kernel(p->module, name) : add_body(p, name);
  p->fn->form = FORM_TEXT;
  read_properties(p, p->fn, gt_kernel_properties);
  gt_accept_location(&p->sources, &p->fn->code.opening);
  for (next_line(p, "'end'"); !gt_accept_word(l, "end"); next_line(p, "'end'")) {
    if (gt_accept_word(l, "block"))
      read_block(p);
    else if (gt_accept_word(l, "argument"))
      read_argument(p);
    else if (gt_accept_word(l, "callee"))
      read_callee(p);
    else if (gt_accept_word(l, "reserve"))
      read_reservation(p);
    else
      read_instruction(p);
  }
  gt_accept_location(&p->sources, &p->fn->code.closing);
  resolve_function(p->fn);
}

/* Modules */

static void read_global(IrParser *p, bool is_function) {
  Arena *scratch = &p->module->scratch;
  const char *name = gt_read_string(&p->lexer, scratch);
  Global global = {.data = {.is_function = is_function, .align = is_function}};
  if (is_function)
    global.type = read_function_type(p);
  read_properties(p, &global, gt_global_properties);
  if (gt_accept_word(&p->lexer, "bytes")) {
    gt_expect(&p->lexer, '=');
    global.data.bytes = gt_read_bytes(&p->lexer, scratch, global.data.size);
  }
  gt_add_global(p->module, name, global);
}

static void read_pointer(IrParser *p) {
  Lexer *l = &p->lexer;
  McPointer pointer;
  uint32_t holder = gt_read_at_most(l, UINT32_MAX);
  gt_expect(l, ',');
  pointer.offset = gt_read_integer(l);
  gt_expect(l, '=');
  pointer.global = gt_read_at_most(l, UINT32_MAX);
  gt_expect(l, ',');
  pointer.addend = (int64_t)gt_read_integer(l);
  gt_add_pointer(p->module, holder, pointer);
}

static uint32_t read_version(Lexer *l) {
  gt_next_line(l);
  if (!gt_accept_word(l, "gputd-ir"))
    gt_syntax_error(l, "IR text starts with 'gputd-ir %d'", IR_TEXT_VERSION);
  uint32_t version = gt_read_at_most(l, UINT32_MAX);
  if (version < 1 || version > IR_TEXT_VERSION)
    gt_syntax_error(l, "this is IR version %u, and this gputd reads versions 1 to %d", version,
                    IR_TEXT_VERSION);
  return version;
}

/* The wave size that the text was made for, or 0 if it does not say. */
static unsigned read_wave_size(Lexer *l, Arena *scratch) {
  if (!gt_accept_word(l, "features"))
    return 0;
  gt_expect(l, '=');
  return gt_wave_size_in(gt_read_string(l, scratch));
}

static bool may_see_lanes(const Inst *inst) {
  if (inst->op == OP_INTRINSIC)
    return !is_image_intrinsic(inst->intrinsic);
  return is_target_op(inst->op) || has_trait(inst->op, IS_PSEUDO) || inst->op == OP_ASSEMBLY;
}

static void check_wave_size(const Function *fn, unsigned lanes) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      if (may_see_lanes(inst))
        gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED,
                   "it was made for wave%u and has intrinsics or machine code, so it cannot "
                   "run in wave%u on %s",
                   lanes, fn->st->wave_size, fn->st->name);
}

/* A call may come before its function, so it gets that one's type last. */
static void resolve_calls(Function *fn) {
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      fn->grows_stack |= inst->op == OP_GROW_STACK;
      if (inst->op != OP_CALL || !inst->num_uses || !is_symbol(use_of(inst, 0)))
        continue;
      const Global *callee = find_function(fn->module, symbol_index(use_of(inst, 0)));
      require(fn, callee, "'%.200s' is not a function",
              symbol_of(fn->module, use_of(inst, 0))->name);
      inst->type = callee->type;
    }
  }
}

static void resolve_module(Module *module, unsigned lanes) {
  FOR_EACH_IN (const Symbol, symbol, module->symbols.items, module->symbols.count)
    if (symbol->kind == SYMBOL_UNDEFINED)
      gt_fail(&module->trap, GPUTD_ERROR_INVALID, "'@%.200s' is never defined", symbol->name);
  FOR_EACH_BODY (fn, module) {
    resolve_calls(fn);
    if (lanes && lanes != module->st->wave_size)
      check_wave_size(fn, lanes);
  }
}

void gt_parse_module(Module *module, const char *text, size_t size) {
  Text lines = gt_plain_lines(&module->scratch, text, size);
  IrParser p = {.lexer = {lines.data, lines.data + lines.length, 1, &module->trap},
                .module = module};
  Lexer *l = &p.lexer;
  p.sources = (SourceParser){.lexer = l, .module = module};
  p.version = read_version(l);
  unsigned lanes = read_wave_size(l, &module->scratch);
  for (next_line(&p, NULL); l->at < l->end; next_line(&p, NULL)) {
    if (gt_accept_word(l, "kernel"))
      read_function(&p, true);
    else if (gt_accept_word(l, "function"))
      read_function(&p, false);
    else if (gt_accept_word(l, "data"))
      read_global(&p, false);
    else if (gt_accept_word(l, "declare"))
      read_global(&p, true);
    else if (gt_accept_word(l, "pointer"))
      read_pointer(&p);
    else if (gt_accept_word(l, "printf"))
      gt_add_printf_format(module, gt_read_string(l, &module->arena));
    else if (gt_accept_word(l, "code_object"))
      gt_set_code_object_version(module, gt_read_at_most(l, UINT32_MAX));
    else if (!gt_accept_source_line(&p.sources))
      gt_syntax_error(l, "expected 'kernel', 'function', 'declare', 'data' or 'pointer'");
  }
  resolve_module(module, lanes);
  gt_arena_reset(&module->scratch);
}
