/* Image and sampler arguments. The kernel gets a pointer to a descriptor in constant memory. */
#include "sim/images/image.h"
#include "sim/launch.h"

#include <inttypes.h>

static const struct {
  uint8_t dim;
  const char *type_name;
} shapes[] = {[GPUTD_IMAGE_1D] = {DIM_1D, "image1d_t"},
              [GPUTD_IMAGE_2D] = {DIM_2D, "image2d_t"},
              [GPUTD_IMAGE_3D] = {DIM_3D, "image3d_t"},
              [GPUTD_IMAGE_1D_ARRAY] = {DIM_1D_ARRAY, "image1d_array_t"},
              [GPUTD_IMAGE_2D_ARRAY] = {DIM_2D_ARRAY, "image2d_array_t"},
              [GPUTD_IMAGE_1D_BUFFER] = {DIM_1D, "image1d_buffer_t"}};

static void add_descriptor(gputd_sim_launch *launch, ArgKind kind, const char *name,
                           uint32_t *words, size_t count) {
  Text title = {.arena = &launch->argument_arena};
  gt_text_format(&title, "the descriptor of %s", name);
  Region region = {.name = title.data, .size = count * sizeof *words, .data = (uint8_t *)words};
  gt_launch_add_pointer(launch, kind, gt_memory_map(&launch->memory, region));
}

static void check_shape(gputd_sim_launch *launch, const char *name, const char *given) {
  const LoadedKernel *kernel = launch->kernel;
  const char *wanted = has_metadata(kernel) ? kernel->args[launch->arguments.count].type_name : "";
  for (size_t i = GPUTD_IMAGE_1D; wanted && i < COUNT_OF(shapes); i++) {
    if (strcmp(wanted, shapes[i].type_name) == 0 && strcmp(wanted, given) != 0)
      gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "%s must be an %s, not an %s", name, wanted,
              given);
  }
}

size_t gputd_sim_texel_size(const char *channel_order, const char *channel_type) {
  Image image = {0};
  return gt_image_set_format(&image, channel_order, channel_type, NULL) ? 0 : texel_bytes(&image);
}

static gputd_status add_image(gputd_sim_launch *launch, Image *image, const char *type_name,
                              Region texels, gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_IMAGE);
  check_shape(launch, name, type_name);
  for (unsigned axis = 0; axis < num_coordinates(image); axis++) {
    uint32_t most = gt_image_max_size(&launch->st, image, axis);
    if (image->size[axis] == 0 || image->size[axis] > most)
      gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "%s has a side of %u, and %s allows 1 to %u",
              name, image->size[axis], launch->st.name, most);
  }
  if (texels.size != image_bytes(image))
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID,
            "the texels of %s must have %" PRIu64 " bytes, not %" PRIu64, name, image_bytes(image),
            texels.size);
  Region region = texels;
  region.name = name;
  image->address = gt_memory_map(&launch->memory, region)->address;
  uint32_t *words = NEW_ARRAY(&launch->argument_arena, uint32_t, IMAGE_OBJECT_DWORDS);
  gt_image_write_object(&launch->st, image, words);
  add_descriptor(launch, ARG_IMAGE, name, words, IMAGE_OBJECT_DWORDS);
  return GPUTD_OK;
}

gputd_status gputd_sim_add_image(gputd_sim_launch *launch, gputd_image_shape shape,
                                 const uint32_t *extent, const char *channel_order,
                                 const char *channel_type, void *data, size_t size,
                                 gputd_diagnostic *diagnostic) {
  if (shape < GPUTD_IMAGE_1D || shape >= COUNT_OF(shapes))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown image shape %d", shape);
  Image image = {
      .dim = shapes[shape].dim, .size = {1, 1, 1}, .is_buffer = shape == GPUTD_IMAGE_1D_BUFFER};
  memcpy(image.size, extent, num_coordinates(&image) * sizeof *extent);
  gputd_status status = gt_image_set_format(&image, channel_order, channel_type, diagnostic);
  Region texels = {.size = data ? size : 0, .data = data, .writable = true};
  return status ? status : add_image(launch, &image, shapes[shape].type_name, texels, diagnostic);
}

gputd_status gputd_sim_add_sampler(gputd_sim_launch *launch, bool is_normalized,
                                   gputd_addressing addressing, bool is_linear,
                                   gputd_diagnostic *diagnostic) {
  static const uint8_t edges[] = {[GPUTD_ADDRESS_NONE] = EDGE_BORDER,
                                  [GPUTD_ADDRESS_CLAMP_TO_EDGE] = EDGE_CLAMP,
                                  [GPUTD_ADDRESS_CLAMP] = EDGE_BORDER,
                                  [GPUTD_ADDRESS_REPEAT] = EDGE_REPEAT,
                                  [GPUTD_ADDRESS_MIRRORED_REPEAT] = EDGE_MIRROR};
  if ((unsigned)addressing >= COUNT_OF(edges))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown addressing mode %d", addressing);
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_SAMPLER);
  Sampler sampler = {.is_unnormalized = !is_normalized, .is_linear = is_linear};
  memset(sampler.edges, edges[addressing], sizeof sampler.edges);
  uint32_t *words = NEW_ARRAY(&launch->argument_arena, uint32_t, SAMPLER_DWORDS);
  gt_sampler_write(&sampler, words);
  add_descriptor(launch, ARG_SAMPLER, name, words, SAMPLER_DWORDS);
  return GPUTD_OK;
}
