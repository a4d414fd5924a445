/* Image instructions. */
#include "sim/arithmetic.h"
#include "sim/images/access.h"
#include "sim/simt/wave.h"

static const Image *image_in(const Wave *wave, const Lanes *source, unsigned lane) {
  uint32_t index = source->of[lane] - 1;
  if (index >= wave->dispatch->images.count)
    gt_fault(&wave->state, (int)lane, "names 0x%x, which is no image", source->of[lane]);
  return &wave->dispatch->images.items[index];
}

static Sampler sampler_in(TexelAccess access, const Lanes *source) {
  uint32_t words[GPUTD_SAMPLER_DWORDS] = SAMPLER_BITS;
  for (unsigned i = 0; i < GPUTD_SAMPLER_DWORDS; i++)
    words[i] &= source->of[access.lane];
  Sampler sampler;
  const char *problem = gt_sampler_read(&access.wave->group->launch->st, words, &sampler);
  if (problem)
    gt_fault(access.wave, (int)access.lane, "cannot use its sampler: %s", problem);
  return sampler;
}

static Texel sample(TexelAccess access, const int64_t bits[3], Sampler sampler) {
  SamplePoint point = {0};
  for (unsigned axis = 0; axis < 3; axis++)
    point.coordinates[axis] = float_of_bits((uint32_t)bits[axis]);
  return gt_sample_texel(access, &sampler, point);
}

static void store(TexelAccess access, const int64_t position[3], const Lanes *data) {
  Texel colour;
  for (unsigned i = 0; i < CHANNELS; i++)
    colour.values[i] = gt_channel_value(data[i].of[access.lane], 32, register_kind(access.image));
  gt_store_texel(access, position, colour);
}

static void access_texel(TexelAccess access, const McInst *line, const Operands *operands) {
  unsigned count = line->pattern->source_dwords[0];
  if (count != num_coordinates(access.image))
    gt_fault(access.wave, (int)access.lane, "has other dimensions than its image");
  int64_t position[3] = {0};
  for (unsigned axis = 0; axis < count; axis++)
    position[axis] = operands->sources[0][axis].of[access.lane];
  if (operation_of(line) == DO_IMAGE_STORE) {
    store(access, position, operands->sources[2]);
    return;
  }
  Texel channels = operation_of(line) == DO_IMAGE_LOAD
                       ? gt_load_texel(access, position, (Texel){0})
                       : sample(access, position, sampler_in(access, operands->sources[2]));
  Texel colour = gt_texel_to_colour(access.image, channels);
  for (unsigned i = 0; i < CHANNELS; i++)
    operands->result[i].of[access.lane] =
        gt_channel_bits(colour.values[i], 32, register_kind(access.image));
}

/* The sizes, and then the number of levels. */
static void give_size(const Image *image, unsigned lane, Lanes *result) {
  for (unsigned i = 0; i < CHANNELS; i++)
    result[i].of[lane] = i < COUNT_OF(image->size) ? image->size[i] : 1;
}

static void give_zeros(const McInst *line, unsigned lane, Lanes *result) {
  for (unsigned i = 0; operation_of(line) != DO_IMAGE_STORE && i < CHANNELS; i++)
    result[i].of[lane] = 0;
}

void gt_access_image(Wave *wave, const McInst *line, const Operands *operands) {
  bool asks_size = operation_of(line) == DO_IMAGE_SIZE;
  FOR_EACH_LANE (lane, wave->active) {
    const Image *image = image_in(wave, operands->sources[asks_size ? 0 : 1], (unsigned)lane);
    if (is_null(image))
      give_zeros(line, (unsigned)lane, operands->result);
    else if (asks_size)
      give_size(image, (unsigned)lane, operands->result);
    else
      access_texel((TexelAccess){&wave->state, image, wave->culprit, (unsigned)lane, 0}, line,
                   operands);
  }
}
