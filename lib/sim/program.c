/* The public API for programs: loads one by itself, or onto a device. */
#include "sim/device/device.h"
#include "sim/simt/executor.h"

#include <stdlib.h>

enum { PROGRAM_WINDOW = 1 };

Region gt_region_of_range(const LoadedObject *object, const LoadedRange *range) {
  return (Region){.name = range->executable ? "the program's code"
                          : range->writable ? "the program's variables"
                                            : "the program's constants",
                  .address = range->address,
                  .size = range->size,
                  .data = object->image + (range->address - object->base),
                  .writable = range->writable && !range->executable};
}

static gputd_status load_alone(gputd_sim_program *program, const void *bytes, size_t size,
                               gputd_diagnostic *diagnostic) {
  if (gt_is_listing(bytes, size)) {
    gt_load_listing(program, bytes, size, window_center(PROGRAM_WINDOW));
    return GPUTD_OK;
  }
  program->object = gt_mc_load(&program->arena, bytes, size, window_center(PROGRAM_WINDOW));
  return gt_subtarget_init(&program->st, program->object.target_id, NULL, diagnostic);
}

static void map_on_device(gputd_sim_program *program) {
  const LoadedObject *object = &program->object;
  LIST_RESERVE(&program->arena, program->sections, object->num_ranges);
  for (uint32_t i = 0; i < object->num_ranges; i++) {
    if (!object->ranges[i].size)
      continue;
    gputd_sim_allocation *section = gt_device_add(program->device, GPUTD_MEMORY_PROGRAM,
                                                  gt_region_of_range(object, &object->ranges[i]));
    if (!section)
      gt_fail(&program->trap, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
    LIST_PUSH(&program->arena, program->sections, section);
  }
}

static gputd_status load_on_device(gputd_sim_program *program, const void *bytes, size_t size,
                                   gputd_diagnostic *diagnostic) {
  uint64_t base = gt_device_find_room(program->device, MAX_IMAGE_BYTES);
  if (!base)
    gt_fail(&program->trap, GPUTD_ERROR_OUT_OF_MEMORY, "the device has no addresses left");
  program->object = gt_mc_load(&program->arena, bytes, size, base);
  gputd_subtarget code;
  gputd_status status = gt_subtarget_init(&code, program->object.target_id, NULL, diagnostic);
  program->st = program->device->st;
  if (status == GPUTD_OK)
    status = gt_set_up_for_code(&program->st, &code, diagnostic);
  if (status == GPUTD_OK)
    map_on_device(program);
  return status;
}

static gputd_status load(gputd_sim_program *program, const void *bytes, size_t size,
                         gputd_diagnostic *diagnostic) {
  program->arena.trap = &program->trap;
  if (TRAPPED(&program->trap))
    return gt_trap_report(&program->trap, diagnostic);
  if (!size)
    gt_fail(&program->trap, GPUTD_ERROR_INVALID, "the file is empty");
  return program->device ? load_on_device(program, bytes, size, diagnostic)
                         : load_alone(program, bytes, size, diagnostic);
}

gputd_status gputd_sim_load_on(gputd_sim_device *device, const void *bytes, size_t size,
                               gputd_sim_program **program, gputd_diagnostic *diagnostic) {
  *program = calloc(1, sizeof **program);
  if (!*program)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  (*program)->device = device;
  gputd_status status = load(*program, bytes, size, diagnostic);
  if (status != GPUTD_OK) {
    gputd_sim_unload(*program);
    *program = NULL;
  }
  return status;
}

gputd_status gputd_sim_load(const void *bytes, size_t size, gputd_sim_program **program,
                            gputd_diagnostic *diagnostic) {
  return gputd_sim_load_on(NULL, bytes, size, program, diagnostic);
}

void gputd_sim_unload(gputd_sim_program *program) {
  if (!program)
    return;
  for (uint32_t i = 0; i < program->sections.count; i++)
    gt_device_remove(program->device, program->sections.items[i]);
  gputd_sim_destroy_device(program->own_device);
  gt_arena_free(&program->arena);
  free(program);
}

const char *gputd_sim_kernel(const gputd_sim_program *program, size_t index) {
  return index < program->object.num_kernels ? program->object.kernels[index].name : NULL;
}

gputd_subtarget *gputd_sim_subtarget(gputd_sim_program *program) {
  return &program->st;
}

bool gputd_sim_find_symbol(const gputd_sim_program *program, const char *name, uint64_t *address,
                           size_t *size) {
  for (uint32_t i = 0; i < program->object.num_symbols; i++) {
    const LoadedSymbol *symbol = &program->object.symbols[i];
    if (strcmp(symbol->name, name) != 0)
      continue;
    *address = symbol->address;
    if (size)
      *size = symbol->size;
    return true;
  }
  return false;
}
