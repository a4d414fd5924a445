/* Draws occupancy against registers, LDS and workgroup size, with a kernel's own place marked. */
#ifndef GPUTD_CHART_H
#define GPUTD_CHART_H

#include <gputd/occupancy.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_chart gputd_chart;

GPUTD_API gputd_status gputd_chart_create(gputd_chart **chart, gputd_diagnostic *diagnostic);
/* Accepts NULL. */
GPUTD_API void gputd_chart_destroy(gputd_chart *chart);

enum { GPUTD_CHART_MAX_CURVES = 8 };

/* Adds one target's curve to each of the three panels. The chart keeps neither pointer. */
GPUTD_API gputd_status gputd_chart_add(gputd_chart *chart, const gputd_subtarget *st,
                                       const gputd_launch *launch, gputd_diagnostic *diagnostic);

/* Step `index` of a curve, from the left: up to the amount `*last`, it gives `*waves` for each
 * SIMD. `axis` is GPUTD_REGS, GPUTD_LDS or GPUTD_WORKGROUP_SIZE. False past the last step. */
GPUTD_API bool gputd_chart_step(const gputd_chart *chart, size_t curve, gputd_resource axis,
                                size_t index, unsigned *last, double *waves);

typedef enum gputd_picture {
  GPUTD_PICTURE_TEXT = 1, /* UTF-8 block characters, within 80 columns. */
  GPUTD_PICTURE_SVG
} gputd_picture;

/* The chart owns `*text`, which ends in a NUL. `title` may be NULL. */
GPUTD_API gputd_status gputd_chart_draw(gputd_chart *chart, gputd_picture picture,
                                        const char *title, const char **text,
                                        gputd_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif

#endif
