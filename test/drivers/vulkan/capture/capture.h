/* A library to preload into ggml's test-backend-ops, which records its compute pipelines and
 * dispatches in place of compiling and running them. Vulkan must be used from one thread. */
#ifndef GPUTD_TEST_VULKAN_CAPTURE_H
#define GPUTD_TEST_VULKAN_CAPTURE_H

#include "../device.h"

#include <dlfcn.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" /* The signatures are not ours. */

typedef struct {
  const char *name;
  PFN_vkVoidFunction function;
} Replacement;

#define REPLACE(name, function) {#name, (PFN_vkVoidFunction)(function)}

/* Each ends with a null name. */
extern const Replacement recorders[], idle_device[];

/* A small number, which no object had before. */
void *new_handle(void);

/* `function` points to a pointer to a function. */
static inline void find_function(void *library, const char *name, void *function) {
  void *address = dlsym(library, name);
  memcpy(function, (const void *)&address, sizeof address);
}

#endif
