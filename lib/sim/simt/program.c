#include "sim/simt/executor.h"

#include <stdlib.h>

static int compare_names(const void *left, const void *right) {
  return strcmp(((const McKernel *)left)->info.name, ((const McKernel *)right)->info.name);
}

static LoadedKernel describe(const KernelInfo *info) {
  LoadedKernel kernel = {.name = info->name,
                         .args = info->args,
                         .num_args = info->num_args,
                         .num_explicit_args = info->num_args,
                         .kernarg_bytes = info->explicit_arg_bytes,
                         .max_workgroup_size = info->max_workgroup_size,
                         .uniform_workgroups = info->uniform_workgroups};
  memcpy(kernel.required_workgroup_size, info->required_workgroup_size,
         sizeof kernel.required_workgroup_size);
  return kernel;
}

static void load_kernels(gputd_sim_program *program) {
  McKernel *listed = program->listing->kernels.items;
  uint32_t count = program->listing->kernels.count;
  if (count)
    qsort(listed, count, sizeof *listed, compare_names);
  LoadedKernel *kernels = NEW_UNINITIALIZED(&program->arena, LoadedKernel, count);
  for (uint32_t i = 0; i < count; i++) {
    if (i && compare_names(&listed[i - 1], &listed[i]) == 0)
      gt_fail(&program->trap, GPUTD_ERROR_INVALID, "two kernels are named '%.200s'",
              listed[i].info.name);
    kernels[i] = describe(&listed[i].info);
  }
  program->object.kernels = kernels;
  program->object.num_kernels = count;
}

static void load_data(gputd_sim_program *program) {
  LoadedObject *object = &program->object;
  const ListedData *data = program->listing->data.items;
  uint32_t count = program->listing->data.count;
  object->size = count ? data[count - 1].address + data[count - 1].size - DATA_ADDRESS : 0;
  object->image = NEW_ARRAY(&program->arena, uint8_t, object->size);
  LoadedRange *ranges = NEW_UNINITIALIZED(&program->arena, LoadedRange, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t offset = data[i].address - DATA_ADDRESS;
    ranges[i] = (LoadedRange){object->base + offset, data[i].size, data[i].writable, false, 0};
    if (data[i].bytes)
      memcpy(object->image + offset, data[i].bytes, data[i].size);
  }
  object->ranges = ranges;
  object->num_ranges = count;
}

void gt_load_listing(gputd_sim_program *program, const char *text, size_t size, uint64_t base) {
  Listing *listing = NEW(&program->arena, Listing);
  *listing = gt_parse_listing(&program->arena, text, size, &program->st);
  program->listing = listing;
  program->object = (LoadedObject){.target_id = program->st.name, .base = base};
  load_kernels(program);
  load_data(program);
}

/* The processor may have changed since the listing was read, and with it the rows that it has. */
void gt_adopt_listed_kernel(gputd_sim_launch *launch, const Listing *listing) {
  if (launch->st.family != listing->isa->st->family)
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "the listing is for another family than %s",
            launch->st.name);
  launch->isa = gt_create_isa(&launch->arena, &launch->st);
  McKernel *kernel = NEW(&launch->arena, McKernel);
  *kernel = listing->kernels.items[launch->kernel - launch->object->kernels];
  McInst *lines = NEW_UNINITIALIZED(&launch->arena, McInst, kernel->num_insts);
  for (uint32_t i = 0; i < kernel->num_insts; i++) {
    lines[i] = kernel->insts[i];
    lines[i].pattern = &launch->isa->patterns[lines[i].opcode];
  }
  kernel->insts = lines;
  gt_check_kernel(&launch->arena, launch->isa, kernel, GPUTD_ERROR_INVALID);
  launch->listed = kernel;
  launch->st.wave_size = kernel->wave_size;
  *launch->st.machine = gt_build_machine(&launch->st);
}
