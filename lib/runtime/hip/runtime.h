/* The stand-in for libamdhip64: its calls, its state and the objects that handles name.
 *
 * The tables in abi/ list what it exports. For a FUNCTION row, exports.c makes `hipName`, which
 * takes the one lock, opens the device and calls `void gt_hipName(...)`. That returns on success,
 * and otherwise leaves through gt_hip_fail, so it checks all it can before it changes anything.
 *
 * The errors are those of ROCm's clr, versions 5.7.1 and 6.4.3. */
#ifndef GPUTD_RUNTIME_HIP_RUNTIME_H
#define GPUTD_RUNTIME_HIP_RUNTIME_H

#include "runtime/hip/abi/device.h"
#include "runtime/hip/abi/graphs.h"
#include "runtime/hip/abi/textures.h"
#include "runtime/session.h"
#include "support/arena.h"
#include "target/subtarget.h"

#define FUNCTION(name, version, ...) void gt_##name(__VA_ARGS__);
#define NULLARY(name, version) void gt_##name(void);
#define BY_HAND(name, version, result, ...) GPUTD_API result name(__VA_ARGS__);
#define ALIAS(...)
#define ON_THREAD_STREAM(...)
#define UNSUPPORTED(...)
#define UNSUPPORTED_AS(...)
#include "runtime/hip/abi/functions.def"
#include "runtime/hip/abi/only_6.def"
#undef FUNCTION
#undef NULLARY
#undef BY_HAND
#undef ALIAS
#undef ON_THREAD_STREAM
#undef UNSUPPORTED
#undef UNSUPPORTED_AS

/* ---- call.c ---- */

typedef struct Runtime {
  Session session; /* Its device is NULL until a call needs one. */
  bool has_no_device;
  int version; /* As hipRuntimeGetVersion gives it. */
  /* Why a kernel was stopped, until a call that waits for kernels has returned it. */
  hipError_t kernel_failure;
} Runtime;

extern Runtime gt_hip;

enum { HIP_5_2 = 50221153, HIP_5_7 = 50731921, HIP_6_4 = 60443484 };

typedef enum {
  SETS_LAST_ERROR = 1,
  NEEDS_DEVICE = 2,
  USES_THREAD_STREAM = 4, /* The null stream means the thread's own. */
  USUAL_CALL = SETS_LAST_ERROR | NEEDS_DEVICE
} CallTraits;

typedef struct Call {
  Trap trap;
  Arena arena; /* Lasts until the call returns. */
  const char *name;
  CallTraits traits;
  hipError_t error;
  void *result;       /* For a function that returns a pointer. It starts as NULL. */
  struct Call *outer; /* The call that runs the host function that made this one. */
} Call;

void gt_hip_enter(Call *call, const char *name, CallTraits traits);
void gt_hip_leave(Call *call);

/* The body of an exported function. It leaves the result in `call->error`. */
#define RUN_CALL(call, traits, work)                                                               \
  do {                                                                                             \
    if (!TRAPPED(&(call)->trap)) {                                                                 \
      gt_hip_enter(call, __func__, traits);                                                        \
      work;                                                                                        \
    }                                                                                              \
    gt_hip_leave(call);                                                                            \
  } while (0)

/* The one that this thread is in. */
Call *gt_hip_call(void);
/* Around the program's own code, which may wait for another thread's calls. Any object may be gone
 * afterwards. */
void gt_hip_unlock(void);
void gt_hip_lock(void);

/* Ends the call with this error. */
_Noreturn void gt_hip_fail(hipError_t error);
/* The same, with a finding. The message follows the name of the call. */
PRINTF_LIKE(3)
_Noreturn void gt_hip_report(hipError_t error, const char *kind, const char *format, ...);
/* `what` completes "hipName ...", and is NULL if the whole function is missing. */
_Noreturn void gt_hip_unsupported(const char *what);

static inline void require(bool condition, hipError_t error) {
  if (!condition)
    gt_hip_fail(error);
}

static inline void require_value(bool condition) {
  require(condition, hipErrorInvalidValue);
}

/* There is one device. */
static inline void require_device(int device) {
  require(device == 0, hipErrorInvalidDevice);
}

static inline void *as_pointer(uint64_t address) {
  return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* As realloc, but it fails the call. */
void *gt_hip_resize(void *block, size_t count, size_t size);

/* ---- objects.c ---- */

typedef enum {
  OBJECT_MODULE,
  OBJECT_FUNCTION,
  OBJECT_VARIABLE,
  OBJECT_MEMORY,
  OBJECT_POOL,
  OBJECT_STREAM,
  OBJECT_EVENT,
  OBJECT_CAPTURE,
  OBJECT_GRAPH,
  OBJECT_NODE,
  OBJECT_EXEC,
  OBJECT_ARRAY,
  OBJECT_MIPMAP,
  OBJECT_TEXTURE,
  OBJECT_SURFACE,
  OBJECT_REFERENCE,
  NUM_OBJECT_KINDS
} ObjectKind;

/* The first member of whatever a program can name. */
typedef struct Object {
  ObjectKind kind;
  void *handle;
  struct Object *newer, *older; /* Of its kind. */
} Object;

/* Filled with zeros. Its handle is `handle`, which no other of its kind has. With NULL it is a
 * number that is never used again, so a stale one is always noticed. */
void *gt_hip_create(ObjectKind kind, size_t size, const void *handle);
void gt_hip_destroy(void *whole);
/* NULL if there is none. */
void *gt_hip_find(ObjectKind kind, const void *handle);
/* Fails the call if there is none. */
void *gt_hip_get(ObjectKind kind, const void *handle, hipError_t error);
void *gt_hip_newest(ObjectKind kind);

/* The body may destroy the one that it is given, but no other of its kind. */
#define FOR_EACH_OBJECT(type, name, kind)                                                          \
  for (type *name = gt_hip_newest(kind), *older_one;                                               \
       name && (older_one = (type *)name->object.older, true); name = older_one)

/* ---- properties.c ---- */

/* What HIP calls a multiprocessor: a WGP where the chip has them, or else a CU. */
static inline unsigned num_multiprocessors(const gputd_subtarget *st) {
  return (unsigned)divide_up(st->units, st->cus_per_unit);
}

static inline unsigned major_version(const gputd_subtarget *st) {
  return st->version / VERSION(1, 0, 0);
}

static inline unsigned minor_version(const gputd_subtarget *st) {
  return st->version % VERSION(1, 0, 0) / VERSION(0, 1, 0);
}

static inline uint64_t device_memory_bytes(const gputd_subtarget *st) {
  return (uint64_t)st->memory_mib << 20;
}

enum { PITCH_ALIGNMENT = 256, MAX_GRID_HEIGHT = 1 << 16 };

/* ---- errors.c ---- */

void gt_hip_set_last_error(hipError_t error);

#endif
