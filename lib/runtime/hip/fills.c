/* Memsets. */
#include "runtime/hip/streams.h"

static hipExtent bytes_of(const Fill *fill) {
  hipExtent bytes = {.height = fill->slice.height, .depth = fill->depth};
  require_value(!__builtin_mul_overflow(fill->slice.width, fill->slice.elementSize, &bytes.width));
  return bytes;
}

static bool is_empty(hipExtent bytes) {
  return !bytes.width || !bytes.height || !bytes.depth;
}

void gt_hip_check_fill(const Fill *fill) {
  hipExtent bytes = bytes_of(fill);
  if (is_empty(bytes))
    return;
  require_value(bytes.height == 1 || bytes.width <= fill->slice.pitch);
  size_t span = gt_hip_span(bytes, fill->slice.pitch, fill->slice_pitch);
  require_value(gt_hip_holder(fill->slice.dst, span, true));
}

static void fill_row(const hipMemsetParams *slice, uint64_t address, size_t size) {
  void *data;
  gputd_sim_access(gt_hip.session.device, address, size, true, &data, NULL);
  if (slice->elementSize == 1) {
    memset(data, (int)slice->value, size);
    return;
  }
  memcpy(data, &slice->value, slice->elementSize);
  for (size_t done = slice->elementSize; done < size; done *= 2)
    memcpy((char *)data + done, data, MIN(done, size - done));
}

void gt_hip_run_fill(const Fill *fill, unsigned queue) {
  gt_hip_check_fill(fill);
  hipExtent bytes = bytes_of(fill);
  if (is_empty(bytes))
    return;
  const hipMemsetParams *slice = &fill->slice;
  for (size_t z = 0; z < bytes.depth; z++)
    for (size_t y = 0; y < bytes.height; y++)
      fill_row(slice, (uintptr_t)slice->dst + y * slice->pitch + z * fill->slice_pitch,
               bytes.width);
  gt_session_time_copy(&gt_hip.session, FILL_ON_DEVICE, queue,
                       bytes.width * bytes.height * bytes.depth);
}

/* ---- The calls ---- */

static void fill_on(hipStream_t stream, Fill fill) {
  gt_hip_check_fill(&fill);
  gt_hip_enqueue(gt_hip_stream(stream, hipErrorContextIsDestroyed),
                 (Operation){hipGraphNodeTypeMemset, .fill = fill});
}

static void fill_now(Fill fill) {
  gt_hip_refuse_in_any_capture(hipErrorStreamCaptureImplicit);
  fill_on(NULL, fill);
}

static Fill linear_fill(void *start, unsigned value, unsigned element_bytes, size_t count) {
  return (Fill){
      {.dst = start, .elementSize = element_bytes, .height = 1, .value = value, .width = count},
      .depth = 1};
}

static Fill solid_fill(hipPitchedPtr memory, int value, hipExtent extent) {
  Fill fill = linear_fill(memory.ptr, (unsigned)value, 1, extent.width);
  fill.slice.height = extent.height;
  fill.slice.pitch = memory.pitch;
  fill.depth = extent.depth;
  require_value(!__builtin_mul_overflow(memory.pitch, memory.ysize, &fill.slice_pitch));
  return fill;
}

void gt_hipMemset(void *start, int value, size_t size) {
  fill_now(linear_fill(start, (unsigned)value, 1, size));
}

void gt_hipMemsetAsync(void *start, int value, size_t size, hipStream_t stream) {
  fill_on(stream, linear_fill(start, (unsigned)value, 1, size));
}

void gt_hipMemsetD16(hipDeviceptr_t start, unsigned short value, size_t count) {
  fill_now(linear_fill(start, value, 2, count));
}

void gt_hipMemsetD16Async(hipDeviceptr_t start, unsigned short value, size_t count,
                          hipStream_t stream) {
  fill_on(stream, linear_fill(start, value, 2, count));
}

void gt_hipMemsetD32(hipDeviceptr_t start, int value, size_t count) {
  fill_now(linear_fill(start, (unsigned)value, 4, count));
}

void gt_hipMemsetD32Async(hipDeviceptr_t start, int value, size_t count, hipStream_t stream) {
  fill_on(stream, linear_fill(start, (unsigned)value, 4, count));
}

void gt_hipMemset3D(hipPitchedPtr memory, int value, hipExtent extent) {
  fill_now(solid_fill(memory, value, extent));
}

void gt_hipMemset3DAsync(hipPitchedPtr memory, int value, hipExtent extent, hipStream_t stream) {
  fill_on(stream, solid_fill(memory, value, extent));
}

void gt_hipMemset2D(void *start, size_t pitch, int value, size_t width, size_t height) {
  gt_hipMemset3D((hipPitchedPtr){start, pitch, width, height}, value,
                 (hipExtent){width, height, 1});
}

void gt_hipMemset2DAsync(void *start, size_t pitch, int value, size_t width, size_t height,
                         hipStream_t stream) {
  gt_hipMemset3DAsync((hipPitchedPtr){start, pitch, width, height}, value,
                      (hipExtent){width, height, 1}, stream);
}
