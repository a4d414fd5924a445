/* <gputd/device.h>, and findings that do not end a run.
 *
 * RUN: %compile -mcpu=gfx90a:xnack+ -cl-kernel-arg-info %S/Inputs/device.cl -o %t.o
 * RUN: sim-device %t.o
 * END. */
#include "Inputs/read_file.h"

#include <gputd/device.h>

enum { GROUP_SIZE = 64, GROUP_BYTES = GROUP_SIZE * sizeof(int) };

static SmallFile object;
static gputd_sim_device *device;
static gputd_sim_program *program;

static struct {
  unsigned count;
  gputd_finding kind;
  char message[512];
} found;

static void note_finding(void *context, gputd_finding finding, const char *message,
                         const char *source) {
  (void)context;
  (void)source;
  found.count++;
  found.kind = finding;
  snprintf(found.message, sizeof found.message, "%s", message);
}

static void expect_finding(gputd_finding kind, const char *text) {
  CHECK_EQUAL(found.count, 1);
  CHECK_EQUAL(found.kind, kind);
  CHECK_THAT(strstr(found.message, text), "'%s' lacks '%s'", found.message, text);
  found.count = 0;
}

static uint64_t allocate(gputd_memory_kind kind, size_t size, void *data, const char *name) {
  gputd_sim_allocation *allocation;
  CHECK_EQUAL(gputd_sim_allocate(device, kind, size, data, name, &allocation, NULL), GPUTD_OK);
  return gputd_sim_allocation_address(allocation);
}

static void release(uint64_t address) {
  gputd_sim_free(device, gputd_sim_find_allocation(device, address));
}

static int *ints_at(uint64_t address, size_t size, bool writes) {
  void *data;
  CHECK_EQUAL(gputd_sim_access(device, address, size, writes, &data, NULL), GPUTD_OK);
  return data;
}

static uint64_t counting_up(size_t count, const char *name) {
  uint64_t address = allocate(GPUTD_MEMORY_DEVICE, count * sizeof(int), NULL, name);
  int *values = ints_at(address, count * sizeof(int), true);
  for (size_t i = 0; i < count; i++)
    values[i] = (int)i;
  return address;
}

static gputd_sim_launch *launch_of(const char *kernel) {
  gputd_sim_launch *launch;
  CHECK_EQUAL(gputd_sim_create_launch(program, kernel, &launch, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_report(launch, note_finding, NULL, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_set(launch, GPUTD_SIM_ALLOW_LLVM_22_HAZARDS, true, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_set(launch, GPUTD_SIM_THREADS, 2, NULL), GPUTD_OK);
  return launch;
}

static void run(gputd_sim_launch *launch, uint32_t work_items, uint64_t first, uint64_t second) {
  uint32_t local = MIN(work_items, GROUP_SIZE);
  gputd_sim_clear_arguments(launch);
  for (size_t i = 0; i < gputd_sim_num_parameters(launch); i++)
    CHECK_EQUAL(gputd_sim_add_address(launch, i ? second : first, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_run(launch, 1, &work_items, &local, NULL, NULL), GPUTD_OK);
}

static void run_once(const char *kernel, uint32_t work_items, uint64_t first, uint64_t second) {
  gputd_sim_launch *launch = launch_of(kernel);
  run(launch, work_items, first, second);
  gputd_sim_destroy_launch(launch);
}

static void pointers_lead_into_any_memory(void) {
  struct {
    uint64_t next;
    int64_t value;
  } on_host = {0, 30}, on_device = {(uintptr_t)&on_host, 7};
  uint64_t tail = allocate(GPUTD_MEMORY_SHARED, sizeof on_host, &on_host, "the tail");
  uint64_t head = allocate(GPUTD_MEMORY_CONSTANT, sizeof on_device, &on_device, "the head");
  CHECK(tail == (uintptr_t)&on_host && !gputd_sim_is_device_address(tail));
  CHECK(gputd_sim_is_device_address(head));
  run_once("walk", 1, head, 0);
  uint64_t total;
  size_t size;
  CHECK(gputd_sim_find_symbol(program, "total", &total, &size));
  CHECK_EQUAL(*ints_at(total, size, false), 42);
  CHECK_EQUAL(found.count, 0);

  gputd_sim_allocation *again;
  CHECK_EQUAL(gputd_sim_allocate(device, GPUTD_MEMORY_SHARED, 1, &on_host.value, "", &again, NULL),
              GPUTD_ERROR_INVALID);
  release(tail);
  release(allocate(GPUTD_MEMORY_SHARED, 1, &on_host.value, "a part of the tail"));
  release(head);
}

/* Enough workgroups for a second thread to start, of which only the last goes astray. */
static void a_finding_is_told_once_and_the_run_goes_on(void) {
  const uint32_t count = 20000 * GROUP_SIZE;
  uint64_t in = counting_up(count - 1, "the input"), out = counting_up(count, "the output");
  gputd_sim_launch *launch = launch_of("twice");
  run(launch, count, out, in);
  expect_finding(GPUTD_FINDING_OUT_OF_BOUNDS, "lane 63 of wave 0 in workgroup 19999,0,0 reads");
  CHECK(strstr(found.message, "offset 5119996 of the input"));
  const int *results = ints_at(out, count * sizeof(int), false);
  CHECK_EQUAL(results[count - 2], 2 * (count - 2));
  CHECK_EQUAL(results[count - 1], 0);
  run(launch, GROUP_SIZE, out, in - 4);
  CHECK_EQUAL(found.count, 0);
  release(in);
  run(launch, GROUP_SIZE, out, in);
  expect_finding(GPUTD_FINDING_USE_AFTER_FREE, "offset 0 of the input, which has been freed");
  gputd_sim_destroy_launch(launch);
}

static void first_writes_are_followed(void) {
  uint64_t fresh = allocate(GPUTD_MEMORY_DEVICE, GROUP_BYTES, NULL, "the fresh one");
  uint64_t out = allocate(GPUTD_MEMORY_DEVICE, GROUP_BYTES, NULL, "the output");
  uint64_t copy = counting_up(GROUP_SIZE, "the copy");
  ints_at(fresh, GROUP_BYTES - 8, true);
  run_once("twice", GROUP_SIZE - 2, out, fresh);
  run_once("twice", GROUP_SIZE - 2, copy, out);
  CHECK_EQUAL(found.count, 0);
  run_once("twice", GROUP_SIZE, out, fresh);
  expect_finding(GPUTD_FINDING_UNINITIALIZED, "loaded offset 248 of the fresh one");

  uint64_t other = allocate(GPUTD_MEMORY_DEVICE, GROUP_BYTES, NULL, "the other");
  CHECK_EQUAL(gputd_sim_copy(device, other, fresh, GROUP_BYTES, NULL), GPUTD_OK);
  run_once("count", 1, other, 0);
  CHECK_EQUAL(found.count, 0);
  run_once("count", 1, other + GROUP_BYTES - 4, 0);
  expect_finding(GPUTD_FINDING_UNINITIALIZED, "updates offset 252 of the other");
}

static void the_host_is_held_to_bounds_too(void) {
  uint64_t small = counting_up(1, "the small one");
  void *data;
  gputd_diagnostic diagnostic;
  CHECK_EQUAL(gputd_sim_access(device, small, 5, true, &data, &diagnostic), GPUTD_ERROR_FAULT);
  CHECK_STRING(gputd_diagnostic_message(&diagnostic),
               "writes 5 bytes at offset 0 of the small one, which has 4 bytes: out of bounds");
  gputd_sim_allocation *huge;
  CHECK_EQUAL(gputd_sim_allocate(device, GPUTD_MEMORY_DEVICE, SIZE_MAX, NULL, "", &huge, NULL),
              GPUTD_ERROR_OUT_OF_MEMORY);
}

/* There are addresses for about half a million allocations. */
static void addresses_come_round_without_overlap(void) {
  static int storage;
  uint64_t kept = counting_up(1, "the kept one"), last = kept;
  bool has_come_round = false;
  for (unsigned i = 0; i < 600000; i++) {
    uint64_t address = allocate(GPUTD_MEMORY_DEVICE, sizeof storage, &storage, "one of many");
    CHECK(address != kept);
    has_come_round |= address < last;
    last = address;
    release(address);
  }
  CHECK(has_come_round);
  CHECK(gputd_sim_find_allocation(device, kept));
}

static void parameters_are_described(void) {
  gputd_sim_launch *launch = launch_of("twice");
  CHECK_STRING(gputd_sim_parameter_text(launch, 1, GPUTD_PARAMETER_NAME), "in");
  CHECK_EQUAL(gputd_sim_parameter_number(launch, 1, GPUTD_PARAMETER_KIND), GPUTD_PARAMETER_BUFFER);
  CHECK_EQUAL(gputd_sim_parameter_number(launch, 1, GPUTD_PARAMETER_OFFSET), 8);
  CHECK_EQUAL(gputd_sim_parameter_number(launch, 1, GPUTD_PARAMETER_IS_CONST), true);
  CHECK_EQUAL(gputd_sim_parameter_number(launch, 1, GPUTD_PARAMETER_IS_RESTRICT), false);
  CHECK_EQUAL(gputd_sim_parameter_number(launch, 0, GPUTD_PARAMETER_IS_RESTRICT), true);
  CHECK(!gputd_sim_parameter_text(launch, 2, GPUTD_PARAMETER_NAME));
  gputd_sim_destroy_launch(launch);
}

static gputd_status load_on(const char *target) {
  gputd_subtarget *st;
  CHECK_EQUAL(gputd_subtarget_create(target, NULL, &st, NULL), GPUTD_OK);
  gputd_sim_destroy_device(device);
  gputd_status status = gputd_sim_create_device(st, NULL, &device, NULL);
  gputd_subtarget_destroy(st);
  return status ? status : gputd_sim_load_on(device, object.bytes, object.size, &program, NULL);
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  read_small_file(argv[1], &object);
  CHECK_EQUAL(load_on("sm_86"), GPUTD_ERROR_UNSUPPORTED);
  CHECK_EQUAL(load_on("gfx942"), GPUTD_ERROR_UNSUPPORTED);
  CHECK_EQUAL(load_on("gfx90a:xnack-"), GPUTD_ERROR_UNSUPPORTED);
  CHECK_EQUAL(load_on("MI210"), GPUTD_OK);
  pointers_lead_into_any_memory();
  a_finding_is_told_once_and_the_run_goes_on();
  first_writes_are_followed();
  the_host_is_held_to_bounds_too();
  addresses_come_round_without_overlap();
  parameters_are_described();
  gputd_sim_unload(program);
  gputd_sim_destroy_device(device);
  return 0;
}
