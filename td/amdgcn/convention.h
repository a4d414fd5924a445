/* The calling convention of functions, which is LLVM's, so that its code and ours call each other.
 * Sources: LLVM's AMDGPUUsage, "Non-Kernel Functions"; and llc 22's output, which
 * test/drivers/random_kernels.py links with ours. */
#ifndef GPUTD_TD_AMDGCN_CONVENTION_H
#define GPUTD_TD_AMDGCN_CONVENTION_H

#include "td/amdgcn/operands.h"

/* Arguments take the lowest registers that have no other job, and then the stack. Results are in
 * the first VGPRs. */
enum { ARGUMENT_SGPRS = 30, ARGUMENT_VGPRS = 31 };

enum {
  REG_RETURN_ADDRESS = REG_SGPR0 + 30,
  /* Where the stack ends. It grows upwards, and a function's frame starts with its arguments. */
  REG_STACK_POINTER = REG_SGPR0 + 32,
  REG_FRAME_POINTER = REG_SGPR0 + 33,
  REG_LOCAL_IDS = REG_VGPR0 + 31 /* Ten bits for each axis. */
};

/* The builtins that arrive in SGPRs. X(builtin, first register, dwords) */
/* clang-format off */
#define PASSED_IN_SGPRS(X)       \
  X(DISPATCH_PACKET,   4, 2)     \
  X(QUEUE,             6, 2)     \
  X(HIDDEN_ARGUMENTS,  8, 2)     \
  X(DISPATCH_ID,      10, 2)     \
  X(GROUP_ID_X,       12, 1)     \
  X(GROUP_ID_Y,       13, 1)     \
  X(GROUP_ID_Z,       14, 1)     \
  X(KERNEL_ID,        15, 1)
/* clang-format on */

/* From these on, a callee keeps every other stripe of SGPRs and VGPRs. It keeps all AGPRs from the
 * last on, where they share the VGPRs' file, and the inactive lanes of every register. */
enum { STRIPE_REGS = 8, FIRST_KEPT_SGPR = 32, FIRST_KEPT_VGPR = 40, FIRST_KEPT_AGPR = 32 };

/* What code object 4 reserves where the size of the stack is not known. */
enum { ASSUMED_STACK_BYTES = 16384 };

#endif
