/* Occupancy: how many workgroups of a kernel the hardware holds at once, what limits that, and what
 * would raise it. Nothing here allocates.
 *
 * A unit is whatever holds a workgroup: a CU, WGP, SM, subslice or TeraScale SIMD. A SIMD is
 * whatever holds waves: an AMD SIMD, one warp scheduler of an SM, or an Intel EU.
 *
 * The subtarget decides the modes. Its field "wave-size" is Intel's SIMD width. The trap handler of
 * AMD's HSA runtime is counted unless the field "trap-sgprs" is set to 0, as is right for Mesa. */
#ifndef GPUTD_OCCUPANCY_H
#define GPUTD_OCCUPANCY_H

#include <gputd/target.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gputd_resource {
  /* What a launch asks for. */
  GPUTD_WORKGROUP_SIZE, /* Work-items. */
  GPUTD_REGS,           /* VGPRs, registers for each thread, GRFs or TeraScale GPRs. Where AGPRs
                           share the file, this may be the total of both. */
  GPUTD_AGPRS,
  GPUTD_SGPRS,    /* The total, VCC and the other extras included. */
  GPUTD_LDS,      /* Bytes for each workgroup, static and dynamic together. */
  GPUTD_BARRIERS, /* Those that the kernel uses. AMD's hardware ignores this. */
  /* What only the hardware has. */
  GPUTD_WAVE_SLOTS,
  GPUTD_WORKGROUP_SLOTS,
  GPUTD_NUM_RESOURCES
} gputd_resource;

/* "workgroup_size", "vgprs" on amdgcn and "regs" elsewhere, "agprs", "sgprs", "lds", "barriers",
 * "waves" or "workgroups". */
GPUTD_API const char *gputd_resource_name(const gputd_subtarget *st, gputd_resource resource);

/* What a kernel asks for. It is a plain value, to be copied freely. */
typedef struct gputd_launch {
  unsigned opaque[16];
} gputd_launch;

/* Everything else starts at 0. */
GPUTD_API gputd_launch gputd_launch_make(unsigned workgroup_size, unsigned regs);
GPUTD_API void gputd_launch_set(gputd_launch *launch, gputd_resource resource, unsigned amount);
GPUTD_API unsigned gputd_launch_get(const gputd_launch *launch, gputd_resource resource);

/* Whole workgroups on one unit. 0 means that the launch cannot fit. */
GPUTD_API unsigned gputd_workgroups_per_unit(const gputd_subtarget *st, const gputd_launch *launch);
/* Their waves, averaged over the unit's SIMDs, so not always a whole number. */
GPUTD_API double gputd_waves_per_simd(const gputd_subtarget *st, const gputd_launch *launch);

#define GPUTD_UNLIMITED (~0U)

/* The workgroups that this resource alone would allow, or GPUTD_UNLIMITED. */
GPUTD_API unsigned gputd_workgroups_allowed_by(const gputd_subtarget *st,
                                               const gputd_launch *launch, gputd_resource resource);
/* Whether it holds the answer where it is. Once the wave slots are full, nothing else does. */
GPUTD_API bool gputd_is_limiter(const gputd_subtarget *st, const gputd_launch *launch,
                                gputd_resource resource);
/* What the hardware sets aside, after rounding, in the units of the request. GPUTD_REGS includes
 * the AGPRs of a shared file, and GPUTD_SGPRS the trap handler's. */
GPUTD_API unsigned gputd_allocated(const gputd_subtarget *st, const gputd_launch *launch,
                                   gputd_resource resource);

/* The nearest launch with more waves. It asks for less of what limits this one or, if that cannot
 * help, has another workgroup size. False if there is none. */
GPUTD_API bool gputd_next_step(const gputd_subtarget *st, const gputd_launch *launch,
                               gputd_launch *better);
/* The most of one resource, from GPUTD_REGS to GPUTD_LDS, that leaves room for `waves` waves on a
 * SIMD at the launch's workgroup size. False if the hardware lacks it, or if no amount would do. */
GPUTD_API bool gputd_budget(const gputd_subtarget *st, const gputd_launch *launch,
                            gputd_resource resource, double waves, unsigned *amount);
/* The size that gives the most waves; among equals the largest, as CUDA chooses. The launch's own
 * size is ignored. 0 if no size fits. */
GPUTD_API unsigned gputd_best_workgroup_size(const gputd_subtarget *st, const gputd_launch *launch);

/* What llc 22 prints as "; Occupancy:" for a kernel of exactly this workgroup size.
 * 0 for other families than amdgcn. */
GPUTD_API unsigned gputd_llvm_occupancy(const gputd_subtarget *st, const gputd_launch *launch);

typedef enum gputd_topic {
  GPUTD_EXPLAIN_REFUSAL,   /* Why the launch cannot fit. */
  GPUTD_EXPLAIN_NEXT_STEP, /* "1 VGPR fewer gives 16 waves, up from 12" */
  GPUTD_EXPLAIN_LLVM,      /* Why LLVM's answer differs. */
  GPUTD_EXPLAIN_NOTES      /* Conditions and estimates behind the answer, one on each line. */
} gputd_topic;

/* Writes plain text as snprintf does, and returns its whole length: 0 if there is nothing to say.
 * The wording is for people, and may change. */
GPUTD_API size_t gputd_explain_occupancy(const gputd_subtarget *st, const gputd_launch *launch,
                                         gputd_topic topic, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
