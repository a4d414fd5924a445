/* Loads code objects, and finds their kernels and variables. */
#include "runtime/hip/modules.h"

#include "sim/launch.h"

#include <fcntl.h>
#include <gputd/bundle.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The initial value of the managed variable NAME has this after its name. NAME is the pointer. */
#define MANAGED_SUFFIX ".managed"

Function *gt_hip_add_function(Module *module, const char *name, const void *handle) {
  size_t name_bytes = strlen(name) + 1;
  Function *function = gt_hip_create(OBJECT_FUNCTION, sizeof *function + name_bytes, handle);
  function->module = module;
  memcpy(function->name, name, name_bytes);
  return function;
}

Variable *gt_hip_add_variable(Module *module, const char *name, const void *handle) {
  size_t name_bytes = strlen(name) + 1;
  Variable *variable = gt_hip_create(OBJECT_VARIABLE, sizeof *variable + name_bytes, handle);
  variable->module = module;
  memcpy(variable->name, name, name_bytes);
  return variable;
}

/* A registered managed variable keeps its memory, since destructors may still use it. */
void gt_hip_unload(Module *module) {
  FOR_EACH_OBJECT (Function, function, OBJECT_FUNCTION) {
    if (function->module != module)
      continue;
    free(function->parameters);
    gt_hip_destroy(function);
  }
  FOR_EACH_OBJECT (Variable, variable, OBJECT_VARIABLE) {
    if (variable->module != module)
      continue;
    if (variable->is_managed && !module->image)
      gt_hip_free(gt_hip_memory_at(variable->address));
    gt_hip_destroy(variable);
  }
  gt_session_unload(module->program);
  gt_hip_destroy(module);
}

/* ---- Loading ---- */

static Variable *managed_variable_named(const Module *module, const char *name) {
  FOR_EACH_OBJECT (Variable, variable, OBJECT_VARIABLE) {
    if (variable->module == module && variable->is_managed && strcmp(variable->name, name) == 0)
      return variable;
  }
  return NULL;
}

static Variable *add_managed_variable(Module *module, const char *name,
                                      const LoadedSymbol *initial) {
  Buffer *memory = gt_hip_allocate(MEMORY_MANAGED, MAX(initial->size, 1), NULL, name);
  memory->is_internal = true;
  Variable *variable = gt_hip_add_variable(module, name, NULL);
  variable->address = memory->object.handle;
  variable->size = initial->size;
  variable->is_managed = true;
  gputd_sim_copy(gt_hip.session.device, (uintptr_t)variable->address, initial->address,
                 initial->size, NULL);
  return variable;
}

static void link_managed_variable(Module *module, const char *name, const LoadedSymbol *initial) {
  uint64_t pointer;
  void *place;
  if (!gputd_sim_find_symbol(module->program->program, name, &pointer, NULL) ||
      gputd_sim_access(gt_hip.session.device, pointer, sizeof(void *), true, &place, NULL))
    return;
  Variable *variable = managed_variable_named(module, name);
  if (!variable)
    variable = add_managed_variable(module, name, initial);
  memcpy(place, (void *)&variable->address, sizeof(void *));
}

static void link_managed_variables(Module *module) {
  const LoadedObject *object = &module->program->program->object;
  for (uint32_t i = 0; i < object->num_symbols; i++) {
    const char *name = object->symbols[i].name, *suffix = strrchr(name, '.');
    if (suffix && strcmp(suffix, MANAGED_SUFFIX) == 0)
      link_managed_variable(module,
                            gt_arena_string(&gt_hip_call()->arena, name, (size_t)(suffix - name)),
                            &object->symbols[i]);
  }
}

static gputd_status load_program(const void *image, size_t size, SessionProgram **program,
                                 gputd_diagnostic *diagnostic) {
  gputd_found_code *found;
  gputd_status status = gputd_find_code(image, size, gt_hip.session.st, &found, diagnostic);
  if (status != GPUTD_OK)
    return status;
  const void *object = gputd_found_object(found, 0, &size);
  status = gt_session_load(&gt_hip.session, object, size, LANGUAGE_HIP, false, program, diagnostic);
  gputd_found_code_destroy(found);
  return status;
}

/* A program may try a file that is no code object, but it cannot know what the simulator lacks. */
static void require_loaded(gputd_status status, bool is_registered, const gputd_diagnostic *why) {
  require(status != GPUTD_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory);
  require(status != GPUTD_ERROR_INVALID || is_registered, hipErrorInvalidImage);
  if (status != GPUTD_OK)
    gt_hip_report(hipErrorNoBinaryForGpu, FINDING_UNSUPPORTED, "cannot load the program's code: %s",
                  gputd_diagnostic_message(why));
}

static SessionProgram *program_of(Module *module) {
  if (module->program)
    return module->program;
  gputd_diagnostic why;
  require_loaded(load_program(module->image, GPUTD_UNKNOWN_SIZE, &module->program, &why), true,
                 &why);
  link_managed_variables(module);
  return module->program;
}

static hipModule_t add_module(SessionProgram *program) {
  Module *module = gt_hip_create(OBJECT_MODULE, sizeof *module, NULL);
  module->program = program;
  link_managed_variables(module);
  return module->object.handle;
}

void gt_hipModuleLoadData(hipModule_t *module, const void *image) {
  require_value(module && image);
  SessionProgram *program = NULL;
  gputd_diagnostic why;
  require_loaded(load_program(image, GPUTD_UNKNOWN_SIZE, &program, &why), false, &why);
  *module = add_module(program);
}

/* The options are for a compiler, and HIP runs none. */
void gt_hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned num_options,
                            hipJitOption *options, void **values) {
  (void)num_options;
  (void)options;
  (void)values;
  gt_hipModuleLoadData(module, image);
}

void gt_hipModuleLoad(hipModule_t *module, const char *path) {
  require_value(module && path);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  require(file >= 0, hipErrorFileNotFound);
  struct stat facts;
  size_t size = fstat(file, &facts) == 0 ? (size_t)facts.st_size : 0;
  void *image = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  require(image != MAP_FAILED, hipErrorInvalidImage);
  SessionProgram *program = NULL;
  gputd_diagnostic why;
  gputd_status status = load_program(image, size, &program, &why);
  munmap(image, size);
  require_loaded(status, false, &why);
  *module = add_module(program);
}

static Module *module_of(hipModule_t handle) {
  require(handle, hipErrorInvalidHandle);
  return gt_hip_get(OBJECT_MODULE, handle, hipErrorNotFound);
}

void gt_hipModuleUnload(hipModule_t module) {
  gt_hip_unload(module_of(module));
}

/* ---- Kernels ---- */

gputd_sim_launch *gt_hip_launch_of(const Function *function) {
  gputd_sim_launch *launch;
  require(gt_kernel_launch(function->kernel, &launch, NULL) == GPUTD_OK, hipErrorOutOfMemory);
  return launch;
}

static void read_declarations(Function *function) {
  const gputd_sim_launch *launch = gt_hip_launch_of(function);
  size_t count = gputd_sim_num_parameters(launch);
  function->parameters = gt_hip_resize(NULL, count, sizeof *function->parameters);
  function->num_parameters = count;
  for (size_t i = 0; i < count; i++)
    function->parameters[i] = (Parameter){
        gputd_sim_parameter_number(launch, i, GPUTD_PARAMETER_OFFSET),
        gputd_sim_parameter_number(launch, i, GPUTD_PARAMETER_SIZE),
        gputd_sim_parameter_number(launch, i, GPUTD_PARAMETER_KIND) != GPUTD_PARAMETER_VALUE};
  function->resources = gputd_sim_resources(launch);
  function->scratch_bytes = gputd_sim_scratch_bytes(launch);
  uint32_t limit = gt_hip.session.st->max_lds_per_workgroup;
  function->max_dynamic_lds = limit - MIN(limit, gputd_launch_get(&function->resources, GPUTD_LDS));
}

Function *gt_hip_function(const void *handle, hipError_t error) {
  Function *function = gt_hip_get(OBJECT_FUNCTION, handle, error);
  if (function->kernel)
    return function;
  gputd_diagnostic why;
  if (gt_session_kernel(program_of(function->module), function->name, &function->kernel, &why))
    gt_hip_report(hipErrorInvalidDeviceFunction, FINDING_UNSUPPORTED, "cannot load a kernel: %s",
                  gputd_diagnostic_message(&why));
  read_declarations(function);
  return function;
}

static Function *function_named(Module *module, const char *name) {
  FOR_EACH_OBJECT (Function, function, OBJECT_FUNCTION) {
    if (function->module == module && strcmp(function->name, name) == 0)
      return function;
  }
  const char *kernel;
  for (size_t i = 0; (kernel = gputd_sim_kernel(program_of(module)->program, i)); i++)
    if (strcmp(kernel, name) == 0)
      return gt_hip_add_function(module, name, NULL);
  gt_hip_fail(hipErrorNotFound);
}

void gt_hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  require_value(function && name && *name);
  *function = function_named(module_of(module), name)->object.handle;
}

void gt_hipGetFuncBySymbol(hipFunction_t *function, const void *stub) {
  require_value(function);
  *function = gt_hip_function(stub, hipErrorInvalidDeviceFunction)->object.handle;
}

/* ---- Variables ---- */

static bool look_up(Module *module, const char *name, void **pointer, size_t *size) {
  uint64_t address;
  if (!gputd_sim_find_symbol(program_of(module)->program, name, &address, size))
    return false;
  *pointer = as_pointer(address);
  return true;
}

Variable *gt_hip_variable(const void *symbol) {
  Variable *variable = gt_hip_get(OBJECT_VARIABLE, symbol, hipErrorInvalidSymbol);
  require(variable->address ||
              look_up(variable->module, variable->name, &variable->address, &variable->size),
          hipErrorInvalidSymbol);
  return variable;
}

void gt_hipGetSymbolAddress(void **address, const void *symbol) {
  require_value(address);
  *address = gt_hip_variable(symbol)->address;
}

void gt_hipGetSymbolSize(size_t *size, const void *symbol) {
  require_value(size);
  *size = gt_hip_variable(symbol)->size;
}

void gt_hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t handle,
                           const char *name) {
  require_value((address || size) && name && *name);
  Module *module = module_of(handle);
  const Variable *managed = managed_variable_named(module, name);
  void *found = managed ? managed->address : NULL;
  size_t found_size = managed ? managed->size : 0;
  require(managed || look_up(module, name, &found, &found_size), hipErrorNotFound);
  if (address)
    *address = found;
  if (size)
    *size = found_size;
}
