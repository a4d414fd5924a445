/* The fields that td/amdgcn/syntax.def names. */
#ifndef GPUTD_ISA_AMDGCN_SYNTAX_FIELDS_H
#define GPUTD_ISA_AMDGCN_SYNTAX_FIELDS_H

#include "isa/amdgcn/encoding/format.h"
#include "isa/amdgcn/syntax/syntax.h"

/* What the text of an instruction has shown, beyond what goes into the McInst. */
typedef struct Seen {
  const char *defs[MAX_DEFS], *uses[MAX_USES]; /* Where each operand starts, or NULL. */
  Expression symbol;                           /* In a literal, or as a branch's target. */
  bool needs_long_form, has_dim, has_lds, has_dst_unused;
} Seen;

typedef struct SyntaxContext {
  const char *symbolic; /* Replaces a branch's target or the MOD_LITERAL operand, unless NULL. */
  bool is_in_pair;
  /* Two ways to read some instructions. */
  bool omits_vcc, has_result;
  Seen *seen;
} SyntaxContext;

static inline const SyntaxContext *syntax_context(const Walk *walk) {
  return walk->context;
}

static inline Seen *seen_by(const Walk *walk) {
  return syntax_context(walk)->seen;
}

/* X(name in a row, stem of its two functions, argument) */
#define OPERAND_FIELDS(X)                                                                          \
  X("d", alu_result, 0)                                                                            \
  X("s", alu_source, 0)                                                                            \
  X("i", scalar_immediate, 0)                                                                      \
  X("u", memory_use, 0)                                                                            \
  X("result", loaded, 0)                                                                           \
  X("data", data, 0)                                                                               \
  X("scalar_offset", scalar_offset, 0)                                                             \
  X("byte_offset", byte_offset, 0)                                                                 \
  X("buffer_offset", buffer_offset, 0)                                                             \
  X("coordinates", coordinates, 0)                                                                 \
  X("target", export_target, 0)
#define MODIFIER_FIELDS(X)                                                                         \
  X("bitop3", truth_table, 0)                                                                      \
  X("op_sel", op_sel, 0)                                                                           \
  X("byte_sel", byte_select, 0)                                                                    \
  X("index_key", index_key, 0)                                                                     \
  X("packed", packed, 0)                                                                           \
  X("clamp", flag, MC_CLAMP)                                                                       \
  X("omod", omod, 0)                                                                               \
  X("sdwa", sdwa, 0)                                                                               \
  X("dpp", dpp, 0)                                                                                 \
  X("offset", offset, 0)                                                                           \
  X("lds_offset", lds_offset, 0)                                                                   \
  X("policy", policy, 0)                                                                           \
  X("idxen", flag, MC_IDXEN)                                                                       \
  X("offen", flag, MC_OFFEN)                                                                       \
  X("addr64", flag, MC_ADDR64)                                                                     \
  X("gds", flag, MC_GDS)                                                                           \
  X("lds", lds_bit, 0)                                                                             \
  X("tfe", flag, MC_TFE)                                                                           \
  X("format", format, 0)                                                                           \
  X("scale_bytes", scale_bytes, 0)                                                                 \
  X("cbsz", byte, offsetof(McInst, matrix.cbsz))                                                   \
  X("abid", abid, offsetof(McInst, matrix.abid))                                                   \
  X("blgp", blgp, offsetof(McInst, matrix.blgp))                                                   \
  X("dmask", dmask, 0)                                                                             \
  X("dim", dim, 0)                                                                                 \
  X("unorm", unorm, MC_UNNORMALIZED)                                                               \
  X("da", layered, 0)                                                                              \
  X("r128", flag, MC_R128)                                                                         \
  X("a16", flag, MC_A16)                                                                           \
  X("lwe", flag, MC_LWE)                                                                           \
  X("d16", flag, MC_D16)                                                                           \
  X("high", high, 0)                                                                               \
  X("waits", waits, 0)                                                                             \
  X("done", flag, MC_DONE)                                                                         \
  X("compr", flag, MC_COMPRESSED)                                                                  \
  X("vm", flag, MC_VALID_MASK)                                                                     \
  X("row_en", flag, MC_ROW)

#define AS_DECLARATIONS(name, stem, argument)                                                      \
  void gt_print_##stem(Text *out, const Walk *walk, const McInst *inst);                           \
  bool gt_parse_##stem(const char **at, const Walk *walk, McInst *inst);
OPERAND_FIELDS(AS_DECLARATIONS)
MODIFIER_FIELDS(AS_DECLARATIONS) // NOLINT(readability-redundant-declaration)
#undef AS_DECLARATIONS

/* syntax.c */
extern const Notation gt_amdgcn_notation;

/* A row of td/amdgcn/names.def. */
typedef struct NumberName {
  char name[32];
  uint16_t number;
  uint8_t first, last; /* Encodings. */
  uint16_t needs;      /* A Feature, plus 1; or 0. */
  uint8_t operations;  /* That follow a message. */
} NumberName;

static inline bool name_applies(const gputd_subtarget *st, const NumberName *row) {
  return st->encoding >= row->first && st->encoding <= row->last &&
         (!row->needs || gt_has_feature(st, row->needs - 1));
}

/* registers.c */
bool gt_is_at_register(const char *at, const gputd_subtarget *st);
/* A register that has one name for any width gets `dwords`. */
bool gt_take_register(const char **at, const Walk *walk, unsigned dwords, McOperand *operand);

/* constants.c */
void gt_print_constant(Text *out, const gputd_subtarget *st, unsigned type, uint64_t value);
/* Between bars, it cannot have a binary operator. */
bool gt_take_constant(const char **at, const Walk *walk, unsigned type, bool is_between_bars,
                      McOperand *operand);

/* graphics.c: the operands of TYPE_CODE that have names. */
void gt_print_attribute(Text *out, unsigned source, uint64_t code);
bool gt_take_attribute(const char **at, const Walk *walk, McOperand *operand);

/* named_numbers.c */
void gt_print_named_number(Text *out, const Walk *walk, const McInst *inst);
bool gt_take_hardware_register(const char **at, const Walk *walk, uint32_t *imm);
bool gt_take_message(const char **at, const Walk *walk, uint32_t *imm);
/* Leaves `at` alone if no name is there. */
void gt_take_version(const char **at, const Walk *walk, uint32_t *imm);

/* swizzle.c */
void gt_print_swizzle(Text *out, unsigned pattern);
bool gt_take_swizzle(const char **at, const Walk *walk, uint32_t *pattern);

/* modifiers.c: lists such as "op_sel:[0,1,0]". Their numbers are packed from the lowest bits up. */
void gt_print_list(Text *out, const char *name, uint32_t packed, unsigned count, unsigned bits);
/* Reads what follows the colon. Returns how many numbers the list has, or 0 for a problem. */
unsigned gt_take_list(const char **at, const Walk *walk, unsigned most, unsigned bits,
                      uint32_t *packed);

/* "NAME:7", unless the number is 0. */
static inline void print_named(Text *out, const char *name, int32_t number) {
  if (number)
    gt_text_format(out, "%s:%d", name, number);
}

/* A name and then a mark, such as "offset:" or "abs(". */
static inline bool take_key(const char **at, const char *name, char mark) {
  const char *next = *at;
  if (!gt_take_name(&next, name) || !gt_take_mark(&next, mark))
    return false;
  *at = next;
  return true;
}

/* "NAME:7". True, with the number left alone, if the name is not there. */
static inline bool take_named(const char **at, const Walk *walk, const char *name, uint32_t most,
                              uint32_t *number) {
  return !take_key(at, name, ':') || gt_take_up_to(at, walk->reader, name, most, number);
}

/* One of `count` names, of which any may be NULL. `what` says what is wanted, in a problem. */
static inline bool take_one_of(const char **at, const Walk *walk, const char *what,
                               const char *const *names, unsigned count, unsigned *index) {
  for (*index = 0; *index < count; ++*index)
    if (names[*index] && gt_take_name(at, names[*index]))
      return true;
  return gt_reject(walk->reader, *at, "expected %s", what);
}

/* Separates the words of one field. `start` is where the field began. */
static inline void print_blank(Text *out, uint32_t start) {
  gt_text_string(out, out->length > start ? " " : "");
}

#endif
