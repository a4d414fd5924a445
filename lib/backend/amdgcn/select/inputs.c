/* The values that the hardware preloads. Only those that the kernel reads are enabled. */
#include "backend/amdgcn/select/select.h"
#include "target/properties.h"

/* A bit for each axis. */
enum { ALL_AXES = 7 };

static bool is_aperture(gputd_builtin builtin) {
  return builtin == GPUTD_BUILTIN_LOCAL_APERTURE || builtin == GPUTD_BUILTIN_PRIVATE_APERTURE;
}

static bool is_pointer(unsigned input) {
  return input == INPUT_KERNARG_PTR || input == INPUT_DISPATCH_PTR || input == INPUT_QUEUE_PTR ||
         input == INPUT_DISPATCH_ID;
}

/* The input that is a builtin of 64 bits, or NUM_INPUTS. */
static KernelInput pointer_input(gputd_builtin builtin) {
  switch (builtin) {
  case GPUTD_BUILTIN_ARGUMENTS:
    return INPUT_KERNARG_PTR;
  case GPUTD_BUILTIN_DISPATCH_PACKET:
    return INPUT_DISPATCH_PTR;
  case GPUTD_BUILTIN_QUEUE:
    return INPUT_QUEUE_PTR;
  default:
    return builtin == GPUTD_BUILTIN_DISPATCH_ID ? INPUT_DISPATCH_ID : NUM_INPUTS;
  }
}

static bool has_aperture_registers(const Function *fn) {
  return gt_has_feature(fn->st, FEATURE_APERTURE_REGS);
}

/* The bit of OP_ENTRY that a builtin needs, or 0. */
static uint32_t input_for(Function *fn, gputd_builtin builtin) {
  BuiltinInfo info = gt_builtin_info(builtin);
  if (info.is_local_id || info.is_group_id)
    return 1U << ((info.is_local_id ? INPUT_LOCAL_ID_X : INPUT_GROUP_ID_X) + info.axis);
  if (is_aperture(builtin) && !has_aperture_registers(fn)) {
    if (gt_aperture_place(fn, builtin).base == GPUTD_BUILTIN_QUEUE)
      return 1U << INPUT_QUEUE_PTR;
    fn->code.info.uses_hidden_args = true;
    return 1U << INPUT_KERNARG_PTR;
  }
  return pointer_input(builtin) == NUM_INPUTS ? 0 : 1U << pointer_input(builtin);
}

static uint32_t builtin_inputs(const Selector *s) {
  uint32_t inputs = 0;
  for (Value value = 1; value < s->in->values.count; value++) {
    const Inst *inst = s->num_uses[value] ? defined_by(s->in, value, OP_BUILTIN) : NULL;
    if (inst)
      inputs |= input_for(s->fn, (gputd_builtin)constant_value(s->in, use_of(inst, 0)));
  }
  return inputs;
}

static uint32_t trap_inputs(const Function *in) {
  for (uint32_t b = 0; trap_takes_queue_address(in->st) && b < in->blocks.count; b++) {
    FOR_EACH_INST (inst, block_at(in, b)->insts)
      if (gt_needs_queue(in, inst))
        return 1U << INPUT_QUEUE_PTR;
  }
  return 0;
}

BuiltinSet gt_amdgcn_builtins_of(const Function *fn, const Inst *intrinsic) {
  return gt_needs_queue(fn, intrinsic) ? BUILTIN_BIT(QUEUE) : 0;
}

/* A bit for each that the kernel reads. */
static uint32_t user_inputs(const Selector *s) {
  uint32_t sgprs = 0;
  for (Value value = 1; s->fn->code.info.user_sgprs && value < s->in->values.count; value++) {
    const Inst *inst = s->num_uses[value] ? defined_by(s->in, value, OP_SCALAR_INPUT) : NULL;
    if (inst)
      sgprs |= 1U << constant_value(s->in, use_of(inst, 0));
  }
  return sgprs;
}

static void define_inputs(Selector *s, uint32_t inputs, uint32_t user_sgprs) {
  Inst *entry = new_inst(s->fn, OP_ENTRY, count_ones(inputs) + count_ones(user_sgprs), 0);
  entry->inputs = inputs;
  entry->user_sgprs = user_sgprs;
  Operand *def = defs_of(entry);
  for (; inputs; inputs &= inputs - 1) {
    unsigned input = count_trailing_zeros(inputs);
    *def++ = s->inputs[input] = new_register(
        s->fn, input < INPUT_LOCAL_ID_X ? CLASS_SGPR : CLASS_VGPR, is_pointer(input) ? 2 : 1);
  }
  for (; user_sgprs; user_sgprs &= user_sgprs - 1)
    *def++ = s->received[CLASS_SGPR][count_trailing_zeros(user_sgprs)] =
        new_register(s->fn, CLASS_SGPR, 1);
  append_inst(s->fn, 0, entry);
}

static void select_kernel_entry(Selector *s) {
  Function *fn = s->fn;
  KernelInfo *info = &fn->code.info;
  uint32_t inputs =
      builtin_inputs(s) | trap_inputs(s->in) | (info->inputs & ALL_AXES << INPUT_GROUP_ID_X);
  uint32_t local_ids = inputs >> INPUT_LOCAL_ID_X;
  info->local_id_dims = (uint8_t)MAX(bit_length(local_ids), 1);
  info->inputs = inputs & (uint32_t)low_mask(NUM_INPUTS);

  uint32_t results = info->inputs;
  if (gt_has_feature(fn->st, FEATURE_ARCHITECTED_SGPRS))
    results &= ~((uint32_t)ALL_AXES << INPUT_GROUP_ID_X);
  if (gt_has_feature(fn->st, FEATURE_PACKED_TID))
    local_ids = local_ids ? 1 : 0;
  results |= local_ids << INPUT_LOCAL_ID_X;

  if (info->user_sgprs && ((results & low_mask(INPUT_GROUP_ID_X)) || has_stack(fn)))
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED,
               "with user SGPRs of its own it can have no arguments, calls or HSA's inputs");
  define_inputs(s, results, user_inputs(s));
}

void gt_select_entry(Selector *s) {
  if (s->fn->is_kernel)
    select_kernel_entry(s);
  else
    gt_select_function_entry(s, trap_inputs(s->in));
}

static Operand select_local_id(Selector *s, unsigned axis) {
  assert(axis < s->fn->code.info.local_id_dims && "the entry has enabled it");
  if (!gt_has_feature(s->fn->st, FEATURE_PACKED_TID))
    return s->inputs[INPUT_LOCAL_ID_X + axis];
  Operand all = s->inputs[INPUT_LOCAL_ID_X];
  if (s->fn->code.info.local_id_dims == 1)
    return all;
  return ALU(s, AMD_v_bfe_u32, all, number(s, LOCAL_ID_BITS * axis), number(s, LOCAL_ID_BITS));
}

static Operand select_group_id(Selector *s, unsigned axis) {
  unsigned input = INPUT_GROUP_ID_X + axis;
  if (!is_absent(s->inputs[input]))
    return s->inputs[input];
  /* A function has no inputs of its own to lay out. */
  EntryLayout layout = gt_mc_entry_layout(s->fn->st, &(KernelInfo){.inputs = 1U << input});
  Operand trap_register = physical(layout.reg[input], 1);
  if (axis == 0)
    return trap_register;
  return axis == 1 ? ALU(s, AMD_s_and_b32, trap_register, number(s, UINT16_MAX))
                   : ALU(s, AMD_s_lshr_b32, trap_register, number(s, 16));
}

static Operand select_aperture(Selector *s, gputd_builtin aperture) {
  Function *fn = s->fn;
  bool is_local = aperture == GPUTD_BUILTIN_LOCAL_APERTURE;
  if (has_aperture_registers(fn)) {
    Operand base =
        ALU(s, AMD_s_mov_b64, physical(is_local ? REG_SHARED_BASE : REG_PRIVATE_BASE, 2));
    return gt_slice(fn, base, 1, 1);
  }
  gt_require_flat_addressing(fn);
  AperturePlace place = gt_aperture_place(fn, aperture);
  bool is_in_queue = place.base == GPUTD_BUILTIN_QUEUE;
  Operand base = s->inputs[is_in_queue ? INPUT_QUEUE_PTR : INPUT_KERNARG_PTR];
  uint64_t offset = place.offset + (is_in_queue ? 0 : hidden_arguments_offset(&fn->code.info));
  return gt_load_constant(s, gt_add(s, base, immediate(fn, 2, offset)), 1);
}

Operand gt_select_builtin(Selector *s, gputd_builtin builtin) {
  BuiltinInfo info = gt_builtin_info(builtin);
  if (!s->fn->is_kernel && !gt_is_builtin_everywhere(s->fn, builtin))
    gt_fail_in(s->fn, GPUTD_ERROR_INVALID, "builtin %d needs the pass 'calls'", builtin);
  if (info.is_local_id)
    return select_local_id(s, info.axis);
  if (info.is_group_id)
    return select_group_id(s, info.axis);
  if (is_aperture(builtin))
    return select_aperture(s, builtin);
  if (pointer_input(builtin) == NUM_INPUTS)
    gt_fail_in(s->fn, GPUTD_ERROR_INVALID, "builtin %d needs the pass 'addresses'", builtin);
  return s->inputs[pointer_input(builtin)];
}
