#include "image_arguments.h"

#include "common/files.h"
#include "common/options.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_IMAGE_SIDE = 1 << 16, CUBE_FACES = 6 };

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
                                        {"image1d_buffer", GPUTD_IMAGE_1D_BUFFER, 1},
                                        {"imagecube", GPUTD_IMAGE_CUBE, 2},
                                        {"imagecube_array", GPUTD_IMAGE_CUBE, 3},
                                        {"image2d_msaa", GPUTD_IMAGE_2D_MSAA, 2},
                                        {"image2d_array_msaa", GPUTD_IMAGE_2D_ARRAY_MSAA, 3}};

const ImageForm *run_image_form(Suggestion *suggestion) {
  for (size_t i = 0; i < COUNT_OF(image_forms); i++) {
    if (strcmp(suggestion->typed, image_forms[i].name) == 0)
      return &image_forms[i];
    gt_suggest_offer(suggestion, image_forms[i].name);
  }
  return NULL;
}

/* Takes the next field if it is KEY=VALUE, and returns the value. */
static const char *take_option(Spelling *spelling, const char *key) {
  size_t length = strlen(key);
  if (strncmp(spelling->rest, key, length) != 0 || spelling->rest[length] != '=')
    return NULL;
  return run_next_field(spelling) + length + 1;
}

/* ---- Images ---- */

/* An array of cubes is given by their number, and made by that of their faces. */
static void read_extent(Spelling *spelling, const ImageForm *form, uint32_t extent[3]) {
  Tool *tool = spelling->tool;
  const char *field = run_next_field(spelling), *part = field;
  unsigned count = form->coordinates;
  uint32_t most = form->shape == GPUTD_IMAGE_1D_BUFFER ? UINT32_MAX : MAX_IMAGE_SIDE;
  extent[0] = extent[1] = extent[2] = 1;
  for (unsigned axis = 0; axis < count; axis++) {
    size_t length = strcspn(part, "x");
    if ((part[length] == 'x') != (axis + 1 < count))
      tool_fail_usage(tool, "this image needs a size such as %.*s, not '%s'", (int)count * 3 - 1,
                      "64x48x16", field);
    const char *side = gt_arena_string(&tool->arena, part, length);
    extent[axis] = (uint32_t)tool_number(tool, "an image's side", side, most);
    part += length + 1;
  }
  extent[2] *= form->shape == GPUTD_IMAGE_CUBE ? CUBE_FACES : 1;
}

static gputd_image read_layout(Spelling *spelling, const ImageForm *form) {
  Tool *tool = spelling->tool;
  uint32_t extent[3];
  read_extent(spelling, form, extent);
  const char *order = run_next_field(spelling);
  const char *type = run_next_field(spelling);
  const char *levels = take_option(spelling, "levels");
  const char *samples = take_option(spelling, "samples");
  gputd_image image;
  gputd_diagnostic diagnostic;
  gputd_status status = gputd_image_make(
      spelling->st, form->shape, extent, order, type,
      levels ? (unsigned)tool_number(tool, "levels=", levels, UINT32_MAX) : 1, &image, &diagnostic);
  if (!status && samples)
    status = gputd_image_set_samples(
        &image, (unsigned)tool_number(tool, "samples=", samples, UINT32_MAX), &diagnostic);
  tool_require(tool, status, &diagnostic);
  return image;
}

/* 0 past the last. */
static uint64_t level_bytes(const gputd_image *image, unsigned level) {
  return gputd_image_level(image, level, GPUTD_LEVEL_DEPTH) *
         gputd_image_level(image, level, GPUTD_LEVEL_SLICE_PITCH);
}

static uint64_t packed_bytes(const gputd_image *image) {
  uint64_t sum = 0;
  for (unsigned level = 0; level_bytes(image, level); level++)
    sum += level_bytes(image, level);
  return sum;
}

/* The simulator aligns each level, and a user's texels have nothing between them. */
static void copy_levels(const gputd_image *image, char *aligned, char *packed, bool packs) {
  for (unsigned level = 0; level_bytes(image, level); packed += level_bytes(image, level++)) {
    char *place = aligned + gputd_image_level(image, level, GPUTD_LEVEL_OFFSET);
    memcpy(packs ? packed : place, packs ? place : packed, level_bytes(image, level));
  }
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
  gputd_image image = read_layout(spelling, form);
  RunArgument argument = read_texels(spelling, packed_bytes(&image));
  argument.kind = RUN_IMAGE;
  argument.image = image;
  if (argument.size != packed_bytes(&image))
    tool_fail(spelling->tool, "the texels of this %s must have %" PRIu64 " bytes, not %zu",
              form->name, packed_bytes(&image), argument.size);
  if (argument.size != gputd_image_bytes(&image)) {
    char *packed = argument.data;
    argument.size = gputd_image_bytes(&image);
    argument.data = NEW_ARRAY(&spelling->tool->arena, char, argument.size);
    copy_levels(&image, argument.data, packed, false);
  }
  return argument;
}

RunArgument run_pack_levels(Tool *tool, RunArgument argument) {
  if (argument.kind != RUN_IMAGE || argument.size == packed_bytes(&argument.image))
    return argument;
  char *aligned = argument.data;
  argument.size = packed_bytes(&argument.image);
  argument.data = NEW_UNINITIALIZED(&tool->arena, char, argument.size);
  copy_levels(&argument.image, aligned, argument.data, true);
  return argument;
}

/* ---- Samplers ---- */

/* Each list is in the order of its enumeration in <gputd/image.h>. */
#define ADDRESSING "none|clamp_to_edge|clamp|repeat|mirrored_repeat|mirrored_clamp_to_edge"
#define FILTERS "nearest|linear"
#define DEPTH_TESTS "never|less|equal|less_or_equal|greater|not_equal|greater_or_equal|always"

enum { NO_LAST_LEVEL = 1000 };

typedef struct SamplerOptions {
  unsigned minifies_linearly, mip_filter, depth_test, border;
  float bias, least_level, most_level;
} SamplerOptions;

/* The index of `word` among `choices`, which have a '|' between them. */
static unsigned choose(const Tool *tool, const char *word, const char *choices) {
  const char *choice = choices;
  for (unsigned index = 0; *choice; index++) {
    size_t length = strcspn(choice, "|");
    if (strlen(word) == length && strncmp(word, choice, length) == 0)
      return index;
    choice += length + (choice[length] != '\0');
  }
  tool_fail_usage(tool, "a sampler needs %s in place of '%s'", choices, word);
}

static bool take_choice(Spelling *spelling, const char *key, const char *choices, unsigned *index) {
  const char *word = take_option(spelling, key);
  if (word)
    *index = choose(spelling->tool, word, choices);
  return word;
}

static bool take_level(Spelling *spelling, const char *key, float *level) {
  const char *text = take_option(spelling, key);
  if (!text)
    return false;
  char *end;
  *level = strtof(text, &end);
  if (end == text || *end)
    tool_fail_usage(spelling->tool, "a sampler's %s needs a number, not '%s'", key, text);
  return true;
}

static SamplerOptions read_options(Spelling *spelling, bool is_linear) {
  SamplerOptions options = {is_linear, GPUTD_MIP_NEAREST, .most_level = NO_LAST_LEVEL};
  while (*spelling->rest) {
    if (!take_choice(spelling, "minify", FILTERS, &options.minifies_linearly) &&
        !take_choice(spelling, "mip", "none|" FILTERS, &options.mip_filter) &&
        !take_choice(spelling, "compare", DEPTH_TESTS, &options.depth_test) &&
        !take_choice(spelling, "border", "clear|black|white", &options.border) &&
        !take_level(spelling, "bias", &options.bias) &&
        !take_level(spelling, "min_lod", &options.least_level) &&
        !take_level(spelling, "max_lod", &options.most_level))
      tool_fail_usage(spelling->tool,
                      "after its filter a sampler takes minify=, mip=, compare=, border=, bias=, "
                      "min_lod= and max_lod=, not '%s'",
                      spelling->rest);
  }
  return options;
}

/* The last mode of the list holds for the axes that remain. */
static void read_addressing(Spelling *spelling, gputd_sampler *sampler) {
  Tool *tool = spelling->tool;
  const char *mode = run_next_field(spelling);
  for (unsigned axis = 0; axis < 3; axis++) {
    size_t length = axis < 2 ? strcspn(mode, ",") : strlen(mode);
    const char *word = gt_arena_string(&tool->arena, mode, length);
    gputd_sampler_set_addressing(sampler, axis, choose(tool, word, ADDRESSING), NULL);
    mode += mode[length] ? length + 1 : 0;
  }
}

RunArgument run_read_sampler(Spelling *spelling) {
  Tool *tool = spelling->tool;
  RunArgument argument = {.kind = RUN_SAMPLER};
  gputd_sampler *sampler = &argument.sampler;
  bool is_normalized = choose(tool, run_next_field(spelling), "unnormalized|normalized");
  gputd_sampler_make(is_normalized, GPUTD_ADDRESS_NONE, false, sampler, NULL);
  read_addressing(spelling, sampler);
  bool is_linear = choose(tool, run_next_field(spelling), FILTERS);
  SamplerOptions options = read_options(spelling, is_linear);
  gputd_sampler_set_filters(sampler, is_linear, options.minifies_linearly);
  gputd_sampler_set_truncation(sampler, spelling->is_for_shader);
  gputd_sampler_set_border(sampler, options.border, NULL);
  gputd_sampler_set_depth_test(sampler, options.depth_test, NULL);
  gputd_diagnostic diagnostic;
  tool_require(tool,
               gputd_sampler_set_levels(sampler, options.mip_filter, options.bias,
                                        options.least_level, options.most_level, &diagnostic),
               &diagnostic);
  return argument;
}
