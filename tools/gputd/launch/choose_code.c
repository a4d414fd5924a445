/* Picks one code object from an offload bundle, a host program, a library or an archive. */
#include "choose_code.h"

#include "compiler.h"
#include "inspect/artifact.h"
#include "support/suggest.h"

#include <assert.h>
#include <elf.h>
#include <gputd/bundle.h>
#include <stdlib.h>

enum { MAX_LISTED_KERNELS = 20 };

/* The kernels of all the code objects. A template may be in several, and the first copy counts. */
typedef struct Kernels {
  StringList symbols;
  IndexList objects;
} Kernels;

static bool holds_code_objects(FileContents file) {
  Elf64_Ehdr header = {0};
  memcpy(&header, file.data, MIN(file.size, sizeof header));
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0)
    return file.size >= sizeof header && header.e_machine != EM_AMDGPU;
  return gt_is_binary((Bytes){(const uint8_t *)file.data, file.size});
}

static gputd_found_code *find_code(Tool *tool, const char *path, FileContents file,
                                   const gputd_subtarget *device) {
  gputd_found_code *found;
  gputd_diagnostic diagnostic;
  if (gputd_find_code(file.data, file.size, device, &found, &diagnostic) != GPUTD_OK)
    tool_fail(tool, "%s: %s", path, gputd_diagnostic_message(&diagnostic));
  return found;
}

static const char *only_target(Tool *tool, const char *path, FileContents file) {
  gputd_found_code *found = find_code(tool, path, file, NULL);
  Text targets = {.arena = &tool->arena};
  size_t count = 0;
  for (const char *target; (target = gputd_found_target(found, count)); count++)
    gt_text_format(&targets, "%s%s", count ? ", " : "", target);
  gputd_found_code_destroy(found);
  if (count > 1)
    tool_fail(tool, "%s has code for %s; choose with --target", path, targets.data);
  return targets.data;
}

static void add_kernels(Tool *tool, const char *path, FileContents object, uint32_t index,
                        Kernels *kernels) {
  gputd_sim_program *program = launch_load(tool, path, object);
  StringList symbols = launch_symbols(tool, program);
  gputd_sim_unload(program);
  for (uint32_t i = 0; i < symbols.count; i++) {
    LIST_PUSH(&tool->arena, kernels->symbols, symbols.items[i]);
    LIST_PUSH(&tool->arena, kernels->objects, index);
  }
}

static int compare_symbols(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static StringList distinct_symbols(Tool *tool, StringList symbols) {
  const char **sorted = NEW_UNINITIALIZED(&tool->arena, const char *, symbols.count);
  memcpy((void *)sorted, (const void *)symbols.items, symbols.count * sizeof *sorted);
  qsort((void *)sorted, symbols.count, sizeof *sorted, compare_symbols);
  StringList distinct = {0};
  for (uint32_t i = 0; i < symbols.count; i++)
    if (i == 0 || strcmp(sorted[i], sorted[i - 1]) != 0)
      LIST_PUSH(&tool->arena, distinct, sorted[i]);
  return distinct;
}

static _Noreturn void fail_to_choose(Tool *tool, const char *path, const char *typed,
                                     StringList symbols) {
  Suggestion suggestion = {.typed = typed ? typed : ""};
  Text names = {.arena = &tool->arena};
  for (uint32_t i = 0; i < symbols.count; i++) {
    gt_suggest_offer(&suggestion, symbols.items[i]);
    if (i < MAX_LISTED_KERNELS)
      gt_text_format(&names, "%s'%s'", i ? ", " : "", gt_demangle(&tool->arena, symbols.items[i]));
  }
  if (symbols.count > MAX_LISTED_KERNELS)
    gt_text_format(&names, " and %u more", symbols.count - MAX_LISTED_KERNELS);
  if (!typed)
    tool_fail(tool, "name one of the kernels: %s", names.data);
  if (suggestion.best)
    tool_fail(tool, "%s has no kernel '%s'%s", path, typed, gt_suggest_hint(&suggestion));
  tool_fail(tool, "%s has no kernel '%s'; it has %s", path, typed, names.data);
}

/* Where only one object has kernels, the launch itself judges the name. */
static uint32_t object_with(Tool *tool, const char *path, const char *typed, Kernels kernels) {
  if (!kernels.objects.count)
    return 0;
  if (kernels.objects.items[0] == LIST_LAST(kernels.objects))
    return kernels.objects.items[0];
  StringList distinct = distinct_symbols(tool, kernels.symbols);
  const char *symbol =
      distinct.count == 1 && !typed ? distinct.items[0] : launch_symbol_of(tool, distinct, typed);
  for (uint32_t i = 0; symbol && i < kernels.symbols.count; i++)
    if (strcmp(kernels.symbols.items[i], symbol) == 0)
      return kernels.objects.items[i];
  fail_to_choose(tool, path, typed, distinct);
}

FileContents choose_code(Tool *tool, const char *path, FileContents file, const char *target,
                         const char *kernel) {
  if (is_spirv(file))
    tool_fail(tool, "%s is SPIR-V; compile it first: gputd compile -mcpu=TARGET -filetype=obj %s",
              path, path);
  if (!holds_code_objects(file))
    return file;
  const gputd_subtarget *device =
      tool_plain_subtarget(tool, target ? target : only_target(tool, path, file));
  gputd_found_code *found = find_code(tool, path, file, device);
  LIST(FileContents) objects = {0};
  size_t size;
  for (const char *bytes; (bytes = gputd_found_object(found, objects.count, &size));)
    LIST_PUSH(&tool->arena, objects,
              (FileContents){gt_arena_string(&tool->arena, bytes, size), size});
  gputd_found_code_destroy(found);
  if (!objects.count)
    tool_fail(tool, "%s has no code for that target", path);
  Kernels kernels = {0};
  for (uint32_t i = 0; i < objects.count; i++)
    add_kernels(tool, path, objects.items[i], i, &kernels);
  return objects.items[object_with(tool, path, kernel, kernels)];
}
