#include "support/suggest.h"

#include "support/util.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 71 };

static int folded(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Edits that turn `a` into `b`, ignoring case. Swapping two neighbours is one edit. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  unsigned rows[3][LONGEST_NAME + 1] = {{0}};
  for (size_t j = 0; j <= b_length; j++)
    rows[0][j] = (unsigned)j;
  for (size_t i = 1; i <= a_length; i++) {
    unsigned *row = rows[i % 3];
    const unsigned *above = rows[(i + 2) % 3];
    const unsigned *two_above = rows[(i + 1) % 3];
    row[0] = (unsigned)i;
    for (size_t j = 1; j <= b_length; j++) {
      unsigned replace = above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
      row[j] = MIN(replace, MIN(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = MIN(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a_length % 3][b_length];
}

static unsigned common_prefix(const char *a, const char *b) {
  unsigned length = 0;
  while (a[length] && folded(a[length]) == folded(b[length]))
    length++;
  return length;
}

static bool starts_swapped(const char *a, const char *b) {
  return a[0] && b[0] && a[0] == b[1] && a[1] == b[0];
}

void gt_suggest_offer(Suggestion *suggestion, const char *name) {
  size_t typed_length = strlen(suggestion->typed);
  size_t name_length = strlen(name);
  if (typed_length > LONGEST_NAME || name_length > LONGEST_NAME)
    return;
  unsigned edits = edit_distance(suggestion->typed, typed_length, name, name_length);
  bool near = edits <= MAX(typed_length, name_length) / 3;
  /* Among equals, the one that differs latest is nearest: gfx942 to "gfx940", not gfx900. After
   * that, a swap of neighbours is likelier than a wrong character. */
  unsigned prefix = common_prefix(suggestion->typed, name);
  bool is_swap = starts_swapped(suggestion->typed + prefix, name + prefix);
  unsigned distance = 2 * ((edits + 1) * LONGEST_NAME - prefix) - is_swap;
  if (near && (!suggestion->best || distance < suggestion->distance)) {
    suggestion->best = name;
    suggestion->distance = distance;
  }
}

const char *gt_suggest_hint(Suggestion *suggestion) {
  if (!suggestion->best)
    return "";
  snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s'?", suggestion->best);
  return suggestion->hint;
}
