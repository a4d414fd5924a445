/* A compiled module: its kernels and its data, as the writers of lib/object take them. */
#ifndef GPUTD_MC_PROGRAM_H
#define GPUTD_MC_PROGRAM_H

#include "mc/inst.h"
#include "mc/kernel.h"
#include "mc/locations.h"
#include "support/text.h"

typedef enum { BINDING_INTERNAL, BINDING_EXTERNAL, BINDING_WEAK, BINDING_COMMON } SymbolBinding;
typedef enum { VISIBILITY_PROTECTED, VISIBILITY_HIDDEN, VISIBILITY_DEFAULT } Visibility;

/* What a linker is told about a kernel or a global. */
typedef struct Linkage {
  uint8_t binding, visibility;
  const char *section; /* NULL for the usual one. */
  const char *comdat;  /* Of the groups that have this name, a linker keeps one. NULL for none. */
} Linkage;

/* An internal symbol has no visibility of its own. */
static inline Visibility visibility_of(Linkage linkage) {
  return linkage.binding == BINDING_INTERNAL ? VISIBILITY_DEFAULT : (Visibility)linkage.visibility;
}

/* Whether the loader may choose another code object's definition. */
static inline bool is_preemptible(Linkage linkage) {
  return linkage.binding != BINDING_INTERNAL && linkage.visibility == VISIBILITY_DEFAULT;
}

/* The literal of instruction `inst` (its last dword) is the low or the high half of
 * global + addend - the literal's own address. If the global uses_got, its slot stands for it. */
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

/* Also the code of a function, which has no launch and no linkage of its own. */
typedef struct McKernel {
  KernelInfo info;
  McInst *insts; /* A branch's imm is the index of its target. */
  uint32_t num_insts;
  const McFixup *fixups; /* Ascending by inst. */
  uint32_t num_fixups;
  KernelCode code; /* Zeros for a family that has no encoder. */
  /* Where a family chooses the wave size for each kernel, and reads arguments as operands. */
  uint32_t wave_size, argument_bytes;
  Linkage linkage;
  bool is_function;
  uint32_t opening, closing; /* The locations of its prologue and of its last return. */
  const uint32_t *locations; /* Of each instruction. NULL unless the sources have a unit. */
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
  bool writable;
  const McPointer *pointers; /* Ascending by offset. */
  uint32_t num_pointers;
  Linkage linkage;
  bool is_declaration; /* Another object defines it. */
  bool is_alias;       /* It is another name for a place within an earlier global. */
  uint32_t aliasee, aliasee_offset;
  bool is_function;
  const McKernel *code; /* Of a function that is defined. */
  bool is_omitted;      /* Nothing refers to it, and it is not written. */
} McGlobal;

/* Whether code must load its address from the global offset table: it may be at no fixed distance,
 * in another code object or nowhere. */
static inline bool uses_got(const McGlobal *global) {
  return is_preemptible(global->linkage) ||
         (global->is_declaration && global->linkage.binding == BINDING_WEAK);
}

/* The versions that can be written. The last two differ only in which processors they can name. */
enum { OLDEST_CODE_OBJECT = 4, NEWEST_CODE_OBJECT = 6 };

typedef struct McProgram {
  const gputd_subtarget *st;
  const McKernel *kernels;
  uint32_t num_kernels;
  const McGlobal *globals;
  uint32_t num_globals;
  uint32_t code_object_version;
  const char *const *printf_formats;
  uint32_t num_printf_formats;
  const Sources *sources; /* NULL for no debug information. */
} McProgram;

#endif
