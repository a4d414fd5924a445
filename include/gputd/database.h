/* The whole database: listing it, and writing it out. Nothing here allocates. */
#ifndef GPUTD_DATABASE_H
#define GPUTD_DATABASE_H

#include <gputd/target.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The name of every processor, chip and product, from index 0. NULL past the last.
 * The key "kind" tells which of the three it is. */
GPUTD_API const char *gputd_target_name(unsigned index);

/* The "version" member of the JSON. It changes only if a member is removed or changes meaning. */
#define GPUTD_JSON_VERSION 1

typedef enum gputd_export_format {
  GPUTD_EXPORT_JSON,
  GPUTD_EXPORT_MARKDOWN,
  GPUTD_EXPORT_TABLEGEN
} gputd_export_format;

/* These write as snprintf does, and return the whole length. */

GPUTD_API size_t gputd_export(gputd_export_format format, char *buffer, size_t size);
/* One subtarget, as an element of the JSON's "targets". */
GPUTD_API size_t gputd_export_subtarget(const gputd_subtarget *st, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
