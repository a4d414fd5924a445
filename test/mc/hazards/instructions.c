/* Operands are drawn with little care, and the encoder says which draws are legal. */
#include "instructions.h"

#include "isa/amdgcn/encoding/format.h"
#include "isa/amdgcn/waits.h"
#include "unit.h"

enum { ATTEMPTS = 200000 };

static McOperand reg(unsigned number, unsigned dwords) {
  return (McOperand){.kind = MC_REG, .reg = (uint16_t)number, .dwords = (uint8_t)dwords};
}

static unsigned random_offset(uint64_t *seed, unsigned dwords) {
  return dwords == 1 ? random_between(seed, 0, 3) : random_between(seed, 0, 1) * MIN(dwords, 16);
}

static McOperand random_vector(const McInst *inst, unsigned dwords, uint64_t *seed) {
  bool may_be_agpr = desc_of(inst)->kind == KIND_MFMA || (desc_of(inst)->kind >= KIND_AGPR_READ &&
                                                          desc_of(inst)->kind <= KIND_AGPR_MOVE);
  unsigned file = random_between(seed, 0, may_be_agpr ? 1 : 7) ? REG_VGPR0 : REG_AGPR0;
  return reg(file + random_offset(seed, dwords), dwords);
}

static McOperand random_scalar(unsigned dwords, uint64_t *seed) {
  switch (dwords <= 2 ? random_between(seed, 0, 9) : 0) {
  case 6:
  case 7:
    return reg(REG_VCC + random_offset(seed, dwords) % 2, dwords);
  case 8:
    return reg(REG_EXEC, dwords);
  case 9:
    return reg(dwords == 1 ? REG_M0 : REG_EXEC, dwords);
  default:
    return reg(random_offset(seed, dwords == 3 ? 4 : dwords), dwords);
  }
}

static McOperand random_operand(const gputd_subtarget *st, const McInst *inst, unsigned type,
                                uint64_t *seed) {
  unsigned dwords = gt_mc_type_dwords(st, type), unit = desc_of(inst)->unit;
  unsigned choice = random_between(seed, 0, 11);
  if (choice == 0)
    return (McOperand){.kind = MC_IMM, .dwords = (uint8_t)dwords};
  if (choice == 1 && (unit == UNIT_VMEM || unit == UNIT_SMEM))
    return (McOperand){0};
  bool has_lanes = unit == UNIT_VALU || unit == UNIT_VMEM || unit == UNIT_LDS;
  if (!has_lanes || type == TYPE_MASK || choice < 5)
    return random_scalar(dwords, seed);
  return random_vector(inst, dwords, seed);
}

static void vary_vector_form(McInst *inst, uint64_t *seed) {
  switch (random_between(seed, 0, 7)) {
  case 0:
    inst->extension = EXTENSION_DPP;
    inst->dpp.control = DPP_ROW_SHL + 1;
    inst->dpp.row_mask = inst->dpp.bank_mask = 15;
    break;
  case 1:
    inst->extension = EXTENSION_SDWA;
    if (is_vector_operand(&inst->defs[0]))
      inst->defs[0].part = (uint8_t)random_between(seed, PART_DWORD, PART_WORD1);
    break;
  case 2:
    inst->defs[0].mods = MOD_HIGH;
    break;
  default:
    break;
  }
}

static void vary_access(const gputd_subtarget *st, McInst *inst, uint64_t *seed) {
  const InstDesc *desc = desc_of(inst);
  if (desc->atomic && desc->unit != UNIT_LDS) {
    inst->num_defs = (uint8_t)random_between(seed, 0, 1);
    inst->flags = inst->num_defs ? MC_GLC : 0;
  }
  if (desc->space == SPACE_GLOBAL && desc->unit == UNIT_VMEM && use_or_null(inst, 1))
    inst->uses[0].dwords = 1;
  if (desc->space == SPACE_BUFFER && desc->unit == UNIT_VMEM && use_or_null(inst, 0))
    inst->flags |= MC_OFFEN;
  if (desc->space == SPACE_BUFFER && desc->unit == UNIT_VMEM && desc->bytes)
    inst->imm = 4 * (int32_t)random_between(seed, 0, 2);
  if (desc->space == SPACE_IMAGE) {
    bool has_one_channel = (desc->image_traits & IMAGE_GATHERS) || desc->kind == KIND_MULTISAMPLE;
    inst->image.dmask = has_one_channel ? 1 : desc->atomic ? 3 : 15;
    inst->image.dim = desc->kind == KIND_MULTISAMPLE ? DIM_MSAA : DIM_1D;
    McOperand *data = desc->flags & INST_STORES ? &inst->uses[3] : &inst->defs[0];
    data->dwords = (uint8_t)gt_mc_image_data_dwords(st, inst);
    if (desc->atomic)
      inst->defs[0] = *data;
    inst->uses[0].dwords = (uint8_t)gt_mc_address_dwords(st, inst);
    inst->flags |= gt_has_feature(st, FEATURE_GFX12_INSTS) ? 0 : MC_UNNORMALIZED;
  }
}

static int32_t random_immediate(const gputd_subtarget *st, const InstDesc *desc, uint64_t *seed) {
  if (desc->kind == KIND_NOP)
    return (int32_t)random_between(seed, 0, 7);
  if (desc->kind == KIND_ALU_WAIT)
    return gt_mc_build_dependency_wait(
               st, 1U << random_between(seed, DEPENDENCY_SALU_WRITES, DEPENDENCY_MEMORY_READS))
        .imm;
  if (desc->imm_syntax == IMM_WAITCNT) /* For everything, or for all but one counter. */
    return (int32_t)(random_between(seed, 0, 1) << 4 * random_between(seed, 0, 3)) & 0xf7f;
  if (desc->imm_syntax == IMM_HWREG)
    return (int32_t)random_between(seed, HWREG_MODE, HWREG_MODE + 2);
  return desc->kind == KIND_MESSAGE ? MESSAGE_INTERRUPT
                                    : desc->kind == KIND_WAIT && random_between(seed, 0, 1);
}

static McInst draw(const gputd_subtarget *st, unsigned opcode, uint64_t *seed) {
  McInst inst = {.opcode = (uint16_t)opcode};
  const InstDesc *desc = desc_of(&inst);
  for (unsigned i = 0; i < COUNT_OF(desc->defs) && desc->defs[i]; i++)
    inst.defs[inst.num_defs++] = random_operand(st, &inst, desc->defs[i], seed);
  for (unsigned i = 0; i < COUNT_OF(desc->uses); i++)
    if (desc->uses[i]) {
      inst.uses[i] = random_operand(st, &inst, desc->uses[i], seed);
      inst.num_uses = (uint8_t)(i + 1);
    }
  inst.imm = random_immediate(st, desc, seed);
  if (desc->unit == UNIT_VALU && inst.num_defs)
    vary_vector_form(&inst, seed);
  else if (desc->space)
    vary_access(st, &inst, seed);
  if (desc->flags & INST_ACCUMULATES)
    inst.uses[inst.num_uses - 1] = inst.defs[0];
  if (desc->kind == KIND_WMMA) /* LLVM's instruction is the one that adds in place. */
    inst.uses[sum_use(desc)] = inst.defs[0];
  if (desc->kind == KIND_WAIT && inst.num_uses)
    inst.uses[0] = reg(REG_NULL, 1);
  if (is_swap(desc)) {
    inst.uses[0] = inst.defs[1];
    inst.uses[1] = inst.defs[0];
  }
  if ((desc->sched_class == SCHED_BARRIER || desc->kind == KIND_BARRIER_STATE) && inst.num_uses)
    inst.uses[0] = (McOperand){.kind = MC_IMM, .dwords = 1, .imm = UINT32_MAX};
  return inst;
}

static bool uses_agprs(const McInst *inst) {
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (inst->uses[i].kind == MC_REG && inst->uses[i].reg >= REG_AGPR0)
      return true;
  return false;
}

/* LLVM's assembler takes more than its code generator does. */
static bool llc_accepts(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  for (unsigned i = 0; i < inst->num_uses; i++) {
    const McOperand *use = &inst->uses[i];
    if (inst->extension == EXTENSION_SDWA && use->kind != MC_REG)
      return false;
    if (desc->uses[i] == TYPE_MASK && use->reg >= REG_M0)
      return false;
    if (desc->kind == KIND_DIV_FMAS && i < 3 && use->reg == REG_VCC)
      return false;
  }
  if (inst->extension == EXTENSION_SDWA && desc->defs[0] == TYPE_MASK)
    return inst->defs[0].reg == REG_VCC; /* LLVM takes it to write VCC wherever it writes. */
  if (inst->extension == EXTENSION_DPP && is_scalar_operand(&inst->uses[1]))
    return false;
  if (desc->space == SPACE_BUFFER && desc->atomic && inst->num_defs) /* LLVM writes all the data. */
    return inst->defs[0].dwords == inst->uses[3].dwords;
  if (desc->space == SPACE_GLOBAL &&
      desc->atomic) /* From gfx942 on, LLVM assembles no AGPR here. */
    return !uses_agprs(inst);
  if (desc->kind == KIND_TRANSPOSE && desc->unit == UNIT_LDS)
    return inst->defs[0].reg % 2 == 0;
  if (desc->unit == UNIT_LDS && !desc->space) /* llc crashes on a permute of AGPRs. */
    return inst->defs[0].reg < REG_AGPR0;
  if (desc->space == SPACE_IMAGE)
    return inst->uses[0].reg % 2 == 0 && (!desc->atomic || inst->num_defs);
  if (desc->unit == UNIT_SMEM && (desc->flags & INST_STORES)) /* gfx8 has no offset but M0. */
    return !use_or_null(inst, 1);
  if (inst->opcode == AMD_v_div_scale_f32 || inst->opcode == AMD_v_div_scale_f64)
    return inst->uses[0].reg == inst->uses[1].reg && inst->uses[0].kind == inst->uses[1].kind;
  return true;
}

/* These leave the kernel, need operands in MIR that the machine code does not show, or do more than
 * llc knows. */
static bool is_left_out(unsigned opcode) {
  const InstDesc *desc = &gt_inst_descs[opcode];
  if ((desc->flags & INST_GRAPHICS) || desc->kind == KIND_GDS || desc->kind == KIND_RAY ||
      strstr(desc->name, "_src2_") || (desc->kind == KIND_MOVREL && desc->unit == UNIT_VALU) ||
      (desc->unit == UNIT_BRANCH &&
       (desc->defs[0] || desc->uses[0] || !(desc->flags & INST_HAS_TARGET))))
    return true;
  switch (opcode) {
  case AMD_v_swaprel_b32:
  case AMD_ds_nop:
  case AMD_v_pipeflush:
  case AMD_v_clrexcp:
  case AMD_v_pk_fmac_f16:
  case AMD_s_wait_idle:
  case AMD_buffer_load_d16_hi_format_x:
  case AMD_s_code_end:
  case AMD_s_movreld_b32:
  case AMD_s_movreld_b64:
    return true;
  default:
    return false;
  }
}

/* LLVM has other opcodes than its assembler's for halves that are not packed. It checks only M0
 * before an access by lane, and takes a load to LDS for VALU work. */
static bool llc_cannot_judge(const gputd_subtarget *st, const InstDesc *desc) {
  bool has_matrices = gt_has_feature(st, FEATURE_MAI_INSTS);
  return (strstr(desc->name, "d16_format") && gt_has_feature(st, FEATURE_UNPACKED_D16_VMEM)) ||
         (desc->kind == KIND_BY_LANE && has_matrices) ||
         (desc->kind == KIND_TO_LDS && (has_matrices || gt_has_feature(st, FEATURE_GFX10_INSTS)));
}

bool random_inst(const gputd_subtarget *st, unsigned opcode, uint64_t *seed, McInst *inst) {
  if (is_left_out(opcode) || llc_cannot_judge(st, &gt_inst_descs[opcode]) ||
      !gt_mc_has_opcode(st, opcode))
    return false;
  for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
    *inst = draw(st, opcode, seed);
    if (gt_mc_choose_format(st, inst) && llc_accepts(inst))
      return true;
  }
  check_failed(__FILE__, __LINE__, "no draw of %s is legal", gt_inst_descs[opcode].name);
}
