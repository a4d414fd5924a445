/* What the AMDGCN passes share. */
#ifndef GPUTD_BACKEND_AMDGCN_MACHINE_H
#define GPUTD_BACKEND_AMDGCN_MACHINE_H

#include "backend/amdgcn/frame.h"
#include "backend/amdgcn/passes.h"
#include "isa/amdgcn/abi.h"
#include "isa/amdgcn/waits.h"
#include "regalloc/classes.h"

enum { CLASS_SGPR, CLASS_VGPR, CLASS_AGPR };

/* OP_ENTRY has a bit for each of its results, in order: the KernelInputs, then these. */
enum { INPUT_LOCAL_ID_X = 16, NUM_ENTRY_BITS = INPUT_LOCAL_ID_X + 3 };

enum { LOCAL_ID_BITS = 10 }; /* Where all three share one register. */

/* Where scratch is reached through a buffer, its descriptor stays in the first SGPRs. */
enum { SCRATCH_DESCRIPTOR_DWORDS = 4 };

/* For PSEUDO_DRAIN. */
enum { ALL_COUNTERS = (1 << NUM_COUNTERS) - 1 };

static inline bool has_opcode(const Function *fn, unsigned opcode) {
  return gt_mc_has_opcode(fn->st, opcode);
}

static inline unsigned mask_dwords(const Function *fn) {
  return fn->st->wave_size / 32;
}

/* The opcode for a lane mask: BY_WAVE(fn, s_and) is s_and_b32 or s_and_b64. */
#define BY_WAVE(fn, stem) ((fn)->st->wave_size == 32 ? AMD_##stem##_b32 : AMD_##stem##_b64)

/* Where the convention's stack is a buffer, a function cannot count on its kernel to have set up
 * FLAT_SCRATCH. */
static inline bool has_scratch_instructions(const Function *fn) {
  return has_opcode(fn, AMD_scratch_load_b32) && (fn->is_kernel || !stack_is_a_buffer(fn->st));
}

static inline bool keeps_scratch_descriptor(const Function *fn) {
  return !has_scratch_instructions(fn) || (has_stack(fn) && stack_is_a_buffer(fn->st));
}

/* The VGPRs through which values pass on their way between AGPRs. They lie above the allocated
 * ones, after those whose lanes hold spilled SGPRs. */
enum { STAGING_VGPRS = 2 };

static inline unsigned lane_vgprs(const Function *fn) {
  return (unsigned)divide_up(fn->lane_slots, fn->st->wave_size);
}

static inline Operand exec_mask(const Function *fn) {
  return physical(REG_EXEC, mask_dwords(fn));
}

static inline bool is_vector_reg(unsigned reg) {
  return reg >= REG_VGPR0;
}

static inline RegClassId class_of_reg(unsigned reg) {
  return reg >= REG_AGPR0 ? CLASS_AGPR : reg >= REG_VGPR0 ? CLASS_VGPR : CLASS_SGPR;
}

/* Whether it is inline assembly that is yet to become instructions. */
static inline bool is_assembly(const Inst *inst) {
  return inst->op == PSEUDO_ASSEMBLY || inst->op == PSEUDO_PINNED_ASSEMBLY;
}

/* A constant operand's bits, as a source of this type sees them. */
static inline uint64_t operand_bits(const Function *fn, Operand operand, unsigned type) {
  uint64_t bits = constant_value(fn, operand.value);
  return is_16_bit_type(type) ? bits & UINT16_MAX : bits;
}

/* How a source of this type holds an operand. A register counts as inline. */
static inline Immediate immediate_kind(const Function *fn, Operand operand, unsigned type) {
  if (!is_constant(operand.value))
    return IMMEDIATE_INLINE;
  return gt_mc_immediate(fn->st, type, operand_bits(fn, operand, type));
}

static inline bool overlaps(Operand a, Operand b) {
  return (a.flags & b.flags & OPERAND_PLACED) && a.reg < b.reg + b.dwords &&
         b.reg < a.reg + a.dwords;
}

static inline bool is_branch(const Inst *inst) {
  return is_machine_op(inst->op) && (inst_desc(inst)->flags & INST_HAS_TARGET);
}

/* In lowered code: a call, a tail call or a return. */
static inline bool leaves_function(const Inst *inst) {
  return is_opcode(inst, AMD_s_swappc_b64) || is_opcode(inst, AMD_s_setpc_b64);
}

/* What a function waits for on entry and before it returns. Only stores stay in flight, where they
 * have a counter of their own. */
static inline unsigned counters_at_calls(const Function *fn) {
  return ALL_COUNTERS & ~(gt_mc_counter_max(fn->st, COUNTER_STORE) ? 1U << COUNTER_STORE : 0);
}

/* Lowers a PSEUDO_DPP_MOVE, whose old value is in its result's register. */
static inline void become_dpp_move(Inst *inst) {
  assert(inst->op == PSEUDO_DPP_MOVE);
  inst->op = (uint16_t)machine_op(AMD_v_mov_b32);
  inst->num_uses = 1;
}

/* Some of the dwords of an operand. */
Operand gt_slice(Function *fn, Operand whole, unsigned first, unsigned dwords);

typedef enum {
  PATH_FLAT,
  PATH_GLOBAL,
  PATH_SCRATCH,
  PATH_BUFFER,
  PATH_LDS,
  NUM_MEMORY_PATHS
} MemoryPath;

/* The instructions by which this chip reaches an address space. */
MemoryPath gt_memory_path(const Function *fn, gputd_space space);
void gt_require_flat_addressing(const Function *fn);
/* For 1, 2, 4, 8, 12 or 16 bytes. */
unsigned gt_access_opcode(MemoryPath path, bool stores, unsigned bytes);

/* The waves for each SIMD, by LLVM's rules. `sgprs` includes VCC and the other extras. */
unsigned gt_kernel_waves(const Function *fn, unsigned vgprs, unsigned sgprs);
/* The most VGPRs, with the AGPRs that share their file, that a workgroup of this size leaves each
 * wave. */
unsigned gt_vgprs_for_workgroup(const Function *fn, unsigned work_items);
/* Whether any code can read a builtin from the hardware, so that no caller need pass it. */
bool gt_is_builtin_everywhere(const Function *fn, gputd_builtin builtin);
/* Where a chip that has no register for an aperture reads it. */
typedef struct AperturePlace {
  gputd_builtin base;
  uint32_t offset;
} AperturePlace;
AperturePlace gt_aperture_place(const Function *fn, gputd_builtin aperture);
/* Enables the inputs that scratch needs, and says where all inputs arrive. */
EntryLayout gt_lay_out_inputs(Function *fn);

/* The VOP2 forms of a multiply-add: v_fmac, v_fmamk and v_fmaak, or their like. */
typedef struct ShortForms {
  uint16_t accumulating, literal_factor, literal_addend;
} ShortForms;

/* All AMD_INVALID if the chip lacks the accumulating form. */
ShortForms gt_short_forms(const Function *fn, unsigned op);
/* Derives the wave's graph of lowered code from its branches. */
void gt_link_branches(Function *fn);

/* A lowered instruction in the encoder's form, its format guessed. */
void gt_to_mc(const Function *fn, const Inst *inst, McInst *mc);
Inst *gt_from_mc(Function *fn, const McInst *mc);
/* The location of each instruction of finished code. */
const uint32_t *gt_locate_instructions(const Function *fn);
/* Selection makes an address of one dword a pair, where it must be aligned. This undoes that. */
void gt_trim_image_address(const Function *fn, Inst *inst);

/* How many AGPRs may take values for which the VGPRs have no room. */
int32_t gt_available_agprs(Function *fn);

/* The immediate of a PSEUDO_DIRECTIVE, from LLVM's mask. A barrier has no size. */
int32_t gt_encode_directive(uint32_t mask, uint32_t size);

#endif
