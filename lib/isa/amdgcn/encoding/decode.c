/* Finds an instruction's format and opcode, and unpacks its fields. */
#include "isa/amdgcn/encoding/decode.h"

#include "isa/amdgcn/encoding/format.h"

#include <assert.h>

struct Decoder {
  const gputd_subtarget *st;
  uint32_t fixed_mask[NUM_FORMATS][MAX_LAYOUT_DWORDS];
  uint16_t opcodes[NUM_INST_FORMATS][MAX_OPCODE_NUMBER];
};

static void add_opcode(Decoder *decoder, unsigned opcode, Format format) {
  unsigned number = gt_mc_number(decoder->st, opcode, format);
  assert(number < MAX_OPCODE_NUMBER && "the tables fit the formats' opcode fields");
  decoder->opcodes[format][number] = (uint16_t)opcode;
}

const Decoder *gt_mc_create_decoder(Arena *arena, const gputd_subtarget *st) {
  const EncodingDesc *encoding = encoding_of(st);
  Decoder *decoder = NEW(arena, Decoder);
  decoder->st = st;
  for (unsigned format = 0; format < NUM_FORMATS; format++) {
    if (!encoding->layouts[format])
      continue;
    uint32_t *mask = decoder->fixed_mask[format];
    memset(mask, 0xff, sizeof decoder->fixed_mask[format]);
    for (const BitField *part = encoding->layouts[format]->fields; part->field != F_END; part++)
      mask[part->position / 32] &= ~(uint32_t)(low_mask(part->bits) << part->position % 32);
  }
  for (unsigned opcode = 1; opcode < NUM_OPCODES; opcode++) {
    if (!gt_mc_has_opcode(st, opcode))
      continue;
    bool has_long_form = gt_mc_has_long_form(st, opcode);
    if (has_long_form)
      add_opcode(decoder, opcode, gt_mc_long_format(st, opcode));
    if (!has_long_form || gt_mc_has_short_form(st, opcode))
      add_opcode(decoder, opcode, encoding->numbers[opcode].format);
  }
  return decoder;
}

/* Adds the fields of `words` if they have this format's fixed bits. Returns its size, or 0. */
static unsigned match(const Decoder *decoder, Format format, const uint32_t *words,
                      Fields *fields) {
  const Layout *layout = encoding_of(decoder->st)->layouts[format];
  if (!layout)
    return 0;
  for (unsigned i = 0; i < layout->dwords; i++)
    if ((words[i] & decoder->fixed_mask[format][i]) != layout->fixed[i])
      return 0;
  gt_layout_unpack(layout, words, fields->value);
  return layout->dwords;
}

static unsigned extension_of(const McInst *inst, const Fields *fields) {
  if (desc_of(inst)->unit != UNIT_VALU || desc_of(inst)->kind == KIND_INTERPOLATE)
    return EXTENSION_NONE;
  switch (fields->value[F_SRC0]) {
  case CODE_SDWA:
    return EXTENSION_SDWA;
  case CODE_DPP:
    return EXTENSION_DPP;
  case CODE_DPP8:
  case CODE_DPP8_FETCH_INACTIVE:
    return EXTENSION_DPP8;
  default:
    return EXTENSION_NONE;
  }
}

static bool reads_literal(const McInst *inst, const Fields *fields) {
  if (inst->format == FORMAT_SMEM)
    return fields->has_literal;
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (inst->uses[i].mods & MOD_LITERAL)
      return true;
  return false;
}

static DecodeResult decode_single(const Decoder *decoder, const uint32_t *words, Fields *fields,
                                  DecodedInst *decoded) {
  const gputd_subtarget *st = decoder->st;
  McInst *inst = &decoded->insts[0];
  inst->extension = extension_of(inst, fields);
  for (unsigned i = 0; i < fields->value[F_NSA_DWORDS]; i++)
    fields->value[F_SCATTERED + i] = words[decoded->dwords++];
  Format extension = gt_mc_extension_format(inst);
  if (extension && !match(decoder, extension, &words[decoded->dwords++], fields))
    return DECODE_ILLEGAL;
  fields->literal = words[decoded->dwords];
  fields->has_literal = inst->format == FORMAT_SMEM && encoding_of(st)->literal_scalar_offset &&
                        !fields->value[F_HAS_IMM] && fields->value[F_IMM] == CODE_LITERAL;
  if (is_memory_format(inst->format))
    gt_decode_memory(st, fields, inst);
  else
    gt_decode_alu(st, fields, inst);
  decoded->dwords += reads_literal(inst, fields);
  decoded->num_insts = 1;
  uint32_t again[MAX_INST_DWORDS];
  return gt_mc_try_encode(st, inst, again) ? DECODE_OK : DECODE_ILLEGAL;
}

static bool decode_half(const gputd_subtarget *st, const Fields *fields, McInst *inst) {
  for (unsigned i = 0; i < NUM_PAIR_NUMBERS; i++)
    if (gt_pair_numbers[i].number == fields->value[F_OP])
      inst->opcode = gt_pair_numbers[i].opcode;
  if (!gt_mc_has_short_form(st, inst->opcode))
    return false;
  inst->format = encoding_of(st)->numbers[inst->opcode].format;
  gt_decode_alu(st, fields, inst);
  return true;
}

static DecodeResult decode_pair(const gputd_subtarget *st, const uint32_t *words, Fields *x,
                                DecodedInst *decoded) {
  x->literal = words[decoded->dwords];
  Fields y = {.literal = x->literal};
  y.value[F_OP] = x->value[F_OP_Y];
  y.value[F_DST] = x->value[F_DST_Y] | (~x->value[F_DST] & 1);
  y.value[F_SRC0] = x->value[F_SRC0_Y];
  y.value[F_SRC1] = x->value[F_SRC1_Y];
  McInst *insts = decoded->insts;
  if (!decode_half(st, x, &insts[0]) || !decode_half(st, &y, &insts[1]))
    return DECODE_UNKNOWN;
  decoded->dwords += reads_literal(&insts[0], x) || reads_literal(&insts[1], &y);
  decoded->num_insts = 2;
  return gt_mc_can_pair(st, &insts[0], &insts[1]) ? DECODE_OK : DECODE_ILLEGAL;
}

static DecodeResult decode_words(const Decoder *decoder, const uint32_t *words,
                                 DecodedInst *decoded) {
  Fields fields = {0};
  for (unsigned format = FORMAT_NONE + 1; format <= FORMAT_VOPD; format++) {
    decoded->dwords = (uint8_t)match(decoder, format, words, &fields);
    if (!decoded->dwords)
      continue;
    if (format == FORMAT_VOPD)
      return decode_pair(decoder->st, words, &fields, decoded);
    decoded->insts[0].opcode = decoder->opcodes[format][fields.value[F_OP]];
    decoded->insts[0].format = (uint8_t)format;
    if (decoded->insts[0].opcode)
      return decode_single(decoder, words, &fields, decoded);
    fields = (Fields){0};
  }
  return DECODE_UNKNOWN;
}

DecodeResult gt_mc_decode(const Decoder *decoder, const uint8_t *bytes, size_t size,
                          DecodedInst *decoded) {
  uint32_t words[MAX_INST_DWORDS + 1] = {
      0}; /* What follows the longest may be taken for a literal. */
  memcpy(words, bytes, MIN(size, sizeof words));
  memset(decoded, 0, sizeof *decoded);
  DecodeResult result = decode_words(decoder, words, decoded);
  return size < (size_t)4 * MAX(decoded->dwords, 1) ? DECODE_TRUNCATED : result;
}
