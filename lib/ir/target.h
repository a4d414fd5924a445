/* All that lib/ir, lib/opt, lib/legalize and lib/regalloc may know of a family. Each folder of
 * lib/backend defines one Target, and backend/targets.c lists them. */
#ifndef GPUTD_IR_TARGET_H
#define GPUTD_IR_TARGET_H

#include "ir/ops.h"
#include "ir/text/properties.h"
#include "sched/demand.h"
#include "sched/directives.h"
#include "support/text.h"

#include <gputd/codegen.h>

typedef gputd_kernel Function;
typedef gputd_module Module;
typedef struct Emitter Emitter;
typedef struct Expr Expr;
typedef struct InlineAssembly InlineAssembly;
typedef struct Inst Inst;
typedef struct Operand Operand;

/* What a function's code looks like, in the order in which it goes through them. */
typedef enum {
  FORM_BUILDING,
  FORM_TEXT,       /* Parsed, and not yet verified. */
  FORM_GENERIC,    /* SSA on any graph. */
  FORM_STRUCTURED, /* Nested ifs and loops: see structure.h. */
  FORM_CLASSIFIED, /* Every value has a uniformity. */
  FORM_MACHINE,    /* The target's operations and pseudo operations, on two graphs. */
  FORM_ALLOCATED,  /* Every operand has registers. No phis, so no longer SSA. */
  FORM_LOWERED,    /* Only the target's operations and plain registers. */
  FORM_FINAL,      /* Only instructions, in the order and the blocks of the output. */
  FORM_ENCODED     /* The IR is gone. */
} Form;

typedef struct Pass {
  const char *name;
  /* NULL for "inline", the first, which the pipeline runs on the whole module at once. */
  void (*run)(Function *fn, Arena *scratch);
  Form result;
  bool is_optional;
} Pass;

/* Legality */

typedef enum {
  ACTION_KEEP,   /* Selection takes it as it stands. */
  ACTION_EXPAND, /* The usual expansion runs. It may itself use the operation, or keep it. */
  ACTION_EMULATE /* The chip has nothing like it, so it is built from simpler operations. */
} Action;

/* Whether an operation's first operand and its result have 64 bits, or 32 and fewer. */
typedef enum { NARROW, TO_WIDE, FROM_WIDE, WIDE, NUM_WIDTHS } Widths;

#define WIDTHS_OF(from, to)                                                                        \
  ((from) == 64 ? ((to) == 64 ? WIDE : FROM_WIDE) : ((to) == 64 ? TO_WIDE : NARROW))

static inline Widths widths_of(unsigned operand_bits, unsigned result_bits) {
  return WIDTHS_OF(operand_bits, result_bits);
}

/* Which operation a chip has at which width, and what it asks of memory accesses. */
typedef struct Legality {
  uint8_t actions[NUM_IR_OPS][NUM_WIDTHS];
  /* A bit for each gputd_space. */
  uint8_t takes_unaligned; /* A dword may be at any address. */
  uint8_t checks_base;     /* The bounds are checked before the offset is added. */
  uint32_t max_local_bytes;
} Legality;

/* Sets of Widths, for the rows of a legality table. */
enum { ANY_WIDTH = (1 << NUM_WIDTHS) - 1, ANY_WIDE = ANY_WIDTH & ~(1 << NARROW) };

static inline void set_action(Legality *legality, Op op, unsigned widths, Action action) {
  for (; widths; widths &= widths - 1)
    legality->actions[op][count_trailing_zeros(widths)] = (uint8_t)action;
}

/* Registers */

/* Machine code has two control-flow graphs, and each register class lives on one of them: scalars
 * on the path of the wave (ACO's linear CFG), and all else on the path of one lane (its logical
 * CFG). Generic code has only the lane's. */
typedef enum { WAVE, LANE, NUM_PATHS } Path;

typedef enum { SPILLS_NEVER, SPILLS_TO_LANES, SPILLS_TO_SCRATCH } SpillTarget;

typedef unsigned RegClassId;
enum { MAX_CLASS_REGS = 256, NUM_REG_NUMBERS = MAX_REG_CLASSES * MAX_CLASS_REGS };

/* A class that spills to the lanes of another comes before it. */
typedef struct RegClass {
  const char *name;
  char letter;                /* Of its values' types in IR text. */
  uint8_t path;               /* A Path. */
  uint8_t spills;             /* A SpillTarget. */
  uint8_t alignment[2];       /* Of two registers, and of more. */
  uint8_t slack;              /* Left free by scheduling, so that tuples find room. */
  uint8_t vector_wait_states; /* Between a write by the vector unit, and a read by it. */
  uint16_t first_reg;         /* In the target's numbering, which is below NUM_REG_NUMBERS. */
  uint16_t null_reg;          /* Discards a result of any size. 0 if there is none. */
} RegClass;

/* The registers that values may have, counted from the class's first. */
typedef struct RegRange {
  unsigned begin, end;
  /* If set, registers come in this many banks by their low bits, and results take turns. */
  unsigned banks;
  unsigned hole, hole_size; /* Registers within the range that have another job. */
} RegRange;

/* How IR text spells `count` registers from `first` on. The first name that fits is printed. */
typedef struct RegName {
  const char *text;
  uint16_t first, count;
} RegName;

/* For a family whose code has registers to allocate. */
typedef struct TargetRegisters {
  RegClassId lane_class; /* The class of ordinary values, whose demand decides the occupancy. */
  /* The most demand that still fits the kernel's launch; any more must be spilled. */
  Demand (*demand_limit)(const Function *fn);
  /* The most demand that runs as many waves as `demand` does. Never above the limit. */
  Demand (*demand_budget)(const Function *fn, Demand demand);
  RegRange (*allocatable_regs)(const Function *fn, RegClassId rc, Demand demand);
  /* Places the entry's results, and any value that is best in a register outside the allocatable
   * range: sets `colors[value]` to the register plus 1. The block has its OPERAND_LAST flags. */
  void (*precolor)(Function *fn, uint32_t block, uint16_t *colors);
  /* Hints that a chain of arithmetic should stay in the register of the phi that it updates. */
  bool prefers_chains;

  /* 0 for an instruction that usually costs nothing. */
  unsigned (*sched_class)(const Function *fn, const Inst *inst);
  /* Optional. Whether an instruction takes one issue slot, and gives a lane the same anywhere. */
  bool (*is_cheap)(const Inst *inst);
  /* Optional. Whether two accesses are at known distances from one address, and share no byte. */
  bool (*are_apart)(const Function *fn, const Inst *first, const Inst *second);
  /* Optional. Only inline assembly, or an instruction without results, can be a directive. */
  SchedRole (*sched_role)(const Inst *inst);
} TargetRegisters;

/* For a family that has operations of its own in the IR. */
typedef struct TargetOps {
  unsigned (*count)(const Module *module);
  /* NULL for a number that has no operation. */
  const char *(*name)(const Module *module, unsigned op);
  unsigned (*traits)(const Function *fn, unsigned op);
  /* What is wrong with one of them, or with a branch, by itself; or NULL. */
  const char *(*fault)(const Function *fn, const Inst *inst);
  /* The members of Inst.target that it has. One may decide which others follow it. */
  const Property *(*properties)(const Inst *inst);
  /* Moves the untyped `imm` of IR text version 1 into those. */
  void (*upgrade)(Function *fn, Inst *inst, int32_t imm);
  /* Both end in an empty name. Relocation 0 is a symbol's plain address, and has no name. */
  const RegName *reg_names;
  const char *const *relocation_names;
} TargetOps;

enum { INTRINSIC_RESULT = -1 };

/* For a family that has calls. Its pass "calls" follows "inline". */
typedef struct TargetCalls {
  /* The builtins that selection reads for an intrinsic. */
  BuiltinSet (*builtins_of)(const Function *fn, const Inst *intrinsic);
  /* Once all code is encoded: gives each kernel the resources of the functions that it can reach.
   */
  void (*add_up_resources)(Module *module, Arena *scratch);
} TargetCalls;

/* For a family whose kernels a driver can start, with buffers and inputs of its own. */
typedef struct TargetDriver {
  unsigned (*first_user_sgpr)(const gputd_subtarget *st);
  /* The last dword of the descriptor of a buffer of bytes. */
  uint32_t (*buffer_format)(const gputd_subtarget *st);
  uint32_t (*setting)(const Function *fn, gputd_setting setting);
} TargetDriver;

typedef struct Target {
  bool (*serves)(const gputd_subtarget *st);
  unsigned formats;   /* A bit for each gputd_format that it writes, GPUTD_FORMAT_IR aside. */
  const Pass *passes; /* The last leaves FORM_ENCODED. */
  /* Fills in a new module's legality, register classes and target_data. */
  void (*start)(Module *module);
  /* Takes a module whose kernels are all encoded. */
  void (*write)(Text *out, Module *module, gputd_format format);
  /* The statistics of an encoded kernel that are not plain fields of its KernelInfo. */
  uint32_t (*statistic)(const Function *fn, gputd_statistic statistic);
  /* Both NULL if its code never reaches FORM_MACHINE. */
  const TargetOps *ops;
  const TargetRegisters *registers;
  const TargetCalls *calls; /* NULL if every call must be inlined. */
  const TargetDriver *driver;

  /* Generic code */
  bool (*has_atomic)(const Function *fn, gputd_atomic atomic, gputd_space space, unsigned bits);
  /* Optional. `bits` is the width of both values together. */
  bool (*has_packed_op)(const gputd_subtarget *st, Op op, unsigned bits);
  bool (*has_intrinsic)(const gputd_subtarget *st, gputd_intrinsic intrinsic);
  /* The size of a source, by its index, or of the result. Not asked of images. */
  unsigned (*intrinsic_dwords)(const gputd_subtarget *st, gputd_intrinsic intrinsic, int source);
  /* Optional. The intrinsic that makes a descriptor uniform, if images need that. */
  const char *first_lane_intrinsic;
  /* Optional. Whether the intrinsic that permutes lanes stays within each 32 of them. */
  bool (*permutes_within_32_lanes)(const gputd_subtarget *st);
  /* Optional. Reads the constraints of inline assembly, or its text if it has none; or fails. */
  void (*read_assembly)(Function *fn, InlineAssembly *assembly);
  /* Optional. Whether a scalar unit can do a pure operation. */
  bool (*has_scalar_form)(const Function *fn, const Inst *inst);
  /* Optional. Comes before the legality table: returns a replacement for an expression, or 0. */
  uint32_t (*expand)(Emitter *e, const Expr *x);
  /* Optional. Fits a kernel's denormal modes to what the chip has, or fails. */
  void (*settle_modes)(Function *fn);
  bool indexes_registers; /* It has the pass "indexing", and selects what that leaves. */

  /* Symbols */
  bool has_linker;               /* So a global may be declared, or an alias. */
  const char *descriptor_suffix; /* Optional. Each kernel also takes its name plus this. */
} Target;

static inline bool writes_format(const Target *target, gputd_format format) {
  return format == GPUTD_FORMAT_IR || ((unsigned)format < 32 && target->formats >> format & 1);
}

#endif
