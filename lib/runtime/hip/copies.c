/* Checks and makes a copy. A pointer says where it points, so the direction that the program gives
 * decides nothing. */
#include "runtime/hip/memory.h"

/* One end of a copy. */
typedef struct Side {
  char *start;
  size_t row_pitch, slice_pitch;
  const gputd_sim_allocation *holder; /* NULL for the host's own memory. */
} Side;

typedef struct Transfer {
  Side to, from;
  hipExtent bytes;
} Transfer;

hipMemcpy3DParms gt_hip_linear_copy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return (hipMemcpy3DParms){.srcPtr = {(void *)from, size, size, 1},
                            .dstPtr = {to, size, size, 1},
                            .extent = {size, 1, 1},
                            .kind = kind};
}

/* a * b + c, or SIZE_MAX. */
static size_t multiply_add(size_t a, size_t b, size_t c) {
  size_t result;
  bool overflows =
      __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result);
  return overflows ? SIZE_MAX : result;
}

size_t gt_hip_span(hipExtent bytes, size_t row_pitch, size_t slice_pitch) {
  return multiply_add(bytes.depth - 1, slice_pitch,
                      multiply_add(bytes.height - 1, row_pitch, bytes.width));
}

static bool fits(size_t start, size_t count, size_t limit) {
  return start <= limit && count <= limit - start;
}

/* In an array, `place` counts elements. */
static Side side_of(hipArray_t array, hipPitchedPtr memory, hipPos place, hipExtent bytes,
                    bool writes) {
  require_value(!array != !memory.ptr);
  if (array) {
    ArrayLayout layout = gt_hip_array_layout(array);
    memory = layout.memory;
    place.x = multiply_add(place.x, layout.element_bytes, 0);
    require_value(fits(place.x, bytes.width, layout.extent.width * layout.element_bytes) &&
                  fits(place.y, bytes.height, layout.extent.height) &&
                  fits(place.z, bytes.depth, layout.extent.depth));
  }
  require_value(fits(place.x, bytes.width, memory.pitch));
  Side side = {.row_pitch = memory.pitch,
               .slice_pitch =
                   multiply_add(memory.pitch, memory.ysize ? memory.ysize : bytes.height, 0)};
  size_t offset =
      multiply_add(place.z, side.slice_pitch, multiply_add(place.y, side.row_pitch, place.x));
  require_value(offset <= UINTPTR_MAX - (uintptr_t)memory.ptr);
  side.start = as_pointer((uintptr_t)memory.ptr + offset);
  side.holder =
      gt_hip_holder(side.start, gt_hip_span(bytes, side.row_pitch, side.slice_pitch), writes);
  return side;
}

/* With an array at either end, the width counts its elements. */
static hipExtent bytes_of(const hipMemcpy3DParms *copy) {
  size_t from = copy->srcArray ? gt_hip_array_layout(copy->srcArray).element_bytes : 0;
  size_t to = copy->dstArray ? gt_hip_array_layout(copy->dstArray).element_bytes : 0;
  require_value(!from || !to || from == to);
  hipExtent bytes = copy->extent;
  bytes.width = multiply_add(bytes.width, MAX(MAX(from, to), 1), 0);
  return bytes;
}

/* False if there is nothing to copy. */
static bool plan(const hipMemcpy3DParms *copy, Transfer *transfer) {
  hipMemcpyKind kind = copy->kind;
  require((unsigned)kind <= hipMemcpyDefault ||
              (HIP_MAJOR >= 6 && kind == hipMemcpyDeviceToDeviceNoCU),
          hipErrorInvalidMemcpyDirection);
  hipExtent bytes = transfer->bytes = bytes_of(copy);
  if (!bytes.width || !bytes.height || !bytes.depth)
    return false;
  transfer->from = side_of(copy->srcArray, copy->srcPtr, copy->srcPos, bytes, false);
  transfer->to = side_of(copy->dstArray, copy->dstPtr, copy->dstPos, bytes, true);
  require_value(transfer->to.holder || transfer->from.holder || kind == hipMemcpyHostToHost ||
                kind == hipMemcpyDefault);
  return true;
}

void gt_hip_check_copy(const hipMemcpy3DParms *copy) {
  plan(copy, &(Transfer){0});
}

static void *on_host(const Side *side, char *pointer, size_t size, bool writes) {
  void *data = pointer;
  if (side->holder)
    gputd_sim_access(gt_hip.session.device, (uintptr_t)pointer, size, writes, &data, NULL);
  return data;
}

static void copy_row(const Transfer *transfer, size_t y, size_t z) {
  const Side *target = &transfer->to, *source = &transfer->from;
  char *to = target->start + y * target->row_pitch + z * target->slice_pitch;
  char *from = source->start + y * source->row_pitch + z * source->slice_pitch;
  size_t size = transfer->bytes.width;
  if (target->holder && source->holder)
    gputd_sim_copy(gt_hip.session.device, (uintptr_t)to, (uintptr_t)from, size, NULL);
  else
    memmove(on_host(target, to, size, true), on_host(source, from, size, false), size);
}

void gt_hip_run_copy(const hipMemcpy3DParms *copy, unsigned queue) {
  Transfer transfer;
  if (!plan(copy, &transfer))
    return;
  hipExtent bytes = transfer.bytes;
  for (size_t z = 0; z < bytes.depth; z++)
    for (size_t y = 0; y < bytes.height; y++)
      copy_row(&transfer, y, z);
  bool to_device = gputd_sim_is_device_address((uintptr_t)transfer.to.start);
  bool from_device = gputd_sim_is_device_address((uintptr_t)transfer.from.start);
  CopyRoute route = !to_device ? COPY_TO_HOST : from_device ? COPY_ON_DEVICE : COPY_TO_DEVICE;
  if (to_device || from_device)
    gt_session_time_copy(&gt_hip.session, route, queue, bytes.width * bytes.height * bytes.depth);
}
