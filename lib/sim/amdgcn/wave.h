/* The state of an AMDGCN wave, and access to its registers.
 *
 * A register that nothing has written is "undefined", and so is what is computed from it, and what
 * is loaded from a device's memory or LDS where nothing has written. Compilers
 * read such registers where the value cannot matter, so it is a fault only when one decides an
 * address, a branch, EXEC or what a buffer holds. Scalars are followed by the bit, for the sake of
 * lane masks, and vectors by the dword. In doubt a value counts as defined. */
#ifndef GPUTD_SIM_AMDGCN_WAVE_H
#define GPUTD_SIM_AMDGCN_WAVE_H

#include "isa/amdgcn/encoding/decode.h"
#include "isa/amdgcn/hazards/hazards.h"
#include "isa/amdgcn/waits.h"
#include "sim/dispatch.h"

typedef struct Wave Wave;
typedef struct Op Op;
typedef struct DppRoutes DppRoutes;
typedef struct FastPath FastPath;
typedef struct HostCode HostCode;

typedef void Semantics(Wave *wave, const Op *op);

/* An instruction, decoded once. */
struct Op {
  const InstDesc *desc;
  Semantics *run;
  const FastPath *fast; /* NULL unless it can take the fast path. */
  const DppRoutes *dpp; /* NULL unless it has DPP. */
  uint64_t address, end;
  Op *partner;       /* The second half of a dual-issue pair. */
  Op *next, *target; /* Found when first needed. */
  /* The last hazard state in which it was found safe, and the state that followed. */
  const HazardState *safe_in, *leaves;
  uint64_t touched; /* The digest of its registers, and its partner's. */
  MemoryEvent event;
  Wait wait;
  uint8_t needed_bytes; /* Of a scalar load, or 0 until it is asked. */
  bool may_poll;        /* A load or an atomic that sees other workgroups' stores. */
  McInst inst;
};

/* The hazard states met so far, each once, so that a pointer tells them apart. */
typedef struct HazardStates {
  const HazardState **slots;
  uint32_t num_slots, count;
} HazardStates;

/* This executor's part of a CodeCache. */
typedef struct DecodedCode {
  SiteMap ops;
  HazardStates hazard_states;
} DecodedCode;

/* The registers that a descriptor gives each wave. */
typedef struct Allocated {
  uint32_t sgprs, vgprs, agprs;
} Allocated;

/* What the waves of a launch share. */
typedef struct Dispatch {
  Executor executor;
  gputd_sim_launch *launch;
  const uint32_t *descriptor; /* By DescriptorField. */
  EntryLayout layout;
  uint64_t kernarg_address, packet_address, queue_address, scratch_address;
  uint32_t scratch_bytes; /* For each lane. */
  Allocated allocated;

  const HostCode *host;
  const Decoder **decoder; /* It is made when it is first needed, and most runs need none. */
  uint64_t code_address, code_bytes;
  DecodedCode *code;
  const HazardState *no_hazards;
  bool fills_lds;  /* Some wave has loaded straight to LDS. */
  Op before_entry; /* Stands for the last instruction of a wave that has run none. */
} Dispatch;

/* An access that is still to be waited for: its place in the queue of each counter. */
typedef struct PendingAccess {
  const Op *op;
  uint64_t lanes;
  uint8_t counters; /* A bit for each that guards it. */
  uint8_t queues[NUM_COUNTERS];
  uint64_t tickets[NUM_COUNTERS]; /* 0 where the counter does not guard it. */
} PendingAccess;

enum { AWAITS_RESULT = 1, AWAITS_READ = 2 };

/* A load that is on its way to LDS, with a slot for each lane. */
typedef struct LdsFill {
  PendingAccess access;
  uint32_t start, slot_bytes;
} LdsFill;
enum { MAX_LDS_FILLS = 64 }; /* No counter holds as many. */

typedef struct Scoreboard {
  uint64_t issued[NUM_COUNTERS][NUM_QUEUES], finished[NUM_COUNTERS][NUM_QUEUES];
  uint8_t marks[NUM_REGS]; /* AWAITS_*. One may outlast the wait that ended it. */
  PendingAccess *results, *reads;
  uint32_t num_fills, first_fill; /* They count on, and those before the first have arrived. */
  /* Digests of the registers that each counter may still guard, and of all those. Most
   * instructions need no closer look. */
  uint64_t guarded[NUM_COUNTERS], any_guarded;
} Scoreboard;

/* The fields of the MODE register. Each of the first two has two bits for FP32, then two for the
 * other widths. */
enum {
  MODE_ROUND = 0,
  MODE_DENORM = 4,
  MODE_DX10_CLAMP = 1 << 8,
  MODE_IEEE = 1 << 9,
  MODE_SATURATES = 1 << 23 /* FP16_OVFL. Only the conversions to small floats heed it here. */
};

/* Where LDS and scratch appear in flat addresses. Each has 4 GiB. */
#define SHARED_APERTURE (UINT64_C(1) << 48)
#define PRIVATE_APERTURE (UINT64_C(2) << 48)

enum { NUM_VECTOR_REGS = NUM_REGS - REG_VGPR0 };

typedef struct ScalarValue {
  uint64_t bits, undefined;
} ScalarValue;

/* The last load of memory that nothing had written, as the likely origin of an undefined value. */
typedef struct UnwrittenLoad {
  const Op *op; /* NULL if there was none. */
  uint64_t address;
  bool in_lds;
} UnwrittenLoad;

struct Wave {
  WaveState state;
  Dispatch *dispatch;
  const gputd_subtarget *st;
  Op *op; /* The one that is running, or ran last. */
  bool jumps;
  uint64_t jump_address;
  uint64_t join_address; /* Where an empty EXEC would have skipped to since it was written, or 0. */
  const HazardState *hazards;
  uint64_t exec, all_lanes; /* EXEC, as wide as the wave, and its largest value. */
  /* EXEC as expand_mask gives it, when it was last needed so. */
  uint64_t expanded_exec;
  uint32_t active[MAX_LANES], active_count;
  uint64_t clock;
  uint32_t mode;
  bool indexes_vgprs;
  ScalarValue scc;
  uint64_t flat_scratch; /* Where it is no operand. */
  uint32_t scalars[NUM_SCALAR_REGS], undefined_bits[NUM_SCALAR_REGS];
  uint32_t (*vectors)[MAX_LANES];
  uint64_t undefined_lanes[NUM_VECTOR_REGS];
  UnwrittenLoad unwritten_load;
  UnwrittenLoad
      lds_origin; /* In wave 0: where an undefined value in the workgroup's LDS came from. */
  const Op *accepted_store; /* The last to global memory, unless its data drew a finding. */
  uint8_t *scratch;         /* One lane's after another's. */
  /* Which dwords of it were given an undefined value. It is cleared when the first one is. */
  bool *undefined_scratch, has_undefined_scratch;
  Scoreboard scoreboard;
  LdsFill *fills; /* A ring of MAX_LDS_FILLS, or NULL until it is needed. */
};

/* Each CALL_ROW of the instruction table names one of these. */
#define LANE_ROW(...)
#define SCALAR_ROW(...)
#define CALL_ROW(name, class, results, sources, function, ...) Semantics gt_sim_##function;
/* NOLINTBEGIN(readability-redundant-declaration) */
#include "td/amdgcn/instructions.def"

#include <assert.h>
/* NOLINTEND(readability-redundant-declaration) */
Semantics gt_sim_scalar, gt_sim_branch, gt_sim_pair;

/* code.c */
void gt_prepare_code(Dispatch *dispatch);
Semantics *gt_semantics_of(unsigned opcode);
DecodeResult gt_decode_at(const Dispatch *dispatch, uint64_t address, DecodedInst *decoded);
/* Faults unless a valid instruction starts there. */
Op *gt_op_at(Wave *wave, uint64_t address);
/* Whether the descriptor allocates these registers. */
bool gt_is_allocated(const Dispatch *dispatch, unsigned reg, unsigned dwords);
void gt_print_place(const Dispatch *dispatch, const Op *op, Text *out);
void gt_print_op(const Dispatch *dispatch, const Op *op, Text *out);
/* The place and the text: "NAME+0x1c 'v_mov_b32_e32 v0, 0'" */
void gt_describe_op(const Wave *wave, const Op *op, Text *out);
typedef struct RegisterName {
  char text[24];
} RegisterName;
RegisterName gt_register_name(const Wave *wave, unsigned reg, unsigned dwords);

/* errata.c */
void gt_check_errata(const Wave *wave, const McInst *inst);

/* cross_lane.c */
const DppRoutes *gt_plan_dpp(Arena *arena, const McInst *inst);

/* plan.c */
const HostCode *gt_choose_host_code(const gputd_sim_launch *launch);
/* Gives a decoded instruction the fast path, if it can take it. */
void gt_plan_op(const Wave *wave, Op *op);

/* sites.c */
void gt_describe_site(const Executor *executor, uint32_t number, Arena *arena, Site *site);

/* flow_nodes.c */
void gt_find_node(const Executor *executor, uint32_t site, FlowNode *node);

/* coherence.c */
/* Whether it is the invalidation that acquires, at any scope. */
bool gt_invalidates(const gputd_subtarget *st, const McInst *inst);

bool gt_sees_other_workgroups(const gputd_subtarget *st, const McInst *inst);

/* indexing.c */
/* Runs a vector instruction between s_set_gpr_idx_on and s_set_gpr_idx_off. */
void gt_run_with_index_mode(Wave *wave, const Op *op);

/* step.c */
uint64_t gt_run_wave(WaveState *state, uint64_t steps);

/* hazards.c */
const HazardState *gt_intern_hazards(Dispatch *dispatch, const HazardState *state);
/* Faults if `op` may not come next, and otherwise sets its safe_in and leaves. */
void gt_check_hazards(Wave *wave, Op *op);

/* scoreboard.c */
/* Faults if the instruction touches a register that an access has not finished with. */
void gt_check_waits(Wave *wave, const Op *op);
/* Faults if an access has yet to write a register that is read without being an operand. */
void gt_check_read(Wave *wave, unsigned reg);
/* A set of registers folded into 64 bits. Where it cannot tell, all are set. */
uint64_t gt_digest_registers(const McInst *inst);
void gt_issue(Wave *wave, const Op *op);
void gt_issue_fill(Wave *wave, const Op *op, uint32_t start, uint32_t slot_bytes);
/* Faults if any wave of the workgroup has yet to wait for a load to these bytes of LDS. */
void gt_check_fills(Wave *wave, unsigned lane, uint32_t address, unsigned bytes);
void gt_issue_flat(Wave *wave, const Op *op, uint64_t lanes_in_lds);

/* registers.c */
ScalarValue gt_read_special(Wave *wave, unsigned reg, unsigned dwords);
void gt_update_exec(Wave *wave);
void gt_note_unwritten_load(Wave *wave, uint64_t address, bool in_lds);
/* Writes "offset 8 of NAME". */
void gt_describe_address(const Wave *wave, uint64_t address, bool in_lds, Text *out);
/* Unless the user allows it. `what` is a noun: "an address". */
void gt_report_undefined(const Wave *wave, int lane, const char *what, const McOperand *operand);

static inline size_t scratch_dwords(const Wave *wave) {
  return (size_t)wave->st->wave_size * wave->dispatch->scratch_bytes / 4;
}

static inline Wave *first_wave(const Wave *wave) {
  return (Wave *)wave->state.group->waves[0];
}

static inline uint32_t site_of(const Wave *wave, const Op *op) {
  return (uint32_t)((op->address - wave->dispatch->code_address) / 4);
}

/* A VGPR or AGPR. The next register of a tuple follows MAX_LANES words later. */
static inline uint32_t *lanes_of(const Wave *wave, unsigned reg) {
  assert(reg >= REG_VGPR0 && reg < NUM_REGS);
  return wave->vectors[reg - REG_VGPR0];
}

static inline uint64_t undefined_in(const Wave *wave, unsigned reg) {
  return wave->undefined_lanes[reg - REG_VGPR0];
}

/* Records that these lanes of a vector register were written, some with undefined values. */
static inline void mark_written(Wave *wave, unsigned reg, uint64_t lanes, uint64_t undefined) {
  uint64_t *state = &wave->undefined_lanes[reg - REG_VGPR0];
  *state = (*state & ~lanes) | (undefined & lanes);
}

/* One or two dwords. */
static inline ScalarValue read_sgprs(Wave *wave, unsigned reg, unsigned dwords) {
  if (reg >= NUM_SCALAR_REGS || reg == REG_NULL)
    return gt_read_special(wave, reg, dwords);
  ScalarValue value = {wave->scalars[reg], wave->undefined_bits[reg]};
  if (dwords > 1) {
    value.bits |= (uint64_t)wave->scalars[reg + 1] << 32;
    value.undefined |= (uint64_t)wave->undefined_bits[reg + 1] << 32;
  }
  return value;
}

static inline void write_sgprs(Wave *wave, unsigned reg, unsigned dwords, ScalarValue value) {
  assert(reg + MIN(dwords, 2) <= NUM_SCALAR_REGS && "only these registers can be written");
  if (reg == REG_NULL)
    return;
  for (unsigned i = 0; i < MIN(dwords, 2); i++) {
    wave->scalars[reg + i] = (uint32_t)(value.bits >> 32 * i);
    wave->undefined_bits[reg + i] = (uint32_t)(value.undefined >> 32 * i);
  }
  if (reg >= REG_EXEC)
    gt_update_exec(wave);
}

/* A constant or scalar registers. An absent operand reads as 0. */
static inline ScalarValue read_scalar(Wave *wave, const McOperand *operand) {
  return operand->kind == MC_REG ? read_sgprs(wave, operand->reg, operand->dwords)
                                 : (ScalarValue){operand->imm, 0};
}

static inline void write_scalar(Wave *wave, const McOperand *operand, ScalarValue value) {
  write_sgprs(wave, operand->reg, operand->dwords, value);
}

/* Whether a dword of it is undefined throughout. */
static inline bool dword_is_undefined(ScalarValue value, unsigned dword) {
  return (uint32_t)(value.undefined >> 32 * dword) == UINT32_MAX;
}

/* The bits of a scalar operand that must have been written. */
static inline uint64_t defined_scalar(Wave *wave, const McOperand *operand, const char *what) {
  ScalarValue value = read_scalar(wave, operand);
  if (dword_is_undefined(value, 0) || dword_is_undefined(value, 1))
    gt_report_undefined(wave, NO_LANE, what, operand);
  return value.bits;
}

static inline uint64_t defined_m0(Wave *wave, const char *what) {
  return defined_scalar(wave, &(McOperand){.kind = MC_REG, .reg = REG_M0, .dwords = 1}, what);
}

/* Faults if an active lane of a vector operand was never written. */
static inline void require_defined_lanes(const Wave *wave, const McOperand *operand,
                                         const char *what) {
  uint64_t undefined = 0;
  for (unsigned i = 0; is_vector_operand(operand) && i < operand->dwords; i++)
    undefined |= undefined_in(wave, operand->reg + i) & wave->exec;
  if (undefined)
    gt_report_undefined(wave, (int)count_trailing_zeros(undefined), what, operand);
}

#endif
