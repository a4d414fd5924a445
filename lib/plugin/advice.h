/* What the adviser says about the kernels of a code object. */
#ifndef GPUTD_PLUGIN_ADVICE_H
#define GPUTD_PLUGIN_ADVICE_H

#include <gputd/inspect.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Adviser {
  unsigned min_waves;
  bool warns_of_scratch;
  void *context;
  /* A remark is its pieces in a row, and then its end. A piece without a key is only wording. */
  void (*piece)(void *context, const char *key, const char *text);
  void (*end_remark)(void *context, const char *kernel);
  void (*warn)(void *context, const char *kernel, const char *key, const char *text);
} Adviser;

gputd_status gt_advise(const Adviser *adviser, const void *object, size_t size,
                       gputd_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif

#endif
