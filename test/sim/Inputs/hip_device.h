/* The little of HIP's headers that the tests of services need. The real ones take seconds. */
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global)) void
typedef unsigned long Word;

extern "C" {
DEVICE int printf(const char *, ...);
DEVICE Word __ockl_get_global_id(unsigned), __ockl_get_global_size(unsigned);
DEVICE Word __ockl_fprintf_stderr_begin();
DEVICE Word __ockl_fprintf_append_string_n(Word, const char *, Word, unsigned);
DEVICE Word __ockl_dm_alloc(Word);
DEVICE void __ockl_dm_dealloc(Word), __ockl_grid_sync(), __ockl_multi_grid_sync();
DEVICE int __ockl_grid_is_valid();
}

static DEVICE int global_id() {
  return __ockl_get_global_id(0);
}
static DEVICE int global_size() {
  return __ockl_get_global_size(0);
}
