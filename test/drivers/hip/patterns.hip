// The usual patterns of HIP programs, for the benchmark. Each kernel takes two inputs, an output and
// a size, and runs in workgroups of its launch bounds.

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#define KERNEL(name, In, Out)                                                                      \
  extern "C" __global__ __launch_bounds__(THREADS) void name(                                      \
      const In *__restrict__ a, const In *__restrict__ b, Out *__restrict__ out, int n)
#define UNROLLED _Pragma("unroll")

constexpr int THREADS = 256;

static __device__ int global_id() {
  return blockIdx.x * THREADS + threadIdx.x;
}

// Atomics

KERNEL(atomic_dot, float, float) {
  atomicAdd(out, a[global_id()] * b[global_id()]);
}

KERNEL(atomic_scatter, float, float) {
  for (int i = 0; i < 8; i++)
    atomicAdd(&out[(global_id() * 7 + i) % n], a[global_id() + i * n]);
}

KERNEL(atomic_doubles, double, double) {
  atomicAdd(&out[threadIdx.x % 16], a[global_id()] - b[global_id()]);
}

KERNEL(atomic_half_pairs, __half2, __half2) {
  unsafeAtomicAdd(&out[threadIdx.x], __hmul2(a[global_id()], b[global_id()]));
}

KERNEL(atomic_append, unsigned, unsigned) {
  for (int i = 0; i < 4; i++)
    if (unsigned value = a[global_id() + i * n]; value & 1)
      out[1 + atomicAdd(out, 1)] = value;
}

KERNEL(atomic_extremes, int, int) {
  __shared__ int most;
  if (!threadIdx.x)
    most = 0;
  __syncthreads();
  atomicMax(&most, a[global_id()]);
  atomicMin(out, b[global_id()]);
  __syncthreads();
  out[1 + global_id()] = most;
}

// Bytes

KERNEL(byte_histogram, unsigned, unsigned) {
  __shared__ unsigned char counts[THREADS][64];
  UNROLLED for (int bin = 0; bin < 64; bin++) counts[threadIdx.x][bin] = 0;
  for (int i = 0; i < 4; i++) {
    unsigned word = a[global_id() + i * n];
    UNROLLED for (int byte = 0; byte < 4; byte++) counts[threadIdx.x][word >> 8 * byte & 63]++;
  }
  __syncthreads();
  unsigned sum = 0;
  for (int row = 0; row < 64; row++)
    sum += counts[threadIdx.x / 64 * 64 + row][threadIdx.x % 64];
  out[global_id()] = sum;
}

KERNEL(blend_pixels, uchar4, uchar4) {
  uchar4 over = a[global_id()], under = b[global_id()];
  auto mix = [&](unsigned x, unsigned y) { return (x * over.w + y * (255 - over.w)) / 255; };
  out[global_id()] =
      make_uchar4(mix(over.x, under.x), mix(over.y, under.y), mix(over.z, under.z), 255);
}

KERNEL(sobel_bytes, unsigned char, unsigned char) {
  const unsigned char *p = a + blockIdx.x * n + threadIdx.x;
  int across = p[2] + 2 * p[n + 2] + p[2 * n + 2] - p[0] - 2 * p[n] - p[2 * n];
  int down = p[2 * n] + 2 * p[2 * n + 1] + p[2 * n + 2] - p[0] - 2 * p[1] - p[2];
  out[global_id()] = min(abs(across) + abs(down), 255);
}

// Arithmetic

KERNEL(multiply_add_chains, float, float) {
  float x[8], factor = b[global_id()];
  UNROLLED for (int i = 0; i < 8; i++) x[i] = a[global_id() + i * n];
  for (int round = 0; round < n; round++)
    UNROLLED for (float &each : x) each = each * factor + 0.25f;
  out[global_id()] = x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7];
}

KERNEL(half_polynomial, __half2, __half2) {
  __half2 x = a[global_id()], sum[4] = {x, x, x, x};
  for (int i = 0; i < n; i += 4)
    UNROLLED for (int j = 0; j < 4; j++) sum[j] = __hfma2(sum[j], x, b[i + j]);
  out[global_id()] = __hadd2(__hmul2(sum[0], sum[1]), __hsub2(sum[2], sum[3]));
}

KERNEL(bfloat_residual, __hip_bfloat16, __hip_bfloat16) {
  UNROLLED for (int i = 8 * global_id(), j = 0; j < 8; j++) {
    float x = __bfloat162float(a[i + j]) + __bfloat162float(b[i + j]);
    out[i + j] = __float2bfloat16(x / (1 + __expf(-x)));
  }
}

KERNEL(n_body, float4, float4) {
  __shared__ float4 tile[THREADS];
  float4 self = a[global_id()], pull = {};
  tile[threadIdx.x] = b[threadIdx.x];
  __syncthreads();
  _Pragma("unroll 4") for (int i = 0; i < n; i++) {
    float4 d = tile[i] - self;
    float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
    pull += d * (tile[i].w * inverse * inverse * inverse);
  }
  out[global_id()] = pull;
}

KERNEL(option_prices, float, float2) {
  float spot = 1 + a[global_id()], years = 1 + b[global_id()], spread = 0.3f * sqrtf(years);
  float d = (logf(spot / 1.5f) + 0.065f * years) / spread, strike = 1.5f * expf(-0.02f * years);
  float call = spot * normcdff(d) - strike * normcdff(d - spread);
  out[global_id()] = {call, call + strike - spot};
}

KERNEL(mix_words, unsigned long, unsigned long) {
  unsigned long state = a[global_id()], sum = 0;
  for (int i = 0; i < n; i++) {
    state += 0x9e3779b97f4a7c15;
    unsigned long z = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
    sum += z ^ z >> 27;
  }
  out[global_id()] = sum;
}

// Transforms

static __device__ void butterfly(float2 &x, float2 &y, float2 turn) {
  float2 turned = {y.x * turn.x - y.y * turn.y, y.x * turn.y + y.y * turn.x};
  y = x - turned;
  x = x + turned;
}

// Four transforms of 512 points, in three passes of radix 8.
KERNEL(fourier_512, float2, float2) {
  __shared__ float2 exchange[4][512 + 64];
  int row = threadIdx.x / 64, lane = threadIdx.x % 64, first = (blockIdx.x * 4 + row) * 512;
  float2 x[8];
  UNROLLED for (int i = 0; i < 8; i++) x[i] = a[first + lane + 64 * i];
  UNROLLED for (int span = 1; span <= 64; span *= 8) {
    UNROLLED for (int half = 4; half; half /= 2) {
      UNROLLED for (int i = 0; i < 8; i++) {
        if (!(i & half))
          butterfly(x[i], x[i + half], b[(lane % span + i / half * span) * 32 / span * half % 256]);
      }
    }
    UNROLLED for (int i = 0; i < 8; i++) {
      int at = lane / span * span * 8 + lane % span + span * (__brev(i) >> 29);
      exchange[row][at + at / 8] = x[i];
    }
    __syncthreads();
    UNROLLED for (int i = 0; i < 8; i++) x[i] = exchange[row][lane + lane / 8 + 72 * i];
    __syncthreads();
  }
  UNROLLED for (int i = 0; i < 8; i++) out[first + lane + 64 * i] = x[i];
}

KERNEL(stencil_3d, double, double) {
  const double *p = a + global_id() + n * n;
  double below = p[-n * n], here = *p;
  for (int z = 0; z < 16; z++, p += n * n) {
    double above = p[n * n];
    out[p - a] = *b * (below + above + p[-1] + p[1] + p[-n] + p[n]) - 6 * here;
    below = here;
    here = above;
  }
}

KERNEL(convolve_rows, float, float) {
  __shared__ float line[THREADS + 16];
  for (int i = threadIdx.x; i < THREADS + 16; i += THREADS)
    line[i] = a[blockIdx.x * THREADS + i];
  __syncthreads();
  float sum = 0;
  UNROLLED for (int i = 0; i < 17; i++) sum += line[threadIdx.x + i] * b[i];
  out[global_id()] = sum;
}

KERNEL(transpose_tiles, float, float) {
  __shared__ float tile[32][33];
  int x = threadIdx.x % 32, y = threadIdx.x / 32;
  for (int row = y; row < 32; row += 8)
    tile[row][x] = a[row * n + blockIdx.x * 32 + x];
  __syncthreads();
  for (int row = y; row < 32; row += 8)
    out[(blockIdx.x * 32 + row) * n + x] = tile[x][row];
}

// Products

KERNEL(sparse_product, int, int) {
  int sum = 0;
  for (int i = 0, count = a[global_id()]; i < count; i++)
    sum += a[n * i + global_id()] * b[b[n * i + global_id()]];
  out[global_id()] = sum;
}

KERNEL(tiled_product, float, float) {
  __shared__ float left[16][64 + 4], right[16][64];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sums[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    UNROLLED for (int i = 0; i < 4; i++) {
      left[x][4 * y + i] = a[(blockIdx.x * 64 + 4 * y + i) * n + start + x];
      right[y][4 * x + i] = b[(start + y) * n + 4 * x + i];
    }
    __syncthreads();
    UNROLLED for (int k = 0; k < 16; k++) {
      UNROLLED for (int i = 0; i < 16; i++) {
        sums[i / 4][i % 4] += left[k][4 * y + i / 4] * right[k][4 * x + i % 4];
      }
    }
    __syncthreads();
  }
  UNROLLED for (int i = 0; i < 16; i++) {
    out[(blockIdx.x * 64 + 4 * y + i / 4) * n + 4 * x + i % 4] = sums[i / 4][i % 4];
  }
}

#if defined(__GFX12__)
constexpr int FACTORS = 8, SUMS = 8;
#define MULTIPLY(x, y, sums) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(x, y, sums)
#elif defined(__GFX11__)
constexpr int FACTORS = 16, SUMS = 8;
#define MULTIPLY(x, y, sums) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(x, y, sums)
#else
constexpr int FACTORS = 4, SUMS = 4;
#define MULTIPLY(x, y, sums) __builtin_amdgcn_mfma_f32_16x16x16f16(x, y, sums, 0, 0, 0)
#endif
using Factors = _Float16 __attribute__((ext_vector_type(FACTORS)));
using Sums = float __attribute__((ext_vector_type(SUMS)));

// As generators write it: the sums are plain floats, and one factor is gathered a half at a time.
KERNEL(matrix_product, _Float16, float) {
  float sums[4][SUMS] = {};
  int lane = threadIdx.x % 16, part = threadIdx.x % warpSize / 16 * FACTORS % 16;
  for (int k = part; k < n; k += 16) {
    Factors x[2], y[2];
    UNROLLED for (int i = 0; i < 2; i++) {
      x[i] = *(const Factors *)&a[(global_id() / warpSize * 32 + 16 * i + lane) * n + k];
      UNROLLED for (int j = 0; j < FACTORS; j++) y[i][j] = b[(k + j) * 256 + 16 * i + lane];
    }
    UNROLLED for (int i = 0; i < 4; i++) {
      Sums tile;
      UNROLLED for (int j = 0; j < SUMS; j++) tile[j] = sums[i][j];
      tile = MULTIPLY(x[i / 2], y[i % 2], tile);
      UNROLLED for (int j = 0; j < SUMS; j++) sums[i][j] = tile[j];
    }
  }
  UNROLLED for (int i = 0; i < 4 * SUMS; i++) {
    out[blockIdx.x * 8192 + i * THREADS + threadIdx.x] = sums[i / SUMS][i % SUMS];
  }
}

// Reductions

KERNEL(shuffle_sum, float4, float) {
  __shared__ float sums[8];
  float4 x = a[global_id()] * b[global_id()];
  float sum = x.x + x.y + x.z + x.w;
  for (int distance = 16; distance; distance /= 2)
    sum += __shfl_xor(sum, distance, 32);
  if (threadIdx.x % 32 == 0)
    sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (!threadIdx.x)
    out[blockIdx.x] = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

KERNEL(nearest_eight, float, float) {
  float best[8] = {9, 9, 9, 9, 9, 9, 9, 9};
  for (int i = 0; i < n; i++) {
    float distance = fabsf(a[global_id()] - b[i]);
    int worst = 0;
    for (int j = 1; j < 8; j++)
      worst = best[j] > best[worst] ? j : worst;
    best[worst] = fminf(best[worst], distance);
  }
  for (int j = 0; j < 8; j++)
    out[8 * global_id() + j] = best[j];
}
