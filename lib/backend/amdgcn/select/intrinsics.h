/* What the selectors of td/amdgcn/intrinsics.def share. */
#ifndef GPUTD_BACKEND_AMDGCN_SELECT_INTRINSICS_H
#define GPUTD_BACKEND_AMDGCN_SELECT_INTRINSICS_H

#include "backend/amdgcn/select/select.h"
#include "ir/intrinsics.h"

/* Which function selects a row. */
typedef enum {
  INTRINSIC_PLAIN,
  INTRINSIC_ATOMIC,
  INTRINSIC_BALLOT,
  INTRINSIC_BARRIER,
  INTRINSIC_BUFFER,
  INTRINSIC_DIRECTIVE,
  INTRINSIC_DIV_SCALE,
  INTRINSIC_DPP,
  INTRINSIC_DPP8,
  INTRINSIC_GWS,
  INTRINSIC_LOCAL_SIZE,
  INTRINSIC_PIN,
  INTRINSIC_SCALAR_BUFFER,
  INTRINSIC_SCALED_MFMA,
  INTRINSIC_SET_INACTIVE,
  INTRINSIC_TO_LDS,
  INTRINSIC_TWO_RESULTS,
  INTRINSIC_WAIT,
  INTRINSIC_WAVE_ID,
  INTRINSIC_WHOLE_WAVE,
  NUM_INTRINSIC_FORMS
} IntrinsicForm;

enum { MOST_DATA_DWORDS = 4 };

typedef struct Selection {
  uint16_t opcode;
  uint16_t
      fallback; /* For a chip that lacks the first; for a scaled MFMA, the one without scales. */
  uint16_t sizes[MOST_DATA_DWORDS];
  uint16_t needs; /* A feature, beside the opcode. */
  uint8_t form;
} Selection;

/* This family's rows are the first of td/intrinsics.def. */
extern const Selection gt_selections[NUM_INTRINSICS];

static inline const Selection *selection_of(const Inst *intrinsic) {
  return &gt_selections[intrinsic->intrinsic];
}

static inline uint32_t constant_at(const Selector *s, const Inst *inst, unsigned index) {
  return (uint32_t)constant_value(s->in, use_of(inst, index));
}

/* The first value of the operand that has this letter, or 0. */
static inline Value lettered(const Selector *s, const Inst *inst, char letter) {
  IntrinsicOperand operand = gt_intrinsic_operand(s->in, inst, letter);
  return operand.count ? use_of(inst, operand.first) : 0;
}

/* Drafts: drafts.c */

/* A machine instruction, as its letters are read. */
typedef struct Draft {
  unsigned opcode, num_sources;
  Operand sources[FIRST_SCATTERED_USE + MAX_SCATTERED];
  unsigned num_scattered;
  Operand last; /* What it overwrites, what it stores, or what it needs in M0. */
  unsigned flags, num_constants;
  uint32_t constants[MAX_CONSTANTS];
  int32_t offset;
  uint8_t extension;
  bool next_is_signed;
} Draft;

/* AMD_INVALID if the chip lacks it. */
unsigned gt_intrinsic_opcode(const gputd_subtarget *st, gputd_intrinsic intrinsic);
/* Leaves out the data of a store or an atomic. */
Draft gt_read_operands(Selector *s, const Inst *inst);
Inst *gt_append_draft(Selector *s, Draft *draft, unsigned op, RegClassId rc, unsigned dwords);
/* The MC_* bits of a cache policy that mean something on this chip. */
unsigned gt_policy_modifiers(const gputd_subtarget *st, uint32_t policy);
/* Whether the chip can encode an instruction that has just been selected. */
bool gt_has_form(const Selector *s, const Inst *inst);
/* Fails with "the intrinsic NAME PROBLEM that CHIP does not take". */
_Noreturn void gt_refuse_intrinsic(const Selector *s, const Inst *intrinsic, const char *problem);

static inline void require_form(const Selector *s, const Inst *intrinsic, const Inst *inst) {
  if (!gt_has_form(s, inst))
    gt_refuse_intrinsic(s, intrinsic, "has a constant operand");
}

static inline void copy_memory_facts(Inst *machine, const Inst *intrinsic) {
  machine->space = intrinsic->space;
  machine->flags = intrinsic->flags;
  machine->alias_class = intrinsic->alias_class;
}

/* Each of the following selects one form. It returns the results as a tuple, or locates them itself
 * and returns an absent operand. */

/* buffers.c */
Operand gt_select_buffer(Selector *s, const Inst *inst);
Operand gt_select_scalar_buffer(Selector *s, const Inst *inst);
Operand gt_select_to_lds(Selector *s, const Inst *inst);

/* images.c */
Operand gt_select_image_access(Selector *s, const Inst *inst);

/* whole_wave.c */
Operand gt_select_set_inactive(Selector *s, const Inst *inst);
Operand gt_select_whole_wave(Selector *s, const Inst *inst);

#endif
