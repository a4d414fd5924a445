// HIP as people write it. hip.py launches each kernel and knows what it must give.
#include <hip/hip_runtime.h>

// On RDNA a shuffle stays within 32 lanes, even in a wave of 64.
#ifdef __GFX9__
constexpr int Lanes = 64;
#else
constexpr int Lanes = 32;
#endif

template <typename T> __device__ T wave_sum(T value) {
  for (int step = Lanes / 2; step > 0; step /= 2)
    value += __shfl_down(value, step, Lanes);
  return value;
}

template <typename T, int Threads>
__global__ __launch_bounds__(Threads) void reduce(const T *in, T *total, int count) {
  __shared__ T partial[Threads / Lanes];
  T sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    sum += in[i];
  sum = wave_sum(sum);
  if (threadIdx.x % Lanes == 0)
    partial[threadIdx.x / Lanes] = sum;
  __syncthreads();
  if (threadIdx.x < Lanes) {
    sum = wave_sum(threadIdx.x < Threads / Lanes ? partial[threadIdx.x] : T(0));
    if (threadIdx.x == 0)
      atomicAdd(total, sum);
  }
}

template __global__ void reduce<int, 128>(const int *, int *, int);
template __global__ void reduce<float, 256>(const float *, float *, int);
template __global__ void reduce<double, 64>(const double *, double *, int);

// An inclusive scan within each group of 16 lanes, less the group's first value.
__global__ void scan(const long *in, long *out) {
  long sum = in[threadIdx.x];
  for (int step = 1; step < 16; step *= 2) {
    long earlier = __shfl_up(sum, step, 16);
    if (threadIdx.x % 16 >= step)
      sum += earlier;
  }
  out[threadIdx.x] = sum - __shfl(sum, 0, 16);
}

// Packs the positive values, in order. The block's waves take turns.
__global__ void compact(const int *in, int *out) {
  __shared__ int used;
  if (threadIdx.x == 0)
    used = 0;
  int value = in[threadIdx.x], lane = threadIdx.x % warpSize;
  for (int wave = 0; wave < blockDim.x / warpSize; wave++) {
    __syncthreads();
    if (wave != threadIdx.x / warpSize)
      continue;
    unsigned long long kept = __ballot(value > 0);
    int first = __builtin_amdgcn_readfirstlane(lane == 0 ? atomicAdd(&used, __popcll(kept)) : 0);
    if (value > 0)
      out[first + __popcll(kept & ((1ULL << lane) - 1))] = value;
  }
}

// A bitonic sort of each 32 values, with a functor.
struct Descending {
  __device__ bool operator()(float a, float b) const {
    return a > b;
  }
};

template <class Before> __global__ void sort(const float *in, float *out) {
  float value = in[threadIdx.x];
  int lane = threadIdx.x % 32;
  for (int size = 2; size <= 32; size *= 2) {
    for (int step = size / 2; step > 0; step /= 2) {
      float other = __shfl_xor(value, step, 32);
      bool wants_first = !(lane & step) == !(lane & size);
      value = Before()(other, value) == wants_first ? other : value;
    }
  }
  out[threadIdx.x] = value;
}

template __global__ void sort<Descending>(const float *, float *);

struct Extent {
  short rows;
  int columns;
};

template <typename T, int Tile> __global__ void transpose(const T *in, T *out, Extent extent) {
  __shared__ T tile[Tile][Tile + 1];
  int row = blockIdx.y * Tile, column = blockIdx.x * Tile;
  if (row + threadIdx.y < extent.rows && column + threadIdx.x < extent.columns)
    tile[threadIdx.y][threadIdx.x] =
        in[(row + threadIdx.y) * extent.columns + column + threadIdx.x];
  __syncthreads();
  if (row + threadIdx.x < extent.rows && column + threadIdx.y < extent.columns)
    out[(column + threadIdx.y) * extent.rows + row + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

template __global__ void transpose<short, 8>(const short *, short *, Extent);

__constant__ unsigned weights[4] = {1, 10, 100, 1000};
__device__ unsigned visits = 5;

// Its bins are in dynamic shared memory. The last output counts the threads.
__global__ void histogram(const unsigned char *in, unsigned *out, int num_bins) {
  extern __shared__ unsigned bins[];
  if (threadIdx.x < num_bins)
    bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x] % num_bins], weights[threadIdx.x % 4]);
  atomicAdd(&visits, 1);
  __threadfence();
  __syncthreads();
  if (threadIdx.x < num_bins)
    out[threadIdx.x] = bins[threadIdx.x];
  atomicMax(&out[num_bins], atomicOr(&visits, 0));
}

// Stays a call, through a pointer that may lead to any memory.
__device__ __noinline__ void bump(int *place, int amount) {
  *place += amount;
}

__global__ void pointers(const int *in, int *out) {
  __shared__ int shared[64];
  int own[4] = {1, 2, 3, 4};
  int id = threadIdx.x, choice = in[id] & 3;
  shared[id] = 100;
  out[id] = 1000;
  bump(choice == 0 ? &shared[id] : choice == 1 ? &out[id] : &own[choice], id);
  out[id] += shared[id] + own[2] + 2 * own[3];
}

template <typename T, int N> using Vector = T __attribute__((ext_vector_type(N)));

template <int N> __device__ Vector<_Float16, N> gather(const _Float16 *first, int stride) {
  Vector<_Float16, N> result;
  for (int i = 0; i < N; i++)
    result[i] = first[i * stride];
  return result;
}

// One wave multiplies 16 x 16 halves into floats, on the chip's matrix unit if it has one.
__global__ __launch_bounds__(WAVE_SIZE) void matrix_tile(const _Float16 *a, const _Float16 *b,
                                                         float *c) {
  constexpr int Parts = WAVE_SIZE / 16, Results = 16 / Parts;
  int line = threadIdx.x % 16, part = threadIdx.x / 16;
  Vector<float, Results> sums = 0;
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  sums = __builtin_amdgcn_mfma_f32_16x16x16f16(gather<4>(a + 16 * line + 4 * part, 1),
                                               gather<4>(b + 64 * part + line, 16), sums, 0, 0, 0);
#elif defined(__GFX12__) && WAVE_SIZE == 32
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(
      gather<8>(a + 16 * line + 8 * part, 1), gather<8>(b + 128 * part + line, 16), sums);
#elif defined(__GFX11__) && WAVE_SIZE == 32
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(gather<16>(a + 16 * line, 1),
                                                    gather<16>(b + line, 16), sums);
#elif defined(__GFX11__)
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w64(gather<16>(a + 16 * line, 1),
                                                    gather<16>(b + line, 16), sums);
#else
  for (int i = 0; i < Results; i++) {
    for (int k = 0; k < 16; k++)
      sums[i] += float(a[16 * (Results * part + i) + k]) * float(b[16 * k + line]);
  }
#endif
  for (int i = 0; i < Results; i++) {
#ifdef __GFX11__
    c[16 * (Parts * i + part) + line] = sums[i];
#else
    c[16 * (Results * part + i) + line] = sums[i];
#endif
  }
}

// Packed halves, and bfloat.
__global__ void small_floats(const Vector<_Float16, 2> *in, float *out) {
  Vector<_Float16, 2> pair = in[threadIdx.x];
  pair = pair * pair.yx - pair;
  out[threadIdx.x] = float(__bf16(float(pair.x)) + __bf16(float(pair.y)));
}
