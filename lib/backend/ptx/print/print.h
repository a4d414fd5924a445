/* What the parts of the printer share. */
#ifndef GPUTD_BACKEND_PTX_PRINT_PRINT_H
#define GPUTD_BACKEND_PTX_PRINT_PRINT_H

#include "backend/ptx/passes.h"

typedef struct Printer {
  Text *out;
  Module *module;
  IndexList files; /* Those that .loc has named so far. PTX counts them from 1. */
} Printer;

/* How a class of registers is declared, by McOperand.dwords. */
typedef struct RegisterSpelling {
  const char *type, *prefix;
} RegisterSpelling;

extern const RegisterSpelling gt_ptx_register_spellings[NUM_REGISTER_CLASSES];

void gt_ptx_print_inst(const Printer *p, const McInst *inst);
void gt_ptx_print_kernel(Printer *p, const Function *fn);
/* Of a kernel's $shared, and at least of the module's $dynamic. */
uint32_t gt_ptx_shared_alignment(const KernelInfo *info);

void gt_ptx_print_globals(const Printer *p);
/* Whether a global's pointers lie so that only bytes of addresses can spell it. */
bool gt_ptx_needs_byte_masks(const McGlobal *global);

void gt_ptx_print_name(Text *out, const char *name);
/* With a blank after it, or nothing for an internal symbol. */
void gt_ptx_print_linkage(Text *out, Linkage linkage);

#endif
