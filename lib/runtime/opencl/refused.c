/* The entries of later versions and of extensions. The loader calls them without asking whether the
 * driver has them, so each must be there to say that it is not. */
#include "runtime/opencl/icd.h"

#define UNUSED __attribute__((unused))

static cl_int refuse(const char *function) {
  LOCKED;
  gt_session_report(&icd_device.session, FINDING_UNSUPPORTED,
                    "%s is not part of OpenCL 1.2, which is what gputd provides", function);
  return CL_INVALID_OPERATION;
}

/* That many parameters, of these types. */
#define P1(type) type p1 UNUSED
#define P2(type, ...) type p2 UNUSED, P1(__VA_ARGS__)
#define P3(type, ...) type p3 UNUSED, P2(__VA_ARGS__)
#define P4(type, ...) type p4 UNUSED, P3(__VA_ARGS__)
#define P5(type, ...) type p5 UNUSED, P4(__VA_ARGS__)
#define P6(type, ...) type p6 UNUSED, P5(__VA_ARGS__)
#define P7(type, ...) type p7 UNUSED, P6(__VA_ARGS__)
#define P8(type, ...) type p8 UNUSED, P7(__VA_ARGS__)

#define REFUSE(name, parameters)                                                                   \
  cl_int name(parameters) {                                                                        \
    return refuse(#name);                                                                          \
  }
#define REFUSE_TO_MAKE(type, name, parameters)                                                     \
  type name(parameters, cl_int *errcode_ret) {                                                     \
    return outcome(NULL, refuse(#name), errcode_ret);                                              \
  }

typedef void(CL_CALLBACK *FreeCallback)(cl_command_queue, cl_uint, void **, void *);
typedef void(CL_CALLBACK *ProgramCallback)(cl_program, void *);
typedef void(CL_CALLBACK *ContextCallback)(cl_context, void *);

REFUSE_TO_MAKE(cl_mem, clCreateFromGLBuffer, P3(cl_context, cl_mem_flags, cl_GLuint))
REFUSE_TO_MAKE(cl_mem, clCreateFromGLTexture2D,
               P5(cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint))
REFUSE_TO_MAKE(cl_mem, clCreateFromGLTexture3D,
               P5(cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint))
REFUSE_TO_MAKE(cl_mem, clCreateFromGLRenderbuffer, P3(cl_context, cl_mem_flags, cl_GLuint))
REFUSE(clGetGLObjectInfo, P3(cl_mem, cl_gl_object_type *, cl_GLuint *))
REFUSE(clGetGLTextureInfo, P5(cl_mem, cl_gl_texture_info, size_t, void *, size_t *))
REFUSE(clEnqueueAcquireGLObjects,
       P6(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *))
REFUSE(clEnqueueReleaseGLObjects,
       P6(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *))
REFUSE(clGetGLContextInfoKHR,
       P5(const cl_context_properties *, cl_gl_context_info, size_t, void *, size_t *))
REFUSE(clCreateSubDevicesEXT, P5(cl_device_id, const cl_device_partition_property_ext *, cl_uint,
                                 cl_device_id *, cl_uint *))
REFUSE(clRetainDeviceEXT, P1(cl_device_id))
REFUSE(clReleaseDeviceEXT, P1(cl_device_id))
REFUSE_TO_MAKE(cl_event, clCreateEventFromGLsyncKHR, P2(cl_context, cl_GLsync))
REFUSE_TO_MAKE(cl_mem, clCreateFromGLTexture,
               P5(cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint))
REFUSE_TO_MAKE(cl_mem, clCreateFromEGLImageKHR,
               P5(cl_context, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags,
                  const cl_egl_image_properties_khr *))
REFUSE(clEnqueueAcquireEGLObjectsKHR,
       P6(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *))
REFUSE(clEnqueueReleaseEGLObjectsKHR,
       P6(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *))
REFUSE_TO_MAKE(cl_event, clCreateEventFromEGLSyncKHR, P3(cl_context, CLeglSyncKHR, CLeglDisplayKHR))
REFUSE_TO_MAKE(cl_command_queue, clCreateCommandQueueWithProperties,
               P3(cl_context, cl_device_id, const cl_queue_properties *))
REFUSE_TO_MAKE(cl_mem, clCreatePipe,
               P5(cl_context, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties *))
REFUSE(clGetPipeInfo, P5(cl_mem, cl_pipe_info, size_t, void *, size_t *))
REFUSE(clEnqueueSVMFree, P8(cl_command_queue, cl_uint, void **, FreeCallback, void *, cl_uint,
                            const cl_event *, cl_event *))
REFUSE(clEnqueueSVMMemcpy, P8(cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint,
                              const cl_event *, cl_event *))
REFUSE(clEnqueueSVMMemFill, P8(cl_command_queue, void *, const void *, size_t, size_t, cl_uint,
                               const cl_event *, cl_event *))
REFUSE(clEnqueueSVMMap, P8(cl_command_queue, cl_bool, cl_map_flags, void *, size_t, cl_uint,
                           const cl_event *, cl_event *))
REFUSE(clEnqueueSVMUnmap, P5(cl_command_queue, void *, cl_uint, const cl_event *, cl_event *))
REFUSE_TO_MAKE(cl_sampler, clCreateSamplerWithProperties,
               P2(cl_context, const cl_sampler_properties *))
REFUSE(clSetKernelArgSVMPointer, P3(cl_kernel, cl_uint, const void *))
REFUSE(clSetKernelExecInfo, P4(cl_kernel, cl_kernel_exec_info, size_t, const void *))
REFUSE(clGetKernelSubGroupInfoKHR, P8(cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t,
                                      const void *, size_t, void *, size_t *))
REFUSE_TO_MAKE(cl_kernel, clCloneKernel, P1(cl_kernel))
REFUSE_TO_MAKE(cl_program, clCreateProgramWithIL, P3(cl_context, const void *, size_t))
REFUSE(clEnqueueSVMMigrateMem, P8(cl_command_queue, cl_uint, const void **, const size_t *,
                                  cl_mem_migration_flags, cl_uint, const cl_event *, cl_event *))
REFUSE(clGetDeviceAndHostTimer, P3(cl_device_id, cl_ulong *, cl_ulong *))
REFUSE(clGetHostTimer, P2(cl_device_id, cl_ulong *))
REFUSE(clGetKernelSubGroupInfo, P8(cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t,
                                   const void *, size_t, void *, size_t *))
REFUSE(clSetDefaultDeviceCommandQueue, P3(cl_context, cl_device_id, cl_command_queue))
REFUSE(clSetProgramReleaseCallback, P3(cl_program, ProgramCallback, void *))
REFUSE(clSetProgramSpecializationConstant, P4(cl_program, cl_uint, size_t, const void *))
REFUSE_TO_MAKE(cl_mem, clCreateBufferWithProperties,
               P5(cl_context, const cl_mem_properties *, cl_mem_flags, size_t, void *))
REFUSE_TO_MAKE(cl_mem, clCreateImageWithProperties,
               P6(cl_context, const cl_mem_properties *, cl_mem_flags, const cl_image_format *,
                  const cl_image_desc *, void *))
REFUSE(clSetContextDestructorCallback, P3(cl_context, ContextCallback, void *))

void *clSVMAlloc(P4(cl_context, cl_svm_mem_flags, size_t, cl_uint)) {
  refuse(__func__);
  return NULL;
}

void clSVMFree(P2(cl_context, void *)) {
  refuse(__func__);
}
