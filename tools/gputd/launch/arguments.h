/* The spellings of gputd run's arguments, and what becomes of one afterwards. */
#ifndef GPUTD_TOOLS_ARGUMENTS_H
#define GPUTD_TOOLS_ARGUMENTS_H

#include "numbers.h"

#include <gputd/sim.h>

#define MAX_BUFFER_BYTES (UINT64_C(1) << 34)

typedef enum { RUN_VALUE, RUN_BUFFER, RUN_SEEDED, RUN_LOCAL, RUN_IMAGE, RUN_SAMPLER } RunKind;

typedef struct RunArgument {
  RunKind kind;
  void *data; /* A value's bytes, or the memory that the kernel works on in place. NULL if null. */
  size_t size;
  const NumberType *type; /* If the spelling names one. */
  bool is_raw, is_hex;
  uint64_t seed;
  gputd_seeded_values seeded_values;
  gputd_image image;
  gputd_sampler sampler;
  bool is_passed;
  uint32_t index; /* Among the launch's arguments, once it is passed. */
} RunArgument;

extern const char run_argument_help[];

/* What is left to read of a spelling. */
typedef struct Spelling {
  Tool *tool;
  const gputd_subtarget *st;
  const char *rest;
  bool is_for_shader; /* A sampler then follows Vulkan's rules, and not OpenCL's. */
} Spelling;

/* These end the tool if anything is wrong with the argument. */
RunArgument run_read_argument(Spelling spelling);
/* Makes it the launch's next. */
void run_pass_argument(Tool *tool, gputd_sim_launch *launch, RunArgument *argument);

/* Takes what precedes the next colon. */
const char *run_next_field(Spelling *spelling);

#endif
