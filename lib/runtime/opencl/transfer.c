/* Reads, writes, copies and fills. Each is of a box of bytes, and a plain range is one row. */
#include "runtime/opencl/memory.h"

static size_t row_offset(Place place, const size_t extent[3], size_t row) {
  return place.offset + row % extent[1] * place.row_pitch + row / extent[1] * place.slice_pitch;
}

static size_t num_rows(const size_t extent[3]) {
  return extent[1] * extent[2];
}

static char *row_bytes(Place place, const size_t extent[3], size_t row, bool writes) {
  size_t offset = row_offset(place, extent, row);
  return place.memory ? icd_bytes(place.memory, offset, extent[0], writes) : place.host + offset;
}

static uint64_t row_address(Place place, const size_t extent[3], size_t row) {
  return place.memory->address + row_offset(place, extent, row);
}

/* ---- Running ---- */

cl_int icd_run_transfer(const void *transfer, unsigned track) {
  const Transfer *t = transfer;
  const size_t *extent = t->extent;
  CopyRoute route = !t->from.memory ? COPY_TO_DEVICE : t->to.memory ? COPY_ON_DEVICE : COPY_TO_HOST;
  for (size_t row = 0; row < num_rows(extent); row++) {
    if (route != COPY_ON_DEVICE)
      memmove(row_bytes(t->to, extent, row, true), row_bytes(t->from, extent, row, false),
              extent[0]);
    else if (gputd_sim_copy(icd_device.session.device, row_address(t->to, extent, row),
                            row_address(t->from, extent, row), extent[0], NULL) != GPUTD_OK)
      return CL_OUT_OF_HOST_MEMORY;
  }
  gt_session_time_copy(&icd_device.session, route, track, extent[0] * num_rows(extent));
  return CL_SUCCESS;
}

static cl_int run_fill(const void *data, unsigned track) {
  const Fill *fill = data;
  size_t size = fill->extent[0];
  for (size_t row = 0; row < num_rows(fill->extent); row++) {
    char *bytes = row_bytes(fill->to, fill->extent, row, true);
    memcpy(bytes, fill->pattern, fill->pattern_bytes);
    for (size_t done = fill->pattern_bytes; done < size; done *= 2)
      memcpy(bytes + done, bytes, MIN(done, size - done));
  }
  gt_session_time_copy(&icd_device.session, COPY_ON_DEVICE, track, size * num_rows(fill->extent));
  return CL_SUCCESS;
}

/* Both have their rows in rising order, so this is a merge. Addresses also tell of views. */
static bool overlaps(const Transfer *t) {
  for (size_t i = 0, j = 0; i < num_rows(t->extent) && j < num_rows(t->extent);) {
    uint64_t to = row_address(t->to, t->extent, i), from = row_address(t->from, t->extent, j);
    if (to + t->extent[0] <= from)
      i++;
    else if (from + t->extent[0] <= to)
      j++;
    else
      return true;
  }
  return false;
}

cl_int icd_enqueue_transfer(Request request, Transfer transfer) {
  if (!transfer.to.memory)
    TRY(icd_check_host_access(transfer.from.memory, CL_MAP_READ));
  else if (!transfer.from.memory)
    TRY(icd_check_host_access(transfer.to.memory, CL_MAP_WRITE));
  else if (overlaps(&transfer))
    return CL_MEM_COPY_OVERLAP;
  void *uses[] = {transfer.to.memory, transfer.from.memory};
  return icd_enqueue(request,
                     (Work){icd_run_transfer, &transfer, sizeof transfer, uses, COUNT_OF(uses)});
}

cl_int icd_enqueue_fill(Request request, const Fill *fill) {
  void *target = fill->to.memory;
  return icd_enqueue(request,
                     (Work){fill->extent[0] ? run_fill : NULL, fill, sizeof *fill, &target, 1});
}

/* ---- The commands for buffers ---- */

cl_int icd_check_range(cl_mem buffer, size_t offset, size_t size) {
  return offset <= buffer->size && size <= buffer->size - offset ? CL_SUCCESS : CL_INVALID_VALUE;
}

/* One side of a copy, as the program gives it. */
typedef struct Rectangle {
  bool is_host;
  const void *base; /* The pointer or the buffer. */
  const size_t *origin;
  size_t row_pitch, slice_pitch;
} Rectangle;

#define ON_HOST(pointer, origin, row_pitch, slice_pitch)                                           \
  (Rectangle) {                                                                                    \
    true, pointer, origin, row_pitch, slice_pitch                                                  \
  }
#define IN_BUFFER(buffer, origin, row_pitch, slice_pitch)                                          \
  (Rectangle) {                                                                                    \
    false, buffer, origin, row_pitch, slice_pitch                                                  \
  }
#define AT(offset) ((const size_t[]){offset, 0, 0})
#define ONE_ROW(size) ((const size_t[]){size, 1, 1})

/* False if it overflows. */
static bool add_product(size_t *sum, size_t a, size_t b) {
  size_t product;
  return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

static cl_int find_place(Rectangle given, const size_t *region, Place *place) {
  if (!given.base || !given.origin || !region || !region[0] || !region[1] || !region[2])
    return CL_INVALID_VALUE;
  size_t row = given.row_pitch ? given.row_pitch : region[0], least_slice = 0;
  if (row < region[0] || !add_product(&least_slice, row, region[1]))
    return CL_INVALID_VALUE;
  size_t slice = given.slice_pitch ? given.slice_pitch : least_slice;
  size_t offset = given.origin[0], span = region[0];
  if (slice < least_slice || !add_product(&offset, given.origin[1], row) ||
      !add_product(&offset, given.origin[2], slice) || !add_product(&span, region[1] - 1, row) ||
      !add_product(&span, region[2] - 1, slice))
    return CL_INVALID_VALUE;
  *place = (Place){.offset = offset, .row_pitch = row, .slice_pitch = slice};
  if (given.is_host) {
    place->host = (char *)given.base;
    return CL_SUCCESS;
  }
  place->memory = (cl_mem)given.base;
  return icd_check_range(place->memory, offset, span);
}

static cl_int enqueue_copy(Request request, Rectangle to, Rectangle from, const size_t *region) {
  LOCKED;
  if (!from.is_host)
    TRY(icd_check_operand(request.queue, (cl_mem)from.base, ONLY_BUFFER));
  if (!to.is_host)
    TRY(icd_check_operand(request.queue, (cl_mem)to.base, ONLY_BUFFER));
  Transfer t;
  TRY(find_place(from, region, &t.from));
  TRY(find_place(to, region, &t.to));
  if (t.to.memory == t.from.memory && t.to.row_pitch != t.from.row_pitch &&
      t.to.slice_pitch != t.from.slice_pitch)
    return CL_INVALID_VALUE;
  memcpy(t.extent, region, sizeof t.extent);
  return icd_enqueue_transfer(request, t);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *ptr, cl_uint num_waits, const cl_event *waits,
                           cl_event *event) {
  return enqueue_copy((Request){queue, CL_COMMAND_READ_BUFFER, num_waits, waits, event, blocks},
                      ON_HOST(ptr, AT(0), 0, 0), IN_BUFFER(buffer, AT(offset), 0, 0),
                      ONE_ROW(size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *ptr, cl_uint num_waits, const cl_event *waits,
                            cl_event *event) {
  return enqueue_copy((Request){queue, CL_COMMAND_WRITE_BUFFER, num_waits, waits, event, blocks},
                      IN_BUFFER(buffer, AT(offset), 0, 0), ON_HOST(ptr, AT(0), 0, 0),
                      ONE_ROW(size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint num_waits, const cl_event *waits,
                           cl_event *event) {
  return enqueue_copy((Request){queue, CL_COMMAND_COPY_BUFFER, num_waits, waits, event, false},
                      IN_BUFFER(to, AT(to_offset), 0, 0), IN_BUFFER(from, AT(from_offset), 0, 0),
                      ONE_ROW(size));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *ptr,
                               cl_uint num_waits, const cl_event *waits, cl_event *event) {
  Request request = {queue, CL_COMMAND_READ_BUFFER_RECT, num_waits, waits, event, blocks};
  return enqueue_copy(request, ON_HOST(ptr, host_origin, host_row_pitch, host_slice_pitch),
                      IN_BUFFER(buffer, origin, row_pitch, slice_pitch), region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
                                cl_uint num_waits, const cl_event *waits, cl_event *event) {
  Request request = {queue, CL_COMMAND_WRITE_BUFFER_RECT, num_waits, waits, event, blocks};
  return enqueue_copy(request, IN_BUFFER(buffer, origin, row_pitch, slice_pitch),
                      ON_HOST(ptr, host_origin, host_row_pitch, host_slice_pitch), region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, cl_uint num_waits,
                               const cl_event *waits, cl_event *event) {
  Request request = {queue, CL_COMMAND_COPY_BUFFER_RECT, num_waits, waits, event, false};
  return enqueue_copy(request, IN_BUFFER(to, to_origin, to_row_pitch, to_slice_pitch),
                      IN_BUFFER(from, from_origin, from_row_pitch, from_slice_pitch), region);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint num_waits,
                           const cl_event *waits, cl_event *event) {
  LOCKED;
  TRY(icd_check_operand(queue, buffer, ONLY_BUFFER));
  TRY(icd_check_range(buffer, offset, size));
  if (!pattern || !is_power_of_two(pattern_size) || pattern_size > MAX_PATTERN_BYTES ||
      offset % pattern_size || size % pattern_size)
    return CL_INVALID_VALUE;
  Fill fill = {.to = {.memory = buffer, .offset = offset},
               .extent = {size, 1, 1},
               .pattern_bytes = pattern_size};
  memcpy(fill.pattern, pattern, pattern_size);
  return icd_enqueue_fill((Request){queue, CL_COMMAND_FILL_BUFFER, num_waits, waits, event, false},
                          &fill);
}
