#include "ir/text/syntax.h"

#include "ir/build/building.h"
#include "ir/intrinsics.h"

#define NUMBER(record, name, member, limit)                                                        \
  {name, MEMBER(record, member), PROPERTY_NUMBER, limit, NULL}
#define FLAG(record, name, member, bit) {name, MEMBER(record, member), PROPERTY_FLAG, bit, NULL}
#define CHOICE(record, name, member, value)                                                        \
  {name, MEMBER(record, member), PROPERTY_CHOICE, value, NULL}
#define STRING(record, name, member) {name, MEMBER(record, member), PROPERTY_STRING, 0, NULL}
#define WORD(record, name, member, words)                                                          \
  {name, MEMBER(record, member), PROPERTY_WORD, COUNT_OF(words), words}

#define LINKAGE(record, member)                                                                    \
  CHOICE(record, "weak", member.binding, BINDING_WEAK),                                            \
      CHOICE(record, "hidden", member.visibility, VISIBILITY_HIDDEN),                              \
      CHOICE(record, "preemptible", member.visibility, VISIBILITY_DEFAULT),                        \
      STRING(record, "section", member.section), STRING(record, "comdat", member.comdat)

enum { LARGEST_SIZE = INT32_MAX / 2 };

const Property gt_kernel_properties[] = {
    STRING(Function, "after", last_pass),
    CHOICE(Function, "internal", code.linkage.binding, BINDING_INTERNAL),
    LINKAGE(Function, code.linkage),
    NUMBER(Function, "max_workgroup_size", code.info.max_workgroup_size, LARGEST_WORKGROUP),
    NUMBER(Function, "workgroup_size_x", code.info.required_workgroup_size[0], LARGEST_WORKGROUP),
    NUMBER(Function, "workgroup_size_y", code.info.required_workgroup_size[1], LARGEST_WORKGROUP),
    NUMBER(Function, "workgroup_size_z", code.info.required_workgroup_size[2], LARGEST_WORKGROUP),
    NUMBER(Function, "size_hint_x", code.info.workgroup_size_hint[0], UINT32_MAX),
    NUMBER(Function, "size_hint_y", code.info.workgroup_size_hint[1], UINT32_MAX),
    NUMBER(Function, "size_hint_z", code.info.workgroup_size_hint[2], UINT32_MAX),
    NUMBER(Function, "max_workgroups_x", code.info.max_workgroups[0], UINT32_MAX),
    NUMBER(Function, "max_workgroups_y", code.info.max_workgroups[1], UINT32_MAX),
    NUMBER(Function, "max_workgroups_z", code.info.max_workgroups[2], UINT32_MAX),
    STRING(Function, "vec_type_hint", code.info.vec_type_hint),
    STRING(Function, "kind", code.info.kind),
    FLAG(Function, "uniform_workgroups", code.info.uniform_workgroups, 1),
    CHOICE(Function, "flush_f32_denormals", code.info.flush_f32_denormals, FLUSH_ALL),
    CHOICE(Function, "flush_f32_inputs", code.info.flush_f32_denormals, FLUSH_INPUTS),
    CHOICE(Function, "flush_f32_results", code.info.flush_f32_denormals, FLUSH_RESULTS),
    CHOICE(Function, "flush_f64_denormals", code.info.flush_f64_denormals, FLUSH_ALL),
    CHOICE(Function, "flush_f64_inputs", code.info.flush_f64_denormals, FLUSH_INPUTS),
    CHOICE(Function, "flush_f64_results", code.info.flush_f64_denormals, FLUSH_RESULTS),
    FLAG(Function, "no_ieee_mode", code.info.no_ieee_mode, 1),
    FLAG(Function, "no_dx10_clamp", code.info.no_dx10_clamp, 1),
    FLAG(Function, "round_f32_to_zero", code.info.rounds_f32_to_zero, 1),
    FLAG(Function, "round_f64_to_zero", code.info.rounds_f64_to_zero, 1),
    FLAG(Function, "simplify", simplifies, 1),
    NUMBER(Function, "user_sgprs", code.info.user_sgprs, MAX_USER_SGPRS),
    NUMBER(Function, "opencl_major", code.info.opencl_version[0], UINT8_MAX),
    NUMBER(Function, "opencl_minor", code.info.opencl_version[1], UINT8_MAX),
    NUMBER(Function, "min_waves", min_waves, UINT32_MAX),
    NUMBER(Function, "max_waves", max_waves, UINT32_MAX),
    NUMBER(Function, "max_vgprs", max_regs[LANE], UINT32_MAX),
    NUMBER(Function, "max_sgprs", max_regs[WAVE], UINT32_MAX),
    NUMBER(Function, "services", services, UINT16_MAX),
    NUMBER(Function, "argument_align", code.info.kernarg_align, LARGEST_ALIGNMENT),
    FLAG(Function, "hidden_arguments", code.info.uses_hidden_args, 1),
    NUMBER(Function, "lds_bytes", code.info.lds_bytes, LARGEST_SIZE),
    NUMBER(Function, "scratch_bytes", code.info.scratch_bytes, LARGEST_SIZE),
    NUMBER(Function, "inputs", code.info.inputs, UINT16_MAX),
    NUMBER(Function, "local_ids", code.info.local_id_dims, 3),
    FLAG(Function, "flat_scratch", code.info.uses_flat_scratch, 1),
    NUMBER(Function, "lane_slots", lane_slots, 8192),
    NUMBER(Function, "sgpr_spills", code.info.sgpr_spills, UINT32_MAX),
    NUMBER(Function, "vgpr_spills", code.info.vgpr_spills, UINT32_MAX),
    NUMBER(Function, "id", kernel_id, UINT32_MAX),
    CHOICE(Function, "never_inline", inlining, GPUTD_INLINE_NEVER),
    CHOICE(Function, "always_inline", inlining, GPUTD_INLINE_ALWAYS),
    FLAG(Function, "grows_stack", grows_stack, 1),
    FLAG(Function, "moves_stack", moves_stack, 1),
    FLAG(Function, "indirect_calls", has_indirect_calls, 1),
    NUMBER(Function, "builtins", builtins, UINT16_MAX),
    NUMBER(Function, "outgoing_bytes", outgoing_bytes, LARGEST_SIZE),
    FLAG(Function, "needs_every_class", needs_every_class, 1),
    NUMBER(Function, "named_sgprs", named_regs[0], MAX_CLASS_REGS),
    NUMBER(Function, "named_vgprs", named_regs[1], MAX_CLASS_REGS),
    NUMBER(Function, "named_agprs", named_regs[2], MAX_CLASS_REGS),
    FLAG(Function, "named_vcc", code.info.uses_vcc, 1),
    {0}};

const Property gt_type_properties[] = {NUMBER(FunctionType, "omits", omitted, UINT16_MAX), {0}};

const Property gt_argument_properties[] = {
    {"kind", MEMBER(KernelArg, kind), PROPERTY_WORD, ARG_HIDDEN_BLOCK_COUNT_X, gt_arg_kind_names},
    NUMBER(KernelArg, "offset", offset, LARGEST_SIZE / 2),
    NUMBER(KernelArg, "size", size, LARGEST_SIZE / 2),
    NUMBER(KernelArg, "pointee_align", pointee_align, UINT32_MAX),
    STRING(KernelArg, "name", name),
    STRING(KernelArg, "type_name", type_name),
    STRING(KernelArg, "address_space", address_space),
    STRING(KernelArg, "access", access),
    STRING(KernelArg, "actual_access", actual_access),
    FLAG(KernelArg, "const", is_const, 1),
    FLAG(KernelArg, "restrict", is_restrict, 1),
    FLAG(KernelArg, "volatile", is_volatile, 1),
    {0}};

const Property gt_variable_properties[] = {WORD(Variable, "space", space, gt_space_names),
                                           NUMBER(Variable, "size", size, UINT32_MAX),
                                           NUMBER(Variable, "align", alignment, UINT32_MAX),
                                           NUMBER(Variable, "place", place, LARGEST_SIZE),
                                           {0}};

const Property gt_global_properties[] = {
    NUMBER(Global, "size", data.size, INT32_MAX),
    NUMBER(Global, "align", data.align, UINT32_MAX),
    FLAG(Global, "writable", data.writable, 1),
    CHOICE(Global, "exported", data.linkage.binding, BINDING_EXTERNAL),
    CHOICE(Global, "common", data.linkage.binding, BINDING_COMMON),
    LINKAGE(Global, data.linkage),
    FLAG(Global, "declared", data.is_declaration, 1),
    FLAG(Global, "alias", data.is_alias, 1),
    NUMBER(Global, "aliasee", data.aliasee, UINT32_MAX),
    NUMBER(Global, "offset", data.aliasee_offset, INT32_MAX),
    FLAG(Global, "local", is_local, 1),
    FLAG(Global, "discardable", is_discardable, 1),
    FLAG(Global, "address_taken", is_address_taken, 1),
    FLAG(Global, "omitted", data.is_omitted, 1),
    {0}};

const Property gt_inst_properties[] = {{"offset", MEMBER(Inst, offset), PROPERTY_SIGNED, 0, NULL},
                                       WORD(Inst, "space", space, gt_space_names),
                                       WORD(Inst, "scope", scope, gt_scope_names),
                                       NUMBER(Inst, "bytes", bytes, 16),
                                       {"align", MEMBER(Inst, align_log2), PROPERTY_LOG2, 0, NULL},
                                       NUMBER(Inst, "class", alias_class, UINT16_MAX),
                                       FLAG(Inst, "nuw", flags, GPUTD_NO_UNSIGNED_WRAP),
                                       FLAG(Inst, "nsw", flags, GPUTD_NO_SIGNED_WRAP),
                                       FLAG(Inst, "not_zero", flags, GPUTD_NOT_ZERO),
                                       FLAG(Inst, "no_nans", flags, GPUTD_NO_NANS),
                                       FLAG(Inst, "contract", flags, GPUTD_CONTRACT),
                                       FLAG(Inst, "relaxed", flags, GPUTD_RELAXED),
                                       FLAG(Inst, "approximate", flags, GPUTD_APPROXIMATE),
                                       FLAG(Inst, "nsz", flags, GPUTD_NO_SIGNED_ZEROS),
                                       FLAG(Inst, "in_bounds", flags, GPUTD_IN_BOUNDS),
                                       FLAG(Inst, "volatile", flags, GPUTD_VOLATILE),
                                       FLAG(Inst, "invariant", flags, GPUTD_INVARIANT),
                                       FLAG(Inst, "nontemporal", flags, GPUTD_NONTEMPORAL),
                                       FLAG(Inst, "starts_pair", flags, ISSUES_WITH_NEXT),
                                       FLAG(Inst, "tail", flags, IS_TAIL_CALL),
                                       {0}};

const Property *gt_payload_properties(const Module *module, const Inst *inst) {
  static const Property atomic[] = {WORD(Inst, "op", atomic, gt_atomic_names), {0}};
  static const Property fence[] = {WORD(Inst, "order", fence, gt_fence_names), {0}};
  static const Property intrinsic[] = {WORD(Inst, "name", intrinsic, gt_intrinsic_names), {0}};
  static const Property entry[] = {NUMBER(Inst, "inputs", inputs, UINT32_MAX),
                                   NUMBER(Inst, "user_sgprs", user_sgprs, UINT16_MAX),
                                   {0}};
  static const Property copy[] = {FLAG(Inst, "may_precede_branch", may_precede_branch, 1), {0}};
  static const Property slot[] = {NUMBER(Inst, "slot", slot.first, LARGEST_SIZE),
                                  NUMBER(Inst, "contents", slot.contents, UINT32_MAX),
                                  {0}};
  static const Property passed[] = {NUMBER(Inst, "scalars", passed.scalars, UINT32_MAX),
                                    NUMBER(Inst, "vectors", passed.vectors, UINT32_MAX),
                                    {0}};
  static const Property none[] = {{0}};
  if (inst->flags & HAS_ASSEMBLY)
    return none;
  switch (inst->op) {
  case OP_ABI_CALL:
    return passed;
  case OP_ATOMIC:
    return atomic;
  case OP_FENCE:
    return fence;
  case OP_INTRINSIC:
    return intrinsic;
  case OP_ENTRY:
    return entry;
  case OP_COPY:
    return copy;
  case OP_SPILL:
  case OP_RELOAD:
    return slot;
  default:
    return is_target_op(inst->op) ? module->target->ops->properties(inst) : none;
  }
}

uint64_t gt_read_property(const void *record, const Property *property) {
  const void *member = (const char *)record + property->offset;
  switch (property->size) {
  case 1:
    return *(const uint8_t *)member;
  case 2:
    return *(const uint16_t *)member;
  case 4:
    return *(const uint32_t *)member;
  default:
    assert(property->size == 8);
    return *(const uint64_t *)member;
  }
}

void gt_write_property(void *record, const Property *property, uint64_t value) {
  void *member = (char *)record + property->offset;
  if (property->size == 1)
    *(uint8_t *)member = (uint8_t)value;
  else if (property->size == 2)
    *(uint16_t *)member = (uint16_t)value;
  else if (property->size == 4)
    *(uint32_t *)member = (uint32_t)value;
  else
    *(uint64_t *)member = value;
}

const ModifierName gt_modifier_names[NUM_MODIFIER_NAMES] = {
    {"fixed", OPERAND_FIXED}, {"tied", OPERAND_TIED}, {"neg", OPERAND_NEG},
    {"abs", OPERAND_ABS},     {"high", OPERAND_HIGH}, {"both_low", OPERAND_LOW}};

const char gt_uniformity_letters[DIVERGENT + 1] = {
    [UNCLASSIFIED] = 'i', [SCALAR] = 's', [UNIFORM] = 'u', [DIVERGENT] = 'v'};
