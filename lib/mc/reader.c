/* Words, the map of names, and problems. */
#include "mc/reader.h"

#include "mc/syntax.h"

#include <stdio.h>

bool gt_strip_prefix(Word *word, const char *prefix) {
  size_t length = strlen(prefix);
  if (word->length < length || memcmp(word->start, prefix, length) != 0)
    return false;
  *word = (Word){word->start + length, word->length - length};
  return true;
}

bool gt_strip_suffix(Word *word, const char *suffix) {
  size_t length = strlen(suffix);
  if (word->length < length || memcmp(word_end(*word) - length, suffix, length) != 0)
    return false;
  word->length -= length;
  return true;
}

typedef struct NameEntry {
  Word name;
  int64_t number;
} NameEntry;

/* The name's entry, or the empty one where it belongs. */
static NameEntry *entry_for(const NameMap *map, Word name) {
  uint32_t hash = 0;
  for (size_t i = 0; i < name.length; i++)
    hash = (hash ^ (unsigned char)name.start[i]) * 0x01000193;
  for (uint32_t slot = hash ^ hash >> 15;; slot++) {
    NameEntry *entry = &map->entries[slot & (map->capacity - 1)];
    if (!entry->name.start || words_equal(entry->name, name))
      return entry;
  }
}

int64_t *gt_name_find(const NameMap *map, Word name) {
  NameEntry *entry = map->count ? entry_for(map, name) : NULL;
  return entry && entry->name.start ? &entry->number : NULL;
}

int64_t *gt_name_add(Arena *arena, NameMap *map, Word name) {
  if (2 * map->count >= map->capacity) {
    NameMap old = *map;
    map->capacity = MAX(2 * old.capacity, 8);
    map->entries = NEW_ARRAY(arena, NameEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
      if (old.entries[i].name.start)
        *entry_for(map, old.entries[i].name) = old.entries[i];
  }
  NameEntry *entry = entry_for(map, name);
  if (!entry->name.start) {
    entry->name = name;
    map->count++;
  }
  return &entry->number;
}

bool gt_reject(Reader *reader, const char *at, const char *format, ...) {
  skip_blanks(&at);
  if (reader->problem_at && reader->problem_at >= at)
    return false;
  reader->problem_at = at;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reader->problem, sizeof reader->problem, format, arguments);
  va_end(arguments);
  return false;
}

Word gt_peek_name(const char *at) {
  skip_blanks(&at);
  size_t length = 0;
  for (char c = *at; (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' ||
                     c == '.' || c == '$';)
    c = at[++length];
  return (Word){at, length};
}

bool gt_take_name(const char **at, const char *name) {
  Word word = gt_peek_name(*at);
  if (!word_is(word, name))
    return false;
  *at = word_end(word);
  return true;
}

bool gt_take_mark(const char **at, char mark) {
  const char *next = *at;
  skip_blanks(&next);
  if (*next != mark)
    return false;
  *at = next + 1;
  return true;
}

bool gt_expect_mark(const char **at, Reader *reader, char mark) {
  return gt_take_mark(at, mark) || gt_reject(reader, *at, "expected '%c'", mark);
}
