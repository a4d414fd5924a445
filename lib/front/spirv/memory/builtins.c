/* A compute shader's builtin variables. A wave holds work-items in the order of their index. */
#include "front/spirv/memory/memory.h"

static const uint32_t *workgroup_size(const Importer *im) {
  return im->shader->reflection.workgroup_size;
}

static Scalar hardware_id(Importer *im, unsigned axis) {
  return workgroup_size(im)[axis] == 1 ? imm(&im->fe, 32, 0)
                                       : builtin(&im->fe, GPUTD_BUILTIN_LOCAL_ID_X + axis);
}

static Scalar flatten(Importer *im, Scalar id(Importer *im, unsigned axis)) {
  Frontend *fe = &im->fe;
  Scalar index = id(im, 2);
  for (unsigned axis = 2; axis-- > 0;) {
    index = binary_imm(fe, GPUTD_OP_IMUL, index, workgroup_size(im)[axis]);
    index = binary(fe, GPUTD_OP_IADD, index, id(im, axis));
  }
  return index;
}

/* For derivatives, each four lanes of two rows become a square. */
static Scalar local_id(Importer *im, unsigned axis) {
  Frontend *fe = &im->fe;
  if (!im->has_quads || axis == 2)
    return hardware_id(im, axis);
  Scalar x = hardware_id(im, 0), y = hardware_id(im, 1);
  Scalar row =
      binary_imm(fe, GPUTD_OP_IMUL, binary_imm(fe, GPUTD_OP_AND, y, 1), workgroup_size(im)[0]);
  Scalar place = binary(fe, GPUTD_OP_IADD, row, x), half = binary_imm(fe, GPUTD_OP_LSHR, place, 1);
  return binary(fe, GPUTD_OP_OR, binary_imm(fe, GPUTD_OP_AND, axis ? y : half, ~1),
                binary_imm(fe, GPUTD_OP_AND, axis ? half : place, 1));
}

Scalar gt_sp_local_index(Importer *im) {
  return flatten(im, local_id);
}

Scalar gt_sp_lane(Importer *im) {
  gputd_block block = gt_sp_enter_prologue(im);
  Scalar lane = binary_imm(&im->fe, GPUTD_OP_AND, flatten(im, hardware_id), wave_size(im) - 1);
  gputd_set_block(im->fe.kernel, block);
  return lane;
}

static uint32_t count_subgroups(const Importer *im) {
  const uint32_t *size = workgroup_size(im);
  return (uint32_t)divide_up((uint64_t)size[0] * size[1] * size[2], wave_size(im));
}

static Scalar subgroup_id(Importer *im) {
  if (count_subgroups(im) == 1)
    return imm(&im->fe, 32, 0);
  if (gt_sp_find_intrinsic(im, "wave.id"))
    return call_intrinsic(im, "wave.id", 0, NULL);
  Scalar index = flatten(im, hardware_id);
  if (gt_sp_find_intrinsic(im, "readfirstlane"))
    index = call_intrinsic(im, "readfirstlane", 1, &index);
  Scalar id = binary_imm(&im->fe, GPUTD_OP_UDIV, index, wave_size(im));
  return binary_imm(&im->fe, GPUTD_OP_AND, id,
                    (int64_t)low_mask(bit_length(count_subgroups(im) - 1)));
}

Scalar gt_sp_lanes_below(Importer *im, bool includes_own) {
  Frontend *fe = &im->fe;
  Scalar bit = imm(fe, wave_size(im), includes_own ? 2 : 1);
  return binary_imm(fe, GPUTD_OP_IADD, binary(fe, GPUTD_OP_SHL, bit, gt_sp_lane(im)), -1);
}

const Object *gt_sp_ballot_object(Importer *im, const Type *type, Scalar mask) {
  expect(im, is_numeric(type) && type->bits >= 32, "its type cannot hold a ballot");
  ScalarSpan parts = new_scalars(&im->fe, type->count, type->bits);
  gt_fe_repack(&im->fe, (ScalarSpan){&mask, 1, wave_size(im)}, parts);
  return gt_sp_from_components(im, type, parts);
}

static Scalar lane_mask(Importer *im, uint32_t which) {
  Frontend *fe = &im->fe;
  if (which == SpvBuiltInSubgroupEqMask)
    return binary(fe, GPUTD_OP_SHL, imm(fe, wave_size(im), 1), gt_sp_lane(im));
  Scalar below =
      gt_sp_lanes_below(im, which == SpvBuiltInSubgroupLeMask || which == SpvBuiltInSubgroupGtMask);
  return which == SpvBuiltInSubgroupGeMask || which == SpvBuiltInSubgroupGtMask ? bit_not(fe, below)
                                                                                : below;
}

static Scalar component(Importer *im, uint32_t which, unsigned axis) {
  Frontend *fe = &im->fe;
  switch (which) {
  case SpvBuiltInNumWorkgroups:
    return gt_sp_group_count(im, axis);
  case SpvBuiltInWorkgroupSize:
    return imm(fe, 32, workgroup_size(im)[axis]);
  case SpvBuiltInWorkgroupId:
    return builtin(fe, GPUTD_BUILTIN_GROUP_ID_X + axis);
  case SpvBuiltInLocalInvocationId:
    return local_id(im, axis);
  case SpvBuiltInGlobalInvocationId: {
    Scalar group = builtin(fe, GPUTD_BUILTIN_GROUP_ID_X + axis);
    Scalar first = binary_imm(fe, GPUTD_OP_IMUL, group, workgroup_size(im)[axis]);
    return binary(fe, GPUTD_OP_IADD, first, local_id(im, axis));
  }
  case SpvBuiltInLocalInvocationIndex:
    return gt_sp_local_index(im);
  case SpvBuiltInSubgroupSize:
    return imm(fe, 32, wave_size(im));
  case SpvBuiltInNumSubgroups:
    return imm(fe, 32, count_subgroups(im));
  case SpvBuiltInSubgroupId:
    return subgroup_id(im);
  case SpvBuiltInSubgroupLocalInvocationId:
    return gt_sp_lane(im);
  case SpvBuiltInDeviceIndex:
    return imm(fe, 32, 0);
  default:
    UNSUPPORTED(im, "the builtin %s is not supported", gt_sp_name("BuiltIn", which).text);
  }
}

static const Object *compute_builtin(Importer *im, const Type *type, uint32_t which) {
  if (which >= SpvBuiltInSubgroupEqMask && which <= SpvBuiltInSubgroupLtMask)
    return gt_sp_ballot_object(im, type, lane_mask(im, which));
  expect(im, is_numeric(type) && type->count <= 3, "a builtin has the wrong type");
  ScalarSpan components = new_scalars(&im->fe, type->count, type->bits);
  for (unsigned axis = 0; axis < type->count; axis++)
    components.scalars[axis] = zext_or_trunc(&im->fe, type->bits, component(im, which, axis));
  return gt_sp_from_components(im, type, components);
}

const Object *gt_sp_load_builtin(Importer *im, const Type *type, uint32_t which) {
  for (uint32_t i = 0; i < im->builtins.count; i++)
    if (im->builtins.items[i].which == which && im->builtins.items[i].object->type == type)
      return im->builtins.items[i].object;
  gputd_block block = gt_sp_enter_prologue(im);
  LoadedBuiltin loaded = {which, compute_builtin(im, type, which)};
  gputd_set_block(im->fe.kernel, block);
  LIST_PUSH(&im->fe.arena, im->builtins, loaded);
  gt_fe_add_work(&im->fe, im->builtins.count);
  return loaded.object;
}
