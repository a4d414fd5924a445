/* Builds kernels and functions, from variables, ifs and loops or in SSA form. <gputd/codegen.h>
 * compiles them.
 *
 * A value is a scalar of 1 to 64 bits with no further type: the operation says whether the bits
 * are an integer, a float or an address. Vectors and structures are several values. A value may be
 * used only where every path has made it; a variable carries one out of an if or around a loop.
 * Sizes, offsets and alignments are in bytes, and an alignment is a power of two.
 *
 * Building functions return no status. The first misuse, or running out of memory, is kept in the
 * module: from then on they do nothing and return 0, and gputd_module_status and gputd_compile
 * report it. The module owns everything built in it, and copies every string and byte it is given.
 * One thread at a time may use a module; different modules are independent. */
#ifndef GPUTD_BUILDER_H
#define GPUTD_BUILDER_H

#include <gputd/allocator.h>
#include <gputd/target.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_module gputd_module;
typedef struct gputd_kernel gputd_kernel; /* Also the body of a function. */

/* Handles. 0 is "none". Values, variables and blocks belong to one kernel; the others belong to the
 * module. */
typedef uint32_t gputd_value;
typedef uint32_t gputd_variable;
typedef uint32_t gputd_block;
typedef uint32_t gputd_global; /* A variable or a function. */
typedef uint32_t gputd_function_type;
typedef uint32_t gputd_source_file;
typedef uint32_t gputd_source_function;
typedef uint32_t gputd_location;

/* Operations without side effects. Operands and result share one width unless noted. */
typedef enum gputd_op {
  GPUTD_OP_IADD = 1,
  GPUTD_OP_ISUB,
  GPUTD_OP_IMUL,
  GPUTD_OP_UDIV, /* Dividing by zero gives some value; it never traps. */
  GPUTD_OP_SDIV,
  GPUTD_OP_UREM,
  GPUTD_OP_SREM,
  GPUTD_OP_UMULH, /* The upper half of the double-width product. */
  GPUTD_OP_SMULH,
  GPUTD_OP_UMUL24, /* 32 bits: the product of the operands' low 24 bits. */
  GPUTD_OP_SMUL24,
  GPUTD_OP_UADD_SAT,
  GPUTD_OP_SADD_SAT,
  GPUTD_OP_USUB_SAT,
  GPUTD_OP_SSUB_SAT,
  GPUTD_OP_UMIN,
  GPUTD_OP_UMAX,
  GPUTD_OP_SMIN,
  GPUTD_OP_SMAX,
  GPUTD_OP_AND,
  GPUTD_OP_OR,
  GPUTD_OP_XOR,
  GPUTD_OP_SHL, /* The amount has any width. From the value's width up, it gives some value. */
  GPUTD_OP_LSHR,
  GPUTD_OP_ASHR,
  GPUTD_OP_FSHL, /* (high, low, amount): shifts the pair, modulo the width. */
  GPUTD_OP_FSHR,
  GPUTD_OP_CTPOP,
  GPUTD_OP_CTLZ, /* Of zero: the width. */
  GPUTD_OP_CTTZ,
  GPUTD_OP_BITREVERSE,
  GPUTD_OP_BSWAP,
  GPUTD_OP_SELECT, /* (1-bit condition, if true, if false) */

  /* Comparisons give 1 bit. Swap the operands for "greater". */
  GPUTD_OP_IEQ,
  GPUTD_OP_INE,
  GPUTD_OP_ULT,
  GPUTD_OP_ULE,
  GPUTD_OP_SLT,
  GPUTD_OP_SLE,
  GPUTD_OP_FOEQ, /* O: false if either operand is NaN. */
  GPUTD_OP_FONE,
  GPUTD_OP_FOLT,
  GPUTD_OP_FOLE,
  GPUTD_OP_FORD,
  GPUTD_OP_FUEQ, /* U: true if either operand is NaN. */
  GPUTD_OP_FUNE,
  GPUTD_OP_FULT,
  GPUTD_OP_FULE,
  GPUTD_OP_FUNO,
  GPUTD_OP_FCLASS, /* (float, 32-bit mask), with the bits of LLVM's llvm.is.fpclass. */

  /* IEEE 754 binary16, 32 or 64, rounded to nearest even. */
  GPUTD_OP_FADD,
  GPUTD_OP_FSUB,
  GPUTD_OP_FMUL,
  GPUTD_OP_FDIV,
  GPUTD_OP_FMA,
  GPUTD_OP_FMULADD, /* Fused or not, whichever is faster. */
  GPUTD_OP_FSQRT,
  GPUTD_OP_FNEG,
  GPUTD_OP_FABS,
  GPUTD_OP_FCOPYSIGN,
  GPUTD_OP_FMIN, /* Of a NaN and a number: the number. */
  GPUTD_OP_FMAX,
  GPUTD_OP_FMINIMUM, /* Of a NaN and a number: a NaN. */
  GPUTD_OP_FMAXIMUM,
  GPUTD_OP_FMED3, /* 16 or 32 bits. With a quiet NaN among them: the least of the others. */
  GPUTD_OP_FCANONICALIZE,
  GPUTD_OP_FFLOOR,
  GPUTD_OP_FCEIL,
  GPUTD_OP_FTRUNC,
  GPUTD_OP_FRINT,
  GPUTD_OP_FROUND,     /* Halves go away from zero. */
  GPUTD_OP_FFRACT,     /* x - floor(x), but always below 1. */
  GPUTD_OP_FLDEXP,     /* (float, 32-bit exponent) */
  GPUTD_OP_FREXP_MANT, /* Infinity and NaN pass through. */
  GPUTD_OP_FREXP_EXP,  /* Gives 32 bits; 0 for infinity and NaN. */

  /* 16 or 32 bits, within 3 ulp. */
  GPUTD_OP_FEXP2,
  GPUTD_OP_FEXP,
  GPUTD_OP_FEXP10,
  GPUTD_OP_FLOG2,
  GPUTD_OP_FLOG,
  GPUTD_OP_FLOG10,

  /* The hardware's own approximations, at its accuracy and without denormals. */
  GPUTD_OP_NATIVE_RCP,
  GPUTD_OP_NATIVE_RSQ,
  GPUTD_OP_NATIVE_SQRT,
  GPUTD_OP_NATIVE_EXP2,
  GPUTD_OP_NATIVE_LOG2,
  GPUTD_OP_NATIVE_SIN, /* The angle is in turns, any number of them. */
  GPUTD_OP_NATIVE_COS,
  GPUTD_OP_NATIVE_TRIG_PREOP, /* (64-bit float, 32-bit segment): 53 bits of 2/pi. */

  /* For gputd_build_convert. Floats out of an integer's range give some value. */
  GPUTD_OP_ZEXT,
  GPUTD_OP_SEXT,
  GPUTD_OP_TRUNC,
  GPUTD_OP_UITOFP,
  GPUTD_OP_SITOFP,
  GPUTD_OP_FPTOUI,
  GPUTD_OP_FPTOSI,
  GPUTD_OP_FCONVERT
} gputd_op;

/* Promises about one operation or access, to be or-ed together. */
enum {
  GPUTD_NO_UNSIGNED_WRAP = 1 << 0, /* On an OR: no bit is set in both operands. */
  GPUTD_NO_SIGNED_WRAP = 1 << 1,
  GPUTD_NOT_ZERO = 1 << 2, /* CTLZ and CTTZ of zero may give any value. */
  GPUTD_NO_NANS = 1 << 3,
  GPUTD_CONTRACT = 1 << 4,    /* May fuse with another operation that has this flag. */
  GPUTD_RELAXED = 1 << 5,     /* 32-bit FDIV may be off by 2.5 ulp, and FSQRT by 1 ulp. */
  GPUTD_APPROXIMATE = 1 << 6, /* May use the native approximations. */
  GPUTD_VOLATILE = 1 << 7,
  GPUTD_INVARIANT = 1 << 8,   /* Nothing writes the loaded memory while the kernel runs. */
  GPUTD_NONTEMPORAL = 1 << 9, /* The memory is not needed again soon, so caches need not keep it. */
  /* A zero may have either sign, and a denormal may escape flushing. So x + 0 and x * 1 are x. */
  GPUTD_NO_SIGNED_ZEROS = 1 << 10,
  GPUTD_IN_BOUNDS = 1 << 11 /* The access is inside its buffer, which has less than 2 GiB. */
};

typedef enum gputd_space {
  GPUTD_SPACE_GLOBAL = 1, /* 64-bit addresses */
  GPUTD_SPACE_CONSTANT,   /* Global memory that never changes. */
  GPUTD_SPACE_LOCAL,      /* The workgroup's LDS; 32-bit addresses. */
  GPUTD_SPACE_PRIVATE,    /* The work-item's scratch; 32-bit addresses. */
  GPUTD_SPACE_FLAT        /* Any of them, through a 64-bit address. */
} gputd_space;

typedef enum gputd_builtin {
  GPUTD_BUILTIN_LOCAL_ID_X = 1, /* IDs have 32 bits. */
  GPUTD_BUILTIN_LOCAL_ID_Y,
  GPUTD_BUILTIN_LOCAL_ID_Z,
  GPUTD_BUILTIN_GROUP_ID_X,
  GPUTD_BUILTIN_GROUP_ID_Y,
  GPUTD_BUILTIN_GROUP_ID_Z,
  GPUTD_BUILTIN_ARGUMENTS,        /* The constant address of the explicit arguments, */
  GPUTD_BUILTIN_HIDDEN_ARGUMENTS, /* of the AMDHSA hidden ones, */
  GPUTD_BUILTIN_DISPATCH_PACKET,  /* and of the HSA dispatch packet. */
  GPUTD_BUILTIN_DYNAMIC_LOCAL,    /* The address of the local memory that the launch adds. */
  GPUTD_BUILTIN_LOCAL_APERTURE,   /* The upper 32 bits of every flat address of local memory, */
  GPUTD_BUILTIN_PRIVATE_APERTURE, /* and of private memory. */
  /* Only AMDGCN has the rest. */
  GPUTD_BUILTIN_QUEUE,       /* The constant address of the HSA queue. */
  GPUTD_BUILTIN_DISPATCH_ID, /* 64 bits: the packet's number in that queue. */
  GPUTD_BUILTIN_KERNEL_ID    /* The option GPUTD_KERNEL_ID of the kernel that is running. */
} gputd_builtin;

typedef enum gputd_atomic {
  GPUTD_ATOMIC_LOAD = 1,
  GPUTD_ATOMIC_STORE,
  GPUTD_ATOMIC_EXCHANGE,
  GPUTD_ATOMIC_COMPARE_EXCHANGE,
  GPUTD_ATOMIC_ADD,
  GPUTD_ATOMIC_SUB,
  GPUTD_ATOMIC_AND,
  GPUTD_ATOMIC_OR,
  GPUTD_ATOMIC_XOR,
  GPUTD_ATOMIC_UMIN,
  GPUTD_ATOMIC_UMAX,
  GPUTD_ATOMIC_SMIN,
  GPUTD_ATOMIC_SMAX,
  GPUTD_ATOMIC_INC_WRAP, /* old >= value ? 0 : old + 1 */
  GPUTD_ATOMIC_DEC_WRAP, /* old == 0 || old > value ? value : old - 1 */

  /* Only some targets have the rest: see gputd_has_atomic. Lanes that share an address may add up
   * their values first. */
  GPUTD_ATOMIC_FADD,
  GPUTD_ATOMIC_FMIN,
  GPUTD_ATOMIC_FMAX,
  /* AMD's own instructions. They may flush denormal singles, and may do nothing to fine-grained
   * memory, or to another device's. */
  GPUTD_ATOMIC_NATIVE_FADD,
  GPUTD_ATOMIC_NATIVE_FMIN,
  GPUTD_ATOMIC_NATIVE_FMAX,
  GPUTD_ATOMIC_NATIVE_ADD_HALVES, /* Two of them, in 32 bits. */
  GPUTD_ATOMIC_NATIVE_ADD_BFLOATS
} gputd_atomic;

/* Who must see an atomic operation or a fence in order. */
typedef enum gputd_scope {
  GPUTD_SCOPE_WAVE = 1,
  GPUTD_SCOPE_WORKGROUP,
  GPUTD_SCOPE_DEVICE,
  GPUTD_SCOPE_SYSTEM
} gputd_scope;

typedef enum gputd_fence {
  GPUTD_FENCE_ACQUIRE = 1,
  GPUTD_FENCE_RELEASE,
  GPUTD_FENCE_ACQUIRE_RELEASE
} gputd_fence;

/* Which denormals a float operation takes for a zero of the same sign. */
typedef enum gputd_flush {
  GPUTD_FLUSH_NONE,
  GPUTD_FLUSH_ALL,
  GPUTD_FLUSH_INPUTS,
  GPUTD_FLUSH_RESULTS
} gputd_flush;

typedef enum gputd_kernel_option {
  GPUTD_KERNEL_MAX_WORKGROUP_SIZE = 1, /* In work-items; 1024 unless set. */
  GPUTD_KERNEL_WORKGROUP_SIZE_X,       /* The only size it may be launched with; set all three. */
  GPUTD_KERNEL_WORKGROUP_SIZE_Y,
  GPUTD_KERNEL_WORKGROUP_SIZE_Z,
  GPUTD_KERNEL_UNIFORM_WORKGROUPS,  /* 1: no workgroup is partly filled. */
  GPUTD_KERNEL_FLUSH_F32_DENORMALS, /* A gputd_flush; none unless set. */
  GPUTD_KERNEL_FLUSH_F64_DENORMALS, /* Also for 16-bit floats. */
  GPUTD_KERNEL_OPENCL_VERSION,      /* For the metadata: 120 is OpenCL C 1.2. */
  GPUTD_KERNEL_MIN_WAVES,           /* For each SIMD: spill rather than run fewer. */
  GPUTD_KERNEL_MAX_WAVES,           /* Saving registers for more waves than this is pointless. */
  GPUTD_KERNEL_SERVICES,            /* The GPUTD_SERVICE_* that the runtime must provide. */
  GPUTD_KERNEL_MAX_VGPRS,           /* Spill rather than use more; 0 for no limit. */
  GPUTD_KERNEL_MAX_SGPRS,           /* Likewise. It counts VCC and the other reserved ones too. */
  GPUTD_KERNEL_IEEE_MODE,           /* 1 unless set. 0: signalling NaNs count as quiet ones. */
  GPUTD_KERNEL_DX10_CLAMP,          /* 1 unless set. 0: the hardware's clamp passes NaNs on. */
  GPUTD_KERNEL_LINKAGE,     /* A global's flags of linkage; GPUTD_GLOBAL_EXPORTED unless set. */
  GPUTD_KERNEL_SIZE_HINT_X, /* For the metadata: the likely size of a workgroup; set all three. */
  GPUTD_KERNEL_SIZE_HINT_Y,
  GPUTD_KERNEL_SIZE_HINT_Z,
  GPUTD_KERNEL_MAX_WORKGROUPS_X, /* For the metadata: the most that a launch has; 0 for any. */
  GPUTD_KERNEL_MAX_WORKGROUPS_Y,
  GPUTD_KERNEL_MAX_WORKGROUPS_Z,
  GPUTD_KERNEL_ID,       /* Any number below 2^31, by which functions can tell kernels apart. */
  GPUTD_KERNEL_INLINING, /* Of a function: a gputd_inlining. */
  GPUTD_KERNEL_SIMPLIFY, /* 1 unless set. 0 skips the middle end, for code that has had one. */
  /* Only AMDGCN has the rest. */
  GPUTD_KERNEL_ROUND_F32_TO_ZERO, /* 1: results are cut off, and not rounded to the nearest. */
  GPUTD_KERNEL_ROUND_F64_TO_ZERO, /* Also for 16-bit floats. */
  /* How many user SGPRs a driver fills, up to 16. Such a kernel has no arguments, and no builtins
   * but the IDs: see gputd_build_user_sgpr. */
  GPUTD_KERNEL_USER_SGPRS
} gputd_kernel_option;

/* A function that is recursive, allocates, or may be replaced by a linker stays a call. */
typedef enum gputd_inlining {
  GPUTD_INLINE_IF_CHEAP,
  GPUTD_INLINE_NEVER, /* But on a target that has no calls. */
  GPUTD_INLINE_ALWAYS
} gputd_inlining;

/* Hidden arguments that the runtime fills in only on request. */
enum {
  GPUTD_SERVICE_PRINTF = 1 << 0,
  GPUTD_SERVICE_HOSTCALL = 1 << 1,
  GPUTD_SERVICE_MULTIGRID = 1 << 2,
  GPUTD_SERVICE_HEAP = 1 << 3,
  GPUTD_SERVICE_DEFAULT_QUEUE = 1 << 4,
  GPUTD_SERVICE_COMPLETION_ACTION = 1 << 5,
  GPUTD_SERVICE_QUEUE = 1 << 6
};

/* Modules */

/* The subtarget must outlive the module, unchanged. GPUTD_ERROR_UNSUPPORTED if gputd only describes
 * it. On success the caller owns `*module`. On failure it is NULL. */
GPUTD_API gputd_status gputd_module_create(const gputd_subtarget *subtarget,
                                           const gputd_allocator *allocator, gputd_module **module,
                                           gputd_diagnostic *diagnostic);
/* Ends its kernels and all that was written from it. Accepts NULL. */
GPUTD_API void gputd_module_destroy(gputd_module *module);
GPUTD_API const gputd_subtarget *gputd_module_subtarget(const gputd_module *module);
/* The first error in building or compiling the module, or GPUTD_OK. */
GPUTD_API gputd_status gputd_module_status(const gputd_module *module,
                                           gputd_diagnostic *diagnostic);

/* All but the first and the last are flags of linkage, and imply GPUTD_GLOBAL_EXPORTED. A listing
 * has no linkage, so the modelled targets ignore them, and refuse declarations and aliases. */
enum {
  GPUTD_GLOBAL_WRITABLE = 1 << 0,
  GPUTD_GLOBAL_EXPORTED = 1 << 1,    /* Other objects and the runtime see it: ELF's "protected". */
  GPUTD_GLOBAL_HIDDEN = 1 << 2,      /* Only the objects that it is linked with see it. */
  GPUTD_GLOBAL_PREEMPTIBLE = 1 << 3, /* The loader may replace it: ELF's "default". */
  GPUTD_GLOBAL_WEAK = 1 << 4,   /* It yields to another definition. If declared, it may be at 0. */
  GPUTD_GLOBAL_COMMON = 1 << 5, /* Writable zeros, merged with others of the same name. */
  GPUTD_GLOBAL_DECLARED = 1 << 6, /* Another object defines it, so it has no bytes and size 0. */
  /* A weak function of which every user has an equal copy, as of C++'s inline ones. */
  GPUTD_GLOBAL_DISCARDABLE = 1 << 7,
  /* In local memory, with no bytes and no linkage. Each kernel that can reach it has its own. */
  GPUTD_GLOBAL_LOCAL = 1 << 8
};

/* Adds a line to the metadata's "amdhsa.printf", by which a runtime reads GPUTD_SERVICE_PRINTF's
 * buffer. */
GPUTD_API void gputd_add_printf_format(gputd_module *module, const char *format);

/* A variable in global memory. NULL `bytes` gives zeros. */
GPUTD_API gputd_global gputd_add_global(gputd_module *module, const char *name, const void *bytes,
                                        size_t size, uint32_t alignment, unsigned flags);
/* Makes the 8 bytes at `offset` in `global` start out as the address of `target` plus `addend`. */
GPUTD_API void gputd_add_global_pointer(gputd_module *module, gputd_global global, uint64_t offset,
                                        gputd_global target, int64_t addend);
/* Another name for `size` bytes at `offset` in `aliasee`, which must have contents of its own. */
GPUTD_API gputd_global gputd_add_alias(gputd_module *module, const char *name, gputd_global aliasee,
                                       uint32_t offset, uint32_t size, unsigned flags);
/* Puts a global that has contents of its own in an ELF section, and in a comdat: of all the groups
 * of that name, a linker keeps one. NULL gives the usual section, or no comdat. */
GPUTD_API void gputd_place_global(gputd_module *module, gputd_global global, const char *section,
                                  const char *comdat);

/* Kernels. A new one has an entry block, and building starts there. */

/* The name must differ from those of the other kernels and the globals. */
GPUTD_API gputd_kernel *gputd_add_kernel(gputd_module *module, const char *name);
/* Set options before building the kernel's code. */
GPUTD_API void gputd_kernel_set_option(gputd_kernel *kernel, gputd_kernel_option option,
                                       uint32_t value);
/* As gputd_place_global. */
GPUTD_API void gputd_place_kernel(gputd_kernel *kernel, const char *section, const char *comdat);
/* Adds a key to the kernel's metadata: "vec_type_hint", or "kind" ("init" or "fini"). */
GPUTD_API void gputd_describe_kernel(gputd_kernel *kernel, const char *key, const char *text);
/* These append an argument, and return its offset from GPUTD_BUILTIN_ARGUMENTS. `name` may be NULL.
 * `pointee_alignment` matters only for local memory. */
GPUTD_API uint32_t gputd_add_value_argument(gputd_kernel *kernel, const char *name, uint32_t size,
                                            uint32_t alignment);
GPUTD_API uint32_t gputd_add_pointer_argument(gputd_kernel *kernel, const char *name,
                                              gputd_space space, uint32_t pointee_alignment);
/* Adds a key to the newest argument's metadata: "type_name", "access", "actual_access" or
 * "value_kind" ("image", "sampler", "pipe", "queue") with its text, or "is_const", "is_restrict" or
 * "is_volatile" with NULL. */
GPUTD_API void gputd_describe_argument(gputd_kernel *kernel, const char *key, const char *text);
/* Reserves local or private memory for the whole kernel, or private memory for each call of a
 * function, and returns its address. GPUTD_BUILTIN_DYNAMIC_LOCAL is aligned to 16 bytes, and as
 * much as any local memory of size 0. */
GPUTD_API gputd_value gputd_add_memory(gputd_kernel *kernel, gputd_space space, uint64_t size,
                                       uint32_t alignment);

/* Values */

/* The low `bits` bits of `value`. */
GPUTD_API gputd_value gputd_constant(gputd_kernel *kernel, unsigned bits, uint64_t value);
/* Rounded to 32 bits, or kept at 64. */
GPUTD_API gputd_value gputd_float_constant(gputd_kernel *kernel, unsigned bits, double value);
/* Any value, and perhaps another at each use. */
GPUTD_API gputd_value gputd_undefined(gputd_kernel *kernel, unsigned bits);
/* The width of a value; 0 if it is none. */
GPUTD_API unsigned gputd_value_bits(const gputd_kernel *kernel, gputd_value value);
/* Whether it is a constant, or has folded to one. If so, this writes its bits to `number`. */
GPUTD_API bool gputd_is_constant(const gputd_kernel *kernel, gputd_value value, uint64_t *number);
/* Operands that `op` does not take are 0. */
GPUTD_API gputd_value gputd_build_op(gputd_kernel *kernel, gputd_op op, unsigned flags,
                                     gputd_value a, gputd_value b, gputd_value c);
/* gputd_build_op on two neighbouring elements of a vector: each array has two values, or is NULL.
 * Where the chip has a packed instruction for it, it keeps them side by side. */
GPUTD_API void gputd_build_pair_op(gputd_kernel *kernel, gputd_op op, unsigned flags,
                                   const gputd_value *a, const gputd_value *b, const gputd_value *c,
                                   gputd_value *results);
/* These read and replace one of `count` values of one width, by an index of 32 bits. One that is
 * out of range reads any of them, and replaces any or none. */
GPUTD_API gputd_value gputd_build_extract(gputd_kernel *kernel, unsigned count,
                                          const gputd_value *values, gputd_value index);
GPUTD_API void gputd_build_insert(gputd_kernel *kernel, unsigned count, gputd_value *values,
                                  gputd_value index, gputd_value value);
/* `bits` is the width of the result. */
GPUTD_API gputd_value gputd_build_convert(gputd_kernel *kernel, gputd_op op, unsigned bits,
                                          gputd_value value);
GPUTD_API gputd_value gputd_build_builtin(gputd_kernel *kernel, gputd_builtin builtin);
/* Reads 8, 16, 32 or 64 bits at an offset that adding an argument returned, or within that one. */
GPUTD_API gputd_value gputd_build_argument(gputd_kernel *kernel, uint32_t offset, unsigned bits);
/* What the driver has put in a user SGPR. Those below gputd_first_user_sgpr are for scratch. */
GPUTD_API gputd_value gputd_build_user_sgpr(gputd_kernel *kernel, unsigned sgpr);
GPUTD_API unsigned gputd_first_user_sgpr(const gputd_module *module);
/* 64 bits, for GPUTD_SPACE_GLOBAL; for GPUTD_SPACE_CONSTANT too, unless the global is writable. A
 * function's is for gputd_build_indirect_call, and one in local memory has 32 bits. */
GPUTD_API gputd_value gputd_build_global_address(gputd_kernel *kernel, gputd_global global);

/* Variables. They take no memory, and work across any control flow. */

/* It is undefined until it is set. */
GPUTD_API gputd_variable gputd_add_variable(gputd_kernel *kernel, unsigned bits);
GPUTD_API gputd_value gputd_build_get(gputd_kernel *kernel, gputd_variable variable);
/* The value must have the variable's width. */
GPUTD_API void gputd_build_set(gputd_kernel *kernel, gputd_variable variable, gputd_value value);

/* Source locations. They change no instruction. Equal arguments give equal handles. */

/* What is built from now on comes from this place in the source, which IR text shows and a failure
 * names. With a NULL file or line 0 it comes from nowhere, as at first. */
GPUTD_API void gputd_set_location(gputd_kernel *kernel, const char *file, uint32_t line,
                                  uint32_t column);

/* `directory` may be NULL. Without a name the result is 0. */
GPUTD_API gputd_source_file gputd_add_source_file(gputd_module *module, const char *directory,
                                                  const char *name);
/* Gives code objects DWARF: a line table and inlined frames. `file` is the one being compiled, and
 * `language` is a DW_LANG_* code or 0. Call it before anything is compiled. */
GPUTD_API void gputd_set_compile_unit(gputd_module *module, gputd_source_file file,
                                      uint16_t language);
/* `linkage_name` is the mangled one, or NULL. `file` and `line` say where it is declared. */
GPUTD_API gputd_source_function gputd_add_source_function(gputd_module *module, const char *name,
                                                          const char *linkage_name,
                                                          gputd_source_file file, uint32_t line);
/* A place in `function`, which may be 0. Line 0 is for code that belongs to no one line. */
GPUTD_API gputd_location gputd_add_location(gputd_module *module, gputd_source_function function,
                                            gputd_source_file file, uint32_t line, uint32_t column);
/* That place, in a copy of its function that the caller inlines at `call`. */
GPUTD_API gputd_location gputd_inline_location(gputd_module *module, gputd_location location,
                                               gputd_location call);
/* As gputd_set_location, but with a directory, a function and inlined calls. */
GPUTD_API void gputd_use_location(gputd_kernel *kernel, gputd_location location);
/* The places of a kernel's or a function's prologue and epilogue. Either may be 0. The function of
 * `opening` is the kernel's own, and code of any other counts as inlined. */
GPUTD_API void gputd_set_source_range(gputd_kernel *kernel, gputd_location opening,
                                      gputd_location closing);

/* Memory. An access moves 1 to 64 consecutive values of 8, 16, 32 or 64 bits. */

/* Accesses built from now on belong to `alias_class`. Two accesses of different classes never
 * overlap, unless one class is 0, which is where a kernel starts. */
GPUTD_API void gputd_set_alias_class(gputd_kernel *kernel, uint16_t alias_class);
/* Writes `count` values of `bits` bits to `results`; zeros after an error. */
GPUTD_API void gputd_build_load(gputd_kernel *kernel, gputd_space space, gputd_value address,
                                uint32_t alignment, unsigned flags, unsigned bits, unsigned count,
                                gputd_value *results);
/* The values share one width. */
GPUTD_API void gputd_build_store(gputd_kernel *kernel, gputd_space space, gputd_value address,
                                 uint32_t alignment, unsigned flags, unsigned count,
                                 const gputd_value *values);
/* A relaxed atomic operation on `bits` bits, naturally aligned; put fences around it for stronger
 * orders. Returns the old contents, or 0 for a store. `value` is 0 for a load, and `expected` is 0
 * for all but a compare-exchange. AMDGCN drops a flat one that changes 64 bits of private memory:
 * test the aperture first. */
GPUTD_API gputd_value gputd_build_atomic(gputd_kernel *kernel, gputd_atomic atomic,
                                         gputd_space space, gputd_scope scope, unsigned bits,
                                         gputd_value address, gputd_value value,
                                         gputd_value expected);
/* Whether gputd_build_atomic takes this operation. Any other needs a compare-exchange loop. */
GPUTD_API bool gputd_has_atomic(const gputd_kernel *kernel, gputd_atomic atomic, gputd_space space,
                                unsigned bits);
GPUTD_API void gputd_build_fence(gputd_kernel *kernel, gputd_fence fence, gputd_scope scope);
/* A fence for the workgroup that need order only local memory, and so is much cheaper. */
GPUTD_API void gputd_build_local_fence(gputd_kernel *kernel, gputd_fence fence);
/* Waits for the whole workgroup. Orders memory only together with fences. */
GPUTD_API void gputd_build_barrier(gputd_kernel *kernel);

/* Buffers, on AMDGCN: global memory behind a descriptor of four dwords, at an offset of 32 bits.
 * The hardware checks the bounds, so a load beyond them gives 0, and a store there is dropped. */

GPUTD_API bool gputd_module_has_buffers(const gputd_module *module);
/* For `size` bytes at `address`. The size has 32 bits. */
GPUTD_API void gputd_build_buffer_descriptor(gputd_kernel *kernel, gputd_value address,
                                             gputd_value size, gputd_value *descriptor);
/* As gputd_build_load and gputd_build_store. Values must be aligned to their size, or to a dword.
 */
GPUTD_API void gputd_build_buffer_load(gputd_kernel *kernel, const gputd_value *descriptor,
                                       gputd_value offset, uint32_t alignment, unsigned flags,
                                       unsigned bits, unsigned count, gputd_value *results);
GPUTD_API void gputd_build_buffer_store(gputd_kernel *kernel, const gputd_value *descriptor,
                                        gputd_value offset, uint32_t alignment, unsigned flags,
                                        unsigned count, const gputd_value *values);

/* Across the active lanes of a wave, where the target has the intrinsic "ballot". */

/* One bit: whether the middle end can tell that they all have one value. It becomes a constant, so
 * an `if` on it costs nothing. It is false if the middle end does not run. */
GPUTD_API gputd_value gputd_build_known_uniform(gputd_kernel *kernel, gputd_value value);

typedef enum gputd_scan {
  GPUTD_SCAN_TOTAL = 1, /* All the lanes. */
  GPUTD_SCAN_INCLUSIVE, /* Those up to this one. */
  GPUTD_SCAN_EXCLUSIVE  /* Those before this one. The first gets the operation's identity. */
} gputd_scan;

/* Combines the values of some lanes, in any order, by a sum, a product, a minimum, a maximum or a
 * bitwise operation. Lanes meet only within clusters of `cluster_size`, which is a power of two, or
 * 0 for the whole wave. */
GPUTD_API gputd_value gputd_build_scan(gputd_kernel *kernel, gputd_scan scan, gputd_op op,
                                       unsigned cluster_size, gputd_value value);

/* Intrinsics: what only some chips have, such as images, matrices and moves between lanes.
 *
 * Each has the name and the operands of one of LLVM's, less "llvm.amdgcn." and the types, as in
 * "ds.bpermute" or "image.sample.lz.2d". Every operand and result is cut or padded into values of
 * 32 bits, the lowest first. docs/llvm-input.md lists them, with the names for other widths.
 */
typedef uint32_t gputd_intrinsic;

/* 0 if there is none. The numbers differ between releases. */
GPUTD_API gputd_intrinsic gputd_find_intrinsic(const char *name);
GPUTD_API bool gputd_has_intrinsic(const gputd_kernel *kernel, gputd_intrinsic intrinsic);
/* May end the current block, and go on in a new one. */
GPUTD_API void gputd_build_intrinsic(gputd_kernel *kernel, gputd_intrinsic intrinsic,
                                     unsigned num_operands, const gputd_value *operands,
                                     unsigned num_results, gputd_value *results);

/* Inline assembly, on AMDGCN. docs/assembly.md has the notation and the constraints. */
typedef struct gputd_assembly {
  const char *text;        /* "v_add_f32 $0, $1, $2" */
  const char *constraints; /* "=v,v,s" */
  unsigned count;          /* Of the operands. */
  const unsigned *bits;    /* The width of each. */
  /* It stays even if nothing uses its results, and in order with all accesses to memory. */
  bool is_volatile;
} gputd_assembly;

/* Inputs and results are cut or padded into values of 32 bits, as those of intrinsics are. The text
 * is read once registers are chosen, so it is compiling that reports a mistake in it. */
GPUTD_API void gputd_build_assembly(gputd_kernel *kernel, const gputd_assembly *assembly,
                                    unsigned num_inputs, const gputd_value *inputs,
                                    unsigned num_results, gputd_value *results);

/* Ifs and loops. They nest, and each needs its end. Code may follow a break, a continue or a return
 * within them; it never runs. */

/* The condition has 1 bit, and may differ between work-items. The else is optional. */
GPUTD_API void gputd_build_if(gputd_kernel *kernel, gputd_value condition);
GPUTD_API void gputd_build_else(gputd_kernel *kernel);
GPUTD_API void gputd_build_end_if(gputd_kernel *kernel);
/* A loop repeats until a break. */
GPUTD_API void gputd_build_loop(gputd_kernel *kernel);
/* These two act on the innermost loop. */
GPUTD_API void gputd_build_break(gputd_kernel *kernel);
GPUTD_API void gputd_build_continue(gputd_kernel *kernel);
/* Optional. Starts the last part of the loop's body, which earlier continues do not skip: the
 * increment of a `for`, or the test of a `do`. */
GPUTD_API void gputd_build_step(gputd_kernel *kernel);
GPUTD_API void gputd_build_end_loop(gputd_kernel *kernel);
/* Asks that the innermost loop around this place be unrolled even if it is long, or not at all.
 * Only a loop whose number of rounds has a known bound can be. */
GPUTD_API void gputd_set_unrolling(gputd_kernel *kernel, bool is_wanted);
/* Ends the work-item, or leaves a function with undefined results. All code must end in a return.
 */
GPUTD_API void gputd_build_return(gputd_kernel *kernel);
GPUTD_API void gputd_build_return_values(gputd_kernel *function, unsigned count,
                                         const gputd_value *results);

/* Functions. On AMDGCN they follow LLVM's calling convention, in which a value of up to 32 bits
 * takes one register and a wider one takes two. The other targets inline every call, and so refuse
 * recursion, indirect calls, declared functions and gputd_build_allocate. */

GPUTD_API bool gputd_module_has_calls(const gputd_module *module);

/* The results may take at most 32 registers. */
GPUTD_API gputd_function_type gputd_add_function_type(gputd_module *module, unsigned num_parameters,
                                                      const unsigned *parameter_bits,
                                                      unsigned num_results,
                                                      const unsigned *result_bits);
/* These three change a type that nothing uses yet. Parameters count from 0. */
/* LLVM's `inreg`: the argument is the same for all lanes of a wave. */
GPUTD_API void gputd_pass_in_scalars(gputd_module *module, gputd_function_type type,
                                     unsigned parameter);
/* LLVM's `byval`: the argument is a private address, and the function gets that of a copy. */
GPUTD_API void gputd_pass_copy(gputd_module *module, gputd_function_type type, unsigned parameter,
                               uint32_t size, uint32_t alignment);
/* LLVM's `amdgpu-no-*`: a promise that neither the function nor its callees read a builtin. */
GPUTD_API void gputd_omit_builtin(gputd_module *module, gputd_function_type type,
                                  gputd_builtin builtin);

/* `flags` are those of linkage. A function that nothing can reach gets no code. */
GPUTD_API gputd_global gputd_add_function(gputd_module *module, const char *name,
                                          gputd_function_type type, unsigned flags);
/* Starts its body, which every function needs unless it is GPUTD_GLOBAL_DECLARED. The body is built
 * like a kernel, but has parameters for arguments. It runs in the float modes of its caller, and
 * keeps within the register limits of every kernel that can reach it. */
GPUTD_API gputd_kernel *gputd_define_function(gputd_module *module, gputd_global function);
GPUTD_API gputd_value gputd_build_parameter(gputd_kernel *function, unsigned parameter);
/* Writes the results; zeros after an error. */
GPUTD_API void gputd_build_call(gputd_kernel *kernel, gputd_global function, unsigned num_arguments,
                                const gputd_value *arguments, unsigned num_results,
                                gputd_value *results);
/* The address may differ between work-items. */
GPUTD_API void gputd_build_indirect_call(gputd_kernel *kernel, gputd_function_type type,
                                         gputd_value address, unsigned num_arguments,
                                         const gputd_value *arguments, unsigned num_results,
                                         gputd_value *results);

/* Takes `size` bytes of private memory from the stack, until the return. The size has 32 bits, and
 * may differ between work-items. */
GPUTD_API gputd_value gputd_build_allocate(gputd_kernel *kernel, gputd_value size,
                                           uint32_t alignment);
/* Restoring frees what the work-item has allocated since it saved. */
GPUTD_API gputd_value gputd_build_save_stack(gputd_kernel *kernel);
GPUTD_API void gputd_build_restore_stack(gputd_kernel *kernel, gputd_value saved);

/* Control flow: any graph, also mixed with ifs and loops. Each block ends in one jump, branch,
 * switch or return, and none may lead to the entry block. */

GPUTD_API gputd_block gputd_add_block(gputd_kernel *kernel);
GPUTD_API gputd_block gputd_current_block(const gputd_kernel *kernel);
/* Building goes on at the end of `block`. */
GPUTD_API void gputd_set_block(gputd_kernel *kernel, gputd_block block);
/* Phis come first in their block, and need one incoming value for each predecessor. */
GPUTD_API gputd_value gputd_build_phi(gputd_kernel *kernel, unsigned bits);
GPUTD_API void gputd_add_incoming(gputd_kernel *kernel, gputd_value phi, gputd_block from,
                                  gputd_value value);
GPUTD_API void gputd_build_jump(gputd_kernel *kernel, gputd_block target);
GPUTD_API void gputd_build_branch(gputd_kernel *kernel, gputd_value condition, gputd_block if_true,
                                  gputd_block if_false);
/* The cases must differ from each other. */
GPUTD_API void gputd_build_switch(gputd_kernel *kernel, gputd_value value, gputd_block otherwise,
                                  size_t count, const uint64_t *cases, const gputd_block *targets);

#ifdef __cplusplus
}
#endif

#endif
