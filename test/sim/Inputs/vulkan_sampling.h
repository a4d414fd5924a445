/* The formulas of the Vulkan specification's "Image Operations", with 8 bits of subtexel precision
 * and of mipmap precision, on images whose texels are a function of their place. */
#ifndef GPUTD_TEST_VULKAN_SAMPLING_H
#define GPUTD_TEST_VULKAN_SAMPLING_H

#include "unit.h"

#include <gputd/image.h>
#include <math.h>

typedef struct Query {
  float at[4], level, least, dx[3], dy[3];
} Query;

typedef struct Texture {
  gputd_image_shape shape;
  int axes; /* Without the layers. */
  uint32_t extent[3];
  int levels, base;
} Texture;

typedef struct Filter {
  bool is_linear;
  gputd_mip_filter mip;
  float bias, least, most;
} Filter;

static inline int side_of(const Texture *t, int level, int axis) {
  return (int)(axis < t->axes ? MAX(t->extent[axis] >> level, 1) : t->extent[axis]);
}

static inline float texel_at(int level, const int at[3], int channel) {
  uint64_t seed = ((((uint64_t)level * 64 + at[0]) * 64 + at[1]) * 64 + at[2]) * 4 + channel;
  return (float)(random_bits(&seed) % 1024) / 1024;
}

static inline double to_8_bits(double value) {
  return nearbyint(value * 256) / 256;
}

/* "Cube Map Face Selection". Returns the face. */
static inline int project(const double r[3], double st[2]) {
  double x = fabs(r[0]), y = fabs(r[1]), z = fabs(r[2]);
  int major = z >= x && z >= y ? 2 : y >= x;
  int face = 2 * major + (r[major] < 0);
  const double sc[] = {-r[2], r[2], r[0], r[0], r[0], -r[0]};
  const double tc[] = {-r[1], -r[1], r[2], -r[2], -r[1], -r[1]};
  st[0] = sc[face] / fabs(r[major]) / 2 + 0.5;
  st[1] = tc[face] / fabs(r[major]) / 2 + 0.5;
  return face;
}

/* "Cube Map Edge Handling": a texel past an edge is the one that its centre's direction meets. */
static inline double cube_texel(int level, int n, int i, int j, int layer, int channel) {
  int near_i = MIN(MAX(i, 0), n - 1), near_j = MIN(MAX(j, 0), n - 1);
  if (i != near_i && j != near_j)
    return (cube_texel(level, n, near_i, near_j, layer, channel) +
            cube_texel(level, n, i, near_j, layer, channel) +
            cube_texel(level, n, near_i, j, layer, channel)) /
           3;
  double s = i == near_i ? (2.0 * i + 1) / n - 1 : copysign(1.001, i);
  double t = j == near_j ? (2.0 * j + 1) / n - 1 : copysign(1.001, j);
  const double directions[6][3] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                   {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
  double st[2];
  int face = project(directions[layer % 6], st);
  return texel_at(level, (int[]){(int)(st[0] * n), (int)(st[1] * n), layer / 6 * 6 + face},
                  channel);
}

/* The first axis repeats, the second is mirrored, and the third is clamped to its edge. */
static inline double wrapped_texel(const Texture *t, int level, const int at[3], int channel) {
  if (t->shape == GPUTD_IMAGE_CUBE)
    return cube_texel(level, side_of(t, level, 0), at[0], at[1], at[2], channel);
  int wrapped[3] = {at[0], at[1], at[2]};
  for (int axis = 0; axis < t->axes; axis++) {
    int n = side_of(t, level, axis), ahead = at[axis] + 16 * n, mirror = ahead % (2 * n) - n;
    wrapped[axis] = axis == 0   ? ahead % n
                    : axis == 1 ? n - 1 - (mirror >= 0 ? mirror : -(1 + mirror))
                                : MIN(MAX(at[axis], 0), n - 1);
  }
  return texel_at(level, wrapped, channel);
}

/* Gives the first texel, and the weights of those after it. */
static inline void locate(const Texture *t, const Query *q, int level, bool is_linear, int first[3],
                          double weights[3]) {
  double st[3] = {q->at[0], q->at[1], q->at[2]};
  if (t->shape == GPUTD_IMAGE_CUBE)
    first[2] = project((double[]){q->at[0], q->at[1], q->at[2]}, st) +
               6 * (int)fmin(fmax(nearbyintf(q->at[3]), 0), t->extent[2] / 6.0 - 1);
  else if (t->axes < 3)
    first[t->axes] = (int)fmin(fmax(nearbyintf(q->at[t->axes]), 0), t->extent[t->axes] - 1);
  for (int axis = 0; axis < t->axes; axis++) {
    double u = to_8_bits(st[axis] * side_of(t, level, axis)) - (is_linear ? 0.5 : 0);
    if (t->shape == GPUTD_IMAGE_CUBE && !is_linear)
      u = fmin(u, side_of(t, level, axis) - 1);
    first[axis] = (int)floor(u);
    weights[axis] = is_linear ? u - floor(u) : 0;
  }
}

static inline double filter_level(const Texture *t, const Query *q, int level, bool is_linear,
                                  int channel) {
  int first[3] = {0};
  double w[3] = {0}, sum = 0;
  locate(t, q, level, is_linear, first, w);
  for (int k = 0; k < 2; k++)
    for (int j = 0; j < 2; j++)
      for (int i = 0; i < 2; i++) {
        double weight = (i ? w[0] : 1 - w[0]) * (j ? w[1] : 1 - w[1]) * (k ? w[2] : 1 - w[2]);
        int at[3] = {first[0] + i, first[1] + j, first[2] + k};
        sum += weight > 0 ? weight * wrapped_texel(t, level, at, channel) : 0;
      }
  return sum;
}

/* "Scale Factor Operation" */
static inline double level_of_gradients(const Texture *t, const Query *q) {
  double along_x = 0, along_y = 0;
  for (int axis = 0; axis < t->axes; axis++) {
    along_x = hypot(along_x, (double)q->dx[axis] * side_of(t, t->base, axis));
    along_y = hypot(along_y, (double)q->dy[axis] * side_of(t, t->base, axis));
  }
  return log2(fmax(along_x, along_y));
}

/* "LOD Operation" and "Image Level(s) Selection" */
static inline double select_level(const Texture *t, Filter f, double lambda) {
  double clamped = fmin(fmax(to_8_bits(lambda + f.bias), f.least), f.most);
  double d = fmin(t->base + clamped, t->levels - 1);
  return f.mip == GPUTD_MIP_NONE ? t->base : f.mip == GPUTD_MIP_NEAREST ? floor(d + 0.5) : d;
}

static inline double sampled(const Texture *t, Filter f, const Query *q, double lambda,
                             int channel) {
  double d = select_level(t, f, lambda), delta = d - floor(d);
  return (1 - delta) * filter_level(t, q, (int)floor(d), f.is_linear, channel) +
         delta * filter_level(t, q, (int)ceil(d), f.is_linear, channel);
}

/* "Texel Gathering", of green. */
static inline double gathered(const Texture *t, Filter f, const Query *q, double lambda,
                              int which) {
  int level = (int)floor(select_level(t, f, lambda) + 0.5), at[3] = {0};
  double weights[3];
  locate(t, q, level, true, at, weights);
  at[0] += which == 1 || which == 2;
  at[1] += which < 2;
  return wrapped_texel(t, level, at, 1);
}

#endif
