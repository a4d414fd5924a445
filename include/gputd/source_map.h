/* Says where the instructions of an AMDHSA code object come from, by its DWARF. Whichever compiler
 * made it, it may be relocatable or loadable. */
#ifndef GPUTD_SOURCE_MAP_H
#define GPUTD_SOURCE_MAP_H

#include <gputd/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_source_map gputd_source_map;

/* An object without debug information gives an empty map. It keeps no pointer to `bytes`.
 * On success the caller owns `*map`. On failure it is NULL. */
GPUTD_API gputd_status gputd_source_map_create(const void *bytes, size_t size,
                                               gputd_source_map **map,
                                               gputd_diagnostic *diagnostic);
/* Accepts NULL. */
GPUTD_API void gputd_source_map_destroy(gputd_source_map *map);

/* For the instruction at `offset` in the ELF section numbered `section`: a text such as
 * "math.h:3:12 in square, inlined at k.cl:9:3 in k", or NULL if nothing is known. It is printable
 * UTF-8, and valid until the next call. */
GPUTD_API const char *gputd_source_map_describe(gputd_source_map *map, uint32_t section,
                                                uint64_t offset);

#ifdef __cplusplus
}
#endif

#endif
