/* Makes the exported functions from the tables in abi/. */
#include "runtime/hip/runtime.h"
#include "sim/arithmetic.h"

/* From the types `A, B`, PARAMETERS gives `A p2, B p1` and ARGUMENTS `p2, p1`. */
#define EACH_1(f, type) f(type, p1)
#define EACH_2(f, type, ...) f(type, p2), EACH_1(f, __VA_ARGS__)
#define EACH_3(f, type, ...) f(type, p3), EACH_2(f, __VA_ARGS__)
#define EACH_4(f, type, ...) f(type, p4), EACH_3(f, __VA_ARGS__)
#define EACH_5(f, type, ...) f(type, p5), EACH_4(f, __VA_ARGS__)
#define EACH_6(f, type, ...) f(type, p6), EACH_5(f, __VA_ARGS__)
#define EACH_7(f, type, ...) f(type, p7), EACH_6(f, __VA_ARGS__)
#define EACH_8(f, type, ...) f(type, p8), EACH_7(f, __VA_ARGS__)
#define EACH_9(f, type, ...) f(type, p9), EACH_8(f, __VA_ARGS__)
#define EACH_10(f, type, ...) f(type, p10), EACH_9(f, __VA_ARGS__)
#define EACH_11(f, type, ...) f(type, p11), EACH_10(f, __VA_ARGS__)
#define EACH_12(f, type, ...) f(type, p12), EACH_11(f, __VA_ARGS__)
#define EACH_13(f, type, ...) f(type, p13), EACH_12(f, __VA_ARGS__)
#define EACH_14(f, type, ...) f(type, p14), EACH_13(f, __VA_ARGS__)
#define CHOOSE_EACH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) EACH_##count
#define EACH(f, ...)                                                                               \
  CHOOSE_EACH(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, __VA_ARGS__)
#define AS_PARAMETER(type, name) type name
#define AS_ARGUMENT(type, name) name
#define PARAMETERS(...) EACH(AS_PARAMETER, __VA_ARGS__)
#define ARGUMENTS(...) EACH(AS_ARGUMENT, __VA_ARGS__)

#define EXPORT(name, parameters, traits, work)                                                     \
  GPUTD_API hipError_t name parameters {                                                           \
    Call call;                                                                                     \
    RUN_CALL(&call, traits, work);                                                                 \
    return call.error;                                                                             \
  }

#define FORWARD(name, traits, same, ...)                                                           \
  EXPORT(name, (PARAMETERS(__VA_ARGS__)), traits, gt_##same(ARGUMENTS(__VA_ARGS__)))

#define FUNCTION(name, version, ...) FORWARD(name, USUAL_CALL, name, __VA_ARGS__)
#define NULLARY(name, version) EXPORT(name, (void), USUAL_CALL, gt_##name())
#define ALIAS(name, version, same, ...) FORWARD(name, USUAL_CALL, same, __VA_ARGS__)
#define ON_THREAD_STREAM(name, version, same, ...)                                                 \
  FORWARD(name, USUAL_CALL | USES_THREAD_STREAM, same, __VA_ARGS__)
#define BY_HAND(...)

/* The caller removes the arguments, so one that reads none need not know them. */
#define UNSUPPORTED_AS(name, version, result, value)                                               \
  GPUTD_API result name(void) {                                                                    \
    Call call;                                                                                     \
    RUN_CALL(&call, SETS_LAST_ERROR, gt_hip_unsupported(NULL));                                    \
    return value;                                                                                  \
  }
#define UNSUPPORTED(name, version) UNSUPPORTED_AS(name, version, hipError_t, call.error)

enum { HIPRTC_ERROR_INTERNAL_ERROR = 11 };

#include "runtime/hip/abi/functions.def"
#include "runtime/hip/abi/unsupported.def"
#if HIP_MAJOR == 5
#include "runtime/hip/abi/only_5.def"
#else
#include "runtime/hip/abi/only_6.def"
#endif

/* Older compilers call these for a _Float16 on the host. */

float __gnu_h2f_ieee(unsigned short bits) {
  return (float)gt_half_value(bits);
}

unsigned short __gnu_f2h_ieee(float value) {
  return (unsigned short)gt_half_bits(value);
}
