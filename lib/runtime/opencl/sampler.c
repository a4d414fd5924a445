/* Samplers. */
#include "runtime/opencl/memory.h"

static void destroy_sampler(void *object) {
  gputd_sim_free(icd_device.session.device, ((cl_sampler)object)->descriptor);
}

static cl_int describe(cl_bool is_normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                       Descriptor **descriptor) {
  static const gputd_addressing modes[] = {GPUTD_ADDRESS_NONE, GPUTD_ADDRESS_CLAMP_TO_EDGE,
                                           GPUTD_ADDRESS_CLAMP, GPUTD_ADDRESS_REPEAT,
                                           GPUTD_ADDRESS_MIRRORED_REPEAT};
  gputd_sampler sampler;
  if (is_normalized > CL_TRUE || addressing - CL_ADDRESS_NONE >= COUNT_OF(modes) ||
      (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR) ||
      gputd_sampler_make(is_normalized, modes[addressing - CL_ADDRESS_NONE],
                         filter == CL_FILTER_LINEAR, &sampler, NULL) != GPUTD_OK)
    return CL_INVALID_VALUE;
  uint32_t words[GPUTD_SAMPLER_DWORDS];
  gputd_sampler_write_descriptor(icd_device.session.st, &sampler, words);
  return icd_create_descriptor("a sampler", words, sizeof words, descriptor);
}

cl_sampler clCreateSampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *errcode_ret) {
  LOCKED;
  if (!icd_is(context, KIND_CONTEXT))
    return outcome(NULL, CL_INVALID_CONTEXT, errcode_ret);
  if (!gputd_has_images(icd_device.session.st))
    return outcome(NULL, CL_INVALID_OPERATION, errcode_ret);
  cl_sampler sampler = icd_create(KIND_SAMPLER, sizeof *sampler, context, destroy_sampler);
  if (!sampler)
    return outcome(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
  sampler->is_normalized = is_normalized;
  sampler->addressing = addressing;
  sampler->filter = filter;
  cl_int error = describe(is_normalized, addressing, filter, &sampler->descriptor);
  if (error != CL_SUCCESS)
    icd_release(sampler, KIND_SAMPLER);
  return outcome(sampler, error, errcode_ret);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void *value,
                        size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(sampler, KIND_SAMPLER));
  switch (name) {
  case CL_SAMPLER_REFERENCE_COUNT:
    return ANSWER(query, cl_uint, sampler->base.references);
  case CL_SAMPLER_CONTEXT:
    return ANSWER(query, cl_context, sampler->base.context);
  case CL_SAMPLER_NORMALIZED_COORDS:
    return ANSWER(query, cl_bool, sampler->is_normalized);
  case CL_SAMPLER_ADDRESSING_MODE:
    return ANSWER(query, cl_addressing_mode, sampler->addressing);
  case CL_SAMPLER_FILTER_MODE:
    return ANSWER(query, cl_filter_mode, sampler->filter);
  }
  return CL_INVALID_VALUE;
}
