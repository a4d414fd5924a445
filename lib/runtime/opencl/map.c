/* A mapping is the object's own bytes. Only an image with a host pointer has a second copy, as the
 * host's pitches need not suit a descriptor. */
#include "runtime/opencl/memory.h"

#define WRITING_FLAGS (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

/* The host's stores are not seen, so all that it may write counts as written. */
static cl_int mark_written(const void *data, unsigned track) {
  const Transfer *t = data;
  (void)track;
  for (size_t z = 0; z < t->extent[2]; z++)
    for (size_t y = 0; y < t->extent[1]; y++)
      icd_bytes(t->from.memory, t->from.offset + y * t->from.row_pitch + z * t->from.slice_pitch,
                t->extent[0], true);
  return CL_SUCCESS;
}

/* `t` goes from the object to the mapping, and has no `to.host` if the two are the same. */
static cl_int enqueue_map(Request request, cl_map_flags flags, Transfer t, void **pointer) {
  cl_mem memory = t.from.memory;
  if (flags & ~(CL_MAP_READ | WRITING_FLAGS) ||
      (flags & CL_MAP_WRITE_INVALIDATE_REGION && count_ones(flags) > 1))
    return CL_INVALID_VALUE;
  TRY(icd_check_host_access(memory, flags));
  Mapping *mapping = calloc(1, sizeof *mapping);
  if (!mapping)
    return CL_OUT_OF_HOST_MEMORY;
  bool writes = flags != CL_MAP_READ;
  *pointer = t.to.host ? t.to.host + t.to.offset : icd_bytes(memory, t.from.offset, 1, false);
  mapping->pointer = *pointer;
  if (t.to.host && writes)
    mapping->back = (Transfer){t.from, t.to, {t.extent[0], t.extent[1], t.extent[2]}};
  Work work = {t.to.host ? icd_run_transfer : NULL, &t, sizeof t, (void *[]){memory}, 1};
  if (!t.to.host && writes)
    work.run = mark_written;
  cl_int error = icd_enqueue(request, work);
  if (error != CL_SUCCESS) {
    free(mapping);
    return error;
  }
  mapping->next = memory->mappings;
  memory->mappings = mapping;
  return CL_SUCCESS;
}

static cl_int map_buffer(Request request, cl_mem buffer, cl_map_flags flags, size_t offset,
                         size_t size, void **pointer) {
  TRY(icd_check_operand(request.queue, buffer, ONLY_BUFFER));
  TRY(size ? icd_check_range(buffer, offset, size) : CL_INVALID_VALUE);
  Transfer t = {.from = {.memory = buffer, .offset = offset}, .extent = {size, 1, 1}};
  return enqueue_map(request, flags, t, pointer);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint num_waits, const cl_event *waits,
                         cl_event *event, cl_int *errcode_ret) {
  LOCKED;
  Request request = {queue, CL_COMMAND_MAP_BUFFER, num_waits, waits, event, blocks};
  void *pointer = NULL;
  cl_int error = map_buffer(request, buffer, flags, offset, size, &pointer);
  return outcome(pointer, error, errcode_ret);
}

static cl_int map_image(Request request, cl_mem image, cl_map_flags flags, const size_t *origin,
                        const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                        void **pointer) {
  TRY(icd_check_operand(request.queue, image, ONLY_IMAGE));
  Transfer t = {.to = image->image.host};
  TRY(icd_image_place(image, origin, region, &t.from, t.extent));
  t.to.offset = origin[0] * image->image.texel_bytes + origin[1] * t.to.row_pitch +
                origin[2] * t.to.slice_pitch;
  Place seen = t.to.host ? t.to : t.from;
  if (!row_pitch || (!slice_pitch && icd_slice_pitch(image->type, seen)))
    return CL_INVALID_VALUE;
  *row_pitch = seen.row_pitch;
  if (slice_pitch)
    *slice_pitch = icd_slice_pitch(image->type, seen);
  return enqueue_map(request, flags, t, pointer);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row_pitch,
                        size_t *slice_pitch, cl_uint num_waits, const cl_event *waits,
                        cl_event *event, cl_int *errcode_ret) {
  LOCKED;
  Request request = {queue, CL_COMMAND_MAP_IMAGE, num_waits, waits, event, blocks};
  void *pointer = NULL;
  cl_int error = map_image(request, image, flags, origin, region, row_pitch, slice_pitch, &pointer);
  return outcome(pointer, error, errcode_ret);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer,
                               cl_uint num_waits, const cl_event *waits, cl_event *event) {
  LOCKED;
  TRY(icd_check_operand(queue, memory, ANY_MEMORY));
  Mapping **link = &memory->mappings;
  while (*link && (*link)->pointer != pointer)
    link = &(*link)->next;
  Mapping *mapping = *link;
  if (!mapping)
    return CL_INVALID_VALUE;
  TRY(icd_enqueue((Request){queue, CL_COMMAND_UNMAP_MEM_OBJECT, num_waits, waits, event, false},
                  (Work){mapping->back.to.memory ? icd_run_transfer : NULL, &mapping->back,
                         sizeof mapping->back, (void *[]){memory}, 1}));
  *link = mapping->next;
  free(mapping);
  return CL_SUCCESS;
}
