/* Making images, and asking about them. */
#include "runtime/opencl/memory.h"

/* 0 if the type is no image's. */
static gputd_image_shape shape_of(cl_mem_object_type type) {
  switch (type) {
  case CL_MEM_OBJECT_IMAGE1D:
    return GPUTD_IMAGE_1D;
  case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    return GPUTD_IMAGE_1D_ARRAY;
  case CL_MEM_OBJECT_IMAGE1D_BUFFER:
    return GPUTD_IMAGE_1D_BUFFER;
  case CL_MEM_OBJECT_IMAGE2D:
    return GPUTD_IMAGE_2D;
  case CL_MEM_OBJECT_IMAGE2D_ARRAY:
    return GPUTD_IMAGE_2D_ARRAY;
  case CL_MEM_OBJECT_IMAGE3D:
    return GPUTD_IMAGE_3D;
  }
  return 0;
}

/* Keeps the sizes that the type has. */
static cl_int read_description(const cl_image_desc *given, Image *image) {
  gputd_image_shape shape = given ? shape_of(given->image_type) : 0;
  if (!shape || given->num_mip_levels || given->num_samples)
    return CL_INVALID_IMAGE_DESCRIPTOR;
  cl_image_desc *kept = &image->description;
  *kept = (cl_image_desc){.image_type = given->image_type};
  size_t *extent = image->extent;
  extent[0] = kept->image_width = given->image_width;
  extent[1] = extent[2] = 1;
  if (shape == GPUTD_IMAGE_2D || shape == GPUTD_IMAGE_2D_ARRAY || shape == GPUTD_IMAGE_3D)
    extent[1] = kept->image_height = given->image_height;
  if (shape == GPUTD_IMAGE_3D)
    extent[2] = kept->image_depth = given->image_depth;
  if (shape == GPUTD_IMAGE_1D_ARRAY || shape == GPUTD_IMAGE_2D_ARRAY)
    extent[shape == GPUTD_IMAGE_1D_ARRAY ? 1 : 2] = kept->image_array_size =
        given->image_array_size;
  cl_mem buffer = given->buffer;
  if (shape == GPUTD_IMAGE_1D_BUFFER ? !icd_is(buffer, KIND_MEMORY) || !is_buffer(buffer)
                                     : !!buffer)
    return CL_INVALID_IMAGE_DESCRIPTOR;
  return extent[0] && extent[1] && extent[2] ? CL_SUCCESS : CL_INVALID_IMAGE_DESCRIPTOR;
}

static cl_int lay_out(const char *order, const char *type, Image *image, gputd_image *layout) {
  uint32_t extent[3];
  for (unsigned i = 0; i < 3; i++) {
    if (image->extent[i] > UINT32_MAX)
      return CL_INVALID_IMAGE_SIZE;
    extent[i] = (uint32_t)image->extent[i];
  }
  gputd_status status =
      gputd_image_make(icd_device.session.st, shape_of(image->description.image_type), extent,
                       order, type, 1, layout, NULL);
  if (status != GPUTD_OK)
    return status == GPUTD_ERROR_UNSUPPORTED ? CL_IMAGE_FORMAT_NOT_SUPPORTED
                                             : CL_INVALID_IMAGE_SIZE;
  image->texel_bytes = gputd_image_level(layout, 0, GPUTD_LEVEL_TEXEL_BYTES);
  image->row_pitch = gputd_image_level(layout, 0, GPUTD_LEVEL_ROW_PITCH);
  image->slice_pitch = gputd_image_level(layout, 0, GPUTD_LEVEL_SLICE_PITCH);
  return CL_SUCCESS;
}

static cl_int plan_upload(const Image *image, const cl_image_desc *given, void *host_ptr,
                          Transfer *upload) {
  *upload = (Transfer){
      .to = {.row_pitch = image->row_pitch, .slice_pitch = image->slice_pitch},
      .from = {.host = host_ptr},
      .extent = {image->extent[0] * image->texel_bytes, image->extent[1], image->extent[2]}};
  size_t row = given->image_row_pitch, slice = given->image_slice_pitch;
  bool is_valid =
      (host_ptr || (!row && !slice)) && row % image->texel_bytes == 0 &&
      icd_set_host_pitches(given->image_type, upload->extent, row, slice, &upload->from);
  return is_valid ? CL_SUCCESS : CL_INVALID_IMAGE_DESCRIPTOR;
}

static cl_int create_storage(cl_context context, cl_mem_flags flags, const cl_image_desc *given,
                             size_t size, void *host_ptr, cl_mem *memory) {
  cl_mem buffer = given->buffer;
  if (!buffer)
    return icd_create_memory(context, given->image_type, flags, size, host_ptr, memory);
  if (buffer->base.context != context || size > buffer->size)
    return CL_INVALID_IMAGE_DESCRIPTOR;
  return icd_create_view(buffer, given->image_type, flags, (cl_buffer_region){0, size}, memory);
}

static cl_int describe(cl_mem memory, const gputd_image *layout) {
  uint32_t words[GPUTD_IMAGE_DWORDS];
  if (gputd_image_write_descriptor(icd_device.session.st, layout, memory->address, words, NULL))
    return CL_OUT_OF_RESOURCES;
  return icd_create_descriptor("an image's descriptor", words, sizeof words,
                               &memory->image.descriptor);
}

static cl_int create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *given, void *host_ptr, cl_mem *result) {
  TRY(icd_check(context, KIND_CONTEXT));
  TRY(icd_check_flags(flags));
  if (!gputd_has_images(icd_device.session.st))
    return CL_INVALID_OPERATION;
  const char *order, *type;
  TRY(icd_name_format(format, &order, &type));
  Image image = {.format = *format};
  TRY(read_description(given, &image));
  TRY(icd_check_host_ptr(flags, host_ptr));
  gputd_image layout;
  TRY(lay_out(order, type, &image, &layout));
  Transfer upload;
  TRY(plan_upload(&image, given, host_ptr, &upload));
  TRY(create_storage(context, flags, given, gputd_image_bytes(&layout), host_ptr, result));
  if (flags & CL_MEM_USE_HOST_PTR)
    image.host = upload.from;
  cl_mem memory = upload.to.memory = *result;
  memory->image = image;
  cl_int error = describe(memory, &layout);
  if (error == CL_SUCCESS && host_ptr)
    error = icd_run_transfer(&upload, 0);
  if (error != CL_SUCCESS)
    icd_release(memory, KIND_MEMORY);
  return error;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *description, void *host_ptr, cl_int *errcode_ret) {
  LOCKED;
  cl_mem image = NULL;
  cl_int error = create_image(context, flags, format, description, host_ptr, &image);
  return outcome(image, error, errcode_ret);
}

/* OpenCL 1.1 has no descriptor to blame. */
static cl_mem create_old_image(cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, cl_image_desc description,
                               void *host_ptr, cl_int *errcode_ret) {
  cl_int error;
  cl_mem image = clCreateImage(context, flags, format, &description, host_ptr, &error);
  return outcome(image, error == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error,
                 errcode_ret);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t row_pitch, void *host_ptr,
                       cl_int *errcode_ret) {
  cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                               .image_width = width,
                               .image_height = height,
                               .image_row_pitch = row_pitch};
  return create_old_image(context, flags, format, description, host_ptr, errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t row_pitch,
                       size_t slice_pitch, void *host_ptr, cl_int *errcode_ret) {
  cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                               .image_width = width,
                               .image_height = height,
                               .image_depth = depth > 1 ? depth : 0, /* It refuses one slice. */
                               .image_row_pitch = row_pitch,
                               .image_slice_pitch = slice_pitch};
  return create_old_image(context, flags, format, description, host_ptr, errcode_ret);
}

cl_int clGetImageInfo(cl_mem memory, cl_image_info name, size_t room, void *value,
                      size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  if (!icd_is(memory, KIND_MEMORY) || is_buffer(memory))
    return CL_INVALID_MEM_OBJECT;
  const Image *image = &memory->image;
  Place own = {.row_pitch = image->row_pitch, .slice_pitch = image->slice_pitch};
  Place seen = image->host.host ? image->host : own;
  switch (name) {
  case CL_IMAGE_FORMAT:
    return icd_answer(query, &image->format, sizeof image->format);
  case CL_IMAGE_ELEMENT_SIZE:
    return ANSWER(query, size_t, image->texel_bytes);
  case CL_IMAGE_ROW_PITCH:
    return ANSWER(query, size_t, seen.row_pitch);
  case CL_IMAGE_SLICE_PITCH:
    return ANSWER(query, size_t, icd_slice_pitch(memory->type, seen));
  case CL_IMAGE_WIDTH:
    return ANSWER(query, size_t, image->description.image_width);
  case CL_IMAGE_HEIGHT:
    return ANSWER(query, size_t, image->description.image_height);
  case CL_IMAGE_DEPTH:
    return ANSWER(query, size_t, image->description.image_depth);
  case CL_IMAGE_ARRAY_SIZE:
    return ANSWER(query, size_t, image->description.image_array_size);
  case CL_IMAGE_BUFFER:
    return ANSWER(query, cl_mem, memory->parent);
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES:
    return ANSWER(query, cl_uint, 0);
  }
  return CL_INVALID_VALUE;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint num_entries, cl_image_format *formats,
                                  cl_uint *num_formats) {
  LOCKED;
  TRY(icd_check(context, KIND_CONTEXT));
  TRY(icd_check_flags(flags));
  if (!shape_of(type) || (formats && !num_entries))
    return CL_INVALID_VALUE;
  cl_uint count = 0;
  for (cl_channel_order order = CL_R; order <= CL_RGBx; order++) {
    for (cl_channel_type channel = CL_SNORM_INT8; channel <= CL_FLOAT; channel++) {
      cl_image_format format = {order, channel};
      const char *order_name, *type_name;
      if (!gputd_has_images(icd_device.session.st) ||
          icd_name_format(&format, &order_name, &type_name) != CL_SUCCESS ||
          !gputd_sim_texel_size(order_name, type_name))
        continue;
      if (formats && count < num_entries)
        formats[count] = format;
      count++;
    }
  }
  if (num_formats)
    *num_formats = count;
  return CL_SUCCESS;
}
