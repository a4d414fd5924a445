/* Reads LLVM's constraints. Sources: the LangRef, and SITargetLowering::checkAsmConstraintVal. */
#include "backend/amdgcn/assembly/assembly.h"
#include "ir/build/building.h"

#include <ctype.h>
#include <stdlib.h>

enum {
  TAKES_ANY = 1 << 0,
  TAKES_INLINE_INTEGER = 1 << 1,
  TAKES_SIGNED_16 = 1 << 2,
  TAKES_SIGNED_32 = 1 << 3,
  TAKES_UNSIGNED_32 = 1 << 4,
  TAKES_INLINE = 1 << 5,
  TAKES_INLINE_HALVES = 1 << 6
};

static const struct {
  char code[4];
  uint8_t rc, constants;
} codes[] = {{"v", CLASS_VGPR, 0},
             {"^VA", CLASS_VGPR, 0},
             {"s", CLASS_SGPR, 0},
             {"r", CLASS_SGPR, 0},
             {"a", CLASS_AGPR, 0},
             {"i", NO_CLASS, TAKES_ANY},
             {"n", NO_CLASS, TAKES_ANY},
             {"I", NO_CLASS, TAKES_INLINE_INTEGER},
             {"J", NO_CLASS, TAKES_SIGNED_16},
             {"B", NO_CLASS, TAKES_SIGNED_32},
             {"C", NO_CLASS, TAKES_UNSIGNED_32 | TAKES_INLINE_INTEGER},
             {"A", NO_CLASS, TAKES_INLINE},
             {"^DA", NO_CLASS, TAKES_INLINE_HALVES},
             {"^DB", NO_CLASS, TAKES_ANY}};

/* Constants */

static bool is_inline_as(const Function *fn, unsigned type, uint64_t bits) {
  return gt_mc_immediate(fn->st, type, bits) == IMMEDIATE_INLINE;
}

bool gt_takes_constant(const Function *fn, const AssemblyOperand *operand, uint64_t bits) {
  int64_t number = sign_extend(bits, operand->bits);
  unsigned type = operand->bits > 32 ? TYPE_F64 : operand->bits > 16 ? TYPE_F32 : TYPE_F16;
  bool halves_are_inline =
      is_inline_as(fn, TYPE_F32, bits >> 32) && is_inline_as(fn, TYPE_F32, (uint32_t)bits);
  unsigned kinds = TAKES_ANY;
  kinds |= is_inline_as(fn, TYPE_B64, (uint64_t)number) && number == (int8_t)number
               ? TAKES_INLINE_INTEGER
               : 0;
  kinds |= number == (int16_t)number ? TAKES_SIGNED_16 : 0;
  kinds |= number == (int32_t)number ? TAKES_SIGNED_32 : 0;
  kinds |= bits <= UINT32_MAX ? TAKES_UNSIGNED_32 : 0;
  kinds |= is_inline_as(fn, type, bits) ? TAKES_INLINE : 0;
  kinds |=
      (operand->bits > 32 ? halves_are_inline : kinds & TAKES_INLINE) ? TAKES_INLINE_HALVES : 0;
  return kinds & operand->constants;
}

/* Registers by name */

/* "4}", "[4]}" or "[4:7]}". Absent unless all of them are below `limit`. */
static Operand read_numbers(const char *at, unsigned first_reg, unsigned limit, unsigned *count) {
  bool is_range = *at == '[';
  if (!isdigit((unsigned char)at[is_range]))
    return (Operand){0};
  char *end;
  unsigned long first = strtoul(at + is_range, &end, 10), last = first;
  if (is_range && *end == ':' && isdigit((unsigned char)end[1]))
    last = strtoul(end + 1, &end, 10);
  if (strncmp(end, is_range ? "]}" : "}", 1U + is_range) != 0 || last < first || last >= limit)
    return (Operand){0};
  *count = (unsigned)(last - first + 1);
  return physical(first_reg + (unsigned)first, 1);
}

/* `at` follows the brace. Gives the first register, which is absent if the chip has none such. */
static Operand read_name(const Function *fn, const char *at, unsigned *count) {
  static const struct {
    const char *text;
    uint16_t reg, count;
  } names[] = {{"vcc}", REG_VCC, 2},   {"vcc_lo}", REG_VCC, 1},   {"vcc_hi}", REG_VCC + 1, 1},
               {"exec}", REG_EXEC, 2}, {"exec_lo}", REG_EXEC, 1}, {"exec_hi}", REG_EXEC + 1, 1},
               {"m0}", REG_M0, 1},     {"scc}", REG_SCC, 1}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (strncmp(at, names[i].text, strlen(names[i].text)) == 0) {
      *count = names[i].count;
      return physical(names[i].reg, 1);
    }
  }
  unsigned flat_scratch = gt_mc_flat_scratch_reg(fn->st);
  for (RegClassId rc = 0; rc < MAX_REG_CLASSES; rc++) {
    unsigned limit = rc != CLASS_SGPR ? MAX_CLASS_REGS : flat_scratch ? flat_scratch : REG_VCC;
    if (fn->classes[rc].name && fn->classes[rc].letter == *at)
      return read_numbers(at + 1, first_reg(fn, rc), limit, count);
  }
  return (Operand){0};
}

/* As LLVM, it ignores a name that it does not know. */
static void read_clobber(const Function *fn, InlineAssembly *assembly, const char *name) {
  unsigned count = 0;
  unsigned reg = read_name(fn, name, &count).reg;
  assembly->clobbers_memory |= strncmp(name, "memory}", strlen("memory}")) == 0;
  for (unsigned done = 0; done < count; done += MAX_TUPLE_DWORDS)
    LIST_PUSH(&fn->module->arena, assembly->clobbers,
              physical(reg + done, MIN(count - done, MAX_TUPLE_DWORDS)));
}

/* Operands */

typedef struct ConstraintReader {
  const Function *fn;
  InlineAssembly *assembly;
  const char *start, *at, *end; /* Of one constraint. */
  unsigned index;
} ConstraintReader;

static _Noreturn void refuse(const ConstraintReader *r, const char *problem) {
  gt_fail_in(r->fn, GPUTD_ERROR_INVALID, "the constraint '%.*s' of its inline assembly %s",
             (int)MIN(r->end - r->start, 40), r->start, problem);
}

static AssemblyOperand *current(const ConstraintReader *r) {
  return &r->assembly->operands.items[r->index];
}

/* One register stands for as many as the operand needs, and a pair for its half in wave32. */
static void read_named(ConstraintReader *r) {
  AssemblyOperand *operand = current(r);
  unsigned count = 0, reg = read_name(r->fn, r->at + 1, &count).reg;
  if (!count)
    refuse(r, "names no register that an operand can have on this chip");
  operand->rc = (uint8_t)class_of_reg(reg);
  unsigned dwords = assembly_dwords(operand);
  unsigned end =
      operand->rc == CLASS_SGPR ? REG_VCC : first_reg(r->fn, operand->rc) + MAX_CLASS_REGS;
  if (is_special_reg(reg) ? dwords > count : (count > 1 && count != dwords) || reg + dwords > end)
    refuse(r, "does not have the size of its operand");
  operand->reg = (uint16_t)reg;
  operand->is_named = true;
  r->at = strchr(r->at, '}') + 1;
}

static void read_tie(ConstraintReader *r) {
  char *end;
  unsigned long index = strtoul(r->at, &end, 10);
  if (index >= r->assembly->num_results || r->index < r->assembly->num_results ||
      r->at != r->start || end != r->end)
    refuse(r, "ties no input to a result");
  AssemblyOperand *input = current(r), *result = &r->assembly->operands.items[index];
  if (result->partner || assembly_dwords(result) != assembly_dwords(input))
    refuse(r, "ties an input to a result that has another size, or another input");
  *input = (AssemblyOperand){.bits = input->bits,
                             .reg = result->reg,
                             .partner = (uint16_t)(index + 1),
                             .rc = result->rc,
                             .is_named = result->is_named};
  result->partner = (uint16_t)(r->index + 1);
  r->at = end;
}

/* Of several classes, the first counts. As in LLVM, an unknown code is no choice. */
static void read_code(ConstraintReader *r) {
  AssemblyOperand *operand = current(r);
  for (size_t i = 0; i < COUNT_OF(codes); i++) {
    if (strncmp(r->at, codes[i].code, strlen(codes[i].code)) != 0)
      continue;
    if (codes[i].rc != NO_CLASS && !r->fn->classes[codes[i].rc].name)
      refuse(r, "asks for registers that this chip lacks");
    operand->rc = operand->rc == NO_CLASS ? codes[i].rc : operand->rc;
    operand->constants |= codes[i].constants;
    r->at += strlen(codes[i].code);
    return;
  }
  r->at++;
}

/* Every result is kept apart from the inputs, so '&' asks for nothing more. */
static void read_operand(ConstraintReader *r) {
  InlineAssembly *assembly = r->assembly;
  bool is_result = *r->at == '=';
  if (r->index == assembly->operands.count || !current(r)->bits)
    refuse(r, "has no operand");
  if (is_result && assembly->num_results++ != r->index)
    refuse(r, "is a result that follows an input");
  current(r)->rc = NO_CLASS;
  while (r->at < r->end) {
    if (*r->at == '*')
      refuse(r, "is indirect, which is not supported");
    (*r->at == '{' ? read_named : isdigit((unsigned char)*r->at) ? read_tie : read_code)(r);
  }
  if (current(r)->rc == NO_CLASS && (is_result || !current(r)->constants))
    refuse(r, "is not supported: v, s, a, a register in braces, a tie and constants are");
  if (current(r)->is_named || current(r)->partner)
    current(r)->constants = 0;
}

static void check_overlaps(const ConstraintReader *r) {
  const AssemblyOperand *operand = current(r), *all = r->assembly->operands.items;
  unsigned first = r->index < r->assembly->num_results ? 0 : r->assembly->num_results;
  for (const AssemblyOperand *other = all + first; operand->is_named && other < operand; other++)
    if (other->is_named && overlaps(named_registers(other), named_registers(operand)))
      refuse(r, "names a register that another operand has");
}

void gt_read_constraints(Function *fn, InlineAssembly *assembly) {
  ConstraintReader r = {.fn = fn, .assembly = assembly};
  for (r.start = assembly->constraints; *r.start; r.start = r.end + (*r.end == ',')) {
    r.start += strspn(r.start, " ");
    r.at = r.start;
    r.end = r.start + strcspn(r.start, ",");
    if (strncmp(r.start, "~{", 2) == 0) {
      read_clobber(fn, assembly, r.start + 2);
      continue;
    }
    read_operand(&r);
    check_overlaps(&r);
    r.index++;
  }
  require(fn, r.index == assembly->operands.count,
          "its inline assembly has %u operands, and constraints for %u", assembly->operands.count,
          r.index);
  require(fn, assembly->clobbers.count <= NUM_REGS, "its inline assembly has too many clobbers");
}
