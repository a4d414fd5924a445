/* The names, traits and text of AMDGCN's operations. */
#include "backend/amdgcn/machine.h"

#include "td/amdgcn/selection.def"

#define AS_INFO(name, text, traits) [PSEUDO_##name - LAST_MACHINE_OP - 1] = {text, traits, 0},
static const OpInfo pseudos[] = {AMDGCN_PSEUDOS(AS_INFO)};

static const OpInfo *pseudo_info(unsigned op) {
  assert(op > LAST_MACHINE_OP && op < END_OF_OPS);
  return &pseudos[op - LAST_MACHINE_OP - 1];
}

static unsigned count(const Module *module) {
  (void)module;
  return END_OF_OPS - NUM_IR_OPS;
}

static const char *name(const Module *module, unsigned op) {
  (void)module;
  if (!is_machine_op(op))
    return pseudo_info(op)->name;
  return opcode_of(op) == AMD_INVALID ? NULL : gt_inst_descs[opcode_of(op)].name;
}

/* Traits */

/* A matrix sum that stays in place cannot overlap its sources in any way that is forbidden. */
static bool ties_last_use(const InstDesc *desc) {
  return (desc->flags & INST_ACCUMULATES) || desc->matrix.side ||
         (desc->atomic && takes_descriptor(desc));
}

static bool clobbers_early(const Function *fn, unsigned opcode) {
  const InstDesc *desc = &gt_inst_descs[opcode];
  /* A scalar load that faults is replayed, and must still find its address. */
  if (desc->unit == UNIT_SMEM)
    return gt_xnack_may_be_on(fn->st);
  if (opcode == AMD_v_mad_u64_u32 || opcode == AMD_v_mad_i64_i32)
    return gt_has_feature(fn->st, FEATURE_MAD_INTRA_FWD_BUG);
  return (desc->flags & INST_EARLY_CLOBBER) && !ties_last_use(desc);
}

#define AS_CASE(opcode, accumulating, factor, addend)                                              \
  case AMD_##opcode:                                                                               \
    forms = (ShortForms){AMD_##accumulating, AMD_##factor, AMD_##addend};                          \
    break;

ShortForms gt_short_forms(const Function *fn, unsigned op) {
  ShortForms forms;
  switch (opcode_of(op)) {
    SHORT_FORMS(AS_CASE)
  default:
    return (ShortForms){0};
  }
  return has_opcode(fn, forms.accumulating) ? forms : (ShortForms){0};
}

static unsigned traits(const Function *fn, unsigned op) {
  if (!is_machine_op(op))
    return pseudo_info(op)->traits;
  const InstDesc *desc = &gt_inst_descs[opcode_of(op)];
  return EXECUTES | (desc->flags & INST_STORES ? HAS_EFFECT : 0) |
         (ties_last_use(desc) ? TIES_LAST_USE : 0) |
         (clobbers_early(fn, opcode_of(op)) ? CLOBBERS_EARLY : 0) |
         (gt_short_forms(fn, op).accumulating ? ADDS_IN_PLACE : 0);
}

/* Payloads */

typedef enum {
  HOLDS_NOTHING,
  HOLDS_IMMEDIATE,
  HOLDS_TARGET,
  HOLDS_COUNTERS,
  HOLDS_TEST,
  HOLDS_DPP,
  HOLDS_DPP8,
  HOLDS_SDWA,
  HOLDS_IMAGE,
  HOLDS_MFMA,
  HOLDS_WMMA
} PayloadKind;

static PayloadKind kind_of(const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  if (payload_of(inst)->extension == EXTENSION_SDWA)
    return HOLDS_SDWA;
  if (payload_of(inst)->extension)
    return payload_of(inst)->extension == EXTENSION_DPP ? HOLDS_DPP : HOLDS_DPP8;
  if (inst->op == PSEUDO_SCALAR_SELECT || inst->op == PSEUDO_SCALAR_BRANCH)
    return HOLDS_TEST;
  if (inst->op == PSEUDO_DIRECTIVE || (desc && desc->kind == KIND_TYPED))
    return HOLDS_IMMEDIATE;
  if (!desc)
    return inst->op == PSEUDO_DRAIN ? HOLDS_COUNTERS : HOLDS_NOTHING;
  if (desc->imm_syntax)
    return desc->imm_syntax == IMM_TARGET ? HOLDS_TARGET : HOLDS_IMMEDIATE;
  if (desc->matrix.side)
    return desc->kind == KIND_MFMA ? HOLDS_MFMA : HOLDS_WMMA;
  return desc->space == SPACE_IMAGE ? HOLDS_IMAGE : HOLDS_NOTHING;
}

void gt_set_constants(Inst *inst, const uint32_t constants[MAX_CONSTANTS]) {
  Payload *payload = payload_of(inst);
  switch (kind_of(inst)) {
  case HOLDS_DPP:
    payload->dpp.control = (uint16_t)constants[0];
    payload->dpp.row_mask = (uint8_t)constants[1];
    payload->dpp.bank_mask = (uint8_t)constants[2];
    break;
  case HOLDS_IMAGE:
    payload->image.dmask = (uint8_t)constants[0];
    payload->image.dim = (uint8_t)constants[1];
    break;
  case HOLDS_MFMA:
    payload->matrix.cbsz = (uint8_t)constants[0];
    payload->matrix.abid = (uint8_t)constants[1];
    payload->matrix.blgp = (uint8_t)constants[2];
    break;
  case HOLDS_WMMA:
    payload->sums_in_high_halves = constants[0];
    break;
  default:
    payload->immediate = (int32_t)constants[0];
  }
}

#define PROPERTY PAYLOAD_PROPERTY
#define MODIFIER(name, bit) PROPERTY(name, modifiers, FLAG, MC_##bit)
#define WITH_MODIFIERS(...)                                                                        \
  (const Property[]) {                                                                             \
    PROPERTY("dpp", extension, CHOICE, EXTENSION_DPP),                                             \
        PROPERTY("dpp8", extension, CHOICE, EXTENSION_DPP8),                                       \
        PROPERTY("sdwa", extension, CHOICE, EXTENSION_SDWA),                                       \
        PROPERTY("inverted", is_inverted, FLAG, 1), MODIFIER("clamp", CLAMP),                      \
        MODIFIER("glc", GLC), MODIFIER("slc", SLC), MODIFIER("dlc", DLC), MODIFIER("sc1", SC1),    \
        MODIFIER("scope_se", SCOPE_SE), MODIFIER("scope_device", SCOPE_DEVICE),                    \
        MODIFIER("idxen", IDXEN), MODIFIER("offen", OFFEN), MODIFIER("addr64", ADDR64),            \
        MODIFIER("bound_ctrl", BOUND_CTRL), MODIFIER("fetch_inactive", FETCH_INACTIVE),            \
        MODIFIER("unnormalized", UNNORMALIZED), MODIFIER("d16", D16), __VA_ARGS__                  \
  }

static const Property *const payload_properties[] = {
    [HOLDS_NOTHING] = WITH_MODIFIERS({0}),
    [HOLDS_IMMEDIATE] = WITH_MODIFIERS(PROPERTY("immediate", immediate, SIGNED, 0), {0}),
    [HOLDS_TARGET] = (const Property[]){PROPERTY("target", target, NUMBER, INT32_MAX), {0}},
    [HOLDS_COUNTERS] =
        (const Property[]){PROPERTY("counters", counters, NUMBER, ALL_COUNTERS), {0}},
    [HOLDS_TEST] = (const Property[]){PROPERTY("test", test, OP, 0), {0}},
    [HOLDS_DPP] = WITH_MODIFIERS(PROPERTY("control", dpp.control, NUMBER, 511),
                                 PROPERTY("row_mask", dpp.row_mask, NUMBER, 15),
                                 PROPERTY("bank_mask", dpp.bank_mask, NUMBER, 15), {0}),
    [HOLDS_DPP8] = WITH_MODIFIERS(PROPERTY("lanes", dpp8_lanes, NUMBER, 0xffffff), {0}),
    [HOLDS_SDWA] = WITH_MODIFIERS(PROPERTY("part0", sdwa.parts[0], NUMBER, PART_WORD1),
                                  PROPERTY("part1", sdwa.parts[1], NUMBER, PART_WORD1),
                                  PROPERTY("signs", sdwa.signs, NUMBER, 3), {0}),
    [HOLDS_IMAGE] = WITH_MODIFIERS(PROPERTY("dmask", image.dmask, NUMBER, 15),
                                   PROPERTY("dim", image.dim, NUMBER, DIM_MSAA_ARRAY), {0}),
    [HOLDS_MFMA] = WITH_MODIFIERS(PROPERTY("cbsz", matrix.cbsz, NUMBER, 7),
                                  PROPERTY("abid", matrix.abid, NUMBER, 15),
                                  PROPERTY("blgp", matrix.blgp, NUMBER, 7), {0}),
    [HOLDS_WMMA] = WITH_MODIFIERS(PROPERTY("high_halves", sums_in_high_halves, FLAG, 1), {0})};

static const Property *properties(const Inst *inst) {
  return payload_properties[kind_of(inst)];
}

/* Version 1 of the text */

static void upgrade_symbols(Function *fn, Inst *inst, uint32_t global) {
  if (inst->op == PSEUDO_ADDRESS_OF && !inst->num_uses) {
    /* The parser leaves room for one more operand. */
    uses_of(inst)[inst->num_uses++] =
        (Operand){.value = gt_global_reference(fn, global, 0), .dwords = 2};
  } else {
    uses_of(inst)[1].value = gt_global_reference(
        fn, global, is_opcode(inst, AMD_s_addc_u32) ? RELOCATION_HIGH : RELOCATION_LOW);
  }
}

/* Version 1 packed the constants into `imm`, from the lowest bits up. */
static void upgrade(Function *fn, Inst *inst, int32_t imm) {
  static const uint8_t widths[][MAX_CONSTANTS] = {[HOLDS_DPP] = {9, 4, 4},
                                                  [HOLDS_IMAGE] = {4, 3},
                                                  [HOLDS_MFMA] = {3, 4, 3},
                                                  [HOLDS_WMMA] = {1}};
  PayloadKind kind = kind_of(inst);
  uint32_t constants[MAX_CONSTANTS] = {(uint32_t)imm};
  for (uint32_t i = 0, left = (uint32_t)imm; widths[kind][0] && i < MAX_CONSTANTS; i++) {
    constants[i] = left & (uint32_t)low_mask(widths[kind][i]);
    left >>= widths[kind][i];
  }
  if ((inst->op == PSEUDO_ADDRESS_OF && !inst->num_uses) ||
      (inst->num_uses == 2 && is_symbol(use_of(inst, 1))))
    upgrade_symbols(fn, inst, (uint32_t)imm);
  else if (kind == HOLDS_NOTHING && imm)
    inst->offset = imm;
  else if (kind != HOLDS_TEST && imm)
    gt_set_constants(inst, constants);
}

static const RegName reg_names[] = {{"vcc", REG_VCC, 2},
                                    {"ttmp", REG_TTMP0, REG_M0 - REG_TTMP0},
                                    {"m", REG_M0, 1},
                                    {"null", REG_NULL, 1},
                                    {"exec", REG_EXEC, 2},
                                    {"aperture", REG_SHARED_BASE, REG_VGPR0 - REG_SHARED_BASE},
                                    {"v", REG_VGPR0, MAX_CLASS_REGS},
                                    {"a", REG_AGPR0, MAX_CLASS_REGS},
                                    {"s", REG_SGPR0, MAX_CLASS_REGS},
                                    {0}};

static const char *const relocation_names[] = {"rel32_lo", "rel32_hi", NULL};

const TargetOps gt_amdgcn_ops = {.count = count,
                                 .name = name,
                                 .traits = traits,
                                 .fault = gt_amdgcn_fault,
                                 .properties = properties,
                                 .upgrade = upgrade,
                                 .reg_names = reg_names,
                                 .relocation_names = relocation_names};
