/* Instructions that an assembler accepts and a chip gets wrong, whatever comes before them. */
#include "sim/amdgcn/wave.h"
#include "sim/services/services.h"
#include "target/properties.h"

enum { HALT_DISTANCE = 24 };

/* An addend's high half is exempt: llc leaves it undefined where only a low half is wanted. */
static bool overwrites_own_source(const gputd_subtarget *st, const McInst *inst) {
  if ((inst->opcode != AMD_v_mad_u64_u32 && inst->opcode != AMD_v_mad_i64_i32) ||
      !gt_has_feature(st, FEATURE_MAD_INTRA_FWD_BUG))
    return false;
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (inst->uses[i].kind == MC_REG &&
        (unsigned)(inst->uses[i].reg - inst->defs[0].reg) < inst->defs[0].dwords)
      return true;
  return false;
}

static bool has_bad_offset(const gputd_subtarget *st, const McInst *inst) {
  unsigned space = desc_of(inst)->space;
  return (space == SPACE_FLAT || space == SPACE_SCRATCH) &&
         !gt_mc_offset_fits(st, inst->opcode, inst->imm);
}

void gt_check_errata(const Wave *wave, const McInst *inst) {
  const gputd_subtarget *st = wave->st;
  const WaveState *state = &wave->state;
  if (gt_hazard_min_vgprs(st, inst) >
          wave->dispatch->allocated.vgprs + wave->dispatch->allocated.agprs &&
      !is_allowed(state, GPUTD_SIM_ALLOW_LLVM_22_HAZARDS))
    gt_report(state, FINDING(HAZARD, NO_LANE),
              "breaks a hazard: a 64-bit shift takes its amount from the last allocated VGPR");
  if (desc_of(inst)->space == SPACE_IMAGE && image_address_is_even(st) && inst->uses[0].reg % 2)
    gt_report(state, FINDING(HAZARD, NO_LANE),
              "has its coordinates in an odd VGPR, and %s needs an even one", st->name);
  if (overwrites_own_source(st, inst))
    gt_report(state, FINDING(HAZARD, NO_LANE),
              "breaks a hazard: its result overlaps a source, which %s then misreads", st->name);
  if (has_bad_offset(st, inst))
    gt_report(state, FINDING(HAZARD, NO_LANE), "has an offset that %s does not add correctly",
              st->name);
}

static bool halts_soon(const Wave *wave, uint64_t address) {
  const Dispatch *dispatch = wave->dispatch;
  DecodedInst decoded;
  for (unsigned i = 0; i < HALT_DISTANCE; i++) {
    if (address - dispatch->code_address >= dispatch->code_bytes ||
        gt_decode_at(dispatch, address, &decoded) != DECODE_OK)
      return false;
    const McInst *inst = decoded.insts;
    if (inst->opcode == AMD_s_sethalt || inst->opcode == AMD_s_endpgm)
      return inst->opcode == AMD_s_sethalt;
    address += 4 * (decoded.dwords + (uint64_t)(inst->opcode == AMD_s_branch ? inst->imm : 0));
  }
  return false;
}

/* A trap always ends the run. The message tells if it might not on the chip. */
void gt_sim_trap(Wave *wave, const Op *op) {
  const gputd_subtarget *st = wave->st;
  int32_t code = op->inst.opcode == AMD_s_trap ? op->inst.imm : 0;
  if (code == TRAP_DEBUG) /* With no debugger, the handler returns. */
    return;
  const char *assertion = wave->dispatch->launch->services->failed_assertion;
  if (assertion)
    gt_fault(&wave->state, NO_LANE, "traps, since an assertion failed: %s", assertion);
  if (code == TRAP_ABORT && gt_has_feature(st, FEATURE_PRIV_ENABLED_TRAP2_NOP_BUG) &&
      !halts_soon(wave, op->end))
    gt_fault(&wave->state, NO_LANE, "traps; %s may ignore that, and no s_sethalt follows",
             st->name);
  if (code == TRAP_ABORT && trap_takes_queue_address(st) &&
      read_sgprs(wave, REG_SGPR0, 2).bits != wave->dispatch->queue_address)
    gt_fault(&wave->state, NO_LANE, "traps; the handler needs the queue's address in s[0:1]");
  gt_fault(&wave->state, NO_LANE, "traps");
}
