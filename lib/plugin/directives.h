/* A relocatable object as directives, from which an assembler makes the same sections, symbols and
 * relocations. Unlike assembly, they mean the same whatever features the assembler is given. */
#ifndef GPUTD_PLUGIN_DIRECTIVES_H
#define GPUTD_PLUGIN_DIRECTIVES_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TextSink {
  void *context;
  void (*write)(void *context, const char *text, size_t length);
} TextSink;

/* The object is trusted: gputd has just written it. Section groups are dropped, since a linker has
 * chosen among them before it optimises. */
void gt_spell_object(const void *object, const TextSink *sink);

#ifdef __cplusplus
}
#endif

#endif
