/* Each half-warp reads 16 words of its own 256 bytes. `flip` permutes them, and `skip` moves them.
 * Four loads in flight are enough to make bandwidth the limit. */
kernel void half_warps(const global float *restrict in, global float *restrict out, uint flip,
                       uint skip) {
  float values[4];
  uint first = get_group_id(0) * 1024 + get_local_id(0);
  for (uint i = 0, id = first; i < 4; i++, id += 256)
    values[i] = in[id / 16 * 64 + (id % 16 ^ flip) + skip];
  for (uint i = 0; i < 4; i++)
    out[first + 256 * i] = values[i];
}

/* Keeps 112 sums in registers. Each load's address comes from the last, so only other waves can
 * hide it, and each is followed by `work` multiply-adds. */
#define HEAVY(work)                                                                                \
  kernel __attribute__((reqd_work_group_size(32, 1, 1))) void heavy##work(const global uint *in,   \
                                                                          global float *out,       \
                                                                          int n) {                 \
    float sums[112];                                                                               \
    uint place = get_global_id(0);                                                                 \
    _Pragma("unroll") for (int i = 0; i < 112; i++) sums[i] = i;                                   \
    for (int round = 0; round < n; round++)                                                        \
      _Pragma("unroll") for (int first = 0; first < 112; first += work) {                          \
        uint value = in[place];                                                                    \
        place += value + 4096;                                                                     \
        _Pragma("unroll") for (int i = first; i < first + work; i++) sums[i] =                     \
            mad(sums[i], as_float(value), sums[i]);                                                \
      }                                                                                            \
    float total = 0;                                                                               \
    _Pragma("unroll") for (int i = 0; i < 112; i++) total = mad(total, total, sums[i]);            \
    out[get_global_id(0)] = total;                                                                 \
  }
HEAVY(8)
HEAVY(28)
HEAVY(112)
