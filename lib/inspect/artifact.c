#include "inspect/artifact.h"

#include <assert.h>
#include <stdlib.h>

_Noreturn void gt_refuse(gputd_artifact *artifact, const char *format, ...) {
  gputd_diagnostic message;
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(&message, GPUTD_ERROR_INVALID, format, arguments);
  va_end(arguments);
  gt_fail(&artifact->trap, GPUTD_ERROR_INVALID, "%s", gputd_diagnostic_message(&message));
}

void gt_note(gputd_artifact *artifact, const char *format, ...) {
  gputd_diagnostic message;
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(&message, GPUTD_OK, format, arguments);
  va_end(arguments);
  const char *text = gputd_diagnostic_message(&message);
  const char *note = gt_printable(&artifact->arena, text, strlen(text));
  for (uint32_t i = 0; i < artifact->notes.count; i++) {
    if (strcmp(artifact->notes.items[i], note) == 0)
      return;
  }
  LIST_PUSH(&artifact->arena, artifact->notes, note);
}

void *gt_hold(gputd_artifact *artifact, void *resource, Release *release) {
  if (!resource)
    gt_fail(&artifact->trap, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  assert(artifact->num_held < MAX_HELD && "the readers bound their nesting");
  artifact->held[artifact->num_held].release = release;
  artifact->held[artifact->num_held++].resource = resource;
  return resource;
}

void gt_release_last(gputd_artifact *artifact) {
  unsigned last = --artifact->num_held;
  artifact->held[last].release(artifact->held[last].resource);
}

gputd_status gt_recover(gputd_artifact *artifact, gputd_diagnostic *diagnostic) {
  while (artifact->num_held > 0)
    gt_release_last(artifact);
  return gt_trap_report(&artifact->trap, diagnostic);
}

Bytes gt_subrange(gputd_artifact *artifact, Bytes whole, uint64_t offset, uint64_t size,
                  const char *what) {
  if (offset > whole.size || size > whole.size - offset)
    gt_refuse(artifact, "%s is cut short: it ends after %zu bytes, and refers to more", what,
              whole.size);
  return (Bytes){whole.data + offset, size};
}

uint64_t gt_little_endian(Bytes bytes) {
  uint64_t value = 0;
  for (size_t i = bytes.size; i-- > 0;)
    value = value << 8 | bytes.data[i];
  return value;
}

gputd_status gputd_artifact_create(gputd_artifact **artifact, gputd_diagnostic *diagnostic) {
  *artifact = calloc(1, sizeof **artifact);
  if (!*artifact)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  (*artifact)->arena.trap = &(*artifact)->trap;
  return GPUTD_OK;
}

void gputd_artifact_destroy(gputd_artifact *artifact) {
  if (artifact)
    gt_arena_free(&artifact->arena);
  free(artifact);
}

static void read_file(gputd_artifact *artifact, Bytes bytes) {
  uint32_t num_kernels = artifact->kernels.count;
  uint32_t num_notes = artifact->notes.count;
  if (bytes.size == 0)
    gt_refuse(artifact, "the file is empty");
  if (gt_is_binary(bytes))
    gt_read_binary(artifact, bytes, 0);
  else
    gt_read_text(artifact, bytes);
  if (artifact->kernels.count > num_kernels)
    return;
  if (artifact->notes.count > num_notes)
    gt_refuse(artifact, "no kernel to read: %s", LIST_LAST(artifact->notes));
  gt_note(artifact, "a file has GPU code but no kernels");
}

gputd_status gputd_artifact_read(gputd_artifact *artifact, const void *bytes, size_t size,
                                 gputd_diagnostic *diagnostic) {
  const uint32_t num_kernels = artifact->kernels.count;
  const uint32_t num_notes = artifact->notes.count;
  const uint32_t num_variants = artifact->variants.count;
  if (TRAPPED(&artifact->trap)) {
    artifact->kernels.count = num_kernels;
    artifact->notes.count = num_notes;
    artifact->variants.count = num_variants;
    return gt_recover(artifact, diagnostic);
  }
  read_file(artifact, (Bytes){bytes, size});
  return GPUTD_OK;
}

size_t gputd_artifact_num_kernels(const gputd_artifact *artifact) {
  return artifact->kernels.count;
}

const char *gputd_artifact_note(const gputd_artifact *artifact, size_t index) {
  return index < artifact->notes.count ? artifact->notes.items[index] : NULL;
}

const FoundKernel *gt_kernel_at(const gputd_artifact *artifact, size_t kernel) {
  static const FoundKernel none;
  return kernel < artifact->kernels.count ? &artifact->kernels.items[kernel] : &none;
}

const char *gputd_artifact_name(const gputd_artifact *artifact, size_t kernel) {
  return gt_kernel_at(artifact, kernel)->name;
}

const char *gputd_artifact_demangled_name(const gputd_artifact *artifact, size_t kernel) {
  return gt_kernel_at(artifact, kernel)->demangled;
}

const char *gputd_artifact_target(const gputd_artifact *artifact, size_t kernel) {
  return gt_kernel_at(artifact, kernel)->target;
}

bool gputd_artifact_fact(const gputd_artifact *artifact, size_t kernel, gputd_kernel_fact fact,
                         uint32_t *value) {
  const FoundKernel *found = gt_kernel_at(artifact, kernel);
  bool known = (unsigned)fact < NUM_PUBLIC_FACTS && has_fact(found, fact);
  *value = known ? found->facts[fact] : 0;
  return known;
}

const char *gputd_kernel_fact_name(gputd_kernel_fact fact) {
  static const char *const names[NUM_PUBLIC_FACTS] = {
      [GPUTD_FACT_REGS] = "regs",
      [GPUTD_FACT_AGPRS] = "agprs",
      [GPUTD_FACT_ALLOCATED_REGS] = "allocated_regs",
      [GPUTD_FACT_SGPRS] = "sgprs",
      [GPUTD_FACT_ALLOCATED_SGPRS] = "allocated_sgprs",
      [GPUTD_FACT_LDS_BYTES] = "lds_bytes",
      [GPUTD_FACT_SCRATCH_BYTES] = "scratch_bytes",
      [GPUTD_FACT_HAS_DYNAMIC_STACK] = "has_dynamic_stack",
      [GPUTD_FACT_REG_SPILLS] = "reg_spills",
      [GPUTD_FACT_SGPR_SPILLS] = "sgpr_spills",
      [GPUTD_FACT_SPILL_STORE_BYTES] = "spill_store_bytes",
      [GPUTD_FACT_SPILL_LOAD_BYTES] = "spill_load_bytes",
      [GPUTD_FACT_BARRIERS] = "barriers",
      [GPUTD_FACT_WAVE_SIZE] = "wave_size",
      [GPUTD_FACT_IS_IN_CU_MODE] = "is_in_cu_mode",
      [GPUTD_FACT_WORKGROUP_SIZE] = "workgroup_size",
      [GPUTD_FACT_WORKGROUP_SIZE_IS_REQUIRED] = "workgroup_size_is_required",
  };
  return (unsigned)fact < NUM_PUBLIC_FACTS ? names[fact] : NULL;
}
