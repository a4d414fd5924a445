/* The AMDHSA entry ABI: what the runtime and the hardware set up before a kernel's first
 * instruction. Source: LLVM's AMDGPUUsage, "Kernel Dispatch" and "Initial Kernel Execution State".
 */
#include "sim/amdgcn/executor.h"
#include "sim/amdgcn/memory/address.h"
#include "sim/arguments.h"
#include "sim/services/services.h"
#include "target/properties.h"

enum {
  KERNARG_PADDING = 64, /* Compilers load past the last argument. */
  DYNAMIC_STACK_BYTES = 16384,
  PRELOAD_SKIPPED_BYTES = 256,
  REG_WAVE_IN_GROUP = REG_TTMP0 + 8,
  WAVE_IN_GROUP_SHIFT = 25,
  PACKED_ID_BITS = 10
};

/* The start of amd_queue_t, where gfx7 and gfx8 find the apertures. */
typedef struct HsaQueue {
  uint32_t unused[16], shared_aperture, private_aperture;
} HsaQueue;

gputd_status gt_amdgcn_adopt_modes(gputd_subtarget *st, const LoadedKernel *kernel,
                                   gputd_diagnostic *diagnostic) {
  if (st->level != LEVEL_NATIVE)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                       "the simulator does not know the machine code of %s", st->name);
  if (st->min_wave_size == st->max_wave_size)
    return GPUTD_OK;
  bool is_wave32 = kernel->descriptor.field[KD_WAVE32];
  bool is_cu_mode = !kernel->descriptor.field[KD_WGP_MODE];
  gputd_status status = GPUTD_OK;
  if (is_cu_mode != gt_has_feature(st, FEATURE_CUMODE))
    status = gputd_subtarget_change_features(st, is_cu_mode ? "+cumode" : "-cumode", diagnostic);
  if (status != GPUTD_OK || st->wave_size == (is_wave32 ? 32 : 64))
    return status;
  return gputd_subtarget_change_features(
      st, is_wave32 ? "-wavefrontsize64,+wavefrontsize32" : "-wavefrontsize32,+wavefrontsize64",
      diagnostic);
}

static uint64_t map_constant(Dispatch *dispatch, const char *name, const void *data, size_t size) {
  gputd_sim_launch *launch = dispatch->launch;
  Region region = {.name = name, .size = size};
  if (data)
    region.data = (uint8_t *)gt_arena_string(&launch->run_arena, data, size);
  return gt_memory_map(&launch->memory, region)->address;
}

static uint64_t hidden_value(Dispatch *dispatch, const Grid *grid, ArgKind kind) {
  if (describes_grid(kind))
    return gt_grid_argument(grid, kind);
  uint64_t value;
  if (gt_service_argument(dispatch->launch, kind, &value))
    return value;
  switch (kind) {
  case ARG_HIDDEN_DYNAMIC_LDS_SIZE:
    return dispatch->executor.lds_bytes - dispatch->descriptor[KD_LDS_BYTES];
  case ARG_HIDDEN_PRIVATE_BASE:
    return PRIVATE_APERTURE >> 32;
  case ARG_HIDDEN_SHARED_BASE:
    return SHARED_APERTURE >> 32;
  case ARG_HIDDEN_QUEUE_PTR:
    return dispatch->queue_address;
  case ARG_HIDDEN_OTHER:
    return 0;
  default:
    return map_constant(dispatch, gt_arg_kind_names[kind], NULL, 0);
  }
}

static void build_kernargs(Dispatch *dispatch, const Grid *grid) {
  const LoadedKernel *loaded = dispatch->launch->kernel;
  Text segment = {.arena = &dispatch->launch->run_arena};
  gt_text_zeros(&segment, loaded->kernarg_bytes);
  gt_put_explicit_arguments(dispatch->launch, &segment, &dispatch->executor.lds_bytes);
  for (uint32_t i = loaded->num_explicit_args; i < loaded->num_args; i++) {
    uint64_t value = hidden_value(dispatch, grid, loaded->args[i].kind);
    gt_put_argument(&segment, &loaded->args[i], &value, sizeof value);
  }
  gt_text_zeros(&segment, KERNARG_PADDING);
  dispatch->kernarg_address =
      map_constant(dispatch, "the kernel's arguments", segment.data, segment.length);
}

static void build_packet(Dispatch *dispatch, const Grid *grid) {
  DispatchPacket packet = gt_dispatch_packet(grid);
  packet.scratch_bytes = dispatch->scratch_bytes;
  packet.lds_bytes = (uint32_t)dispatch->executor.lds_bytes;
  packet.descriptor_address = dispatch->launch->kernel->descriptor_address;
  packet.kernarg_address = dispatch->kernarg_address;
  dispatch->packet_address = map_constant(dispatch, "the dispatch packet", &packet, sizeof packet);
}

static Allocated allocated_registers(const gputd_subtarget *st, const uint32_t *field) {
  uint32_t vectors =
      (field[KD_VGPR_BLOCKS] + 1) * gputd_get_vgpr_encoding_granule(st, GPUTD_WAVE_DEFAULT);
  Allocated count = {.vgprs = MIN(vectors, REG_AGPR0 - REG_VGPR0), .sgprs = st->addressable_sgprs};
  count.agprs = st->agprs == AGPRS_SEPARATE ? count.vgprs : 0;
  if (st->agprs == AGPRS_UNIFIED) {
    count.vgprs = MIN(count.vgprs, (field[KD_ACCUM_OFFSET] + 1) * AGPR_OFFSET_GRANULE);
    count.agprs = MIN(vectors - count.vgprs, NUM_REGS - REG_AGPR0);
  }
  if (!has_fixed_sgpr_allocation(st))
    count.sgprs =
        MIN(count.sgprs, (field[KD_SGPR_BLOCKS] + 1) * gputd_get_sgpr_encoding_granule(st));
  return count;
}

gputd_launch gt_amdgcn_resources(const gputd_subtarget *st, const LoadedKernel *kernel) {
  const uint32_t *field = kernel->descriptor.field;
  Allocated count = allocated_registers(st, field);
  gputd_launch resources = gputd_launch_make(0, count.vgprs);
  gputd_launch_set(&resources, GPUTD_AGPRS, count.agprs);
  uint32_t sgprs = (field[KD_SGPR_BLOCKS] + 1) * gputd_get_sgpr_encoding_granule(st);
  gputd_launch_set(&resources, GPUTD_SGPRS, MIN(sgprs, st->max_sgprs));
  gputd_launch_set(&resources, GPUTD_LDS, field[KD_LDS_BYTES]);
  return resources;
}

static void allocate_scratch(Dispatch *dispatch) {
  const uint32_t *field = dispatch->descriptor;
  const gputd_subtarget *st = &dispatch->launch->st;
  if (field[KD_SCRATCH_BYTES] > gt_max_scratch_bytes(st))
    gt_fail(&dispatch->launch->trap, GPUTD_ERROR_LIMIT,
            "the kernel needs %u bytes of scratch for each lane, and %s gives at most %u",
            field[KD_SCRATCH_BYTES], st->name, gt_max_scratch_bytes(st));
  if (field[KD_SCRATCH_WAVE_OFFSET] || field[KD_ARCHITECTED_SCRATCH])
    dispatch->scratch_bytes = (uint32_t)align_up(field[KD_SCRATCH_BYTES], 4) +
                              (field[KD_DYNAMIC_STACK] ? DYNAMIC_STACK_BYTES : 0);
  dispatch->scratch_address = map_constant(dispatch, "unswizzled scratch", NULL, 0);
}

static WaveState *create_wave(Executor *executor) {
  Dispatch *dispatch = (Dispatch *)executor;
  Arena *arena = &dispatch->launch->run_arena;
  const gputd_subtarget *st = &dispatch->launch->st;
  Wave *wave = NEW(arena, Wave);
  wave->dispatch = dispatch;
  wave->st = st;
  wave->all_lanes = low_mask(st->wave_size);
  /* One more, to start them at a cache line of the host. */
  char *room = arena_alloc(arena, NUM_VECTOR_REGS + 1, sizeof *wave->vectors);
  wave->vectors = (void *)(room + (-(uintptr_t)room & 63));
  wave->scratch = arena_alloc(arena, st->wave_size, dispatch->scratch_bytes);
  wave->undefined_scratch = NEW_UNINITIALIZED(arena, bool, scratch_dwords(wave));
  wave->scoreboard.results = NEW_UNINITIALIZED(arena, PendingAccess, NUM_REGS);
  wave->scoreboard.reads = NEW_UNINITIALIZED(arena, PendingAccess, NUM_REGS);
  return &wave->state;
}

static void poison(Wave *wave) {
  const Dispatch *dispatch = wave->dispatch;
  memset(wave->scalars, POISON_BYTE, sizeof wave->scalars);
  bool is_followed = !is_allowed(&wave->state, GPUTD_SIM_ALLOW_UNDEFINED_REGISTERS);
  memset(wave->undefined_bits, is_followed ? 0xff : 0, sizeof wave->undefined_bits);
  memset(lanes_of(wave, REG_VGPR0), POISON_BYTE, dispatch->allocated.vgprs * sizeof *wave->vectors);
  memset(lanes_of(wave, REG_AGPR0), POISON_BYTE, dispatch->allocated.agprs * sizeof *wave->vectors);
  memset(wave->undefined_lanes, is_followed ? 0xff : 0, sizeof wave->undefined_lanes);
  memset(wave->scratch, POISON_BYTE, (size_t)dispatch->scratch_bytes * wave->st->wave_size);
  memset(wave->scoreboard.marks, 0, sizeof wave->scoreboard.marks);
  wave->scc = (ScalarValue){0, is_followed};
  wave->flat_scratch = 0;
}

static uint64_t input_value(const Wave *wave, KernelInput input) {
  const Dispatch *dispatch = wave->dispatch;
  const Workgroup *group = wave->state.group;
  switch (input) {
  case INPUT_DISPATCH_PTR:
    return dispatch->packet_address;
  case INPUT_QUEUE_PTR:
    return dispatch->queue_address;
  case INPUT_KERNARG_PTR:
    return dispatch->kernarg_address;
  case INPUT_FLAT_SCRATCH_INIT: /* Before gfx9: an offset, which is 0 here, and a size. */
    return gt_has_feature(wave->st, FEATURE_FLAT_SCRATCH_INSTS)
               ? dispatch->scratch_address
               : (uint64_t)dispatch->scratch_bytes << 32;
  case INPUT_PRIVATE_SIZE:
    return dispatch->scratch_bytes;
  case INPUT_GROUP_ID_X:
    return group->id[0];
  case INPUT_GROUP_ID_Y:
  case INPUT_GROUP_ID_Z:
    if (gt_has_feature(wave->st, FEATURE_ARCHITECTED_SGPRS))
      return (group->id[1] & 0xffff) |
             (dispatch->descriptor[KD_GROUP_ID_Z] ? group->id[2] << 16 : 0);
    return group->id[input == INPUT_GROUP_ID_Y ? 1 : 2];
  case INPUT_GROUP_INFO:
    return (uint32_t)(wave->state.index == 0) << 31 | wave->state.index << 6 | group->num_waves;
  case INPUT_SCRATCH_WAVE_OFFSET:
    return scratch_wave_offset(wave);
  default:
    return 0;
  }
}

static void preload_dword(Wave *wave, unsigned reg, uint64_t index) {
  const Dispatch *dispatch = wave->dispatch;
  uint32_t value = 0;
  bool exists = gt_memory_copy(&dispatch->launch->memory, dispatch->kernarg_address + 4 * index,
                               &value, sizeof value, false);
  write_sgprs(wave, reg, 1, (ScalarValue){value, exists ? 0 : UINT32_MAX});
}

/* Some chips also load the first arguments, into the last user SGPRs. And for a kernel that a
 * driver starts, the only argument says what that has put in each. */
static void preload_arguments(Wave *wave, unsigned first_reg) {
  const uint32_t *field = wave->dispatch->descriptor;
  for (unsigned i = 0; i < field[KD_PRELOAD_DWORDS] && first_reg + i < field[KD_USER_SGPRS]; i++)
    preload_dword(wave, first_reg + i, field[KD_PRELOAD_OFFSET] + i);
  const LoadedKernel *kernel = wave->dispatch->launch->kernel;
  const char *name = kernel->num_args == 1 && !field[KD_KERNARG_PTR] ? kernel->args->name : NULL;
  if (!name || strcmp(name, USER_SGPRS_ARGUMENT) != 0)
    return;
  for (unsigned reg = first_reg; reg < MIN(field[KD_USER_SGPRS], kernel->args->size / 4); reg++)
    preload_dword(wave, reg, reg);
}

static void set_scalar_inputs(Wave *wave) {
  const EntryLayout *layout = &wave->dispatch->layout;
  unsigned user_end = 0;
  for (KernelInput input = 0; input < NUM_INPUTS; input++) {
    uint64_t value = input_value(wave, input);
    uint32_t words[4] = {(uint32_t)value, (uint32_t)(value >> 32)};
    if (input == INPUT_SCRATCH_DESCRIPTOR)
      gt_scratch_descriptor(wave->dispatch, words);
    for (unsigned i = 0; i < layout->dwords[input]; i++)
      write_sgprs(wave, layout->reg[input] + i, 1, (ScalarValue){words[i], 0});
    user_end += input < INPUT_GROUP_ID_X ? layout->dwords[input] : 0;
  }
  preload_arguments(wave, user_end);
  if (gt_has_feature(wave->st, FEATURE_ARCHITECTED_SGPRS))
    write_sgprs(wave, REG_WAVE_IN_GROUP, 1,
                (ScalarValue){wave->state.index << WAVE_IN_GROUP_SHIFT, 0});
}

static void set_local_ids(Wave *wave) {
  unsigned axes = MIN(wave->dispatch->descriptor[KD_LAST_LOCAL_ID] + 1, 3);
  bool is_packed = gt_has_feature(wave->st, FEATURE_PACKED_TID);
  uint32_t ids[3][MAX_LANES];
  gt_local_ids(&wave->state, ids);
  unsigned count = count_ones(wave->exec);
  for (unsigned axis = 1; is_packed && axis < axes; axis++)
    for (unsigned lane = 0; lane < count; lane++)
      ids[0][lane] |= ids[axis][lane] << axis * PACKED_ID_BITS;
  unsigned num_regs = is_packed ? 1 : axes;
  for (unsigned axis = 0; axis < num_regs; axis++) {
    memcpy(lanes_of(wave, REG_VGPR0 + axis), ids[axis], count * sizeof **ids);
    mark_written(wave, REG_VGPR0 + axis, wave->exec, 0);
  }
}

static uint32_t initial_mode(const Wave *wave) {
  const uint32_t *field = wave->dispatch->descriptor;
  bool clamps_nans = field[KD_DX10_CLAMP] || always_clamps_nans(wave->st);
  return (field[KD_ROUND_MODE_32] | field[KD_ROUND_MODE_16_64] << 2) << MODE_ROUND |
         (field[KD_DENORM_MODE_32] | field[KD_DENORM_MODE_16_64] << 2) << MODE_DENORM |
         (clamps_nans ? MODE_DX10_CLAMP : 0) | (field[KD_IEEE_MODE] ? MODE_IEEE : 0);
}

static void start(WaveState *state) {
  Wave *wave = (Wave *)state;
  poison(wave);
  wave->op = &wave->dispatch->before_entry;
  wave->hazards = wave->dispatch->no_hazards;
  wave->jumps = wave->indexes_vgprs = false;
  wave->clock = 0;
  wave->unwritten_load = wave->lds_origin = (UnwrittenLoad){0};
  wave->has_undefined_scratch = false;
  wave->accepted_store = NULL;
  wave->mode = initial_mode(wave);
  write_sgprs(wave, REG_EXEC, 2, (ScalarValue){state->lanes, 0});
  set_scalar_inputs(wave);
  set_local_ids(wave);
}

static uint64_t locate(const WaveState *state, Text *out) {
  const Wave *wave = (const Wave *)state;
  gt_describe_op(wave, wave->op, out);
  return wave->op->address;
}

static uint32_t current_site(const WaveState *state) {
  const Wave *wave = (const Wave *)state;
  return site_of(wave, wave->op);
}

static uint64_t address_of(const Executor *executor, uint32_t site) {
  return ((const Dispatch *)executor)->code_address + 4 * (uint64_t)site;
}

Executor *gt_amdgcn_executor(gputd_sim_launch *launch, const Grid *grid) {
  const LoadedKernel *loaded = launch->kernel;
  const uint32_t *field = loaded->descriptor.field;
  uint64_t entry = loaded->entry_address + (field[KD_PRELOAD_DWORDS] ? PRELOAD_SKIPPED_BYTES : 0);
  Dispatch *dispatch = NEW(&launch->run_arena, Dispatch);
  *dispatch = (Dispatch){
      .executor = {.lds_bytes = field[KD_LDS_BYTES] + launch->options[GPUTD_SIM_DYNAMIC_LDS],
                   .create_wave = create_wave,
                   .start = start,
                   .run = gt_run_wave,
                   .locate = locate,
                   .site = current_site,
                   .address_of = address_of,
                   .find_node = gt_find_node,
                   .resources = gt_amdgcn_resources(&launch->st, loaded),
                   .num_registers = NUM_REGS,
                   .describe = gt_describe_site},
      .launch = launch,
      .descriptor = field,
      .layout = gt_mc_descriptor_layout(&launch->st, &loaded->descriptor),
      .allocated = allocated_registers(&launch->st, field),
      .before_entry = {.address = entry, .end = entry}};
  allocate_scratch(dispatch);
  HsaQueue queue = {.shared_aperture = SHARED_APERTURE >> 32,
                    .private_aperture = PRIVATE_APERTURE >> 32};
  dispatch->queue_address = map_constant(dispatch, "the queue", &queue, sizeof queue);
  build_kernargs(dispatch, grid);
  build_packet(dispatch, grid);
  gt_prepare_code(dispatch);
  bool as_llvm_22 = launch->options[GPUTD_SIM_ALLOW_LLVM_22_HAZARDS];
  dispatch->no_hazards =
      gt_intern_hazards(dispatch, &(HazardState){.as_llvm = true, .as_llvm_22 = as_llvm_22});
  return &dispatch->executor;
}
