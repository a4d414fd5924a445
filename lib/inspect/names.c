/* Makes the names in a file fit to show. */
#include "inspect/artifact.h"

#include <libiberty/demangle.h>

/* The demangler's stack grows with the name, and its output can double with every few bytes. */
enum { MAX_MANGLED_BYTES = 8 << 10, MAX_DEMANGLED_BYTES = 256 << 10 };

/* The length of the character at `text`, or 0 if it is malformed or a control. */
static size_t printable_length(const unsigned char *text, size_t left) {
  static const uint32_t least[] = {0, ' ', 0xa0, 0x800, 0x10000};
  size_t length = 8 - bit_length(~text[0] & 0xffU);
  if (length == 0)
    return text[0] >= ' ' && text[0] != 0x7f;
  if (length == 1 || length > 4 || length > left)
    return 0;
  uint32_t code = text[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if (text[i] >> 6 != 2)
      return 0;
    code = code << 6 | (text[i] & 0x3fU);
  }
  bool is_character = code <= 0x10ffff && code >> 11 != 0xd800 >> 11 && code >> 1 != 0xfffe >> 1;
  return is_character && code >= least[length] ? length : 0;
}

char *gt_printable(Arena *arena, const char *text, size_t length) {
  char *copy = gt_arena_string(arena, text, length);
  for (size_t i = 0; i < length;) {
    size_t bytes = printable_length((const unsigned char *)copy + i, length - i);
    if (bytes == 0)
      copy[i] = '?';
    i += MAX(bytes, 1);
  }
  return copy;
}

typedef struct Demangling {
  Text text;
  jmp_buf too_long;
} Demangling;

static void add_piece(const char *piece, size_t length, void *context) {
  Demangling *demangling = context;
  if (demangling->text.length + length > MAX_DEMANGLED_BYTES)
    longjmp(demangling->too_long, 1);
  gt_text_bytes(&demangling->text, piece, length);
}

/* This form of the demangler allocates nothing, so leaving it by longjmp is safe. */
static bool demangle(Demangling *demangling, const char *name) {
  if (setjmp(demangling->too_long))
    return false;
  return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                    add_piece, demangling) != 0;
}

const char *gt_demangle(Arena *arena, const char *name) {
  Demangling demangling = {.text = {.arena = arena}};
  if (strncmp(name, "_Z", 2) != 0 || strlen(name) > MAX_MANGLED_BYTES ||
      !demangle(&demangling, name) || demangling.text.length == 0)
    return name;
  /* A length in the name may have split a character. */
  return gt_printable(arena, demangling.text.data, demangling.text.length);
}
