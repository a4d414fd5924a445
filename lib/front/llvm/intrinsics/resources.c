/* The amdgcn intrinsics on images and buffers. */
#include "front/llvm/intrinsics/dwords.h"

#include <stdio.h>

enum { CHANNELS = 4 };

/* A value for each element. Floats of 16 bits are converted, unless `keeps_bits`. */
static ScalarSpan spread(Frontend *fe, const FrontValue *value, uint64_t count, bool keeps_bits) {
  if (value->type->bits == 32 && value->type->count == count)
    return scalars_of(value);
  bool converts = value->type->kind == TYPE_FLOAT && !keeps_bits;
  ScalarSpan span = new_scalars(fe, count, 32);
  for (uint64_t i = 0; i < value->type->count; i++)
    span.scalars[i] =
        convert(fe, converts ? GPUTD_OP_FCONVERT : GPUTD_OP_ZEXT, 32, value->scalars[i]);
  /* LLVM leaves out the last channels of a store if they are what the chip would fill in. */
  for (uint64_t i = value->type->count; i < count; i++)
    span.scalars[i] =
        has_feature(fe, "default-component-broadcast") ? span.scalars[0] : imm(fe, 32, 0);
  return span;
}

static const FrontValue *gather(Importer *im, const IntrinsicCall *call, ScalarSpan channels,
                                bool keeps_bits) {
  FrontValue *result = new_value(&im->fe, type_of(im, call->inst));
  unsigned bits = result->type->bits;
  for (uint64_t i = 0; i < result->type->count; i++)
    result->scalars[i] = keeps_bits ? zext_or_trunc(&im->fe, bits, channels.scalars[i])
                                    : float_convert(&im->fe, bits, channels.scalars[i]);
  return result;
}

/* Of the result, or of the data that a store takes first. */
static const FrontType *texel_type(Importer *im, const IntrinsicCall *call, bool takes_any_half) {
  const FrontType *type = type_of(im, call->inst);
  type = type->count ? type : operand(im, call->inst, 0)->type;
  bool is_half = type->bits == 16 && (type->kind == TYPE_FLOAT || takes_any_half);
  if (is_aggregate(type) || type->count > CHANNELS || !(is_half || type->bits == 32))
    refuse_call_type(im, call);
  return type;
}

/* Images */

/* Coordinates of 16 bits go through 32. */
static void add_image_operands(Importer *im, const IntrinsicCall *call, Dwords *operands,
                               unsigned first) {
  for (unsigned i = first; i < LLVMGetNumArgOperands(call->inst); i++) {
    const FrontValue *value = operand(im, call->inst, i);
    if (value->type->bits > 32)
      refuse_call_type(im, call);
    gt_ll_add_dwords(im, call, operands, spread(&im->fe, value, value->type->count, false));
  }
}

static const FrontValue *import_image_atomic(Importer *im, const IntrinsicCall *call) {
  unsigned num_data = strstr(call->intrinsic->name, ".cmpswap.") ? 2 : 1;
  Dwords operands = {.count = 0};
  gt_ll_add_operands(im, call, &operands, 0, num_data);
  unsigned num_results = operands.count / num_data;
  add_image_operands(im, call, &operands, num_data);
  return result_from(im, call,
                     gt_ll_build(im, call, call->intrinsic->variant, &operands, num_results));
}

static const FrontValue *import_ray(Importer *im, const IntrinsicCall *call) {
  Dwords operands = {.count = 0};
  gt_ll_add_operands(im, call, &operands, 0, 1);
  gputd_intrinsic intrinsic = operands.count == 1
                                  ? call->intrinsic->variant
                                  : gputd_find_intrinsic("image.bvh.intersect.ray.i64");
  add_image_operands(im, call, &operands, 1);
  return result_from(im, call, gt_ll_build(im, call, intrinsic, &operands, CHANNELS));
}

/* Texels of 16 bits go through 32 too. */
const FrontValue *gt_ll_import_image(Importer *im, const IntrinsicCall *call) {
  if (strstr(call->intrinsic->name, ".bvh."))
    return import_ray(im, call);
  if (strstr(call->intrinsic->name, ".atomic."))
    return import_image_atomic(im, call);
  bool stores = texel_type(im, call, false) != type_of(im, call->inst);
  Dwords operands = {.count = 0};
  if (stores)
    gt_ll_add_dwords(im, call, &operands,
                     spread(&im->fe, operand(im, call->inst, 0), CHANNELS, false));
  add_image_operands(im, call, &operands, stores);
  ScalarSpan texels =
      gt_ll_build(im, call, call->intrinsic->variant, &operands, stores ? 0 : CHANNELS);
  return gather(im, call, texels, false);
}

/* Buffers */

/* Halves go through 32 bits only where the chip has no access for them. */
const FrontValue *gt_ll_import_texel(Importer *im, const IntrinsicCall *call) {
  char name[64];
  snprintf(name, sizeof name, "%s.f16", call->intrinsic->name);
  gputd_intrinsic of_halves = gputd_find_intrinsic(name);
  bool has_halves = gputd_has_intrinsic(im->fe.kernel, of_halves);
  const FrontType *type = texel_type(im, call, has_halves);
  bool stores = type != type_of(im, call->inst), keeps_bits = type->bits == 16 && has_halves;
  Dwords operands = {.count = 0};
  if (stores)
    gt_ll_add_dwords(im, call, &operands,
                     spread(&im->fe, operand(im, call->inst, 0), type->count, keeps_bits));
  gt_ll_add_operands(im, call, &operands, stores, LLVMGetNumArgOperands(call->inst));
  ScalarSpan channels = gt_ll_build(im, call, keeps_bits ? of_halves : call->intrinsic->variant,
                                    &operands, stores ? 0 : type->count);
  return gather(im, call, channels, keeps_bits);
}

static BufferRef buffer_operands(Importer *im, const IntrinsicCall *call, unsigned first) {
  bool has_index = strncmp(call->intrinsic->name, "struct.", strlen("struct.")) == 0;
  BufferRef ref = {.descriptor =
                       concatenate(&im->fe, scalars_of(operand(im, call->inst, first++)))};
  ref.index = has_index ? scalar_operand(im, call->inst, first++) : 0;
  ref.offset = scalar_operand(im, call->inst, first++);
  ref.scalar_offset = scalar_operand(im, call->inst, first++);
  ref.policy = (uint32_t)immediate_operand(call->inst, first);
  return ref;
}

const FrontValue *gt_ll_import_transfer(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  bool stores = strstr(call->intrinsic->name, ".store");
  const FrontType *type = stores ? operand(im, call->inst, 0)->type : type_of(im, call->inst);
  if (is_aggregate(type))
    refuse_call_type(im, call);
  if (!gputd_has_intrinsic(fe->kernel, call->intrinsic->variant))
    gt_ll_refuse_on_chip(im, call);
  FrontValue *data = new_value(fe, type);
  for (uint64_t i = 0; stores && i < type->count; i++)
    data->scalars[i] =
        gt_fe_pointer_to_bits(fe, type->space, operand(im, call->inst, 0)->scalars[i]);
  const char *verb =
      strstr(call->intrinsic->name, ".atomic.") ? "atomic.buffer.load" : "buffer.load";
  gt_fe_access_buffer(fe, stores ? "buffer.store" : verb, buffer_operands(im, call, stores),
                      scalars_of(data));
  for (uint64_t i = 0; !stores && i < type->count; i++)
    data->scalars[i] = gt_fe_pointer_from_bits(fe, type->space, data->scalars[i]);
  return stores ? NULL : data;
}

/* A pointer into the buffer starts at offset 0. */
const FrontValue *gt_ll_make_descriptor(Importer *im, const IntrinsicCall *call) {
  if (type_of(im, call->inst)->space < FE_SPACE_DESCRIPTOR)
    refuse_call_type(im, call);
  Dwords operands = {.count = 0};
  gt_ll_add_operands(im, call, &operands, 0, LLVMGetNumArgOperands(call->inst));
  gputd_intrinsic intrinsic = gputd_find_intrinsic("make.buffer.rsrc");
  return result_from(im, call, gt_ll_build(im, call, intrinsic, &operands, DESCRIPTOR_BITS / 32));
}

/* (source, target, size, offset, policy) */
const FrontValue *gt_ll_load_to_lds(Importer *im, const IntrinsicCall *call) {
  const FrontValue *source = operand(im, call->inst, 0);
  if (source->type->space != FE_SPACE_BUFFER)
    return gt_ll_import_as(im, call, gputd_find_intrinsic("load.to.lds"));
  ScalarSpan pointer = gt_ll_dwords_of(im, call, source);
  Scalar offsets[] = {pointer.scalars[--pointer.count], imm(&im->fe, 32, 0)};
  Dwords operands = {.count = 0};
  gt_ll_add_dwords(im, call, &operands, pointer);
  gt_ll_add_operands(im, call, &operands, 1, 3);
  gt_ll_add_dwords(im, call, &operands, (ScalarSpan){offsets, COUNT_OF(offsets), 32});
  gt_ll_add_operands(im, call, &operands, 3, 5);
  gt_ll_build(im, call, gputd_find_intrinsic("raw.buffer.load.lds"), &operands, 0);
  return NULL;
}
