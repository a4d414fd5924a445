/* Finds the levels and the texels that a sample reads, and blends them.
 * Source: the Vulkan specification, "Image Operations". */
#include "sim/images/access.h"

/* The texture unit holds a coordinate as fixed point, with this many steps to a texel. */
enum { SUBTEXELS = 256 };

/* A sample of a cube map names a face by this many times the cube, plus the side. */
enum { FACE_STRIDE = 8 };

static int64_t modulo(int64_t value, int64_t period) {
  return (value % period + period) % period;
}

static void accumulate(Texel *sum, double weight, Texel texel) {
  for (unsigned i = 0; i < COUNT_OF(sum->values); i++)
    sum->values[i] += weight * texel.values[i];
}

/* ---- One texel ---- */

typedef struct Sampling {
  TexelAccess access; /* To one level. */
  const Sampler *sampler;
  const SamplePoint *point;
} Sampling;

/* A test is the set of the orders that pass it. */
static bool passes(unsigned test, float reference, float texel) {
  if (isunordered(reference, texel))
    return test == GPUTD_DEPTH_NOT_EQUAL || test == GPUTD_DEPTH_ALWAYS;
  return test & (reference < texel   ? GPUTD_DEPTH_LESS
                 : reference > texel ? GPUTD_DEPTH_GREATER
                                     : GPUTD_DEPTH_EQUAL);
}

/* It is the outcomes of comparisons that are filtered, and not the depths. */
static Texel fetch(const Sampling *sampling, const int64_t position[3]) {
  const Image *image = sampling->access.image;
  Texel texel =
      gt_load_texel(sampling->access, position, gt_texel_border(image, sampling->sampler));
  if (!sampling->point->compares)
    return texel;
  float reference = sampling->point->reference;
  if (image->kind == CHANNEL_UNORM)
    reference = fminf(fmaxf(reference, 0), 1);
  double outcome = passes(sampling->sampler->depth_test, reference, (float)texel.values[0]);
  return (Texel){{outcome, outcome, outcome, outcome}};
}

/* ---- The edges of a cube ---- */

/* For each face: the axes in space of its two coordinates, and their directions. */
static const struct {
  int axes[2], signs[2];
} faces[CUBE_FACES] = {{{2, 1}, {-1, -1}}, {{2, 1}, {1, -1}}, {{0, 2}, {1, 1}},
                       {{0, 2}, {1, -1}},  {{0, 1}, {1, -1}}, {{0, 1}, {-1, -1}}};

/* Moves a position that is one texel past its face along `axis` onto the face that adjoins. Space
 * is measured in half texels from the cube's centre. */
static void fold(int64_t side, int64_t position[3], unsigned axis) {
  int64_t face = position[2] % CUBE_FACES;
  int64_t space[3];
  space[face / 2] = face % 2 ? 1 - side : side - 1;
  for (unsigned i = 0; i < 2; i++)
    space[faces[face].axes[i]] = faces[face].signs[i] * (2 * position[i] + 1 - side);
  int64_t major = faces[face].axes[axis];
  int64_t next = 2 * major + (space[major] < 0);
  for (unsigned i = 0; i < 2; i++)
    position[i] = (faces[next].signs[i] * space[faces[next].axes[i]] + side - 1) / 2;
  position[2] += next - face;
}

/* Past a corner there is no texel, so the three that meet there are averaged. */
static Texel fetch_around_cube(const Sampling *sampling, const int64_t position[3]) {
  int64_t side = sampling->access.image->size[0];
  int64_t inside[3] = {MIN(MAX(position[0], 0), side - 1), MIN(MAX(position[1], 0), side - 1),
                       position[2]};
  Texel across[2];
  unsigned num_edges = 0;
  for (unsigned axis = 0; axis < 2; axis++) {
    if (position[axis] == inside[axis])
      continue;
    int64_t moved[3] = {inside[0], inside[1], inside[2]};
    moved[axis] = position[axis] < 0 ? -1 : side;
    fold(side, moved, axis);
    across[num_edges++] = fetch(sampling, moved);
  }
  if (num_edges == 1)
    return across[0];
  Texel texel = fetch(sampling, inside);
  if (num_edges == 0)
    return texel;
  for (unsigned i = 0; i < COUNT_OF(texel.values); i++)
    texel.values[i] = (texel.values[i] + across[0].values[i] + across[1].values[i]) / 3;
  return texel;
}

/* ---- Within a level ---- */

/* Along each axis: two neighbours, and the second one's share. */
typedef struct Footprint {
  int64_t positions[3][2];
  double shares[3];
  bool is_seamless;
} Footprint;

static int64_t apply_edge(int64_t position, int64_t size, unsigned edge) {
  switch (edge) {
  case EDGE_REPEAT:
    return modulo(position, size);
  case EDGE_MIRROR:
    return MIN(modulo(position, 2 * size), modulo(-1 - position, 2 * size));
  case EDGE_CLAMP:
    return MIN(MAX(position, 0), size - 1);
  case EDGE_MIRROR_ONCE:
    return MIN(MAX(position, -1 - position), size - 1);
  default:
    return position;
  }
}

static int64_t layer_at(const Image *image, float coordinate) {
  int64_t layers = image->size[num_axes(image)];
  if (image->dim != DIM_CUBE)
    return saturate_and_round(coordinate, 0, (double)layers - 1);
  int64_t number = saturate_and_round(coordinate, INT32_MIN, INT32_MAX);
  int64_t cube = MIN(number / FACE_STRIDE, layers / CUBE_FACES - 1);
  return MAX(cube, 0) * CUBE_FACES + MIN(modulo(number, FACE_STRIDE), CUBE_FACES - 1);
}

/* Mesa puts a face from 1 to 2, less what rounding takes. ROCm's device library puts it from 0 to
 * 1, and no manual says what a chip makes of that. Both are taken. */
static double place_on_face(float coordinate) {
  return fmin(fmax(coordinate > 1 - 0x1p-20 ? coordinate - 1 : coordinate, 0), 1);
}

/* In steps, from the edge of the first texel, or for a linear filter from its centre. */
static int64_t steps_along(const Sampling *sampling, unsigned axis, bool is_linear) {
  const Image *image = sampling->access.image;
  float coordinate = sampling->point->coordinates[axis];
  double place = image->dim == DIM_CUBE ? place_on_face(coordinate) : coordinate;
  place *= sampling->sampler->is_unnormalized ? 1 : image->size[axis];
  if (!is_linear && sampling->sampler->truncates)
    place = floor(place);
  int64_t steps = saturate_and_round(place * SUBTEXELS, -0x1p60, 0x1p60);
  return steps + (int64_t)sampling->point->offsets[axis] * SUBTEXELS -
         (is_linear ? SUBTEXELS / 2 : 0);
}

static Footprint footprint_of(const Sampling *sampling, bool is_linear) {
  const Image *image = sampling->access.image;
  unsigned axes = num_axes(image);
  Footprint footprint = {.is_seamless = image->dim == DIM_CUBE && !sampling->sampler->has_seams};
  for (unsigned axis = 0; axis < axes; axis++) {
    int64_t steps = steps_along(sampling, axis, is_linear), fraction = modulo(steps, SUBTEXELS);
    unsigned edge = sampling->sampler->edges[axis];
    if (footprint.is_seamless)
      edge = is_linear ? EDGE_BORDER : EDGE_CLAMP;
    for (unsigned i = 0; i < 2; i++)
      footprint.positions[axis][i] =
          apply_edge((steps - fraction) / SUBTEXELS + i, image->size[axis], edge);
    footprint.shares[axis] = is_linear ? (double)fraction / SUBTEXELS : 0;
  }
  if (has_layers(image))
    footprint.positions[axes][0] = layer_at(image, sampling->point->coordinates[axes]);
  return footprint;
}

/* Bit n of `corner` chooses the neighbour along axis n. */
static Texel fetch_corner(const Sampling *sampling, const Footprint *footprint, unsigned corner) {
  int64_t position[3];
  for (unsigned axis = 0; axis < 3; axis++)
    position[axis] = footprint->positions[axis][corner >> axis & 1];
  return footprint->is_seamless ? fetch_around_cube(sampling, position) : fetch(sampling, position);
}

/* A texel with no weight is not read, and one with all of it keeps its bits. */
static Texel sample_level(Sampling sampling, bool is_linear, unsigned level) {
  Image part = gt_image_level(sampling.access.image, level);
  sampling.access.image = &part;
  Footprint footprint = footprint_of(&sampling, is_linear);
  Texel blend = {0};
  for (unsigned corner = 0; corner < 1U << num_axes(&part); corner++) {
    double weight = 1;
    for (unsigned axis = 0; axis < num_axes(&part); axis++)
      weight *= corner >> axis & 1 ? footprint.shares[axis] : 1 - footprint.shares[axis];
    if (weight == 1)
      return fetch_corner(&sampling, &footprint, corner);
    if (weight > 0)
      accumulate(&blend, weight, fetch_corner(&sampling, &footprint, corner));
  }
  return blend;
}

/* ---- Between levels ---- */

/* Where a point of a cube lies along one axis of the plane of another's face, from 0 to 1. */
static double seen_from_face(const Image *image, const SamplePoint *point, const SamplePoint *other,
                             unsigned axis) {
  int64_t own = layer_at(image, point->coordinates[2]) % CUBE_FACES;
  int64_t face = layer_at(image, other->coordinates[2]) % CUBE_FACES;
  double space[3];
  space[own / 2] = own % 2 ? -1 : 1;
  for (unsigned i = 0; i < 2; i++)
    space[faces[own].axes[i]] =
        faces[own].signs[i] * (2 * place_on_face(point->coordinates[i]) - 1);
  return (faces[face].signs[axis] * space[faces[face].axes[axis]] / fabs(space[face / 2]) + 1) / 2;
}

Gradients gt_gradients_between(const Image *image, const SamplePoint *origin,
                               const SamplePoint neighbours[2]) {
  Gradients gradients = {0};
  for (unsigned direction = 0; direction < COUNT_OF(gradients.along); direction++) {
    const SamplePoint *next = &neighbours[direction];
    for (unsigned axis = 0; axis < num_axes(image); axis++)
      gradients.along[direction][axis] = image->dim == DIM_CUBE
                                             ? (float)(seen_from_face(image, next, origin, axis) -
                                                       place_on_face(origin->coordinates[axis]))
                                             : next->coordinates[axis] - origin->coordinates[axis];
  }
  return gradients;
}

double gt_level_of_gradients(const Image *image, const Sampler *sampler,
                             const Gradients *gradients) {
  Image base = gt_image_level(image, 0);
  double longest = 0;
  for (unsigned direction = 0; direction < COUNT_OF(gradients->along); direction++) {
    double square = 0;
    for (unsigned axis = 0; axis < num_axes(image); axis++) {
      double texels = sampler->is_unnormalized ? 1 : base.size[axis];
      texels *= gradients->along[direction][axis];
      square += texels * texels;
    }
    longest = fmax(longest, square);
  }
  return longest > 0 ? log2(longest) / 2 : -INFINITY;
}

typedef struct LevelChoice {
  unsigned first;
  double share; /* Of the next one. */
  bool minifies;
} LevelChoice;

static LevelChoice choose_levels(const Image *image, const Sampler *sampler, double level) {
  int64_t steps = saturate_and_round((level + sampler->bias) * LEVEL_STEPS,
                                     (double)sampler->least_level * LEVEL_STEPS,
                                     (double)sampler->most_level * LEVEL_STEPS);
  LevelChoice choice = {.minifies = steps > 0};
  if (sampler->mip_filter == GPUTD_MIP_NONE)
    return choice;
  steps = MIN(steps, (int64_t)(num_levels(image) - 1) * LEVEL_STEPS);
  if (sampler->mip_filter == GPUTD_MIP_NEAREST)
    steps += LEVEL_STEPS / 2;
  else
    choice.share = (double)(steps % LEVEL_STEPS) / LEVEL_STEPS;
  choice.first = (unsigned)(steps / LEVEL_STEPS);
  return choice;
}

Texel gt_query_level(const Image *image, const Sampler *sampler, double level) {
  enum { FARTHEST = 32 * LEVEL_STEPS }; /* As far as a bias reaches. */
  LevelChoice choice = choose_levels(image, sampler, level);
  int64_t steps = saturate_and_round((level + sampler->bias) * LEVEL_STEPS, -FARTHEST, FARTHEST);
  return (Texel){{choice.first + choice.share, (double)steps / LEVEL_STEPS}};
}

Texel gt_sample_texel(TexelAccess access, const Sampler *sampler, SamplePoint point) {
  LevelChoice levels = choose_levels(access.image, sampler, point.level);
  bool is_linear = sampler->is_linear[levels.minifies];
  Sampling sampling = {access, sampler, &point};
  Texel finer = sample_level(sampling, is_linear, levels.first);
  if (levels.share == 0)
    return finer;
  Texel blend = {0};
  accumulate(&blend, 1 - levels.share, finer);
  accumulate(&blend, levels.share, sample_level(sampling, is_linear, levels.first + 1));
  return blend;
}

Texel gt_gather_texels(TexelAccess access, const Sampler *sampler, SamplePoint point,
                       unsigned component, bool starts_at_nearest) {
  static const uint8_t corners[] = {2, 3, 1, 0};
  LevelChoice levels = choose_levels(access.image, sampler, point.level);
  Image part = gt_image_level(access.image, levels.first + (levels.share >= 0.5));
  access.image = &part;
  Sampling sampling = {access, sampler, &point};
  Footprint footprint = footprint_of(&sampling, !starts_at_nearest);
  Texel gathered;
  for (unsigned i = 0; i < COUNT_OF(corners); i++) {
    Texel colour = gt_texel_to_colour(&part, fetch_corner(&sampling, &footprint, corners[i]));
    gathered.values[i] = colour.values[component];
  }
  return gathered;
}
