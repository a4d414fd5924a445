#include "isa/amdgcn/abi.h"

#include "target/properties.h"

#include "target/subtarget.h"

static unsigned list_version_4_args(const KernelInfo *info, uint32_t kinds, KernelArg *args) {
#define AS_ROW(offset, name, otherwise) {offset, ARG_##name, ARG_##otherwise},
  static const struct {
    uint8_t offset, kind, otherwise;
  } rows[] = {VERSION_4_ARGS(AS_ROW)};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    ArgKind kind = kinds >> rows[i].kind & 1 ? rows[i].kind : rows[i].otherwise;
    args[i] = (KernelArg){.kind = kinds >> kind & 1 ? kind : ARG_HIDDEN_OTHER,
                          .offset = hidden_arguments_offset(info) + rows[i].offset,
                          .size = sizeof(uint64_t)};
  }
  return COUNT_OF(rows);
}

unsigned gt_mc_hidden_args(const gputd_subtarget *st, const KernelInfo *info,
                           KernelArg args[NUM_ARG_KINDS]) {
  if (!info->uses_hidden_args)
    return 0;
  uint32_t kinds = GRID_ARG_KINDS | (info->hidden_services & SERVICE_ARG_KINDS);
  if (info->is_version_4)
    return list_version_4_args(info, kinds, args);
  if (!gt_has_feature(st, FEATURE_APERTURE_REGS))
    kinds |= 1U << ARG_HIDDEN_PRIVATE_BASE | 1U << ARG_HIDDEN_SHARED_BASE;
  unsigned count = 0;
  for (ArgKind kind = 0; kind < NUM_ARG_KINDS; kind++) {
    if (kinds >> kind & 1)
      args[count++] =
          (KernelArg){.kind = kind,
                      .offset = hidden_arguments_offset(info) + gt_mc_hidden_arg_offset(kind),
                      .size = gt_mc_hidden_arg_bytes(kind)};
  }
  return count;
}

/* Source: AMD's manuals, "Buffer Resource". Untyped accesses ignore the format, unless it is 0. */
uint32_t gt_mc_raw_buffer_format(const gputd_subtarget *st) {
  enum {
    CHANNELS_IN_ORDER = 0xfac,
    SPLIT_FLOAT = 7 << 12 | 4 << 15,
    UNIFIED_FLOAT = 22 << 12,
    RESOURCE_LEVEL = 1 << 24,
    CHECKS_BYTES = 3 << 28
  };
  if (!has_unified_buffer_formats(st))
    return CHANNELS_IN_ORDER | SPLIT_FLOAT;
  return CHANNELS_IN_ORDER | UNIFIED_FLOAT | CHECKS_BYTES |
         (descriptor_has_resource_level(st) ? RESOURCE_LEVEL : 0);
}

unsigned gt_mc_total_sgprs(const gputd_subtarget *st, const KernelInfo *info) {
  unsigned preloaded = gt_mc_entry_layout(st, info).total_sgprs;
  return MAX(info->sgprs, preloaded) + gputd_get_num_extra_sgprs(st, info->uses_vcc,
                                                                 info->uses_flat_scratch,
                                                                 gt_xnack_may_be_on(st));
}

unsigned gt_mc_total_vgprs(const gputd_subtarget *st, const KernelInfo *info) {
  unsigned preloaded = gt_has_feature(st, FEATURE_PACKED_TID) ? 1 : info->local_id_dims;
  unsigned vgprs = MAX(info->vgprs, preloaded);
  if (info->agprs && st->agprs == AGPRS_UNIFIED)
    return (unsigned)align_up(vgprs, AGPR_OFFSET_GRANULE) + info->agprs;
  return MAX(vgprs, info->agprs);
}
