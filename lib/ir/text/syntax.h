/* The words of IR text, which the printer and the parser share. Stored text must stay readable, so
 * these tables only grow. */
#ifndef GPUTD_IR_TEXT_SYNTAX_H
#define GPUTD_IR_TEXT_SYNTAX_H

#include "ir/ir.h"

extern const Property gt_type_properties[], gt_kernel_properties[], gt_argument_properties[],
    gt_variable_properties[], gt_global_properties[], gt_inst_properties[];
/* Of the payload that an operation has. */
const Property *gt_payload_properties(const Module *module, const Inst *inst);

typedef struct ModifierName {
  const char *text;
  unsigned number;
} ModifierName;

enum { NUM_MODIFIER_NAMES = 6 };
extern const ModifierName gt_modifier_names[NUM_MODIFIER_NAMES];
/* What precedes the width of a generic result. Machine code has its classes' letters. */
extern const char gt_uniformity_letters[DIVERGENT + 1];

/* Version 1 gave every instruction two untyped numbers, and marked the operand that stood for the
 * global `imm` as a literal. */
typedef struct OldPayload {
  int32_t imm;
  uint16_t aux;
  uint16_t literal; /* The operand's index, plus 1. */
} OldPayload;

extern const Property gt_old_payload_properties[];
void gt_upgrade_inst(Function *fn, Inst *inst, OldPayload old);

#endif
