#include "ir/assembly.h"
#include "ir/text/lexer.h"
#include "ir/text/locations.h"
#include "ir/text/syntax.h"
#include "ir/text/text.h"
#include "target/modes.h"

#include <inttypes.h>

static bool is_set(const Property *property, uint64_t value) {
  if (property->kind == PROPERTY_CHOICE)
    return value == property->limit;
  return property->kind == PROPERTY_FLAG ? value & property->limit : value;
}

static void print_property(Text *out, const Module *module, const void *record,
                           const Property *property) {
  if (property->kind == PROPERTY_STRING) {
    const char *text = *(const char *const *)((const char *)record + property->offset);
    if (text) {
      gt_text_format(out, " %s=", property->name);
      gt_print_string(out, text);
    }
    return;
  }
  uint64_t value = gt_read_property(record, property);
  if (!is_set(property, value))
    return;
  gt_text_format(out, " %s", property->name);
  if (property->kind == PROPERTY_WORD)
    gt_text_format(out, "=%s", property->words[value]);
  else if (property->kind == PROPERTY_OP)
    gt_text_format(out, "=%s", gt_op_name(module, (unsigned)value));
  else if (property->kind == PROPERTY_SIGNED)
    gt_text_format(out, "=%" PRId64, sign_extend(value, 8U * property->size));
  else if (property->kind == PROPERTY_NUMBER || property->kind == PROPERTY_LOG2)
    gt_text_format(out, "=%" PRIu64,
                   property->kind == PROPERTY_LOG2 ? UINT64_C(1) << value : value);
}

static void print_properties(Text *out, const Module *module, const void *record,
                             const Property *properties) {
  for (; properties->name; properties++)
    print_property(out, module, record, properties);
}

/* Operands */

static void print_register(Text *out, const Function *fn, unsigned reg, unsigned dwords) {
  const RegName *name = fn->module->target->ops->reg_names;
  while (name[1].text && reg - name->first >= name->count)
    name++;
  unsigned index = reg - name->first;
  if (dwords == 1)
    gt_text_format(out, "$%s%u", name->text, index);
  else
    gt_text_format(out, "$%s[%u:%u]", name->text, index, index + dwords - 1);
}

static void print_symbol(Text *out, const Module *module, Value reference) {
  if (relocation_of(reference))
    gt_text_format(out, "%s ", module->target->ops->relocation_names[relocation_of(reference) - 1]);
  gt_text_string(out, "@");
  gt_print_string(out, symbol_of(module, reference)->name);
}

static char type_letter(const Function *fn, const ValueInfo *info) {
  bool has_class = fn->form >= FORM_MACHINE || (fn->form == FORM_TEXT && info->rc != NO_CLASS);
  return has_class ? fn->classes[info->rc].letter : gt_uniformity_letters[info->uniformity];
}

static void print_constant(Text *out, const Function *fn, Operand operand) {
  enum { LARGEST_DECIMAL = 9999 };
  unsigned bits = bits_of(fn, operand.value);
  int64_t number =
      bits == 1 ? (int64_t)constant_value(fn, operand.value) : signed_value(fn, operand.value);
  if (is_undefined(operand.value))
    gt_text_string(out, "undef");
  else if (number >= -LARGEST_DECIMAL && number <= LARGEST_DECIMAL)
    gt_text_format(out, "%" PRId64, number);
  else
    gt_text_format(out, "0x%" PRIx64, constant_value(fn, operand.value));
  if (bits != 32)
    gt_text_format(out, ":%u", operand.dwords > 2 ? 32U * operand.dwords : bits);
}

static void print_variable(Text *out, const Function *fn, Operand operand, bool is_def) {
  const ValueInfo *info = info_of(fn, operand.value);
  gt_text_format(out, "%%%u", operand.value);
  if (is_def)
    gt_text_format(out, ":%c%u", type_letter(fn, info), info->bits);
  else if (operand.dwords == 1 && info->bits > 32)
    gt_text_format(out, "[%u]", operand.first);
  else if (operand.dwords && 32U * operand.dwords < info->bits)
    gt_text_format(out, "[%u:%u]", operand.first, operand.first + operand.dwords - 1U);
}

static void print_operand(Text *out, const Function *fn, Operand operand, bool is_def) {
  FOR_EACH_IN (const ModifierName, modifier, gt_modifier_names, NUM_MODIFIER_NAMES)
    if (operand.flags & modifier->number)
      gt_text_format(out, "%s ", modifier->text);
  if (is_symbol(operand.value))
    print_symbol(out, fn->module, operand.value);
  else if (is_constant(operand.value))
    print_constant(out, fn, operand);
  else if (operand.value)
    print_variable(out, fn, operand, is_def);
  else if (!operand.dwords)
    gt_text_string(out, "off");
  if (operand.flags & OPERAND_PLACED)
    print_register(out, fn, operand.reg, operand.dwords);
}

/* Functions */

static void print_parameter(Text *out, Parameter parameter) {
  if (parameter.passing == PASSED_AS_COPY)
    gt_text_format(out, "copy %u align %u", parameter.size, parameter.alignment);
  else
    gt_text_format(out, "%si%u", parameter.passing == PASSED_IN_SCALARS ? "scalar " : "",
                   parameter.bits);
}

static void print_type(Text *out, const Module *module, gputd_function_type index) {
  const FunctionType *type = type_at(module, index);
  gt_text_string(out, " (");
  for (uint32_t i = 0; i < type->parameters.count; i++) {
    gt_text_string(out, i ? ", " : "");
    print_parameter(out, type->parameters.items[i]);
  }
  gt_text_string(out, ")");
  for (uint32_t i = 0; i < type->result_bits.count; i++)
    gt_text_format(out, "%s i%u", i ? "," : " gives", type->result_bits.items[i]);
  print_properties(out, module, type, gt_type_properties);
}

static void print_assembly(Text *out, const InlineAssembly *assembly) {
  gt_text_string(out, " text=");
  gt_print_string(out, assembly->text);
  if (!assembly->constraints)
    return;
  gt_text_string(out, " constraints=");
  gt_print_string(out, assembly->constraints);
  for (uint32_t i = 0; i < assembly->operands.count; i++)
    gt_text_number(out, i ? "," : " bits=", assembly->operands.items[i].bits);
}

static void print_instruction(Text *out, const Function *fn, const Inst *inst) {
  gt_text_string(out, "  ");
  FOR_EACH_DEF (def, inst) {
    print_operand(out, fn, *def, true);
    gt_text_string(out, def + 1 == uses_of(inst) ? " = " : ", ");
  }
  gt_text_string(out, gt_op_name(fn->module, inst->op));
  FOR_EACH_USE (use, inst) {
    gt_text_string(out, use == uses_of(inst) ? " " : ", ");
    print_operand(out, fn, *use, false);
  }
  if (inst->op == OP_CALL && !is_symbol(use_of(inst, 0)))
    print_type(out, fn->module, inst->type);
  if (inst->flags & HAS_ASSEMBLY)
    print_assembly(out, inst->assembly);
  print_properties(out, fn->module, inst, gt_payload_properties(fn->module, inst));
  print_properties(out, fn->module, inst, gt_inst_properties);
  gt_print_location(out, &fn->module->sources, inst->location);
  gt_text_string(out, "\n");
}

static void print_successors(Text *out, const char *lead, const IndexList *succs) {
  for (uint32_t i = 0; i < succs->count; i++)
    gt_text_format(out, "%s %u", i ? "," : lead, succs->items[i]);
}

static void print_record(Text *out, const Function *fn, const char *lead, const void *record,
                         const Property *properties) {
  gt_text_string(out, lead);
  print_properties(out, fn->module, record, properties);
  gt_text_string(out, "\n");
}

void gt_print_function(Text *out, const Function *fn) {
  gt_text_string(out, fn->is_kernel ? "\nkernel " : "\nfunction ");
  gt_print_string(out, fn->code.info.name);
  if (!fn->is_kernel)
    print_type(out, fn->module, global_at(fn->module, fn->global)->type);
  print_properties(out, fn->module, fn, gt_kernel_properties);
  gt_print_location(out, &fn->module->sources, fn->code.opening);
  gt_text_string(out, "\n");
  for (uint32_t i = 0; fn->last_pass && i < fn->callees.count; i++) {
    gt_text_string(out, "callee ");
    print_symbol(out, fn->module, gt_global_reference(fn, fn->callees.items[i], 0));
    gt_text_string(out, "\n");
  }
  FOR_EACH_IN (const KernelArg, arg, fn->args.items, fn->args.count)
    print_record(out, fn, "argument", arg, gt_argument_properties);
  FOR_EACH_IN (const Variable, variable, fn->variables.items, fn->variables.count)
    print_record(out, fn, "reserve", variable, gt_variable_properties);
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    const Block *block = block_at(fn, b);
    gt_text_format(out, "block %u", b);
    print_successors(out, " to", &block->succs[LANE]);
    print_successors(out, " wave", &block->succs[WAVE]);
    gt_text_string(out, "\n");
    FOR_EACH_INST (inst, block->insts)
      print_instruction(out, fn, inst);
  }
  gt_text_string(out, "end");
  gt_print_location(out, &fn->module->sources, fn->code.closing);
  gt_text_string(out, "\n");
}

/* Modules */

static void print_global(Text *out, const Module *module, const Global *record) {
  const McGlobal *global = &record->data;
  gt_text_string(out, global->is_function ? "declare " : "data ");
  gt_print_string(out, global->name);
  if (global->is_function)
    print_type(out, module, record->type);
  print_properties(out, module, record, gt_global_properties);
  if (global->bytes && global->size) {
    gt_text_string(out, " bytes=");
    for (uint64_t i = 0; i < global->size; i++)
      gt_text_format(out, "%02x", ((const uint8_t *)global->bytes)[i]);
  }
  gt_text_string(out, "\n");
}

void gt_print_module(Text *out, const Module *module) {
  gt_text_format(out, "gputd-ir %d", IR_TEXT_VERSION);
  if (gt_has_modes(module->st)) {
    gt_text_string(out, " features=\"");
    gt_write_modes(out, module->st);
    gt_text_string(out, "\"");
  }
  gt_text_string(out, "\n");
  if (module->code_object_version != NEWEST_CODE_OBJECT)
    gt_text_format(out, "code_object %u\n", module->code_object_version);
  for (uint32_t i = 0; i < module->printf_formats.count; i++) {
    gt_text_string(out, "printf ");
    gt_print_string(out, module->printf_formats.items[i]);
    gt_text_string(out, "\n");
  }
  gt_print_sources(out, &module->sources);
  for (uint32_t i = 0; i < module->globals.count; i++)
    print_global(out, module, global_at(module, i));
  for (uint32_t i = 0; i < module->globals.count; i++) {
    const McGlobal *global = &module->globals.items[i].data;
    FOR_EACH_IN (const McPointer, pointer, global->pointers, global->num_pointers)
      gt_text_format(out, "pointer %u, %" PRIu64 " = %u, %" PRId64 "\n", i, pointer->offset,
                     pointer->global, pointer->addend);
  }
  for (uint32_t i = 0; i < module->functions.count; i++)
    gt_print_function(out, module->functions.items[i]);
  for (uint32_t i = 0; i < module->kernels.count; i++)
    gt_print_function(out, module->kernels.items[i]);
}
