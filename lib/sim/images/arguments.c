/* Image and sampler arguments. The kernel gets a pointer to a descriptor in constant memory. */
#include "sim/images/image.h"
#include "sim/launch.h"

#include <inttypes.h>

static const char *const type_names[] = {[DIM_1D] = "image1d_t",
                                         [DIM_2D] = "image2d_t",
                                         [DIM_3D] = "image3d_t",
                                         [DIM_CUBE] = "imagecube_array_t",
                                         [DIM_1D_ARRAY] = "image1d_array_t",
                                         [DIM_2D_ARRAY] = "image2d_array_t",
                                         [DIM_MSAA] = "image2d_msaa_t",
                                         [DIM_MSAA_ARRAY] = "image2d_array_msaa_t",
                                         "image1d_buffer_t",
                                         "imagecube_t"};
enum { NAME_OF_BUFFER = DIM_MSAA_ARRAY + 1, NAME_OF_ONE_CUBE };

static void add_descriptor(gputd_sim_launch *launch, ArgKind kind, const char *name,
                           uint32_t *words, size_t count) {
  Text title = {.arena = &launch->argument_arena};
  gt_text_format(&title, "the descriptor of %s", name);
  Region region = {.name = title.data, .size = count * sizeof *words, .data = (uint8_t *)words};
  gt_launch_add_pointer(launch, kind, gt_memory_map(&launch->memory, region));
}

/* One cube is also an array of one. */
static void check_shape(gputd_sim_launch *launch, const char *name, const Image *image) {
  const LoadedKernel *kernel = launch->kernel;
  const char *wanted = has_metadata(kernel) ? kernel->args[launch->arguments.count].type_name : "";
  bool is_one_cube = image->dim == DIM_CUBE && image->size[2] == CUBE_FACES;
  size_t given = image->is_buffer ? NAME_OF_BUFFER : is_one_cube ? NAME_OF_ONE_CUBE : image->dim;
  for (size_t i = 0; wanted && i < COUNT_OF(type_names); i++) {
    if (strcmp(wanted, type_names[i]) == 0 && i != given && !(is_one_cube && i == DIM_CUBE))
      gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "%s must be an %s, not an %s", name, wanted,
              type_names[given]);
  }
}

static uint64_t map_texels(gputd_sim_launch *launch, const char *name, const gputd_image *image,
                           void *data, size_t size) {
  Image opened = gt_opened_image(image);
  check_shape(launch, name, &opened);
  if (launch->listed && opened.last_level)
    gt_fail(&launch->trap, GPUTD_ERROR_UNSUPPORTED,
            "%s has mip levels, which the model of %s lacks", name, launch->st.name);
  if (size != gputd_image_bytes(image))
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID,
            "the texels of %s must have %" PRIu64 " bytes, not %zu", name, gputd_image_bytes(image),
            size);
  Region texels = {.name = name, .size = size, .data = data, .writable = true};
  return gt_memory_map(&launch->memory, texels)->address;
}

gputd_status gputd_sim_add_made_image(gputd_sim_launch *launch, const gputd_image *image,
                                      void *data, size_t size, gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_IMAGE);
  uint32_t *words = NEW_ARRAY(&launch->argument_arena, uint32_t, GPUTD_IMAGE_DWORDS);
  gputd_status status = GPUTD_OK;
  if (image) {
    uint64_t address = map_texels(launch, name, image, data, data ? size : 0);
    status = gputd_image_write_descriptor(&launch->st, image, address, words, diagnostic);
  }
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
  return status ? status : gputd_sim_add_made_image(launch, &image, data, size, diagnostic);
}

gputd_status gputd_sim_add_made_sampler(gputd_sim_launch *launch, const gputd_sampler *sampler,
                                        gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_SAMPLER);
  Sampler opened = gt_opened_sampler(sampler);
  if (launch->listed && opened.is_linear[0] != opened.is_linear[1])
    gt_fail(&launch->trap, GPUTD_ERROR_UNSUPPORTED,
            "%s chooses its filter by the level of detail, which the model of %s lacks", name,
            launch->st.name);
  uint32_t *words = NEW_ARRAY(&launch->argument_arena, uint32_t, GPUTD_SAMPLER_DWORDS);
  gputd_sampler_write_descriptor(&launch->st, sampler, words);
  add_descriptor(launch, ARG_SAMPLER, name, words, GPUTD_SAMPLER_DWORDS);
  return GPUTD_OK;
}

gputd_status gputd_sim_add_sampler(gputd_sim_launch *launch, bool is_normalized,
                                   gputd_addressing addressing, bool is_linear,
                                   gputd_diagnostic *diagnostic) {
  gputd_sampler sampler;
  gputd_status status =
      gputd_sampler_make(is_normalized, addressing, is_linear, &sampler, diagnostic);
  return status ? status : gputd_sim_add_made_sampler(launch, &sampler, diagnostic);
}
