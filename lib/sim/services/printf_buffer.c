/* The buffer that OpenCL's printf, and HIP's buffered kind, fill with records. It is printed when
 * the run ends, by the formats of the metadata. Sources: LLVM's AMDGPUPrintfRuntimeBinding.cpp and
 * AMDGPUEmitPrintf.cpp, and __printf_alloc in ROCm's device libraries. */
#include "sim/services/format.h"
#include "sim/services/services.h"

#include <stdlib.h>

typedef struct PrintfBuffer {
  uint32_t used, room;
  char records[];
} PrintfBuffer;

/* OpenCL's is "ID:COUNT:SIZE:...:TEXT", and HIP's "0:0:HASH,TEXT". */
typedef struct Format {
  uint64_t key; /* The ID or the hash. */
  IndexList sizes;
  uint64_t bytes; /* Their sum. */
  const char *text;
} Format;

typedef struct Drain {
  gputd_sim_launch *launch;
  Format *formats;
  uint32_t num_formats;
  bool is_hip;
  const char *next;
  size_t left;
} Drain;

static const char hip_prefix[] = "0:0:";

static size_t used_bytes(const Region *region) {
  const PrintfBuffer *buffer = (const void *)region->data;
  return MIN(buffer->used, region->size - sizeof *buffer);
}

/* Zeros show where a record was never written. */
void gt_reset_printf_buffer(const Region *region) {
  PrintfBuffer *buffer = (void *)region->data;
  memset(buffer->records, 0, used_bytes(region));
  buffer->used = 0;
  buffer->room = (uint32_t)(region->size - sizeof *buffer);
}

/* ---- Formats ---- */

/* LLVM escapes only these, and not the backslash itself. */
static const char *unescape(Arena *arena, const char *text) {
  static const char letters[] = "abfnrv", meanings[] = "\a\b\f\n\r\v", colon[] = "\\72";
  char *plain = gt_arena_string(arena, text, strlen(text)), *end = plain;
  while (*text) {
    const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
    if (letter) {
      *end++ = meanings[letter - letters];
      text += 2;
    } else if (strncmp(text, colon, strlen(colon)) == 0) {
      *end++ = ':';
      text += strlen(colon);
    } else {
      *end++ = *text++;
    }
  }
  *end = '\0';
  return plain;
}

/* COUNT also counts arguments that no conversion takes, and those have no size. */
static Format read_opencl_format(Arena *arena, const char *text) {
  Format format = {.key = strtoull(text, NULL, 10)};
  LIST_RESERVE(arena, format.sizes, 1);
  unsigned field = 0;
  for (const char *colon; (colon = strchr(text, ':')); text = colon + 1) {
    if (field++ < 2)
      continue;
    LIST_PUSH(arena, format.sizes, (uint32_t)strtoul(text, NULL, 10));
    format.bytes += LIST_LAST(format.sizes);
  }
  format.text = unescape(arena, text);
  return format;
}

static Format read_hip_format(const char *text) {
  char *end;
  uint64_t hash = strtoull(text + strlen(hip_prefix), &end, 16);
  return (Format){.key = hash, .text = end + (*end == ',')};
}

static void read_formats(Drain *drain) {
  const LoadedObject *object = drain->launch->object;
  Arena *arena = &drain->launch->run_arena;
  drain->num_formats = object->printf_formats.count;
  drain->formats = NEW_ARRAY(arena, Format, drain->num_formats);
  for (uint32_t i = 0; i < drain->num_formats; i++) {
    const char *text = object->printf_formats.items[i];
    bool is_hip = strncmp(text, hip_prefix, strlen(hip_prefix)) == 0;
    drain->formats[i] = is_hip ? read_hip_format(text) : read_opencl_format(arena, text);
    drain->is_hip |= is_hip;
  }
}

static const Format *find_format(const Drain *drain, uint64_t key) {
  for (uint32_t i = 0; i < drain->num_formats; i++)
    if (drain->formats[i].key == key)
      return &drain->formats[i];
  return NULL;
}

/* ---- Records. Each starts with a dword, and these get that and return the bytes after it. ---- */

#define DAMAGED UINT64_MAX

static uint64_t print_opencl_record(const Drain *drain, uint32_t id) {
  const Format *format = find_format(drain, id);
  if (!format || format->bytes > drain->left)
    return DAMAGED;
  PrintfArguments arguments = {drain->next, format->bytes, format->sizes.items,
                               format->sizes.count};
  gt_format_printf(gt_start_output(drain->launch), format->text, &arguments);
  gt_deliver_output(drain->launch, false);
  return format->bytes;
}

static const char *take_hashed_format(const Drain *drain, PrintfArguments *arguments) {
  uint64_t hash;
  const Format *format = gt_take_printf_word(arguments, &hash) ? find_format(drain, hash) : NULL;
  return format ? format->text : NULL;
}

static uint64_t print_hip_record(const Drain *drain, uint32_t control) {
  enum { IS_ERROR = 1, IS_HASHED = 2, SIZE_SHIFT = 2 };
  uint64_t bytes = (uint64_t)(control >> SIZE_SHIFT) - sizeof control;
  if (bytes > drain->left)
    return DAMAGED;
  PrintfArguments arguments = {.next = drain->next, .left = bytes};
  const char *format = control & IS_HASHED ? take_hashed_format(drain, &arguments)
                                           : gt_take_printf_string(&arguments);
  if (!format)
    return DAMAGED;
  gt_format_printf(gt_start_output(drain->launch), format, &arguments);
  gt_deliver_output(drain->launch, control & IS_ERROR);
  return bytes;
}

static bool print_record(Drain *drain) {
  uint32_t first;
  if (drain->left < sizeof first)
    return false;
  memcpy(&first, drain->next, sizeof first);
  drain->next += sizeof first;
  drain->left -= sizeof first;
  uint64_t bytes =
      drain->is_hip ? print_hip_record(drain, first) : print_opencl_record(drain, first);
  if (bytes == DAMAGED)
    return false;
  drain->next += bytes;
  drain->left -= bytes;
  return true;
}

void gt_drain_printf_buffer(gputd_sim_launch *launch, const Region *region, bool is_complete) {
  const PrintfBuffer *buffer = (const void *)region->data;
  Drain drain = {.launch = launch, .next = buffer->records, .left = used_bytes(region)};
  if (drain.left)
    read_formats(&drain);
  bool is_sound = true;
  while (is_sound && drain.left)
    is_sound = print_record(&drain);
  if (!is_sound && is_complete)
    gt_fail(&launch->trap, GPUTD_ERROR_FAULT,
            "kernel '%s' leaves a record in the buffer of printf that fits none of its formats",
            launch->kernel->name);
}
