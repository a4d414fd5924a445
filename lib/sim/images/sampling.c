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
static Texel load_around_cube(TexelAccess access, const int64_t position[3]) {
  int64_t side = access.image->size[0];
  int64_t inside[3] = {MIN(MAX(position[0], 0), side - 1), MIN(MAX(position[1], 0), side - 1),
                       position[2]};
  Texel across[2];
  unsigned num_edges = 0;
  for (unsigned axis = 0; axis < 2; axis++) {
    if (position[axis] == inside[axis])
      continue;
    int64_t moved[3] = {inside[0], inside[1], inside[2]};
    moved[axis] = position[axis];
    fold(side, moved, axis);
    across[num_edges++] = gt_load_texel(access, moved, (Texel){0});
  }
  if (num_edges == 1)
    return across[0];
  Texel texel = gt_load_texel(access, inside, (Texel){0});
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
  Texel border;
} Footprint;

static int64_t apply_edge(int64_t position, int64_t size, unsigned edge) {
  switch (edge) {
  case EDGE_REPEAT:
    return modulo(position, size);
  case EDGE_MIRROR:
    return MIN(modulo(position, 2 * size), modulo(-1 - position, 2 * size));
  case EDGE_CLAMP:
    return MIN(MAX(position, 0), size - 1);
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

static Footprint footprint_of(const Image *image, const Sampler *sampler, bool is_linear,
                              const float coordinates[3]) {
  bool is_cube = image->dim == DIM_CUBE;
  Footprint footprint = {.is_seamless = is_cube && !sampler->has_seams,
                         .border = gt_texel_border(image, sampler)};
  for (unsigned axis = 0; axis < num_axes(image); axis++) {
    uint32_t size = image->size[axis];
    double place = is_cube ? place_on_face(coordinates[axis]) : coordinates[axis];
    double scale = sampler->is_unnormalized ? 1 : size;
    int64_t steps = saturate_and_round(place * scale * SUBTEXELS, -0x1p60, 0x1p60);
    if (is_linear)
      steps -= SUBTEXELS / 2;
    int64_t fraction = modulo(steps, SUBTEXELS);
    unsigned edge = sampler->edges[axis];
    if (footprint.is_seamless)
      edge = is_linear ? EDGE_BORDER : EDGE_CLAMP;
    for (unsigned i = 0; i < 2; i++)
      footprint.positions[axis][i] = apply_edge((steps - fraction) / SUBTEXELS + i, size, edge);
    footprint.shares[axis] = is_linear ? (double)fraction / SUBTEXELS : 0;
  }
  if (has_layers(image))
    footprint.positions[num_axes(image)][0] = layer_at(image, coordinates[num_axes(image)]);
  return footprint;
}

/* Bit n of `corner` chooses the neighbour along axis n. */
static Texel load_corner(TexelAccess access, const Footprint *footprint, unsigned corner) {
  int64_t position[3];
  for (unsigned axis = 0; axis < 3; axis++)
    position[axis] = footprint->positions[axis][corner >> axis & 1];
  return footprint->is_seamless ? load_around_cube(access, position)
                                : gt_load_texel(access, position, footprint->border);
}

/* A texel with no weight is not read, and one with all of it keeps its bits. */
static Texel sample_level(TexelAccess access, const Sampler *sampler, bool is_linear,
                          unsigned level, const float coordinates[3]) {
  Image part = gt_image_level(access.image, level);
  access.image = &part;
  Footprint footprint = footprint_of(&part, sampler, is_linear, coordinates);
  Texel blend = {0};
  for (unsigned corner = 0; corner < 1U << num_axes(&part); corner++) {
    double weight = 1;
    for (unsigned axis = 0; axis < num_axes(&part); axis++)
      weight *= corner >> axis & 1 ? footprint.shares[axis] : 1 - footprint.shares[axis];
    if (weight == 1)
      return load_corner(access, &footprint, corner);
    if (weight > 0)
      accumulate(&blend, weight, load_corner(access, &footprint, corner));
  }
  return blend;
}

/* ---- Between levels ---- */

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

Texel gt_sample_texel(TexelAccess access, const Sampler *sampler, SamplePoint point) {
  LevelChoice levels = choose_levels(access.image, sampler, point.level);
  bool is_linear = sampler->is_linear[levels.minifies];
  Texel finer = sample_level(access, sampler, is_linear, levels.first, point.coordinates);
  if (levels.share == 0)
    return finer;
  Texel blend = {0};
  accumulate(&blend, 1 - levels.share, finer);
  accumulate(&blend, levels.share,
             sample_level(access, sampler, is_linear, levels.first + 1, point.coordinates));
  return blend;
}

Texel gt_gather_texels(TexelAccess access, const Sampler *sampler, SamplePoint point,
                       unsigned component) {
  static const uint8_t corners[] = {2, 3, 1, 0};
  LevelChoice levels = choose_levels(access.image, sampler, point.level);
  Image part = gt_image_level(access.image, levels.first + (levels.share >= 0.5));
  access.image = &part;
  Footprint footprint = footprint_of(&part, sampler, true, point.coordinates);
  Texel gathered;
  for (unsigned i = 0; i < COUNT_OF(corners); i++) {
    Texel colour = gt_texel_to_colour(&part, load_corner(access, &footprint, corners[i]));
    gathered.values[i] = colour.values[component];
  }
  return gathered;
}
