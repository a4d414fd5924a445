/* The parts of the pass "select". */
#ifndef GPUTD_BACKEND_AMDGCN_SELECT_SELECT_H
#define GPUTD_BACKEND_AMDGCN_SELECT_SELECT_H

#include "backend/amdgcn/machine.h"
#include "isa/amdgcn/memory_model.h"

/* A cache of what is made from an operand for one use: a copy, a displaced address, a packed pair
 * or a tuple. The next few instructions may share it. */
typedef struct CachedValue {
  Operand source, result;
  int64_t how; /* One of the keys below. */
  uint32_t block, position;
  uint32_t scope_end; /* For what later blocks may share: the first generic one that may not. */
} CachedValue;

enum { NUM_CACHED = 64, NUM_RECEIVED = 32 };

/* The keys. Each kind has a range of its own. */
#define KEY_OF_COPY(rc) ((int64_t)(rc))
#define KEY_OF_DISPLACEMENT(distance) ((int64_t)(distance) * MAX_REG_CLASSES)
#define KEY_OF_PAIR(high) ((INT64_C(1) << 36) + (high))
#define KEY_OF_TUPLE(hash, rc) ((INT64_C(1) << 40) + 2 * (int64_t)(hash) + (rc))

typedef struct LoopRoom {
  uint32_t preheader, end;      /* Generic blocks. */
  uint8_t room[CLASS_VGPR + 1]; /* For more values that would be the same in every iteration. */
} LoopRoom;

typedef struct Selector {
  Function *fn;       /* Receives the machine code, with values and blocks of its own. */
  const Function *in; /* The generic code. */
  Arena *scratch;
  uint32_t generic_block, block;
  uint32_t position;           /* In the generic block. */
  Value first_since_effect;    /* The values from here on were made after the latest effect. */
  const Inst *waiting_store;   /* For the next store, to be one with it. */
  unsigned widest_scalar_load; /* In dwords. */

  /* For each generic value. */
  Operand *located;
  uint8_t *num_uses;
  Inst **phis;
  Operand *set_early; /* For a phi: what its empty arm gives it, if the fork has set that. */

  /* For each generic block. */
  uint32_t *machine_block;
  LoopRoom **loops; /* The innermost around it, or NULL. The array is NULL unless it optimises. */
  Operand *saved_lanes; /* Of a divergent fork, or the preheader of a divergent loop. */

  bool widens_halves, has_whole_wave_code; /* So far. */
  bool has_slices_in_phis, has_surveyed_assembly;
  Operand inputs[NUM_ENTRY_BITS];
  Operand received[CLASS_VGPR + 1][NUM_RECEIVED]; /* A function's inputs, by their registers. */
  CachedValue cache[NUM_CACHED];
  Value *tuple_headed_by; /* For each generic value, the last collect that began with it. */
} Selector;

/* A scalar comparison, whose result goes to SCC. */
typedef struct ScalarTest {
  unsigned opcode;
  Operand a, b;
} ScalarTest;

/* Operands: operands.c */

void gt_note_loops(Selector *s);
/* Where a generic value is. A value of 1 bit is a lane mask, undefined in inactive lanes. */
Operand gt_source(Selector *s, Value value);
/* As gt_source, with negations and absolute values folded into modifiers. */
Operand gt_float_source(Selector *s, Value value);
Operand gt_half(Selector *s, Value value, unsigned which);
/* A copy that nothing else uses. */
Operand gt_copy(Selector *s, RegClassId rc, Operand source);
/* The operand itself if it is a register of that file. A vector cannot become a scalar. */
Operand gt_in_class(Selector *s, RegClassId rc, Operand source);
Operand gt_collect(Selector *s, RegClassId rc, const Operand *parts, unsigned count);
/* `count` of a generic instruction's operands, from `first` on, in registers of that class. */
Operand gt_operand_tuple(Selector *s, RegClassId rc, const Inst *inst, unsigned first,
                         unsigned count);
/* Gives its results, from `first` on, the tuple's dwords. */
void gt_locate_dwords(Selector *s, const Inst *inst, unsigned first, Operand tuple);
/* The cached result for (source, how), which is absent if the caller must fill it in. */
Operand *gt_cached(Selector *s, Operand source, int64_t how);

/* Appends an instruction as it stands. */
static inline Inst *append(Selector *s, unsigned op, Operand result, const Operand *uses,
                           unsigned count) {
  return append_op(s->fn, s->block, op, result, uses, count);
}
/* Appends an ALU instruction, with new results, after making its sources legal. */
Inst *gt_alu_inst(Selector *s, unsigned opcode, Operand *sources, unsigned count, unsigned flags);
/* Makes two sources of one scalar instruction legal. */
void gt_scalar_pair(Selector *s, Operand *a, Operand *b);

#define ALU(s, opcode, ...) (*defs_of(gt_alu_inst(s, opcode, OPERANDS(__VA_ARGS__), 0)))

static inline bool is_vector(const Selector *s, Operand operand) {
  return is_variable(operand.value) && class_of(s->fn, operand.value) == CLASS_VGPR;
}

static inline RegClassId class_for(const Selector *s, Value generic) {
  bool is_scalar = uniformity_of(s->in, generic) == SCALAR || bits_of(s->in, generic) == 1;
  return is_scalar ? CLASS_SGPR : CLASS_VGPR;
}

static inline Operand fixed_to(Operand operand, unsigned reg) {
  operand.reg = reg;
  operand.flags |= OPERAND_FIXED | OPERAND_PLACED;
  return operand;
}

static inline Operand number(const Selector *s, uint32_t value) {
  return immediate(s->fn, 1, value);
}

/* The instruction that makes `value`, if its one user may absorb it; else NULL. */
static inline const Inst *absorbable(const Selector *s, Value value) {
  if (!is_variable(value) || s->num_uses[value] != 1 || !s->fn->module->optimize)
    return NULL;
  const ValueInfo *info = info_of(s->in, value);
  return info->block == s->generic_block ? info->def : NULL;
}

/* parts.c. Both change an instruction that is legal as it stands. */

void gt_absorb_fetches(const Selector *s, Inst *inst);
void gt_store_high_half(const Selector *s, Inst *store);

/* Arithmetic: alu.c, which tries the others */

Operand gt_select_pure(Selector *s, const Inst *inst);
Operand gt_add(Selector *s, Operand a, Operand b); /* Of 1 or 2 dwords. */
ScalarTest gt_condition(Selector *s, Value uniform);
Operand gt_merge_masks(Selector *s, Operand condition, Operand if_true, Operand if_false);
/* A condition, with zeros for the lanes that are off. */
Operand gt_active_mask(Selector *s, Value condition);
/* The half that a single is exactly, or 0. */
Value gt_as_half(const Selector *s, Value single);
/* The one dword that both halves of `value` come from, at worst itself, and from which halves. */
Value gt_source_of_halves(const Selector *s, Value value, bool reads_high[2]);
Operand gt_select_packed(Selector *s, const Inst *inst);
/* These return an absent operand for an instruction that is not theirs. */
Operand gt_select_float(Selector *s, const Inst *inst);
Operand gt_select_half(Selector *s, const Inst *inst);
Operand gt_select_mixed(Selector *s, const Inst *inst);
Operand gt_select_bytes(Selector *s, const Inst *inst);
/* The low halves of two values, side by side. */
Operand gt_select_two_halves(Selector *s, Value low, Value high);
Operand gt_select_pattern(Selector *s, const Inst *inst);
/* A sum of 32 bits, or a choice that amounts to one. */
Operand gt_select_sum(Selector *s, const Inst *inst);
/* For an OP_PACK of scalars. */
Operand gt_select_long_product(Selector *s, const Inst *pack);
Operand gt_select_short_comparison(Selector *s, const Inst *inst);
/* The instruction's operation, or a 24-bit product where that will do: it is four times as fast. */
unsigned gt_effective_op(const Selector *s, const Inst *inst);
/* An operand for the effective operation, without an extension that it makes itself. */
Operand gt_operand_of(Selector *s, const Inst *inst, unsigned effective_op, unsigned index);

/* Memory: memory.c, local.c, atomics.c and fences.c */

typedef struct Address {
  MemoryPath path;
  Operand vector, scalar; /* Either may be absent. For a buffer, the scalar is its descriptor. */
  int32_t offset;
  unsigned flags;
} Address;

/* The address `position` bytes into an access, in a form that `opcode` takes. */
Address gt_address(Selector *s, const Inst *access, unsigned position, unsigned opcode);
/* `data` holds 2 operands, which may be absent. */
Inst *gt_append_access(Selector *s, unsigned opcode, const Inst *access, const Address *address,
                       Operand result, const Operand *data);
/* A scalar load of memory that nothing changes. */
Operand gt_load_constant(Selector *s, Operand address, unsigned dwords);
void gt_select_load(Selector *s, const Inst *load);
void gt_select_store(Selector *s, const Inst *store);
/* These return whether the access has been dealt with. */
bool gt_select_paired_load(Selector *s, const Inst *load);
bool gt_select_paired_store(Selector *s, const Inst *store);
/* The low halves of two values side by side, or an absent operand. */
Operand gt_select_half_load(Selector *s, Value low, Value high);
void gt_select_atomic(Selector *s, const Inst *atomic);
Reach gt_reach_of(const Function *fn, gputd_scope scope);
void gt_select_fence(Selector *s, const Inst *fence);
void gt_select_barrier(Selector *s, const Inst *barrier);
/* For the operand of an s_waitcnt, or of its like. */
void gt_select_wait(Selector *s, unsigned opcode, uint16_t counts);
void gt_prepare_volatile_store(Selector *s, const Inst *store);
/* Gives an access that was just appended the cache bits and the wait that its flags ask. */
void gt_apply_cache_policy(Selector *s, Inst *inst, bool stores);

/* Intrinsics: intrinsics.c */

void gt_select_intrinsic(Selector *s, const Inst *inst);
/* Whether a generic instruction is a trap whose handler must be told the queue's address. */
bool gt_needs_queue(const Function *fn, const Inst *inst);

/* indexing.c */
void gt_select_indexing(Selector *s, const Inst *inst);

/* Inline assembly: assembly.c */

void gt_select_assembly(Selector *s, const Inst *generic);

/* tuple_phis.c, for the machine code once it is whole. */
void gt_join_tuple_phis(Function *fn, Arena *scratch);

/* The kernel's inputs: inputs.c */

void gt_select_entry(Selector *s);
Operand gt_select_builtin(Selector *s, gputd_builtin builtin);

/* Functions and the stack: calls.c */

/* Decides which tail calls are jumps, and whether the stack pointer moves. */
void gt_plan_stack(const Selector *s);
void gt_select_function_entry(Selector *s, bool needs_queue);
Operand gt_select_input(Selector *s, const Inst *inst);
Operand gt_select_frame(Selector *s);
/* For OP_STACK and OP_GROW_STACK. */
void gt_select_stack(Selector *s, const Inst *inst);
void gt_select_call(Selector *s, const Inst *generic);
void gt_select_return(Selector *s, const Inst *generic);

/* Control flow: flow.c */

void gt_create_blocks(Selector *s);
void gt_start_block(Selector *s);
void gt_finish_block(Selector *s);

#endif
