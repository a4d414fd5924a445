/* Mip levels, cube maps and gathers against Vulkan's formulas, in LLVM's code and in ours.
 *
 * RUN: for target in gfx803 gfx906 gfx90a gfx1030 gfx1100 gfx1201; do \
 * RUN:   %compile -mcpu=$target %S/Inputs/levels.cl -o %t.o && sim-levels $target %t.o && \
 * RUN:   %compile -mcpu=$target -emit-llvm %S/Inputs/levels.cl -o %t.bc && \
 * RUN:   gputd-llc -mcpu=$target -filetype=obj %t.bc -o %t.o && sim-levels $target %t.o \
 * RUN:   || exit 1; done
 * END. */
#include "Inputs/read_file.h"
#include "Inputs/vulkan_sampling.h"

#include <gputd/device.h>

enum { LANES = 256, CHANNELS = 4 };

static const Texture rows = {GPUTD_IMAGE_1D_ARRAY, 1, {21, 3, 1}, 5, 0};
static const Texture plane = {GPUTD_IMAGE_2D, 2, {24, 10, 1}, 5, 0};
static const Texture smaller_plane = {GPUTD_IMAGE_2D, 2, {24, 10, 1}, 4, 1};
static const Texture pitched_plane = {GPUTD_IMAGE_2D, 2, {7, 5, 1}, 1, 0};
static const Texture layers = {GPUTD_IMAGE_2D_ARRAY, 2, {9, 20, 3}, 4, 1};
static const Texture volume = {GPUTD_IMAGE_3D, 3, {12, 5, 9}, 4, 0};
static const Texture cubes = {GPUTD_IMAGE_CUBE, 2, {6, 6, 12}, 3, 0};

static const Filter filters[] = {{false, GPUTD_MIP_NEAREST, 0, 0, 1000},
                                 {true, GPUTD_MIP_LINEAR, 0, 0, 1000},
                                 {false, GPUTD_MIP_LINEAR, -0.75F, 0.25F, 1.5F},
                                 {true, GPUTD_MIP_NEAREST, 1.25F, 0, 2},
                                 {true, GPUTD_MIP_NONE, 1, 0, 1000}};

static const char *target;
static gputd_subtarget *st;
static gputd_sim_device *device;
static gputd_sim_program *program;
static gputd_diagnostic diagnostic;

static Query queries[LANES];
static float results[LANES][CHANNELS];
static gputd_image image;
static _Alignas(GPUTD_IMAGE_ALIGNMENT) uint8_t texels[1 << 15];

#define SUCCEEDS(call) CHECK_THAT(!(call), "%s: %s", target, gputd_diagnostic_message(&diagnostic))

static float *place_of(int level, const int at[3]) {
  uint64_t offset = gputd_image_level(&image, level, GPUTD_LEVEL_OFFSET);
  for (int axis = 0; axis < 3; axis++)
    offset += at[axis] * gputd_image_level(&image, level, GPUTD_LEVEL_TEXEL_BYTES + axis);
  return (float *)&texels[offset];
}

static void fill(const Texture *t) {
  SUCCEEDS(
      gputd_image_make(st, t->shape, t->extent, "rgba", "float", t->levels, &image, &diagnostic));
  SUCCEEDS(gputd_image_set_base_level(&image, t->base, &diagnostic));
  if (t == &pitched_plane)
    SUCCEEDS(gputd_image_set_row_pitch(st, &image, 512, &diagnostic));
  CHECK(gputd_image_bytes(&image) <= sizeof texels);
  for (int level = 0; level < t->levels; level++) {
    int width = side_of(t, level, 0), height = side_of(t, level, 1);
    for (int i = 0; i < width * height * side_of(t, level, 2); i++) {
      int at[3] = {i % width, i / width % height, i / width / height};
      for (int channel = 0; channel < CHANNELS; channel++)
        place_of(level, at)[channel] = texel_at(level, at, channel);
    }
  }
}

static void write_sampler(Filter f, uint32_t *words) {
  gputd_sampler sampler;
  SUCCEEDS(gputd_sampler_make(true, GPUTD_ADDRESS_REPEAT, f.is_linear, &sampler, &diagnostic));
  SUCCEEDS(gputd_sampler_set_addressing(&sampler, 1, GPUTD_ADDRESS_MIRRORED_REPEAT, &diagnostic));
  SUCCEEDS(gputd_sampler_set_addressing(&sampler, 2, GPUTD_ADDRESS_CLAMP_TO_EDGE, &diagnostic));
  SUCCEEDS(gputd_sampler_set_levels(&sampler, f.mip, f.bias, f.least, f.most, &diagnostic));
  gputd_sampler_write_descriptor(st, &sampler, words);
}

static gputd_status run(const char *kernel, Filter filter) {
  gputd_sim_allocation *memory;
  SUCCEEDS(gputd_sim_allocate(device, GPUTD_MEMORY_DEVICE, gputd_image_bytes(&image), texels,
                              "texels", &memory, &diagnostic));
  uint32_t image_words[GPUTD_IMAGE_DWORDS], sampler_words[GPUTD_SAMPLER_DWORDS], lanes = LANES;
  SUCCEEDS(gputd_image_write_descriptor(st, &image, gputd_sim_allocation_address(memory),
                                        image_words, &diagnostic));
  write_sampler(filter, sampler_words);
  gputd_sim_launch *launch;
  SUCCEEDS(gputd_sim_create_launch(program, kernel, &launch, &diagnostic));
  SUCCEEDS(gputd_sim_set(launch, GPUTD_SIM_ALLOW_LLVM_22_HAZARDS, true, &diagnostic));
  SUCCEEDS(gputd_sim_add_buffer(launch, results, sizeof results, &diagnostic));
  SUCCEEDS(gputd_sim_add_buffer(launch, queries, sizeof queries, &diagnostic));
  SUCCEEDS(gputd_sim_add_buffer(launch, image_words, sizeof image_words, &diagnostic));
  SUCCEEDS(gputd_sim_add_buffer(launch, sampler_words, sizeof sampler_words, &diagnostic));
  gputd_status status = gputd_sim_run(launch, 1, &lanes, &lanes, NULL, &diagnostic);
  gputd_sim_destroy_launch(launch);
  gputd_sim_free(device, memory);
  return status;
}

static void expect(const char *kernel, int lane, int channel, double expected) {
  CHECK_THAT(fabs(results[lane][channel] - expected) < 1e-5,
             "%s on %s: channel %d of lane %d is %f, not %f", kernel, target, channel, lane,
             results[lane][channel], expected);
}

/* A half holds each of these exactly. */
static float random_from(uint64_t *seed, float low, unsigned span) {
  return low + (float)random_between(seed, 0, span * 128) / 128;
}

static void choose_places(const Texture *t) {
  uint64_t seed = t->shape;
  for (Query *q = queries; q < queries + LANES; q++) {
    q->level = random_from(&seed, -1, 6);
    q->least = random_from(&seed, 0, 1);
    q->at[3] = random_from(&seed, -1, 3);
    float scale = 1.0F / (float)(1 << random_between(&seed, 0, 6));
    for (int axis = 0; axis < 3; axis++) {
      q->at[axis] = t == &cubes ? random_from(&seed, -1, 2) : random_from(&seed, -1, 4);
      q->dx[axis] = random_from(&seed, -1, 2) * scale;
      q->dy[axis] = random_from(&seed, -1, 2) * scale;
    }
    /* A major axis of 1 keeps the kernel's division exact. */
    if (t == &cubes)
      q->at[random_between(&seed, 0, 2)] = random_between(&seed, 0, 1) ? 1 : -1;
  }
}

/* Makes the gradients of each quad's first lane the differences within the quad. */
static void spread_quads(void) {
  for (int lane = 0; lane < LANES; lane++) {
    Query *q = &queries[lane], first = queries[lane & ~3];
    for (int axis = 0; axis < 3; axis++) {
      q->dx[axis] = first.dx[axis];
      q->dy[axis] = first.dy[axis];
      q->at[axis] = first.at[axis] + (lane & 1 ? q->dx[axis] : 0) + (lane & 2 ? q->dy[axis] : 0);
    }
  }
}

typedef enum {
  LEVEL_ZERO,
  GIVEN_LEVEL,
  GRADIENTS,
  CLAMPED_GRADIENTS,
  QUADS,
  BIASED_QUADS /* Clamped too. */
} LevelSource;
typedef double Reference(const Texture *, Filter, const Query *, double, int);

static void check_samples(const char *kernel, const Texture *t, LevelSource source,
                          Reference *reference) {
  fill(t);
  choose_places(t);
  if (source >= QUADS)
    spread_quads();
  for (size_t i = 0; i < COUNT_OF(filters); i++) {
    SUCCEEDS(run(kernel, filters[i]));
    for (int lane = 0; lane < LANES; lane++) {
      const Query *q = &queries[lane];
      Filter filter = filters[i];
      if (source == CLAMPED_GRADIENTS || source == BIASED_QUADS)
        filter.least = fmaxf(filter.least, q->least);
      double lambda = source >= GRADIENTS ? level_of_gradients(t, q) : source ? q->level : 0;
      lambda += source == BIASED_QUADS ? q->level : 0;
      for (int channel = 0; channel < CHANNELS; channel++)
        expect(kernel, lane, channel, reference(t, filter, q, lambda, channel));
    }
  }
}

/* False if the lane's texel, or its level, is outside the image. */
static bool choose_texel(const Texture *t, int lane, int *level, int at[3]) {
  *level = t->base + lane % (t->levels - t->base + 1);
  bool is_inside = *level < t->levels;
  for (int axis = 0, rest = lane / 4; axis < 3; axis++) {
    at[axis] = axis == 0 ? rest % 4 : axis == 1 ? rest / 4 % 2 : rest / 8;
    queries[lane].at[axis] = (float)at[axis];
    is_inside &= at[axis] < side_of(t, *level, axis);
  }
  queries[lane].level = (float)(*level - t->base);
  return is_inside;
}

static void check_loads(const char *kernel, const Texture *t) {
  int level, at[3];
  fill(t);
  for (int lane = 0; lane < LANES; lane++)
    choose_texel(t, lane, &level, at);
  SUCCEEDS(run(kernel, filters[0]));
  for (int lane = 0; lane < LANES; lane++) {
    bool is_inside = choose_texel(t, lane, &level, at);
    for (int channel = 0; channel < CHANNELS; channel++)
      expect(kernel, lane, channel, is_inside ? texel_at(level, at, channel) : 0);
  }
}

static void check_stores(void) {
  static uint8_t expected[sizeof texels];
  int level, at[3];
  fill(&layers);
  for (int lane = 0; lane < LANES; lane++)
    if (choose_texel(&layers, lane, &level, at))
      memcpy(place_of(level, at), (float[]){-1, -1, -1, -1}, CHANNELS * sizeof(float));
  memcpy(expected, texels, sizeof texels);
  fill(&layers);
  CHECK(memcmp(expected, texels, sizeof texels) != 0);
  SUCCEEDS(run("store_layers", filters[0]));
  CHECK(memcmp(expected, texels, sizeof texels) == 0);
}

static void check_sizes(void) {
  static const double sizes[][CHANNELS] = {{4, 10, 3, 3}, {2, 5, 3, 3}, {1, 2, 3, 3}};
  fill(&layers);
  for (int lane = 0; lane < LANES; lane++)
    queries[lane].level = (float)(lane % 3);
  SUCCEEDS(run("size", filters[0]));
  for (int i = 0; i < LANES * CHANNELS; i++)
    expect("size", i / CHANNELS, i % CHANNELS, sizes[i / CHANNELS % 3][i % CHANNELS]);
}

static void check_explicit_levels(void) {
  check_samples("zero_2d", &smaller_plane, LEVEL_ZERO, sampled);
  check_samples("level_1d", &rows, GIVEN_LEVEL, sampled);
  check_samples("level_2d", &plane, GIVEN_LEVEL, sampled);
  check_samples("level_2d", &smaller_plane, GIVEN_LEVEL, sampled);
  check_samples("level_3d", &volume, GIVEN_LEVEL, sampled);
  check_samples("level_cube", &cubes, GIVEN_LEVEL, sampled);
  check_samples("gradients_1d", &rows, GRADIENTS, sampled);
  check_samples("clamped_2d", &smaller_plane, CLAMPED_GRADIENTS, sampled);
  check_samples("gradients_3d", &volume, GRADIENTS, sampled);
  if (strcmp(target, "gfx803") != 0)
    check_samples("halves_3d", &volume, GRADIENTS, sampled);
  check_samples("gather_green", &plane, LEVEL_ZERO, gathered);
  check_samples("gather_cube", &cubes, GIVEN_LEVEL, gathered);
}

/* The second channel is the level of detail. The first is within the image's levels. */
static void check_level_queries(void) {
  fill(&plane);
  choose_places(&plane);
  spread_quads();
  SUCCEEDS(run("query_level", filters[1]));
  for (int lane = 0; lane < LANES; lane++) {
    double lambda = nearbyint(256 * level_of_gradients(&plane, &queries[lane])) / 256;
    expect("query_level", lane, 0, fmin(fmax(lambda, 0), plane.levels - 1));
    expect("query_level", lane, 1, lambda);
  }
}

static void check_implicit_levels(void) {
  check_samples("implicit", &plane, QUADS, sampled);
  check_samples("biased_3d", &volume, BIASED_QUADS, sampled);
  check_level_queries();
}

int main(int argc, char **argv) {
  static SmallFile object;
  CHECK(argc == 3);
  target = argv[1];
  read_small_file(argv[2], &object);
  SUCCEEDS(gputd_subtarget_create(target, NULL, &st, &diagnostic));
  SUCCEEDS(gputd_sim_create_device(st, NULL, &device, &diagnostic));
  SUCCEEDS(gputd_sim_load_on(device, object.bytes, object.size, &program, &diagnostic));
  check_loads("load_3d", &volume);
  check_loads("load_cube", &cubes);
  check_stores();
  check_sizes();
  check_samples("implicit", &pitched_plane, LEVEL_ZERO, sampled);
  if (strcmp(target, "gfx90a") == 0) {
    check_samples("implicit", &plane, LEVEL_ZERO, sampled);
  } else {
    check_explicit_levels();
    check_implicit_levels();
  }
  gputd_sim_unload(program);
  gputd_sim_destroy_device(device);
  gputd_subtarget_destroy(st);
  return 0;
}
