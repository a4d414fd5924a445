/* A GPU described outside gputd's tables.
 *
 *   static const gputd_description big_navi33 = {
 *       GPUTD_DESCRIPTION_HEADER,
 *       .name = "big-navi33",
 *       .base = "gfx1102",
 *       .features = "+gfx11-full-vgprs",
 *       .facts = (const gputd_fact[]){{"fp64-ratio", "1/2"}, {"units", "64"}, {0}},
 *   };
 *   GPUTD_DESCRIBE(&big_navi33);
 */
#ifndef GPUTD_DESCRIPTION_H
#define GPUTD_DESCRIPTION_H

#include <gputd/target.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A field and its value, spelled as `gputd info` prints them. */
typedef struct gputd_fact {
  const char *field, *value;
} gputd_fact;

#define GPUTD_DESCRIPTION_VERSION 1
#define GPUTD_DESCRIPTION_HEADER                                                                   \
  .version = GPUTD_DESCRIPTION_VERSION, .size = sizeof(gputd_description)

/* It only ever grows at the end, and a member past `size` reads as zero. */
typedef struct gputd_description {
  uint32_t version, size;
  const char *name; /* At most 47 letters, digits, spaces, dots, dashes and underscores. */
  /* What it starts from: any target, or a family ("amdgcn", "terascale", "intel", "nvidia").
   * A family gives only what all its members share, so the facts must give the rest. */
  const char *base;
  const char *features;    /* As for -mattr, or NULL. */
  const gputd_fact *facts; /* Ends in {0}, or is NULL. */
} gputd_description;

/* Makes a file, built as a shared library, one for the tools' --load. Use it once, with the address
 * of each description. It defines the symbol below: an array that ends in NULL. */
#define GPUTD_DESCRIBE(...) const gputd_description *const gputd_descriptions[] = {__VA_ARGS__, 0}
GPUTD_API extern const gputd_description *const gputd_descriptions[];

/* As gputd_subtarget_create. Nothing of `description` is kept. One that is incomplete or
 * contradicts itself is refused, and the diagnostic names the field. */
GPUTD_API gputd_status gputd_subtarget_from_description(const gputd_description *description,
                                                        gputd_subtarget **subtarget,
                                                        gputd_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif

#endif
