/* What all objects share: the lock, their lifetime, callbacks, and the answers to queries. */
#include "runtime/opencl/icd.h"

#include <assert.h>
#include <pthread.h>
#include <search.h>

/* The loader reads a handle's first word before we can check it. So the memory of the objects that
 * ended last is kept, and a program that uses one gets its error. */
enum { NUM_KEPT = 4096 };

static struct {
  pthread_mutex_t mutex;
  pthread_cond_t change;
  Callback *due, **due_end;
  void *live; /* A tree of <search.h>. */
  Object *kept[NUM_KEPT];
  size_t num_ended;
} objects = {.mutex = PTHREAD_MUTEX_INITIALIZER,
             .change = PTHREAD_COND_INITIALIZER,
             .due_end = &objects.due};

/* ---- The lock ---- */

bool icd_lock(void) {
  return pthread_mutex_lock(&objects.mutex) == 0;
}

void icd_unlock(void) {
  Callback *due = objects.due;
  objects.due = NULL;
  objects.due_end = &objects.due;
  pthread_mutex_unlock(&objects.mutex);
  for (Callback *next; due; due = next) {
    next = due->next;
    due->call(due);
    if (due->holds_subject) {
      LOCKED;
      icd_drop(due->subject);
    }
    free(due);
  }
}

void icd_leave(const bool *is_locked) {
  (void)is_locked;
  icd_unlock();
}

void icd_sleep(void) {
  assert(!objects.due && "a callback that is due might be what ends the wait");
  pthread_cond_wait(&objects.change, &objects.mutex);
}

void icd_wake(void) {
  pthread_cond_broadcast(&objects.change);
}

cl_int icd_add_callback(Callback **list, Callback callback) {
  Callback *added = malloc(sizeof *added);
  if (!added)
    return CL_OUT_OF_HOST_MEMORY;
  *added = callback;
  added->next = *list;
  *list = added;
  return CL_SUCCESS;
}

void icd_make_due(Callback *callback) {
  if (callback->holds_subject)
    icd_hold(callback->subject);
  callback->next = NULL;
  *objects.due_end = callback;
  objects.due_end = &callback->next;
}

/* ---- Lifetime ---- */

static int compare_addresses(const void *left, const void *right) {
  return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void *icd_create(Kind kind, size_t size, void *owner, void (*destroy)(void *object)) {
  Object *object = calloc(1, size);
  if (!object || !tsearch(object, &objects.live, compare_addresses)) {
    free(object);
    return NULL;
  }
  *object = (Object){.dispatch = &icd_dispatch,
                     .kind = kind,
                     .references = 1,
                     .owner = owner,
                     .context = owner ? ((Object *)owner)->context : (cl_context)object,
                     .destroy = destroy};
  if (owner)
    icd_hold(owner);
  return object;
}

static void end_if_unused(Object *object) {
  if (object->references || object->holds)
    return;
  tdelete(object, &objects.live, compare_addresses);
  if (object->destroy)
    object->destroy(object);
  if (object->owner)
    icd_drop(object->owner);
  Object **place = &objects.kept[objects.num_ended++ % NUM_KEPT];
  free(*place);
  *place = object;
}

void icd_hold(void *object) {
  ((Object *)object)->holds++;
}

void icd_drop(void *object) {
  assert(((Object *)object)->holds);
  ((Object *)object)->holds--;
  end_if_unused(object);
}

bool icd_is(const void *handle, Kind kind) {
  return handle && tfind(handle, &objects.live, compare_addresses) &&
         ((const Object *)handle)->kind == kind;
}

static const cl_int invalid_errors[] = {
    [KIND_CONTEXT] = CL_INVALID_CONTEXT,   [KIND_QUEUE] = CL_INVALID_COMMAND_QUEUE,
    [KIND_MEMORY] = CL_INVALID_MEM_OBJECT, [KIND_SAMPLER] = CL_INVALID_SAMPLER,
    [KIND_PROGRAM] = CL_INVALID_PROGRAM,   [KIND_KERNEL] = CL_INVALID_KERNEL,
    [KIND_EVENT] = CL_INVALID_EVENT};

cl_int icd_check(const void *handle, Kind kind) {
  return icd_is(handle, kind) ? CL_SUCCESS : invalid_errors[kind];
}

static cl_int retain(void *handle, Kind kind) {
  TRY(icd_check(handle, kind));
  ((Object *)handle)->references++;
  return CL_SUCCESS;
}

cl_int icd_release(void *handle, Kind kind) {
  Object *object = handle;
  if (!icd_is(handle, kind) || !object->references)
    return invalid_errors[kind];
  object->references--;
  end_if_unused(object);
  return CL_SUCCESS;
}

#define COUNTED(name, type, kind)                                                                  \
  cl_int clRetain##name(type handle) {                                                             \
    LOCKED;                                                                                        \
    return retain(handle, kind);                                                                   \
  }                                                                                                \
  cl_int clRelease##name(type handle) {                                                            \
    LOCKED;                                                                                        \
    return icd_release(handle, kind);                                                              \
  }

COUNTED(Context, cl_context, KIND_CONTEXT)
COUNTED(CommandQueue, cl_command_queue, KIND_QUEUE)
COUNTED(MemObject, cl_mem, KIND_MEMORY)
COUNTED(Sampler, cl_sampler, KIND_SAMPLER)
COUNTED(Program, cl_program, KIND_PROGRAM)
COUNTED(Kernel, cl_kernel, KIND_KERNEL)
COUNTED(Event, cl_event, KIND_EVENT)

/* ---- Queries ---- */

cl_int icd_answer(Query query, const void *bytes, size_t size) {
  if (query.value && query.room < size)
    return CL_INVALID_VALUE;
  if (query.value && size)
    memcpy(query.value, bytes, size);
  if (query.size_ret)
    *query.size_ret = size;
  return CL_SUCCESS;
}

cl_int icd_answer_text(Query query, const char *text) {
  return icd_answer(query, text ? text : "", text ? strlen(text) + 1 : 1);
}
