/* Executes each vector instruction of mc-samples on random registers in three ways: the general
 * way, the fast path for any host, and the fast path for this one. All must leave the same
 * registers. Usage: sim-shortcuts SLOT.o < SAMPLES
 *
 * RUN: for target in gfx942 gfx1100; do \
 * RUN:   bash %S/Inputs/every_instruction.sh $target "" 1 %t.o sim-shortcuts \
 * RUN:   | FileCheck %s || exit 1; done
 * CHECK: {{^[1-9][0-9][0-9]+}} had a fast path
 * END. */
#include "Inputs/slot.h"
#include "sim/amdgcn/wave.h"

enum { VGPRS = 256, POOL_DWORDS = 2 * VGPRS * MAX_LANES, NUM_POOLS = 3 };
typedef enum { GENERAL_WAY, PORTABLE_WAY, HOSTS_WAY, NUM_WAYS } Way;

typedef struct Registers {
  uint32_t vectors[VGPRS][MAX_LANES], scalars[NUM_SCALAR_REGS];
  uint64_t undefined_lanes[VGPRS];
} Registers;

typedef struct Trial {
  void (*start)(WaveState *state); /* The executor's own. */
  const uint32_t *values;
  uint64_t exec;
  uint32_t mode;
  bool had_fast_path;
} Trial;

static Trial trial;

/* Moderate floats; then zeros, infinities and ties too; then any bits, denormals and NaNs. */
static void fill_pool(uint32_t *pool, unsigned kind, uint64_t *seed) {
  static const uint32_t edges[] = {0,          0x7f800000, 0x3f000000, 0x40200000, 0x4f000000,
                                   0x4f800000, 0x00800000, 1,          0x7fc00001, 0x7ff00001};
  for (unsigned i = 0; i < POOL_DWORDS; i++) {
    uint32_t bits = (uint32_t)random_bits(seed);
    pool[i] = kind == 2 ? bits : (bits & 0x83ffffff) + 0x3e000000;
    if (kind && random_bits(seed) % 4 == 0)
      pool[i] = (bits & 1U << 31) | edges[random_between(seed, 0, kind == 1 ? 6 : 9)];
  }
}

static void start_with_values(WaveState *state) {
  Wave *wave = (Wave *)state;
  trial.start(state);
  memcpy(wave->vectors, trial.values, VGPRS * sizeof *wave->vectors);
  memcpy(wave->scalars, trial.values + 1, REG_TTMP0 * sizeof *wave->scalars);
  memset(wave->undefined_lanes, 0, sizeof wave->undefined_lanes);
  memset(wave->undefined_bits, 0, sizeof wave->undefined_bits);
  write_sgprs(wave, REG_EXEC, 2, (ScalarValue){trial.exec, 0});
  wave->mode = trial.mode;
}

/* A fault leaves the registers as they were then. */
static void run(gputd_sim_launch *launch, Registers *registers) {
  static const Grid grid = {.dimensions = 1, .global = {1, 1, 1}, .local = {1, 1, 1}};
  static Workgroup *group;
  if (!TRAPPED(&launch->trap)) {
    Executor *executor = gt_create_executor(launch, &grid);
    trial.start = executor->start;
    executor->start = start_with_values;
    group = gt_create_workgroup(launch, &grid, executor);
    gt_run_workgroup(group, 0, NULL);
  }
  CHECK(group);
  const Wave *wave = (const Wave *)group->waves[0];
  memcpy(registers->vectors, wave->vectors, sizeof registers->vectors);
  memcpy(registers->scalars, wave->scalars, sizeof registers->scalars);
  memcpy(registers->undefined_lanes, wave->undefined_lanes, sizeof registers->undefined_lanes);
  for (const Op *op = wave->dispatch->before_entry.next; op; op = op->next)
    trial.had_fast_path |= op->fast != NULL;
}

static void compare_ways(gputd_sim_program *program, const char *line) {
  static Registers registers[NUM_WAYS];
  for (Way way = 0; way < NUM_WAYS; way++) {
    gputd_sim_launch *launch;
    CHECK_EQUAL(gputd_sim_create_launch(program, NULL, &launch, NULL), GPUTD_OK);
    launch->options[GPUTD_SIM_PORTABLE] = way != HOSTS_WAY;
    launch->takes_no_shortcuts = way == GENERAL_WAY;
    run(launch, &registers[way]);
    gputd_sim_destroy_launch(launch);
    CHECK_THAT(memcmp(&registers[way], &registers[GENERAL_WAY], sizeof *registers) == 0,
               "way %d differs: %s", way, line);
  }
}

int main(int argc, char **argv) {
  static SmallFile file;
  static uint32_t pools[NUM_POOLS][POOL_DWORDS];
  CHECK(argc == 2);
  read_small_file(argv[1], &file);
  uint8_t *slot = &file.bytes[find_slot(&file)], empty[SLOT_BYTES];
  memcpy(empty, slot, sizeof empty);
  uint64_t seed = 1;
  for (unsigned kind = 0; kind < NUM_POOLS; kind++)
    fill_pool(pools[kind], kind, &seed);
  unsigned fast_paths = 0;
  for (char line[512]; fgets(line, sizeof line, stdin);) {
    if (strncmp(line, "v_", 2) != 0 || strstr(line, "mfma") || strstr(line, "wmma"))
      continue;
    memcpy(slot, empty, sizeof empty);
    put_instruction(slot, line);
    gputd_sim_program *program;
    CHECK_EQUAL(gputd_sim_load(file.bytes, file.size, &program, NULL), GPUTD_OK);
    uint64_t some_lanes = random_bits(&seed) >> random_between(&seed, 0, 63);
    trial = (Trial){.values = pools[random_between(&seed, 0, NUM_POOLS - 1)] +
                              random_between(&seed, 0, POOL_DWORDS / 2),
                    .exec = random_bits(&seed) % 2 ? UINT64_MAX : some_lanes,
                    .mode = (random_bits(&seed) & MODE_IEEE) | (random_bits(&seed) % 4 ? 15 : 12)
                                                                   << MODE_DENORM};
    compare_ways(program, line);
    fast_paths += trial.had_fast_path;
    gputd_sim_unload(program);
  }
  printf("%u had a fast path\n", fast_paths);
  return 0;
}
