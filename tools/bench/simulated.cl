/* Compute-heavy kernels for timing the simulator. Each reads numbers between 0 and 1, writes one
 * for each work-item, and does work in proportion to n. */
#define BENCHMARK(name)                                                                            \
  kernel __attribute__((reqd_work_group_size(256, 1, 1))) void name(const global float *in,        \
                                                                    global float *out, int n)

BENCHMARK(nbody) {
  float4 self = vload4(get_global_id(0), in);
  float3 pull = 0;
  for (int i = 0; i < n; i++) {
    float4 other = vload4(i % 1024, in);
    float3 apart = other.xyz - self.xyz;
    float inverse = rsqrt(dot(apart, apart) + 0.01f);
    pull += fabs(apart) * (other.w * inverse * inverse * inverse);
  }
  out[get_global_id(0)] = pull.x + pull.y + pull.z;
}

/* Lanes leave the loop at different times. */
BENCHMARK(escape) {
  float rate = 1 + in[get_global_id(0)], x = 0, y = 1;
  int i = 0;
  for (; i < 4 * n && x < 2.5f * n; i++) {
    y = 0.5f * y + 0.25f * rate * rate;
    x += 0.5f * y;
  }
  out[get_global_id(0)] = x;
}

/* A product of 16 x 16 tiles, through local memory. */
BENCHMARK(tiles) {
  local float a[16][16], b[16][16];
  int id = get_local_id(0), row = id / 16, column = id % 16;
  float sum = 0;
  for (int tile = 0; tile < n / 4; tile++) {
    a[row][column] = in[(get_group_id(0) + tile) % 16 * 256 + id];
    b[row][column] = in[tile % 16 * 256 + id];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++)
      sum += a[row][k] * b[k][column];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}

BENCHMARK(hash) {
  uint a = as_uint(in[get_global_id(0)]), b = 1, c = 2, d = 3;
  for (int i = 0; i < n; i++) {
    a += b, d = rotate(d ^ a, 16U), c += d, b = rotate(b ^ c, 12U);
    a += b, d = rotate(d ^ a, 8U), c += d * 0x9e3779b9, b = rotate(b ^ c, 7U);
  }
  out[get_global_id(0)] = (a ^ b ^ c ^ d) >> 8;
}

/* The device library's functions: one call for Oclgrind, and dozens of instructions for us. */
BENCHMARK(library) {
  float x = in[get_global_id(0)], sum = 0;
  for (int i = 1; i <= n / 2; i++)
    sum += exp(-x / i) * log(2 + x * i) / sqrt(1 + x + i);
  out[get_global_id(0)] = sum;
}

BENCHMARK(doubles) {
  double x = in[get_global_id(0)], term = 1, sum = 0;
  for (int i = 0; i < 2 * n; i++) {
    term = fma(term, 0.999, x * 0.001);
    sum = fma(term, term, sum);
  }
  out[get_global_id(0)] = sum;
}
