/* Atomic operations and fences. What the chip lacks becomes a compare-exchange loop. */
#include "front/llvm/importer.h"
#include "target/properties.h"

enum { LOCAL_ADDRESS_SPACE = 3, PRIVATE_ADDRESS_SPACE = 5 };

/* A scope that orders one address space only is treated as ordering all. */
static const struct {
  const char *name;
  gputd_scope scope;
} sync_scopes[NUM_SYNC_SCOPES] = {{"", GPUTD_SCOPE_SYSTEM},
                                  {"one-as", GPUTD_SCOPE_SYSTEM},
                                  {"agent", GPUTD_SCOPE_DEVICE},
                                  {"agent-one-as", GPUTD_SCOPE_DEVICE},
                                  {"cluster", GPUTD_SCOPE_DEVICE},
                                  {"cluster-one-as", GPUTD_SCOPE_DEVICE},
                                  {"workgroup", GPUTD_SCOPE_WORKGROUP},
                                  {"workgroup-one-as", GPUTD_SCOPE_WORKGROUP},
                                  {"wavefront", GPUTD_SCOPE_WAVE},
                                  {"wavefront-one-as", GPUTD_SCOPE_WAVE},
                                  {"singlethread", GPUTD_SCOPE_WAVE},
                                  {"singlethread-one-as", GPUTD_SCOPE_WAVE},
                                  {"block", GPUTD_SCOPE_WORKGROUP}, /* nvptx's */
                                  {"device", GPUTD_SCOPE_DEVICE}};

static gputd_scope named_scope(Importer *im, LLVMValueRef inst) {
  unsigned id = LLVMGetAtomicSyncScopeID(inst);
  for (unsigned i = 0; i < NUM_SYNC_SCOPES; i++) {
    const char *name = sync_scopes[i].name;
    if (!im->sync_scopes[i])
      im->sync_scopes[i] = 1 + LLVMGetSyncScopeID(im->context, name, strlen(name));
    if (im->sync_scopes[i] == 1 + id)
      return sync_scopes[i].scope;
  }
  REFUSE(&im->fe, "an atomic operation has a syncscope that amdgcn does not know");
}

/* An unordered access only must not tear, and nothing outside the workgroup sees its LDS. */
static gputd_scope scope_of(Importer *im, LLVMValueRef inst) {
  gputd_scope scope = named_scope(im, inst);
  LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
  if (opcode == LLVMFence)
    return scope;
  if (opcode != LLVMAtomicCmpXchg && LLVMGetOrdering(inst) == LLVMAtomicOrderingUnordered)
    return GPUTD_SCOPE_WAVE;
  LLVMTypeRef pointer = LLVMTypeOf(LLVMGetOperand(inst, opcode == LLVMStore ? 1 : 0));
  bool is_local = LLVMGetPointerAddressSpace(pointer) == LOCAL_ADDRESS_SPACE;
  return is_local && scope != GPUTD_SCOPE_WAVE ? GPUTD_SCOPE_WORKGROUP : scope;
}

/* Of the operations on another device's fine-grained memory, PCIe carries only exchanges and
 * additions. Some chips do the rest in their own cache, unless the scope is the system. */
static bool may_cross_pcie(const Importer *im, LLVMValueRef inst, gputd_scope scope) {
  if (gputd_module_subtarget(im->fe.module)->family != FAMILY_AMDGCN ||
      LLVMGetMetadata(inst, im->kinds.no_remote_memory) ||
      LLVMGetMetadata(inst, im->kinds.no_fine_grained_memory))
    return false;
  return scope == GPUTD_SCOPE_SYSTEM ||
         !gt_has_feature(gputd_module_subtarget(im->fe.module),
                         FEATURE_AGENT_SCOPE_FINE_GRAINED_REMOTE_MEMORY_ATOMICS);
}

/* Each atomicrmw as the builder's own, or else as the operation that gives the new contents. */
static const struct {
  gputd_atomic atomic;
  gputd_op op;
} modifications[] = {[LLVMAtomicRMWBinOpXchg] = {GPUTD_ATOMIC_EXCHANGE, 0},
                     [LLVMAtomicRMWBinOpAdd] = {GPUTD_ATOMIC_ADD, GPUTD_OP_IADD},
                     [LLVMAtomicRMWBinOpSub] = {GPUTD_ATOMIC_SUB, GPUTD_OP_ISUB},
                     [LLVMAtomicRMWBinOpAnd] = {GPUTD_ATOMIC_AND, GPUTD_OP_AND},
                     [LLVMAtomicRMWBinOpOr] = {GPUTD_ATOMIC_OR, GPUTD_OP_OR},
                     [LLVMAtomicRMWBinOpXor] = {GPUTD_ATOMIC_XOR, GPUTD_OP_XOR},
                     [LLVMAtomicRMWBinOpMax] = {GPUTD_ATOMIC_SMAX, GPUTD_OP_SMAX},
                     [LLVMAtomicRMWBinOpMin] = {GPUTD_ATOMIC_SMIN, GPUTD_OP_SMIN},
                     [LLVMAtomicRMWBinOpUMax] = {GPUTD_ATOMIC_UMAX, GPUTD_OP_UMAX},
                     [LLVMAtomicRMWBinOpUMin] = {GPUTD_ATOMIC_UMIN, GPUTD_OP_UMIN},
                     [LLVMAtomicRMWBinOpUIncWrap] = {GPUTD_ATOMIC_INC_WRAP, 0},
                     [LLVMAtomicRMWBinOpUDecWrap] = {GPUTD_ATOMIC_DEC_WRAP, 0},
                     [LLVMAtomicRMWBinOpUSubSat] = {0, GPUTD_OP_USUB_SAT},
                     [LLVMAtomicRMWBinOpFAdd] = {GPUTD_ATOMIC_FADD, GPUTD_OP_FADD},
                     [LLVMAtomicRMWBinOpFMax] = {GPUTD_ATOMIC_FMAX, GPUTD_OP_FMAX},
                     [LLVMAtomicRMWBinOpFMin] = {GPUTD_ATOMIC_FMIN, GPUTD_OP_FMIN},
                     [LLVMAtomicRMWBinOpFMaximum] = {0, GPUTD_OP_FMAXIMUM},
                     [LLVMAtomicRMWBinOpFMinimum] = {0, GPUTD_OP_FMINIMUM}};

typedef struct AtomicAccess {
  LLVMValueRef inst;
  gputd_atomic access; /* GPUTD_ATOMIC_LOAD or GPUTD_ATOMIC_STORE; 0 if it does both. */
  MemoryRef ref;
  gputd_scope scope;
  const FrontType *type; /* Of the value in memory. */
  unsigned bits;         /* Of all its elements together. */
  LLVMAtomicRMWBinOp change;
  Scalar value, expected; /* A compare-exchange is an exchange with `expected`. */
  bool may_cross_pcie;
  gputd_atomic native; /* The chip's own float instruction, if that is right for it; else 0. */
} AtomicAccess;

static Scalar build(Frontend *fe, const AtomicAccess *a, gputd_atomic atomic) {
  if (a->ref.descriptor)
    return gt_fe_buffer_atomic(fe, atomic, a->ref, a->bits, a->value, a->expected);
  gputd_space space = a->ref.space == GPUTD_SPACE_CONSTANT ? GPUTD_SPACE_GLOBAL : a->ref.space;
  gputd_set_alias_class(fe->kernel, a->ref.alias_class);
  gputd_value old =
      gputd_build_atomic(fe->kernel, atomic, space, a->scope, a->bits, (gputd_value)a->ref.address,
                         (gputd_value)a->value, (gputd_value)a->expected);
  return checked(fe, old);
}

static Scalar updated_element(Frontend *fe, const AtomicAccess *a, Scalar old, Scalar value) {
  Scalar wraps;
  switch (a->change) {
  case LLVMAtomicRMWBinOpXchg:
    return value;
  case LLVMAtomicRMWBinOpNand:
    return bit_not(fe, binary(fe, GPUTD_OP_AND, old, value));
  case LLVMAtomicRMWBinOpUIncWrap:
    wraps = binary(fe, GPUTD_OP_ULE, value, old);
    return select_if(fe, wraps, imm_like(fe, old, 0), binary_imm(fe, GPUTD_OP_IADD, old, 1));
  case LLVMAtomicRMWBinOpUDecWrap:
    return binary(fe, GPUTD_OP_UMIN, binary_imm(fe, GPUTD_OP_IADD, old, -1), value);
  case LLVMAtomicRMWBinOpUSubCond:
    wraps = binary(fe, GPUTD_OP_ULT, old, value);
    return select_if(fe, wraps, old, binary(fe, GPUTD_OP_ISUB, old, value));
  default:
    old = promote(fe, a->type, old);
    value = promote(fe, a->type, value);
    return demote(fe, a->type, binary(fe, modifications[a->change].op, old, value));
  }
}

static FrontValue *unpacked(Frontend *fe, const AtomicAccess *a, Scalar whole) {
  return gt_fe_bit_cast(fe, a->type, (ScalarSpan){&whole, 1, a->bits});
}

static Scalar updated(Frontend *fe, const AtomicAccess *a, Scalar old) {
  if (a->expected)
    return select_if(fe, binary(fe, GPUTD_OP_IEQ, old, a->expected), a->value, old);
  FrontValue *result = unpacked(fe, a, old), *values = unpacked(fe, a, a->value);
  for (uint64_t i = 0; i < a->type->count; i++)
    result->scalars[i] = updated_element(fe, a, result->scalars[i], values->scalars[i]);
  return concatenate(fe, scalars_of(result));
}

/* A byte or a word is changed within the dword that holds it. */
static Scalar modify_in_loop(Frontend *fe, const AtomicAccess *a) {
  AtomicAccess word = {.ref = a->ref, .scope = a->scope, .bits = MAX(a->bits, 32)};
  Scalar shift = imm(fe, 32, 0);
  if (a->ref.alignment < 4) {
    shift = binary_imm(fe, GPUTD_OP_AND, zext_or_trunc(fe, 32, a->ref.address), 3);
    shift = binary_imm(fe, GPUTD_OP_SHL, shift, 3);
    word.ref.address = binary_imm(fe, GPUTD_OP_AND, a->ref.address, -4);
  }
  Scalar first = build(fe, &word, GPUTD_ATOMIC_LOAD);
  DoLoop loop = gt_fe_begin_loop(fe);
  word.expected = gt_fe_loop_variable(fe, &loop, first);
  Scalar old = zext_or_trunc(fe, a->bits, binary(fe, GPUTD_OP_LSHR, word.expected, shift));
  word.value = updated(fe, a, old);
  if (a->bits < word.bits) {
    Scalar flips = zext_or_trunc(fe, word.bits, binary(fe, GPUTD_OP_XOR, old, word.value));
    word.value = binary(fe, GPUTD_OP_XOR, word.expected, binary(fe, GPUTD_OP_SHL, flips, shift));
  }
  Scalar found = build(fe, &word, GPUTD_ATOMIC_COMPARE_EXCHANGE);
  gt_fe_end_loop(fe, &loop, binary(fe, GPUTD_OP_INE, found, word.expected));
  gt_fe_add_incoming(fe, word.expected, loop.latch, found);
  return zext_or_trunc(fe, a->bits, binary(fe, GPUTD_OP_LSHR, found, shift));
}

/* Nothing else can see private memory. */
static Scalar perform_privately(Frontend *fe, const AtomicAccess *a) {
  Scalar old;
  gt_fe_load_scalars(fe, a->ref, (ScalarSpan){&old, 1, a->bits});
  if (a->access == GPUTD_ATOMIC_LOAD)
    return old;
  Scalar fresh = updated(fe, a, old);
  gt_fe_store_scalars(fe, a->ref, (ScalarSpan){&fresh, 1, a->bits});
  return old;
}

static Scalar perform_atomically(Frontend *fe, const AtomicAccess *a) {
  if (a->access)
    return build(fe, a, a->access);
  if (a->native && gputd_has_atomic(fe->kernel, a->native, a->ref.space, a->bits))
    return build(fe, a, a->native);
  gputd_atomic atomic =
      a->expected ? GPUTD_ATOMIC_COMPARE_EXCHANGE : modifications[a->change].atomic;
  bool is_scalar = a->type->count == 1 || atomic == GPUTD_ATOMIC_EXCHANGE;
  bool is_float = atomic >= GPUTD_ATOMIC_FADD;
  bool is_safe = is_float ? !a->ref.descriptor
                          : !a->may_cross_pcie || atomic == GPUTD_ATOMIC_EXCHANGE ||
                                atomic == GPUTD_ATOMIC_ADD;
  if (atomic && is_scalar && is_safe && gputd_has_atomic(fe->kernel, atomic, a->ref.space, a->bits))
    return build(fe, a, atomic);
  return modify_in_loop(fe, a);
}

/* !noalias.addrspace lists the spaces that a pointer is not in, as ranges that may wrap. */
static bool may_be_private(Importer *im, LLVMValueRef inst) {
  static const char name[] = "noalias.addrspace";
  LLVMValueRef ranges =
      LLVMGetMetadata(inst, LLVMGetMDKindIDInContext(im->context, name, sizeof name - 1));
  for (unsigned i = 0; ranges && i + 1 < LLVMGetMDNodeNumOperands(ranges); i += 2) {
    uint32_t first = (uint32_t)immediate_operand(ranges, i);
    if (PRIVATE_ADDRESS_SPACE - first < (uint32_t)immediate_operand(ranges, i + 1) - first)
      return false;
  }
  return true;
}

static Scalar perform_by_aperture(Frontend *fe, const AtomicAccess *a) {
  gputd_block arms[] = {gputd_add_block(fe->kernel), gputd_add_block(fe->kernel)};
  gputd_block join = gputd_add_block(fe->kernel);
  Scalar is_private = gt_fe_is_in_aperture(fe, a->ref.address, GPUTD_SPACE_PRIVATE);
  gputd_build_branch(fe->kernel, (gputd_value)is_private, arms[0], arms[1]);
  Scalar old[2];
  for (unsigned i = 0; i < 2; i++) {
    gputd_set_block(fe->kernel, arms[i]);
    old[i] = i == 0 ? perform_privately(fe, a) : perform_atomically(fe, a);
    arms[i] = gputd_current_block(fe->kernel);
    gputd_build_jump(fe->kernel, join);
  }
  gputd_set_block(fe->kernel, join);
  if (a->access == GPUTD_ATOMIC_STORE)
    return 0;
  Scalar phi = gt_fe_phi(fe, a->bits);
  for (unsigned i = 0; i < 2; i++)
    gt_fe_add_incoming(fe, phi, arms[i], old[i]);
  return phi;
}

static bool would_miss_scratch(const Frontend *fe, const AtomicAccess *a) {
  const gputd_subtarget *st = gputd_module_subtarget(fe->module);
  if (st->family != FAMILY_AMDGCN || a->ref.space != GPUTD_SPACE_FLAT || a->bits != 64)
    return false;
  return a->access ? !wide_flat_accesses_reach_scratch(st) : wide_flat_atomics_miss_scratch(st);
}

/* Returns the old contents, unless it only stores. */
static Scalar perform(Importer *im, const AtomicAccess *a) {
  Frontend *fe = &im->fe;
  if (a->access != GPUTD_ATOMIC_LOAD)
    check_writable(fe, a->ref);
  if (a->ref.space == GPUTD_SPACE_PRIVATE)
    return perform_privately(fe, a);
  if (would_miss_scratch(fe, a) && may_be_private(im, a->inst))
    return perform_by_aperture(fe, a);
  return perform_atomically(fe, a);
}

static AtomicAccess describe(Importer *im, LLVMValueRef inst, unsigned pointer_index,
                             LLVMValueRef contents) {
  AtomicAccess a = {.inst = inst,
                    .ref = gt_fe_pointee(&im->fe, raw_operand(im, inst, pointer_index),
                                         LLVMGetAlignment(inst), false),
                    .scope = scope_of(im, inst),
                    .type = type_of(im, contents)};
  uint64_t bits = a.type->count * a.type->bits;
  if (a.type->bits != a.type->stored_bits)
    REFUSE(&im->fe, "an atomic on a pointer of %u bits is not supported", a.type->stored_bits);
  if (bits > 64 || !is_power_of_two(bits) || 8 * (uint64_t)a.ref.alignment < bits)
    REFUSE(&im->fe, "an atomic operation on %llu bits, aligned to %u bytes, is not supported",
           (unsigned long long)bits, a.ref.alignment);
  a.bits = (unsigned)bits;
  return a;
}

static const FrontValue *compare_exchange(Importer *im, LLVMValueRef inst) {
  AtomicAccess a = describe(im, inst, 0, LLVMGetOperand(inst, 1));
  a.expected = concatenate(&im->fe, scalars_of(operand(im, inst, 1)));
  a.value = concatenate(&im->fe, scalars_of(operand(im, inst, 2)));
  FrontValue *result = new_value(&im->fe, type_of(im, inst));
  result->scalars[0] = perform(im, &a);
  result->scalars[1] = binary(&im->fe, GPUTD_OP_IEQ, result->scalars[0], a.expected);
  return result;
}

/* A gputd_fence, which is a set of bits, or 0. */
static unsigned fence_for(LLVMAtomicOrdering ordering) {
  static const unsigned fences[] = {
      [LLVMAtomicOrderingAcquire] = GPUTD_FENCE_ACQUIRE,
      [LLVMAtomicOrderingRelease] = GPUTD_FENCE_RELEASE,
      [LLVMAtomicOrderingAcquireRelease] = GPUTD_FENCE_ACQUIRE_RELEASE,
      [LLVMAtomicOrderingSequentiallyConsistent] = GPUTD_FENCE_ACQUIRE_RELEASE};
  return fences[ordering];
}

/* Programs read atomically by adding 0, which can be a load unless it has release order. */
static bool only_reads(LLVMValueRef inst, const AtomicAccess *a) {
  bool zero_is_identity = a->change == LLVMAtomicRMWBinOpAdd ||
                          a->change == LLVMAtomicRMWBinOpSub || a->change == LLVMAtomicRMWBinOpOr ||
                          a->change == LLVMAtomicRMWBinOpXor;
  return zero_is_identity && LLVMIsNull(LLVMGetOperand(inst, 1)) &&
         !(fence_for(LLVMGetOrdering(inst)) & GPUTD_FENCE_RELEASE);
}

/* As in LLVM's SITargetLowering::shouldExpandAtomicRMWInIR. */
static bool memory_takes_floats(const Importer *im, const AtomicAccess *a) {
  if (a->ref.space == GPUTD_SPACE_LOCAL ||
      LLVMGetMetadata(a->inst, im->kinds.no_fine_grained_memory))
    return true;
  return gt_has_feature(gputd_module_subtarget(im->fe.module),
                        FEATURE_AGENT_SCOPE_FINE_GRAINED_REMOTE_MEMORY_ATOMICS) &&
         (a->scope != GPUTD_SCOPE_SYSTEM || LLVMGetMetadata(a->inst, im->kinds.no_remote_memory));
}

static bool may_add_singles(const Importer *im, const AtomicAccess *a) {
  const char *mode = function_attribute(im->subject, "denormal-fp-math-f32");
  mode = mode ? mode : function_attribute(im->subject, "denormal-fp-math");
  return gt_has_feature(gputd_module_subtarget(im->fe.module),
                        FEATURE_MEMORY_ATOMIC_FADD_F32_DENORMAL_SUPPORT) ||
         LLVMGetMetadata(a->inst, im->kinds.ignore_denormal_mode) ||
         (mode && strcmp(mode, "preserve-sign,preserve-sign") == 0);
}

static gputd_atomic native_form(const Importer *im, const AtomicAccess *a) {
  gputd_atomic atomic = modifications[a->change].atomic;
  if (atomic < GPUTD_ATOMIC_FADD || a->ref.descriptor || !memory_takes_floats(im, a))
    return 0;
  if (a->type->count == 2 && a->bits == 32 && atomic == GPUTD_ATOMIC_FADD)
    return a->type->kind == TYPE_BFLOAT ? GPUTD_ATOMIC_NATIVE_ADD_BFLOATS
                                        : GPUTD_ATOMIC_NATIVE_ADD_HALVES;
  if (a->type->count > 1 ||
      (atomic == GPUTD_ATOMIC_FADD && a->bits == 32 && !may_add_singles(im, a)))
    return 0;
  return atomic - GPUTD_ATOMIC_FADD + GPUTD_ATOMIC_NATIVE_FADD;
}

/* Adding the negation gives the same, and has instructions and a sum over the wave. */
static void turn_into_addition(Frontend *fe, AtomicAccess *a) {
  uint64_t signs = 0;
  for (uint64_t i = 1; i <= a->type->count; i++)
    signs |= UINT64_C(1) << (i * a->type->bits - 1);
  a->value = binary_imm(fe, GPUTD_OP_XOR, a->value, (int64_t)signs);
  a->change = LLVMAtomicRMWBinOpFAdd;
}

static const FrontValue *import_relaxed(Importer *im, LLVMValueRef inst, LLVMOpcode opcode) {
  if (opcode == LLVMAtomicCmpXchg)
    return compare_exchange(im, inst);
  if (opcode == LLVMStore) {
    AtomicAccess a = describe(im, inst, 1, LLVMGetOperand(inst, 0));
    a.access = GPUTD_ATOMIC_STORE;
    a.change = LLVMAtomicRMWBinOpXchg;
    a.value = concatenate(&im->fe, scalars_of(operand(im, inst, 0)));
    perform(im, &a);
    return NULL;
  }
  AtomicAccess a = describe(im, inst, 0, inst);
  if (opcode != LLVMLoad)
    a.change = LLVMGetAtomicRMWBinOp(inst);
  if (opcode == LLVMLoad || only_reads(inst, &a)) {
    a.access = GPUTD_ATOMIC_LOAD;
  } else {
    a.may_cross_pcie = a.ref.space != GPUTD_SPACE_LOCAL && may_cross_pcie(im, inst, a.scope);
    a.value = concatenate(&im->fe, scalars_of(operand(im, inst, 1)));
    if (a.change == LLVMAtomicRMWBinOpFSub)
      turn_into_addition(&im->fe, &a);
    a.native = native_form(im, &a);
  }
  return unpacked(&im->fe, &a, perform(im, &a));
}

const FrontValue *gt_ll_import_atomic(Importer *im, LLVMValueRef inst, LLVMOpcode opcode) {
  gputd_scope scope = scope_of(im, inst);
  unsigned fence = opcode == LLVMAtomicCmpXchg ? fence_for(LLVMGetCmpXchgSuccessOrdering(inst)) |
                                                     fence_for(LLVMGetCmpXchgFailureOrdering(inst))
                                               : fence_for(LLVMGetOrdering(inst));
  if (opcode == LLVMFence) {
    gputd_build_fence(im->fe.kernel, fence, scope);
    return NULL;
  }
  if (fence & GPUTD_FENCE_RELEASE)
    gputd_build_fence(im->fe.kernel, GPUTD_FENCE_RELEASE, scope);
  const FrontValue *result = import_relaxed(im, inst, opcode);
  if ((fence & GPUTD_FENCE_ACQUIRE) && result)
    gputd_build_fence(im->fe.kernel, GPUTD_FENCE_ACQUIRE, scope);
  return result;
}
