/* Runs an operation of any type, or keeps it for later. */
#include "runtime/hip/graphs.h"

#include <stdlib.h>

enum { ARGUMENT_ALIGNMENT = 16 };

Operation gt_hip_allocation_operation(hipMemAllocNodeParams *wanted) {
  Buffer *memory = gt_hip_allocate(MEMORY_DEVICE, wanted->bytesize, NULL, NULL);
  memory->is_allocated = false;
  wanted->dptr = memory->object.handle;
  return (Operation){hipGraphNodeTypeMemAlloc, .memory = {.poolProps = wanted->poolProps,
                                                          .bytesize = wanted->bytesize,
                                                          .dptr = wanted->dptr}};
}

static Buffer *memory_of(const Operation *operation) {
  return gt_hip_get(OBJECT_MEMORY, operation->memory.dptr, hipErrorInvalidValue);
}

Operation gt_hip_free_operation(void *pointer) {
  Operation operation = {hipGraphNodeTypeMemFree, .memory = {.dptr = pointer}};
  require_value(memory_of(&operation)->num_nodes);
  return operation;
}

static void run_on_host(hipHostNodeParams host) {
  gt_hip_unlock();
  host.fn(host.userData);
  gt_hip_lock();
}

void gt_hip_run(const Operation *operation, unsigned queue, bool frees_on_launch) {
  switch (operation->type) {
  case hipGraphNodeTypeKernel:
    gt_hip_run_kernel(&operation->kernel, queue);
    break;
  case hipGraphNodeTypeMemcpy:
    gt_hip_run_copy(&operation->copy, queue);
    break;
  case hipGraphNodeTypeMemset:
    gt_hip_run_fill(&operation->fill, queue);
    break;
  case hipGraphNodeTypeHost:
    run_on_host(operation->host);
    break;
  case hipGraphNodeTypeGraph:
    gt_hip_run_graph(operation->graph, queue, frees_on_launch);
    break;
  case hipGraphNodeTypeEventRecord:
    gt_hip_stamp(gt_hip_get(OBJECT_EVENT, operation->event, hipErrorInvalidHandle));
    break;
  case hipGraphNodeTypeMemAlloc:
    require_value(!memory_of(operation)->is_allocated || frees_on_launch);
    memory_of(operation)->is_allocated = true;
    break;
  case hipGraphNodeTypeMemFree:
    gt_hip_free(gt_hip_memory_to_free(operation->memory.dptr));
    break;
  case hipGraphNodeTypeEmpty:
  case hipGraphNodeTypeWaitEvent: /* All earlier work is done. */
    break;
  }
}

/* One block, with the values after the pointers to them. */
static void **copy_arguments(const KernelCall *call) {
  const Function *function = gt_hip_function(call->function, hipErrorInvalidDeviceFunction);
  size_t start = align_up(function->num_parameters * sizeof(void *), ARGUMENT_ALIGNMENT), size = 1;
  for (size_t i = 0; i < function->num_parameters; i++)
    size = MAX(size, (size_t)function->parameters[i].offset + function->parameters[i].size);
  void **arguments = gt_hip_resize(NULL, 1, start + size);
  for (size_t i = 0; i < function->num_parameters; i++) {
    Parameter parameter = function->parameters[i];
    arguments[i] =
        memcpy((char *)arguments + start + parameter.offset, call->arguments[i], parameter.size);
  }
  return arguments;
}

static bool names_memory(const Operation *operation) {
  return operation->type == hipGraphNodeTypeMemAlloc || operation->type == hipGraphNodeTypeMemFree;
}

Operation gt_hip_keep(Operation operation) {
  if (operation.type == hipGraphNodeTypeKernel) {
    operation.kernel.arguments = copy_arguments(&operation.kernel);
  } else if (operation.type == hipGraphNodeTypeGraph) {
    operation.graph = gt_hip_clone(operation.graph, OBJECT_GRAPH);
    operation.graph->is_child = true;
  } else if (names_memory(&operation)) {
    memory_of(&operation)->num_nodes++;
  }
  return operation;
}

void gt_hip_drop(const Operation *operation) {
  if (operation->type == hipGraphNodeTypeKernel) {
    free((void *)operation->kernel.arguments);
  } else if (operation->type == hipGraphNodeTypeGraph) {
    gt_hip_destroy_graph(operation->graph);
  } else if (names_memory(operation)) {
    Buffer *memory = memory_of(operation);
    if (!--memory->num_nodes && !memory->is_allocated)
      gt_hip_free(memory);
  }
}
