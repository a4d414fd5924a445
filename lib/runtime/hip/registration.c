/* What a compiler's start-up code tells the runtime of a program's fat binaries. None of it needs
 * the device, which is chosen only when all of them are known.
 * Source: Clang's CGCUDANV.cpp. */
#include "runtime/hip/modules.h"
#include "runtime/settings.h"

#include <dlfcn.h>
#include <gputd/bundle.h>
#include <link.h>

enum { FAT_BINARY_MAGIC = 0x48495046, FAT_BINARY_VERSION = 1 };

typedef struct FatBinaryWrapper {
  uint32_t magic, version;
  const void *image;
} FatBinaryWrapper;

static bool has_new_managed_variables;

static bool is_in_executable(const void *address) {
  Dl_info info;
  struct link_map *file;
  return dladdr1(address, &info, (void **)&file, RTLD_DL_LINKMAP) && !file->l_prev;
}

static hipModule_t add_module(const FatBinaryWrapper *wrapper, bool in_executable) {
  if (wrapper->magic != FAT_BINARY_MAGIC || wrapper->version != FAT_BINARY_VERSION)
    gt_hip_unsupported("of a fat binary in an unknown format");
  Module *module = gt_hip_create(OBJECT_MODULE, sizeof *module, NULL);
  module->image = wrapper->image;
  module->is_in_executable = in_executable;
  return module->object.handle;
}

void **__hipRegisterFatBinary(const void *wrapper) {
  volatile bool in_executable = is_in_executable(wrapper);
  Call call;
  RUN_CALL(&call, 0, call.result = add_module(wrapper, in_executable));
  return call.result;
}

static Module *module_of(void **handle) {
  return gt_hip_get(OBJECT_MODULE, handle, hipErrorInvalidHandle);
}

void __hipUnregisterFatBinary(void **module) {
  Call call;
  RUN_CALL(&call, 0, gt_hip_unload(module_of(module)));
}

/* Each source file that uses a template registers it, and the linker has kept one stub. */
static void add_function(void **module, const void *stub, const char *name) {
  if (!gt_hip_find(OBJECT_FUNCTION, stub))
    gt_hip_add_function(module_of(module), name, stub);
}

static void add_variable(void **module, const void *symbol, const char *name) {
  if (!gt_hip_find(OBJECT_VARIABLE, symbol))
    gt_hip_add_variable(module_of(module), name, symbol);
}

/* These get more arguments, which say nothing that the code object does not. */

void __hipRegisterFunction(void **module, const void *stub, const char *name) {
  Call call;
  RUN_CALL(&call, 0, add_function(module, stub, name));
}

void __hipRegisterVar(void **module, const void *symbol, const char *name) {
  Call call;
  RUN_CALL(&call, 0, add_variable(module, symbol, name));
}

/* ---- Managed variables. Host and device each reach one through a pointer. ---- */

static void add_managed_variable(Module *module, void **pointer, const void *initial,
                                 const char *name, size_t size) {
  *pointer = memcpy(gt_hip_map(size), initial, size);
  Variable *variable = gt_hip_add_variable(module, name, *pointer);
  variable->address = *pointer;
  variable->size = size;
  variable->is_managed = has_new_managed_variables = true;
}

void __hipRegisterManagedVar(void **module, void **pointer, const void *initial, const char *name,
                             size_t size) {
  Call call;
  RUN_CALL(&call, 0, add_managed_variable(module_of(module), pointer, initial, name, size));
}

void gt_hip_share_managed_variables(void) {
  if (!has_new_managed_variables)
    return;
  FOR_EACH_OBJECT (Variable, variable, OBJECT_VARIABLE) {
    if (variable->is_managed && !gt_hip_memory_at(variable->address))
      gt_hip_allocate(MEMORY_MANAGED, MAX(variable->size, 1), variable->address, variable->name)
          ->is_internal = true;
  }
  has_new_managed_variables = false;
}

/* ---- The choice of a device ---- */

/* A library is built for more targets than the program that uses it, and registers sooner. */
static const void *first_fat_binary(void) {
  const Module *first = NULL;
  FOR_EACH_OBJECT (Module, module, OBJECT_MODULE) {
    if (!first || module->is_in_executable || !first->is_in_executable)
      first = module;
  }
  return first ? first->image : NULL;
}

static bool has_code_for(const void *image, const char *target) {
  gputd_subtarget device;
  gputd_found_code *found = NULL;
  bool has_code = gt_subtarget_init(&device, target, NULL, NULL) == GPUTD_OK &&
                  device.level == LEVEL_NATIVE &&
                  gputd_find_code(image, GPUTD_UNKNOWN_SIZE, &device, &found, NULL) == GPUTD_OK;
  gputd_found_code_destroy(found);
  return has_code;
}

gputd_status gt_hip_open_for_program(void) {
  const void *image = gt_setting(SETTING_TARGET) ? NULL : first_fat_binary();
  gputd_found_code *found = NULL;
  if (image && !has_code_for(image, DEFAULT_TARGET))
    gputd_find_code(image, GPUTD_UNKNOWN_SIZE, NULL, &found, NULL);
  const char *target = NULL;
  for (size_t i = 0; found && (target = gputd_found_target(found, i)); i++)
    if (has_code_for(image, target))
      break;
  gputd_status status = gt_session_open(&gt_hip.session, target);
  gputd_found_code_destroy(found);
  return status;
}
