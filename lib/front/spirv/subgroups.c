/* Operations across the lanes of a wave, which is the subgroup. */
#include "front/spirv/arithmetic/arithmetic.h"
#include "front/spirv/memory/memory.h"
#include "target/properties.h"

#include <spirv/unified1/AMD_shader_ballot.h>

void gt_sp_require_lanes(Importer *im) {
  if (!gt_sp_find_intrinsic(im, "ballot"))
    UNSUPPORTED(im, "the model of %s has no operations across lanes", gputd_subtarget_name(im->st));
}

static void meet_lanes(Importer *im) {
  gt_sp_require_lanes(im);
  gt_sp_stay_in_loop(im);
}

static Scalar dword_at(Importer *im, uint32_t index) {
  return zext_or_trunc(&im->fe, 32, scalar_at(im, index));
}

/* Votes */

static Scalar ballot(Importer *im, Scalar truth) {
  Scalar vote = zext_or_trunc(&im->fe, 32, truth), halves[2];
  gt_sp_intrinsic(im, "ballot", 1, &vote, wave_size(im) / 32, halves);
  return concatenate(&im->fe, (ScalarSpan){halves, wave_size(im) / 32, 32});
}

static Scalar mask_at(Importer *im, uint32_t index) {
  Scalar mask;
  gt_fe_repack(&im->fe, components_at(im, index), (ScalarSpan){&mask, 1, wave_size(im)});
  return mask;
}

/* `lanes` is a mask of those that count, or 0 for all. */
static Scalar vote(Importer *im, Scalar truth, bool needs_all, Scalar lanes) {
  Frontend *fe = &im->fe;
  Scalar mask = ballot(im, needs_all ? bit_not(fe, truth) : truth);
  mask = lanes ? binary(fe, GPUTD_OP_AND, mask, lanes) : mask;
  return binary_imm(fe, needs_all ? GPUTD_OP_IEQ : GPUTD_OP_INE, mask, 0);
}

static Scalar own_quad(Importer *im) {
  Frontend *fe = &im->fe;
  return binary(fe, GPUTD_OP_SHL, imm(fe, wave_size(im), 15),
                binary_imm(fe, GPUTD_OP_AND, gt_sp_lane(im), ~3));
}

static Scalar lowest_lane(Frontend *fe, Scalar mask) {
  return zext_or_trunc(fe, 32, flagged_op(fe, GPUTD_OP_CTTZ, GPUTD_NOT_ZERO, mask, 0, 0));
}

static Scalar has_lane(Frontend *fe, Scalar mask, Scalar lane) {
  return zext_or_trunc(fe, 1, binary(fe, GPUTD_OP_LSHR, mask, lane));
}

static Scalar count_below(Importer *im, Scalar mask) {
  Scalar halves[2], count = imm(&im->fe, 32, 0);
  gt_fe_repack(&im->fe, (ScalarSpan){&mask, 1, width_of(&im->fe, mask)},
               (ScalarSpan){halves, 2, 32});
  for (unsigned i = 0; i < wave_size(im) / 32; i++)
    count = call_intrinsic(im, i ? "mbcnt.hi" : "mbcnt.lo", 2, (Scalar[]){halves[i], count});
  return count;
}

static Scalar count_votes(Importer *im) {
  Frontend *fe = &im->fe;
  Scalar mask = mask_at(im, 5);
  if (word_at(im, 4) == SpvGroupOperationReduce)
    return zext_or_trunc(fe, 32, unary(fe, GPUTD_OP_CTPOP, mask));
  Scalar count = count_below(im, mask);
  if (im->inst[4] == SpvGroupOperationExclusiveScan)
    return count;
  return binary(fe, GPUTD_OP_IADD, count,
                zext_or_trunc(fe, 32, has_lane(fe, mask, gt_sp_lane(im))));
}

/* Moves */

/* Gives a lane another's dword. What `how` means is up to it. */
typedef Scalar Move(Importer *im, Scalar dword, Scalar how);

static Scalar from_first_lane(Importer *im, Scalar dword, Scalar how) {
  return how ? call_intrinsic(im, "readlane", 2, (Scalar[]){dword, how})
             : call_intrinsic(im, "readfirstlane", 1, &dword);
}

static Scalar from_lane(Importer *im, Scalar dword, Scalar lane) {
  uint64_t known;
  lane = binary_imm(&im->fe, GPUTD_OP_AND, lane, wave_size(im) - 1);
  return call_intrinsic(im, is_known(im, lane, &known) ? "readlane" : "wave.shuffle", 2,
                        (Scalar[]){dword, lane});
}

/* The lane is in the same 32 as this one. */
static Scalar from_near_lane(Importer *im, Scalar dword, Scalar lane) {
  if (!gt_sp_find_intrinsic(im, "ds.bpermute"))
    return from_lane(im, dword, lane);
  Scalar address = binary_imm(&im->fe, GPUTD_OP_SHL, lane, 2);
  return call_intrinsic(im, "ds.bpermute", 2, (Scalar[]){address, dword});
}

/* The constant has two bits for each lane of a quad, which name its source. */
static Scalar within_quad(Importer *im, Scalar dword, Scalar pattern) {
  enum { SWIZZLE_IN_QUADS = 0x8000 };
  Frontend *fe = &im->fe;
  Scalar all = imm(fe, 32, 15), lane = gt_sp_lane(im);
  if (gt_sp_find_intrinsic(im, "update.dpp"))
    return call_intrinsic(
        im, "update.dpp", 6,
        (Scalar[]){gt_fe_undefined(fe, 32), dword, pattern, all, all, imm(fe, 32, 1)});
  if (gt_sp_find_intrinsic(im, "ds.swizzle"))
    return call_intrinsic(
        im, "ds.swizzle", 2,
        (Scalar[]){dword, binary_imm(fe, GPUTD_OP_OR, pattern, SWIZZLE_IN_QUADS)});
  Scalar shift = binary_imm(fe, GPUTD_OP_SHL, binary_imm(fe, GPUTD_OP_AND, lane, 3), 1);
  Scalar source = binary_imm(fe, GPUTD_OP_AND, binary(fe, GPUTD_OP_LSHR, pattern, shift), 3);
  return from_near_lane(im, dword,
                        binary(fe, GPUTD_OP_OR, binary_imm(fe, GPUTD_OP_AND, lane, ~3), source));
}

enum { QUAD_IN_ORDER = 0xe4, QUAD_ALL_ONE = 0x55 };

/* Few masks reach the other half of a wave of 64, which is the slow case. */
static Scalar by_xor(Importer *im, Scalar dword, Scalar mask) {
  Frontend *fe = &im->fe;
  uint64_t known = 0;
  bool is_constant = is_known(im, mask, &known);
  if (is_constant && known < 4)
    return within_quad(im, dword, imm(fe, 32, (int64_t)(QUAD_IN_ORDER ^ known * QUAD_ALL_ONE)));
  Scalar lane = binary(fe, GPUTD_OP_XOR, gt_sp_lane(im), mask);
  if (wave_size(im) == 32 || !permutes_within_32_lanes(im->st) || (is_constant && known < 32))
    return from_near_lane(im, dword, lane);
  if (is_constant)
    return from_lane(im, dword, lane);
  Scalar is_far = vote(im, binary(fe, GPUTD_OP_ULT, imm(fe, 32, 31), mask), false, 0);
  gputd_variable result = gputd_add_variable(fe->kernel, 32);
  gputd_build_if(fe->kernel, (gputd_value)is_far);
  gputd_build_set(fe->kernel, result, (gputd_value)from_lane(im, dword, lane));
  gputd_build_else(fe->kernel);
  gputd_build_set(fe->kernel, result, (gputd_value)from_near_lane(im, dword, lane));
  gputd_build_end_if(fe->kernel);
  return checked(fe, gputd_build_get(fe->kernel, result));
}

static ScalarSpan move_components(Importer *im, Move *move, ScalarSpan in, Scalar how) {
  Frontend *fe = &im->fe;
  ScalarSpan dwords = new_scalars(fe, divide_up(in.count * in.bits, 32), 32);
  ScalarSpan out = new_scalars(fe, in.count, in.bits);
  gt_fe_repack(fe, in, dwords);
  for (uint64_t i = 0; i < dwords.count; i++)
    dwords.scalars[i] = move(im, dwords.scalars[i], how);
  gt_fe_repack(fe, dwords, out);
  return out;
}

/* What all lanes have need not move. */
static const Object *move_operand(Importer *im, Move *move, uint32_t index, Scalar how) {
  Frontend *fe = &im->fe;
  ScalarSpan in = components_at(im, index), out = new_scalars(fe, in.count, in.bits);
  if (move == from_first_lane)
    return result_of_components(im, move_components(im, move, in, how));
  Scalar stays = imm(fe, 1, 1);
  for (uint64_t i = 0; i < in.count; i++)
    stays = binary(fe, GPUTD_OP_AND, stays,
                   checked(fe, gputd_build_known_uniform(fe->kernel, (gputd_value)in.scalars[i])));
  Guard guard = gt_sp_begin_guard(im, bit_not(fe, stays));
  ScalarSpan moved = move_components(im, move, in, how);
  gt_sp_end_guard(im, guard, moved);
  for (uint64_t i = 0; i < in.count; i++)
    out.scalars[i] = select_if(fe, stays, in.scalars[i], moved.scalars[i]);
  return result_of_components(im, out);
}

static Scalar lane_after(Importer *im, gputd_op op) {
  Scalar lane = gt_sp_lane(im);
  return binary(&im->fe, op, lane, dword_at(im, 5));
}

/* Each cluster keeps its own lanes. */
static Scalar lane_within(Importer *im, Scalar lane, uint64_t cluster_size) {
  Frontend *fe = &im->fe;
  Scalar first = binary_imm(fe, GPUTD_OP_AND, gt_sp_lane(im), (int64_t)(0 - cluster_size));
  return binary(fe, GPUTD_OP_OR, first,
                binary_imm(fe, GPUTD_OP_AND, lane, (int64_t)(cluster_size - 1)));
}

static const Object *rotate(Importer *im) {
  uint64_t size = has_word(im, 6) ? gt_sp_number_at(im, 6) : wave_size(im);
  Scalar lane = lane_within(im, lane_after(im, GPUTD_OP_IADD), size);
  return move_operand(im, size <= 32 ? from_near_lane : from_lane, 4, lane);
}

static const Object *broadcast_in_quad(Importer *im) {
  uint64_t known;
  Scalar index = dword_at(im, 5);
  if (is_known(im, index, &known))
    return move_operand(im, within_quad, 4, imm(&im->fe, 32, (int64_t)(known % 4) * QUAD_ALL_ONE));
  return move_operand(im, from_near_lane, 4, lane_within(im, index, 4));
}

/* Comparing lanes */

/* Whether the operand equals that of a lane, or of the first active one if `lane` is 0. */
static Scalar equals_lane(Importer *im, uint32_t index, Scalar lane) {
  Frontend *fe = &im->fe;
  gputd_op equal = object_at(im, index)->type->is_float ? GPUTD_OP_FOEQ : GPUTD_OP_IEQ;
  ScalarSpan own = components_at(im, index),
             other = move_components(im, from_first_lane, own, lane);
  Scalar all = imm(fe, 1, 1);
  for (uint64_t i = 0; i < own.count; i++)
    all = binary(fe, GPUTD_OP_AND, all, binary(fe, equal, own.scalars[i], other.scalars[i]));
  return all;
}

/* All lanes go through the active ones together, each gathering a total of its own. */
typedef struct LaneLoop {
  DoLoop loop;
  Scalar left, lane, total;
} LaneLoop;

static LaneLoop begin_lanes(Importer *im, Scalar initial) {
  Frontend *fe = &im->fe;
  Scalar active = ballot(im, imm(fe, 1, 1));
  LaneLoop lanes = {.loop = gt_fe_begin_loop(fe)};
  lanes.left = gt_fe_loop_variable(fe, &lanes.loop, active);
  lanes.total = gt_fe_loop_variable(fe, &lanes.loop, initial);
  lanes.lane = lowest_lane(fe, lanes.left);
  return lanes;
}

static Scalar end_lanes(Frontend *fe, LaneLoop *lanes, Scalar counts, Scalar next) {
  Scalar total = select_if(fe, counts, next, lanes->total);
  Scalar left =
      binary(fe, GPUTD_OP_AND, lanes->left, binary_imm(fe, GPUTD_OP_IADD, lanes->left, -1));
  gt_fe_end_loop(fe, &lanes->loop, binary_imm(fe, GPUTD_OP_INE, left, 0));
  gt_fe_add_incoming(fe, lanes->left, lanes->loop.latch, left);
  gt_fe_add_incoming(fe, lanes->total, lanes->loop.latch, total);
  return total;
}

/* A lane is among its own equals, even with a NaN. */
static Scalar find_equal_lanes(Importer *im) {
  Frontend *fe = &im->fe;
  Scalar one = imm(fe, wave_size(im), 1);
  LaneLoop lanes = begin_lanes(im, binary(fe, GPUTD_OP_SHL, one, gt_sp_lane(im)));
  Scalar next = binary(fe, GPUTD_OP_OR, lanes.total, binary(fe, GPUTD_OP_SHL, one, lanes.lane));
  return end_lanes(fe, &lanes, equals_lane(im, 3, lanes.lane), next);
}

/* Arithmetic */

static gputd_op combining_op(uint32_t opcode) {
#define OP(name) GPUTD_OP_##name
  static const uint8_t core[] = {OP(IADD), OP(FADD), OP(IMUL), OP(FMUL), OP(SMIN), OP(UMIN),
                                 OP(FMIN), OP(SMAX), OP(UMAX), OP(FMAX), OP(AND),  OP(OR),
                                 OP(XOR),  OP(AND),  OP(OR),   OP(XOR)};
  static const uint8_t older[] = {OP(IADD), OP(FADD), OP(FMIN), OP(UMIN),
                                  OP(SMIN), OP(FMAX), OP(UMAX), OP(SMAX)};
#undef OP
  if (opcode >= SpvOpGroupIAddNonUniformAMD)
    return older[opcode - SpvOpGroupIAddNonUniformAMD];
  return opcode <= SpvOpGroupSMax ? older[opcode - SpvOpGroupIAdd]
                                  : core[opcode - SpvOpGroupNonUniformIAdd];
}

/* With no other lanes in its cluster, an exclusive scan gives the identity. */
static Scalar scan_partition(Importer *im, gputd_scan scan, gputd_op op, Scalar value) {
  Frontend *fe = &im->fe;
  Scalar mask = mask_at(im, 6);
  if (scan != GPUTD_SCAN_TOTAL)
    mask = binary(fe, GPUTD_OP_AND, mask, gt_sp_lanes_below(im, scan == GPUTD_SCAN_INCLUSIVE));
  LaneLoop lanes = begin_lanes(im, checked(fe, gputd_build_scan(fe->kernel, GPUTD_SCAN_EXCLUSIVE,
                                                                op, 1, (gputd_value)value)));
  ScalarSpan own = {&value, 1, width_of(fe, value)};
  Scalar next =
      binary(fe, op, lanes.total, *move_components(im, from_first_lane, own, lanes.lane).scalars);
  return end_lanes(fe, &lanes, has_lane(fe, mask, lanes.lane), next);
}

static Scalar scan_component(Importer *im, gputd_op op, Scalar value) {
  uint32_t operation = word_at(im, 4);
  if (operation >= SpvGroupOperationPartitionedReduceNV &&
      operation <= SpvGroupOperationPartitionedExclusiveScanNV)
    return scan_partition(im, GPUTD_SCAN_TOTAL + (operation - SpvGroupOperationPartitionedReduceNV),
                          op, value);
  expect(im, operation <= SpvGroupOperationClusteredReduce, "%u is no group operation", operation);
  bool is_clustered = operation == SpvGroupOperationClusteredReduce;
  unsigned size = is_clustered ? (unsigned)gt_sp_number_at(im, 6) : 0;
  gputd_scan scan = GPUTD_SCAN_TOTAL + (is_clustered ? 0 : operation);
  return checked(&im->fe, gputd_build_scan(im->fe.kernel, scan, op, size, (gputd_value)value));
}

static const Object *scan(Importer *im) {
  Frontend *fe = &im->fe;
  gputd_op op = combining_op(opcode_of(im->inst));
  ScalarSpan in = components_at(im, 5), out = new_scalars(fe, in.count, in.bits);
  gt_fe_add_work(fe, 16 * in.count);
  for (uint64_t i = 0; i < in.count; i++) {
    Scalar value = zext_or_trunc(fe, in.bits == 1 ? 32 : in.bits, in.scalars[i]);
    out.scalars[i] = zext_or_trunc(fe, in.bits, scan_component(im, op, value));
  }
  return result_of_components(im, out);
}

/* Instructions */

/* 0 for an instruction whose result is no single number or truth. `value` is the word of the first
 * operand after any scope. */
static Scalar ask_lanes(Importer *im, uint32_t opcode, uint32_t value) {
  Frontend *fe = &im->fe;
  switch (opcode) {
  case SpvOpGroupNonUniformElect:
    return binary(fe, GPUTD_OP_IEQ, lowest_lane(fe, ballot(im, imm(fe, 1, 1))), gt_sp_lane(im));
  case SpvOpGroupAll:
  case SpvOpGroupNonUniformAll:
  case SpvOpSubgroupAllKHR:
    return vote(im, scalar_at(im, value), true, 0);
  case SpvOpGroupAny:
  case SpvOpGroupNonUniformAny:
  case SpvOpSubgroupAnyKHR:
    return vote(im, scalar_at(im, value), false, 0);
  case NewOpGroupNonUniformQuadAllKHR:
  case NewOpGroupNonUniformQuadAnyKHR:
    return vote(im, scalar_at(im, 3), opcode == NewOpGroupNonUniformQuadAllKHR, own_quad(im));
  case SpvOpGroupNonUniformAllEqual:
  case SpvOpSubgroupAllEqualKHR:
    return vote(im, equals_lane(im, value, 0), true, 0);
  case SpvOpGroupNonUniformInverseBallot:
    return has_lane(fe, mask_at(im, value), gt_sp_lane(im));
  case SpvOpGroupNonUniformBallotBitExtract:
    return has_lane(fe, mask_at(im, value), dword_at(im, value + 1));
  case SpvOpGroupNonUniformBallotBitCount:
    return count_votes(im);
  case SpvOpGroupNonUniformBallotFindLSB:
    return lowest_lane(fe, mask_at(im, value));
  case SpvOpGroupNonUniformBallotFindMSB:
    return apply(&(Math){im, fe, 0}, gt_sp_find_msb, mask_at(im, value));
  default:
    return 0;
  }
}

static const Object *move_or_scan(Importer *im, uint32_t opcode, uint32_t value) {
  switch (opcode) {
  case SpvOpGroupNonUniformBallot:
  case SpvOpSubgroupBallotKHR:
    return gt_sp_ballot_object(im, result_type(im), ballot(im, scalar_at(im, value)));
  case SpvOpGroupNonUniformPartitionNV:
    return gt_sp_ballot_object(im, result_type(im), find_equal_lanes(im));
  case SpvOpGroupNonUniformBroadcastFirst:
  case SpvOpSubgroupFirstInvocationKHR:
    return move_operand(im, from_first_lane, value, 0);
  case SpvOpGroupBroadcast:
  case SpvOpGroupNonUniformBroadcast:
  case SpvOpSubgroupReadInvocationKHR:
    return move_operand(im, from_first_lane, value, dword_at(im, value + 1));
  case SpvOpGroupNonUniformShuffle:
    return move_operand(im, from_lane, value, dword_at(im, value + 1));
  case SpvOpGroupNonUniformShuffleXor:
    return move_operand(im, by_xor, value, dword_at(im, value + 1));
  case SpvOpGroupNonUniformShuffleUp:
    return move_operand(im, from_lane, value, lane_after(im, GPUTD_OP_ISUB));
  case SpvOpGroupNonUniformShuffleDown:
    return move_operand(im, from_lane, value, lane_after(im, GPUTD_OP_IADD));
  case SpvOpGroupNonUniformRotateKHR:
    return rotate(im);
  case SpvOpGroupNonUniformQuadBroadcast:
    return broadcast_in_quad(im);
  case SpvOpGroupNonUniformQuadSwap:
    return move_operand(im, by_xor, value,
                        imm(&im->fe, 32, (int64_t)(gt_sp_number_at(im, 5) % 3) + 1));
  default:
    return scan(im);
  }
}

const Object *gt_sp_subgroup_operation(Importer *im) {
  uint32_t opcode = opcode_of(im->inst);
  bool has_scope = opcode <= SpvOpGroupNonUniformQuadSwap ||
                   opcode == SpvOpGroupNonUniformRotateKHR ||
                   (opcode >= SpvOpGroupIAddNonUniformAMD && opcode <= SpvOpGroupSMaxNonUniformAMD);
  if (has_scope && gt_sp_number_at(im, 3) != SpvScopeSubgroup)
    UNSUPPORTED(im, "its scope must be the subgroup");
  meet_lanes(im);
  uint32_t value = has_scope ? 4 : 3;
  Scalar answer = ask_lanes(im, opcode, value);
  if (!answer)
    return move_or_scan(im, opcode, value);
  return scalar_result(im, zext_or_trunc(&im->fe, MAX(result_type(im)->bits, 1), answer));
}

/* Derivatives */

/* The difference along one axis, 1 for x or 2 for y, within each lane's row or column; or the same
 * for the whole quad. */
static ScalarSpan difference(Importer *im, ScalarSpan in, unsigned axis, bool is_coarse) {
  Frontend *fe = &im->fe;
  unsigned before = is_coarse ? 0 : QUAD_IN_ORDER & ~(axis * QUAD_ALL_ONE);
  ScalarSpan first = move_components(im, within_quad, in, imm(fe, 32, before));
  ScalarSpan second =
      move_components(im, within_quad, in, imm(fe, 32, before | axis * QUAD_ALL_ONE));
  return gt_sp_elementwise(&(Math){im, fe, 0}, GPUTD_OP_FSUB, second, first, (ScalarSpan){0});
}

/* The opcodes go by x, y and width; plain, fine and coarse. */
const Object *gt_sp_derivative(Importer *im) {
  uint32_t number = opcode_of(im->inst) - SpvOpDPdx;
  bool is_coarse = number / 3 != 1;
  meet_lanes(im);
  ScalarSpan in = components_at(im, 3), none = {0};
  if (number % 3 < 2)
    return result_of_components(im, difference(im, in, number % 3 + 1, is_coarse));
  Math m = {im, &im->fe, 0};
  ScalarSpan across =
      gt_sp_elementwise(&m, GPUTD_OP_FABS, difference(im, in, 1, is_coarse), none, none);
  ScalarSpan down =
      gt_sp_elementwise(&m, GPUTD_OP_FABS, difference(im, in, 2, is_coarse), none, none);
  return result_of_components(im, gt_sp_elementwise(&m, GPUTD_OP_FADD, across, down, none));
}

/* AMD's extension */

static Scalar swizzle(Importer *im, Scalar dword, Scalar pattern) {
  return call_intrinsic(im, "ds.swizzle", 2, (Scalar[]){dword, pattern});
}

/* The constant components of a vector, as fields of one number. */
static Scalar pattern_at(Importer *im, uint32_t index, unsigned count, unsigned bits) {
  ScalarSpan fields = exact_components_at(im, index, count);
  uint64_t pattern = 0, field = 0;
  for (unsigned i = 0; i < count; i++) {
    expect(im, is_known(im, fields.scalars[i], &field), "its pattern is not constant");
    pattern |= (field & low_mask(bits)) << i * bits;
  }
  return imm(&im->fe, 32, (int64_t)pattern);
}

const Object *gt_sp_amd_ballot(Importer *im) {
  Frontend *fe = &im->fe;
  meet_lanes(im);
  switch (word_at(im, 4)) {
  case AMD_shader_ballotSwizzleInvocationsAMD:
    return move_operand(im, within_quad, 5, pattern_at(im, 6, 4, 2));
  case AMD_shader_ballotSwizzleInvocationsMaskedAMD:
    return move_operand(im, swizzle, 5, pattern_at(im, 6, 3, 5));
  case AMD_shader_ballotWriteInvocationAMD: {
    ScalarSpan kept = components_at(im, 5), written = exact_components_at(im, 6, kept.count);
    Scalar is_written = binary(fe, GPUTD_OP_IEQ, gt_sp_lane(im), dword_at(im, 7));
    return result_of_components(im, gt_sp_elementwise(&(Math){im, fe, 0}, GPUTD_OP_SELECT,
                                                      gt_sp_splat(fe, is_written, kept.count),
                                                      written, kept));
  }
  case AMD_shader_ballotMbcntAMD:
    return scalar_result(im, count_below(im, scalar_at(im, 5)));
  default:
    INVALID(im, "its set has no instruction %u", im->inst[4]);
  }
}
