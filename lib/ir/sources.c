#include "ir/sources.h"

uint32_t gt_add_source_string(Module *module, const char *text) {
  if (!text || !*text)
    return 0;
  Sources *sources = &module->sources;
  HashTable *table = &module->source_index.strings;
  uint32_t hash = hash_of_string(text);
  HashSlot *slot = hash_first(table, &module->arena, hash);
  while (slot->item && strcmp(source_string(sources, slot->item), text) != 0)
    slot = hash_next(table, slot);
  if (!slot->item) {
    const char *copy = gt_arena_string(&module->arena, text, strlen(text));
    LIST_PUSH(&module->arena, sources->strings, copy);
    hash_store(table, slot, hash, sources->strings.count);
  }
  return slot->item;
}

static uint32_t hash_of_record(const char *record, size_t size) {
  uint32_t hash = 0, word;
  for (size_t offset = 0; offset < size; offset += sizeof word) {
    memcpy(&word, record + offset, sizeof word);
    hash = hash_of_bits((uint64_t)hash * 31 + word + 1);
  }
  return hash;
}

/* The last of `*count` records is a candidate, which is dropped if an earlier one equals it. */
static uint32_t keep_if_new(Module *module, HashTable *table, const void *items, uint32_t *count,
                            size_t size) {
  const char *records = items, *candidate = records + (*count - 1) * size;
  uint32_t hash = hash_of_record(candidate, size);
  HashSlot *slot = hash_first(table, &module->arena, hash);
  while (slot->item && memcmp(records + (slot->item - 1) * size, candidate, size) != 0)
    slot = hash_next(table, slot);
  if (slot->item)
    (*count)--;
  else
    hash_store(table, slot, hash, *count);
  return slot->item;
}

#define INTERN(module, table, record)                                                              \
  (LIST_PUSH(&(module)->arena, (module)->sources.table, record),                                   \
   keep_if_new(module, &(module)->source_index.table, (module)->sources.table.items,               \
               &(module)->sources.table.count, sizeof(record)))

uint32_t gt_add_source_file(Module *module, const char *directory, const char *name) {
  SourceFile file = {.name = gt_add_source_string(module, name)};
  if (!file.name)
    return 0;
  file.directory = name[0] == '/' ? 0 : gt_add_source_string(module, directory);
  return INTERN(module, files, file);
}

uint32_t gt_add_source_function(Module *module, SourceFunction function) {
  return INTERN(module, functions, function);
}

static SourceFrame frame_at(const Sources *sources, uint32_t location) {
  return source_frame(sources, source_location(sources, location).frame);
}

/* Beyond the deepest frame, a function takes the place of its caller. */
uint32_t gt_add_frame(Module *module, uint32_t function, uint32_t call) {
  SourceFrame caller = frame_at(&module->sources, call);
  SourceFrame frame = {function, call, call ? caller.depth + 1 : 0};
  if (frame.depth > DEEPEST_FRAME)
    frame = (SourceFrame){function, caller.call, caller.depth};
  return INTERN(module, frames, frame);
}

uint32_t gt_add_location(Module *module, Location location) {
  if (!location.file || !location.line)
    location = (Location){.file = location.file, .frame = location.frame};
  return location.line || location.frame ? INTERN(module, locations, location) : 0;
}

uint32_t gt_inline_location(Module *module, uint32_t location, uint32_t function, uint32_t call) {
  if (!location || !call)
    return location ? location : call;
  Location moved = source_location(&module->sources, location);
  SourceFrame frame = source_frame(&module->sources, moved.frame);
  uint32_t moved_call = gt_inline_location(module, frame.call, function, call);
  if (frame.function || function)
    moved.frame = gt_add_frame(module, frame.function ? frame.function : function, moved_call);
  else
    moved.frame = source_location(&module->sources, call).frame;
  return gt_add_location(module, moved);
}
