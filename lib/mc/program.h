/* A compiled module, and the writers that make assembly or a code object (v6) of it. */
#ifndef GPUTD_MC_PROGRAM_H
#define GPUTD_MC_PROGRAM_H

#include "mc/inst.h"
#include "mc/kernel.h"
#include "support/text.h"

/* The literal of instruction `inst` (its last dword) is the low or the high half of
 * global + addend - the literal's own address. */
typedef struct McFixup {
  uint32_t inst, global;
  int32_t addend;
  bool high;
} McFixup;

typedef struct KernelCode {
  uint32_t *words;
  uint32_t *starts; /* The first word of each instruction, and then the number of words. */
  uint32_t bytes;
} KernelCode;

typedef struct McKernel {
  KernelInfo info;
  McInst *insts; /* A branch's imm is the index of its target. */
  uint32_t num_insts;
  const McFixup *fixups; /* Ascending by inst. */
  uint32_t num_fixups;
  KernelCode code;
} McKernel;

/* Eight bytes of a global's initial value that hold the address of `global`, plus `addend`. */
typedef struct McPointer {
  uint64_t offset;
  uint32_t global;
  int64_t addend;
} McPointer;

typedef struct McGlobal {
  const char *name;
  const void *bytes; /* NULL for zeros. */
  uint64_t size;
  uint32_t align;
  bool writable, exported;
  const McPointer *pointers; /* Ascending by offset. */
  uint32_t num_pointers;
} McGlobal;

typedef struct McProgram {
  const gputd_subtarget *st;
  const McKernel *kernels;
  uint32_t num_kernels;
  const McGlobal *globals;
  uint32_t num_globals;
} McProgram;

/* A kernel shorter than this has no branch that cannot reach its target. */
enum { MIN_INSTS_FOR_LONG_BRANCH = INT16_MAX / 5 };

/* Chooses a kernel's formats and sets its `code`. A branch that does not reach becomes
 * a jump through the two SGPRs above the kernel's own, which it adds to info.sgprs; it is
 * GPUTD_ERROR_UNSUPPORTED if there are none left. SCC must be dead wherever a branch lands. */
void gt_mc_encode_kernel(Arena *arena, const gputd_subtarget *st, McKernel *kernel);

/* Both take encoded kernels, append to `out`, and fail through its arena's trap. */
void gt_mc_write_assembly(Text *out, const McProgram *program);
/* Writes ET_REL, or with `loadable` the ET_DYN that a linker would make of it. */
void gt_mc_write_object(Text *out, const McProgram *program, bool loadable);

#endif
