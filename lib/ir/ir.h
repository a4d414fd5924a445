/* The IR: one container for generic operations and machine code. docs/architecture.md describes
 * the forms it goes through. */
#ifndef GPUTD_IR_IR_H
#define GPUTD_IR_IR_H

#include "ir/hash_table.h"
#include "ir/target.h"
#include "mc/program.h"
#include "target/subtarget.h"

/* 0 for none, an index into the function's values, or a constant. Equal constants are equal Values:
 *   1 | width - 1 (6 bits) | kind (2 bits) | payload (23 bits)
 * The payload is a small signed number, a pool index, or a symbol's index and a relocation. */
typedef uint32_t Value;

enum { CONSTANT_SMALL, CONSTANT_POOLED, CONSTANT_UNDEFINED, CONSTANT_SYMBOL };
enum { CONSTANT_PAYLOAD_BITS = 23, CONSTANT_WIDTH_SHIFT = 25 };
enum { RELOCATION_BITS = 3, MAX_SYMBOLS = 1 << (CONSTANT_PAYLOAD_BITS - RELOCATION_BITS) };

/* A lattice, in ascending order: an operation's result varies at least as much as its operands. */
typedef enum {
  UNCLASSIFIED,
  SCALAR,  /* The same in every lane, and computed by the scalar unit. */
  UNIFORM, /* The same in every active lane, but computed by the vector unit. */
  DIVERGENT
} Uniformity;

enum {
  OPERAND_NEG = MOD_NEG,
  OPERAND_ABS = MOD_ABS,
  OPERAND_HIGH = 1 << 3, /* op_sel: the result's lower half reads the upper half. */
  OPERAND_LOW = 1 << 4,  /* No op_sel_hi: the result's upper half reads the lower half. */
  OPERAND_MODIFIERS = OPERAND_NEG | OPERAND_ABS | OPERAND_HIGH | OPERAND_LOW,
  /* `reg` is valid. With no value, the operand is that very register; before lowering, such a
   * result is a clobber, in which no value survives the instruction. */
  OPERAND_PLACED = 1 << 5,
  OPERAND_LAST = 1 << 6,  /* The value's last use, or a result that nothing uses. */
  OPERAND_FIXED = 1 << 7, /* The allocator must give the value this operand's `reg`, here. */
  /* The nth such result takes the registers of the nth such use, a whole value that ends here. */
  OPERAND_TIED = 1 << 8
};

struct Operand {
  Value value;
  /* The rest is for machine code, where a use may name some dwords of a tuple. */
  unsigned reg : 10; /* Of dword `first`. */
  unsigned first : 6, dwords : 6, flags : 10;
};
_Static_assert(sizeof(Operand) == 8, "eight operands to a cache line");

enum { MAX_TUPLE_DWORDS = 32, MAX_OPERANDS = UINT16_MAX };

/* In Inst.flags, beside the public ones. */
enum {
  HAS_ASSEMBLY = 1 << 12,    /* Its payload is `assembly`, whatever its operation. */
  IS_TAIL_CALL = 1 << 13,    /* Its function returns its results, and does nothing else after it. */
  IS_CONSTRAINED = 1 << 14,  /* It has a fixed operand or a clobber. */
  ISSUES_WITH_NEXT = 1 << 15 /* As one pair or one bundle. */
};

enum { TARGET_PAYLOAD_BYTES = 8 };

struct Inst {
  uint16_t op;
  uint16_t flags; /* GPUTD_NO_SIGNED_WRAP and the like. */
  uint16_t num_defs, num_uses;
  uint32_t location; /* In the module's sources. */
  /* For whatever touches memory. */
  int32_t offset; /* In bytes, from the address. */
  uint16_t alias_class;
  uint8_t space, scope;
  uint8_t align_log2; /* Of the address, the offset included. */
  uint8_t bytes;      /* Of each value moved. A wider value is cut, or extended with zeros. */
  /* The payload that its operation has. */
  union {
    gputd_atomic atomic;
    gputd_fence fence;
    gputd_intrinsic intrinsic;
    gputd_function_type type;       /* OP_CALL */
    const InlineAssembly *assembly; /* In the module's arena. */
    struct {
      uint32_t scalars, vectors;
    } passed; /* OP_ABI_CALL: a bit for each register, in the order of the operands. */
    struct {  /* OP_ENTRY: a bit for each result, in the target's numbering, and then by SGPR. */
      uint32_t inputs, user_sgprs;
    };
    bool may_precede_branch; /* OP_COPY on a back edge: it may move above the latch's branch. */
    struct {
      uint32_t first;    /* In dwords. */
      uint32_t contents; /* Names what it holds, for the checker. 0 for no name. */
    } slot;
    unsigned char target[TARGET_PAYLOAD_BYTES]; /* Holds a structure of the target's. */
  };
  Operand operands[]; /* Defs, then uses. */
};

typedef LIST(Inst *) InstList;

enum { NO_CLASS = 15 };

typedef struct ValueInfo {
  Inst *def;
  uint32_t block;
  uint16_t bits;
  uint8_t active_bits;     /* All higher bits are zero. */
  unsigned rc : 4;         /* In machine code: its register class. */
  unsigned uniformity : 4; /* In generic code. */
} ValueInfo;

typedef struct Block {
  InstList insts;
  /* On each path. Predecessors ascend, and phis follow their order. */
  IndexList preds[NUM_PATHS], succs[NUM_PATHS];
  /* Generic values defined here may be used up to the block before this one. */
  uint32_t scope_end;
  bool closed; /* The builder has ended it. */
} Block;

typedef struct Variable {
  uint32_t size, alignment;
  gputd_space space;
  uint32_t place; /* Its address plus 1, if functions expect it there; else 0. */
} Variable;

typedef struct Incoming {
  Value phi, value;
  uint32_t block;
} Incoming;

/* Beside the GPUTD_SERVICE_* that a caller asks for. */
enum { SERVICE_DYNAMIC_LOCAL = 1 << 15 };

typedef struct Bindings Bindings;
typedef struct Construct Construct;
typedef struct Liveness Liveness;

/* A kernel, or the body of a function. */
struct gputd_kernel {
  Module *module;
  const gputd_subtarget *st;
  Arena arena; /* The IR. Whatever the output needs is in the module's arena instead. */
  bool is_kernel;
  Form form;
  const char *last_pass; /* NULL before the first. */
  uint32_t location;     /* What new instructions get, and what a failure is blamed on. */

  LIST(Block) blocks; /* In their final order, once structured. */
  LIST(ValueInfo) values;
  LIST(uint64_t) constants;
  HashTable constant_table; /* Indexes plus 1. */
  LIST(Variable) variables;

  RegClass classes[MAX_REG_CLASSES]; /* The module's. */
  unsigned num_classes;              /* Those in use, from the first. */
  uint16_t *op_traits;               /* A cache, by operation. */
  Liveness *liveness;                /* NULL unless it is up to date. */

  LIST(KernelArg) args;
  uint32_t min_waves, max_waves, services;
  uint32_t max_regs[NUM_PATHS]; /* Limits on the reported register counts, or 0. */
  uint32_t lane_slots;          /* Dwords of scalars spilled to the lanes of vector registers. */
  McKernel code;                /* Its `info` fills in as the passes go. */

  uint32_t num_issued; /* Instructions of finished AMDGCN code. A pair is one. */
  uint32_t kernel_id;
  uint32_t global; /* Of a function. */
  uint8_t inlining;
  bool grows_stack;
  bool simplifies; /* It has been through no middle end before. */
  /* Known once the pass "inline" is over. */
  IndexList callees; /* The globals that it calls by name. In the module's arena. */
  bool has_indirect_calls;
  BuiltinSet builtins;     /* What it reads, or its callees do. */
  uint32_t outgoing_bytes; /* The most that the arguments of one call take on the stack. */
  bool moves_stack;        /* In machine code: it has a frame pointer, and code above its frame. */

  /* Of inline assembly, in machine code. */
  bool has_assembly;
  bool needs_every_class; /* So none may take all of a file that they share. */
  uint16_t
      named_regs[MAX_REG_CLASSES]; /* How many count as used, with or without an instruction. */

  Module *private_module; /* Once it is detached: what holds its code, or its error. */

  /* Only while building. */
  Emitter *builder;
  LIST(Incoming) incoming;
  Bindings *bindings;   /* NULL without variables. */
  Construct *construct; /* The innermost open if or loop. */
  uint16_t alias_class;
  Value stack_top; /* The address of the variable that says where each lane's allocations end. */
};

typedef enum { PASSED_IN_VECTORS, PASSED_IN_SCALARS, PASSED_AS_COPY } Passing;

typedef struct Parameter {
  uint8_t bits, passing;
  uint32_t size, alignment; /* Of a copy. */
} Parameter;

typedef struct FunctionType {
  LIST(Parameter) parameters;
  LIST(uint8_t) result_bits;
  BuiltinSet omitted;
  bool is_in_use;
} FunctionType;

enum { MAX_RESULT_DWORDS = 32, STACK_ALIGNMENT = 16 };

typedef struct Global {
  McGlobal data;
  LIST(McPointer) pointers;
  uint32_t symbol;
  uint64_t offset; /* Where it is if all globals lie in a row, for a target without a linker. */
  bool is_local;   /* In local memory. */
  /* Of a function. */
  gputd_function_type type;
  Function *body; /* NULL if it is declared. */
  bool is_discardable;
  bool is_address_taken; /* Known once the pass "inline" is over. */
} Global;

typedef enum { SYMBOL_UNDEFINED, SYMBOL_GLOBAL, SYMBOL_RESERVED } SymbolKind;

typedef struct Symbol {
  const char *name;
  SymbolKind kind;
  uint32_t global; /* Its index, if it is one. */
} Symbol;

/* For each table of Sources: the numbers of its records. */
typedef struct SourceIndex {
  HashTable strings, files, functions, frames, locations;
} SourceIndex;

struct gputd_module {
  gputd_allocator allocator; /* First, for gt_object_create. */
  const gputd_subtarget *st;
  Trap trap; /* Its status is the module's first error. */
  Arena arena, scratch;

  const Target *target;
  const void *target_data;
  Legality legality;
  RegClass classes[MAX_REG_CLASSES];

  LIST(Function *) kernels, functions;
  LIST(Global) globals;
  LIST(FunctionType) types;
  LIST(const char *) printf_formats;
  bool has_shared_globals; /* Functions, or variables in local memory. */
  bool is_whole_program;   /* No other object will be linked with it. */
  bool is_finished;
  LIST(Symbol) symbols;
  HashTable symbol_table; /* Indexes plus 1. */
  Sources sources;
  SourceIndex source_index;

  const char *claimed_pass; /* While compiling a kernel that only claims to have had this pass. */
  uint32_t code_object_version;
  bool optimize, schedules_thoroughly, verify, checks_input, keeps_assembly;
  uint32_t max_regs[NUM_PATHS]; /* 0 for no limit but the target's. */
};

/* Fails with a message that names the function, and its current location. */
PRINTF_LIKE(3)
_Noreturn void gt_fail_in(const Function *fn, gputd_status status, const char *format, ...);

/* Asserts what an earlier pass guarantees and the verifier does not check. IR text that only claims
 * to have had that pass may break it, and must not abort. */
#define assert_from_passes(fn, ...) assert((fn)->module->claimed_pass || (__VA_ARGS__))

/* NULL for a number that the module's target has no operation for. */
const char *gt_op_name(const Module *module, unsigned op);

/* Constants */

static inline bool is_constant(Value value) {
  return value >> 31;
}

/* Whether it is an SSA value: neither a constant nor 0. */
static inline bool is_variable(Value value) {
  return (int32_t)value > 0;
}

static inline Value make_constant(unsigned bits, unsigned kind, uint32_t payload) {
  assert(bits >= 1 && bits <= 64);
  return 1U << 31 | (bits - 1) << CONSTANT_WIDTH_SHIFT | kind << CONSTANT_PAYLOAD_BITS |
         (payload & (uint32_t)low_mask(CONSTANT_PAYLOAD_BITS));
}

static inline unsigned constant_kind(Value value) {
  return value >> CONSTANT_PAYLOAD_BITS & 3;
}

static inline Value undefined(unsigned bits) {
  return make_constant(bits, CONSTANT_UNDEFINED, 0);
}

static inline bool is_undefined(Value value) {
  return is_constant(value) && constant_kind(value) == CONSTANT_UNDEFINED;
}

Value gt_pooled_constant(Function *fn, unsigned bits, uint64_t value);

static inline Value constant(Function *fn, unsigned bits, uint64_t value) {
  int64_t number = sign_extend(value, bits);
  if (number != sign_extend((uint64_t)number, CONSTANT_PAYLOAD_BITS))
    return gt_pooled_constant(fn, bits, value & low_mask(bits));
  return make_constant(bits, CONSTANT_SMALL, (uint32_t)number);
}

static inline Value boolean(bool value) {
  return make_constant(1, CONSTANT_SMALL, value ? UINT32_MAX : 0);
}

/* Symbols */

/* An operand that a linker fills in: the symbol's address, or one of the target's relocations. */
static inline Value symbol_reference(uint32_t symbol, unsigned relocation) {
  assert(symbol < MAX_SYMBOLS && relocation <= low_mask(RELOCATION_BITS));
  return make_constant(relocation ? 32 : 64, CONSTANT_SYMBOL,
                       symbol << RELOCATION_BITS | relocation);
}

static inline bool is_symbol(Value value) {
  return is_constant(value) && constant_kind(value) == CONSTANT_SYMBOL;
}

static inline uint32_t symbol_index(Value reference) {
  assert(is_symbol(reference));
  return reference >> RELOCATION_BITS & (MAX_SYMBOLS - 1);
}

static inline const Symbol *symbol_of(const Module *module, Value reference) {
  return &module->symbols.items[symbol_index(reference)];
}

static inline unsigned relocation_of(Value reference) {
  return reference & (unsigned)low_mask(RELOCATION_BITS);
}

/* The index of the symbol with this name, which is undefined if it is new. */
uint32_t gt_intern_symbol(Module *module, const char *name);
/* The result is valid until the next symbol is added. */
Symbol *gt_define_symbol(Module *module, const char *name, SymbolKind kind);
Value gt_global_reference(const Function *fn, uint32_t global, unsigned relocation);

static inline Global *global_at(const Module *module, uint32_t index) {
  assert(index < module->globals.count);
  return &module->globals.items[index];
}

static inline FunctionType *type_at(const Module *module, gputd_function_type type) {
  assert(type && type <= module->types.count);
  return &module->types.items[type - 1];
}

static inline const FunctionType *type_of_function(const Function *fn) {
  assert(!fn->is_kernel);
  return type_at(fn->module, global_at(fn->module, fn->global)->type);
}

/* The kernels, and then the functions. NULL after the last. */
static inline Function *body_at(const Module *module, uint32_t index) {
  if (index < module->kernels.count)
    return module->kernels.items[index];
  index -= module->kernels.count;
  return index < module->functions.count ? module->functions.items[index] : NULL;
}

/* Values */

static inline ValueInfo *info_of(const Function *fn, Value value) {
  assert(is_variable(value) && value < fn->values.count);
  return &fn->values.items[value];
}

static inline unsigned bits_of(const Function *fn, Value value) {
  return is_constant(value) ? (value >> CONSTANT_WIDTH_SHIFT & 63) + 1
                            : fn->values.items[value].bits;
}

/* A constant, extended with zeros. Undefined reads as 0. */
static inline uint64_t constant_value(const Function *fn, Value value) {
  if (constant_kind(value) == CONSTANT_POOLED)
    return fn->constants.items[value & low_mask(CONSTANT_PAYLOAD_BITS)];
  return (uint64_t)sign_extend(value, CONSTANT_PAYLOAD_BITS) & low_mask(bits_of(fn, value));
}

static inline int64_t signed_value(const Function *fn, Value value) {
  return sign_extend(constant_value(fn, value), bits_of(fn, value));
}

static inline float single_of(const Function *fn, Value value) {
  uint32_t bits = (uint32_t)constant_value(fn, value);
  float single;
  memcpy(&single, &bits, sizeof single);
  return single;
}

/* Whether `value` is the constant `number`, cut to its width. */
static inline bool is_number(const Function *fn, Value value, uint64_t number) {
  return is_constant(value) && constant_value(fn, value) == (number & low_mask(bits_of(fn, value)));
}

static inline unsigned active_bits(const Function *fn, Value value) {
  return is_constant(value) ? bit_length(constant_value(fn, value))
                            : info_of(fn, value)->active_bits;
}

static inline Uniformity uniformity_of(const Function *fn, Value value) {
  return is_variable(value) ? (Uniformity)info_of(fn, value)->uniformity : SCALAR;
}

/* For machine code. */
static inline RegClassId class_of(const Function *fn, Value value) {
  return info_of(fn, value)->rc;
}

static inline Path path_of(const Function *fn, RegClassId rc) {
  assert(rc < MAX_REG_CLASSES);
  return (Path)fn->classes[rc].path;
}

/* The classes after the target's lane class cost nothing until a function asks for them here. */
static inline void use_class(Function *fn, RegClassId rc) {
  fn->num_classes = MAX(fn->num_classes, rc + 1);
}

static inline unsigned dwords_of(const Function *fn, Value value) {
  return info_of(fn, value)->bits / 32U;
}

/* The instruction that defines `value` if its operation is `op`, else NULL. */
static inline Inst *defined_by(const Function *fn, Value value, unsigned op) {
  Inst *def = is_variable(value) ? info_of(fn, value)->def : NULL;
  return def && def->op == op ? def : NULL;
}

static inline unsigned op_of(const Function *fn, Value value) {
  return is_variable(value) ? info_of(fn, value)->def->op : OP_NONE;
}

static inline Value new_value(Function *fn, unsigned bits, Uniformity uniformity) {
  LIST_PUSH(&fn->arena, fn->values,
            (ValueInfo){.bits = (uint16_t)bits,
                        .active_bits = (uint8_t)MIN(bits, 64),
                        .uniformity = uniformity});
  return fn->values.count - 1;
}

/* A new value of machine code, whole. */
static inline Operand new_register(Function *fn, RegClassId rc, unsigned dwords) {
  assert(rc < fn->num_classes && dwords && dwords <= MAX_TUPLE_DWORDS);
  LIST_PUSH(&fn->arena, fn->values, (ValueInfo){.bits = (uint16_t)(32 * dwords), .rc = rc});
  return (Operand){.value = fn->values.count - 1, .dwords = dwords};
}

static inline Operand physical(unsigned reg, unsigned dwords) {
  assert(reg < NUM_REG_NUMBERS);
  return (Operand){.reg = reg, .dwords = dwords, .flags = OPERAND_PLACED};
}

/* Instructions */

static inline Operand *defs_of(const Inst *inst) {
  return (Operand *)inst->operands;
}

static inline Operand *uses_of(const Inst *inst) {
  return defs_of(inst) + inst->num_defs;
}

static inline Value result_of(const Inst *inst) {
  return inst->operands[0].value;
}

static inline Value use_of(const Inst *inst, unsigned index) {
  return uses_of(inst)[index].value;
}

/* The use whose registers an OPERAND_TIED result takes; NULL for another result. */
static inline Operand *tied_use_of(const Inst *inst, const Operand *def) {
  if (!(def->flags & OPERAND_TIED))
    return NULL;
  Operand *use = uses_of(inst) - 1;
  for (const Operand *other = defs_of(inst); other <= def; other++)
    for (bool seeks = other->flags & OPERAND_TIED; seeks;)
      seeks = !((++use)->flags & OPERAND_TIED);
  assert(use < uses_of(inst) + inst->num_uses);
  return use;
}

/* Of two operands, the one that is not at `index`. */
static inline Value other_use(const Inst *inst, unsigned index) {
  assert(index < 2 && inst->num_uses >= 2);
  return use_of(inst, 1 - index);
}

/* The operand beside `value` in a binary operation, or 0 if `value` is not one of its two. */
static inline Value use_beside(const Inst *inst, Value value) {
  if (use_of(inst, 0) == value)
    return use_of(inst, 1);
  return use_of(inst, 1) == value ? use_of(inst, 0) : 0;
}

/* As defined_by, if the second operand is a constant. */
static inline const Inst *defined_with_constant(const Function *fn, Value value, unsigned op) {
  const Inst *inst = defined_by(fn, value, op);
  return inst && is_constant(use_of(inst, 1)) ? inst : NULL;
}

/* The value of which `value` is the bitwise inverse, or 0. */
static inline Value uninverted(const Function *fn, Value value) {
  const Inst *inversion = defined_by(fn, value, OP_XOR);
  return inversion && is_number(fn, use_of(inversion, 1), UINT64_MAX) ? use_of(inversion, 0) : 0;
}

/* The bytes that a generic load or store moves. */
static inline unsigned access_bytes(const Inst *access) {
  assert(access->op == OP_LOAD || access->op == OP_STORE);
  return access->bytes * (access->num_defs + access->num_uses - 1U);
}

/* Of the address `position` bytes into an access. */
static inline unsigned align_log2_at(const Inst *access, unsigned position) {
  return MIN(access->align_log2, count_trailing_zeros(position));
}

static inline Inst *new_inst(Function *fn, unsigned op, unsigned num_defs, unsigned num_uses) {
  if (num_uses > MAX_OPERANDS)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "a %s with %u operands", gt_op_name(fn->module, op),
               num_uses);
  Inst *inst = arena_zeroed(&fn->arena, 1, sizeof(Inst) + (num_defs + num_uses) * sizeof(Operand));
  inst->op = (uint16_t)op;
  inst->num_defs = (uint16_t)num_defs;
  inst->num_uses = (uint16_t)num_uses;
  inst->location = fn->location;
  return inst;
}

/* A copy of everything but the operands. */
Inst *gt_new_inst_like(Function *fn, const Inst *model, unsigned num_defs, unsigned num_uses);
/* A phi that defines `result` in `block`. The caller sets its operands, and inserts it. */
Inst *gt_new_phi(Function *fn, uint32_t block, Value result, unsigned num_uses);
/* Fills in an entry of op_traits. */
unsigned gt_find_traits(const Function *fn, unsigned op);

/* Only the TARGET_TRAITS, but of any operation. */
static inline unsigned traits_of_inst(const Function *fn, const Inst *inst) {
  unsigned traits = fn->op_traits[inst->op];
  return traits ? traits : gt_find_traits(fn, inst->op);
}

static inline bool inst_has(const Function *fn, const Inst *inst, unsigned trait) {
  assert(!(trait & ~(unsigned)TARGET_TRAITS));
  return traits_of_inst(fn, inst) & trait;
}

/* Whether the instruction must stay even if nothing uses its results. */
static inline bool has_effect(const Function *fn, const Inst *inst) {
  return !inst->num_defs || (inst->flags & (GPUTD_VOLATILE | IS_CONSTRAINED)) ||
         inst_has(fn, inst, HAS_EFFECT);
}

/* Whether an instruction that is not yet lowered has a fixed operand or a clobber. */
bool gt_has_constraints(const Inst *inst);
/* Replaces each use of a value whose entry in `replacements` is not 0. */
void gt_replace_uses(Function *fn, const Value *replacements);
void gt_forget_uniformity(Function *fn);
/* The number of uses of each value, which stops at 255. */
uint8_t *gt_count_uses(const Function *fn, Arena *scratch);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of the loop's variable.
#define FOR_EACH_IN(type, name, first, count)                                                      \
  for (type *name = (first), *name##_end = name ? name + (count) : NULL; name != name##_end; name++)
/* The InstList must not grow during the loop. */
#define FOR_EACH_INST(name, list)                                                                  \
  for (Inst * name, **name##_at = (list).items,                                                    \
                    **name##_end = name##_at ? name##_at + (list).count : NULL;                    \
       name##_at != name##_end && (name = *name##_at, true); name##_at++)
#define FOR_EACH_PHI(name, block)                                                                  \
  for (Inst * name, **name##_at = (block)->insts.items,                                            \
                    **name##_end = name##_at ? name##_at + (block)->insts.count : NULL;            \
       name##_at != name##_end && (name = *name##_at)->op == OP_PHI; name##_at++)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_EACH_BODY(name, module)                                                                \
  for (uint32_t name##_index = 0, name##_more = 1; name##_more; name##_more = 0)                   \
    for (Function * name; (name = body_at(module, name##_index)); name##_index++)
#define FOR_EACH_GLOBAL(name, module)                                                              \
  FOR_EACH_IN (Global, name, (module)->globals.items, (module)->globals.count)
#define FOR_EACH_BLOCK(name, fn) FOR_EACH_IN (Block, name, (fn)->blocks.items, (fn)->blocks.count)
#define FOR_EACH_OPERAND(name, inst)                                                               \
  FOR_EACH_IN (Operand, name, defs_of(inst), (inst)->num_defs + (inst)->num_uses)
#define FOR_EACH_DEF(name, inst) FOR_EACH_IN (Operand, name, defs_of(inst), (inst)->num_defs)
#define FOR_EACH_USE(name, inst) FOR_EACH_IN (Operand, name, uses_of(inst), (inst)->num_uses)

/* Blocks */

static inline Block *block_at(const Function *fn, uint32_t index) {
  assert(index < fn->blocks.count);
  return &fn->blocks.items[index];
}

static inline void append_inst(Function *fn, uint32_t block, Inst *inst) {
  FOR_EACH_DEF (def, inst) {
    if (is_variable(def->value)) {
      info_of(fn, def->value)->def = inst;
      info_of(fn, def->value)->block = block;
    }
  }
  LIST_PUSH(&fn->arena, block_at(fn, block)->insts, inst);
}

/* Empties a block, so that a pass can fill it again, and returns what it held. */
static inline InstList take_insts(Function *fn, uint32_t block) {
  InstList *insts = &block_at(fn, block)->insts, old = *insts;
  uint32_t room = old.count ? old.count + old.count / 4 + 2 : 0;
  *insts = (InstList){NEW_UNINITIALIZED(&fn->arena, Inst *, room), 0, room};
  return old;
}

/* Whether `operand` is a loop's phi whose value in the next iteration is `result`. */
static inline bool is_next_value(const Function *fn, Value result, Value operand) {
  const Inst *phi = defined_by(fn, operand, OP_PHI);
  return phi && phi->num_uses == 2 && use_of(phi, 1) == result;
}

static inline uint32_t count_phis(const Block *block) {
  uint32_t count = 0;
  while (count < block->insts.count && block->insts.items[count]->op == OP_PHI)
    count++;
  return count;
}

/* Whether nothing may be put before it in its block. */
static inline bool is_at_head(const Function *fn, const Inst *inst) {
  return inst->op == OP_PHI || inst_has(fn, inst, STARTS_BLOCK);
}

uint32_t gt_add_block(Function *fn);
/* Ends a block of generic code. Its successors are still to be added. */
void gt_append_branch(Function *fn, uint32_t block, Value condition);
/* Leaves the predecessors to gt_find_preds. */
void gt_add_successor(Function *fn, unsigned path, uint32_t from, uint32_t to);
/* Edges into one block must be added in ascending order of `from`. */
void gt_add_edge(Function *fn, unsigned path, uint32_t from, uint32_t to);
/* Derives every block's predecessors from the successors. */
void gt_find_preds(Function *fn);
/* The place of `pred` among the block's predecessors, or their count if it is none. */
uint32_t gt_pred_index(const Block *block, unsigned path, uint32_t pred);

/* The graph that a phi's operands follow. */
static inline unsigned phi_path(const Function *fn, const Inst *phi) {
  return fn->form < FORM_MACHINE ? LANE : path_of(fn, class_of(fn, result_of(phi)));
}

#endif
