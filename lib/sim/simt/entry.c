/* What the runtime and the hardware set up before a kernel's first line. The arguments are laid out
 * as for AMDHSA, whatever the family. */
#include "isa/simt/groups.h"
#include "sim/arguments.h"
#include "sim/simt/wave.h"

enum { FEWEST_DWORDS = 2 * CHANNELS /* Ids arrive in these, used or not. */ };

/* Arguments */

/* The kernel gets a copy of the descriptor that starts with the image's number. */
static const Region *bind_image(Dispatch *dispatch, const Region *descriptor) {
  gputd_sim_launch *launch = dispatch->launch;
  uint32_t *words = NEW_UNINITIALIZED(&launch->run_arena, uint32_t, GPUTD_IMAGE_DWORDS);
  memcpy(words, descriptor->data, GPUTD_IMAGE_DWORDS * sizeof *words);
  Image image;
  /* The runtime wrote it, so it is one of the two kinds. */
  if (gt_image_read(&launch->st, words, &image))
    gt_texel_buffer_read(&launch->st, words, &image);
  LIST_PUSH(&launch->run_arena, dispatch->images, image);
  words[0] = dispatch->images.count;
  return gt_memory_map(
      &launch->memory,
      (Region){.name = descriptor->name, .size = descriptor->size, .data = (uint8_t *)words});
}

static void put_pointers(Dispatch *dispatch, Text *segment) {
  gputd_sim_launch *launch = dispatch->launch;
  const Argument *arguments = launch->arguments.items;
  const Region **regions = NEW_ARRAY(&launch->run_arena, const Region *, launch->arguments.count);
  unsigned count = 0;
  for (uint32_t i = 0; i < launch->arguments.count; i++)
    if (arguments[i].region)
      regions[count++] = arguments[i].kind == ARG_IMAGE ? bind_image(dispatch, arguments[i].region)
                                                        : arguments[i].region;
  uint64_t *address = NEW_UNINITIALIZED(&launch->run_arena, uint64_t, count);
  gt_map_regions(dispatch, regions, count, address);
  for (uint32_t i = 0; i < launch->arguments.count; i++)
    if (arguments[i].region)
      gt_put_argument(segment, &launch->kernel->args[i], address++, sizeof *address);
}

/* The services of a runtime, such as a heap, stay null. */
static uint64_t hidden_value(const Dispatch *dispatch, const Grid *grid, ArgKind kind) {
  switch (kind) {
  case ARG_HIDDEN_DYNAMIC_LDS_SIZE:
    return dispatch->executor.lds_bytes - dispatch->listed->info.lds_bytes;
  case ARG_HIDDEN_PRIVATE_BASE:
    return PRIVATE_APERTURE;
  case ARG_HIDDEN_SHARED_BASE:
    return LOCAL_APERTURE;
  default:
    return describes_grid(kind) ? gt_grid_argument(grid, kind) : 0;
  }
}

static void put_hidden_arguments(const Dispatch *dispatch, const Grid *grid, Text *segment,
                                 uint32_t start) {
#define AS_PLACE(name, text, at, bytes)                                                            \
  {.kind = ARG_##name, .offset = start + (at), .size = (bytes)},
  const KernelArg places[] = {HIDDEN_ARGS(AS_PLACE)};
  for (unsigned i = 0; i < COUNT_OF(places); i++) {
    uint64_t value = hidden_value(dispatch, grid, places[i].kind);
    gt_put_argument(segment, &places[i], &value, sizeof value);
  }
}

/* The mappings are made in the order of their addresses. */
static void lay_out_memory(Dispatch *dispatch, const Grid *grid) {
  gputd_sim_launch *launch = dispatch->launch;
  const McKernel *listed = dispatch->listed;
  uint32_t hidden_start = hidden_arguments_offset(&listed->info);
  Text segment = {.arena = &launch->run_arena};
  gt_text_zeros(&segment, MAX(hidden_start + HIDDEN_ARGS_BYTES, listed->argument_bytes));
  gt_put_explicit_arguments(launch, &segment, &dispatch->executor.lds_bytes);
  put_hidden_arguments(dispatch, grid, &segment, hidden_start);

  DispatchPacket packet = gt_dispatch_packet(grid);
  packet.scratch_bytes = listed->info.scratch_bytes;
  packet.lds_bytes = (uint32_t)dispatch->executor.lds_bytes;
  packet.kernarg_address = ARGUMENTS_ADDRESS;
  memcpy(segment.data + packet_offset(&listed->info), &packet, sizeof packet);
  memcpy(segment.data + group_sizes_offset(&listed->info), grid->local, sizeof grid->local);
  Region arguments = {
      .name = "the kernel's arguments", .size = segment.length, .data = (uint8_t *)segment.data};
  gt_map_addresses(dispatch, ARGUMENTS_ADDRESS, DATA_ADDRESS - ARGUMENTS_ADDRESS,
                   gt_memory_map(&launch->memory, arguments)->address);
  if (launch->object->num_ranges)
    gt_map_addresses(dispatch, DATA_ADDRESS, MAX_DATA_BYTES, launch->object->base);
  put_pointers(dispatch, &segment);
  dispatch->arguments = arguments.data;
}

/* Waves */

static size_t private_bytes(const Dispatch *dispatch) {
  return (size_t)dispatch->listed->info.scratch_bytes * dispatch->num_lanes;
}

static WaveState *create_wave(Executor *executor) {
  Dispatch *dispatch = (Dispatch *)executor;
  Arena *arena = &dispatch->launch->run_arena;
  Wave *wave = NEW(arena, Wave);
  wave->dispatch = dispatch;
  wave->registers = NEW_UNINITIALIZED(arena, Lanes, dispatch->num_dwords);
  wave->private_memory = NEW_UNINITIALIZED(arena, uint8_t, private_bytes(dispatch));
  return &wave->state;
}

static void start(WaveState *state) {
  Wave *wave = (Wave *)state;
  const Dispatch *dispatch = wave->dispatch;
  wave->line = wave->next_line = wave->stack.count = 0;
  wave->active = state->lanes;
  wave->clause_mask = UINT64_MAX;
  memset(wave->predicates, POISON_BYTE, sizeof wave->predicates);
  memset(&wave->carries, POISON_BYTE, sizeof wave->carries);
  memset(wave->registers, POISON_BYTE, dispatch->num_dwords * sizeof(Lanes));
  memset(wave->private_memory, POISON_BYTE, private_bytes(dispatch));
  for (unsigned id = 0; id < NUM_IDS; id++)
    if (dispatch->isa->family->id_registers[id])
      gt_read_id(wave, id, &wave->registers[dispatch->isa->family->id_registers[id] - 1]);
}

void gt_read_id(const Wave *wave, unsigned id, Lanes *out) {
  uint32_t local[3][MAX_LANES];
  if (id < 3)
    gt_local_ids(&wave->state, local);
  for (unsigned lane = 0; lane < wave->dispatch->num_lanes; lane++)
    out->of[lane] = id < 3 ? local[id][lane] : wave->state.group->id[id - 3];
}

static void find_slots(Dispatch *dispatch) {
  const McKernel *listed = dispatch->listed;
  dispatch->slots = NEW_ARRAY(&dispatch->launch->run_arena, uint8_t, listed->num_insts + MAX_SLOTS);
  for (uint32_t i = 0; i < listed->num_insts; i += group_size(&listed->insts[i]))
    if (listed->insts[i].pattern->in_bundle)
      gt_slot_fault(dispatch->isa, &listed->insts[i], group_size(&listed->insts[i]),
                    &dispatch->slots[i]);
}

static bool has_barrier(const McKernel *listed) {
  for (uint32_t i = 0; i < listed->num_insts; i++)
    if (operation_of(&listed->insts[i]) == DO_BARRIER)
      return true;
  return false;
}

Executor *gt_simt_executor(gputd_sim_launch *launch, const Grid *grid) {
  const McKernel *listed = launch->listed;
  Dispatch *dispatch = NEW(&launch->run_arena, Dispatch);
  *dispatch = (Dispatch){
      .executor = {.lds_bytes = listed->info.lds_bytes + launch->options[GPUTD_SIM_DYNAMIC_LDS],
                   .create_wave = create_wave,
                   .start = start,
                   .run = gt_run_listing,
                   .locate = gt_locate_line,
                   .find_node = gt_find_line_node,
                   .resources = gputd_launch_make(0, listed->info.vgprs),
                   .num_sites = listed->num_insts,
                   .describe = gt_describe_group},
      .launch = launch,
      .trace = {.arena = &launch->run_arena},
      .isa = launch->isa,
      .listed = listed,
      .num_lanes = listed->wave_size,
      .num_dwords =
          MAX(dwords_in(layout_of(launch->isa, listed), listed->info.vgprs), FEWEST_DWORDS)};
  dispatch->executor.num_registers = gt_count_timed_registers(dispatch);
  gputd_launch_set(&dispatch->executor.resources, GPUTD_BARRIERS, has_barrier(listed));
  find_slots(dispatch);
  lay_out_memory(dispatch, grid);
  return &dispatch->executor;
}
