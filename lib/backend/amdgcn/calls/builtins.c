/* The builtins that a function gets from its caller, beside its arguments. */
#include "backend/amdgcn/calls/calls.h"

typedef struct PassedBuiltin {
  uint8_t builtin, reg, dwords;
} PassedBuiltin;

#define AS_PASSED(name, reg, dwords) {GPUTD_BUILTIN_##name, reg, dwords},
static const PassedBuiltin passed_builtins[] = {PASSED_IN_SGPRS(AS_PASSED)};

enum {
  LOCAL_IDS = BUILTIN_BIT(LOCAL_ID_X) | BUILTIN_BIT(LOCAL_ID_Y) | BUILTIN_BIT(LOCAL_ID_Z),
  APERTURES = BUILTIN_BIT(LOCAL_APERTURE) | BUILTIN_BIT(PRIVATE_APERTURE)
};

uint32_t gt_sgprs_of_builtins(const FunctionType *type) {
  uint32_t regs = 0;
  FOR_EACH_IN (const PassedBuiltin, row, passed_builtins, COUNT_OF(passed_builtins))
    if (!(type->omitted >> row->builtin & 1))
      regs |= (uint32_t)low_mask(row->dwords) << row->reg;
  return regs;
}

bool gt_is_builtin_everywhere(const Function *fn, gputd_builtin builtin) {
  if (gt_builtin_info(builtin).is_group_id)
    return gt_has_feature(fn->st, FEATURE_ARCHITECTED_SGPRS);
  return (APERTURES >> builtin & 1) && gt_has_feature(fn->st, FEATURE_APERTURE_REGS);
}

static Value input(Emitter *e, Op op, unsigned reg) {
  return convert(e, op, 32, dword(e, reg));
}

AperturePlace gt_aperture_place(const Function *fn, gputd_builtin aperture) {
  bool is_local = aperture == GPUTD_BUILTIN_LOCAL_APERTURE;
  if (fn->code.info.is_version_4)
    return (AperturePlace){GPUTD_BUILTIN_QUEUE,
                           is_local ? QUEUE_SHARED_APERTURE : QUEUE_PRIVATE_APERTURE};
  return (AperturePlace){
      GPUTD_BUILTIN_HIDDEN_ARGUMENTS,
      gt_mc_hidden_arg_offset(is_local ? ARG_HIDDEN_SHARED_BASE : ARG_HIDDEN_PRIVATE_BASE)};
}

static Value receive_aperture(Emitter *e, gputd_builtin builtin) {
  gt_require_flat_addressing(e->fn);
  AperturePlace place = gt_aperture_place(e->fn, builtin);
  Value address = op2k(e, OP_IADD, gt_receive_builtin(e, place.base), place.offset);
  return gt_emit_load(e, GPUTD_SPACE_CONSTANT, address, 4, 32);
}

/* The start of dynamic local memory differs between kernels. It takes the register of the kernel's
 * ID, which LLVM has for the same purpose. */
static gputd_builtin carrier_of(gputd_builtin builtin) {
  return builtin == GPUTD_BUILTIN_DYNAMIC_LOCAL ? GPUTD_BUILTIN_KERNEL_ID : builtin;
}

Value gt_receive_builtin(Emitter *e, gputd_builtin builtin) {
  BuiltinInfo info = gt_builtin_info(builtin);
  if (gt_is_builtin_everywhere(e->fn, builtin))
    return 0;
  if (info.is_local_id) {
    Value all = input(e, OP_VECTOR_INPUT, REG_LOCAL_IDS - REG_VGPR0);
    return op2k(e, OP_AND, op2k(e, OP_LSHR, all, LOCAL_ID_BITS * info.axis),
                low_mask(LOCAL_ID_BITS));
  }
  FOR_EACH_IN (const PassedBuiltin, row, passed_builtins, COUNT_OF(passed_builtins)) {
    if (row->builtin != carrier_of(builtin))
      continue;
    Value low = input(e, OP_SCALAR_INPUT, row->reg);
    return row->dwords == 1 ? low : pack(e, low, input(e, OP_SCALAR_INPUT, row->reg + 1U));
  }
  return receive_aperture(e, builtin);
}

/* Passing them on */

static Value builtin_here(Emitter *e, gputd_builtin builtin) {
  return e->fn->is_kernel ? convert(e, OP_BUILTIN, gt_builtin_info(builtin).bits, dword(e, builtin))
                          : gt_receive_builtin(e, builtin);
}

static Value local_ids(Emitter *e, BuiltinSet wanted) {
  if (!e->fn->is_kernel)
    return input(e, OP_VECTOR_INPUT, REG_LOCAL_IDS - REG_VGPR0);
  Value all = dword(e, 0);
  for (unsigned axis = 0; axis < 3; axis++) {
    gputd_builtin id = (gputd_builtin)(GPUTD_BUILTIN_LOCAL_ID_X + axis);
    if (wanted >> id & 1)
      all = op2(e, OP_OR, all, op2k(e, OP_SHL, builtin_here(e, id), LOCAL_ID_BITS * axis));
  }
  return all;
}

/* An unknown callee may be any function of this module too, and ours need more than LLVM's promises
 * allow for. */
static BuiltinSet wanted_by(const Function *fn, const Inst *call) {
  const Global *callee = callee_of(fn, call);
  BuiltinSet wanted = callee && !is_replaceable(fn->module, callee)
                          ? callee->body->builtins
                          : (PASSED_BUILTINS & ~type_at(fn->module, call->type)->omitted) |
                                (fn->builtins & ~(BuiltinSet)PASSED_BUILTINS);
  if ((wanted & APERTURES) && !gt_is_builtin_everywhere(fn, GPUTD_BUILTIN_LOCAL_APERTURE))
    wanted |= 1U << gt_aperture_place(fn, GPUTD_BUILTIN_LOCAL_APERTURE).base;
  return wanted;
}

static void pass_builtin(Emitter *e, const PassedBuiltin *row, gputd_builtin builtin,
                         PassedRegisters *passed) {
  if (gt_is_builtin_everywhere(e->fn, builtin)) {
    /* The hardware sets it only if the kernel's descriptor asks. */
    e->fn->code.info.inputs |= e->fn->is_kernel
                               << (INPUT_GROUP_ID_X + gt_builtin_info(builtin).axis);
    return;
  }
  if (passed->scalars[row->reg] && builtin == GPUTD_BUILTIN_DYNAMIC_LOCAL)
    gt_fail_in(e->fn, GPUTD_ERROR_UNSUPPORTED,
               "a callee reads dynamic local memory, and an argument takes the register for that");
  if (passed->scalars[row->reg])
    return;
  Value value = builtin_here(e, builtin);
  passed->scalars[row->reg] = row->dwords == 1 ? value : low_half(e, value);
  if (row->dwords == 2)
    passed->scalars[row->reg + 1] = high_half(e, value);
}

void gt_pass_builtins(Emitter *e, const Inst *call, PassedRegisters *passed) {
  const Function *fn = e->fn;
  BuiltinSet wanted = wanted_by(fn, call);
  if (wanted & LOCAL_IDS)
    passed->vectors[REG_LOCAL_IDS - REG_VGPR0] = local_ids(e, wanted);
  bool passes_dynamic_local = wanted & BUILTIN_BIT(DYNAMIC_LOCAL);
  if (passes_dynamic_local && fn->kernel_id)
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED,
               "it has an ID, so its callees cannot read where dynamic local memory starts");
  FOR_EACH_IN (const PassedBuiltin, row, passed_builtins, COUNT_OF(passed_builtins)) {
    if (passes_dynamic_local && row->builtin == carrier_of(GPUTD_BUILTIN_DYNAMIC_LOCAL))
      pass_builtin(e, row, GPUTD_BUILTIN_DYNAMIC_LOCAL, passed);
    else if (wanted >> row->builtin & 1)
      pass_builtin(e, row, row->builtin, passed);
  }
}
