/* Runs kernels of two code objects on the same generated arguments, and reports where memory then
 * differs. One process serves a whole file of llvm_results.py, which has too many launches for
 * gputd run.
 *
 *   drivers-launch_both THEIRS OURS [KERNEL FUNCTION]...
 *
 * FUNCTION is "-", or a symbol whose address is the kernel's first argument. Each launch gives one
 * line of tab-separated fields: the kernel, the function, the recipe, a verdict and its details. */
#include "sim/dispatch.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  PAGE_BYTES = GPUTD_SEEDED_PAGE_BYTES,
  FILLED_BYTES = 1 << 16, /* Of each buffer, by the recipe. Small integers follow. */
  LOCAL_BYTES = 1 << 13,
  MAX_STEPS = 30000,
  SLOWNESS = 20, /* How many more steps our code may take. */
  WORD_BYTES = 8,
  RESOURCE_BYTES = 16
};

/* Values */

typedef enum {
  ZEROS_AND_ONES,
  SMALL_WORDS,
  SMALL_LONGS,
  FLOATS,
  DOUBLES,
  BITS,
  EDGES,
  NUM_KINDS
} Kind;

typedef struct Recipe {
  const char *name;
  Kind kind;
  bool fills_wave;
} Recipe;

static const Recipe recipes[] = {
    {"one-small", SMALL_WORDS, false}, {"tiny", ZEROS_AND_ONES, true}, {"one-bits", BITS, false},
    {"small", SMALL_WORDS, true},      {"longs", SMALL_LONGS, true},   {"floats", FLOATS, true},
    {"doubles", DOUBLES, true},        {"bits", BITS, true},           {"edges", EDGES, true}};

/* Twice as long as needed, so that each argument can start elsewhere. */
static uint64_t tables[NUM_KINDS][2 * FILLED_BYTES / WORD_BYTES];

static uint32_t next_random(uint64_t *state) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (uint32_t)(*state >> 32);
}

/* Each means something as an integer, as floats, or as the upper half of a double. */
static uint32_t edge_value(uint32_t random) {
  static const uint32_t edges[] = {0,          0,          1,          31,         0xff,
                                   0x8000,     0xffff,     0x7fffffff, 0x80000000, 0xffffffff,
                                   0x3f800000, 0xbf800000, 0x7f800000, 0xff800000, 0x7fc00000,
                                   0x007fffff, 0x3c00bc00, 0x7c00fc00, 0x7ff00000, 0x3ff00000};
  return edges[random % COUNT_OF(edges)];
}

static uint64_t word_of(Kind kind, uint32_t a, uint32_t b) {
  union {
    uint32_t words[2];
    float floats[2];
    double number;
    uint64_t bits;
  } word = {.words = {a, b}};
  if (kind == FLOATS) {
    word.floats[0] = (float)(int32_t)a * 0x1p-29F;
    word.floats[1] = (float)(int32_t)b * 0x1p-29F;
  } else if (kind == DOUBLES) {
    word.number = (double)(int64_t)word.bits * 0x1p-61;
  } else if (kind == EDGES) {
    word.words[0] = edge_value(a);
    word.words[1] = edge_value(b);
  } else if (kind == ZEROS_AND_ONES) {
    word.bits &= UINT64_C(0x100000001);
  } else if (kind != BITS) {
    word.bits &= kind == SMALL_WORDS ? UINT64_C(0xf0000000f) : 0xf;
  }
  return word.bits;
}

static void fill_tables(void) {
  uint64_t state = 1;
  for (Kind kind = 0; kind < NUM_KINDS; kind++) {
    for (size_t i = 0; i < COUNT_OF(tables[0]); i++) {
      uint32_t a = next_random(&state);
      tables[kind][i] = word_of(kind, a, next_random(&state));
    }
  }
}

static const uint8_t *values_for(const Recipe *recipe, unsigned argument) {
  size_t start = (size_t)argument * 331 + (recipe->fills_wave ? 0 : 97);
  return (const uint8_t *)&tables[recipe->kind][start % (FILLED_BYTES / WORD_BYTES)];
}

/* One side */

typedef struct Side {
  gputd_sim_program *program;
  uint8_t *first_image; /* Before any launch wrote to a variable. */
  bool is_ours, allows_hazards;
  const Recipe *recipe;
  const gputd_sim_launch *model; /* llc's launch, which decides the arguments and the size. */
  gputd_sim_launch *launch;
  gputd_diagnostic diagnostic;
  Workgroup *group;
  void (*start_wave)(WaveState *wave);
} Side;

static bool load_side(Side *side, const char *path) {
  FILE *file = fopen(path, "rb");
  long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  void *bytes = size > 0 ? malloc((size_t)size) : NULL;
  if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, (size_t)size, 1, file) != 1) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  fclose(file);
  gputd_status status = gputd_sim_load(bytes, (size_t)size, &side->program, &side->diagnostic);
  free(bytes);
  if (status != GPUTD_OK)
    return false;
  const LoadedObject *object = &side->program->object;
  side->first_image = NEW_UNINITIALIZED(&side->program->arena, uint8_t, object->size);
  memcpy(side->first_image, object->image, object->size);
  return true;
}

static void reset_variables(const Side *side) {
  const LoadedObject *object = &side->program->object;
  for (uint32_t i = 0; i < object->num_ranges; i++) {
    uint64_t offset = object->ranges[i].address - object->base;
    if (object->ranges[i].writable)
      memcpy(object->image + offset, side->first_image + offset, object->ranges[i].size);
  }
}

static const LoadedSymbol *find_symbol(const Side *side, const char *name) {
  const LoadedObject *object = &side->program->object;
  for (uint32_t i = 0; i < object->num_symbols; i++)
    if (strcmp(object->symbols[i].name, name) == 0)
      return &object->symbols[i];
  return NULL;
}

static uint8_t *page_at(const Side *side, unsigned argument, int64_t offset) {
  const Region *region = side->launch->arguments.items[argument].region;
  return gt_memory_span(&side->launch->memory, region->address + (uint64_t)offset, false).data;
}

/* llc declares a resource, or a pointer of 32 bits, as a buffer, and gputd as a value. The second
 * gets the start of a descriptor, which is the lower half of the address. */
static gputd_status add_resource(gputd_sim_launch *launch, unsigned index) {
  enum { RAW_DWORDS = 0x31027fac }; /* The last word of a descriptor, from gfx6 to gfx11. */
  Region *region = gt_memory_map_seeded(&launch->memory, "a resource", index, GPUTD_SEEDED_INDICES);
  uint64_t *words = NEW_ARRAY(&launch->arena, uint64_t, 2);
  words[0] = region->address;
  words[1] = (uint64_t)RAW_DWORDS << 32 | FILLED_BYTES;
  LIST_PUSH(&launch->arena, launch->arguments,
            (Argument){ARG_GLOBAL_BUFFER, words, RESOURCE_BYTES, region});
  return GPUTD_OK;
}

static gputd_status add_argument(Side *side, unsigned index) {
  gputd_sim_launch *launch = side->launch;
  const KernelArg *declared = &side->model->kernel->args[index];
  const uint8_t *values = values_for(side->recipe, index);
  if (declared->kind == ARG_DYNAMIC_SHARED_POINTER)
    return gputd_sim_add_local(launch, LOCAL_BYTES, &side->diagnostic);
  if (declared->kind != ARG_GLOBAL_BUFFER)
    return gputd_sim_add_value(launch, values, MIN(declared->size, FILLED_BYTES),
                               &side->diagnostic);
  gputd_status status =
      declared->size != sizeof(uint64_t)
          ? add_resource(launch, index)
          : gputd_sim_add_seeded(launch, index, GPUTD_SEEDED_INDICES, &side->diagnostic);
  for (int64_t offset = 0; status == GPUTD_OK && offset < FILLED_BYTES; offset += PAGE_BYTES)
    memcpy(page_at(side, index, offset), values + offset, PAGE_BYTES);
  return status;
}

/* A local argument's memory, at the address that the kernel is given. */
static uint8_t *local_memory(const Side *side, unsigned argument) {
  const gputd_sim_launch *launch = side->launch;
  uint64_t offset = side->group->executor->lds_bytes;
  for (unsigned i = argument; i < launch->arguments.count; i++)
    offset -= launch->arguments.items[i].kind == ARG_DYNAMIC_SHARED_POINTER ? LOCAL_BYTES : 0;
  return side->group->lds.data + offset;
}

static void fill_local_memory_and_start(WaveState *wave) {
  const gputd_sim_launch *launch = wave->group->launch;
  const Side *side = launch->watcher_context;
  for (unsigned i = 0; i < launch->arguments.count; i++)
    if (launch->arguments.items[i].kind == ARG_DYNAMIC_SHARED_POINTER)
      memcpy(local_memory(side, i), values_for(side->recipe, i), LOCAL_BYTES);
  side->start_wave(wave);
}

static Grid grid_for(const Side *side) {
  const LoadedKernel *kernel = side->model->kernel;
  uint32_t lanes = MIN(side->model->st.wave_size, kernel->max_workgroup_size);
  Grid grid = {.dimensions = 3, .local = {side->recipe->fills_wave ? lanes : 1, 1, 1}};
  if (kernel->required_workgroup_size[0])
    memcpy(grid.local, kernel->required_workgroup_size, sizeof grid.local);
  memcpy(grid.global, grid.local, sizeof grid.local);
  return grid;
}

/* Not through gputd_sim_run, which keeps local memory to itself. */
static gputd_status run_workgroup(Side *side) {
  gputd_sim_launch *launch = side->launch;
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, &side->diagnostic);
  Grid grid = grid_for(side);
  Executor *executor = gt_create_executor(launch, &grid);
  side->start_wave = executor->start;
  executor->start = fill_local_memory_and_start;
  launch->watcher_context = side;
  side->group = gt_create_workgroup(launch, &grid, executor);
  gt_run_workgroup(side->group, 0, NULL);
  return GPUTD_OK;
}

static bool run_side(Side *side, const Side *theirs, const char *kernel, const char *function) {
  gputd_diagnostic *diagnostic = &side->diagnostic;
  reset_variables(side);
  gputd_status status = gputd_sim_create_launch(side->program, kernel, &side->launch, diagnostic);
  if (status != GPUTD_OK)
    return false;
  gputd_sim_launch *launch = side->launch;
  side->model = theirs->launch;
  launch->options[GPUTD_SIM_MAX_STEPS] = side->is_ours ? MAX_STEPS * SLOWNESS : MAX_STEPS;
  launch->options[GPUTD_SIM_ALLOW_LLVM_22_HAZARDS] = side->allows_hazards;
  launch->options[GPUTD_SIM_ALLOW_RACES] = true;
  if (strcmp(function, "-") != 0) {
    const LoadedSymbol *symbol = find_symbol(side, function);
    status = symbol ? gputd_sim_add_value(launch, &symbol->address, sizeof(uint64_t), diagnostic)
                    : gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "the function has no symbol");
  }
  while (status == GPUTD_OK && launch->arguments.count < side->model->kernel->num_explicit_args)
    status = add_argument(side, launch->arguments.count);
  return status == GPUTD_OK && run_workgroup(side) == GPUTD_OK;
}

/* Comparing */

typedef struct Comparison {
  Side theirs, ours;
  bool has_output, differs;
} Comparison;

/* `start` is where the bytes lie in what `place` names. */
static void compare_bytes(Comparison *c, const char *place, int64_t start, const uint8_t *theirs,
                          const uint8_t *ours, uint64_t size) {
  if (memcmp(theirs, ours, size) == 0)
    return;
  for (uint64_t i = 0; i < size; i += WORD_BYTES) {
    uint64_t their_word = 0, our_word = 0;
    memcpy(&their_word, theirs + i, MIN(WORD_BYTES, size - i));
    memcpy(&our_word, ours + i, MIN(WORD_BYTES, size - i));
    if (their_word == our_word)
      continue;
    printf("%s\t%s %" PRId64 " %" PRIx64 " %" PRIx64, c->differs ? "" : "differs", place,
           start + (int64_t)i, their_word, our_word);
    c->differs = true;
  }
}

static bool has_written(const Side *side, unsigned argument, int64_t page) {
  int64_t offset;
  for (size_t i = 0; gputd_sim_written_page(side->launch, argument, i, &offset); i++)
    if (offset == page)
      return true;
  return false;
}

static void compare_buffer(Comparison *c, const char *place, unsigned argument) {
  int64_t offset;
  const uint8_t *page;
  for (size_t i = 0; (page = gputd_sim_written_page(c->theirs.launch, argument, i, &offset)); i++) {
    compare_bytes(c, place, offset, page, page_at(&c->ours, argument, offset), PAGE_BYTES);
    c->has_output = true;
  }
  for (size_t i = 0; (page = gputd_sim_written_page(c->ours.launch, argument, i, &offset)); i++)
    if (!has_written(&c->theirs, argument, offset))
      compare_bytes(c, place, offset, page_at(&c->theirs, argument, offset), page, PAGE_BYTES);
}

static void compare_argument(Comparison *c, unsigned index) {
  char place[32];
  snprintf(place, sizeof place, "argument%u", index);
  ArgKind kind = c->theirs.launch->arguments.items[index].kind;
  if (kind == ARG_GLOBAL_BUFFER)
    compare_buffer(c, place, index);
  if (kind != ARG_DYNAMIC_SHARED_POINTER)
    return;
  const uint8_t *theirs = local_memory(&c->theirs, index);
  compare_bytes(c, place, 0, theirs, local_memory(&c->ours, index), LOCAL_BYTES);
  c->has_output |= memcmp(theirs, values_for(c->theirs.recipe, index), LOCAL_BYTES) != 0;
}

static bool has_changed(const Side *side, const LoadedSymbol *symbol) {
  const LoadedObject *object = &side->program->object;
  uint64_t offset = symbol->address - object->base;
  return offset < object->size && symbol->size <= object->size - offset &&
         memcmp(object->image + offset, side->first_image + offset, symbol->size) != 0;
}

static const uint8_t *bytes_of(const Side *side, const LoadedSymbol *symbol) {
  return side->program->object.image + (symbol->address - side->program->object.base);
}

/* `side` is either one. A variable that both changed is compared when it is `theirs`. */
static void compare_variables(Comparison *c, const Side *side) {
  const LoadedObject *object = &side->program->object;
  for (uint32_t i = 0; i < object->num_symbols; i++) {
    if (!has_changed(side, &object->symbols[i]))
      continue;
    const char *name = object->symbols[i].name;
    const LoadedSymbol *theirs = find_symbol(&c->theirs, name), *ours = find_symbol(&c->ours, name);
    if (!theirs || !ours || (side->is_ours && has_changed(&c->theirs, theirs)))
      continue;
    compare_bytes(c, name, 0, bytes_of(&c->theirs, theirs), bytes_of(&c->ours, ours),
                  MIN(theirs->size, ours->size));
    c->has_output = true;
  }
}

static void compare_memory(Comparison *c) {
  c->has_output = c->differs = false;
  for (unsigned i = 0; i < c->theirs.launch->arguments.count; i++)
    compare_argument(c, i);
  compare_variables(c, &c->theirs);
  compare_variables(c, &c->ours);
  if (!c->differs)
    fputs(c->has_output ? "agrees" : "silent", stdout);
}

static void print_stop(const Side *side) {
  printf("%s\t%s", side->is_ours ? "stops" : "unrunnable",
         gputd_diagnostic_message(&side->diagnostic));
}

/* The kernel that calls one of our functions is llc's, and may break a rule that LLVM 22 lacks. */
static bool run_ours(Comparison *c, const char *kernel, const char *function) {
  c->ours.allows_hazards = false;
  if (run_side(&c->ours, &c->theirs, kernel, function))
    return true;
  const char *place = gputd_diagnostic_message(&c->ours.diagnostic);
  if (strcmp(function, "-") == 0 || strncmp(place, kernel, strlen(kernel)) != 0)
    return false;
  gputd_sim_destroy_launch(c->ours.launch);
  c->ours.allows_hazards = true;
  return run_side(&c->ours, &c->theirs, kernel, function);
}

static void compare_launch(Comparison *c, const char *kernel, const char *function,
                           const Recipe *recipe) {
  c->theirs.recipe = c->ours.recipe = recipe;
  c->theirs.launch = c->ours.launch = NULL;
  printf("%s\t%s\t%s\t", kernel, function, recipe->name);
  if (!c->theirs.program || !run_side(&c->theirs, &c->theirs, kernel, function))
    print_stop(&c->theirs);
  else if (!c->ours.program || !run_ours(c, kernel, function))
    print_stop(&c->ours);
  else
    compare_memory(c);
  putchar('\n');
  gputd_sim_destroy_launch(c->theirs.launch);
  gputd_sim_destroy_launch(c->ours.launch);
}

int main(int argc, char **argv) {
  if (argc < 3 || argc % 2 == 0) {
    fputs("usage: drivers-launch_both THEIRS OURS [KERNEL FUNCTION]...\n", stderr);
    return 2;
  }
  mallopt(M_TOP_PAD, 1 << 26); /* Giving memory back after each launch would take most time. */
  Comparison c = {.theirs.allows_hazards = true, .ours.is_ours = true};
  if (load_side(&c.theirs, argv[1]))
    load_side(&c.ours, argv[2]);
  fill_tables();
  for (int i = 3; i < argc; i += 2)
    for (size_t r = 0; r < COUNT_OF(recipes); r++)
      compare_launch(&c, argv[i], argv[i + 1], &recipes[r]);
  gputd_sim_unload(c.theirs.program);
  gputd_sim_unload(c.ours.program);
  return 0;
}
