/* Cache policies: named bits, or a temporal hint and a scope. */
#include "isa/amdgcn/syntax/fields.h"

enum { NUM_CACHE_BITS = 4, NUM_HINTS = 8, LAST_USE_HINT = 3, NUM_SCOPES = 4 };

static const char *const scopes[NUM_SCOPES] = {"CU", "SE", "DEV", "SYS"};

static const char *cache_bit_name(const Walk *walk, unsigned bit) {
  return !bit && walk->row->unit == UNIT_SMEM ? "glc" : encoding_of(walk->st)->cache_bits[bit];
}

typedef struct TemporalHints {
  const char *prefix, *names[NUM_HINTS];
} TemporalHints;

static const TemporalHints *hints_of(const InstDesc *row) {
  static const TemporalHints loads = {"TH_LOAD_",
                                      {"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"}};
  static const TemporalHints stores = {
      "TH_STORE_", {"RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"}};
  static const TemporalHints atomics = {
      "TH_ATOMIC_", {"RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", NULL, "CASCADE_NT"}};
  return row->atomic ? &atomics : row->flags & INST_STORES ? &stores : &loads;
}

void gt_print_policy(Text *out, const Walk *walk, const McInst *inst) {
  unsigned hint = inst->flags / MC_GLC % NUM_HINTS, scope = inst->flags / MC_SCOPE_SE % NUM_SCOPES;
  bool has_bits = encoding_of(walk->st)->cache_bits[0];
  uint32_t start = out->length;
  for (unsigned i = 0; has_bits && i < NUM_CACHE_BITS; i++) {
    if (inst->flags & MC_GLC << i) {
      print_blank(out, start);
      gt_text_string(out, cache_bit_name(walk, i));
    }
  }
  if (!has_bits && hint) {
    const TemporalHints *hints = hints_of(walk->row);
    bool bypasses = !walk->row->atomic && hint == LAST_USE_HINT && scope == NUM_SCOPES - 1;
    gt_text_format(out, "th:%s%s", hints->prefix, bypasses ? "BYPASS" : hints->names[hint]);
  }
  if (scope) {
    print_blank(out, start);
    gt_text_format(out, "scope:SCOPE_%s", scopes[scope]);
  }
}

static bool take_hint(const char **at, const Walk *walk, unsigned *hint) {
  const TemporalHints *hints = hints_of(walk->row);
  if (gt_take_name(at, "TH_DEFAULT"))
    return true;
  if (!take(at, hints->prefix))
    return gt_reject(walk->reader, *at, "expected a hint that starts with %s", hints->prefix);
  bool is_atomic = walk->row->atomic;
  *hint = is_atomic ? 1 : LAST_USE_HINT;
  return gt_take_name(at, is_atomic ? "RT_RETURN" : "BYPASS") ||
         take_one_of(at, walk, "the name of a hint", hints->names, NUM_HINTS, hint);
}

bool gt_parse_policy(const char **at, const Walk *walk, McInst *inst) {
  if (encoding_of(walk->st)->cache_bits[0]) {
    Word whole = gt_peek_name(*at), name = whole;
    bool is_cleared = gt_strip_prefix(&name, "no");
    for (unsigned i = 0; i < NUM_CACHE_BITS; i++) {
      if (cache_bit_name(walk, i) && word_is(name, cache_bit_name(walk, i))) {
        inst->flags |= is_cleared ? 0 : MC_GLC << i;
        *at = word_end(whole);
      }
    }
    return true;
  }
  unsigned hint = 0, scope = 0;
  bool is_read = true;
  if (take_key(at, "th", ':'))
    is_read = take_hint(at, walk, &hint);
  else if (take_key(at, "scope", ':'))
    is_read = take(at, "SCOPE_")
                  ? take_one_of(at, walk, "CU, SE, DEV or SYS", scopes, NUM_SCOPES, &scope)
                  : gt_reject(walk->reader, *at, "expected a scope, such as SCOPE_DEV");
  inst->flags |= hint * MC_GLC | scope * MC_SCOPE_SE;
  return is_read;
}
