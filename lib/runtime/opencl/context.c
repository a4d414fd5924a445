/* Contexts. They all share the one device, and keep only their objects apart. */
#include "runtime/opencl/icd.h"

typedef void CL_CALLBACK Notify(const char *, const void *, size_t, void *);

struct _cl_context {
  Object base;
  cl_context_properties properties[5]; /* Each of the two at most once, and the end. */
  size_t num_properties;
  Notify *notify;
  void *user_data;
};

static cl_int check_property(cl_context_properties name, cl_context_properties value) {
  if (name == CL_CONTEXT_PLATFORM)
    return value == (cl_context_properties)&icd_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
  bool is_flag = value == CL_TRUE || value == CL_FALSE;
  return name == CL_CONTEXT_INTEROP_USER_SYNC && is_flag ? CL_SUCCESS : CL_INVALID_PROPERTY;
}

/* The count includes the closing 0. */
static cl_int count_properties(const cl_context_properties *properties, size_t *count) {
  size_t end = 0;
  for (; properties && properties[end]; end += 2) {
    for (size_t earlier = 0; earlier < end; earlier += 2)
      if (properties[earlier] == properties[end])
        return CL_INVALID_PROPERTY;
    TRY(check_property(properties[end], properties[end + 1]));
  }
  *count = properties ? end + 1 : 0;
  return CL_SUCCESS;
}

static cl_int create_context(const cl_context_properties *properties, cl_int device_error,
                             Notify *notify, void *user_data, cl_context *result) {
  size_t count;
  TRY(count_properties(properties, &count));
  if (user_data && !notify)
    return CL_INVALID_VALUE;
  TRY(device_error);
  cl_context context = *result = icd_create(KIND_CONTEXT, sizeof *context, NULL, NULL);
  if (!context)
    return CL_OUT_OF_HOST_MEMORY;
  for (size_t i = 0; i < count; i++)
    context->properties[i] = properties[i];
  context->num_properties = count;
  context->notify = notify;
  context->user_data = user_data;
  return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, Notify *notify, void *user_data,
                           cl_int *errcode_ret) {
  LOCKED;
  cl_context context = NULL;
  cl_int error = num_devices ? icd_check_devices(num_devices, devices) : CL_INVALID_VALUE;
  error = create_context(properties, error, notify, user_data, &context);
  return outcome(context, error, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   Notify *notify, void *user_data, cl_int *errcode_ret) {
  LOCKED;
  cl_context context = NULL;
  cl_int error = create_context(properties, icd_find_device(type), notify, user_data, &context);
  return outcome(context, error, errcode_ret);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void *value,
                        size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(context, KIND_CONTEXT));
  switch (name) {
  case CL_CONTEXT_REFERENCE_COUNT:
    return ANSWER(query, cl_uint, context->base.references);
  case CL_CONTEXT_NUM_DEVICES:
    return ANSWER(query, cl_uint, 1);
  case CL_CONTEXT_DEVICES:
    return ANSWER(query, cl_device_id, &icd_device);
  case CL_CONTEXT_PROPERTIES:
    return icd_answer(query, context->properties,
                      context->num_properties * sizeof *context->properties);
  }
  return CL_INVALID_VALUE;
}

static void call_notify(const Callback *callback) {
  callback->of_context(callback->subject, NULL, 0, callback->user_data);
}

void icd_notify(cl_context context, const char *message) {
  Callback *added = NULL;
  Callback callback = {.call = call_notify,
                       .of_context = context->notify,
                       .subject = (void *)message,
                       .user_data = context->user_data};
  if (context->notify && icd_add_callback(&added, callback) == CL_SUCCESS)
    icd_make_due(added);
}
