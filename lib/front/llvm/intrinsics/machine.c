/* The amdgcn intrinsics whose operands need more than cutting into dwords, for the builder's
 * intrinsics: across lanes, on matrices, and on the wave. */
#include "front/llvm/intrinsics/dwords.h"
#include "td/amdgcn/operands.h"

static gputd_intrinsic namesake(const IntrinsicCall *call) {
  return gputd_find_intrinsic(call->intrinsic->name + strlen("amdgcn."));
}

/* Across lanes */

/* Applies a 32-bit intrinsic to each dword of the operands that have a bit in the variant. The
 * others are passed unchanged each time. */
static const FrontValue *each_dword(Importer *im, const IntrinsicCall *call) {
  enum { MAX_ARGUMENTS = 6 };
  unsigned count = LLVMGetNumArgOperands(call->inst);
  assert(count <= MAX_ARGUMENTS);
  ScalarSpan arguments[MAX_ARGUMENTS] = {operand_dwords(im, call, 0)};
  for (unsigned i = 1; i < count; i++)
    arguments[i] = operand_dwords(im, call, i);
  ScalarSpan results = new_scalars(&im->fe, arguments[0].count, 32);
  for (uint64_t dword = 0; dword < results.count; dword++) {
    Dwords operands = {.count = 0};
    for (unsigned i = 0; i < count; i++)
      operands.values[operands.count++] =
          (gputd_value)arguments[i].scalars[call->intrinsic->variant >> i & 1 ? dword : 0];
    results.scalars[dword] = gt_ll_build(im, call, namesake(call), &operands, 1).scalars[0];
  }
  return result_from(im, call, results);
}

/* In wave32 the instruction does nothing, and so would not even write its result. */
static const FrontValue *swap_halves(Importer *im, const IntrinsicCall *call) {
  bool is_idle = wave_size(&im->fe) == 32 && gputd_has_intrinsic(im->fe.kernel, namesake(call));
  return is_idle ? raw_operand(im, call->inst, 0) : each_dword(im, call);
}

static ScalarSpan ballot_of(Importer *im, const IntrinsicCall *call, Scalar condition) {
  Dwords operands = {{(gputd_value)zext_or_trunc(&im->fe, 32, condition)}, 1};
  return gt_ll_build(im, call, gputd_find_intrinsic("ballot"), &operands, wave_size(&im->fe) / 32);
}

/* A mask may be wider than the wave, but not narrower. */
static const FrontValue *whole_ballot(Importer *im, const IntrinsicCall *call, Scalar condition) {
  if (type_of(im, call->inst)->bits < wave_size(&im->fe))
    gt_ll_refuse_on_chip(im, call);
  return result_from(im, call, ballot_of(im, call, condition));
}

/* The narrow ballot of a constant is how Clang reads exec_lo, whatever the wave's size. */
static const FrontValue *ballot(Importer *im, const IntrinsicCall *call) {
  Scalar condition = scalar_operand(im, call->inst, 0);
  if (LLVMIsAConstantInt(LLVMGetOperand(call->inst, 0)))
    return result_from(im, call, ballot_of(im, call, condition));
  return whole_ballot(im, call, condition);
}

/* LLVM's verifier does not check the predicate. With a wrong one, llc's result is undefined. */
static const FrontValue *compare_lanes(Importer *im, const IntrinsicCall *call) {
  const FrontValue *a = operand(im, call->inst, 0), *b = operand(im, call->inst, 1);
  unsigned predicate = (unsigned)immediate_operand(call->inst, 2);
  bool is_icmp = a->type->kind == TYPE_INTEGER;
  if (is_icmp ? predicate < LLVMIntEQ || predicate > LLVMIntSLE : predicate > LLVMRealPredicateTrue)
    return gt_fe_filled(&im->fe, type_of(im, call->inst), false);
  Scalar holds = gt_ll_compare(&im->fe, a->type, predicate, a->scalars[0], b->scalars[0]);
  return whole_ballot(im, call, holds);
}

static const FrontValue *read_register(Importer *im, const IntrinsicCall *call) {
  unsigned length;
  const char *name = LLVMGetMDString(LLVMGetOperand(LLVMGetOperand(call->inst, 0), 0), &length);
  bool is_high = name && strcmp(name, "exec_hi") == 0;
  if (!is_high && (!name || (strcmp(name, "exec") != 0 && strcmp(name, "exec_lo") != 0)))
    gt_ll_refuse_call(im, call, "is supported only for exec, exec_lo and exec_hi");
  ScalarSpan mask = ballot_of(im, call, imm(&im->fe, 1, 1));
  unsigned first = is_high ? 1 : 0;
  return result_from(im, call, (ScalarSpan){mask.scalars + first, mask.count - first, 32});
}

/* The counter could be in GDS too. */
static const FrontValue *count_lanes(Importer *im, const IntrinsicCall *call) {
  if (operand(im, call->inst, 0)->type->space != GPUTD_SPACE_LOCAL)
    gt_ll_refuse_call(im, call, "is supported only for local memory");
  return gt_ll_import_as(im, call, namesake(call));
}

/* Matrices */

/* The inputs may be as short as their elements allow. */
static const FrontValue *scaled_mfma(Importer *im, const IntrinsicCall *call) {
  enum { INPUT_DWORDS = 8 };
  Dwords operands = {.count = 0};
  for (unsigned i = 0; i < 2; i++) {
    gt_ll_add_operands(im, call, &operands, i, i + 1);
    while (operands.count % INPUT_DWORDS)
      operands.values[operands.count++] = (gputd_value)gt_fe_undefined(&im->fe, 32);
  }
  gt_ll_add_operands(im, call, &operands, 2, LLVMGetNumArgOperands(call->inst));
  return result_from(
      im, call, gt_ll_build(im, call, namesake(call), &operands, type_of(im, call->inst)->count));
}

/* The wave */

static const FrontValue *hint(Importer *im, const IntrinsicCall *call) {
  return gputd_has_intrinsic(im->fe.kernel, namesake(call))
             ? gt_ll_import_as(im, call, namesake(call))
             : NULL;
}

static const FrontValue *read_wave_size(Importer *im, const IntrinsicCall *call) {
  if (has_feature(&im->fe, "family=intel"))
    gt_ll_refuse_call(im, call, "has no answer before the register allocator picks a SIMD width");
  return scalar_result(im, call, imm(&im->fe, 32, wave_size(&im->fe)));
}

static const FrontValue *trap(Importer *im, const IntrinsicCall *call) {
  Dwords operands = {{(gputd_value)imm(&im->fe, 32, call->intrinsic->variant)}, 1};
  gt_ll_build(im, call, gputd_find_intrinsic("s.trap"), &operands, 0);
  return NULL;
}

/* The operand's fields differ between generations, so IR made for another chip waits for all the
 * counters. A chip without s_waitcnt gets a fence, which waits for at least as much. */
static const FrontValue *wait_for_counters(Importer *im, const IntrinsicCall *call) {
  gputd_intrinsic intrinsic = gputd_find_intrinsic("s.waitcnt");
  if (!gputd_has_intrinsic(im->fe.kernel, intrinsic)) {
    gputd_build_fence(im->fe.kernel, GPUTD_FENCE_ACQUIRE_RELEASE, GPUTD_SCOPE_WORKGROUP);
    return NULL;
  }
  LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call->inst));
  const char *made_for = function_attribute(caller, "target-cpu");
  const char *processor = gputd_subtarget_processor(gputd_module_subtarget(im->fe.module));
  bool is_retargeted = made_for && strcmp(made_for, processor) != 0;
  uint16_t counts = is_retargeted ? 0 : (uint16_t)immediate_operand(call->inst, 0);
  gt_ll_build(im, call, intrinsic, &(Dwords){{(gputd_value)imm(&im->fe, 32, counts)}, 1}, 0);
  return NULL;
}

static const FrontValue *read_clock(Importer *im, const IntrinsicCall *call, const char *name) {
  Dwords none = {.count = 0};
  return result_from(im, call, gt_ll_build(im, call, gputd_find_intrinsic(name), &none, 2));
}

static const FrontValue *read_steady_clock(Importer *im, const IntrinsicCall *call) {
  enum { GET_REALTIME = 0x83 };
  gputd_intrinsic message = gputd_find_intrinsic("s.sendmsg.rtn.i64");
  if (!gputd_has_intrinsic(im->fe.kernel, message))
    return read_clock(im, call, "s.memrealtime");
  Dwords operands = {{(gputd_value)imm(&im->fe, 32, GET_REALTIME)}, 1};
  return result_from(im, call, gt_ll_build(im, call, message, &operands, 2));
}

/* If the upper half changes between two readings, the lower one passed 0 between them. */
static const FrontValue *read_cycles(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  enum { SHORT_COUNTER_BITS = 20 };
  Scalar halves[2] = {0, imm(fe, 32, 0)};
  if (has_feature(fe, "shader-cycles-hi-lo-registers")) {
    Scalar before = gt_ll_read_hardware_register(im, call, HWREG_CYCLES_HIGH, 32);
    Scalar low = gt_ll_read_hardware_register(im, call, HWREG_CYCLES, 32);
    halves[1] = gt_ll_read_hardware_register(im, call, HWREG_CYCLES_HIGH, 32);
    halves[0] = select_if(fe, binary(fe, GPUTD_OP_IEQ, before, halves[1]), low, imm(fe, 32, 0));
  } else if (has_feature(fe, "shader-cycles-register") && !has_feature(fe, "s-memtime-inst")) {
    halves[0] = gt_ll_read_hardware_register(im, call, HWREG_CYCLES, SHORT_COUNTER_BITS);
  } else {
    return read_clock(im, call, "s.memtime");
  }
  return result_from(im, call, (ScalarSpan){halves, 2, 32});
}

enum { FIRST = 1, SECOND = 2, THIRD = 4 };

const Intrinsic gt_ll_machine_intrinsics[] = {
    CUSTOM("amdgcn.readfirstlane", each_dword, FIRST),
    CUSTOM("amdgcn.readlane", each_dword, FIRST),
    CUSTOM("amdgcn.permlane16", each_dword, FIRST | SECOND),
    CUSTOM("amdgcn.permlanex16", each_dword, FIRST | SECOND),
    CUSTOM("amdgcn.permlane64", swap_halves, FIRST),
    CUSTOM("amdgcn.update.dpp", each_dword, FIRST | SECOND),
    CUSTOM("amdgcn.mov.dpp", each_dword, FIRST),
    CUSTOM("amdgcn.mov.dpp8", each_dword, FIRST),
    CUSTOM("amdgcn.writelane", each_dword, FIRST | THIRD),
    CUSTOM("amdgcn.wave.shuffle", each_dword, FIRST),
    CUSTOM("amdgcn.set.inactive", each_dword, FIRST | SECOND),
    CUSTOM("amdgcn.strict.wwm", each_dword, FIRST),
    CUSTOM("amdgcn.wwm", each_dword, FIRST),
    CUSTOM("amdgcn.strict.wqm", each_dword, FIRST),
    CUSTOM("amdgcn.wqm", each_dword, FIRST),
    CUSTOM("amdgcn.softwqm", each_dword, FIRST),
    CUSTOM("amdgcn.mfma.scale.f32.16x16x128.f8f6f4", scaled_mfma, 0),
    CUSTOM("amdgcn.mfma.scale.f32.32x32x64.f8f6f4", scaled_mfma, 0),
    CUSTOM("amdgcn.make.buffer.rsrc", gt_ll_make_descriptor, 0),
    CUSTOM("amdgcn.load.to.lds", gt_ll_load_to_lds, 0),
    CUSTOM("amdgcn.sched.barrier", hint, 0),
    CUSTOM("amdgcn.sched.group.barrier", hint, 0),
    CUSTOM("amdgcn.ds.append", count_lanes, 0),
    CUSTOM("amdgcn.ds.consume", count_lanes, 0),
    CUSTOM("amdgcn.ballot", ballot, 0),
    CUSTOM("amdgcn.icmp", compare_lanes, 0),
    CUSTOM("amdgcn.fcmp", compare_lanes, 0),
    CUSTOM("read_register", read_register, 0),
    CUSTOM("amdgcn.wavefrontsize", read_wave_size, 0),
    CUSTOM("amdgcn.s.waitcnt", wait_for_counters, 0),
    CUSTOM("trap", trap, TRAP_ABORT),
    CUSTOM("ubsantrap", trap, TRAP_ABORT),
    CUSTOM("debugtrap", trap, TRAP_DEBUG),
    CUSTOM("readcyclecounter", read_cycles, 0),
    CUSTOM("readsteadycounter", read_steady_clock, 0),
    {0}};
