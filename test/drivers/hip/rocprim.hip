// Instantiates rocPRIM's device algorithms, and wraps its block algorithms in kernels that are easy
// to launch.
#include <cstring>
#include <hip/hip_runtime.h>
#include <rocprim/rocprim.hpp>

struct IsOdd {
  __host__ __device__ bool operator()(int value) const {
    return value & 1;
  }
};

hipError_t use_algorithms(void *scratch, size_t bytes, int *in, int *out, float *floats,
                          double *doubles, unsigned *counts, unsigned size) {
  hipError_t results[] = {
      rocprim::reduce(scratch, bytes, doubles, doubles + size, size),
      rocprim::segmented_reduce(scratch, bytes, in, out, size, counts, counts + 1),
      rocprim::inclusive_scan(scratch, bytes, in, out, size),
      rocprim::select(scratch, bytes, in, out, counts, size, IsOdd()),
      rocprim::run_length_encode(scratch, bytes, in, size, out, counts, counts + size),
      rocprim::histogram_even(scratch, bytes, in, size, counts, 17, 0, 256),
      rocprim::radix_sort_pairs(scratch, bytes, floats, floats + size, in, out, size),
      rocprim::merge_sort(scratch, bytes, in, out, size),
      rocprim::adjacent_difference(scratch, bytes, in, out, size),
      rocprim::lower_bound(scratch, bytes, in, in + size, counts, size, size),
  };
  for (hipError_t result : results)
    if (result != hipSuccess)
      return result;
  return hipSuccess;
}

constexpr unsigned THREADS = 128, ITEMS = 4;
using Items = int[ITEMS];

template <typename Work> __device__ void transform(const int *in, int *out, Work work) {
  Items items;
  using Method = rocprim::block_load_method;
  rocprim::block_load<int, THREADS, ITEMS, Method::block_load_transpose>().load(in, items);
  work(items);
  rocprim::block_store_direct_blocked(threadIdx.x, out, items);
}

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS) void

KERNEL block_radix_sort(const int *in, int *out) {
  transform(in, out,
            [](Items &items) { rocprim::block_radix_sort<int, THREADS, ITEMS>().sort(items); });
}

KERNEL block_merge_sort(const int *in, int *out) {
  transform(in, out, [](Items &items) { rocprim::block_sort<int, THREADS, ITEMS>().sort(items); });
}

KERNEL block_scan(const int *in, int *out) {
  transform(in, out,
            [](Items &items) { rocprim::block_scan<int, THREADS>().inclusive_scan(items, items); });
}
