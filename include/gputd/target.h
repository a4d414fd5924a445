/* Subtargets, and the queries of LLVM 22's AMDGPU::IsaInfo.
 *
 * A subtarget is one GPU with its modes chosen. Creating it is the only allocation. Every query
 * only reads it, so any number of threads can share one. */
#ifndef GPUTD_TARGET_H
#define GPUTD_TARGET_H

#include <gputd/status.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_subtarget gputd_subtarget;

/* `target` is a processor ("gfx1100", "sm_86", "gen9"), a code name, a target ID, a driver's
 * version number or a product, spelled as any common tool prints it. `features` is NULL or a list
 * such as "+wavefrontsize64,-xnack", with the meaning of llc's -mattr.
 * On success the caller owns `*subtarget`. On failure it is NULL. */
GPUTD_API gputd_status gputd_subtarget_create(const char *target, const char *features,
                                              gputd_subtarget **subtarget,
                                              gputd_diagnostic *diagnostic);
/* Accepts NULL. */
GPUTD_API void gputd_subtarget_destroy(gputd_subtarget *subtarget);

/* Applies one more feature list, which wins over the earlier ones.
 * On failure the subtarget is unchanged. */
GPUTD_API gputd_status gputd_subtarget_change_features(gputd_subtarget *subtarget,
                                                       const char *features,
                                                       gputd_diagnostic *diagnostic);
/* Changes a described quantity, as in ("fp64-ratio", "1/2"), and all that follows from it.
 * On failure the subtarget is unchanged. */
GPUTD_API gputd_status gputd_subtarget_set(gputd_subtarget *subtarget, const char *field,
                                           const char *value, gputd_diagnostic *diagnostic);

/* These strings live as long as the subtarget. */

/* The product, chip or processor that was named, in its usual spelling: "Radeon RX 580". */
GPUTD_API const char *gputd_subtarget_name(const gputd_subtarget *subtarget);
/* What a compiler calls it: "gfx803". */
GPUTD_API const char *gputd_subtarget_processor(const gputd_subtarget *subtarget);
/* The processor with its settings, in canonical order: "gfx90a:sramecc+:xnack-", "sm_90a". */
GPUTD_API const char *gputd_subtarget_target_id(const gputd_subtarget *subtarget);

/* Whether code built for `built_for` runs on `device`. If not, `why_not` gives the reason. */
GPUTD_API bool gputd_is_compatible(const gputd_subtarget *built_for, const gputd_subtarget *device,
                                   gputd_diagnostic *why_not);

/* The mirrors of AMDGPU::IsaInfo. On amdgcn each returns what LLVM 22 returns, even where the
 * hardware differs; <gputd/occupancy.h> answers for the hardware. On other families they apply the
 * same arithmetic to the description.
 *
 * In LLVM's words an EU is a SIMD, and a CU is whatever holds a workgroup, so a WGP in WGP mode.
 * A wave count or workgroup size of 0 counts as 1. LLVM's DynamicVGPRBlockSize argument is the
 * subtarget's field "dynamic-vgpr-block", which is 0 unless set. */

/* LLVM's optional EnableWavefrontSize32 argument. */
typedef enum gputd_wave_mode {
  GPUTD_WAVE_DEFAULT = 0, /* The subtarget's own wave size. */
  GPUTD_WAVE32 = 32,
  GPUTD_WAVE64 = 64
} gputd_wave_mode;

/* getWavefrontSize: lanes. */
GPUTD_API unsigned gputd_get_wavefront_size(const gputd_subtarget *st);
/* getLocalMemorySize: the LDS bytes that a CU's workgroups share. */
GPUTD_API unsigned gputd_get_local_memory_size(const gputd_subtarget *st);
/* getAddressableLocalMemorySize: the LDS bytes that one workgroup can have. */
GPUTD_API unsigned gputd_get_addressable_local_memory_size(const gputd_subtarget *st);
/* getEUsPerCU */
GPUTD_API unsigned gputd_get_eus_per_cu(const gputd_subtarget *st);

/* getMinWavesPerEU */
GPUTD_API unsigned gputd_get_min_waves_per_eu(const gputd_subtarget *st);
/* getMaxWavesPerEU */
GPUTD_API unsigned gputd_get_max_waves_per_eu(const gputd_subtarget *st);
/* getMinFlatWorkGroupSize: work-items. */
GPUTD_API unsigned gputd_get_min_flat_work_group_size(const gputd_subtarget *st);
/* getMaxFlatWorkGroupSize: work-items. */
GPUTD_API unsigned gputd_get_max_flat_work_group_size(const gputd_subtarget *st);
/* getWavesPerWorkGroup, for `size` work-items. */
GPUTD_API unsigned gputd_get_waves_per_work_group(const gputd_subtarget *st, unsigned size);
/* getWavesPerEUForWorkGroup: the waves that each EU must hold for one such workgroup to run. */
GPUTD_API unsigned gputd_get_waves_per_eu_for_work_group(const gputd_subtarget *st, unsigned size);
/* getMaxWorkGroupsPerCU, by wave slots and barriers. */
GPUTD_API unsigned gputd_get_max_work_groups_per_cu(const gputd_subtarget *st, unsigned size);

/* getTotalNumSGPRs: in one EU. */
GPUTD_API unsigned gputd_get_total_num_sgprs(const gputd_subtarget *st);
/* getAddressableNumSGPRs: by one wave. */
GPUTD_API unsigned gputd_get_addressable_num_sgprs(const gputd_subtarget *st);
/* getSGPRAllocGranule */
GPUTD_API unsigned gputd_get_sgpr_alloc_granule(const gputd_subtarget *st);
/* getSGPREncodingGranule */
GPUTD_API unsigned gputd_get_sgpr_encoding_granule(const gputd_subtarget *st);
/* getMinNumSGPRs: the fewest that keep an EU from holding more than `waves`. */
GPUTD_API unsigned gputd_get_min_num_sgprs(const gputd_subtarget *st, unsigned waves);
/* getMaxNumSGPRs: the most that let it hold `waves`; if `addressable`, without the extras. */
GPUTD_API unsigned gputd_get_max_num_sgprs(const gputd_subtarget *st, unsigned waves,
                                           bool addressable);
/* getNumExtraSGPRs. For LLVM's form without `xnack_used`, pass the feature "xnack". */
GPUTD_API unsigned gputd_get_num_extra_sgprs(const gputd_subtarget *st, bool vcc_used,
                                             bool flat_scratch_used, bool xnack_used);
/* getNumSGPRBlocks: as a kernel descriptor holds it, so one less than the count. */
GPUTD_API unsigned gputd_get_num_sgpr_blocks(const gputd_subtarget *st, unsigned sgprs);
/* getOccupancyWithNumSGPRs, for the subtarget's generation and wave slots. */
GPUTD_API unsigned gputd_get_occupancy_with_num_sgprs(const gputd_subtarget *st, unsigned sgprs);

/* getTotalNumVGPRs: in one EU. */
GPUTD_API unsigned gputd_get_total_num_vgprs(const gputd_subtarget *st);
/* getAddressableNumVGPRs: by one wave, with its AGPRs where the two share a file. */
GPUTD_API unsigned gputd_get_addressable_num_vgprs(const gputd_subtarget *st);
/* getAddressableNumArchVGPRs: by one wave, without AGPRs. */
GPUTD_API unsigned gputd_get_addressable_num_arch_vgprs(const gputd_subtarget *st);
/* getVGPRAllocGranule */
GPUTD_API unsigned gputd_get_vgpr_alloc_granule(const gputd_subtarget *st, gputd_wave_mode mode);
/* getVGPREncodingGranule */
GPUTD_API unsigned gputd_get_vgpr_encoding_granule(const gputd_subtarget *st, gputd_wave_mode mode);
/* getArchVGPRAllocGranule: AGPRs start at a multiple of this in a unified file. */
GPUTD_API unsigned gputd_get_arch_vgpr_alloc_granule(const gputd_subtarget *st);
/* getMinNumVGPRs: the fewest that keep an EU from holding more than `waves`. */
GPUTD_API unsigned gputd_get_min_num_vgprs(const gputd_subtarget *st, unsigned waves);
/* getMaxNumVGPRs: the most that let it hold `waves`. */
GPUTD_API unsigned gputd_get_max_num_vgprs(const gputd_subtarget *st, unsigned waves);
/* getNumWavesPerEUWithNumVGPRs */
GPUTD_API unsigned gputd_get_num_waves_per_eu_with_num_vgprs(const gputd_subtarget *st,
                                                             unsigned vgprs);
/* getEncodedNumVGPRBlocks: as a kernel descriptor holds it, so one less than the count. */
GPUTD_API unsigned gputd_get_encoded_num_vgpr_blocks(const gputd_subtarget *st, unsigned vgprs,
                                                     gputd_wave_mode mode);
/* getAllocatedNumVGPRBlocks */
GPUTD_API unsigned gputd_get_allocated_num_vgpr_blocks(const gputd_subtarget *st, unsigned vgprs,
                                                       gputd_wave_mode mode);

#ifdef __cplusplus
}
#endif

#endif
