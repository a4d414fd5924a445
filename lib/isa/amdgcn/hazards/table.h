/* The schema of td/amdgcn/hazards.def, and the view of an instruction that its rows match. */
#ifndef GPUTD_ISA_AMDGCN_HAZARDS_TABLE_H
#define GPUTD_ISA_AMDGCN_HAZARDS_TABLE_H

#include "isa/amdgcn/hazards/hazards.h"
#include "isa/amdgcn/waits.h"
#include "target/subtarget.h"

/* What an instruction is or does. */
typedef enum {
  TRAIT_SALU = UNIT_SALU,
  TRAIT_VALU = UNIT_VALU,
  TRAIT_SMEM = UNIT_SMEM,
  TRAIT_VMEM = UNIT_VMEM,
  TRAIT_LDS = UNIT_LDS,
  TRAIT_BRANCH = UNIT_BRANCH,
  TRAIT_CONTROL = UNIT_CONTROL,
  TRAIT_VALU_COMPUTES, /* Not v_nop. */
  TRAIT_VALU_WRITES_MASK,
  TRAIT_COMPARE, /* As LLVM has it: a class test counts only in its short form. */
  TRAIT_TRANS,
  TRAIT_FMA64,
  TRAIT_DIV_FMAS,
  TRAIT_DPP,
  TRAIT_PARTIAL_WRITE,
  TRAIT_PACKED_WRITE,
  TRAIT_MIXED_WRITE, /* Of half a register, by a mixed-precision multiply-add. */
  TRAIT_PAIRED,      /* Half of a dual-issue pair. */
  TRAIT_WRITES_HALF, /* Which LLVM takes for a register of its own. */
  TRAIT_DOT,
  TRAIT_XDL,
  TRAIT_SGEMM,
  TRAIT_DGEMM,
  TRAIT_WMMA,
  TRAIT_AGPR_READ,
  TRAIT_AGPR_WRITE,
  TRAIT_READ_FIRST_LANE,
  TRAIT_READ_LANE,
  TRAIT_WRITE_LANE,
  TRAIT_PERMLANE,
  TRAIT_INDEXES_BY_M0, /* Outside the VALU: registers, or LDS. */
  TRAIT_MESSAGE,       /* Or anything else that sends M0 out of the unit. */
  TRAIT_GETREG,
  TRAIT_SETREG,
  TRAIT_SETS_DENORMALS,
  TRAIT_SALU_WRITES_EXEC,
  TRAIT_WRITES_M0,
  TRAIT_WRITES_VCC,
  TRAIT_WRITES_HALF_OF_VCC,
  TRAIT_BRANCHES_ON_VCC,
  TRAIT_SCALAR_BUFFER,
  TRAIT_DESCRIPTOR_ACCESS, /* A buffer or an image. */
  TRAIT_WIDE_STORE,
  TRAIT_WIDE_OFFSET_STORE, /* To a buffer, at an offset that an SGPR gives. */
  TRAIT_FLOAT_ATOMIC,
  TRAIT_NO_RESULT,
  TRAIT_KEEPS_SOURCES,
  TRAIT_REPLAYABLE, /* Keeps its sources, and stores nothing. */
  TRAIT_WAIT,
  TRAIT_WAITS_FOR_ALL,
  TRAIT_WAITS_FOR_LDS,
  TRAIT_WAITS_FOR_STORES,
  TRAIT_FIRST_DEPENDENCY /* One for each DependencyField. */
} Trait;
_Static_assert(TRAIT_FIRST_DEPENDENCY + NUM_DEPENDENCY_FIELDS <= 64, "traits are a bit set");
#define T(name) (UINT64_C(1) << TRAIT_##name)

/* How an instruction touches a register. A set of roles has a copy for each register file. */
enum {
  ROLE_USE0 = 1,
  ROLE_USE1 = 2,
  ROLE_USE2 = 4,
  ROLE_USE3 = 8,
  ROLE_USES = 15,
  ROLE_MASK_USE = 16,
  ROLE_DATA = 32,
  ROLE_DEFS = 64,
  ROLE_EXEC_USE = 128,
  ROLE_EXEC_DEF = 256,
  ROLE_IMPLICIT_USE = 512,
  ROLE_HARDWARE_REGISTER = 1024,
  ANYTHING = 2048 /* For rules about no register: every instruction touches REG_NULL so. */
};
enum { VECTOR_ROLE_SHIFT = 16 };
#define SCALAR(role) ROLE_##role
#define VECTOR(role) (ROLE_##role << VECTOR_ROLE_SHIFT)

typedef struct Touch {
  uint16_t reg, dwords;
  uint32_t roles;
} Touch;

typedef struct InstView {
  uint64_t traits;
  uint32_t roles, num_touches;
  Touch touches[10 + MAX_SCATTERED];
} InstView;

void gt_hazard_view(const gputd_subtarget *st, const McInst *inst, InstView *view);
void gt_hazard_advance_viewed(const gputd_subtarget *st, HazardState *state, const McInst *inst,
                              const InstView *view);

typedef enum {
  CAUSE_NONE,
  /* These do not age, and concern only scalar registers. */
  CAUSE_SCALAR_LOAD_RUNS,
  CAUSE_SCALAR_LOAD_SPOILS_VCCZ,
  CAUSE_HALF_VCC_WRITE,
  CAUSE_MEMORY_READS_SGPR,
  CAUSE_SCALAR_LOAD_READS,
  CAUSE_EXEC_READ,
  CAUSE_COMPARE_WRITES_EXEC,
  CAUSE_BRANCH_AFTER_LDS,
  CAUSE_BRANCH_AFTER_VMEM,
  CAUSE_LDS_ACCESS,
  CAUSE_VMEM_ACCESS,
  CAUSE_MASK_READ,
  CAUSE_SALU_REWRITES_MASK,
  CAUSE_VALU_REWRITES_MASK,
  CAUSE_VALU_READS_PAIR,
  CAUSE_SALU_REWRITES_PAIR,
  CAUSE_VALU_REWRITES_PAIR,
  FIRST_AGING_CAUSE,
  CAUSE_VALU_WRITES_SGPR = FIRST_AGING_CAUSE,
  CAUSE_VALU_WRITES_VGPR,
  CAUSE_COMPARE_CHANGES_EXEC,
  CAUSE_LOAD_WRITES_VGPR,
  CAUSE_SALU_WRITES_SGPR,
  CAUSE_SALU_WRITES_M0,
  CAUSE_SETREG,
  CAUSE_WIDE_STORE,
  CAUSE_WIDE_OFFSET_STORE,
  CAUSE_TRANS_FORWARDS,
  CAUSE_PARTIAL_WRITE,
  CAUSE_PACKED_WRITE,
  CAUSE_MIXED_WRITE,
  CAUSE_SMEM_CLAUSE_READS,
  CAUSE_SMEM_CLAUSE_LOADS,
  CAUSE_SMEM_CLAUSE_SPOILED,
  CAUSE_VMEM_CLAUSE_READS,
  CAUSE_VMEM_CLAUSE_LOADS,
  CAUSE_VMEM_CLAUSE_SPOILED,
  CAUSE_XDL_WRITES,
  CAUSE_XDL_READS_SUM,
  CAUSE_SGEMM_WRITES,
  CAUSE_DGEMM_WRITES,
  CAUSE_DGEMM_RUNS,
  CAUSE_DOT_WRITES,
  CAUSE_AGPR_WRITE,
  CAUSE_AGPR_READ,
  CAUSE_AGPR_MOVE_RUNS,
  CAUSE_FLOAT_ATOMIC,
  CAUSE_TRANS_WRITES,
  CAUSE_WMMA_WRITES,
  CAUSE_DPP_WRITES,
  CAUSE_SALU_WRITES_EXEC,
  CAUSE_VALU_FORWARDS,
  NUM_CAUSES
} CauseId;

/* The chips of a row. A rule that names no encodings has those of its cause. */
typedef struct Chips {
  uint16_t encodings;
  uint16_t needs; /* A Feature, plus 1. */
  bool wave64, xnack;
  bool (*where)(const gputd_subtarget *), (*unless)(const gputd_subtarget *); /* Properties. */
} Chips;

/* Matches an instruction that has any of `traits`, none of `exceptions`, and a register in one of
 * `roles`. */
typedef struct Match {
  uint64_t traits, exceptions;
  uint32_t roles;
} Match;

typedef enum {
  WHEN_ALWAYS,
  WHEN_VGPR, /* The register is a VGPR, and not an AGPR. */
  WHEN_SAME_REGISTERS,
  WHEN_NOT_CHAINED, /* Other registers, or another opcode. */
  WHEN_OTHER_OPCODE,
  WHEN_NOT_FROM_DOT,
  WHEN_NOT_JUST_BEFORE, /* So that the cause `between` came after it. */
  WHEN_STRADDLES_EXEC_WRITE
} RuleCondition;

typedef enum {
  CURE_NOPS,
  CURE_ONE_NOP,
  CURE_VECTOR_NOP,
  CURE_SALU,
  CURE_VALU,
  CURE_REWRITE_VCC,
  CURE_WAIT_FOR_LDS,
  CURE_WAIT_FOR_STORES,
  CURE_WAIT_FOR_VALU, /* For its write of VCC, or of another SGPR. */
  CURE_DEPENDENCY,
  CURE_SPLIT /* The halves of a pair issue one by one. */
} Cure;

typedef struct Rule {
  const char *name;
  Match match;
  Chips chips;
  uint8_t when;
  uint8_t between;        /* Applies only while this cause is in force too. */
  uint8_t wait_states[4]; /* For CURE_NOPS, after an instruction of 2, 4, 8 or 16 passes. */
  uint8_t llvm_keeps;     /* llc's wait states plus 1, if it has fewer. 1 if it lacks the rule. */
  bool llvm_22_ignores;   /* llc 22 lacks the rule, though the chip certainly needs it. */
  bool only_llvm_22;      /* The compiler keeps it, so that llc can check its code. */
  uint8_t cure, dependency;
} Rule;

enum { GROUP_MFMA_WRITES = 1, GROUP_MFMA_READS, GROUP_DOT_WRITES };
enum { FOREVER = 255, MOST_PASSES = 16 };
typedef struct Cause {
  Match match;
  Match llvm_match; /* If set, llc sees the cause only in instructions that match this too. */
  Chips chips;
  const Rule *rules;
  uint64_t cleared_by, llvm_cleared_by; /* Traits. */
  /* Of a cause that ages. */
  uint64_t clock;        /* The traits that age it; 0 for wait states. */
  uint64_t survives_one; /* The second instruction with these traits ends it. */
  uint8_t lifetime, llvm_lifetime, llvm_22_lifetime;
  uint8_t llvm_22_group;     /* For each operand, llc 22 sees only the latest cause of a group. */
  bool lives_through_passes; /* The passes of its instruction add to its lifetime. */
  /* Of a cause that does not age. */
  uint8_t after;       /* It arises only for the registers of this cause. */
  uint8_t stays_while; /* Nothing clears it while this cause is in force. */
  bool whole_pairs, ends_when_written, llvm_sees_last_vcc_write;
  bool cleared_by_its_cure, cleared_by_scalar_read; /* VCC apart from the other SGPRs. */
} Cause;

extern const Cause *const gt_hazard_causes;

static inline bool applies_to(const Chips *chips, const gputd_subtarget *st) {
  return (!chips->encodings || (chips->encodings >> st->encoding & 1)) &&
         (!chips->needs || gt_has_feature(st, chips->needs - 1)) &&
         (!chips->where || chips->where(st)) && (!chips->unless || !chips->unless(st)) &&
         (!chips->wave64 || st->wave_size == 64) && (!chips->xnack || gt_xnack_may_be_on(st));
}

static inline bool matches(const Match *match, const InstView *view) {
  return (view->traits & match->traits) && !(view->traits & match->exceptions) &&
         (view->roles & match->roles);
}

static inline bool ranges_overlap(unsigned a, unsigned a_count, unsigned b, unsigned b_count) {
  return a < b + b_count && b < a + a_count;
}

enum { MARK_JOINED = 1, MARK_SURVIVED_ONE = 2, MARK_HALF_THE_PASSES = 4 };

static inline unsigned passes_of(const gputd_subtarget *st, const RecentAccess *access) {
  return gt_hazard_passes(st, access->opcode) / (access->marks & MARK_HALF_THE_PASSES ? 2 : 1);
}

#endif
