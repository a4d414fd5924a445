/* Sends each instruction to what translates it. */
#include "front/spirv/arithmetic/arithmetic.h"
#include "front/spirv/memory/memory.h"

#include <spirv/unified1/AMD_gcn_shader.h>

gputd_intrinsic gt_sp_find_intrinsic(const Importer *im, const char *name) {
  gputd_intrinsic intrinsic = gputd_find_intrinsic(name);
  return gputd_has_intrinsic(im->fe.kernel, intrinsic) ? intrinsic : 0;
}

void gt_sp_intrinsic(Importer *im, const char *name, unsigned num_operands, const Scalar *operands,
                     unsigned num_results, Scalar *results) {
  enum { MOST_VALUES = 48 };
  gputd_value in[MOST_VALUES], out[MOST_VALUES];
  assert(num_operands <= MOST_VALUES && num_results <= MOST_VALUES);
  gputd_intrinsic intrinsic = gt_sp_find_intrinsic(im, name);
  if (!intrinsic)
    UNSUPPORTED(im, "it needs '%s', which gputd does not have for %s", name,
                gputd_subtarget_name(im->st));
  for (unsigned i = 0; i < num_operands; i++)
    in[i] = (gputd_value)operands[i];
  gputd_build_intrinsic(im->fe.kernel, intrinsic, num_operands, in, num_results, out);
  gt_fe_check_module(&im->fe);
  for (unsigned i = 0; i < num_results; i++)
    results[i] = out[i];
}

/* Small instructions */

static const Object *nothing(Importer *im) {
  (void)im;
  return NULL;
}

static const Object *follow_line(Importer *im) {
  gt_sp_follow_line(im);
  return NULL;
}

static const Object *undefined(Importer *im) {
  return gt_sp_filled(im, result_type(im), false);
}

static const Object *copy_object(Importer *im) {
  return object_at(im, 3);
}

static const Object *call(Importer *im) {
  return gt_sp_call(im, id_at(im, 3), 4);
}

static const Object *load(Importer *im) {
  Pointer pointer = gt_sp_pointer_at(im, 3);
  gt_sp_apply_memory_operands(im, &pointer, 4);
  return gt_sp_load(im, &pointer);
}

static const Object *store(Importer *im) {
  Pointer pointer = gt_sp_pointer_at(im, 1);
  gt_sp_apply_memory_operands(im, &pointer, 3);
  gt_sp_store(im, &pointer, object_at(im, 2));
  return NULL;
}

/* One set of memory operands is for both pointers. */
static const Object *copy_memory(Importer *im) {
  Pointer target = gt_sp_pointer_at(im, 1), source = gt_sp_pointer_at(im, 2);
  uint32_t second = gt_sp_apply_memory_operands(im, &target, 3);
  gt_sp_apply_memory_operands(im, &source, has_word(im, second) ? second : 3);
  gt_sp_store(im, &target, gt_sp_load(im, &source));
  return NULL;
}

static const Object *extract_dynamic(Importer *im) {
  const Object *vector = object_at(im, 3);
  return gt_sp_get_part(im, vector, scalar_at(im, 4));
}

static const Object *insert_dynamic(Importer *im) {
  const Object *vector = object_at(im, 3), *component = data_at(im, 4);
  return gt_sp_set_part(im, vector, scalar_at(im, 5), component);
}

static const Object *replicate(Importer *im) {
  const Type *type = result_type(im);
  return gt_sp_replicate(im, type, data_at(im, 3));
}

static const Object *cooperative_length(Importer *im) {
  return scalar_result(im, imm(&im->fe, 32, type_at(im, 3)->length));
}

/* Chips that lack the scalar unit's clocks ask for the time by a message. */
static const Object *read_time(Importer *im, const char *name) {
  enum { GET_REALTIME = 131 };
  Scalar halves[2], message = imm(&im->fe, 32, GET_REALTIME);
  bool is_direct = gt_sp_find_intrinsic(im, name);
  gt_sp_intrinsic(im, is_direct ? name : "s.sendmsg.rtn.i64", !is_direct, &message, 2, halves);
  const Type *type = result_type(im);
  expect(im, is_numeric(type), "its type cannot hold a time");
  ScalarSpan time = new_scalars(&im->fe, type->count, type->bits);
  gt_fe_repack(&im->fe, (ScalarSpan){halves, 2, 32}, time);
  return result_of_components(im, time);
}

static const Object *read_clock(Importer *im) {
  return read_time(im, gt_sp_number_at(im, 3) == SpvScopeSubgroup ? "s.memtime" : "s.memrealtime");
}

static const Object *gcn_instruction(Importer *im) {
  uint32_t which = word_at(im, 4);
  if (which == AMD_gcn_shaderTimeAMD)
    return read_time(im, "s.memtime");
  expect(im, which == AMD_gcn_shaderCubeFaceIndexAMD || which == AMD_gcn_shaderCubeFaceCoordAMD,
         "its set has no instruction %u", which);
  return gt_sp_cube_face(im, which == AMD_gcn_shaderCubeFaceCoordAMD);
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static const Object *extended_instruction(Importer *im) {
  Instruction import = definition_of(im->shader, id_at(im, 3));
  const char *set =
      import && opcode_of(import) == SpvOpExtInstImport ? gt_sp_string(import, 2) : NULL;
  expect(im, set, "%%%u is not a set of instructions", im->inst[3]);
  if (strcmp(set, "GLSL.std.450") == 0)
    return gt_sp_glsl(im);
  if (strcmp(set, "SPV_AMD_shader_trinary_minmax") == 0)
    return gt_sp_trinary(im);
  if (strcmp(set, "SPV_AMD_shader_ballot") == 0)
    return gt_sp_amd_ballot(im);
  if (strcmp(set, "SPV_AMD_gcn_shader") == 0)
    return gcn_instruction(im);
  if (starts_with(set, "NonSemantic.Shader.DebugInfo."))
    gt_sp_follow_debug_info(im);
  else if (!starts_with(set, "NonSemantic.") && !strstr(set, "DebugInfo"))
    UNSUPPORTED(im, "the instructions of '%.60s' are not supported", set);
  return NULL;
}

/* The table */

typedef struct Translator {
  uint16_t first, last;
  const Object *(*translate)(Importer *im);
} Translator;

/* clang-format off */
#define ONE(name, function) {SpvOp##name, SpvOp##name, function}
#define RANGE(first, last, function) {SpvOp##first, SpvOp##last, function}
#define NEWER(name, function) {NewOp##name, NewOp##name, function}

/* In the order of the opcodes. The operations on each component have a table of their own. */
static const Translator translators[] = {
    ONE(Nop, nothing),
    ONE(Undef, undefined),
    ONE(Line, follow_line),
    ONE(ExtInst, extended_instruction),
    ONE(FunctionCall, call),
    ONE(Variable, gt_sp_make_variable),
    ONE(ImageTexelPointer, gt_sp_texel_pointer),
    ONE(Load, load),
    ONE(Store, store),
    ONE(CopyMemory, copy_memory),
    RANGE(AccessChain, PtrAccessChain, gt_sp_access_chain),
    ONE(ArrayLength, gt_sp_array_length),
    ONE(InBoundsPtrAccessChain, gt_sp_access_chain),
    ONE(VectorExtractDynamic, extract_dynamic),
    ONE(VectorInsertDynamic, insert_dynamic),
    ONE(VectorShuffle, gt_sp_shuffle),
    ONE(CompositeConstruct, gt_sp_construct),
    ONE(CompositeExtract, gt_sp_extract),
    ONE(CompositeInsert, gt_sp_insert),
    ONE(CopyObject, copy_object),
    ONE(Transpose, gt_sp_linear_algebra),
    ONE(SampledImage, gt_sp_sampled_image),
    RANGE(ImageSampleImplicitLod, ImageSampleProjDrefExplicitLod, gt_sp_sample),
    ONE(ImageFetch, gt_sp_read_image),
    RANGE(ImageGather, ImageDrefGather, gt_sp_sample),
    ONE(ImageRead, gt_sp_read_image),
    ONE(ImageWrite, gt_sp_write_image),
    ONE(Image, copy_object),
    RANGE(ImageQuerySizeLod, ImageQuerySamples, gt_sp_query_image),
    RANGE(ConvertFToU, QuantizeToF16, gt_sp_convert),
    ONE(ConvertPtrToU, gt_sp_bit_cast),
    ONE(ConvertUToPtr, gt_sp_bit_cast),
    ONE(Bitcast, gt_sp_bit_cast),
    RANGE(VectorTimesMatrix, Dot, gt_sp_linear_algebra),
    RANGE(IAddCarry, SMulExtended, gt_sp_extended),
    ONE(Select, gt_sp_select),
    RANGE(BitFieldInsert, BitFieldUExtract, gt_sp_bit_field),
    RANGE(DPdx, FwidthCoarse, gt_sp_derivative),
    RANGE(ControlBarrier, MemoryBarrier, gt_sp_barrier),
    RANGE(AtomicLoad, AtomicXor, gt_sp_atomic),
    RANGE(GroupAll, GroupSMax, gt_sp_subgroup_operation),
    ONE(NoLine, follow_line),
    RANGE(GroupNonUniformElect, GroupNonUniformQuadSwap, gt_sp_subgroup_operation),
    ONE(CopyLogical, gt_sp_copy_logical),
    RANGE(PtrEqual, PtrDiff, gt_sp_compare_pointers),
    RANGE(SubgroupBallotKHR, SubgroupFirstInvocationKHR, gt_sp_subgroup_operation),
    RANGE(SubgroupAllKHR, SubgroupReadInvocationKHR, gt_sp_subgroup_operation),
    NEWER(ExtInstWithForwardRefsKHR, extended_instruction),
    RANGE(SDot, SUDotAccSat, gt_sp_integer_dot),
    NEWER(CooperativeMatrixLoadKHR, gt_sp_load_cooperative),
    NEWER(CooperativeMatrixStoreKHR, gt_sp_store_cooperative),
    NEWER(CooperativeMatrixMulAddKHR, gt_sp_multiply_cooperative),
    NEWER(CooperativeMatrixLengthKHR, cooperative_length),
    NEWER(CompositeConstructReplicateEXT, replicate),
    RANGE(GroupIAddNonUniformAMD, GroupSMaxNonUniformAMD, gt_sp_subgroup_operation),
    ONE(ReadClockKHR, read_clock),
    NEWER(GroupNonUniformQuadAllKHR, gt_sp_subgroup_operation),
    NEWER(GroupNonUniformQuadAnyKHR, gt_sp_subgroup_operation),
    ONE(GroupNonUniformPartitionNV, gt_sp_subgroup_operation),
    RANGE(UCountLeadingZerosINTEL, UMul32x16INTEL, gt_sp_integer_function),
    RANGE(AtomicFMinEXT, AtomicFMaxEXT, gt_sp_atomic),
    ONE(AssumeTrueKHR, nothing),
    ONE(ExpectKHR, copy_object),
    ONE(AtomicFAddEXT, gt_sp_atomic)};
/* clang-format on */

const Object *gt_sp_translate(Importer *im) {
  const Object *result = gt_sp_arithmetic(im);
  if (result)
    return result;
  uint32_t opcode = opcode_of(im->inst);
  const Translator *row = translators;
  for (size_t count = COUNT_OF(translators); count > 1; count -= count / 2)
    row += row[count / 2].first <= opcode ? count / 2 : 0;
  if (opcode > row->last)
    UNSUPPORTED(im, "this instruction is not supported in a compute shader");
  return row->translate(im);
}
