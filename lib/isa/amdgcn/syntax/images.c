/* The coordinates and the modifiers of image instructions. */
#include "isa/amdgcn/syntax/fields.h"

static const char *const dims[] = {"1D",       "2D",       "3D",      "CUBE",
                                   "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};

static bool has_field(const Walk *walk, const McInst *inst, FormatField field) {
  return gt_layout_bits(encoding_of(walk->st)->layouts[inst->format], field);
}

void gt_print_coordinates(Text *out, const Walk *walk, const McInst *inst) {
  if (!inst->num_scattered && (inst->uses[0].dwords == 1 || !always_scatters(walk->st))) {
    gt_print_memory_use(out, walk, inst);
    return;
  }
  AddressGroups groups = gt_mc_address_groups(walk->st, inst);
  for (unsigned group = 0, index = 0; group < groups.count; index += groups.dwords[group++]) {
    gt_text_string(out, group ? ", " : "[");
    gt_amdgcn_print_register(out, walk->st, REG_VGPR0 + gt_mc_address_register(inst, index),
                             groups.dwords[group]);
  }
  gt_text_string(out, "]");
}

static bool take_group(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  McOperand group;
  if (!gt_take_register(at, walk, 1, &group))
    return false;
  if (group.reg < REG_VGPR0 || group.reg >= REG_AGPR0)
    return gt_reject(walk->reader, start, "an image's address must be in VGPRs");
  for (unsigned reg = group.reg; reg < group.reg + group.dwords; reg++) {
    if (inst->num_scattered == MAX_SCATTERED)
      return gt_reject(walk->reader, start, "no address has this many registers");
    if (inst->uses[0].kind)
      inst->image.scattered[inst->num_scattered++] = (uint8_t)(reg - REG_VGPR0);
    else
      inst->uses[0] = mc_register(reg, 1);
  }
  return true;
}

bool gt_parse_coordinates(const char **at, const Walk *walk, McInst *inst) {
  seen_by(walk)->uses[0] = *at;
  if (!gt_has_feature(walk->st, FEATURE_NSA_ENCODING) || !gt_take_mark(at, '['))
    return gt_take_register(at, walk, 1, &inst->uses[0]);
  do {
    if (!take_group(at, walk, inst))
      return false;
  } while (gt_take_mark(at, ','));
  return gt_expect_mark(at, walk->reader, ']');
}

void gt_print_dmask(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  if (inst->image.dmask)
    gt_text_format(out, "dmask:0x%x", inst->image.dmask);
}

bool gt_parse_dmask(const char **at, const Walk *walk, McInst *inst) {
  uint32_t mask = inst->image.dmask;
  bool is_read = take_named(at, walk, "dmask", 15, &mask);
  inst->image.dmask = mask & 15;
  return is_read;
}

void gt_print_dim(Text *out, const Walk *walk, const McInst *inst) {
  if (has_field(walk, inst, F_DIM))
    gt_text_format(out, "dim:SQ_RSRC_IMG_%s", dims[inst->image.dim]);
}

bool gt_parse_dim(const char **at, const Walk *walk, McInst *inst) {
  if (!has_field(walk, inst, F_DIM) || !take_key(at, "dim", ':'))
    return true;
  unsigned dim;
  take(at, "SQ_RSRC_IMG_");
  seen_by(walk)->has_dim =
      take_one_of(at, walk, "a dimension, such as 2D", dims, COUNT_OF(dims), &dim);
  inst->image.dim = dim & 7;
  return seen_by(walk)->has_dim;
}

/* Where only a sample has the bit, every other access is unnormalized. */
static bool names_unorm(const Walk *walk, const McInst *inst) {
  return inst->format == FORMAT_SAMPLE || !encoding_of(walk->st)->layouts[FORMAT_SAMPLE];
}

void gt_print_unorm(Text *out, const Walk *walk, const McInst *inst) {
  if (names_unorm(walk, inst))
    gt_print_flag(out, walk, inst);
}

bool gt_parse_unorm(const char **at, const Walk *walk, McInst *inst) {
  return !names_unorm(walk, inst) || gt_parse_flag(at, walk, inst);
}

/* Before gfx10 the descriptor decides the shape, and an instruction only tells if it has a layer.
 */
void gt_print_layered(Text *out, const Walk *walk, const McInst *inst) {
  if (!has_field(walk, inst, F_DIM) && dim_has_layers(inst->image.dim))
    gt_text_string(out, "da");
}

bool gt_parse_layered(const char **at, const Walk *walk, McInst *inst) {
  if (!has_field(walk, inst, F_DIM) && gt_take_name(at, "da"))
    inst->image.dim = DIM_2D_ARRAY;
  return true;
}
