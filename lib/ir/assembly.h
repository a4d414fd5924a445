/* Inline assembly: text in the target's own notation, and LLVM's constraints on its operands. */
#ifndef GPUTD_IR_ASSEMBLY_H
#define GPUTD_IR_ASSEMBLY_H

#include "ir/ir.h"

enum { MAX_ASSEMBLY_OPERANDS = 512, MAX_ASSEMBLY_BYTES = 1 << 22 };

typedef struct AssemblyOperand {
  uint16_t bits;
  uint16_t reg;       /* If it is named. */
  uint16_t partner;   /* Of a result and the input that is tied to it: the other's index plus 1. */
  uint16_t constants; /* The kinds that it takes as text, in the target's numbering. */
  uint8_t rc;         /* NO_CLASS if it takes only constants. */
  bool is_named;
} AssemblyOperand;

/* In generic code, its instruction has a value for each dword of an operand. In machine code, it
 * has one for each operand. Once it is assembled, each instruction that came of it has a line. */
struct InlineAssembly {
  const char *text;
  const char *constraints;        /* NULL for a line. */
  LIST(AssemblyOperand) operands; /* The results come first. */
  /* What the target reads from those. */
  unsigned num_results;
  LIST(Operand) clobbers;
  bool clobbers_memory;
  McInst *line;
};

static inline unsigned assembly_dwords(const AssemblyOperand *operand) {
  return (operand->bits + 31U) / 32;
}

/* Of the operands from `first` up to `end`. */
static inline unsigned count_assembly_dwords(const InlineAssembly *assembly, unsigned first,
                                             unsigned end) {
  unsigned dwords = 0;
  for (unsigned i = first; i < end; i++)
    dwords += assembly_dwords(&assembly->operands.items[i]);
  return dwords;
}

/* Has the target fill in the rest of it, or fails. */
static inline void read_assembly(Function *fn, InlineAssembly *assembly) {
  if (!fn->module->target->read_assembly)
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "inline assembly is not supported on this target");
  if (assembly->operands.count > MAX_ASSEMBLY_OPERANDS ||
      strlen(assembly->text) > MAX_ASSEMBLY_BYTES)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "inline assembly can have %d operands and %d bytes of text",
               MAX_ASSEMBLY_OPERANDS, MAX_ASSEMBLY_BYTES);
  fn->module->target->read_assembly(fn, assembly);
}

#endif
