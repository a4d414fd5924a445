/* The image instructions that take a sampler. */
#include "isa/amdgcn/encoding/format.h"
#include "sim/amdgcn/memory/image_operands.h"
#include "sim/arithmetic.h"
#include "target/properties.h"

enum { QUAD_LANES = 4, OFFSET_BITS = 6, OFFSET_SPACING = 8 };

static float float_of_word(uint32_t bits, bool is_half) {
  return is_half ? (float)gt_half_value(bits) : float_of_bits(bits);
}

static float address_float(const ImageAccess *access, unsigned lane, unsigned index) {
  return float_of_word(gt_address_word(access, lane, index), access->inst->flags & MC_A16);
}

/* What comes before the coordinates is in the order of its traits' bits. */
static unsigned register_for(const ImageAccess *access, unsigned trait) {
  _Static_assert(IMAGE_OFFSETS == 1 && IMAGE_BIAS == 2 && IMAGE_COMPARES == 4 &&
                     IMAGE_GRADIENTS == 8,
                 "as in an address");
  return count_ones(desc_of(access->inst)->image_traits & (trait - 1));
}

/* 0 if the instruction lacks it. */
static uint32_t leading_word(const ImageAccess *access, unsigned lane, unsigned trait,
                             bool is_half) {
  if (!has_trait(access, trait))
    return 0;
  return gt_address_word_from(access, lane, register_for(access, trait), 0, is_half);
}

static SamplePoint read_point(const ImageAccess *access, unsigned lane) {
  SamplePoint point = {.compares = has_trait(access, IMAGE_COMPARES),
                       .reference =
                           float_of_bits(leading_word(access, lane, IMAGE_COMPARES, false))};
  uint32_t offsets = leading_word(access, lane, IMAGE_OFFSETS, false);
  for (unsigned axis = 0; axis < num_coordinates(&access->image); axis++) {
    point.coordinates[axis] = address_float(access, lane, axis);
    uint64_t offset = offsets >> OFFSET_SPACING * axis & low_mask(OFFSET_BITS);
    point.offsets[axis] = (int8_t)sign_extend(offset, OFFSET_BITS);
  }
  return point;
}

/* ---- The level of detail ---- */

/* Each direction has half of their registers. */
static Gradients given_gradients(const ImageAccess *access, unsigned lane) {
  bool are_halves = gt_mc_has_half_gradients(access->wave->st, access->inst);
  unsigned first = register_for(access, IMAGE_GRADIENTS), each = (access->first_reg - first) / 2;
  Gradients gradients = {0};
  for (unsigned direction = 0; direction < COUNT_OF(gradients.along); direction++) {
    for (unsigned axis = 0; axis < num_axes(&access->image); axis++) {
      uint32_t bits =
          gt_address_word_from(access, lane, first + direction * each, axis, are_halves);
      gradients.along[direction][axis] = float_of_word(bits, are_halves);
    }
  }
  return gradients;
}

/* The first three lanes of a quad give them for all four, whether or not they are active. */
static Gradients implicit_gradients(const ImageAccess *access, unsigned lane) {
  unsigned first = (unsigned)align_down(lane, QUAD_LANES);
  unsigned words = num_axes(&access->image);
  for (unsigned i = 0; i < (access->inst->flags & MC_A16 ? (words + 1) / 2 : words); i++)
    if (undefined_in(access->wave, access->address_regs[access->first_reg + i]) >> first & 7)
      gt_fault(&access->wave->state, (int)lane,
               "needs implicit derivatives, and a lane of its quad has no coordinates");
  SamplePoint origin = read_point(access, first);
  SamplePoint neighbours[] = {read_point(access, first + 1), read_point(access, first + 2)};
  return gt_gradients_between(&access->image, &origin, neighbours);
}

static double implicit_level(const ImageAccess *access, const Sampler *sampler, unsigned lane) {
  Gradients gradients = implicit_gradients(access, lane);
  return gt_level_of_gradients(&access->image, sampler, &gradients);
}

/* The level of detail changes nothing if one level is read, with one filter. */
static bool needs_derivatives(const ImageAccess *access, const Sampler *sampler) {
  if (samples_only_level_0(access->wave->st))
    return false;
  return (num_levels(&access->image) > 1 && sampler->mip_filter != GPUTD_MIP_NONE) ||
         sampler->is_linear[0] != sampler->is_linear[1];
}

/* The level, or else the least level, or 0. */
static float last_word(const ImageAccess *access, unsigned lane) {
  return address_float(access, lane, num_coordinates(&access->image));
}

static double level_of_detail(const ImageAccess *access, const Sampler *sampler, unsigned lane) {
  if (has_trait(access, IMAGE_AT_LEVEL))
    return last_word(access, lane);
  if (has_trait(access, IMAGE_GRADIENTS)) {
    Gradients gradients = given_gradients(access, lane);
    return gt_level_of_gradients(&access->image, sampler, &gradients);
  }
  bool is_half = access->inst->flags & MC_A16;
  float bias = float_of_word(leading_word(access, lane, IMAGE_BIAS, is_half), is_half);
  return bias + (needs_derivatives(access, sampler) ? implicit_level(access, sampler, lane) : 0);
}

/* ---- The instructions ---- */

static Texel sample(const ImageAccess *access, Sampler sampler, unsigned lane) {
  SamplePoint point = read_point(access, lane);
  point.level = level_of_detail(access, &sampler, lane);
  if (!has_trait(access, IMAGE_AT_LEVEL))
    sampler.least_level = fmaxf(sampler.least_level, last_word(access, lane));
  TexelAccess texels = by_lane(access, &access->image, lane);
  if (!gt_gathers(access))
    return gt_texel_to_colour(&access->image, gt_sample_texel(texels, &sampler, point));
  bool rounds =
      register_kind(&access->image) != CHANNEL_FLOAT && gathers_of_integers_round(access->wave->st);
  return gt_gather_texels(texels, &sampler, point, gathered_component(access), rounds);
}

static Sampler read_sampler(const ImageAccess *access) {
  Wave *wave = access->wave;
  uint32_t words[GPUTD_SAMPLER_DWORDS] = {0};
  gt_read_descriptor_words(wave, &access->inst->uses[USE_SAMPLER], words);
  Sampler sampler;
  const char *problem = gt_sampler_read(wave->st, words, &sampler);
  if (problem)
    gt_fault(&wave->state, NO_LANE, "cannot use its sampler: %s", problem);
  sampler.is_unnormalized |= (access->inst->flags & MC_UNNORMALIZED) != 0;
  return sampler;
}

/* Only once all are known, since they may replace coordinates that a neighbour needs. */
static void write_colours(const ImageAccess *access, const Texel colours[MAX_LANES],
                          ChannelKind kind) {
  FOR_EACH_LANE (lane, access->wave->exec) {
    gt_write_colour(access, lane, colours[lane], kind);
  }
}

/* Gathers too. */
void gt_sim_image_sample(Wave *wave, const Op *op) {
  ImageAccess access;
  if (!gt_begin_image_access(&access, wave, op))
    return;
  Sampler sampler = read_sampler(&access);
  if (gt_gathers(&access) && num_axes(&access.image) != 2)
    gt_fault(&wave->state, NO_LANE, "gathers from an image that does not have two dimensions");
  Texel colours[MAX_LANES];
  FOR_EACH_LANE (lane, wave->exec) {
    colours[lane] = sample(&access, sampler, lane);
  }
  write_colours(&access, colours,
                has_trait(&access, IMAGE_COMPARES) ? CHANNEL_FLOAT : register_kind(&access.image));
}

void gt_sim_image_level(Wave *wave, const Op *op) {
  ImageAccess access;
  if (!gt_begin_image_access(&access, wave, op))
    return;
  Sampler sampler = read_sampler(&access);
  Texel levels[MAX_LANES];
  FOR_EACH_LANE (lane, wave->exec) {
    levels[lane] = gt_query_level(&access.image, &sampler, implicit_level(&access, &sampler, lane));
  }
  write_colours(&access, levels, CHANNEL_FLOAT);
}
