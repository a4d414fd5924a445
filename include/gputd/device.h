/* A simulated device: one address space, which programs and their launches share.
 *
 * A kernel may follow any pointer into a live allocation. The device knows each allocation's
 * bounds, its lifetime, and which of its dwords have been written. A device, with its programs and
 * their launches, belongs to one thread at a time. */
#ifndef GPUTD_DEVICE_H
#define GPUTD_DEVICE_H

#include <gputd/allocator.h>
#include <gputd/sim.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_sim_device gputd_sim_device;
typedef struct gputd_sim_allocation gputd_sim_allocation;

/* `st` is copied, and must be a native processor. `memory` provides what is allocated on the
 * device, and its blocks must come filled with zeros; NULL means calloc. Only what a program
 * touches is touched. On success the caller owns `*device`. On failure it is NULL. */
GPUTD_API gputd_status gputd_sim_create_device(const gputd_subtarget *st,
                                               const gputd_allocator *memory,
                                               gputd_sim_device **device,
                                               gputd_diagnostic *diagnostic);
/* Frees its allocations too. Unload its programs first. Accepts NULL. */
GPUTD_API void gputd_sim_destroy_device(gputd_sim_device *device);

/* ---- Memory ---- */

typedef enum gputd_memory_kind {
  /* Its address means nothing on the host. It is not used again for a long time once freed. */
  GPUTD_MEMORY_DEVICE = 0,
  /* The same, but kernels may only read it. */
  GPUTD_MEMORY_CONSTANT = 1,
  /* Its address is the host's, as with pinned and managed memory. It all counts as written. */
  GPUTD_MEMORY_SHARED = 2,
  /* A section of a loaded program, which gputd_sim_find_allocation can give. */
  GPUTD_MEMORY_PROGRAM = 3,
  /* What a kernel's malloc has taken, and only a kernel may free. */
  GPUTD_MEMORY_HEAP = 4
} gputd_memory_kind;

/* With `data`, the allocation is those bytes of the caller's, which count as written and must
 * outlive it. With NULL it is new memory, aligned to 4,096 bytes. Messages call it by `name`, which
 * is copied. The device owns `*allocation`, which is NULL on failure. */
GPUTD_API gputd_status gputd_sim_allocate(gputd_sim_device *device, gputd_memory_kind kind,
                                          size_t size, void *data, const char *name,
                                          gputd_sim_allocation **allocation,
                                          gputd_diagnostic *diagnostic);
/* Only for what gputd_sim_allocate has given. Accepts NULL. */
GPUTD_API void gputd_sim_free(gputd_sim_device *device, gputd_sim_allocation *allocation);

/* The live allocation that holds `address`, or NULL. */
GPUTD_API gputd_sim_allocation *gputd_sim_find_allocation(const gputd_sim_device *device,
                                                          uint64_t address);
GPUTD_API uint64_t gputd_sim_allocation_address(const gputd_sim_allocation *allocation);
GPUTD_API size_t gputd_sim_allocation_size(const gputd_sim_allocation *allocation);
GPUTD_API gputd_memory_kind gputd_sim_allocation_kind(const gputd_sim_allocation *allocation);
/* A pointer for the caller's own use. It starts as NULL. */
GPUTD_API void *gputd_sim_allocation_tag(const gputd_sim_allocation *allocation);
GPUTD_API void gputd_sim_set_allocation_tag(gputd_sim_allocation *allocation, void *tag);

/* Whether `address` is of the kind that only a device gives out, so is no pointer of the host's. */
GPUTD_API bool gputd_sim_is_device_address(uint64_t address);

/* Gives the host these bytes in place, until their allocation is freed. With `writes`, they count
 * as written from now on. GPUTD_ERROR_FAULT means that no live allocation holds them all. */
GPUTD_API gputd_status gputd_sim_access(gputd_sim_device *device, uint64_t address, size_t size,
                                        bool writes, void **data, gputd_diagnostic *diagnostic);
/* As memmove. What was never written stays so in the copy. */
GPUTD_API gputd_status gputd_sim_copy(gputd_sim_device *device, uint64_t to, uint64_t from,
                                      size_t size, gputd_diagnostic *diagnostic);

/* ---- Programs ---- */

/* As gputd_sim_load, for a code object that suits the device. Where the device's target ID leaves
 * xnack or sramecc open, it is taken to be set as the code needs. */
GPUTD_API gputd_status gputd_sim_load_on(gputd_sim_device *device, const void *bytes, size_t size,
                                         gputd_sim_program **program, gputd_diagnostic *diagnostic);
/* Finds a variable or a function of the program by its symbol. `size` may be NULL. */
GPUTD_API bool gputd_sim_find_symbol(const gputd_sim_program *program, const char *name,
                                     uint64_t *address, size_t *size);

/* The kernel's next argument: any pointer, or the address of an image's or a sampler's descriptor.
 */
GPUTD_API gputd_status gputd_sim_add_address(gputd_sim_launch *launch, uint64_t address,
                                             gputd_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif

#endif
