/* The part of an assembler that knows no instruction: comments, labels, constants, conditions,
 * repetitions and macros. */
#ifndef GPUTD_MC_SOURCE_H
#define GPUTD_MC_SOURCE_H

#include "mc/reader.h"

/* The bytes include each repetition and each use of a macro. */
enum { MAX_SOURCE_BYTES = 4 << 20, MAX_SOURCE_NESTING = 64 };

typedef struct SourceLine {
  const char *text; /* Comments have become blanks. */
  uint32_t number;  /* From 1. In a macro, it is that of the definition's line. */
} SourceLine;

typedef struct Macro Macro;
typedef struct AsmSource AsmSource;

/* The caller fills in the first three, and zeros the rest. */
struct AsmSource {
  Arena *arena;
  /* Each returns false once it has given `reader` a problem in the current line. */
  bool (*define_label)(AsmSource *source, Word name);
  bool (*run_statement)(AsmSource *source, const char *text);

  Reader reader;
  SourceLine line; /* The current one. */
  LIST(Macro *) macros;
  NameMap macro_numbers; /* Each plus 1, and 0 once it is purged. */
  NameMap labels;        /* For define_label to keep. */
  size_t bytes_read;
  uint32_t depth, macro_depth, num_expansions;
  bool leaves_macro;
};

/* False if there is a problem, in source->line. */
bool gt_run_source(AsmSource *source, const char *text, size_t size);

/* macros.c */
typedef struct Parameter {
  Word name, value;
  bool is_required, takes_the_rest;
} Parameter;

typedef struct Lines {
  const SourceLine *first, *end;
} Lines;

struct Macro {
  LIST(Parameter) parameters; /* With their default values. */
  Lines body;
};

/* Arguments end at commas, and at blanks that have no operator beside them. */
Word gt_take_argument(const char **at);
bool gt_read_parameters(AsmSource *source, const char *at, Macro *macro);
/* Returns the parameters with the values of a use of the macro, or NULL. */
Parameter *gt_bind_arguments(AsmSource *source, const char *at, const Macro *macro);
/* A copy of the lines, with a value for each "\name". False if that is beyond the limit. */
bool gt_substitute(AsmSource *source, Lines body, const Parameter *parameters, uint32_t count,
                   Lines *expanded);
/* Counts text against MAX_SOURCE_BYTES. */
bool gt_charge(AsmSource *source, uint64_t bytes);

#endif
