/* Finds objects by their handles, so that no handle of the program's is ever followed. */
#include "runtime/hip/runtime.h"

#include <assert.h>
#include <search.h>
#include <stdlib.h>

/* No address of the host's or the device's is this high. */
#define FIRST_HANDLE (UINT64_C(1) << 62)

static void *trees[NUM_OBJECT_KINDS];
static Object *newest[NUM_OBJECT_KINDS];
static uint64_t num_handles;

static int compare_handles(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const Object *)left)->handle;
  uintptr_t b = (uintptr_t)((const Object *)right)->handle;
  return (a > b) - (a < b);
}

void *gt_hip_create(ObjectKind kind, size_t size, const void *handle) {
  Object *object = memset(gt_hip_resize(NULL, 1, size), 0, size);
  object->kind = kind;
  object->handle = handle ? (void *)handle : as_pointer(FIRST_HANDLE + ++num_handles);
  Object **place = tsearch(object, &trees[kind], compare_handles);
  if (!place) {
    free(object);
    gt_hip_fail(hipErrorOutOfMemory);
  }
  assert(*place == object && "the handle was free");
  object->older = newest[kind];
  if (object->older)
    object->older->newer = object;
  return newest[kind] = object;
}

void gt_hip_destroy(void *whole) {
  Object *object = whole;
  tdelete(object, &trees[object->kind], compare_handles);
  *(object->newer ? &object->newer->older : &newest[object->kind]) = object->older;
  if (object->older)
    object->older->newer = object->newer;
  free(object);
}

void *gt_hip_find(ObjectKind kind, const void *handle) {
  Object **place = tfind(&(Object){.handle = (void *)handle}, &trees[kind], compare_handles);
  return place ? *place : NULL;
}

void *gt_hip_get(ObjectKind kind, const void *handle, hipError_t error) {
  void *object = gt_hip_find(kind, handle);
  require(object, error);
  return object;
}

void *gt_hip_newest(ObjectKind kind) {
  return newest[kind];
}
