/* Prints random instructions of every opcode and format that a target has, each with its bytes,
 * for round_trip.test to hold against llvm-mc. The bits are drawn first, so this also feeds the
 * decoder nonsense. Usage: mc-samples TARGET FEATURES SAMPLES
 *
 * RUN: mc-samples gfx1100 "" 1 | FileCheck %s
 * CHECK: v_add_f32_e{{32|64|64_dpp}} {{.*}} ; encoding: [0x
 * CHECK: v_dual_{{.*}} :: v_dual_
 */
#include "isa/amdgcn/encoding/decode.h"
#include "isa/amdgcn/encoding/format.h"
#include "isa/amdgcn/syntax/syntax.h"
#include "unit.h"

enum { ATTEMPTS_FOR_EACH = 4000 };

typedef struct Sampler {
  gputd_subtarget st;
  const Decoder *decoder;
  Trap trap;
  Arena arena;
  Reader reader;
  StatementReader statements;
  uint64_t seed;
} Sampler;

static bool one_in(Sampler *sampler, unsigned count) {
  return random_bits(&sampler->seed) % count == 0;
}

#define PICK(sampler, choices) (choices)[random_bits(&(sampler)->seed) % COUNT_OF(choices)]

static uint32_t random_register(Sampler *sampler) {
  static const uint32_t registers[] = {0,  4,   8,   32,  64,  96,  128, 160, 2,   6,   1,   5,
                                       11, 101, 102, 104, 106, 107, 112, 124, 125, 126, 127, 255};
  return registers[random_bits(&sampler->seed) % (one_in(sampler, 2) ? 6 : COUNT_OF(registers))];
}

static uint32_t random_source(Sampler *sampler) {
  static const uint32_t constants[] = {128, 129, 192, 193, 208, 235, 240, 242, 247, 248, 255, 255};
  if (one_in(sampler, 4))
    return PICK(sampler, constants);
  return random_register(sampler) + (one_in(sampler, 3) ? 0 : REG_VGPR0);
}

/* LLVM has names for far more hardware registers and messages than kernels use. */
static uint32_t random_immediate(Sampler *sampler, const InstDesc *desc) {
  uint32_t bits = (uint32_t)random_bits(&sampler->seed);
  switch (desc->imm_syntax) {
  case IMM_HWREG:
    return one_in(sampler, 2) ? 0xf801 : (bits & 0x39c0) | HWREG_MODE;
  case IMM_MESSAGE:
    return gt_has_feature(&sampler->st, FEATURE_GFX11_INSTS) && bits % 2 ? MESSAGE_FREE_VGPRS
                                                                         : MESSAGE_INTERRUPT;
  case IMM_WAITCNT:
    return bits & (sampler->st.encoding >= ENCODING_GFX11 ? 0xfff7 : 0x0f7f);
  case IMM_INDEX_MODE:
    return bits % 16;
  case IMM_DELAY:
    return bits & 0x3b7;
  case IMM_SWIZZLE:
    return bits % 2 ? 0x8000 | bits >> 24 : bits & 2 ? bits & 0x3e0 : (bits & 0x7c00) | 31;
  default:
    return bits >> (one_in(sampler, 2) ? 26 : 0);
  }
}

static Fields random_fields(Sampler *sampler, unsigned opcode, Format format) {
  static const uint32_t extensions[] = {CODE_SDWA, CODE_DPP, CODE_DPP8, CODE_DPP8_FETCH_INACTIVE};
  static const FormatField registers[] = {F_DST,        F_CARRY, F_ADDRESS, F_BASE,
                                          F_OFFSET_REG, F_DATA,  F_DATA1,   F_SAMPLER,
                                          F_REAL_SRC0,  F_DST_Y, F_SRC1_Y};
  const InstDesc *desc = &gt_inst_descs[opcode];
  Fields fields = {0};
  for (unsigned field = 0; field < NUM_FORMAT_FIELDS; field++)
    if (one_in(sampler, field >= F_HAS_IMM ? 2 : 5))
      fields.value[field] = (uint32_t)random_bits(&sampler->seed);
  for (unsigned i = 0; i < COUNT_OF(registers); i++)
    fields.value[registers[i]] = random_register(sampler);
  for (unsigned field = F_SRC0; field <= F_SRC2; field++)
    fields.value[field] = random_source(sampler);
  fields.value[F_SRC0_Y] = random_source(sampler);
  if (desc->unit == UNIT_VALU && one_in(sampler, 2))
    fields.value[F_SRC0] = PICK(sampler, extensions);
  if (desc->imm_syntax == IMM_INDEX_MODE)
    fields.value[F_SRC1] %= 16;
  if (desc->kind == KIND_WAIT)
    fields.value[F_DST] = encoding_of(&sampler->st)->null;
  fields.value[F_IMM] =
      one_in(sampler, 4) && !desc->imm_syntax ? 0 : random_immediate(sampler, desc);
  if (format == FORMAT_SOP1 && desc->imm_syntax)
    fields.value[F_SRC0] = MESSAGE_GET_DOORBELL;
  fields.value[F_OP] =
      opcode ? gt_mc_number(&sampler->st, opcode, format) : PICK(sampler, gt_pair_numbers).number;
  fields.value[F_OP_Y] = PICK(sampler, gt_pair_numbers).number;
  return fields;
}

/* LLVM has no variant for these. */
static bool is_beyond_llvm(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  for (unsigned i = 0; inst->extension && i < inst->num_uses; i++)
    if (desc->uses[i] == TYPE_B16 && inst->uses[i].kind == MC_IMM && inst->uses[i].imm > UINT16_MAX)
      return true;
  for (unsigned i = 0; desc->kind == KIND_DIV_FMAS && i < 3; i++)
    if (inst->uses[i].kind == MC_REG && inst->uses[i].reg == REG_VCC)
      return true;
  /* It counts one literal twice if that is read at two widths. */
  if (inst->opcode == AMD_v_mad_i64_i32 || inst->opcode == AMD_v_mad_u64_u32)
    return inst->uses[2].mods & (inst->uses[0].mods | inst->uses[1].mods) & MOD_LITERAL;
  if (inst->opcode == AMD_v_cvt_pk_f32_fp8 || inst->opcode == AMD_v_cvt_pk_f32_bf8)
    return inst->uses[0].mods & MOD_LITERAL && inst->uses[0].imm > UINT16_MAX;
  if (inst->opcode == AMD_v_interp_p2_f16)
    return inst->defs[0].mods;
  if (inst->opcode == AMD_v_ldexp_f16)
    return extends_with_dpp(inst) && !is_vector_operand(&inst->uses[1]);
  if (inst->opcode == AMD_v_pk_fmac_f16)
    return inst->uses[0].kind == MC_IMM && !inst->uses[0].mods;
  unsigned bypass = MC_GLC | MC_SLC | MC_SCOPE_SE | MC_SCOPE_DEVICE;
  if (desc->atomic && (inst->flags & bypass) == bypass)
    return true;
  if (desc->space == SPACE_GLOBAL && desc->atomic && inst->num_defs)
    return inst->defs[0].reg >= REG_AGPR0;
  if (desc->space != SPACE_IMAGE || desc->kind == KIND_RAY)
    return false;
  bool takes_samples = desc->kind != KIND_SAMPLE && !(desc->flags & INST_TAKES_LEVEL);
  return (inst->image.dim >= DIM_MSAA && !takes_samples) ||
         ((desc->image_traits & IMAGE_GATHERS) && (inst->flags & MC_D16) &&
          (all_flags(inst) & MC_TFE));
}

static bool draw(Sampler *sampler, unsigned opcode, Format format, DecodedInst *decoded) {
  const Layout *const *layouts = encoding_of(&sampler->st)->layouts;
  Fields fields = random_fields(sampler, opcode, format);
  uint32_t source = fields.value[F_SRC0], words[MAX_INST_DWORDS] = {0};
  Format extension = source == CODE_DPP      ? FORMAT_DPP
                     : source != CODE_SDWA   ? FORMAT_NONE
                     : format == FORMAT_VOPC ? FORMAT_SDWA_COMPARE
                                             : FORMAT_SDWA;
  gt_layout_pack(layouts[format], fields.value, words);
  /* Above the inline constants of every type, so that it stays a literal. */
  words[layouts[format]->dwords] = ((uint32_t)random_bits(&sampler->seed) & ~0x1000U) | 0x0180;
  if (layouts[extension])
    gt_layout_pack(layouts[extension], fields.value, &words[layouts[format]->dwords]);
  return gt_mc_decode(sampler->decoder, (const uint8_t *)words, sizeof words, decoded) == DECODE_OK;
}

static void check_parsing(Sampler *sampler, const char *text, const uint32_t *words,
                          unsigned count) {
  const gputd_subtarget *st = &sampler->st;
  Statement statement;
  const McInst *insts = statement.insts;
  uint32_t again[MAX_INST_DWORDS];
  bool is_read = gt_amdgcn_read_statement(&sampler->statements, text, &statement);
  unsigned num_insts = is_read ? statement.num_insts : 0, dwords = 0;
  if (num_insts)
    dwords = num_insts == 2 ? gt_mc_encode_pair(st, &insts[0], &insts[1], again)
                            : gt_mc_encode(st, insts, again);
  CHECK_THAT(dwords == count && memcmp(again, words, sizeof *words * count) == 0,
             "%s: '%s' is parsed as %s", st->name, text,
             is_read ? "something else" : sampler->reader.problem);
}

static void print_sample(Sampler *sampler, const DecodedInst *decoded) {
  const gputd_subtarget *st = &sampler->st;
  const McInst *insts = decoded->insts;
  uint32_t words[MAX_INST_DWORDS];
  Text text = {.arena = &sampler->arena};
  unsigned count;
  if (decoded->num_insts == 2) {
    count = gt_mc_encode_pair(st, &insts[0], &insts[1], words);
    gt_amdgcn_print_pair(&text, st, &insts[0], &insts[1]);
  } else {
    count = gt_mc_encode(st, insts, words);
    gt_amdgcn_print(&text, st, insts, NULL);
  }
  const uint8_t *bytes = (const uint8_t *)words;
  DecodedInst again;
  CHECK_EQUAL(gt_mc_decode(sampler->decoder, bytes, sizeof *words * count, &again), DECODE_OK);
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the decoder clears the padding. */
  bool is_same = memcmp(again.insts, insts, sizeof again.insts) == 0;
  CHECK_THAT(is_same && again.dwords == count, "%s decodes to something else", text.data);
  check_parsing(sampler, text.data, words, count);
  printf("%s ; encoding: [", text.data);
  for (unsigned i = 0; i < 4 * count; i++)
    printf("0x%02x%s", bytes[i], i + 1 < 4 * count ? "," : "]\n");
}

static void sample(Sampler *sampler, unsigned opcode, Format format, unsigned wanted) {
  unsigned found = 0;
  for (unsigned attempt = 0; found < wanted && attempt < ATTEMPTS_FOR_EACH * wanted; attempt++) {
    DecodedInst decoded;
    if (!draw(sampler, opcode, format, &decoded) || is_beyond_llvm(decoded.insts))
      continue;
    CHECK(!opcode || decoded.insts[0].opcode == opcode);
    print_sample(sampler, &decoded);
    found++;
  }
  CHECK_THAT(found, "no %s decodes in format %u", gt_inst_descs[opcode].name, format);
}

int main(int argc, char **argv) {
  static Sampler sampler;
  const gputd_subtarget *st = &sampler.st;
  CHECK(argc == 4 && gt_subtarget_init(&sampler.st, argv[1], argv[2], NULL) == GPUTD_OK);
  unsigned wanted = (unsigned)strtoul(argv[3], NULL, 10);
  sampler.arena.trap = &sampler.trap;
  sampler.statements =
      (StatementReader){.st = st, .arena = &sampler.arena, .reader = &sampler.reader};
  sampler.seed = st->elf_flags;
  sampler.decoder = gt_mc_create_decoder(&sampler.arena, st);
  for (unsigned opcode = 1; opcode < NUM_OPCODES; opcode++) {
    bool has_long_form = gt_mc_has_long_form(st, opcode);
    if (gt_mc_has_short_form(st, opcode) || (gt_mc_has_opcode(st, opcode) && !has_long_form))
      sample(&sampler, opcode, encoding_of(st)->numbers[opcode].format, wanted);
    if (has_long_form && opcode != AMD_v_nop) /* LLVM prints both forms alike. */
      sample(&sampler, opcode, gt_mc_long_format(st, opcode), wanted);
  }
  if (encoding_of(st)->layouts[FORMAT_VOPD] && st->wave_size == 32)
    sample(&sampler, AMD_INVALID, FORMAT_VOPD, 100 * wanted);
  gt_arena_free(&sampler.arena);
  return 0;
}
