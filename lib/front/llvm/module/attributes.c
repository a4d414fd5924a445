/* A kernel's attributes and metadata, as the builder's options. docs/llvm-input.md says of each one
 * that llc reads whether it is honoured, refused, or can be ignored. */
#include "front/llvm/importer.h"
#include "target/subtarget.h"

#include <gputd/query.h>
#include <stdio.h>
#include <stdlib.h>

static void set_option(Importer *im, gputd_kernel_option option, uint32_t value) {
  if (value)
    gputd_kernel_set_option(im->fe.kernel, option, value);
}

/* Reads from `least` to `most` numbers between commas. What is absent is 0. Returns how many. */
static unsigned read_numbers(Importer *im, const char *name, unsigned least, unsigned most,
                             uint32_t *numbers) {
  const char *text = function_attribute(im->subject, name);
  memset(numbers, 0, most * sizeof *numbers);
  unsigned count = 0;
  for (const char *rest = text; rest;) {
    char *end;
    unsigned long long number = strtoull(rest, &end, 0);
    numbers[count++] = (uint32_t)number;
    bool ends_well = *end ? *end == ',' && count < most : count >= least;
    if (end == rest || number > UINT32_MAX || !ends_well)
      REFUSE(&im->fe, "\"%s\"=\"%s\" does not have the numbers that this attribute takes", name,
             text);
    rest = *end ? end + 1 : NULL;
  }
  return count;
}

/* The launch */

/* One of CUDA's launch bounds: the product of "X[,Y[,Z]]", or 0. */
static uint32_t launch_bound(Importer *im, const char *name) {
  uint32_t sizes[3];
  unsigned count = read_numbers(im, name, 1, 3, sizes);
  uint64_t product = count > 0;
  for (unsigned axis = 0; axis < count; axis++)
    product = MIN(product * sizes[axis], UINT32_MAX);
  return (uint32_t)product;
}

static void set_axes(Importer *im, gputd_kernel_option first, const char *kind) {
  LLVMValueRef node = global_node(im, im->subject, kind);
  for (unsigned axis = 0; node && axis < 3; axis++)
    gputd_kernel_set_option(im->fe.kernel, first + axis, node_number(node, axis));
}

/* The waves that each SIMD must hold for this many workgroups to share a unit. */
static uint32_t waves_for(const Importer *im, uint32_t workgroups, uint32_t work_items) {
  const gputd_subtarget *st = gputd_module_subtarget(im->fe.module);
  uint64_t waves = (uint64_t)workgroups * divide_up(work_items, gputd_get_wavefront_size(st));
  return (uint32_t)MIN(divide_up(waves, gputd_get_eus_per_cu(st)), gputd_get_max_waves_per_eu(st));
}

static void set_cuda_bounds(Importer *im) {
  static const char *const clusters[] = {"nvvm.cluster_dim", "nvvm.maxclusterrank",
                                         "nvvm.blocksareclusters"};
  for (size_t i = 0; i < COUNT_OF(clusters); i++)
    if (function_attribute(im->subject, clusters[i]))
      REFUSE(&im->fe, "clusters (\"%s\") are not supported", clusters[i]);
  uint32_t most = launch_bound(im, "nvvm.maxntid"), required = launch_bound(im, "nvvm.reqntid");
  uint32_t numbers[3];
  set_option(im, GPUTD_KERNEL_MAX_WORKGROUP_SIZE, required ? required : most);
  unsigned axes = read_numbers(im, "nvvm.reqntid", 1, 3, numbers);
  for (unsigned axis = 0; axes && axis < 3; axis++)
    set_option(im, GPUTD_KERNEL_WORKGROUP_SIZE_X + axis, axis < axes ? numbers[axis] : 1);
  read_numbers(im, "nvvm.maxnreg", 1, 1, numbers);
  set_option(im, GPUTD_KERNEL_MAX_VGPRS, numbers[0]);
  if (read_numbers(im, "nvvm.minctasm", 1, 1, numbers))
    set_option(im, GPUTD_KERNEL_MIN_WAVES, waves_for(im, numbers[0], required ? required : most));
}

static void set_workgroup_size(Importer *im) {
  uint32_t range[2];
  read_numbers(im, "amdgpu-flat-work-group-size", 2, 2, range);
  if (range[0] > range[1])
    REFUSE(&im->fe, "\"amdgpu-flat-work-group-size\" has a minimum of %u and a maximum of %u",
           range[0], range[1]);
  set_option(im, GPUTD_KERNEL_MAX_WORKGROUP_SIZE, range[1]);
  set_cuda_bounds(im);
  set_axes(im, GPUTD_KERNEL_WORKGROUP_SIZE_X, "reqd_work_group_size");
  set_axes(im, GPUTD_KERNEL_SIZE_HINT_X, "work_group_size_hint");
  const char *uniform = function_attribute(im->subject, "uniform-work-group-size");
  set_option(im, GPUTD_KERNEL_UNIFORM_WORKGROUPS,
             im->dialect != DIALECT_AMDGCN || (uniform && strcmp(uniform, "true") == 0));
}

static void set_grid_limits(Importer *im) {
  uint32_t most[3];
  read_numbers(im, "amdgpu-max-num-workgroups", 3, 3, most);
  for (unsigned axis = 0; axis < 3; axis++)
    if (most[axis] != UINT32_MAX)
      set_option(im, GPUTD_KERNEL_MAX_WORKGROUPS_X + axis, most[axis]);
}

static void set_register_limits(Importer *im) {
  uint32_t numbers[2];
  read_numbers(im, "amdgpu-waves-per-eu", 1, 2, numbers);
  set_option(im, GPUTD_KERNEL_MIN_WAVES, numbers[0]);
  set_option(im, GPUTD_KERNEL_MAX_WAVES, numbers[1]);
  read_numbers(im, "amdgpu-num-vgpr", 1, 1, numbers);
  set_option(im, GPUTD_KERNEL_MAX_VGPRS, numbers[0]);
  read_numbers(im, "amdgpu-num-sgpr", 1, 1, numbers);
  set_option(im, GPUTD_KERNEL_MAX_SGPRS, numbers[0]);
}

static void set_services(Importer *im) {
  static const struct {
    const char *unless;
    uint32_t service;
  } services[] = {{"amdgpu-no-hostcall-ptr", GPUTD_SERVICE_HOSTCALL},
                  {"amdgpu-no-multigrid-sync-arg", GPUTD_SERVICE_MULTIGRID},
                  {"amdgpu-no-heap-ptr", GPUTD_SERVICE_HEAP},
                  {"amdgpu-no-default-queue", GPUTD_SERVICE_DEFAULT_QUEUE},
                  {"amdgpu-no-completion-action", GPUTD_SERVICE_COMPLETION_ACTION},
                  {"amdgpu-no-queue-ptr", GPUTD_SERVICE_QUEUE}};
  uint32_t wanted = im->has_printf_buffer ? GPUTD_SERVICE_PRINTF : 0;
  for (unsigned i = 0; i < COUNT_OF(services); i++)
    wanted |= function_attribute(im->subject, services[i].unless) ? 0 : services[i].service;
  set_option(im, GPUTD_KERNEL_SERVICES, wanted);
}

/* Floats */

static bool is_word(const char *text, size_t length, const char *word) {
  return length == strlen(word) && memcmp(text, word, length) == 0;
}

/* The hardware can flush only to a zero of the same sign. As in llc, no other mode flushes. */
static bool flushes(Importer *im, const char *word, size_t length) {
  if (is_word(word, length, "preserve-sign"))
    return true;
  if (length && !is_word(word, length, "ieee") && !is_word(word, length, "dynamic") &&
      !is_word(word, length, "positive-zero"))
    REFUSE(&im->fe, "'%.*s' is not a denormal mode", (int)MIN(length, 40), word);
  return false;
}

/* A mode is "RESULTS,INPUTS", or one word for both. */
static gputd_flush flush_of(Importer *im, const char *mode) {
  if (!mode)
    return GPUTD_FLUSH_NONE;
  const char *comma = strchr(mode, ',');
  bool results = flushes(im, mode, strcspn(mode, ","));
  bool inputs = comma && comma[1] ? flushes(im, comma + 1, strlen(comma + 1)) : results;
  if (inputs)
    return results ? GPUTD_FLUSH_ALL : GPUTD_FLUSH_INPUTS;
  return results ? GPUTD_FLUSH_RESULTS : GPUTD_FLUSH_NONE;
}

static bool is_mode_on(const Importer *im, const char *name) {
  const char *text = function_attribute(im->subject, name);
  return !text || !*text || strcmp(text, "true") == 0;
}

static void set_float_modes(Importer *im) {
  const char *general = function_attribute(im->subject, "denormal-fp-math");
  const char *single = function_attribute(im->subject, "denormal-fp-math-f32");
  set_option(im, GPUTD_KERNEL_FLUSH_F32_DENORMALS,
             flush_of(im, single && *single ? single : general));
  set_option(im, GPUTD_KERNEL_FLUSH_F64_DENORMALS, flush_of(im, general));
  gputd_kernel_set_option(im->fe.kernel, GPUTD_KERNEL_IEEE_MODE, is_mode_on(im, "amdgpu-ieee"));
  gputd_kernel_set_option(im->fe.kernel, GPUTD_KERNEL_DX10_CLAMP,
                          is_mode_on(im, "amdgpu-dx10-clamp"));
}

/* What only a runtime reads */

static void set_language(Importer *im) {
  const char *name = "opencl.ocl.version";
  unsigned count = LLVMGetNamedMetadataNumOperands(im->source, name);
  if (!count)
    return;
  LLVMValueRef *versions = NEW_ARRAY(&im->fe.arena, LLVMValueRef, count);
  LLVMGetNamedMetadataOperands(im->source, name, versions);
  set_option(im, GPUTD_KERNEL_OPENCL_VERSION,
             100 * node_number(versions[0], 0) + 10 * node_number(versions[0], 1));
}

/* As OpenCL C spells it, less any "u". */
static const char *scalar_type_name(const FrontType *type) {
  static const char *const names[][4] = {[TYPE_INTEGER] = {"char", "short", "int", "long"},
                                         [TYPE_FLOAT] = {"", "half", "float", "double"}};
  bool has_name = (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT) &&
                  is_power_of_two(type->bits) && type->bits >= 8 && type->bits <= 64;
  return has_name ? names[type->kind][count_trailing_zeros(type->bits / 8)] : "unknown";
}

/* The node has a value of the type, and whether that is signed. */
static void describe_vector_type(Importer *im) {
  LLVMValueRef node = global_node(im, im->subject, "vec_type_hint");
  LLVMValueRef sample = LLVMIsAConstant(node_operand(node, 0));
  if (!sample)
    return;
  const FrontType *type = type_of(im, sample);
  const char *sign = type->kind == TYPE_INTEGER && !node_number(node, 1) ? "u" : "";
  char name[32];
  snprintf(name, sizeof name, "%s%s%.0u", sign, scalar_type_name(type),
           type->element ? (unsigned)type->length : 0);
  gputd_describe_kernel(im->fe.kernel, "vec_type_hint", name);
}

static void describe_kind(Importer *im) {
  if (function_attribute(im->subject, "device-init"))
    gputd_describe_kernel(im->fe.kernel, "kind", "init");
  else if (function_attribute(im->subject, "device-fini"))
    gputd_describe_kernel(im->fe.kernel, "kind", "fini");
}

/* What needs code */

/* After LLVM has laid out local memory itself, as it does when it links, "amdgpu-lds-size" bytes
 * from address 0 are taken. The variable with the largest alignment goes there. */
static void reserve_placed_local_memory(Importer *im) {
  enum { LARGEST_ALIGNMENT = 1 << 16 };
  uint32_t range[2];
  read_numbers(im, "amdgpu-lds-size", 1, 2, range);
  im->placed_local_bytes = range[0];
  if (range[0])
    gputd_add_memory(im->fe.kernel, GPUTD_SPACE_LOCAL, range[0], LARGEST_ALIGNMENT);
}

void gt_ll_reserve_hidden_arguments(Importer *im) {
  uint32_t bytes;
  bool has_none = read_numbers(im, "amdgpu-implicitarg-num-bytes", 1, 1, &bytes) && !bytes;
  if (!has_none && !function_attribute(im->subject, "amdgpu-no-implicitarg-ptr"))
    gputd_build_builtin(im->fe.kernel, GPUTD_BUILTIN_HIDDEN_ARGUMENTS);
}

/* Functions */

static gputd_inlining inlining_of(const Importer *im, LLVMValueRef function) {
  if (attribute_at(function, LLVMAttributeFunctionIndex, im->kinds.noinline))
    return GPUTD_INLINE_NEVER;
  return attribute_at(function, LLVMAttributeFunctionIndex, im->kinds.alwaysinline)
             ? GPUTD_INLINE_ALWAYS
             : GPUTD_INLINE_IF_CHEAP;
}

/* Only a kernel has a launch. A function says what it was compiled to fit. */
static void import_function_attributes(Importer *im) {
  uint32_t range[2];
  read_numbers(im, "amdgpu-flat-work-group-size", 2, 2, range);
  set_option(im, GPUTD_KERNEL_MAX_WORKGROUP_SIZE, range[1]);
  set_option(im, GPUTD_KERNEL_INLINING, inlining_of(im, im->subject));
  set_register_limits(im);
  set_float_modes(im);
  im->placed_local_bytes = UINT32_MAX; /* Its kernels answer for that. */
}

void gt_ll_import_attributes(Importer *im) {
  LLVMValueRef kernel = im->subject;
  if (LLVMHasPrefixData(kernel) || LLVMHasPrologueData(kernel))
    REFUSE(&im->fe, "prefix and prologue data are not supported");
  if (global_node(im, kernel, "associated"))
    REFUSE(&im->fe,
           "a runtime handle (!associated), for enqueuing on the device, is not supported");
  if (gt_ll_turns_off(kernel, FEATURE_UNALIGNED_ACCESS_MODE) &&
      !gputd_module_subtarget(im->fe.module)->has_unaligned_mode_off)
    REFUSE(&im->fe, "it has -unaligned-access-mode, which needs the same in -mattr");
  read_numbers(im, "amdgpu-32bit-address-high-bits", 1, 1, &im->fe.upper_address);
  if (!is_kernel(kernel)) {
    import_function_attributes(im);
    return;
  }
  set_option(im, GPUTD_KERNEL_ID,
             node_number(global_node(im, kernel, "llvm.amdgcn.lds.kernel.id"), 0));
  gputd_kernel_set_option(im->fe.kernel, GPUTD_KERNEL_LINKAGE, gt_ll_linkage_flags(im, kernel));
  gputd_place_kernel(im->fe.kernel, section_of(kernel), gt_ll_comdat_of(im, kernel));
  set_workgroup_size(im);
  set_grid_limits(im);
  set_register_limits(im);
  set_services(im);
  set_float_modes(im);
  set_language(im);
  describe_vector_type(im);
  describe_kind(im);
  reserve_placed_local_memory(im);
  if (im->dynamic_local_alignment)
    gputd_add_memory(im->fe.kernel, GPUTD_SPACE_LOCAL, 0, im->dynamic_local_alignment);
}
