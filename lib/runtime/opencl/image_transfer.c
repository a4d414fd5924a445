/* The commands for images, as boxes of bytes. */
#include "runtime/opencl/memory.h"

cl_int icd_image_place(cl_mem memory, const size_t *origin, const size_t *region, Place *place,
                       size_t extent[3]) {
  const Image *image = &memory->image;
  if (!origin || !region)
    return CL_INVALID_VALUE;
  for (unsigned i = 0; i < 3; i++) {
    if (!region[i] || origin[i] > image->extent[i] || region[i] > image->extent[i] - origin[i])
      return CL_INVALID_VALUE;
    extent[i] = region[i];
  }
  extent[0] *= image->texel_bytes;
  *place = (Place){.memory = memory,
                   .offset = origin[0] * image->texel_bytes + origin[1] * image->row_pitch +
                             origin[2] * image->slice_pitch,
                   .row_pitch = image->row_pitch,
                   .slice_pitch = image->slice_pitch};
  return CL_SUCCESS;
}

static bool has_slices(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

/* The API calls the layers of a 1D array slices, and a place has them as rows. */
bool icd_set_host_pitches(cl_mem_object_type type, const size_t extent[3], size_t row_pitch,
                          size_t slice_pitch, Place *place) {
  size_t row = row_pitch ? row_pitch : extent[0], least_slice = row;
  if (row < extent[0] || (has_slices(type) && __builtin_mul_overflow(row, extent[1], &least_slice)))
    return false;
  size_t slice = slice_pitch ? slice_pitch : least_slice;
  bool is_1d_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  place->row_pitch = is_1d_array ? slice : row;
  place->slice_pitch = slice;
  return slice >= least_slice || !(is_1d_array || has_slices(type));
}

size_t icd_slice_pitch(cl_mem_object_type type, Place place) {
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
    return place.row_pitch;
  return has_slices(type) ? place.slice_pitch : 0;
}

/* ---- With the host, or with a buffer ---- */

static cl_int enqueue_between(Request request, Place image, Place other, const size_t extent[3]) {
  bool writes_image =
      request.type == CL_COMMAND_WRITE_IMAGE || request.type == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
  return icd_enqueue_transfer(request, (Transfer){.to = writes_image ? image : other,
                                                  .from = writes_image ? other : image,
                                                  .extent = {extent[0], extent[1], extent[2]}});
}

static cl_int enqueue_with_host(Request request, cl_mem image, const size_t *origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                const void *ptr) {
  LOCKED;
  TRY(icd_check_operand(request.queue, image, ONLY_IMAGE));
  Place place, host = {.host = (char *)ptr};
  size_t extent[3];
  TRY(icd_image_place(image, origin, region, &place, extent));
  if (!ptr || !icd_set_host_pitches(image->type, extent, row_pitch, slice_pitch, &host))
    return CL_INVALID_VALUE;
  return enqueue_between(request, place, host, extent);
}

static cl_int enqueue_with_buffer(Request request, cl_mem image, const size_t *origin,
                                  const size_t *region, cl_mem buffer, size_t offset) {
  LOCKED;
  TRY(icd_check_operand(request.queue, image, ONLY_IMAGE));
  TRY(icd_check_operand(request.queue, buffer, ONLY_BUFFER));
  if (image->parent == buffer)
    return CL_INVALID_MEM_OBJECT;
  Place place;
  size_t extent[3];
  TRY(icd_image_place(image, origin, region, &place, extent));
  TRY(icd_check_range(buffer, offset, extent[0] * extent[1] * extent[2]));
  Place packed = {buffer, NULL, offset, extent[0], extent[0] * extent[1]};
  return enqueue_between(request, place, packed, extent);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_waits, const cl_event *waits,
                          cl_event *event) {
  Request request = {queue, CL_COMMAND_READ_IMAGE, num_waits, waits, event, blocks};
  return enqueue_with_host(request, image, origin, region, row_pitch, slice_pitch, ptr);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
                           const size_t *origin, const size_t *region, size_t row_pitch,
                           size_t slice_pitch, const void *ptr, cl_uint num_waits,
                           const cl_event *waits, cl_event *event) {
  Request request = {queue, CL_COMMAND_WRITE_IMAGE, num_waits, waits, event, blocks};
  return enqueue_with_host(request, image, origin, region, row_pitch, slice_pitch, ptr);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  cl_uint num_waits, const cl_event *waits, cl_event *event) {
  Request request = {queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, num_waits, waits, event, false};
  return enqueue_with_buffer(request, image, origin, region, buffer, offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  cl_uint num_waits, const cl_event *waits, cl_event *event) {
  Request request = {queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, num_waits, waits, event, false};
  return enqueue_with_buffer(request, image, origin, region, buffer, offset);
}

/* ---- With images alone ---- */

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *region, cl_uint num_waits,
                          const cl_event *waits, cl_event *event) {
  LOCKED;
  TRY(icd_check_operand(queue, from, ONLY_IMAGE));
  TRY(icd_check_operand(queue, to, ONLY_IMAGE));
  if (memcmp(&from->image.format, &to->image.format, sizeof(cl_image_format)) != 0)
    return CL_IMAGE_FORMAT_MISMATCH;
  Transfer t;
  TRY(icd_image_place(from, from_origin, region, &t.from, t.extent));
  TRY(icd_image_place(to, to_origin, region, &t.to, t.extent));
  return icd_enqueue_transfer(
      (Request){queue, CL_COMMAND_COPY_IMAGE, num_waits, waits, event, false}, t);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *region, cl_uint num_waits,
                          const cl_event *waits, cl_event *event) {
  LOCKED;
  TRY(icd_check_operand(queue, image, ONLY_IMAGE));
  if (!color)
    return CL_INVALID_VALUE;
  Fill fill = {.pattern_bytes = image->image.texel_bytes};
  TRY(icd_image_place(image, origin, region, &fill.to, fill.extent));
  icd_pack_color(image, color, fill.pattern);
  return icd_enqueue_fill((Request){queue, CL_COMMAND_FILL_IMAGE, num_waits, waits, event, false},
                          &fill);
}
