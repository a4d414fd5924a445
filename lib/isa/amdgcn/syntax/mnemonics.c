/* Finds the rows that a mnemonic names. */
#include "isa/amdgcn/syntax/statement.h"
#include "support/suggest.h"

#include "td/amdgcn/names.def"

enum { LONGEST_MNEMONIC = 63 };

/* As the map of mnemonics keeps them: 16 bits for each opcode. */
typedef uint64_t Candidates;

static Candidates spelled_in(const gputd_subtarget *st, const EncodingDesc *encoding,
                             const char *name) {
  Candidates found = 0;
  for (unsigned opcode = NUM_OPCODES - 1; opcode; opcode--)
    if (encoding->numbers[opcode].format && strcmp(encoding->spelling(opcode), name) == 0 &&
        (!st || gt_mc_has_opcode(st, opcode)))
      found = found << 16 | opcode;
  return found;
}

static Candidates find_rows(const gputd_subtarget *st, const char *name) {
  Candidates found = spelled_in(st, encoding_of(st), name);
  for (const NumberName *alias = aliases; *alias->name; alias++)
    if (!found && strcmp(alias->name, name) == 0 && name_applies(st, alias) &&
        gt_mc_has_opcode(st, alias->number))
      found = alias->number;
  for (const EncodingDesc *older = encoding_of(st); !found && older->takes_names_of;) {
    older = gt_encodings[older->takes_names_of];
    found = spelled_in(st, older, name);
  }
  return found;
}

static bool reject_unknown(const StatementReader *reader, const char *at, const char *name) {
  const gputd_subtarget *st = reader->st;
  for (unsigned encoding = 1; encoding < NUM_ENCODINGS; encoding++) {
    uint16_t opcode = (uint16_t)spelled_in(NULL, gt_encodings[encoding], name);
    if (opcode && gt_mc_has_opcode(st, opcode))
      return gt_reject(reader->reader, at, "%s is called %s on %s", name,
                       encoding_of(st)->spelling(opcode), st->name);
    if (opcode)
      return gt_reject(reader->reader, at, "%s is not an instruction of %s", name, st->name);
  }
  Suggestion suggestion = {.typed = name};
  for (unsigned opcode = 1; opcode < NUM_OPCODES; opcode++)
    if (gt_mc_has_opcode(st, opcode))
      gt_suggest_offer(&suggestion, encoding_of(st)->spelling(opcode));
  return gt_reject(reader->reader, at, "unknown instruction '%s'%s", name,
                   gt_suggest_hint(&suggestion));
}

/* Leaves the name of the row in `name`, in lower case. */
static void take_apart(Mnemonic *mnemonic, char name[LONGEST_MNEMONIC + 1]) {
  Word word = {name, MIN(mnemonic->text.length, LONGEST_MNEMONIC)};
  for (size_t i = 0; i < word.length; i++) {
    char c = mnemonic->text.start[i];
    name[i] = (char)(c >= 'A' && c <= 'Z' ? c | ' ' : c);
  }
  mnemonic->asks = gt_strip_suffix(&word, "_dpp")    ? ASKS_DPP
                   : gt_strip_suffix(&word, "_sdwa") ? ASKS_SDWA
                   : gt_strip_suffix(&word, "_e32")  ? ASKS_SHORT
                                                     : 0;
  if (!(mnemonic->asks & ~(unsigned)ASKS_DPP) && gt_strip_suffix(&word, "_e64"))
    mnemonic->asks |= ASKS_LONG;
  name[word.length] = '\0';
  mnemonic->is_in_pair = gt_strip_prefix(&word, "v_dual_");
  if (mnemonic->is_in_pair)
    memmove(name + strlen("v_"), word.start, word.length + 1);
}

bool gt_find_mnemonic(StatementReader *reader, const char *at, Mnemonic *mnemonic) {
  *mnemonic = (Mnemonic){.text = gt_peek_name(at)};
  if (!mnemonic->text.length)
    return gt_reject(reader->reader, at, "expected an instruction");
  char name[LONGEST_MNEMONIC + 1];
  take_apart(mnemonic, name);
  int64_t *known = gt_name_add(reader->arena, &reader->mnemonics, mnemonic->text);
  if (!*known)
    *known = (int64_t)find_rows(reader->st, name);
  for (unsigned i = 0; i < MAX_CANDIDATES; i++)
    mnemonic->opcodes[i] = (uint16_t)((Candidates)*known >> 16 * i);
  return *known || reject_unknown(reader, at, name);
}
