/* What a runtime must know to launch a kernel. Every family's code carries it in some
 * form, and lays out the arguments as AMDHSA does. */
#ifndef GPUTD_MC_KERNEL_H
#define GPUTD_MC_KERNEL_H

#include "support/util.h"
#include "td/hidden_args.def"

typedef struct gputd_subtarget gputd_subtarget;

/* The runtime fills in the hidden ones, which come last. */
#define AS_ARG_KIND(name, ...) ARG_##name,
typedef enum {
  ARG_BY_VALUE,
  ARG_GLOBAL_BUFFER,
  ARG_DYNAMIC_SHARED_POINTER,
  ARG_IMAGE,
  ARG_SAMPLER,
  ARG_PIPE,
  ARG_QUEUE,
  HIDDEN_ARGS(AS_ARG_KIND) ARG_HIDDEN_OTHER, /* Padding, and kinds newer than the table. */
  NUM_ARG_KINDS
} ArgKind;
#undef AS_ARG_KIND

/* As the metadata's .value_kind spells them. */
extern const char *const gt_arg_kind_names[NUM_ARG_KINDS];
/* ARG_HIDDEN_OTHER for a name that is not among them. */
ArgKind gt_mc_find_arg_kind(const char *name);

#define AS_ARG_BIT(name, ...) | 1 << ARG_##name
enum { GRID_ARG_KINDS = 0 GRID_ARGS(AS_ARG_BIT), SERVICE_ARG_KINDS = 0 SERVICE_ARGS(AS_ARG_BIT) };
#undef AS_ARG_BIT

static inline bool arg_is_hidden(ArgKind kind) {
  return kind == ARG_HIDDEN_OTHER || ((GRID_ARG_KINDS | SERVICE_ARG_KINDS) >> kind & 1);
}

typedef struct KernelArg {
  /* NULL where the metadata lacks the key. The last three are spelled as the metadata does. */
  const char *name, *type_name;
  const char *address_space, *access, *actual_access;
  uint32_t offset, size;  /* Bytes, in the kernarg segment. */
  uint32_t pointee_align; /* Of a dynamic shared pointer; otherwise 0. */
  ArgKind kind;
  bool is_const, is_restrict, is_volatile;
} KernelArg;

enum { HIDDEN_ARGS_BYTES = 256, VERSION_4_ARGS_BYTES = 56, HIDDEN_ARGS_ALIGN = 8 };

/* A kernel that a driver starts has one argument, of this name. It shows a simulator what the user
 * SGPRs hold. */
#define USER_SGPRS_ARGUMENT "user_sgprs"
enum { MAX_USER_SGPRS = 16 };

/* Which denormals a float operation takes for a zero of the same sign. */
typedef enum { FLUSH_NONE, FLUSH_ALL, FLUSH_INPUTS, FLUSH_RESULTS } Flush;

static inline bool flushes_inputs(Flush flush) {
  return flush == FLUSH_ALL || flush == FLUSH_INPUTS;
}

static inline bool flushes_results(Flush flush) {
  return flush == FLUSH_ALL || flush == FLUSH_RESULTS;
}

typedef struct KernelInfo {
  const char *name;
  const KernelArg *args; /* The explicit ones. The writers add the hidden ones. */
  uint32_t num_args;
  uint32_t explicit_arg_bytes, kernarg_align;
  bool uses_hidden_args; /* They follow at align_up(explicit_arg_bytes, HIDDEN_ARGS_ALIGN). */
  bool is_version_4;     /* Of code objects: it has other hidden arguments, and no dynamic stack. */
  /* A bit (1 << ArgKind) for each of the SERVICE_ARG_KINDS that the kernel may read. */
  uint32_t hidden_services;
  /* A bit for each value that the hardware preloads, in the family's numbering. */
  uint32_t inputs;
  uint8_t local_id_dims; /* 1 to 3. */
  uint8_t user_sgprs;    /* How many a driver fills, in place of AMDHSA's inputs; or 0. */
  /* The highest used, plus 1. `sgprs` leaves out VCC, flat scratch and XNACK. */
  uint32_t vgprs, agprs, sgprs;
  bool uses_vcc, uses_flat_scratch;
  uint32_t lds_bytes, scratch_bytes; /* For each workgroup, and for each lane. */
  uint32_t dynamic_lds_alignment;    /* What the code relies on; 0 if it asks for nothing. */
  bool has_dynamic_stack; /* It may need more scratch, as much as the runtime is told to give. */
  uint32_t sgpr_spills, vgpr_spills;
  uint32_t max_workgroup_size;
  uint32_t required_workgroup_size[3]; /* Zeros if any size will do. */
  /* Only passed on to the runtime. Zeros or NULL where the kernel does not say. */
  uint32_t workgroup_size_hint[3], max_workgroups[3];
  const char *vec_type_hint, *kind;
  bool uniform_workgroups;
  uint8_t flush_f32_denormals, flush_f64_denormals; /* Each a Flush. The second is for f16 too. */
  bool no_ieee_mode, no_dx10_clamp; /* Without effect on a chip whose descriptor lacks the bit. */
  bool rounds_f32_to_zero, rounds_f64_to_zero;
  uint8_t opencl_version[2]; /* Zeros if the language is not OpenCL C. */
  uint32_t waves_per_simd;   /* For the listing's closing comment. */
} KernelInfo;
static inline uint32_t hidden_arguments_offset(const KernelInfo *info) {
  return (uint32_t)align_up(info->explicit_arg_bytes, HIDDEN_ARGS_ALIGN);
}

/* The size of the kernarg segment, hidden arguments included. */
uint32_t gt_mc_kernarg_bytes(const KernelInfo *info);
/* Where a hidden argument lies within their block. */
unsigned gt_mc_hidden_arg_offset(ArgKind kind);
unsigned gt_mc_hidden_arg_bytes(ArgKind kind);

#endif
