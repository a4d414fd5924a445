#include "image_arguments.h"

#include "common/files.h"
#include "common/options.h"

#include <inttypes.h>

enum { MAX_IMAGE_SIDE = 1 << 16 };

struct ImageForm {
  const char *name;
  gputd_image_shape shape;
  unsigned coordinates;
};

static const ImageForm image_forms[] = {{"image1d", GPUTD_IMAGE_1D, 1},
                                        {"image2d", GPUTD_IMAGE_2D, 2},
                                        {"image3d", GPUTD_IMAGE_3D, 3},
                                        {"image1d_array", GPUTD_IMAGE_1D_ARRAY, 2},
                                        {"image2d_array", GPUTD_IMAGE_2D_ARRAY, 3},
                                        {"image1d_buffer", GPUTD_IMAGE_1D_BUFFER, 1}};

const ImageForm *run_image_form(Suggestion *suggestion) {
  for (size_t i = 0; i < COUNT_OF(image_forms); i++) {
    if (strcmp(suggestion->typed, image_forms[i].name) == 0)
      return &image_forms[i];
    gt_suggest_offer(suggestion, image_forms[i].name);
  }
  return NULL;
}

/* Returns the number of texels. */
static uint64_t read_extent(Spelling *spelling, unsigned count, uint32_t extent[3]) {
  Tool *tool = spelling->tool;
  const char *field = run_next_field(spelling), *part = field;
  uint64_t texels = 1;
  for (unsigned axis = 0; axis < count; axis++) {
    size_t length = strcspn(part, "x");
    if ((part[length] == 'x') != (axis + 1 < count))
      tool_fail_usage(tool, "this image needs a size such as %.*s, not '%s'", (int)count * 3 - 1,
                      "64x48x16", field);
    const char *side = gt_arena_string(&tool->arena, part, length);
    texels *= extent[axis] = (uint32_t)tool_number(tool, "an image's side", side, MAX_IMAGE_SIDE);
    part += length + 1;
  }
  return texels;
}

static RunArgument read_texels(Spelling *spelling, uint64_t size) {
  Tool *tool = spelling->tool;
  const char *form = run_next_field(spelling);
  if (strcmp(form, "zeros") == 0 && !*spelling->rest) {
    if (size > MAX_BUFFER_BYTES)
      tool_fail_usage(tool, "an image of %" PRIu64 " bytes is too large", size);
    return (RunArgument){.data = NEW_ARRAY(&tool->arena, char, size), .size = size};
  }
  if (strcmp(form, "file") == 0) {
    FileContents contents = tool_read_file(tool, spelling->rest);
    return (RunArgument){.data = contents.data, .size = contents.size};
  }
  size_t length = strcspn(form, "[");
  const NumberType *type = run_number_type(gt_arena_string(&tool->arena, form, length));
  if (!type || strcmp(form + length, "[]") != 0)
    tool_fail_usage(tool, "an image ends in :zeros, :file:PATH or a list such as :f32[]:1,2,3,4");
  Text bytes = run_read_numbers(tool, type, spelling->rest);
  return (RunArgument){.data = bytes.data, .size = bytes.length, .type = type};
}

RunArgument run_read_image(Spelling *spelling, const ImageForm *form) {
  uint32_t extent[3];
  uint64_t texels = read_extent(spelling, form->coordinates, extent);
  const char *order = run_next_field(spelling);
  const char *type = run_next_field(spelling);
  RunArgument argument = read_texels(spelling, texels * gputd_sim_texel_size(order, type));
  argument.kind = RUN_IMAGE;
  gputd_diagnostic diagnostic;
  tool_require(spelling->tool,
               gputd_image_make(spelling->st, form->shape, extent, order, type, 1, &argument.image,
                                &diagnostic),
               &diagnostic);
  return argument;
}

/* The index of the next field among `choices`, which have a '|' between them. */
static unsigned next_choice(Spelling *spelling, const char *choices) {
  const char *field = run_next_field(spelling);
  const char *choice = choices;
  for (unsigned index = 0; *choice; index++) {
    size_t length = strcspn(choice, "|");
    if (strlen(field) == length && strncmp(field, choice, length) == 0)
      return index;
    choice += length + (choice[length] != '\0');
  }
  tool_fail_usage(spelling->tool, "a sampler needs %s in place of '%s'", choices, field);
}

RunArgument run_read_sampler(Spelling *spelling) {
  bool is_normalized = next_choice(spelling, "unnormalized|normalized");
  unsigned addressing = next_choice(spelling, "none|clamp_to_edge|clamp|repeat|mirrored_repeat");
  bool is_linear = next_choice(spelling, "nearest|linear");
  if (*spelling->rest)
    tool_fail_usage(spelling->tool, "a sampler ends with its filter, not with '%s'",
                    spelling->rest);
  RunArgument argument = {.kind = RUN_SAMPLER};
  gputd_sampler_make(is_normalized, addressing, is_linear, &argument.sampler, NULL);
  return argument;
}
