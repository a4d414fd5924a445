/* Loops that keep one kind of unit busy. Each work-item has independent chains of operations, which
 * stay between 0 and 1. */
#define REPEAT(count, index) _Pragma("unroll") for (int index = 0; index < (count); index++)

#define RATE(name, T, chains, steps, ...)                                                          \
  kernel void name(global T *out, int n) {                                                         \
    T x[chains], sum = 0;                                                                          \
    REPEAT(chains, i) x[i] = (T)((int)get_local_id(0) + i + 1) * (T)0.001;                         \
    _Pragma("nounroll") for (int round = 0; round < n; round++)                                    \
      REPEAT(steps, step) REPEAT(chains, i) x[i] = __VA_ARGS__;                                    \
    REPEAT(chains, i) sum += x[i];                                                                 \
    out[get_local_id(0)] = sum;                                                                    \
  }

RATE(mad32, float, 8, 64, mad(x[i], x[i], 0.125f))
RATE(wide_mad32, float, 20, 28, mad(x[i], x[i], 0.125f))
RATE(mul32, float, 8, 64, x[i] * x[i])
RATE(mad_and_mul32, float, 8, 64, i % 2 ? x[i] * x[i] : mad(x[i], x[i], 0.125f))
RATE(one_chain32, float, 1, 256, mad(x[i], x[i], 0.125f))
RATE(transcendental, float, 4, 28, __builtin_amdgcn_rsqf(x[i]))

#ifndef NO_DOUBLES
RATE(mad64, double, 4, 24, fma(x[i], x[i], 0.125))
RATE(mul64, double, 4, 24, x[i] * x[i])

/* One FP64 operation for every eight FP32 ones. */
kernel void mostly32(global double *out, int n) {
  float8 narrow = (float8)(1, 2, 3, 4, 5, 6, 7, 8) * 0.0001f * get_local_id(0);
  double wide = 0.001 * get_local_id(0);
  for (int round = 0; round < n; round++)
    REPEAT(16, step) {
      narrow = mad(narrow, narrow, 0.125f);
      wide = fma(wide, wide, 0.125);
    }
  out[get_local_id(0)] = wide + dot(narrow.lo, narrow.hi);
}
#endif
