/* The choice of the one device, and its settings. */
#include "runtime/hip/streams.h"

enum { DEFAULT_STACK_BYTES = 1024, DEFAULT_HEAP_BYTES = 8 << 20 };

typedef struct DeviceSettings {
  unsigned flags;
  size_t stack_bytes, heap_bytes;
} DeviceSettings;

#define DEFAULT_SETTINGS {0, DEFAULT_STACK_BYTES, DEFAULT_HEAP_BYTES}

static DeviceSettings settings = DEFAULT_SETTINGS;

void gt_hipInit(unsigned flags) {
  require_value(!flags);
}

void gt_hipRuntimeGetVersion(int *version) {
  require_value(version);
  *version = gt_hip.version;
}

void gt_hipGetDeviceCount(int *count) {
  require_value(count);
  *count = 1;
}

void gt_hipGetDevice(int *device) {
  require_value(device);
  *device = 0;
}

void gt_hipSetDevice(int device) {
  require_device(device);
}

void gt_hipDeviceGet(hipDevice_t *device, int ordinal) {
  require_device(ordinal);
  gt_hipGetDevice(device);
}

void gt_hipChooseDevice(int *device, const hipDeviceProp_tR0000 *wanted) {
  require_value(wanted);
  gt_hipGetDevice(device);
}

void gt_hipChooseDeviceR0600(int *device, const hipDeviceProp_tR0600 *wanted) {
  require_value(wanted);
  gt_hipGetDevice(device);
}

void gt_hipDeviceSynchronize(void) {
  gt_hip_refuse_in_any_capture(hipErrorStreamCaptureUnsupported);
  gt_hip_wait();
}

void gt_hipDeviceReset(void) {
  gt_hip_reset_streams();
  gt_hip_reset_events();
  gt_hip_reset_textures();
  gt_hip_reset_arrays();
  FOR_EACH_OBJECT (Buffer, memory, OBJECT_MEMORY) {
    if (!memory->is_internal)
      gt_hip_free(memory);
  }
  gt_hip_reset_pools();
  settings = (DeviceSettings)DEFAULT_SETTINGS;
  gt_hip.kernel_failure = hipSuccess;
}

/* ---- Settings. The simulator needs none of them, so they are only remembered. ---- */

void gt_hipSetDeviceFlags(unsigned flags) {
  require_value(
      count_ones(flags & hipDeviceScheduleMask) <= 1 &&
      !(flags & ~(unsigned)(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)));
  settings.flags = flags & hipDeviceScheduleMask;
}

void gt_hipGetDeviceFlags(unsigned *flags) {
  require_value(flags);
  *flags = settings.flags;
}

static size_t *limit_of(enum hipLimit_t which) {
  require_value((unsigned)which < hipLimitRange);
  require(which != hipLimitPrintfFifoSize, hipErrorUnsupportedLimit);
  return which == hipLimitStackSize ? &settings.stack_bytes : &settings.heap_bytes;
}

void gt_hipDeviceGetLimit(size_t *value, enum hipLimit_t which) {
  require_value(value);
  *value = *limit_of(which);
}

void gt_hipDeviceSetLimit(enum hipLimit_t which, size_t value) {
  const gputd_subtarget *st = gt_hip.session.st;
  size_t *limit = limit_of(which);
  require_value(value <=
                (which == hipLimitStackSize ? gt_max_scratch_bytes(st) : device_memory_bytes(st)));
  *limit = value;
}

void gt_hipDeviceSetCacheConfig(hipFuncCache_t config) {
  require_value((unsigned)config <= hipFuncCachePreferEqual);
}

void gt_hipDeviceGetCacheConfig(hipFuncCache_t *config) {
  require_value(config);
  *config = hipFuncCachePreferNone;
}

void gt_hipDeviceSetSharedMemConfig(hipSharedMemConfig config) {
  require_value((unsigned)config <= hipSharedMemBankSizeEightByte);
}

void gt_hipDeviceGetSharedMemConfig(hipSharedMemConfig *config) {
  require_value(config);
  *config = hipSharedMemBankSizeFourByte;
}

/* ---- Peers. A device is not its own, so there are none. ---- */

void gt_hipDeviceCanAccessPeer(int *can_access, int device, int peer) {
  require_value(can_access);
  require(device == peer, hipErrorInvalidDevice);
  *can_access = false;
}

void gt_hipDeviceDisablePeerAccess(int peer) {
  (void)peer;
  gt_hip_fail(hipErrorInvalidDevice);
}

void gt_hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  require_value(!flags);
  gt_hipDeviceDisablePeerAccess(peer);
}
