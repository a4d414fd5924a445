/* Runs a program's constructors before its first launch, as a runtime does when it loads one. */
#include "sim/launch.h"

/* With one work-item, and with the checks and the limit of the launch that it comes before. */
static gputd_status run_initializer(const gputd_sim_launch *next, const LoadedKernel *kernel,
                                    gputd_diagnostic *diagnostic) {
  gputd_sim_launch *launch;
  gputd_status status = gputd_sim_create_launch(next->program, kernel->name, &launch, diagnostic);
  if (status != GPUTD_OK)
    return status;
  memcpy(launch->options, next->options, sizeof launch->options);
  launch->options[GPUTD_SIM_TIMING] = launch->options[GPUTD_SIM_TIMELINE] = 0;
  launch->options[GPUTD_SIM_DYNAMIC_LDS] = launch->options[GPUTD_SIM_COOPERATIVE] = 0;
  gputd_sim_print(launch, next->printer, next->printer_context);
  gputd_sim_symbolize(launch, next->symbolizer, next->symbolizer_context);
  const uint32_t one = 1;
  status = gputd_sim_run(launch, 1, &one, &one, NULL, diagnostic);
  gputd_sim_destroy_launch(launch);
  return status;
}

/* A caller who launches an initializer first takes that job over. */
gputd_status gt_initialize_program(const gputd_sim_launch *launch, gputd_diagnostic *diagnostic) {
  const LoadedObject *object = launch->object;
  bool is_due = !launch->program->is_initialized && !launch->kernel->is_initializer;
  gputd_status status = GPUTD_OK;
  launch->program->is_initialized = true;
  for (uint32_t i = 0; is_due && status == GPUTD_OK && i < object->num_kernels; i++)
    if (object->kernels[i].is_initializer && !object->kernels[i].num_explicit_args)
      status = run_initializer(launch, &object->kernels[i], diagnostic);
  launch->program->is_initialized = status == GPUTD_OK;
  return status;
}
