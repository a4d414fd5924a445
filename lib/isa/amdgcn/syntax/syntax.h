/* AMDGCN's instructions as text, in the notation of LLVM's assembler. */
#ifndef GPUTD_ISA_AMDGCN_SYNTAX_SYNTAX_H
#define GPUTD_ISA_AMDGCN_SYNTAX_SYNTAX_H

#include "isa/amdgcn/inst.h"
#include "mc/syntax.h"

/* `symbolic`, if not NULL, replaces a branch's target or the MOD_LITERAL operand. */
void gt_amdgcn_print(Text *out, const gputd_subtarget *st, const McInst *inst,
                     const char *symbolic);
void gt_amdgcn_print_pair(Text *out, const gputd_subtarget *st, const McInst *x, const McInst *y);
void gt_amdgcn_print_register(Text *out, const gputd_subtarget *st, unsigned reg, unsigned dwords);

/* One instruction, or a dual-issue pair, with its format chosen. */
typedef struct Statement {
  McInst insts[2];
  unsigned num_insts;
  Expression symbol; /* A branch's label, or the symbol in a MOD_LITERAL operand, if any. */
} Statement;

typedef struct StatementReader {
  const gputd_subtarget *st;
  Arena *arena;
  Reader *reader;
  NameMap mnemonics; /* The rows that were found for each. */
} StatementReader;

/* Reads a line that has no label and no comment, and that outlives `reader`. False, with a problem
 * in reader->reader, unless the chip can encode it. */
bool gt_amdgcn_read_statement(StatementReader *reader, const char *text, Statement *statement);

#endif
