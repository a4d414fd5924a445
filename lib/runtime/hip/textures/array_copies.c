/* The copies that name an array. Their offsets and widths count bytes. */
#include "runtime/hip/memory.h"

size_t gt_hip_in_elements(hipArray_const_t array, size_t bytes) {
  size_t element_bytes = array ? gt_hip_array_layout(array).element_bytes : 1;
  require_value(bytes % element_bytes == 0);
  return bytes / element_bytes;
}

/* ---- Rectangles ---- */

static hipPos place_in(hipArray_const_t array, size_t x, size_t y) {
  require(array, hipErrorInvalidHandle);
  return (hipPos){gt_hip_in_elements(array, x), y, 0};
}

static hipPitchedPtr rows_at(const void *start, size_t pitch, size_t width, size_t height) {
  require_value(start);
  require(pitch && width <= pitch, hipErrorInvalidPitchValue);
  return (hipPitchedPtr){(void *)start, pitch, width, height};
}

static hipMemcpy3DParms copy_in(hipArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, hipMemcpyKind kind) {
  hipPitchedPtr rows = rows_at(from, pitch, width, height);
  return (hipMemcpy3DParms){.srcPtr = rows,
                            .dstArray = to,
                            .dstPos = place_in(to, x, y),
                            .extent = {gt_hip_in_elements(to, width), height, 1},
                            .kind = kind};
}

static hipMemcpy3DParms copy_out(void *to, size_t pitch, hipArray_const_t from, size_t x, size_t y,
                                 size_t width, size_t height, hipMemcpyKind kind) {
  hipPos place = place_in(from, x, y);
  return (hipMemcpy3DParms){.srcArray = (hipArray_t)from,
                            .srcPos = place,
                            .dstPtr = rows_at(to, pitch, width, height),
                            .extent = {gt_hip_in_elements(from, width), height, 1},
                            .kind = kind};
}

void gt_hipMemcpy2DToArray(hipArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                           size_t width, size_t height, hipMemcpyKind kind) {
  gt_hip_copy_now(copy_in(to, x, y, from, pitch, width, height, kind));
}

void gt_hipMemcpy2DToArrayAsync(hipArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, hipMemcpyKind kind,
                                hipStream_t stream) {
  gt_hip_copy_on(stream, copy_in(to, x, y, from, pitch, width, height, kind));
}

void gt_hipMemcpy2DFromArray(void *to, size_t pitch, hipArray_const_t from, size_t x, size_t y,
                             size_t width, size_t height, hipMemcpyKind kind) {
  gt_hip_copy_now(copy_out(to, pitch, from, x, y, width, height, kind));
}

void gt_hipMemcpy2DFromArrayAsync(void *to, size_t pitch, hipArray_const_t from, size_t x, size_t y,
                                  size_t width, size_t height, hipMemcpyKind kind,
                                  hipStream_t stream) {
  gt_hip_copy_on(stream, copy_out(to, pitch, from, x, y, width, height, kind));
}

void gt_hipMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from,
                                size_t from_x, size_t from_y, size_t width, size_t height,
                                hipMemcpyKind kind) {
  gt_hip_copy_now((hipMemcpy3DParms){.srcArray = (hipArray_t)from,
                                     .srcPos = place_in(from, from_x, from_y),
                                     .dstArray = to,
                                     .dstPos = place_in(to, to_x, to_y),
                                     .extent = {gt_hip_in_elements(from, width), height, 1},
                                     .kind = kind});
}

/* ---- Runs of bytes, which go on from the end of one row to the start of the next ---- */

static void *run_in(hipArray_const_t array, size_t x, size_t y, size_t size) {
  require_value(array);
  hipPitchedPtr rows = gt_hip_array_layout(array).memory;
  require_value(x < rows.pitch && y < rows.ysize && size <= (rows.ysize - y) * rows.pitch - x);
  return (char *)rows.ptr + y * rows.pitch + x;
}

void gt_hipMemcpyToArray(hipArray_t to, size_t x, size_t y, const void *from, size_t size,
                         hipMemcpyKind kind) {
  gt_hipMemcpy(run_in(to, x, y, size), from, size, kind);
}

void gt_hipMemcpyFromArray(void *to, hipArray_const_t from, size_t x, size_t y, size_t size,
                           hipMemcpyKind kind) {
  gt_hipMemcpy(to, run_in(from, x, y, size), size, kind);
}

void gt_hipMemcpyHtoA(hipArray_t to, size_t offset, const void *from, size_t size) {
  gt_hipMemcpyToArray(to, offset, 0, from, size, hipMemcpyHostToDevice);
}

void gt_hipMemcpyAtoH(void *to, hipArray_t from, size_t offset, size_t size) {
  gt_hipMemcpyFromArray(to, from, offset, 0, size, hipMemcpyDeviceToHost);
}

void gt_hipMemcpyHtoAAsync(hipArray_t to, size_t offset, const void *from, size_t size,
                           hipStream_t stream) {
  gt_hipMemcpyAsync(run_in(to, offset, 0, size), from, size, hipMemcpyHostToDevice, stream);
}

void gt_hipMemcpyAtoHAsync(void *to, hipArray_t from, size_t offset, size_t size,
                           hipStream_t stream) {
  gt_hipMemcpyAsync(to, run_in(from, offset, 0, size), size, hipMemcpyDeviceToHost, stream);
}

void gt_hipMemcpyDtoA(hipArray_t to, size_t offset, hipDeviceptr_t from, size_t size) {
  gt_hipMemcpyToArray(to, offset, 0, from, size, hipMemcpyDeviceToDevice);
}

void gt_hipMemcpyAtoD(hipDeviceptr_t to, hipArray_t from, size_t offset, size_t size) {
  gt_hipMemcpyFromArray(to, from, offset, 0, size, hipMemcpyDeviceToDevice);
}

void gt_hipMemcpyAtoA(hipArray_t to, size_t to_offset, hipArray_t from, size_t from_offset,
                      size_t size) {
  gt_hipMemcpyDtoA(to, to_offset, run_in(from, from_offset, 0, size), size);
}
