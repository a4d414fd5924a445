/* An AMD kernel is described twice, in a code object and in assembly alike: its descriptor says
 * what the hardware allocates, and the metadata what the code uses. This joins the two. */
#ifndef GPUTD_INSPECT_AMD_H
#define GPUTD_INSPECT_AMD_H

#include "inspect/artifact.h"
#include "target/subtarget.h"

typedef LIST(FoundKernel) KernelList;

typedef struct AmdModule {
  gputd_artifact *artifact;
  const char *target;
  KernelList described; /* From descriptors, named by symbol. */
  KernelList listed;    /* From the metadata. Until the join, `demangled` holds the symbol. */
} AmdModule;

/* The readers of both syntaxes give each kernel's entries to these. `number` is also each element
 * of an array in turn, and 0 or 1 for a boolean. Unknown keys are ignored. */
void gt_amd_list_kernel(AmdModule *module);
void gt_amd_set_number(AmdModule *module, Bytes key, uint64_t number);
void gt_amd_set_string(AmdModule *module, Bytes key, Bytes text);
/* Takes a target ID with or without its triple, in the spelling of any code object version. */
void gt_amd_set_target(AmdModule *module, Bytes id);

/* False if gputd does not know the module's processor. */
bool gt_amd_subtarget(const AmdModule *module, gputd_subtarget *st);
/* Adds the module's kernels to the artifact, and empties it. */
void gt_amd_finish(AmdModule *module);

/* Reads the YAML of an .amdgpu_metadata block. `first_line` is its place, for messages. */
void gt_amd_read_yaml(AmdModule *module, const Text *text, size_t first_line);

static inline bool spells(Bytes bytes, const char *text) {
  return bytes.size == strlen(text) && starts_with(bytes, text);
}

#endif
