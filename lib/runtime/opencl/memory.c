/* Memory objects. Each is an allocation of the device, or a view of a buffer's. */
#include "runtime/opencl/memory.h"

#include <assert.h>
#include <stdio.h>

#define POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)
#define HOST_FLAGS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)

cl_int icd_check_flags(cl_mem_flags flags) {
  bool is_valid = !(flags & ~(ACCESS_FLAGS | POINTER_FLAGS | HOST_FLAGS)) &&
                  count_ones(flags & ACCESS_FLAGS) <= 1 && count_ones(flags & HOST_FLAGS) <= 1 &&
                  (!(flags & CL_MEM_USE_HOST_PTR) || count_ones(flags & POINTER_FLAGS) == 1);
  return is_valid ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int icd_check_host_ptr(cl_mem_flags flags, const void *host_ptr) {
  bool needs_one = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  return needs_one == (host_ptr != NULL) ? CL_SUCCESS : CL_INVALID_HOST_PTR;
}

cl_int icd_check_operand(cl_command_queue queue, cl_mem memory, MemoryClass wanted) {
  TRY(icd_check(queue, KIND_QUEUE));
  TRY(icd_check(memory, KIND_MEMORY));
  if (wanted != ANY_MEMORY && is_buffer(memory) != (wanted == ONLY_BUFFER))
    return CL_INVALID_MEM_OBJECT;
  return memory->base.context == queue->base.context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int icd_check_host_access(cl_mem memory, cl_map_flags access) {
  cl_mem_flags forbidding = (access & CL_MAP_READ ? HOST_FLAGS & ~CL_MEM_HOST_READ_ONLY : 0) |
                            (access & ~CL_MAP_READ ? HOST_FLAGS & ~CL_MEM_HOST_WRITE_ONLY : 0);
  return memory->flags & forbidding ? CL_INVALID_OPERATION : CL_SUCCESS;
}

char *icd_bytes(cl_mem memory, size_t offset, size_t size, bool writes) {
  void *bytes = NULL;
  gputd_sim_access(icd_device.session.device, memory->address + offset, size, writes, &bytes, NULL);
  assert(bytes && "the range was checked, and the object is held");
  return bytes;
}

cl_int icd_create_descriptor(const char *name, const uint32_t *words, size_t size,
                             Descriptor **descriptor) {
  gputd_sim_device *device = icd_device.session.device;
  void *bytes;
  if (gputd_sim_allocate(device, GPUTD_MEMORY_CONSTANT, size, NULL, name, descriptor, NULL) ||
      gputd_sim_access(device, gputd_sim_allocation_address(*descriptor), size, true, &bytes, NULL))
    return CL_OUT_OF_HOST_MEMORY;
  memcpy(bytes, words, size);
  return CL_SUCCESS;
}

/* ---- Lifetime ---- */

static void destroy_memory(void *object) {
  cl_mem memory = object;
  if (memory->allocation)
    icd_device.allocated_bytes -= memory->size;
  gputd_sim_free(icd_device.session.device, memory->allocation);
  gputd_sim_free(icd_device.session.device, memory->image.descriptor);
  for (Mapping *mapping; (mapping = memory->mappings); free(mapping))
    memory->mappings = mapping->next;
  for (Callback *callback; (callback = memory->destructors); icd_make_due(callback))
    memory->destructors = callback->next;
}

static cl_mem create_object(void *owner, cl_mem_object_type type, cl_mem_flags flags, size_t size) {
  cl_mem memory = icd_create(KIND_MEMORY, sizeof *memory, owner, destroy_memory);
  if (memory) {
    memory->type = type;
    memory->flags = flags;
    memory->size = size;
  }
  return memory;
}

/* CL_MEM_READ_ONLY does not protect it. No GPU enforces that, and hashcat for one relies on it. */
static bool allocate(cl_mem memory) {
  char name[32];
  if (is_buffer(memory))
    snprintf(name, sizeof name, "buffer %u", ++icd_device.num_buffers);
  else
    snprintf(name, sizeof name, "image %u", ++icd_device.num_images);
  if (memory->size > icd_memory_bytes() - icd_device.allocated_bytes ||
      gputd_sim_allocate(icd_device.session.device, GPUTD_MEMORY_DEVICE, memory->size,
                         is_buffer(memory) ? memory->host_ptr : NULL, name, &memory->allocation,
                         NULL) != GPUTD_OK)
    return false;
  icd_device.allocated_bytes += memory->size;
  memory->address = gputd_sim_allocation_address(memory->allocation);
  return true;
}

cl_int icd_create_memory(cl_context context, cl_mem_object_type type, cl_mem_flags flags,
                         size_t size, void *host_ptr, cl_mem *result) {
  cl_mem memory = create_object(context, type, flags ? flags : CL_MEM_READ_WRITE, size);
  if (!memory)
    return CL_OUT_OF_HOST_MEMORY;
  memory->host_ptr = flags & CL_MEM_USE_HOST_PTR ? host_ptr : NULL;
  if (!allocate(memory)) {
    icd_release(memory, KIND_MEMORY);
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  *result = memory;
  return CL_SUCCESS;
}

/* A view may have less access than its parent, but no more. What it leaves open is inherited. */
static cl_int inherit_flags(cl_mem_flags parent, cl_mem_flags *flags) {
  TRY(icd_check_flags(*flags));
  cl_mem_flags access = *flags & ACCESS_FLAGS, host = *flags & HOST_FLAGS;
  if (*flags & POINTER_FLAGS ||
      (access && parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) & ~access) ||
      (host && host != CL_MEM_HOST_NO_ACCESS && parent & HOST_FLAGS & ~host))
    return CL_INVALID_VALUE;
  *flags |= parent & (POINTER_FLAGS | (access ? 0 : ACCESS_FLAGS) | (host ? 0 : HOST_FLAGS));
  return CL_SUCCESS;
}

cl_int icd_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags,
                       cl_buffer_region region, cl_mem *result) {
  TRY(inherit_flags(parent->flags, &flags));
  cl_mem memory = *result = create_object(parent, type, flags, region.size);
  if (!memory)
    return CL_OUT_OF_HOST_MEMORY;
  memory->parent = parent;
  memory->offset = region.origin;
  memory->address = parent->address + region.origin;
  memory->host_ptr = parent->host_ptr ? (char *)parent->host_ptr + region.origin : NULL;
  return CL_SUCCESS;
}

static void call_destructor(const Callback *callback) {
  callback->of_memory(callback->subject, callback->user_data);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *notify)(cl_mem, void *),
                                        void *user_data) {
  LOCKED;
  TRY(icd_check(memory, KIND_MEMORY));
  Callback callback = {
      .call = call_destructor, .of_memory = notify, .subject = memory, .user_data = user_data};
  return notify ? icd_add_callback(&memory->destructors, callback) : CL_INVALID_VALUE;
}

/* ---- Buffers ---- */

static cl_int create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                            cl_mem *buffer) {
  TRY(icd_check(context, KIND_CONTEXT));
  TRY(icd_check_flags(flags));
  if (!size || size > icd_memory_bytes())
    return CL_INVALID_BUFFER_SIZE;
  TRY(icd_check_host_ptr(flags, host_ptr));
  TRY(icd_create_memory(context, CL_MEM_OBJECT_BUFFER, flags, size, host_ptr, buffer));
  if (flags & CL_MEM_COPY_HOST_PTR)
    memcpy(icd_bytes(*buffer, 0, size, true), host_ptr, size);
  return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
  LOCKED;
  cl_mem buffer = NULL;
  cl_int error = create_buffer(context, flags, size, host_ptr, &buffer);
  return outcome(buffer, error, errcode_ret);
}

static cl_int create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const cl_buffer_region *region, cl_mem *buffer) {
  if (!icd_is(parent, KIND_MEMORY) || !is_buffer(parent) || parent->parent)
    return CL_INVALID_MEM_OBJECT;
  if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
    return CL_INVALID_VALUE;
  if (!region->size)
    return CL_INVALID_BUFFER_SIZE;
  TRY(icd_check_range(parent, region->origin, region->size));
  if (region->origin % BASE_ALIGNMENT)
    return CL_MISALIGNED_SUB_BUFFER_OFFSET;
  return icd_create_view(parent, CL_MEM_OBJECT_BUFFER, flags, *region, buffer);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *region, cl_int *errcode_ret) {
  LOCKED;
  cl_mem buffer = NULL;
  cl_int error = create_sub_buffer(parent, flags, type, region, &buffer);
  return outcome(buffer, error, errcode_ret);
}

static cl_uint count_mappings(cl_mem memory) {
  cl_uint count = 0;
  for (const Mapping *mapping = memory->mappings; mapping; mapping = mapping->next)
    count++;
  return count;
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t room, void *value,
                          size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(memory, KIND_MEMORY));
  switch (name) {
  case CL_MEM_TYPE:
    return ANSWER(query, cl_mem_object_type, memory->type);
  case CL_MEM_FLAGS:
    return ANSWER(query, cl_mem_flags, memory->flags);
  case CL_MEM_SIZE:
    return ANSWER(query, size_t, memory->size);
  case CL_MEM_HOST_PTR:
    return ANSWER(query, void *, memory->host_ptr);
  case CL_MEM_MAP_COUNT:
    return ANSWER(query, cl_uint, count_mappings(memory));
  case CL_MEM_REFERENCE_COUNT:
    return ANSWER(query, cl_uint, memory->base.references);
  case CL_MEM_CONTEXT:
    return ANSWER(query, cl_context, memory->base.context);
  case CL_MEM_ASSOCIATED_MEMOBJECT:
    return ANSWER(query, cl_mem, memory->parent);
  case CL_MEM_OFFSET:
    return ANSWER(query, size_t, memory->offset);
  }
  return CL_INVALID_VALUE;
}

/* There is only one place for them to be. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint num_waits,
                                  const cl_event *waits, cl_event *event) {
  LOCKED;
  TRY(icd_check(queue, KIND_QUEUE));
  if (!count || !objects ||
      flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
    return CL_INVALID_VALUE;
  for (cl_uint i = 0; i < count; i++)
    TRY(icd_check_operand(queue, objects[i], ANY_MEMORY));
  Request request = {queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, num_waits, waits, event, false};
  return icd_enqueue(request, (Work){0});
}
