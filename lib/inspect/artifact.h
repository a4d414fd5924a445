/* What the readers share: the kernels found so far, and cleaning up after a failure. */
#ifndef GPUTD_INSPECT_ARTIFACT_H
#define GPUTD_INSPECT_ARTIFACT_H

#include "support/text.h"

#include <gputd/bundle.h>
#include <gputd/inspect.h>

/* After the public facts come those of an AMD descriptor from which others are worked out. */
enum {
  NUM_PUBLIC_FACTS = GPUTD_FACT_WORKGROUP_SIZE_IS_REQUIRED + 1,
  FACT_ASKED_REGS = NUM_PUBLIC_FACTS, /* With any padding, before the allocation granule. */
  FACT_ALL_REGS, /* Those used, with the AGPRs as they count against the file. */
  FACT_NAMED_SGPRS,
  FACT_LEAVES_VCC,
  FACT_LEAVES_FLAT_SCRATCH,
  NUM_FACTS
};

enum { MAX_HELD = 16 };

typedef struct FoundKernel {
  const char *name, *demangled, *target;
  uint32_t facts[NUM_FACTS];
  uint32_t known; /* A bit for each fact that the file gives. */
  gputd_subtarget *st;
  gputd_launch launch;                /* Of what the code uses. */
  uint32_t padded_regs, padded_sgprs; /* 0 unless the descriptor asks for more than that. */
  const char *incompatibility;
  bool size_is_assumed;
} FoundKernel;

typedef struct Bytes {
  const uint8_t *data;
  size_t size;
} Bytes;

/* A subtarget that kernels share: a target, or a device if `device` is set, in one mode. */
typedef struct Variant {
  const char *target;
  const gputd_subtarget *device;
  uint32_t wave_size, cu_mode;
  gputd_subtarget *st;
  const char *incompatibility;
} Variant;

typedef void Release(void *resource);

struct gputd_artifact {
  Trap trap;
  Arena arena;
  LIST(FoundKernel) kernels;
  LIST(const char *) notes;
  LIST(Variant) variants;
  const char *device_name;  /* NULL while kernels are judged on their own targets. */
  gputd_found_code *search; /* If set, code objects are offered to it, and no kernel is read. */
  /* What other libraries have allocated for the reading under way. */
  struct {
    Release *release;
    void *resource;
  } held[MAX_HELD];
  unsigned num_held;
};

static inline void set_fact(FoundKernel *kernel, unsigned fact, uint32_t value) {
  kernel->facts[fact] = value;
  kernel->known |= 1U << fact;
}

static inline bool has_fact(const FoundKernel *kernel, unsigned fact) {
  return kernel->known >> fact & 1;
}

static inline bool starts_with(Bytes bytes, const char *magic) {
  return bytes.size >= strlen(magic) && memcmp(bytes.data, magic, strlen(magic)) == 0;
}

PRINTF_LIKE(2) _Noreturn void gt_refuse(gputd_artifact *artifact, const char *format, ...);
/* Something that the user should know, and that does not stop the reading. Repeats are dropped. */
PRINTF_LIKE(2) void gt_note(gputd_artifact *artifact, const char *format, ...);
/* Keeps `resource` until gt_release_last or a failure. NULL means that memory ran out. */
void *gt_hold(gputd_artifact *artifact, void *resource, Release *release);
void gt_release_last(gputd_artifact *artifact);
/* After a failure: releases all that is held, and reports. */
gputd_status gt_recover(gputd_artifact *artifact, gputd_diagnostic *diagnostic);

/* Part of `whole`, which `what` names in the message if it is cut short. */
Bytes gt_subrange(gputd_artifact *artifact, Bytes whole, uint64_t offset, uint64_t size,
                  const char *what);
uint64_t gt_little_endian(Bytes bytes);

/* Text in UTF-8 or UTF-16, with or without a byte-order mark, as plain UTF-8. */
Bytes gt_as_utf8(Arena *arena, Bytes bytes);
/* A copy in which whatever is not printable UTF-8 has become '?'. */
char *gt_printable(Arena *arena, const char *text, size_t length);
/* The C++ declaration that `name` encodes, or `name` itself. */
const char *gt_demangle(Arena *arena, const char *name);
/* Completes a kernel whose name, target and facts are set, and adds it. */
void gt_record_kernel(gputd_artifact *artifact, FoundKernel kernel);
/* What to give <gputd/occupancy.h>. */
gputd_launch gt_launch_of(const FoundKernel *kernel);
/* Past the last, a kernel of zeros. */
const FoundKernel *gt_kernel_at(const gputd_artifact *artifact, size_t kernel);

/* The readers. Each adds the kernels that it finds. */
void gt_read_binary(gputd_artifact *artifact, Bytes bytes, unsigned depth);
bool gt_is_binary(Bytes bytes);
/* Reads the bundle that `bytes` starts with, and returns its size. */
size_t gt_read_bundle(gputd_artifact *artifact, Bytes bytes, unsigned depth);
/* Tells a search, if there is one, that the entries of a bundle start or end. */
void gt_mark_bundle(gputd_artifact *artifact, bool is_inside);
/* Reads the bundles that follow each other in `bytes`. */
void gt_read_bundles(gputd_artifact *artifact, Bytes bytes, unsigned depth);
void gt_read_text(gputd_artifact *artifact, Bytes bytes);

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"

#endif
