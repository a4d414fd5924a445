/* Turns LLVM's parameters and results into the builder's, so that each lands in the registers that
 * llc gives it. Source: SITargetLowering::getRegisterTypeForCallingConv, and ExpandVariadics. */
#include "front/llvm/importer.h"
#include "target/subtarget.h"

enum { MAX_RESULT_DWORDS = 32, MAX_PARAMETER_SCALARS = 1 << 13, VARIADIC_ALIGNMENT = 4 };

typedef LIST(gputd_value) Values;
typedef LIST(unsigned) Widths;

/* How one of LLVM's parameters, or its result, is passed. */
typedef struct Passed {
  const FrontType *type;
  gputd_op extension;    /* For a narrow integer that must fill its registers; else 0. */
  const FrontType *copy; /* What a byval pointer points to. */
  uint32_t alignment;    /* Of that. */
  unsigned first, count; /* The builder's values. */
} Passed;

struct CallLayout {
  gputd_function_type type;
  Passed *parameters, result;
  unsigned num_parameters;
  /* A result that is too large for registers goes to a private address, which comes first. */
  bool returns_in_memory;
  bool is_variadic; /* The flat address of the other arguments comes last. */
};

gputd_function_type gt_ll_type_of_layout(const CallLayout *layout) {
  return layout->type;
}

/* Scalars and vectors */

typedef enum {
  AS_THEY_ARE,
  AS_DWORDS,  /* Each wide integer is cut up. */
  IN_PAIRS,   /* Two elements of 16 bits share a dword. */
  AS_BUFFERS, /* Of a vector of pointers into buffers, the descriptors come first, then the offsets.
               */
  AS_SINGLES  /* A chip with no 16-bit arithmetic passes such floats converted. */
} Packing;

static Packing packing_of(const Importer *im, const FrontType *type) {
  if (type->kind == TYPE_POINTER && type->space == FE_SPACE_BUFFER)
    return AS_BUFFERS;
  if (type->bits != 16)
    return type->bits > 64 ? AS_DWORDS : AS_THEY_ARE;
  if (gt_has_feature(gputd_module_subtarget(im->fe.module), FEATURE_16_BIT_INSTS))
    return type->count > 1 ? IN_PAIRS : AS_THEY_ARE;
  return type->kind == TYPE_INTEGER ? AS_THEY_ARE : AS_SINGLES;
}

static unsigned dwords_in(uint64_t bits) {
  return (unsigned)divide_up(bits, 32);
}

static unsigned passed_bits(const Importer *im, const FrontType *type, gputd_op extension) {
  if (packing_of(im, type) != AS_THEY_ARE)
    return 32;
  return extension ? 32 * dwords_in(type->bits) : type->bits;
}

static unsigned passed_count(const Importer *im, const FrontType *type) {
  Packing packing = packing_of(im, type);
  if (packing == IN_PAIRS)
    return dwords_in(16 * type->count);
  return (unsigned)type->count * (type->bits > 64 ? dwords_in(type->bits) : 1);
}

static void append_dwords(Frontend *fe, ScalarSpan from, Values *out) {
  ScalarSpan dwords = new_scalars(fe, dwords_in(from.count * from.bits), 32);
  gt_fe_repack(fe, from, dwords);
  for (uint64_t i = 0; i < dwords.count; i++)
    LIST_PUSH(&fe->arena, *out, (gputd_value)dwords.scalars[i]);
}

static void pack_buffers(Frontend *fe, const Scalar *pointers, uint64_t count, Values *out) {
  for (uint64_t i = 0; i < count; i++) {
    Scalar descriptor = zext_or_trunc(fe, DESCRIPTOR_BITS, pointers[i]);
    append_dwords(fe, (ScalarSpan){&descriptor, 1, DESCRIPTOR_BITS}, out);
  }
  for (uint64_t i = 0; i < count; i++)
    LIST_PUSH(&fe->arena, *out, (gputd_value)gt_fe_buffer_offset(fe, pointers[i]));
}

static void pack_leaf(Importer *im, const FrontType *type, const Scalar *scalars,
                      gputd_op extension, Values *out) {
  Frontend *fe = &im->fe;
  Packing packing = packing_of(im, type);
  if (packing == AS_BUFFERS) {
    pack_buffers(fe, scalars, type->count, out);
    return;
  }
  if (packing == IN_PAIRS) {
    append_dwords(fe, (ScalarSpan){(Scalar *)scalars, type->count, 16}, out);
    return;
  }
  for (uint64_t i = 0; i < type->count; i++) {
    Scalar scalar = scalars[i];
    if (extension)
      scalar = gt_fe_resize(fe, extension, 32 * dwords_in(type->bits), scalar);
    if (packing == AS_SINGLES)
      scalar = float_convert(fe, 32, promote(fe, type, scalar));
    if (packing == AS_DWORDS)
      append_dwords(fe, (ScalarSpan){&scalar, 1, width_of(fe, scalar)}, out);
    else
      LIST_PUSH(&fe->arena, *out, (gputd_value)scalar);
  }
}

static void take_dwords(Frontend *fe, const gputd_value **next, ScalarSpan to) {
  ScalarSpan dwords = new_scalars(fe, dwords_in(to.count * to.bits), 32);
  for (uint64_t i = 0; i < dwords.count; i++)
    dwords.scalars[i] = checked(fe, *(*next)++);
  gt_fe_repack(fe, dwords, to);
}

static void unpack_buffers(Frontend *fe, const gputd_value **next, Scalar *pointers,
                           uint64_t count) {
  take_dwords(fe, next, (ScalarSpan){pointers, count, DESCRIPTOR_BITS});
  for (uint64_t i = 0; i < count; i++)
    pointers[i] = gt_fe_join(fe, pointers[i], checked(fe, *(*next)++));
}

static void unpack_leaf(Importer *im, const FrontType *type, const gputd_value **next,
                        Scalar *scalars) {
  Frontend *fe = &im->fe;
  Packing packing = packing_of(im, type);
  if (packing == AS_BUFFERS) {
    unpack_buffers(fe, next, scalars, type->count);
    return;
  }
  if (packing == IN_PAIRS) {
    take_dwords(fe, next, (ScalarSpan){scalars, type->count, 16});
    return;
  }
  for (uint64_t i = 0; i < type->count; i++) {
    if (packing == AS_DWORDS) {
      take_dwords(fe, next, (ScalarSpan){&scalars[i], 1, type->bits});
      continue;
    }
    Scalar scalar = checked(fe, *(*next)++);
    if (packing == AS_THEY_ARE)
      scalars[i] = zext_or_trunc(fe, type->bits, scalar);
    else
      scalars[i] =
          type->kind == TYPE_BFLOAT ? gt_fe_to_bfloat(fe, scalar) : float_convert(fe, 16, scalar);
  }
}

/* Any type. Aggregates are passed member by member. */

static void list_widths(Importer *im, const FrontType *type, gputd_op extension, Widths *out) {
  for (uint64_t i = 0; type->count && is_aggregate(type) && i < type->length; i++)
    list_widths(im, member_of(type, i).type, 0, out);
  for (unsigned i = 0; !is_aggregate(type) && i < passed_count(im, type); i++)
    LIST_PUSH(&im->module_arena, *out, passed_bits(im, type, extension));
}

static void pack(Importer *im, const FrontType *type, const Scalar *scalars, gputd_op extension,
                 Values *out) {
  if (!is_aggregate(type))
    pack_leaf(im, type, scalars, extension, out);
  for (uint64_t i = 0; type->count && is_aggregate(type) && i < type->length; i++)
    pack(im, member_of(type, i).type, scalars + member_of(type, i).first, 0, out);
}

static void unpack_into(Importer *im, const FrontType *type, const gputd_value **next,
                        Scalar *scalars) {
  if (!is_aggregate(type))
    unpack_leaf(im, type, next, scalars);
  for (uint64_t i = 0; type->count && is_aggregate(type) && i < type->length; i++)
    unpack_into(im, member_of(type, i).type, next, scalars + member_of(type, i).first);
}

static FrontValue *unpack(Importer *im, const FrontType *type, const gputd_value *values) {
  FrontValue *value = new_value(&im->fe, type);
  unpack_into(im, type, &values, value->scalars);
  return value;
}

/* The layout */

static void check_convention(Importer *im, LLVMValueRef subject) {
  unsigned convention = LLVMIsAFunction(subject) ? LLVMGetFunctionCallConv(subject)
                                                 : LLVMGetInstructionCallConv(subject);
  if (convention != LLVMCCallConv && convention != LLVMFastCallConv &&
      convention != LLVMColdCallConv)
    REFUSE(&im->fe,
           "the calling convention of '%s' (number %u) is not supported: only ccc, fastcc, coldcc "
           "and kernels are, and no graphics stage",
           name_of(LLVMIsAFunction(subject) ? subject : LLVMGetCalledValue(subject)), convention);
}

/* `index` is that of its attributes. */
static Passed describe(Importer *im, LLVMValueRef subject, unsigned index, LLVMTypeRef llvm_type,
                       Widths *widths) {
  Passed passed = {.type = import_type(im, llvm_type), .first = widths->count};
  LLVMAttributeRef byval = attribute_at(subject, index, im->kinds.byval);
  LLVMAttributeRef align = attribute_at(subject, index, im->kinds.align);
  if (passed.type->count > MAX_PARAMETER_SCALARS)
    REFUSE(&im->fe, "a parameter or a result has more than %d elements", MAX_PARAMETER_SCALARS);
  if (attribute_at(subject, index, im->kinds.signext))
    passed.extension = GPUTD_OP_SEXT;
  else if (attribute_at(subject, index, im->kinds.zeroext))
    passed.extension = GPUTD_OP_ZEXT;
  if (byval) {
    passed.copy = import_type(im, LLVMGetTypeAttributeValue(byval));
    passed.alignment = align ? (uint32_t)LLVMGetEnumAttributeValue(align) : passed.copy->alignment;
    LIST_PUSH(&im->module_arena, *widths, 32);
  } else {
    list_widths(im, passed.type, passed.extension, widths);
  }
  passed.count = widths->count - passed.first;
  return passed;
}

static bool promises(LLVMValueRef subject, const char *name) {
  return LLVMIsAFunction(subject)
             ? function_attribute(subject, name) != NULL
             : LLVMGetCallSiteStringAttribute(subject, LLVMAttributeFunctionIndex, name,
                                              (unsigned)strlen(name)) != NULL;
}

/* A workgroup's ID shares its register with a cluster's. */
static void omit_builtins(const Importer *im, LLVMValueRef subject, gputd_function_type type) {
  static const struct {
    gputd_builtin builtin;
    const char *attribute, *also;
  } rows[] = {{GPUTD_BUILTIN_LOCAL_ID_X, "amdgpu-no-workitem-id-x", NULL},
              {GPUTD_BUILTIN_LOCAL_ID_Y, "amdgpu-no-workitem-id-y", NULL},
              {GPUTD_BUILTIN_LOCAL_ID_Z, "amdgpu-no-workitem-id-z", NULL},
              {GPUTD_BUILTIN_GROUP_ID_X, "amdgpu-no-workgroup-id-x", "amdgpu-no-cluster-id-x"},
              {GPUTD_BUILTIN_GROUP_ID_Y, "amdgpu-no-workgroup-id-y", "amdgpu-no-cluster-id-y"},
              {GPUTD_BUILTIN_GROUP_ID_Z, "amdgpu-no-workgroup-id-z", "amdgpu-no-cluster-id-z"},
              {GPUTD_BUILTIN_HIDDEN_ARGUMENTS, "amdgpu-no-implicitarg-ptr", NULL},
              {GPUTD_BUILTIN_DISPATCH_PACKET, "amdgpu-no-dispatch-ptr", NULL},
              {GPUTD_BUILTIN_QUEUE, "amdgpu-no-queue-ptr", NULL},
              {GPUTD_BUILTIN_DISPATCH_ID, "amdgpu-no-dispatch-id", NULL},
              {GPUTD_BUILTIN_KERNEL_ID, "amdgpu-no-lds-kernel-id", NULL}};
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    if (promises(subject, rows[i].attribute) && (!rows[i].also || promises(subject, rows[i].also)))
      gputd_omit_builtin(im->fe.module, type, rows[i].builtin);
}

static void set_passing(const Importer *im, LLVMValueRef subject, const CallLayout *layout) {
  for (unsigned i = 0; i < layout->num_parameters; i++) {
    const Passed *passed = &layout->parameters[i];
    if (passed->copy)
      gputd_pass_copy(im->fe.module, layout->type, passed->first,
                      (uint32_t)MIN(passed->copy->size, UINT32_MAX), passed->alignment);
    else if (attribute_at(subject, i + 1, im->kinds.inreg))
      for (unsigned k = 0; k < passed->count; k++)
        gputd_pass_in_scalars(im->fe.module, layout->type, passed->first + k);
  }
}

static unsigned count_dwords(const Widths *widths) {
  unsigned dwords = 0;
  for (uint32_t i = 0; i < widths->count; i++)
    dwords += dwords_in(widths->items[i]);
  return dwords;
}

const CallLayout *gt_ll_lay_out_call(Importer *im, LLVMValueRef subject) {
  Arena *arena = &im->module_arena;
  check_convention(im, subject);
  LLVMTypeRef type = LLVMIsAFunction(subject) ? LLVMGlobalGetValueType(subject)
                                              : LLVMGetCalledFunctionType(subject);
  CallLayout *layout = NEW(arena, CallLayout);
  Widths parameters = {0}, results = {0};
  layout->result =
      describe(im, subject, LLVMAttributeReturnIndex, LLVMGetReturnType(type), &results);
  layout->returns_in_memory = count_dwords(&results) > MAX_RESULT_DWORDS;
  if (layout->returns_in_memory) {
    layout->result.count = results.count = 0;
    LIST_PUSH(arena, parameters, 32);
  }
  layout->num_parameters = LLVMCountParamTypes(type);
  layout->parameters = NEW_UNINITIALIZED(arena, Passed, layout->num_parameters);
  LLVMTypeRef *types = NEW_UNINITIALIZED(arena, LLVMTypeRef, layout->num_parameters);
  LLVMGetParamTypes(type, types);
  for (unsigned i = 0; i < layout->num_parameters; i++)
    layout->parameters[i] = describe(im, subject, i + 1, types[i], &parameters);
  layout->is_variadic = LLVMIsFunctionVarArg(type);
  if (layout->is_variadic)
    LIST_PUSH(arena, parameters, 64);
  layout->type = gputd_add_function_type(im->fe.module, parameters.count, parameters.items,
                                         results.count, results.items);
  set_passing(im, subject, layout);
  omit_builtins(im, subject, layout->type);
  return layout;
}

/* The caller's side */

static MemoryRef private_ref(Scalar address, uint32_t alignment) {
  return (MemoryRef){.address = address, .space = GPUTD_SPACE_PRIVATE, .alignment = alignment};
}

static MemoryRef new_temporary(Frontend *fe, uint64_t size, uint32_t alignment) {
  return private_ref(
      checked(fe, gputd_add_memory(fe->kernel, GPUTD_SPACE_PRIVATE, size, alignment)), alignment);
}

static void copy_to(Frontend *fe, MemoryRef target, const FrontValue *pointer, uint32_t alignment,
                    uint64_t size) {
  gt_fe_transfer(fe, &(MemTransfer){.target = target,
                                    .source = memory_ref(pointer, alignment, false),
                                    .known_length = size});
}

/* The builder copies only from private memory. */
static Scalar original_of_copy(Frontend *fe, const Passed *passed, const FrontValue *pointer) {
  if (pointer->provenance.space == GPUTD_SPACE_PRIVATE)
    return pointer->scalars[0];
  MemoryRef temporary = new_temporary(fe, passed->copy->size, passed->alignment);
  copy_to(fe, temporary, pointer, passed->alignment, passed->copy->size);
  return temporary.address;
}

static const FrontType *variadic_type(Importer *im, LLVMValueRef call, unsigned index) {
  LLVMAttributeRef byval = attribute_at(call, index + 1, im->kinds.byval);
  return byval ? import_type(im, LLVMGetTypeAttributeValue(byval))
               : type_of(im, LLVMGetOperand(call, index));
}

static Scalar pass_variadic(Importer *im, LLVMValueRef call, unsigned first) {
  Frontend *fe = &im->fe;
  unsigned end = LLVMGetNumArgOperands(call);
  uint64_t size = 0, offset = 0;
  for (unsigned i = first; i < end; i++)
    size += align_up(variadic_type(im, call, i)->size, VARIADIC_ALIGNMENT);
  MemoryRef all = new_temporary(fe, size, VARIADIC_ALIGNMENT);
  for (unsigned i = first; i < end; i++) {
    MemoryRef slot = gt_fe_offset_ref(fe, all, offset);
    if (attribute_at(call, i + 1, im->kinds.byval))
      copy_to(fe, slot, raw_operand(im, call, i), 1, variadic_type(im, call, i)->size);
    else
      gt_fe_store(fe, slot, operand(im, call, i));
    offset += align_up(variadic_type(im, call, i)->size, VARIADIC_ALIGNMENT);
  }
  Scalar halves[2] = {all.address, builtin(fe, GPUTD_BUILTIN_PRIVATE_APERTURE)};
  return concatenate(fe, (ScalarSpan){halves, 2, 32});
}

static void pass_arguments(Importer *im, LLVMValueRef call, const CallLayout *layout, Values *out) {
  Frontend *fe = &im->fe;
  for (unsigned i = 0; i < layout->num_parameters; i++) {
    const Passed *passed = &layout->parameters[i];
    if (passed->copy)
      LIST_PUSH(&fe->arena, *out,
                (gputd_value)original_of_copy(fe, passed, raw_operand(im, call, i)));
    else
      pack(im, passed->type, operand(im, call, i)->scalars, passed->extension, out);
  }
  if (layout->is_variadic)
    LIST_PUSH(&fe->arena, *out, (gputd_value)pass_variadic(im, call, layout->num_parameters));
}

const FrontValue *gt_ll_build_call(Importer *im, LLVMValueRef call, const CallLayout *layout,
                                   gputd_global function) {
  Frontend *fe = &im->fe;
  const FrontType *type = layout->result.type;
  Values arguments = {0};
  MemoryRef room = {0};
  if (layout->returns_in_memory) {
    room = new_temporary(fe, type->size, type->alignment);
    LIST_PUSH(&fe->arena, arguments, (gputd_value)room.address);
  }
  pass_arguments(im, call, layout, &arguments);
  gputd_value results[MAX_RESULT_DWORDS];
  if (function) {
    gputd_build_call(fe->kernel, function, arguments.count, arguments.items, layout->result.count,
                     results);
  } else {
    const FrontValue *callee = raw_value_of(im, LLVMGetCalledValue(call));
    Scalar address = zext_or_trunc(fe, 64, gt_fe_address_in(fe, callee, callee->type->space));
    gputd_build_indirect_call(fe->kernel, layout->type, (gputd_value)address, arguments.count,
                              arguments.items, layout->result.count, results);
  }
  gt_fe_add_work(fe, arguments.count);
  return layout->returns_in_memory ? gt_fe_load(fe, room, type) : unpack(im, type, results);
}

/* The callee's side */

static Scalar parameter(Frontend *fe, unsigned index) {
  return checked(fe, gputd_build_parameter(fe->kernel, index));
}

static const FrontValue *receive(Importer *im, const Passed *passed) {
  Frontend *fe = &im->fe;
  if (passed->copy) {
    if (passed->type->space != GPUTD_SPACE_PRIVATE && passed->type->space != GPUTD_SPACE_FLAT)
      REFUSE(fe, "a byval argument is not in private memory");
    FrontValue *pointer = scalar_value(fe, passed->type, parameter(fe, passed->first));
    pointer->provenance.space = GPUTD_SPACE_PRIVATE;
    return pointer;
  }
  gputd_value *values = NEW_UNINITIALIZED(&fe->arena, gputd_value, passed->count);
  for (unsigned i = 0; i < passed->count; i++)
    values[i] = (gputd_value)parameter(fe, passed->first + i);
  return unpack(im, passed->type, values);
}

void gt_ll_receive_parameters(Importer *im, const CallLayout *layout) {
  unsigned next = layout->returns_in_memory;
  for (unsigned i = 0; i < layout->num_parameters; i++) {
    LLVMValueRef source = LLVMGetParam(im->root, i);
    if (LLVMGetFirstUse(source))
      map_put(&im->values, source, receive(im, &layout->parameters[i]));
    next += layout->parameters[i].count;
  }
  if (layout->is_variadic)
    im->variadic_arguments = parameter(&im->fe, next);
}

void gt_ll_build_return(Importer *im, const CallLayout *layout, const FrontValue *result) {
  Frontend *fe = &im->fe;
  const FrontType *type = layout->result.type;
  Values values = {0};
  if (type->count && is_narrowed(result))
    result = gt_fe_widen_pointer(fe, result);
  if (layout->returns_in_memory)
    gt_fe_store(fe, private_ref(parameter(fe, 0), MIN(type->alignment, 4)), result);
  else if (type->count)
    pack(im, type, result->scalars, layout->result.extension, &values);
  gputd_build_return_values(fe->kernel, values.count, values.items);
}
