/* Barriers, messages, hardware registers and the end of a wave. */
#include "sim/amdgcn/wave.h"
#include "sim/services/services.h"
#include "target/properties.h"

enum { WORKGROUP_BARRIER = -1, SHORT_CLOCK_BITS = 20 };

void gt_sim_nothing(Wave *wave, const Op *op) {
  (void)wave;
  (void)op;
}

/* The diagnostic goes on to quote the instruction. */
void gt_sim_unsupported(Wave *wave, const Op *op) {
  gt_unsupported(&wave->state, "needs %s%s", op->desc->name,
                 gt_semantics_of(op->inst.opcode) == gt_sim_unsupported ? "" : " in this form");
}

void gt_sim_end_program(Wave *wave, const Op *op) {
  (void)op;
  wave->state.status = WAVE_ENDED;
  wave->scoreboard.first_fill = wave->scoreboard.num_fills; /* The hardware waits for them. */
}

void gt_sim_code_end(Wave *wave, const Op *op) {
  (void)op;
  gt_fault(&wave->state, NO_LANE, "runs past the end of the code");
}

/* A barrier ignores EXEC, so llc may leave it narrow past the end of a branch. */
static uint64_t present_lanes(const Wave *wave, const Op *op) {
  return wave->join_address && op->address >= wave->join_address ? wave->state.lanes : wave->exec;
}

void gt_sim_barrier(Wave *wave, const Op *op) {
  gt_barrier_arrive(&wave->state, present_lanes(wave, op), op->address);
  gt_barrier_wait(&wave->state);
}

/* Named barriers came after RDNA4. The waves that have signalled the workgroup's are counted. */
static unsigned count_signals(Wave *wave, const Op *op) {
  enum { NUMBER_BITS = 5 };
  const Workgroup *group = wave->state.group;
  uint64_t number = defined_scalar(wave, &op->inst.uses[0], "a barrier");
  if (sign_extend(number, op->inst.uses[0].kind == MC_REG ? NUMBER_BITS : 32) != WORKGROUP_BARRIER)
    gt_unsupported(&wave->state, "uses a named barrier");
  unsigned count = 0;
  for (unsigned i = 0; i < group->num_waves; i++)
    count += group->waves[i]->arrived > group->barrier;
  return count;
}

void gt_sim_barrier_signal(Wave *wave, const Op *op) {
  bool is_first = count_signals(wave, op) == 0;
  if (op->desc->flags & INST_WRITES_SCC)
    wave->scc = (ScalarValue){is_first, 0};
  gt_barrier_arrive(&wave->state, present_lanes(wave, op), op->address);
}

void gt_sim_barrier_state(Wave *wave, const Op *op) {
  enum { IS_VALID = 1, MEMBERS_SHIFT = 4, SIGNALS_SHIFT = 16 };
  uint32_t state = IS_VALID | wave->state.group->num_waves << MEMBERS_SHIFT |
                   count_signals(wave, op) << SIGNALS_SHIFT;
  write_scalar(wave, &op->inst.defs[0], (ScalarValue){state, 0});
}

void gt_sim_barrier_wait(Wave *wave, const Op *op) {
  if (op->inst.imm != WORKGROUP_BARRIER)
    gt_unsupported(&wave->state, "uses a named barrier");
  gt_barrier_wait(&wave->state);
}

/* The global wave sync. Its number is in the offset and in M0, and a runtime gives a queue one. */
void gt_sim_grid_barrier(Wave *wave, const Op *op) {
  enum { NUMBER_SHIFT = 16, NUM_RESOURCES = 64 };
  const McOperand *count = &op->inst.uses[0];
  if (((defined_m0(wave, "a barrier") >> NUMBER_SHIFT) + (uint32_t)op->inst.imm) % NUM_RESOURCES)
    gt_unsupported(&wave->state, "uses a global wave sync other than the first");
  require_defined_lanes(wave, count, "a barrier's count");
  uint32_t others = lanes_of(wave, count->reg)[wave->exec ? count_trailing_zeros(wave->exec) : 0];
  if (op->inst.opcode == AMD_ds_gws_init)
    gt_set_grid_barrier(&wave->state, others);
  else
    gt_arrive_at_grid_barrier(&wave->state, others);
}

void gt_sim_send_message(Wave *wave, const Op *op) {
  if (op->inst.imm == MESSAGE_INTERRUPT && !op->inst.num_defs &&
      wave->dispatch->launch->services->has_hostcalls) {
    gt_serve_hostcalls(&wave->state);
    return;
  }
  if (op->inst.num_defs && op->inst.imm == MESSAGE_GET_REALTIME) {
    gt_sim_read_clock(wave, op);
    return;
  }
  if (op->inst.imm != MESSAGE_FREE_VGPRS || !can_free_vgprs_early(wave->st))
    gt_unsupported(&wave->state, "sends a message");
  memset(wave->undefined_lanes, 0xff, sizeof wave->undefined_lanes);
}

static uint32_t replace_bits(uint32_t old, unsigned position, unsigned count, uint64_t value) {
  uint32_t mask = (uint32_t)(low_mask(count) << position);
  return (old & ~mask) | ((uint32_t)(value << position) & mask);
}

static bool is_flat_scratch(const Wave *wave, unsigned id) {
  return (id & ~1U) == HWREG_FLAT_SCRATCH && has_flat_scratch_hwregs(wave->st);
}

static uint32_t hardware_register(const Wave *wave, unsigned id) {
  if (id == HWREG_MODE)
    return wave->mode;
  if (id == HWREG_APERTURES && gt_has_feature(wave->st, FEATURE_APERTURE_REGS))
    return SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48;
  if (id == HWREG_CYCLES && gt_has_feature(wave->st, FEATURE_SHADER_CYCLES_REGISTER))
    return (uint32_t)(wave->clock & low_mask(SHORT_CLOCK_BITS));
  if ((id == HWREG_CYCLES || id == HWREG_CYCLES_HIGH) &&
      gt_has_feature(wave->st, FEATURE_SHADER_CYCLES_HI_LO_REGISTERS))
    return (uint32_t)(wave->clock >> 32 * (id - HWREG_CYCLES));
  if (!is_flat_scratch(wave, id))
    gt_unsupported(&wave->state, "uses hardware register %u", id);
  return (uint32_t)(wave->flat_scratch >> 32 * (id & 1));
}

void gt_sim_get_register(Wave *wave, const Op *op) {
  HardwareBits bits = hardware_bits_of(&op->inst);
  uint64_t value = hardware_register(wave, bits.id) >> bits.position & low_mask(bits.count);
  write_scalar(wave, &op->inst.defs[0], (ScalarValue){value, 0});
}

void gt_sim_set_register(Wave *wave, const Op *op) {
  HardwareBits bits = hardware_bits_of(&op->inst);
  uint64_t value = replace_bits(hardware_register(wave, bits.id), bits.position, bits.count,
                                read_scalar(wave, &op->inst.uses[0]).bits);
  if (bits.id == HWREG_MODE) {
    defined_scalar(wave, &op->inst.uses[0], "its float modes");
    wave->mode = (uint32_t)value;
  } else if (is_flat_scratch(wave, bits.id)) {
    unsigned shift = 32 * (bits.id & 1);
    wave->flat_scratch = (wave->flat_scratch & ~((uint64_t)UINT32_MAX << shift)) | value << shift;
  } else {
    gt_fault(&wave->state, NO_LANE, "writes a read-only hardware register");
  }
}

void gt_sim_set_round_mode(Wave *wave, const Op *op) {
  wave->mode = replace_bits(wave->mode, MODE_ROUND, 4, (uint32_t)op->inst.imm);
}

void gt_sim_set_denorm_mode(Wave *wave, const Op *op) {
  wave->mode = replace_bits(wave->mode, MODE_DENORM, 4, (uint32_t)op->inst.imm);
}

void gt_sim_read_wave_number(Wave *wave, const Op *op) {
  write_scalar(wave, &op->inst.defs[0], (ScalarValue){wave->state.index, 0});
}

/* Time is the count of the wave's own instructions. */
void gt_sim_read_clock(Wave *wave, const Op *op) {
  write_scalar(wave, &op->inst.defs[0], (ScalarValue){wave->clock, 0});
}
