/* The encodings of td/amdgcn. */
#include "isa/amdgcn/encoding/format.h"

#include "td/amdgcn/formats.def"

#include "td/amdgcn/encodings.def"

Format gt_mc_long_format(const gputd_subtarget *st, unsigned opcode) {
  const InstDesc *desc = &gt_inst_descs[opcode];
  if (desc->kind == KIND_MFMA)
    return desc->uses[4] ? FORMAT_SCALED_MFMA : FORMAT_MFMA;
  Format format = encoding_of(st)->numbers[opcode].format;
  if (format == FORMAT_VOP3P || format == FORMAT_VINTERP)
    return format;
  return desc->defs[1] == TYPE_MASK ? FORMAT_VOP3B : FORMAT_VOP3;
}

Format gt_mc_extension_format(const McInst *inst) {
  switch (inst->extension) {
  case EXTENSION_SDWA:
    return inst->format == FORMAT_VOPC ? FORMAT_SDWA_COMPARE : FORMAT_SDWA;
  case EXTENSION_DPP:
    return FORMAT_DPP;
  case EXTENSION_DPP8:
    return FORMAT_DPP8;
  default:
    return FORMAT_NONE;
  }
}
