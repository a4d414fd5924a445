/* An installable client driver for OpenCL 1.2, with one platform and one device. Each function of
 * the API is defined under its own name. Source: Khronos's specification 1.2, revision 19. */
#ifndef GPUTD_RUNTIME_OPENCL_ICD_H
#define GPUTD_RUNTIME_OPENCL_ICD_H

/* The dispatch table has the entries of every version. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "runtime/session.h"

#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* Returns from the caller with the error, if there is one. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    cl_int tried = (call);                                                                         \
    if (tried != CL_SUCCESS)                                                                       \
      return tried;                                                                                \
  } while (0)

/* How a function that gives an object ends. */
static inline void *outcome(void *object, cl_int error, cl_int *errcode_ret) {
  if (errcode_ret)
    *errcode_ret = error;
  return error == CL_SUCCESS ? object : NULL;
}

/* ---- object.c: the lock ---- */

/* Holds the one lock until the end of the block. Every function of the API starts with it. */
#define LOCKED __attribute__((cleanup(icd_leave), unused)) const bool is_locked = icd_lock()

bool icd_lock(void);
/* Then makes the calls that are due. */
void icd_unlock(void);
void icd_leave(const bool *is_locked);
/* Gives up the lock until another thread calls icd_wake. */
void icd_sleep(void);
void icd_wake(void);

/* ---- object.c: objects ---- */

typedef enum {
  KIND_CONTEXT,
  KIND_QUEUE,
  KIND_MEMORY,
  KIND_SAMPLER,
  KIND_PROGRAM,
  KIND_KERNEL,
  KIND_EVENT
} Kind;

/* The start of what each handle points to. It ends once nothing refers to it or holds it. */
typedef struct Object {
  const cl_icd_dispatch *dispatch;
  Kind kind;
  cl_uint references; /* The program's. */
  size_t holds;       /* Those of other objects, of commands and of callbacks. */
  struct Object *owner;
  cl_context context;
  void (*destroy)(void *object);
} Object;

/* Zeroed, with one reference. It holds `owner`, and shares its context. Only a context has no
 * owner. `destroy` may be NULL. Gives NULL if there is no memory. */
void *icd_create(Kind kind, size_t size, void *owner, void (*destroy)(void *object));
/* These take any pointer. */
bool icd_is(const void *handle, Kind kind);
/* The kind's own error unless it is one: CL_INVALID_KERNEL. */
cl_int icd_check(const void *handle, Kind kind);
/* Takes away a reference. */
cl_int icd_release(void *handle, Kind kind);

void icd_hold(void *object);
void icd_drop(void *object);

/* A call of the program's function, which is never made under the lock. */
typedef struct Callback {
  struct Callback *next;
  void (*call)(const struct Callback *callback);
  union {
    void(CL_CALLBACK *of_event)(cl_event, cl_int, void *);
    void(CL_CALLBACK *of_memory)(cl_mem, void *);
    void(CL_CALLBACK *of_context)(const char *, const void *, size_t, void *);
  };
  void *subject, *user_data;
  bool holds_subject;
  cl_int status;
} Callback;

/* Puts a copy at the start of the list. */
cl_int icd_add_callback(Callback **list, Callback callback);
/* Takes over one that is in no list, to make it once the lock is given up. */
void icd_make_due(Callback *callback);

/* ---- object.c: queries ---- */

typedef struct Query {
  size_t room;
  void *value;
  size_t *size_ret;
} Query;

cl_int icd_answer(Query query, const void *bytes, size_t size);
/* NULL is the empty text. */
cl_int icd_answer_text(Query query, const char *text);
#define ANSWER(query, type, value) icd_answer(query, (type[]){value}, sizeof(type))

/* ---- device.c ---- */

enum {
  /* What Clang allows a kernel that requires no size, and so what AMD's runtime reports. */
  USUAL_MAX_WORKGROUP = 256,
  BASE_ALIGNMENT = sizeof(cl_long16)
};

struct _cl_platform_id {
  const cl_icd_dispatch *dispatch;
};

struct _cl_device_id {
  const cl_icd_dispatch *dispatch;
  bool was_tried, is_open, builds_with_llc;
  Session session;
  uint64_t allocated_bytes;
  unsigned num_queues, num_buffers, num_images; /* Ever made, to tell them apart in messages. */
};

extern const cl_icd_dispatch icd_dispatch;
extern struct _cl_platform_id icd_platform;
extern struct _cl_device_id icd_device;

/* Opens the session on first use. */
cl_int icd_find_device(cl_device_type type);
cl_int icd_check_devices(cl_uint count, const cl_device_id *devices);
uint64_t icd_memory_bytes(void);
/* Those of OpenCL C that the device has, and NULL past the last. */
const char *icd_extension(size_t index);

/* ---- context.c ---- */

/* Tells the context's callback, if it has one. `message` must be a constant. */
void icd_notify(cl_context context, const char *message);

/* ---- Queues, events and commands ---- */

#define QUEUE_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

struct _cl_command_queue {
  Object base;
  cl_command_queue_properties properties;
  unsigned track;
  size_t num_waiting, num_waiting_barriers;
};

struct _cl_event {
  Object base;
  cl_command_queue queue; /* NULL for a user's. */
  cl_command_type type;
  cl_int status;
  bool is_profiled;
  cl_ulong queued_ns, start_ns, end_ns;
  Callback *callbacks;
};

/* event.c */
cl_event icd_create_event(void *owner, cl_command_type type);
void icd_set_status(cl_event event, cl_int status);
/* For a list that may not be empty. */
cl_int icd_check_events(cl_uint count, const cl_event *events);

/* What every clEnqueue function is given. */
typedef struct Request {
  cl_command_queue queue;
  cl_command_type type;
  cl_uint num_waits;
  const cl_event *waits;
  cl_event *event;
  bool blocks;
} Request;

typedef struct Work {
  cl_int (*run)(const void *data, unsigned track); /* NULL does nothing. */
  const void *data;                                /* Copied. */
  size_t size;
  void *const *uses; /* Objects to hold until it has run. Any may be NULL. */
  size_t num_uses;
} Work;

/* command.c. The queue must be valid. */
cl_int icd_enqueue(Request request, Work work);
/* Runs what an event's end has made ready. */
void icd_run_ready_commands(void);
void icd_finish(cl_command_queue queue);

#endif
