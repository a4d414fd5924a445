/* The way into and out of every call. */
#include "runtime/hip/modules.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Runtime gt_hip;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local Call *current;

/* Whether the real library that lies beside the program's C library is 5.2. */
static bool replaces_5_2(void) {
  Dl_info libc;
  char path[PATH_MAX], real[PATH_MAX] = "";
  if (!dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc) || !strchr(libc.dli_fname, '/'))
    return false;
  int folder_length = (int)(strrchr(libc.dli_fname, '/') - libc.dli_fname);
  snprintf(path, sizeof path, "%.*s/libamdhip64.so.5", folder_length, libc.dli_fname);
  return readlink(path, real, sizeof real - 1) > 0 && strstr(real, ".so.5.2.");
}

/* HIP 5.2 and 5.7 have one SONAME, and a program does not say which it was built for. This asks
 * the dynamic loader, which must not be done under the lock. */
__attribute__((constructor)) static void choose_version(void) {
  gt_hip.version = HIP_MAJOR == 6 ? HIP_6_4 : replaces_5_2() ? HIP_5_2 : HIP_5_7;
}

void gt_hip_lock(void) {
  pthread_mutex_lock(&lock);
}

void gt_hip_unlock(void) {
  pthread_mutex_unlock(&lock);
}

static void open_device(void) {
  if (!gt_hip.session.device && !gt_hip.has_no_device)
    gt_hip.has_no_device = gt_hip_open_for_program() != GPUTD_OK;
  require(!gt_hip.has_no_device, hipErrorNoDevice);
  gt_hip_share_managed_variables();
}

void gt_hip_enter(Call *call, const char *name, CallTraits traits) {
  call->trap.status = GPUTD_OK;
  call->arena = (Arena){.trap = &call->trap};
  call->name = name;
  call->traits = traits;
  call->error = hipSuccess;
  call->result = NULL;
  call->outer = current;
  current = call;
  gt_hip_lock();
  if (traits & NEEDS_DEVICE)
    open_device();
}

void gt_hip_leave(Call *call) {
  gt_hip_unlock();
  if (call->trap.status == GPUTD_ERROR_OUT_OF_MEMORY)
    call->error = hipErrorOutOfMemory;
  if (call->traits & SETS_LAST_ERROR)
    gt_hip_set_last_error(call->error);
  gt_arena_free(&call->arena);
  current = call->outer;
}

Call *gt_hip_call(void) {
  return current;
}

_Noreturn void gt_hip_fail(hipError_t error) {
  current->error = error;
  gt_fail(&current->trap, GPUTD_ERROR_INVALID, "%s failed", current->name);
}

_Noreturn void gt_hip_report(hipError_t error, const char *kind, const char *format, ...) {
  gputd_diagnostic message;
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(&message, GPUTD_ERROR_FAULT, format, arguments);
  va_end(arguments);
  gt_session_report(&gt_hip.session, kind, "%s %s", current->name,
                    gputd_diagnostic_message(&message));
  gt_hip_fail(error);
}

_Noreturn void gt_hip_unsupported(const char *what) {
  gt_hip_report(hipErrorNotSupported, FINDING_UNSUPPORTED, "%s%sis not supported", what ? what : "",
                what ? " " : "");
}

void *gt_hip_resize(void *block, size_t count, size_t size) {
  void *resized = reallocarray(block, MAX(count, 1), size);
  require(resized, hipErrorOutOfMemory);
  return resized;
}
