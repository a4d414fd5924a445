/* Image and sampler arguments. The kernel gets a pointer to a descriptor in constant memory. */
#include "sim/launch.h"

#include <inttypes.h>

static const char *const type_names[] = {[GPUTD_IMAGE_1D] = "image1d_t",
                                         [GPUTD_IMAGE_2D] = "image2d_t",
                                         [GPUTD_IMAGE_3D] = "image3d_t",
                                         [GPUTD_IMAGE_1D_ARRAY] = "image1d_array_t",
                                         [GPUTD_IMAGE_2D_ARRAY] = "image2d_array_t",
                                         [GPUTD_IMAGE_1D_BUFFER] = "image1d_buffer_t",
                                         [GPUTD_IMAGE_CUBE] = "image of cubes"};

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
  for (size_t i = GPUTD_IMAGE_1D; wanted && i < COUNT_OF(type_names); i++) {
    if (strcmp(wanted, type_names[i]) == 0 && strcmp(wanted, given) != 0)
      gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "%s must be an %s, not an %s", name, wanted,
              given);
  }
}

static gputd_status add_image(gputd_sim_launch *launch, const gputd_image *image,
                              const char *type_name, Region texels, gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_IMAGE);
  check_shape(launch, name, type_name);
  if (texels.size != gputd_image_bytes(image))
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID,
            "the texels of %s must have %" PRIu64 " bytes, not %" PRIu64, name,
            gputd_image_bytes(image), texels.size);
  Region region = texels;
  region.name = name;
  uint64_t address = gt_memory_map(&launch->memory, region)->address;
  uint32_t *words = NEW_ARRAY(&launch->argument_arena, uint32_t, GPUTD_IMAGE_DWORDS);
  gputd_status status =
      gputd_image_write_descriptor(&launch->st, image, address, words, diagnostic);
  if (!status)
    add_descriptor(launch, ARG_IMAGE, name, words, GPUTD_IMAGE_DWORDS);
  return status;
}

gputd_status gputd_sim_add_image(gputd_sim_launch *launch, gputd_image_shape shape,
                                 const uint32_t *extent, const char *channel_order,
                                 const char *channel_type, void *data, size_t size,
                                 gputd_diagnostic *diagnostic) {
  gputd_image image;
  gputd_status status = gputd_image_make(&launch->st, shape, extent, channel_order, channel_type, 1,
                                         &image, diagnostic);
  Region texels = {.size = data ? size : 0, .data = data, .writable = true};
  return status ? status : add_image(launch, &image, type_names[shape], texels, diagnostic);
}

gputd_status gputd_sim_add_sampler(gputd_sim_launch *launch, bool is_normalized,
                                   gputd_addressing addressing, bool is_linear,
                                   gputd_diagnostic *diagnostic) {
  gputd_sampler sampler;
  if (gputd_sampler_make(is_normalized, addressing, is_linear, &sampler, diagnostic))
    return GPUTD_ERROR_INVALID;
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_SAMPLER);
  uint32_t *words = NEW_ARRAY(&launch->argument_arena, uint32_t, GPUTD_SAMPLER_DWORDS);
  gputd_sampler_write_descriptor(&launch->st, &sampler, words);
  add_descriptor(launch, ARG_SAMPLER, name, words, GPUTD_SAMPLER_DWORDS);
  return GPUTD_OK;
}
