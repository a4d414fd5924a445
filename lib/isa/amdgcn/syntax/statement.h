/* The steps from a statement's text to its instruction. */
#ifndef GPUTD_ISA_AMDGCN_SYNTAX_STATEMENT_H
#define GPUTD_ISA_AMDGCN_SYNTAX_STATEMENT_H

#include "isa/amdgcn/syntax/fields.h"

/* What a mnemonic's suffixes ask for. */
enum { ASKS_SHORT = 1, ASKS_LONG = 2, ASKS_SDWA = 4, ASKS_DPP = 8 };
enum { MAX_CANDIDATES = 4 };

typedef struct Mnemonic {
  Word text;
  unsigned asks;
  bool is_in_pair;
  uint16_t opcodes[MAX_CANDIDATES]; /* The rows that are spelled so, and then zeros. */
} Mnemonic;

/* mnemonics.c */
bool gt_find_mnemonic(StatementReader *reader, const char *at, Mnemonic *mnemonic);

/* An instruction as its text gives it: with no format, and without what is implicit. */
typedef struct Written {
  const gputd_subtarget *st;
  McInst inst;
  unsigned asks;
} Written;

/* statement.c */
/* False if the chip cannot encode it. */
bool gt_complete_inst(const Written *written, McInst *inst);

/* explain.c */
/* Gives the reader the reason why it cannot be completed, in place of any other problem. */
void gt_explain(Reader *reader, const Mnemonic *mnemonic, const Written *written, const Seen *seen);

#endif
