/* The printer and the parser of every family's instructions. Both walk a row's syntax, and hand
 * each field to the family's notation, as LLVM does with an AsmString and its operand classes. */
#ifndef GPUTD_MC_SYNTAX_H
#define GPUTD_MC_SYNTAX_H

#include "mc/inst.h"
#include "mc/reader.h"
#include "support/text.h"

typedef struct SyntaxField SyntaxField;

/* Where a walk has come to. */
typedef struct Walk {
  const gputd_subtarget *st;
  const void *context; /* The notation's own. */
  Reader *reader;      /* Only for gt_mc_read_operands. */
  const InstDesc *row;
  const SyntaxField *field;
  unsigned index;        /* The digit after the field's name, or 0. */
  const char *following; /* The rest of the row's syntax. */
} Walk;

struct SyntaxField {
  const char *name;
  /* Prints nothing if the instruction lacks the field. */
  void (*print)(Text *out, const Walk *walk, const McInst *inst);
  /* Returns true without moving on if the field may be left out, and is. */
  bool (*parse)(const char **at, const Walk *walk, McInst *inst);
  unsigned argument; /* Lets several fields share their functions. */
};

/* How well a row suits a text that is spelled like it, as a score. */
typedef enum { FIT_NONE = 0, FIT_OTHER_CHIP = 1, FIT_BAD_OPERANDS = 2, FIT_PERFECT = 3 } Fit;

typedef struct Notation {
  const SyntaxField *fields; /* The last has no name. */
  /* For gt_mc_read_operands. This field and the later ones follow the operands, and their `parse`
   * takes one word at a time. */
  const SyntaxField *first_modifier;
  /* These two are for gt_mc_parse.
   * Prepares the instruction whose opcode is set. False if the row is not to be tried. */
  bool (*start)(const Walk *walk, McInst *inst);
  /* Adds what the text leaves implicit. */
  Fit (*finish)(const Walk *walk, McInst *inst);
} Notation;

typedef struct InstSet {
  const InstDesc *rows;
  uint32_t num_rows;
  const Notation *notation;
} InstSet;

/* With no tab and no line end. Of `walk`, these take the subtarget and the context. */
void gt_mc_print(Text *out, const InstSet *set, Walk walk, const McInst *inst);
/* Several rows may be spelled alike, so this takes the first that fits best. */
Fit gt_mc_parse(const char *text, const InstSet *set, Walk walk, McInst *inst);

/* Reads what follows the mnemonic of walk.row as people write it: commas are optional, and the
 * modifiers come in any order. A problem goes to walk.reader. */
bool gt_mc_read_operands(const char *at, const Notation *notation, Walk walk, McInst *inst);

/* For notations. Each reads a text that ends in a NUL, and moves on only if it returns true. */

static inline bool take(const char **at, const char *text) {
  size_t length = strlen(text);
  if (strncmp(*at, text, length) != 0)
    return false;
  *at += length;
  return true;
}

/* Takes `word` only if no letter, digit or underscore follows it. */
bool gt_take_word(const char **at, const char *word);
/* One of `count` words, of which any may be NULL. */
bool gt_take_choice(const char **at, const char *const *words, unsigned count, unsigned *index);
/* Decimal, or hexadecimal after "0x". */
bool gt_take_unsigned(const char **at, uint64_t most, uint64_t *number);
bool gt_take_number(const char **at, uint32_t most, uint32_t *number);
bool gt_take_signed(const char **at, int32_t *number);

static inline void skip_blanks(const char **at) {
  while (**at == ' ' || **at == '\t')
    ++*at;
}

#endif
