// rocPRIM's block and warp algorithms, for the benchmark, launched as those of patterns.hip are.

#include <hip/hip_fp16.h>
#include <rocprim/rocprim.hpp>

using namespace rocprim;

constexpr unsigned THREADS = 256, ITEMS = 8;

// The body changes `items`.
#define KERNEL(name, Item, ...)                                                                    \
  extern "C" __global__ __launch_bounds__(THREADS) void name(const Item *in, Item *out) {          \
    using T = Item;                                                                                \
    T items[ITEMS];                                                                                \
    unsigned first = blockIdx.x * THREADS * ITEMS;                                                 \
    block_load<T, THREADS, ITEMS, block_load_method::block_load_transpose>().load(in + first,      \
                                                                                  items);          \
    __syncthreads();                                                                               \
    __VA_ARGS__;                                                                                   \
    block_store_direct_striped<THREADS>(threadIdx.x, out + first, items);                          \
  }

KERNEL(radix_sort_ints, int, block_radix_sort<T, THREADS, ITEMS>().sort(items))
KERNEL(radix_sort_bytes, unsigned char, block_radix_sort<T, THREADS, ITEMS>().sort(items))
KERNEL(radix_sort_doubles, double, block_radix_sort<T, THREADS, ITEMS>().sort_desc(items))
KERNEL(radix_sort_pairs, float, short places[ITEMS] = {0, 1, 2, 3, 4, 5, 6, 7};
       block_radix_sort<T, THREADS, ITEMS, short>().sort(items, places); items[0] += places[0])
KERNEL(bitonic_sort_floats, float, block_sort<T, THREADS, ITEMS>().sort(items))
KERNEL(merge_sort_ints, int,
       block_sort<T, THREADS, ITEMS, empty_type, block_sort_algorithm::merge_sort>().sort(items))
KERNEL(warp_sort_shorts, short, warp_sort<T, 32>().sort(items))
KERNEL(scan_floats, float, block_scan<T, THREADS>().inclusive_scan(items, items))
KERNEL(scan_longs, long, block_scan<T, THREADS>().exclusive_scan(items, items, 0))
KERNEL(scan_halves, __half, block_scan<T, THREADS>().inclusive_scan(items, items))
KERNEL(raking_scan_ints, int,
       block_scan<T, THREADS, block_scan_algorithm::reduce_then_scan>().inclusive_scan(items, items))
KERNEL(reduce_doubles, double, block_reduce<T, THREADS>().reduce(items, items[0]))
KERNEL(largest_float, float, block_reduce<T, THREADS>().reduce(items, items[0], maximum<T>()))
KERNEL(warp_sums, unsigned, __shared__ warp_reduce<T, 32, true>::storage_type storage[8];
       for (T &item : items) warp_reduce<T, 32, true>().reduce(item, item, storage[threadIdx.x / 32]))
KERNEL(segmented_sums, float, __shared__ warp_reduce<T, 32>::storage_type storage[8];
       warp_reduce<T, 32>().head_segmented_reduce(items[0], items[0], items[1] > 0.75f,
                                                  storage[threadIdx.x / 32]))
KERNEL(flag_heads, int, T heads[ITEMS];
       block_discontinuity<T, THREADS>().flag_heads(heads, items, not_equal_to<T>());
       for (unsigned i = 0; i < ITEMS; i++) items[i] *= heads[i])
KERNEL(histogram_bytes, unsigned char, __shared__ unsigned bins[256];
       block_histogram<T, THREADS, ITEMS, 256>().histogram(items, bins); __syncthreads();
       items[0] = bins[threadIdx.x])
KERNEL(exchange_shorts, short, block_exchange<T, THREADS, ITEMS>().blocked_to_striped(items, items))
