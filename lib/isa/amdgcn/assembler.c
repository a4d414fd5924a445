/* Collects the instructions of a text, and resolves its branches. */
#include "isa/amdgcn/assembler.h"

#include "isa/amdgcn/encoding/decode.h"
#include "isa/amdgcn/syntax/syntax.h"
#include "mc/source.h"
#include "target/subtarget.h"

typedef struct Place {
  SourceLine line;
  const char *at;
} Place;

typedef struct Branch {
  uint32_t inst;
  Word label; /* If it has none, its imm is a distance in dwords. */
  Place place;
} Branch;

typedef struct Assembler {
  AsmSource source;
  StatementReader statements;
  LIST(McInst) insts;
  IndexList starts; /* The dword at which each instruction was written. */
  uint32_t dwords;
  LIST(Branch) branches;
  LIST(AsmReference) references;
  LIST(Place) reference_places;
  NameMap label_counts; /* How often each numbered label has been defined. */
  Text data;            /* Bytes that are yet to be decoded. */
  Place data_place;
  const Decoder *decoder;
} Assembler;

static Place here(const Assembler *a, const char *at) {
  skip_blanks(&at);
  return (Place){a->source.line, at};
}

/* Makes a problem that was found later one of an earlier line. */
static Reader *reader_at(Assembler *a, Place place) {
  a->source.line = place.line;
  a->source.reader.problem_at = NULL;
  return &a->source.reader;
}

static uint32_t column_of(Place place) {
  return (uint32_t)(place.at - place.line.text) + 1;
}

/* Instructions */

static bool add_insts(Assembler *a, const McInst *insts, unsigned count, unsigned dwords,
                      Word label, Place place) {
  Arena *arena = a->source.arena;
  if (a->insts.count + count > MAX_ASSEMBLED_INSTS)
    return gt_reject(reader_at(a, place), place.at, "the text has more than %d instructions",
                     MAX_ASSEMBLED_INSTS);
  if (desc_of(insts)->flags & INST_HAS_TARGET)
    LIST_PUSH(arena, a->branches, (Branch){a->insts.count, label, place});
  for (unsigned i = 0; i < count; i++) {
    LIST_PUSH(arena, a->insts, insts[i]);
    LIST_LAST(a->insts).line = place.line.number;
    LIST_LAST(a->insts).issues_with_next = i + 1 < count;
    LIST_PUSH(arena, a->starts, a->dwords);
  }
  a->dwords += dwords;
  return true;
}

/* Data can only be instructions, since the compiler must know what each does. */
static bool decode_data(Assembler *a) {
  const gputd_subtarget *st = a->statements.st;
  Place place = a->data_place;
  if (a->data.length && !a->decoder)
    a->decoder = gt_mc_create_decoder(a->source.arena, st);
  for (uint32_t done = 0; done < a->data.length;) {
    DecodedInst decoded;
    DecodeResult result = gt_mc_decode(a->decoder, (const uint8_t *)a->data.data + done,
                                       a->data.length - done, &decoded);
    if (result != DECODE_OK)
      return gt_reject(
          reader_at(a, place), place.at, "from its byte %u, this data is %s of %s", done,
          result == DECODE_TRUNCATED ? "only a part of an instruction" : "no instruction",
          st->name);
    if (!add_insts(a, decoded.insts, decoded.num_insts, decoded.dwords, (Word){0}, place))
      return false;
    done += 4U * decoded.dwords;
  }
  a->data.length = 0;
  return true;
}

/* The definitions of a numbered label get the names "1:0", "1:1" and so on. */
static Word numbered_label(Assembler *a, Word digits, int64_t index) {
  Text name = {.arena = a->source.arena};
  gt_text_format(&name, "%.*s:%lld", WORD_ARGUMENTS(digits), (long long)index);
  return (Word){name.data, name.length};
}

static bool is_numbered(Word name) {
  return name.length && *name.start >= '0' && *name.start <= '9';
}

static Word label_for(Assembler *a, Word name) {
  if (!is_numbered(name))
    return name;
  bool is_backwards = name.start[--name.length] == 'b';
  const int64_t *count = gt_name_find(&a->label_counts, name);
  return numbered_label(a, name, (count ? *count : 0) - is_backwards);
}

static bool add_reference(Assembler *a, const Expression *symbol) {
#define AS_SPECIFIER(name, text) text,
  static const char specifiers[][16] = {ASM_RELOCATIONS(AS_SPECIFIER)};
  Arena *arena = a->source.arena;
  Place place = here(a, symbol->symbol.start);
  AsmRelocation relocation = ASM_PLAIN;
  while (symbol->specifier.length && !word_is(symbol->specifier, specifiers[relocation]))
    if (++relocation == NUM_ASM_RELOCATIONS)
      return gt_reject(&a->source.reader, symbol->specifier.start,
                       "'%.*s' is no relocation of a literal", WORD_ARGUMENTS(symbol->specifier));
  LIST_PUSH(arena, a->references,
            (AsmReference){a->insts.count,
                           gt_arena_string(arena, symbol->symbol.start, symbol->symbol.length),
                           relocation, symbol->integer, place.line.number, column_of(place)});
  LIST_PUSH(arena, a->reference_places, place);
  return true;
}

static bool run_instruction(Assembler *a, const char *text) {
  const gputd_subtarget *st = a->statements.st;
  Statement statement;
  if (!decode_data(a) || !gt_amdgcn_read_statement(&a->statements, text, &statement))
    return false;
  const McInst *insts = statement.insts;
  Word name = statement.symbol.symbol;
  bool is_branch = desc_of(insts)->flags & INST_HAS_TARGET;
  if (name.length && !is_branch && !add_reference(a, &statement.symbol))
    return false;
  uint32_t words[MAX_INST_DWORDS];
  unsigned dwords = statement.num_insts == 2 ? gt_mc_encode_pair(st, &insts[0], &insts[1], words)
                                             : gt_mc_encode(st, insts, words);
  return add_insts(a, insts, statement.num_insts, dwords, label_for(a, name),
                   here(a, name.length ? name.start : text));
}

/* Directives */

static bool run_data(Assembler *a, Word name, unsigned bytes) {
  Reader *reader = &a->source.reader;
  const char *at = word_end(name);
  if (!a->data.length)
    a->data_place = here(a, name.start);
  int64_t most = bytes < 8 ? (int64_t)low_mask(8 * bytes) : INT64_MAX;
  do {
    int64_t value;
    if (!gt_take_integer(&at, reader, "this value", bytes < 8 ? -most / 2 - 1 : INT64_MIN, most,
                         &value))
      return false;
    for (unsigned i = 0; i < bytes; i++)
      gt_text_bytes(&a->data, &(uint8_t){(uint8_t)((uint64_t)value >> 8 * i)}, 1);
  } while (gt_take_mark(&at, ','));
  return !*gt_peek_name(at).start || gt_expect_mark(&at, reader, ',');
}

static bool run_directive(Assembler *a, Word name) {
  static const struct {
    char name[7];
    uint8_t bytes;
  } data[] = {{".byte", 1}, {".short", 2}, {".2byte", 2}, {".long", 4},
              {".int", 4},  {".4byte", 4}, {".quad", 8},  {".8byte", 8}};
  for (size_t i = 0; i < COUNT_OF(data); i++)
    if (word_is(name, data[i].name))
      return run_data(a, name, data[i].bytes);
  const char *at = word_end(name);
  uint32_t amount;
  /* Alignment changes no result, and the instructions will move anyway. */
  if (word_is(name, ".p2align") || word_is(name, ".balign") || word_is(name, ".align"))
    return gt_take_up_to(&at, &a->source.reader, "the alignment", UINT16_MAX + 1, &amount);
  return word_is(name, ".text") ||
         gt_reject(&a->source.reader, name.start, "the directive %.*s is not supported",
                   WORD_ARGUMENTS(name));
}

static bool run_statement(AsmSource *source, const char *text) {
  Assembler *a = (Assembler *)source;
  return *text == '.' ? run_directive(a, gt_peek_name(text)) : run_instruction(a, text);
}

static bool define_label(AsmSource *source, Word name) {
  Assembler *a = (Assembler *)source;
  if (!decode_data(a))
    return false;
  if (is_numbered(name))
    name = numbered_label(a, name, (*gt_name_add(source->arena, &a->label_counts, name))++);
  else if (gt_name_find(&source->labels, name) || gt_name_find(&source->reader.constants, name))
    return gt_reject(&source->reader, name.start, "'%.*s' is already defined",
                     WORD_ARGUMENTS(name));
  *gt_name_add(source->arena, &source->labels, name) = a->insts.count;
  return true;
}

/* At the end */

static bool resolve_distance(Assembler *a, const Branch *branch) {
  McInst *inst = &a->insts.items[branch->inst];
  int64_t wanted = (int64_t)a->starts.items[branch->inst + 1] + inst->imm;
  uint32_t low = 0, high = a->insts.count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (a->starts.items[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  inst->imm = (int32_t)low;
  return a->starts.items[low] == wanted ||
         gt_reject(reader_at(a, branch->place), branch->place.at,
                   "this branch leaves the text, or lands inside an instruction");
}

static bool resolve_branch(Assembler *a, const Branch *branch) {
  if (!branch->label.length)
    return resolve_distance(a, branch);
  const int64_t *target = gt_name_find(&a->source.labels, branch->label);
  if (!target)
    return gt_reject(reader_at(a, branch->place), branch->place.at,
                     "the label '%.*s' is not defined in this text",
                     WORD_ARGUMENTS(gt_peek_name(branch->place.at)));
  a->insts.items[branch->inst].imm = (int32_t)*target;
  return true;
}

/* Instructions will move, so only a branch can name a label. */
static bool check_reference(Assembler *a, Place place) {
  Word name = gt_peek_name(place.at);
  if (gt_name_find(&a->source.reader.constants, name))
    return gt_reject(reader_at(a, place), place.at, "'%.*s' must be set before it is used",
                     WORD_ARGUMENTS(name));
  bool is_label = is_numbered(name) || word_is(name, ".") || gt_name_find(&a->source.labels, name);
  return !is_label || gt_reject(reader_at(a, place), place.at, "only a branch can name a label");
}

static bool finish(Assembler *a) {
  if (!decode_data(a))
    return false;
  LIST_PUSH(a->source.arena, a->starts, a->dwords);
  for (uint32_t i = 0; i < a->branches.count; i++)
    if (!resolve_branch(a, &a->branches.items[i]))
      return false;
  for (uint32_t i = 0; i < a->references.count; i++)
    if (!check_reference(a, a->reference_places.items[i]))
      return false;
  return true;
}

bool gt_amdgcn_assemble(Arena *arena, const gputd_subtarget *st, const char *text, size_t size,
                        Assembly *assembly) {
  Assembler a = {
      .source = {.arena = arena, .define_label = define_label, .run_statement = run_statement},
      .data = {.arena = arena}};
  const Reader *reader = &a.source.reader;
  a.statements = (StatementReader){.st = st, .arena = arena, .reader = &a.source.reader};
  if (gt_run_source(&a.source, text, size) && finish(&a)) {
    *assembly = (Assembly){.insts = a.insts.items,
                           .num_insts = a.insts.count,
                           .references = a.references.items,
                           .num_references = a.references.count};
    return true;
  }
  *assembly =
      (Assembly){.problem = gt_arena_string(arena, reader->problem, strlen(reader->problem)),
                 .line = a.source.line.number,
                 .column = column_of((Place){a.source.line, reader->problem_at})};
  return false;
}
