/* One lane's accesses to an image, on any family. Outside the image a load gives zeros, a sample
 * gives the border, and a store does nothing. */
#ifndef GPUTD_SIM_IMAGES_ACCESS_H
#define GPUTD_SIM_IMAGES_ACCESS_H

#include "sim/dispatch.h"
#include "sim/images/image.h"

typedef struct TexelAccess {
  const WaveState *wave;
  const Image *image;
  uint32_t site;
  unsigned lane;
  unsigned scope_traits; /* For the race check. */
} TexelAccess;

/* These use the first level in memory. A load returns channels, and a store takes a colour. */
Texel gt_load_texel(TexelAccess access, const int64_t position[3], Texel outside);
void gt_store_texel(TexelAccess access, const int64_t position[3], Texel colour);

/* ---- sampling.c ---- */

typedef struct SamplePoint {
  float coordinates[3];
  int8_t offsets[3]; /* In texels of whichever level is read. */
  bool compares;
  float reference; /* What it compares each texel's first channel with. */
  double level;    /* Of detail, before the sampler's bias and clamps. */
} SamplePoint;

/* How much each coordinate changes along the screen's X and along its Y. */
typedef struct Gradients {
  float along[2][3];
} Gradients;

/* From a point to its neighbours along the screen's X and Y. */
Gradients gt_gradients_between(const Image *image, const SamplePoint *origin,
                               const SamplePoint neighbours[2]);
double gt_level_of_gradients(const Image *image, const Sampler *sampler,
                             const Gradients *gradients);
/* The level that would be read, and then the level of detail before it is clamped. */
Texel gt_query_level(const Image *image, const Sampler *sampler, double level);
/* Returns channels. */
Texel gt_sample_texel(TexelAccess access, const Sampler *sampler, SamplePoint point);
/* One component of each of the four texels that a linear filter would blend, in two dimensions; or
 * else of the nearest texel and the three that follow it. */
Texel gt_gather_texels(TexelAccess access, const Sampler *sampler, SamplePoint point,
                       unsigned component, bool starts_at_nearest);

/* How registers hold the image's components. */
static inline ChannelKind register_kind(const Image *image) {
  return image->kind == CHANNEL_UINT || image->kind == CHANNEL_SINT ? image->kind : CHANNEL_FLOAT;
}

#endif
