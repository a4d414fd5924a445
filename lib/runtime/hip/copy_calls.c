/* HIP's many ways to describe a copy. */
#include "runtime/hip/streams.h"

void gt_hip_copy_on(hipStream_t stream, hipMemcpy3DParms copy) {
  gt_hip_check_copy(&copy);
  gt_hip_enqueue(gt_hip_stream(stream, hipErrorContextIsDestroyed),
                 (Operation){hipGraphNodeTypeMemcpy, .copy = copy});
}

void gt_hip_copy_now(hipMemcpy3DParms copy) {
  gt_hip_refuse_in_any_capture(hipErrorStreamCaptureImplicit);
  gt_hip_copy_on(NULL, copy);
  gt_hip_wait();
}

/* ---- One dimension ---- */

void gt_hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  gt_hip_copy_now(gt_hip_linear_copy(to, from, size, kind));
}

void gt_hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind,
                       hipStream_t stream) {
  gt_hip_copy_on(stream, gt_hip_linear_copy(to, from, size, kind));
}

void gt_hipMemcpyWithStream(void *to, const void *from, size_t size, hipMemcpyKind kind,
                            hipStream_t stream) {
  gt_hipMemcpyAsync(to, from, size, kind, stream);
  gt_hip_wait();
}

void gt_hipMemcpyHtoD(hipDeviceptr_t to, void *from, size_t size) {
  gt_hipMemcpy(to, from, size, hipMemcpyHostToDevice);
}

void gt_hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t size) {
  gt_hipMemcpy(to, from, size, hipMemcpyDeviceToHost);
}

void gt_hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  gt_hipMemcpy(to, from, size, hipMemcpyDeviceToDevice);
}

void gt_hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t size, hipStream_t stream) {
  gt_hipMemcpyAsync(to, from, size, hipMemcpyHostToDevice, stream);
}

void gt_hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  gt_hipMemcpyAsync(to, from, size, hipMemcpyDeviceToHost, stream);
}

void gt_hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                           hipStream_t stream) {
  gt_hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, stream);
}

void gt_hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                           hipStream_t stream) {
  require_device(to_device);
  require_device(from_device);
  gt_hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, stream);
}

void gt_hipMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
  gt_hipMemcpyPeerAsync(to, to_device, from, from_device, size, NULL);
}

/* ---- Symbols ---- */

static void *part_of(const void *symbol, size_t size, size_t offset, hipMemcpyKind kind,
                     bool writes) {
  require(kind == (writes ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost) ||
              kind == hipMemcpyDeviceToDevice || kind == hipMemcpyDeviceToDeviceNoCU,
          hipErrorInvalidMemcpyDirection);
  const Variable *variable = gt_hip_variable(symbol);
  if (offset > variable->size || size > variable->size - offset)
    gt_hip_report(hipErrorInvalidValue, gputd_finding_name(GPUTD_FINDING_OUT_OF_BOUNDS),
                  "%s %zu byte%s at byte %zu of the variable %s, which has %zu",
                  writes ? "writes" : "reads", size, plural(size), offset, variable->name,
                  variable->size);
  return (char *)variable->address + offset;
}

hipMemcpy3DParms gt_hip_copy_to_symbol(const void *symbol, const void *from, size_t size,
                                       size_t offset, hipMemcpyKind kind) {
  return gt_hip_linear_copy(part_of(symbol, size, offset, kind, true), from, size, kind);
}

hipMemcpy3DParms gt_hip_copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                         hipMemcpyKind kind) {
  return gt_hip_linear_copy(to, part_of(symbol, size, offset, kind, false), size, kind);
}

void gt_hipMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                          hipMemcpyKind kind) {
  gt_hip_copy_now(gt_hip_copy_to_symbol(symbol, from, size, offset, kind));
}

void gt_hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                               hipMemcpyKind kind, hipStream_t stream) {
  gt_hip_copy_on(stream, gt_hip_copy_to_symbol(symbol, from, size, offset, kind));
}

void gt_hipMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                            hipMemcpyKind kind) {
  gt_hip_copy_now(gt_hip_copy_from_symbol(to, symbol, size, offset, kind));
}

void gt_hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                 hipMemcpyKind kind, hipStream_t stream) {
  gt_hip_copy_on(stream, gt_hip_copy_from_symbol(to, symbol, size, offset, kind));
}

/* ---- Two and three dimensions ---- */

static hipMemcpy3DParms flat_copy(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                  size_t width, size_t height, hipMemcpyKind kind) {
  require(!height || (width <= to_pitch && width <= from_pitch), hipErrorInvalidPitchValue);
  return (hipMemcpy3DParms){.srcPtr = {(void *)from, from_pitch, width, height},
                            .dstPtr = {to, to_pitch, width, height},
                            .extent = {width, height, 1},
                            .kind = kind};
}

void gt_hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                    size_t height, hipMemcpyKind kind) {
  gt_hip_copy_now(flat_copy(to, to_pitch, from, from_pitch, width, height, kind));
}

void gt_hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  gt_hip_copy_on(stream, flat_copy(to, to_pitch, from, from_pitch, width, height, kind));
}

static hipMemcpy3DParms solid_copy(const hipMemcpy3DParms *copy) {
  require_value(copy);
  require(copy->srcPtr.xsize <= copy->srcPtr.pitch && copy->dstPtr.xsize <= copy->dstPtr.pitch,
          hipErrorInvalidPitchValue);
  require_value(copy->srcPtr.pitch < INT32_MAX && copy->dstPtr.pitch < INT32_MAX);
  return *copy;
}

void gt_hipMemcpy3D(const hipMemcpy3DParms *copy) {
  gt_hip_copy_now(solid_copy(copy));
}

void gt_hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream) {
  gt_hip_copy_on(stream, solid_copy(copy));
}

/* ---- The driver's forms, which count bytes even in arrays ---- */

static void *pointer_of(hipMemoryType type, const void *host, void *device) {
  require_value(type == hipMemoryTypeHost || type == hipMemoryTypeDevice ||
                type == hipMemoryTypeUnified || type == hipMemoryTypeArray);
  return type == hipMemoryTypeArray ? NULL : type == hipMemoryTypeHost ? (void *)host : device;
}

static hipMemcpy3DParms driver_copy(const HIP_MEMCPY3D *copy) {
  require_value(copy);
  hipArray_t from = copy->srcMemoryType == hipMemoryTypeArray ? copy->srcArray : NULL;
  hipArray_t to = copy->dstMemoryType == hipMemoryTypeArray ? copy->dstArray : NULL;
  size_t width = copy->WidthInBytes;
  return (hipMemcpy3DParms){
      .srcArray = from,
      .srcPos = {gt_hip_in_elements(from, copy->srcXInBytes), copy->srcY, copy->srcZ},
      .srcPtr = {pointer_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice),
                 copy->srcPitch ? copy->srcPitch : width, width, copy->srcHeight},
      .dstArray = to,
      .dstPos = {gt_hip_in_elements(to, copy->dstXInBytes), copy->dstY, copy->dstZ},
      .dstPtr = {pointer_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice),
                 copy->dstPitch ? copy->dstPitch : width, width, copy->dstHeight},
      .extent = {gt_hip_in_elements(from ? from : to, width), copy->Height, copy->Depth},
      .kind = hipMemcpyDefault};
}

void gt_hipDrvMemcpy3D(const HIP_MEMCPY3D *copy) {
  gt_hip_copy_now(driver_copy(copy));
}

void gt_hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream) {
  gt_hip_copy_on(stream, driver_copy(copy));
}

static hipMemcpy3DParms flat_driver_copy(const hip_Memcpy2D *copy) {
  require_value(copy);
#define SAME(field) .field = copy->field
#define SAME_SIDE(side)                                                                            \
  SAME(side##XInBytes), SAME(side##Y), SAME(side##MemoryType), SAME(side##Host),                   \
      SAME(side##Device), SAME(side##Array), SAME(side##Pitch)
  return driver_copy(&(HIP_MEMCPY3D){SAME_SIDE(src), SAME_SIDE(dst), SAME(WidthInBytes),
                                     SAME(Height), .Depth = 1});
}

void gt_hipMemcpyParam2D(const hip_Memcpy2D *copy) {
  gt_hip_copy_now(flat_driver_copy(copy));
}

void gt_hipMemcpyParam2DAsync(const hip_Memcpy2D *copy, hipStream_t stream) {
  gt_hip_copy_on(stream, flat_driver_copy(copy));
}
