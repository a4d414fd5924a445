/* The parts of the pass "calls". */
#ifndef GPUTD_BACKEND_AMDGCN_CALLS_CALLS_H
#define GPUTD_BACKEND_AMDGCN_CALLS_CALLS_H

#include "backend/amdgcn/machine.h"
#include "ir/calls.h"
#include "ir/emit.h"

/* Where one dword of an argument is, or a whole copy. */
typedef struct ArgumentPlace {
  enum { IN_SGPR, IN_VGPR, ON_STACK } kind;
  uint32_t at; /* The register's number in its file, or the offset from the stack pointer. */
} ArgumentPlace;

typedef struct ArgumentPlaces {
  ArgumentPlace (*of)[2]; /* For each parameter. */
  uint32_t stack_bytes;
} ArgumentPlaces;

ArgumentPlaces gt_place_arguments(const Function *fn, const FunctionType *type, Arena *scratch);

/* The dwords that a call passes, by their registers. 0 for none. */
typedef struct PassedRegisters {
  Value scalars[32], vectors[32];
} PassedRegisters;

/* builtins.c */

/* The SGPRs that builtins keep from the arguments of a function of this type. */
uint32_t gt_sgprs_of_builtins(const FunctionType *type);
/* What stands for a builtin in a function. 0 if it stays. */
Value gt_receive_builtin(Emitter *e, gputd_builtin builtin);
/* Adds what a callee reads to its arguments. */
void gt_pass_builtins(Emitter *e, const Inst *call, PassedRegisters *passed);

#endif
