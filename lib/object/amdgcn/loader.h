/* Loads an AMDHSA code object (v3 to v6), relocatable or loadable, as a runtime would.
 * The file is untrusted: every offset in it is checked. */
#ifndef GPUTD_OBJECT_AMDGCN_LOADER_H
#define GPUTD_OBJECT_AMDGCN_LOADER_H

#include "object/amdgcn/descriptor.h"

/* Keeps a damaged size from exhausting the host. */
#define MAX_IMAGE_BYTES (UINT64_C(1) << 31)

/* A part of the image that a kernel may read. */
typedef struct LoadedRange {
  uint64_t address, size;
  bool writable, executable;
  uint32_t section; /* Its number in the file, or 0 if the loader has added it. */
} LoadedRange;

/* A function or a variable, to name an address in a message. */
typedef struct LoadedSymbol {
  const char *name;
  uint64_t address, size;
} LoadedSymbol;

typedef struct LoadedKernel {
  const char *name;
  uint64_t descriptor_address;
  uint64_t entry_address; /* Inside an executable range. */
  KernelDescriptor descriptor;
  /* The rest is from the metadata, and stays zero for a kernel that has none. */
  const KernelArg *args; /* The explicit ones, then the hidden; all within kernarg_bytes. */
  uint32_t num_args, num_explicit_args;
  uint32_t kernarg_bytes;
  uint32_t max_workgroup_size, required_workgroup_size[3];
  uint32_t workgroup_size_hint[3];
  const char *vec_type_hint;
  bool uniform_workgroups;
  bool is_initializer, is_finalizer; /* A runtime launches it by itself. */
} LoadedKernel;

typedef struct LoadedObject {
  const char *target_id; /* From the ELF header: "gfx90a:xnack-". */
  uint64_t base, size;
  uint8_t *image;            /* The bytes from `base` on, relocated. */
  const LoadedRange *ranges; /* Each within the image. */
  const LoadedSymbol *symbols;
  const LoadedKernel *kernels; /* Sorted by name. */
  uint32_t num_ranges, num_symbols, num_kernels;
  LIST(const char *) printf_formats; /* As the metadata spells them. */
} LoadedObject;

/* `base` must be a multiple of 4096. The result lives in `arena` and does not refer to `bytes`.
 * Fails through the arena's trap, with a message that names what is wrong with the file. */
LoadedObject gt_mc_load(Arena *arena, const void *bytes, size_t size, uint64_t base);

/* Orders LoadedKernels by name, for qsort and bsearch. */
int gt_mc_compare_kernels(const void *left, const void *right);

/* The symbol that holds `address`, or NULL. */
const LoadedSymbol *gt_mc_symbol_at(const LoadedObject *object, uint64_t address);

#endif
