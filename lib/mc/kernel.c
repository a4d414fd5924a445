#include "mc/kernel.h"

#include <string.h>

#define AS_SPELLING(name, spelling, offset, bytes) [ARG_##name] = (spelling),
const char *const gt_arg_kind_names[NUM_ARG_KINDS] = {[ARG_BY_VALUE] = "by_value",
                                                      [ARG_GLOBAL_BUFFER] = "global_buffer",
                                                      [ARG_DYNAMIC_SHARED_POINTER] =
                                                          "dynamic_shared_pointer",
                                                      [ARG_IMAGE] = "image",
                                                      [ARG_SAMPLER] = "sampler",
                                                      [ARG_PIPE] = "pipe",
                                                      [ARG_QUEUE] = "queue",
                                                      [ARG_HIDDEN_OTHER] = "hidden_none",
                                                      HIDDEN_ARGS(AS_SPELLING)};

ArgKind gt_mc_find_arg_kind(const char *name) {
  for (ArgKind kind = 0; kind < NUM_ARG_KINDS; kind++)
    if (strcmp(name, gt_arg_kind_names[kind]) == 0)
      return kind;
  return ARG_HIDDEN_OTHER;
}

#define AS_PLACE(name, spelling, offset, bytes) [ARG_##name] = {offset, bytes},
static const struct {
  uint8_t offset, bytes;
} hidden_places[NUM_ARG_KINDS] = {HIDDEN_ARGS(AS_PLACE)};

_Static_assert(NUM_ARG_KINDS <= 32, "hidden_services has a bit for each kind");

unsigned gt_mc_hidden_arg_offset(ArgKind kind) {
  return hidden_places[kind].offset;
}

unsigned gt_mc_hidden_arg_bytes(ArgKind kind) {
  return hidden_places[kind].bytes;
}

uint32_t gt_mc_kernarg_bytes(const KernelInfo *info) {
  if (info->uses_hidden_args)
    return hidden_arguments_offset(info) +
           (info->is_version_4 ? VERSION_4_ARGS_BYTES : HIDDEN_ARGS_BYTES);
  return (uint32_t)align_up(info->explicit_arg_bytes, 4);
}
