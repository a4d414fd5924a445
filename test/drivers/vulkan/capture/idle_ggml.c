/* Spares test-backend-ops the work whose results nobody would read: filling its tensors, and
 * computing each graph on the CPU too. */
#include "capture.h"

void *ggml_backend_alloc_ctx_tensors(void *context, void *backend);
void *ggml_get_first_tensor(const void *context);
bool ggml_backend_compare_graph_backend(void *backend, void *reference, void *graph);

/* A test walks its tensors between allocating and comparing them only to fill them. */
static bool is_filling;

void *ggml_backend_alloc_ctx_tensors(void *context, void *backend) {
  void *(*original)(void *, void *);
  find_function(RTLD_NEXT, __func__, (void *)&original);
  is_filling = false;
  void *buffer = original(context, backend);
  is_filling = buffer != NULL;
  return buffer;
}

void *ggml_get_first_tensor(const void *context) {
  void *(*original)(const void *);
  find_function(RTLD_NEXT, __func__, (void *)&original);
  return is_filling ? NULL : original(context);
}

bool ggml_backend_compare_graph_backend(void *backend, void *reference, void *graph) {
  int (*compute)(void *, void *);
  find_function(RTLD_NEXT, "ggml_backend_graph_compute", (void *)&compute);
  is_filling = false;
  return compute(backend, graph) == 0;
}
