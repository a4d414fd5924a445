/* Chooses an entry point, checks what the module asks for, and builds the kernel around it. */
#include "front/spirv/memory/memory.h"

#include <stdio.h>

/* Those of other stages pass too, since a module may hold such shaders beside its compute ones. */
static bool is_supported(uint32_t capability) {
#define CAN(name) SpvCapability##name
  /* clang-format off */
  static const uint16_t supported[] = {
      CAN(Matrix), CAN(Shader), CAN(Geometry), CAN(Tessellation), CAN(ClipDistance),
      CAN(CullDistance), CAN(SampleRateShading), CAN(InputAttachment), CAN(DrawParameters),
      CAN(InterpolationFunction), CAN(MultiView), CAN(DemoteToHelperInvocation), CAN(DeviceGroup),

      CAN(Float16), CAN(Float64), CAN(Int8), CAN(Int16), CAN(Int64),
      CAN(StorageBuffer16BitAccess), CAN(UniformAndStorageBuffer16BitAccess),
      CAN(StoragePushConstant16), CAN(StorageInputOutput16), CAN(StorageBuffer8BitAccess),
      CAN(UniformAndStorageBuffer8BitAccess), CAN(StoragePushConstant8),
      CAN(DotProduct), CAN(DotProductInputAll), CAN(DotProductInput4x8Bit),
      CAN(DotProductInput4x8BitPacked), CAN(IntegerFunctions2INTEL), CAN(ExpectAssumeKHR),
      NewCapabilityReplicatedCompositesEXT, NewCapabilityFMAKHR, CAN(ShaderClockKHR),

      CAN(DenormPreserve), CAN(DenormFlushToZero), CAN(SignedZeroInfNanPreserve),
      CAN(RoundingModeRTE), CAN(RoundingModeRTZ), NewCapabilityFloatControls2,

      CAN(UniformBufferArrayDynamicIndexing), CAN(SampledImageArrayDynamicIndexing),
      CAN(StorageBufferArrayDynamicIndexing), CAN(StorageImageArrayDynamicIndexing),
      CAN(UniformTexelBufferArrayDynamicIndexing), CAN(StorageTexelBufferArrayDynamicIndexing),
      CAN(ShaderNonUniform), CAN(RuntimeDescriptorArray),
      CAN(UniformBufferArrayNonUniformIndexing), CAN(SampledImageArrayNonUniformIndexing),
      CAN(StorageBufferArrayNonUniformIndexing), CAN(StorageImageArrayNonUniformIndexing),
      CAN(UniformTexelBufferArrayNonUniformIndexing),
      CAN(StorageTexelBufferArrayNonUniformIndexing),

      CAN(VariablePointers), CAN(VariablePointersStorageBuffer),
      CAN(PhysicalStorageBufferAddresses), CAN(VulkanMemoryModel),
      CAN(VulkanMemoryModelDeviceScope), CAN(WorkgroupMemoryExplicitLayoutKHR),
      CAN(WorkgroupMemoryExplicitLayout8BitAccessKHR),
      CAN(WorkgroupMemoryExplicitLayout16BitAccessKHR), CAN(Int64Atomics),
      CAN(AtomicFloat32AddEXT), CAN(AtomicFloat64AddEXT), CAN(AtomicFloat32MinMaxEXT),
      CAN(AtomicFloat64MinMaxEXT),

      CAN(Sampled1D), CAN(Image1D), CAN(SampledBuffer), CAN(ImageBuffer), CAN(SampledCubeArray),
      CAN(ImageCubeArray), CAN(StorageImageMultisample), CAN(ImageMSArray), CAN(ImageQuery),
      CAN(ImageGatherExtended), CAN(MinLod), CAN(StorageImageExtendedFormats), CAN(Int64ImageEXT),
      CAN(StorageImageReadWithoutFormat), CAN(StorageImageWriteWithoutFormat),
      CAN(ImageGatherBiasLodAMD), CAN(ImageReadWriteLodAMD),
      CAN(DerivativeControl), CAN(ComputeDerivativeGroupQuadsNV),
      CAN(ComputeDerivativeGroupLinearNV),

      CAN(GroupNonUniform), CAN(GroupNonUniformVote), CAN(GroupNonUniformArithmetic),
      CAN(GroupNonUniformBallot), CAN(GroupNonUniformShuffle), CAN(GroupNonUniformShuffleRelative),
      CAN(GroupNonUniformClustered), CAN(GroupNonUniformQuad), CAN(GroupNonUniformRotateKHR),
      CAN(GroupNonUniformPartitionedNV), CAN(SubgroupBallotKHR), CAN(SubgroupVoteKHR), CAN(Groups),
      NewCapabilityQuadControlKHR, NewCapabilityCooperativeMatrixKHR};
  /* clang-format on */
#undef CAN
  for (size_t i = 0; i < COUNT_OF(supported); i++)
    if (supported[i] == capability)
      return true;
  return false;
}

static void check_capabilities(Importer *im) {
  const gputd_shader *shader = im->shader;
  for (uint32_t i = 0; i < shader->capabilities.count; i++) {
    im->inst = shader->words + shader->capabilities.items[i];
    if (!is_supported(word_at(im, 1)))
      UNSUPPORTED(im, "the capability %s is not supported",
                  gt_sp_name("Capability", im->inst[1]).text);
  }
  im->inst = shader->words + shader->memory_model_at;
  uint32_t addressing = word_at(im, 1);
  if (addressing != SpvAddressingModelLogical &&
      addressing != SpvAddressingModelPhysicalStorageBuffer64)
    UNSUPPORTED(im, "its addressing model is not one of Vulkan's");
}

/* Entry points */

static const char *name_of_entry(Importer *im, uint32_t index) {
  im->inst = im->shader->words + im->shader->entry_points.items[index];
  const char *name = gt_sp_string(im->inst, 3);
  expect(im, name, "its name has no end");
  return name;
}

static _Noreturn void refuse_entry(Importer *im, const char *wanted, unsigned num_found) {
  char names[120] = "";
  for (uint32_t i = 0; i < im->shader->entry_points.count; i++)
    snprintf(names + strlen(names), sizeof names - strlen(names), "%s'%.40s'", i ? ", " : "",
             name_of_entry(im, i));
  im->inst = NULL;
  if (num_found)
    INVALID(im, "it has several compute shaders, so one must be named: %s", names);
  if (wanted && *names)
    INVALID(im, "it has no entry point '%.40s', only %s", wanted, names);
  INVALID(im, "it has no entry point");
}

static Instruction choose_entry(Importer *im, const char *wanted) {
  Instruction chosen = NULL, other = NULL;
  unsigned num_found = 0;
  for (uint32_t i = 0; i < im->shader->entry_points.count; i++) {
    const char *name = name_of_entry(im, i);
    if (wanted && strcmp(name, wanted) != 0)
      continue;
    bool is_compute = im->inst[1] == SpvExecutionModelGLCompute;
    *(is_compute ? &chosen : &other) = im->inst;
    num_found += is_compute;
  }
  im->inst = other;
  if (!num_found && other)
    UNSUPPORTED(im, "'%.40s' is a %s shader, and only compute shaders are supported",
                gt_sp_string(other, 3), gt_sp_name("ExecutionModel", other[1]).text);
  if (num_found != 1)
    refuse_entry(im, wanted, num_found);
  return chosen;
}

/* Execution modes */

/* What the float controls ask for, by width. */
typedef struct FloatModes {
  bool keeps[NUM_FLOAT_WIDTHS], flushes[NUM_FLOAT_WIDTHS];
  bool rounds_to_zero[NUM_FLOAT_WIDTHS], rounds_to_nearest[NUM_FLOAT_WIDTHS];
} FloatModes;

static unsigned width_index(Importer *im, uint32_t bits) {
  expect(im, bits == 16 || bits == 32 || bits == 64, "no float has %u bits", bits);
  return float_index(bits);
}

static void read_float_mode(Importer *im, FloatModes *modes, uint32_t mode) {
  if (mode == NewExecutionModeFPFastMathDefault) {
    unsigned index = width_index(im, type_at(im, 3)->bits);
    im->float_flags[index] = flags_of_fast_math((uint32_t)gt_sp_number_at(im, 4));
  } else if (mode >= SpvExecutionModeDenormPreserve && mode <= SpvExecutionModeRoundingModeRTZ) {
    unsigned index = width_index(im, word_at(im, 3));
    modes->keeps[index] |= mode == SpvExecutionModeDenormPreserve;
    modes->flushes[index] |= mode == SpvExecutionModeDenormFlushToZero;
    modes->rounds_to_nearest[index] |= mode == SpvExecutionModeRoundingModeRTE;
    modes->rounds_to_zero[index] |= mode == SpvExecutionModeRoundingModeRTZ;
    if (mode == SpvExecutionModeSignedZeroInfNanPreserve || modes->flushes[index])
      im->float_flags[index] &= ~(unsigned)GPUTD_NO_SIGNED_ZEROS;
  }
}

/* Halves and doubles share their modes. Singles are flushed unless they must not be, as drivers do.
 */
static void set_float_modes(Importer *im, const FloatModes *modes) {
  enum { HALF, SINGLE, DOUBLE };
  gputd_kernel *kernel = im->fe.kernel;
  bool flushes = modes->flushes[HALF] || modes->flushes[DOUBLE];
  bool rounds_to_zero = modes->rounds_to_zero[HALF] || modes->rounds_to_zero[DOUBLE];
  if ((flushes && (modes->keeps[HALF] || modes->keeps[DOUBLE])) ||
      (rounds_to_zero && (modes->rounds_to_nearest[HALF] || modes->rounds_to_nearest[DOUBLE])))
    UNSUPPORTED(im, "floats of 16 and of 64 bits cannot have different modes");
  if (flushes && !gputd_module_has_buffers(im->fe.module))
    UNSUPPORTED(im, "%s cannot flush denormals of 16 or 64 bits", gputd_subtarget_name(im->st));
  /* Without instructions for halves, arithmetic on them rounds as singles do. */
  if (modes->rounds_to_zero[HALF] && !modes->rounds_to_zero[SINGLE] &&
      !gt_sp_find_intrinsic(im, "div.fixup.f16"))
    UNSUPPORTED(im, "%s cannot round only halves toward zero", gputd_subtarget_name(im->st));
  im->keeps_f32_denormals = modes->keeps[SINGLE];
  gputd_kernel_set_option(kernel, GPUTD_KERNEL_FLUSH_F32_DENORMALS,
                          modes->keeps[SINGLE] ? GPUTD_FLUSH_NONE : GPUTD_FLUSH_ALL);
  gputd_kernel_set_option(kernel, GPUTD_KERNEL_FLUSH_F64_DENORMALS,
                          flushes ? GPUTD_FLUSH_ALL : GPUTD_FLUSH_NONE);
  gputd_kernel_set_option(kernel, GPUTD_KERNEL_ROUND_F32_TO_ZERO, modes->rounds_to_zero[SINGLE]);
  gputd_kernel_set_option(kernel, GPUTD_KERNEL_ROUND_F64_TO_ZERO, rounds_to_zero);
  gputd_kernel_set_option(kernel, GPUTD_KERNEL_IEEE_MODE, 0);
}

/* A constant that is decorated as the size overrides the mode. */
static void set_workgroup_size(Importer *im, uint64_t size[3]) {
  enum { LARGEST = 1024 };
  uint32_t constant = im->shader->workgroup_size_constant;
  Instruction definition = definition_of(im->shader, constant);
  if (definition && opcode_of(definition) != SpvOpVariable) {
    ScalarSpan given = gt_sp_components(im, gt_sp_object(im, constant));
    for (unsigned axis = 0; axis < 3; axis++)
      expect(im, given.count == 3 && is_known(im, given.scalars[axis], &size[axis]),
             "WorkgroupSize is not three constants");
  }
  uint64_t items = 1;
  for (unsigned axis = 0; axis < 3; axis++)
    items *= im->shader->reflection.workgroup_size[axis] = (uint32_t)MIN(size[axis], LARGEST + 1);
  expect(im, items, "its workgroup has no size; does a specialization constant lack a value?");
  if (items > LARGEST)
    TOO_LARGE(im, "its workgroup has more than %d work-items", LARGEST);
  gputd_kernel_set_option(im->fe.kernel, GPUTD_KERNEL_MAX_WORKGROUP_SIZE, (uint32_t)items);
  gputd_kernel_set_option(im->fe.kernel, GPUTD_KERNEL_UNIFORM_WORKGROUPS, 1);
  for (unsigned axis = 0; axis < 3; axis++)
    gputd_kernel_set_option(im->fe.kernel, GPUTD_KERNEL_WORKGROUP_SIZE_X + axis,
                            (uint32_t)size[axis]);
}

static void apply_modes(Importer *im, Instruction entry) {
  FloatModes floats = {0};
  uint64_t size[3] = {0};
  for (unsigned i = 0; i < NUM_FLOAT_WIDTHS; i++)
    im->float_flags[i] = GPUTD_CONTRACT | GPUTD_NO_SIGNED_ZEROS;
  for (uint32_t i = 0; i < im->shader->modes.count; i++) {
    im->inst = im->shader->words + im->shader->modes.items[i];
    uint32_t mode = word_at(im, 2);
    if (im->inst[1] != entry[2])
      continue;
    for (unsigned axis = 0; mode == SpvExecutionModeLocalSize && axis < 3; axis++)
      size[axis] = word_at(im, 3 + axis);
    for (unsigned axis = 0; mode == SpvExecutionModeLocalSizeId && axis < 3; axis++)
      size[axis] = gt_sp_number_at(im, 3 + axis);
    im->has_quads |= mode == SpvExecutionModeDerivativeGroupQuadsNV;
    read_float_mode(im, &floats, mode);
  }
  im->inst = entry;
  set_float_modes(im, &floats);
  set_workgroup_size(im, size);
  gt_fe_check_module(&im->fe);
}

/* The kernel */

static void build_kernel(Importer *im, const char *wanted) {
  Frontend *fe = &im->fe;
  gt_fe_check_module(fe);
  Instruction entry = choose_entry(im, wanted);
  check_capabilities(im);
  im->inst = entry;
  gt_fe_begin_kernel(fe, gputd_add_kernel(fe->module, gt_sp_string(entry, 3)));
  gt_fe_check_module(fe);
  im->made = NEW_ARRAY(&fe->arena, const void *, im->shader->bound);
  im->prologue = gputd_current_block(fe->kernel);
  apply_modes(im, entry);
  gt_sp_find_uses(im, id_at(im, 2));
  gt_sp_lay_out_inputs(im);
  gputd_block body = gputd_add_block(fe->kernel);
  gputd_set_block(fe->kernel, body);
  gt_sp_clear_local_memory(im);
  im->inst = entry;
  gt_sp_call(im, entry[2], length_of(entry));
  gputd_build_return(fe->kernel);
  gputd_set_block(fe->kernel, im->prologue);
  gputd_build_jump(fe->kernel, body);
  gt_fe_check_module(fe);
  gt_sp_keep_used_bindings(im);
}

static void blame(Importer *im) {
  const gputd_shader *shader = im->shader;
  Trap *trap = &im->fe.trap;
  uintptr_t offset = (uintptr_t)im->inst - (uintptr_t)shader->words;
  if (im->inst)
    gt_sp_blame(shader, offset / 4 < shader->num_words ? im->inst : im->specializing, trap);
  gputd_diagnostic cause = trap->diagnostic;
  if (im->file)
    gt_diagnose(&trap->diagnostic, trap->status, "%.100s:%u: %s", im->file, im->line,
                gputd_diagnostic_message(&cause));
}

static void try_to_build(Importer *im, const char *entry) {
  if (!TRAPPED(&im->fe.trap))
    build_kernel(im, entry);
}

gputd_status gt_sp_build(gputd_shader *shader, gputd_module *module, const char *entry,
                         gputd_kernel **kernel, gputd_diagnostic *diagnostic) {
  Importer im = {.shader = shader, .st = gputd_module_subtarget(module)};
  im.fe.module = module;
  im.fe.arena = (Arena){.trap = &im.fe.trap, .allocator = &shader->allocator};
  Reflection *reflection = &shader->reflection;
  *reflection = (Reflection){.bindings = reflection->bindings};
  reflection->bindings.count = 0;
  shader->arena.trap = &im.fe.trap; /* The reflection grows in it. */
  try_to_build(&im, entry);
  shader->arena.trap = &shader->trap;
  if (im.fe.trap.status) {
    blame(&im);
    reflection->bindings.count = 0;
  } else if (kernel) {
    *kernel = im.fe.kernel;
  }
  gt_arena_free(&im.fe.arena);
  return im.fe.trap.status ? gt_trap_report(&im.fe.trap, diagnostic) : GPUTD_OK;
}
