/* A kernel and its arguments. Their metadata follows llc's, key for key. */
#include "front/llvm/importer.h"
#include "opt/calls/cost.h"

/* Clang's metadata on a kernel, each with an operand for each argument. */
enum { ARG_NAME, ARG_TYPE, ARG_BASE_TYPE, ARG_ACCESS, ARG_QUALIFIERS, NUM_NODES };

typedef struct KernelSignature {
  LLVMValueRef function;
  LLVMValueRef nodes[NUM_NODES];
} KernelSignature;

static KernelSignature signature_of(const Importer *im, LLVMValueRef function) {
  static const char *const names[NUM_NODES] = {"kernel_arg_name", "kernel_arg_type",
                                               "kernel_arg_base_type", "kernel_arg_access_qual",
                                               "kernel_arg_type_qual"};
  KernelSignature signature = {.function = function};
  for (unsigned n = 0; n < NUM_NODES; n++)
    signature.nodes[n] = global_node(im, function, names[n]);
  return signature;
}

/* Empty if it is missing. */
static const char *node_string(LLVMValueRef node, unsigned index) {
  LLVMValueRef value = node_operand(node, index);
  unsigned length = 0;
  const char *text = value ? LLVMGetMDString(value, &length) : NULL;
  return length ? text : "";
}

static LLVMAttributeRef attribute_of(const KernelSignature *signature, unsigned index,
                                     unsigned kind) {
  return LLVMGetEnumAttributeAtIndex(signature->function, index + 1, kind);
}

static bool is_never_written(const Importer *im, const KernelSignature *signature, unsigned index) {
  return attribute_of(signature, index, im->kinds.readonly) ||
         attribute_of(signature, index, im->kinds.readnone);
}

/* NULL for a plain value or pointer. */
static const char *value_kind(const char *base_type, const char *qualifiers) {
  size_t length = strlen(base_type);
  if (strstr(qualifiers, "pipe"))
    return "pipe";
  if (length >= sizeof "image1d_t" - 1 && strncmp(base_type, "image", 5) == 0 &&
      strchr("123", base_type[5]) && base_type[6] == 'd' &&
      strcmp(base_type + length - 2, "_t") == 0)
    return "image";
  if (strcmp(base_type, "sampler_t") == 0)
    return "sampler";
  return strcmp(base_type, "queue_t") == 0 ? "queue" : NULL;
}

static void describe_argument(Importer *im, const KernelSignature *signature, unsigned index) {
  static const char *const flags[] = {"is_const", "is_restrict", "is_volatile"};
  gputd_kernel *kernel = im->fe.kernel;
  const char *type = node_string(signature->nodes[ARG_TYPE], index);
  const char *access = node_string(signature->nodes[ARG_ACCESS], index);
  const char *qualifiers = node_string(signature->nodes[ARG_QUALIFIERS], index);
  const char *kind = value_kind(node_string(signature->nodes[ARG_BASE_TYPE], index), qualifiers);
  if (*type)
    gputd_describe_argument(kernel, "type_name", type);
  if (*access && strcmp(access, "none") != 0)
    gputd_describe_argument(kernel, "access", access);
  if (kind)
    gputd_describe_argument(kernel, "value_kind", kind);
  for (unsigned i = 0; i < COUNT_OF(flags) && *qualifiers; i++)
    if (strstr(qualifiers, flags[i] + sizeof "is_" - 1))
      gputd_describe_argument(kernel, flags[i], NULL);
  if (!attribute_of(signature, index, im->kinds.noalias))
    return;
  if (is_never_written(im, signature, index))
    gputd_describe_argument(kernel, "actual_access", "read_only");
  else if (attribute_of(signature, index, im->kinds.writeonly))
    gputd_describe_argument(kernel, "actual_access", "write_only");
}

/* Returns its offset. `alignment` is a by-reference argument's own, or a pointer's pointee's. */
static uint32_t declare_argument(Importer *im, const KernelSignature *signature, unsigned index,
                                 const FrontType *type, uint32_t alignment) {
  const char *name = signature->nodes[ARG_NAME] ? node_string(signature->nodes[ARG_NAME], index)
                                                : name_of(LLVMGetParam(signature->function, index));
  name = *name ? name : NULL;
  uint32_t size = (uint32_t)MIN(type->size, UINT32_MAX);
  uint32_t offset = has_provenance(type)
                        ? gputd_add_pointer_argument(im->fe.kernel, name, type->space, alignment)
                        : gputd_add_value_argument(im->fe.kernel, name, size, alignment);
  describe_argument(im, signature, index);
  return offset;
}

static void set_provenance(const Importer *im, const KernelSignature *signature, unsigned index,
                           FrontValue *value) {
  value->provenance.alias_class = SHARED_ALIAS_CLASS;
  if (attribute_of(signature, index, im->kinds.noalias) &&
      index < UINT16_MAX - SHARED_ALIAS_CLASS) {
    value->provenance.alias_class += index + 1;
    value->provenance.is_invariant =
        pointer_bits(value->provenance.space) == 64 && is_never_written(im, signature, index);
  }
}

static FrontValue *copy_to_private(Frontend *fe, MemoryRef source, const FrontType *contents,
                                   const FrontType *pointer) {
  if (pointer->space != GPUTD_SPACE_FLAT)
    REFUSE(fe, "a byval argument of a kernel must be a generic pointer");
  uint32_t alignment = MAX(source.alignment, contents->alignment);
  FrontValue *copy = gt_fe_private_variable(fe, pointer, contents->size, alignment);
  MemoryRef target = memory_ref(copy, alignment, false);
  gt_fe_transfer(fe, &(MemTransfer){target, source, .known_length = contents->size});
  return copy;
}

/* A launch passes all of an address, even to code that would keep only 32 bits of it. */
static FrontValue *load_argument(Frontend *fe, MemoryRef ref, const FrontType *type) {
  if (!has_provenance(type) || !fe->has_far_addresses)
    return gt_fe_load(fe, ref, type);
  Scalar address;
  gt_fe_load_scalars(fe, ref, (ScalarSpan){&address, 1, type->bits});
  FrontValue *pointer = scalar_value(fe, type, address);
  if (type->space == GPUTD_SPACE_FLAT) /* The host knows no other addresses. */
    pointer->provenance.space = GPUTD_SPACE_GLOBAL;
  return pointer;
}

static void import_argument(Importer *im, const KernelSignature *signature, unsigned index) {
  Frontend *fe = &im->fe;
  LLVMValueRef parameter = LLVMGetParam(signature->function, index);
  const FrontType *type = type_of(im, parameter), *contents = type;
  LLVMAttributeRef byref = attribute_of(signature, index, im->kinds.byref);
  LLVMAttributeRef align = attribute_of(signature, index, im->kinds.align);
  /* nvptx passes a structure as if to a function, which may write to its copy. */
  LLVMAttributeRef byval =
      im->dialect == DIALECT_NVPTX ? attribute_of(signature, index, im->kinds.byval) : NULL;
  byref = byval ? byval : byref;
  if (byref)
    contents = import_type(im, LLVMGetTypeAttributeValue(byref));
  uint32_t alignment = has_provenance(contents) ? 1 : contents->alignment;
  if (align && has_provenance(type))
    alignment = (uint32_t)LLVMGetEnumAttributeValue(align);
  uint32_t offset = declare_argument(im, signature, index, contents, alignment);
  /* Using this builtin makes the metadata say that the launch adds local memory. */
  if (has_provenance(contents) && contents->space == GPUTD_SPACE_LOCAL)
    builtin(fe, GPUTD_BUILTIN_DYNAMIC_LOCAL);
  if (!LLVMGetFirstUse(parameter))
    return;

  MemoryRef ref = gt_fe_launch_ref(fe, GPUTD_BUILTIN_ARGUMENTS, offset);
  if (byref && pointer_bits(type->space) != 64)
    REFUSE(fe, "a byref argument of a kernel must be in constant memory");
  FrontValue *value = byref ? scalar_value(fe, type, ref.address) : load_argument(fe, ref, type);
  if (byval)
    value = copy_to_private(fe, ref, contents, type);
  else if (byref)
    value->provenance.space = GPUTD_SPACE_CONSTANT;
  else if (has_provenance(type))
    set_provenance(im, signature, index, value);
  map_put(&im->values, parameter, value);
}

/* To preload hidden arguments, LLVM appends the first few to the parameters, in their order.
 * Returns the offset after this one. */
static uint64_t import_hidden_argument(Importer *im, LLVMValueRef parameter, uint64_t offset) {
  const FrontType *type = type_of(im, parameter);
  offset = align_up(offset, type->alignment);
  MemoryRef ref = gt_fe_launch_ref(&im->fe, GPUTD_BUILTIN_HIDDEN_ARGUMENTS, offset);
  map_put(&im->values, parameter, gt_fe_load(&im->fe, ref, type));
  return offset + type->size;
}

static void import_arguments(Importer *im, LLVMValueRef function) {
  static const char hidden[] = "amdgpu-hidden-argument";
  KernelSignature signature = signature_of(im, function);
  uint64_t hidden_offset = 0;
  for (unsigned i = 0, count = LLVMCountParams(function); i < count; i++) {
    if (LLVMGetStringAttributeAtIndex(function, i + 1, hidden, sizeof hidden - 1))
      hidden_offset = import_hidden_argument(im, LLVMGetParam(function, i), hidden_offset);
    else
      import_argument(im, &signature, i);
  }
}

void gt_ll_begin_root(Importer *im, LLVMValueRef function, gputd_kernel *kernel) {
  enum { EXPECTED_CONSTANTS = 24 };
  uint32_t size = gt_ll_function_info(im, function)->size;
  im->subject = im->root = function;
  gt_fe_begin_kernel(&im->fe, kernel);
  gputd_kernel_set_option(kernel, GPUTD_KERNEL_SIMPLIFY, 0);
  im->values = gt_ll_new_map(&im->fe.arena, size + EXPECTED_CONSTANTS);
  im->inlining_budget = inlining_budget(size);
  im->variadic_arguments = 0;
  const gputd_subtarget *st = gputd_module_subtarget(im->fe.module);
  unsigned lanes = im->dialect == DIALECT_AMDGCN ? gt_ll_wave_size_of(function, st) : 0;
  if (is_kernel(function))
    im->kernels_wave_size = MAX(im->kernels_wave_size, lanes);
  im->source_wave_size = lanes || is_kernel(function) ? lanes : im->kernels_wave_size;
  gt_ll_import_attributes(im);
}

void gt_ll_import_kernel(Importer *im, LLVMValueRef function) {
  im->subject = function;
  gt_ll_begin_root(im, function, gputd_add_kernel(im->fe.module, gt_ll_new_symbol(im, function)));
  import_arguments(im, function);
  gt_ll_reserve_hidden_arguments(im);
  gt_ll_check_wave_size(im, function);
  gt_ll_import_body(im, function);
  gputd_build_return(im->fe.kernel);
  gt_fe_check_module(&im->fe);
  if (im->imported)
    im->imported(im->callers_context, im->fe.kernel);
}
