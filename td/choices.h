/* The values of the fields that hold one of a few choices. X(enumerator, spelling).
 * In every list 0 means none, and is spelled "none". */
#ifndef GPUTD_TD_CHOICES_H
#define GPUTD_TD_CHOICES_H

#define AS_CHOICE(id, spelling) id,

#define FAMILIES(X)                                                                                \
  X(FAMILY_AMDGCN, "amdgcn")                                                                       \
  X(FAMILY_TERASCALE, "terascale")                                                                 \
  X(FAMILY_INTEL, "intel")                                                                         \
  X(FAMILY_NVIDIA, "nvidia")
typedef enum { NO_FAMILY, FAMILIES(AS_CHOICE) NUM_FAMILIES } Family;

/* Each level includes the ones before it. */
#define LEVELS(X)                                                                                  \
  X(LEVEL_DESCRIBED, "described")                                                                  \
  X(LEVEL_MODELLED, "modelled")                                                                    \
  X(LEVEL_NATIVE, "native")
typedef enum { NO_LEVEL, LEVELS(AS_CHOICE) } Level;

#define ENCODINGS(X)                                                                               \
  X(ENCODING_GFX6, "gfx6")                                                                         \
  X(ENCODING_GFX7, "gfx7")                                                                         \
  X(ENCODING_GFX8, "gfx8")                                                                         \
  X(ENCODING_GFX9, "gfx9")                                                                         \
  X(ENCODING_GFX90A, "gfx90a")                                                                     \
  X(ENCODING_GFX940, "gfx940")                                                                     \
  X(ENCODING_GFX10, "gfx10")                                                                       \
  X(ENCODING_GFX11, "gfx11")                                                                       \
  X(ENCODING_GFX12, "gfx12")
typedef enum { NO_ENCODING, ENCODINGS(AS_CHOICE) NUM_ENCODINGS } Encoding;

/* Which other processors run a processor's machine code. */
#define BINARY_RULES(X)                                                                            \
  X(BINARY_SAME_PROCESSOR, "same-processor")                                                       \
  X(BINARY_LATER_MINOR, "later-minor-version")
typedef enum { NO_BINARY_RULE, BINARY_RULES(AS_CHOICE) } BinaryRule;

/* What the vendors call the parts of their chips. */
#define PARTS(X)                                                                                   \
  X(PART_CU, "CU")                                                                                 \
  X(PART_WGP, "WGP")                                                                               \
  X(PART_SIMD, "SIMD")                                                                             \
  X(PART_SM, "SM")                                                                                 \
  X(PART_SCHEDULER, "scheduler")                                                                   \
  X(PART_EU, "EU")                                                                                 \
  X(PART_SUBSLICE, "subslice")
typedef enum { NO_PART, PARTS(AS_CHOICE) } Part;

/* Each has a row in its family's pipelines.def. */
#define PIPELINES(X)                                                                               \
  X(PIPELINE_GCN, "gcn")                                                                           \
  X(PIPELINE_RDNA, "rdna")                                                                         \
  X(PIPELINE_VLIW5, "vliw5")                                                                       \
  X(PIPELINE_VLIW4, "vliw4")                                                                       \
  X(PIPELINE_GEN, "gen")                                                                           \
  X(PIPELINE_XE, "xe")                                                                             \
  X(PIPELINE_TESLA, "tesla")                                                                       \
  X(PIPELINE_SINGLE_ISSUE_SM, "single-issue-sm")                                                   \
  X(PIPELINE_DUAL_ISSUE_SM, "dual-issue-sm")
typedef enum { NO_PIPELINE, PIPELINES(AS_CHOICE) NUM_PIPELINES } PipelineId;

/* Instructions that take the same pipe for the same time. */
#define SCHED_CLASSES(X)                                                                           \
  X(SCHED_SALU, "salu")                                                                            \
  X(SCHED_VALU, "valu")                                                                            \
  X(SCHED_VALU_QUARTER, "int-mul")                                                                 \
  X(SCHED_VALU_64, "int64")                                                                        \
  X(SCHED_TRANS, "transcendental")                                                                 \
  X(SCHED_FMA32, "fma")                                                                            \
  X(SCHED_HALF, "fp16")                                                                            \
  X(SCHED_DOUBLE, "fp64")                                                                          \
  X(SCHED_DOUBLE_TRANS, "fp64-transcendental")                                                     \
  X(SCHED_MATRIX, "matrix") /* Timed as one 16 x 16 x 16 FP16 multiply-add. */                     \
  X(SCHED_SMEM, "smem")                                                                            \
  X(SCHED_VMEM, "vmem")                                                                            \
  X(SCHED_LDS, "lds")                                                                              \
  X(SCHED_BRANCH, "branch")                                                                        \
  X(SCHED_BARRIER, "barrier")
typedef enum { NO_SCHED_CLASS, SCHED_CLASSES(AS_CHOICE) NUM_SCHED_CLASSES } SchedClass;

#define PIPES(X)                                                                                   \
  X(PIPE_SCALAR, "scalar")                                                                         \
  X(PIPE_VECTOR, "vector")                                                                         \
  X(PIPE_TRANS, "special-function")                                                                \
  X(PIPE_DOUBLE, "fp64")                                                                           \
  X(PIPE_MATRIX, "matrix")                                                                         \
  X(PIPE_SMEM, "scalar-memory")                                                                    \
  X(PIPE_VMEM, "memory")                                                                           \
  X(PIPE_LDS, "lds")                                                                               \
  X(PIPE_BRANCH, "branch")
typedef enum { NO_PIPE, PIPES(AS_CHOICE) NUM_PIPES } Pipe;

/* Which two instructions of one wave can issue together. */
#define DUAL_ISSUES(X)                                                                             \
  X(DUAL_VOPD, "vopd")                 /* Two FP32 operations in one instruction. */               \
  X(DUAL_MAD_SFU, "mad+mul-or-sfu")    /* The SFU multiplies, or does its own work. */             \
  X(DUAL_ANY, "any-independent")       /* Any two that find free pipes. */                         \
  X(DUAL_ALU_MEMORY, "alu+other-pipe") /* Arithmetic with a memory or SFU instruction. */
typedef enum { NO_DUAL_ISSUE, DUAL_ISSUES(AS_CHOICE) } DualIssue;

#define MATRIX_UNITS(X)                                                                            \
  X(MATRIX_MFMA, "mfma")                                                                           \
  X(MATRIX_WMMA, "wmma")                                                                           \
  X(MATRIX_TENSOR_CORE, "tensor-core")                                                             \
  X(MATRIX_XMX, "xmx")
typedef enum { NO_MATRIX_UNIT, MATRIX_UNITS(AS_CHOICE) } MatrixUnit;

#define AGPR_FILES(X)                                                                              \
  X(AGPRS_SEPARATE, "separate") /* A second file: a wave takes the larger count of each. */        \
  X(AGPRS_UNIFIED, "unified")   /* They follow the VGPRs in one file. */
typedef enum { NO_AGPRS, AGPR_FILES(AS_CHOICE) } AgprFile;

#define LDS_ROUNDINGS(X)                                                                           \
  X(LDS_TO_GRANULE, "granule")                                                                     \
  X(LDS_TO_POWER_OF_TWO, "power-of-two")                                                           \
  X(LDS_TO_HALF_STEP, "power-of-two-or-half-step") /* Also 24, 48 and 96 KiB. */
typedef enum { NO_LDS_ROUNDING, LDS_ROUNDINGS(AS_CHOICE) } LdsRounding;

#define COALESCING_RULES(X)                                                                        \
  X(COALESCE_IN_ORDER, "in-order")   /* Lane k must touch word k of an aligned block. */           \
  X(COALESCE_SHRINKING, "shrinking") /* A segment halves while one half is unused. */              \
  X(COALESCE_SEGMENTS, "segments")   /* One transaction for each distinct segment. */
typedef enum { NO_COALESCING_RULE, COALESCING_RULES(AS_CHOICE) } CoalescingRule;

#define BANK_RULES(X)                                                                              \
  X(BANKS_ONE_BROADCAST, "one-broadcast") /* In each step only one word serves several lanes. */   \
  X(BANKS_MULTICAST, "multicast")         /* Lanes that touch one word never conflict. */          \
  X(BANKS_PAIRED_ROWS, "paired-rows")     /* Multicast, and a bank serves two rows at once. */     \
  X(BANKS_INTERLEAVED, "interleaved")     /* Multicast; 16-byte reads mix the lanes' quads. */
typedef enum { NO_BANK_RULE, BANK_RULES(AS_CHOICE) } BankRule;

#endif
