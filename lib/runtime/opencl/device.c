/* The platform and its device. What the tables do not decide is as in AMD's runtime. */
#include "runtime/clang/clang.h"
#include "runtime/opencl/icd.h"
#include "runtime/settings.h"
#include "sim/services/services.h"
#include "target/subtarget.h"

#include <stdio.h>

#define PLATFORM_NAME "gputd"
#define OPENCL_VERSION "OpenCL 1.2 " PLATFORM_NAME " " GPUTD_VERSION

enum { AMD_PCI_VENDOR = 0x1002 };

struct _cl_platform_id icd_platform = {&icd_dispatch};
struct _cl_device_id icd_device = {.dispatch = &icd_dispatch};

/* ---- The platform ---- */

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  if (platforms ? !num_entries : !num_platforms)
    return CL_INVALID_VALUE;
  if (platforms)
    platforms[0] = &icd_platform;
  if (num_platforms)
    *num_platforms = 1;
  return CL_SUCCESS;
}

EXPORTED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room,
                                  void *value, size_t *size_ret) {
  Query query = {room, value, size_ret};
  if (platform && platform != &icd_platform)
    return CL_INVALID_PLATFORM;
  switch (name) {
  case CL_PLATFORM_PROFILE:
    return icd_answer_text(query, "FULL_PROFILE");
  case CL_PLATFORM_VERSION:
    return icd_answer_text(query, OPENCL_VERSION);
  case CL_PLATFORM_NAME:
  case CL_PLATFORM_VENDOR:
    return icd_answer_text(query, PLATFORM_NAME);
  case CL_PLATFORM_EXTENSIONS:
    return icd_answer_text(query, "cl_khr_icd");
  case CL_PLATFORM_ICD_SUFFIX_KHR:
    return icd_answer_text(query, "GPUTD");
  }
  return CL_INVALID_VALUE;
}

/* No compiler stays loaded. */
cl_int clUnloadCompiler(void) {
  return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return platform == &icd_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

/* ---- Finding the device ---- */

static bool open_device(void) {
  const char *compiler = gt_setting(SETTING_COMPILER);
  icd_device.builds_with_llc = compiler && strcmp(compiler, "llc") == 0;
  if (!compiler || icd_device.builds_with_llc || strcmp(compiler, "gputd") == 0)
    return gt_session_open(&icd_device.session, NULL) == GPUTD_OK;
  gt_session_report(&icd_device.session, FINDING_UNSUPPORTED,
                    "there is no GPU: " SETTING_COMPILER " must be gputd or llc, not '%s'",
                    compiler);
  return false;
}

cl_int icd_find_device(cl_device_type type) {
  const cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
  const cl_device_type others =
      CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~(ours | others)))
    return CL_INVALID_DEVICE_TYPE;
  if (!(type & ours))
    return CL_DEVICE_NOT_FOUND;
  if (!icd_device.was_tried)
    icd_device.is_open = open_device();
  icd_device.was_tried = true;
  return icd_device.is_open ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices) {
  LOCKED;
  if (platform && platform != &icd_platform)
    return CL_INVALID_PLATFORM;
  if (devices ? !num_entries : !num_devices)
    return CL_INVALID_VALUE;
  cl_int error = icd_find_device(type);
  if (num_devices)
    *num_devices = error == CL_SUCCESS;
  if (devices && error == CL_SUCCESS)
    devices[0] = &icd_device;
  return error;
}

cl_int icd_check_devices(cl_uint count, const cl_device_id *devices) {
  if (!count != !devices)
    return CL_INVALID_VALUE;
  for (cl_uint i = 0; i < count; i++)
    if (devices[i] != &icd_device)
      return CL_INVALID_DEVICE;
  return CL_SUCCESS;
}

cl_int clRetainDevice(cl_device_id device) {
  return icd_check_devices(1, &device);
}

cl_int clReleaseDevice(cl_device_id device) {
  return icd_check_devices(1, &device);
}

/* The device offers no way to partition it, so any that is asked for is invalid. */
cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties,
                          cl_uint num_entries, cl_device_id *devices, cl_uint *num_devices) {
  (void)properties, (void)num_entries, (void)devices, (void)num_devices;
  TRY(icd_check_devices(1, &device));
  return CL_INVALID_VALUE;
}

/* ---- Its facts ---- */

uint64_t icd_memory_bytes(void) {
  return (uint64_t)icd_device.session.st->memory_mib << 20;
}

const char *icd_extension(size_t index) {
  static const char *const always[] = {"cl_khr_byte_addressable_store",
                                       "cl_khr_fp16",
                                       "cl_khr_fp64",
                                       "cl_khr_global_int32_base_atomics",
                                       "cl_khr_global_int32_extended_atomics",
                                       "cl_khr_int64_base_atomics",
                                       "cl_khr_int64_extended_atomics",
                                       "cl_khr_local_int32_base_atomics",
                                       "cl_khr_local_int32_extended_atomics"};
  if (index == COUNT_OF(always) && gputd_has_images(icd_device.session.st))
    return "cl_khr_3d_image_writes";
  return index < COUNT_OF(always) ? always[index] : NULL;
}

static cl_int answer_extensions(Query query) {
  char names[1024] = "cl_khr_icd";
  for (size_t i = 0; icd_extension(i); i++)
    snprintf(names + strlen(names), sizeof names - strlen(names), " %s", icd_extension(i));
  return icd_answer_text(query, names);
}

static const char *text_fact(cl_device_info name) {
  switch (name) {
  case CL_DEVICE_NAME:
    return icd_device.session.st->target_id;
  case CL_DEVICE_VENDOR:
    return "Advanced Micro Devices, Inc.";
  case CL_DEVICE_PROFILE:
    return "FULL_PROFILE";
  case CL_DEVICE_VERSION:
    return OPENCL_VERSION;
  case CL_DEVICE_OPENCL_C_VERSION:
    return "OpenCL C 1.2 ";
  case CL_DEVICE_BUILT_IN_KERNELS:
    return "";
  case CL_DRIVER_VERSION: /* Programs keep their binaries by it. */
    return icd_device.builds_with_llc ? GPUTD_VERSION " (llc)" : GPUTD_VERSION;
  }
  return NULL;
}

typedef struct NumericFact {
  cl_device_info name;
  size_t bytes;
  uint64_t value;
} NumericFact;

#define FACT(name, type, value) {CL_DEVICE_##name, sizeof(type), value}
#define VECTOR_WIDTH(type, width)                                                                  \
  FACT(PREFERRED_VECTOR_WIDTH_##type, cl_uint, width),                                             \
      FACT(NATIVE_VECTOR_WIDTH_##type, cl_uint, width)

static cl_int answer_among(Query query, cl_device_info name, const NumericFact *facts,
                           size_t count) {
  for (size_t i = 0; i < count; i++)
    if (facts[i].name == name)
      return facts[i].bytes == sizeof(uint32_t) ? ANSWER(query, uint32_t, facts[i].value)
                                                : ANSWER(query, uint64_t, facts[i].value);
  return CL_INVALID_VALUE;
}

/* All are 0 on a chip that has no images. */
static cl_int answer_of_images(Query query, cl_device_info name, const gputd_subtarget *st) {
  NumericFact facts[] = {
      FACT(IMAGE_SUPPORT, cl_bool, true),
      FACT(MAX_READ_IMAGE_ARGS, cl_uint, 128),
      FACT(MAX_WRITE_IMAGE_ARGS, cl_uint, 8),
      FACT(MAX_SAMPLERS, cl_uint, 16),
      FACT(IMAGE2D_MAX_WIDTH, size_t, gputd_image_max_extent(st, GPUTD_IMAGE_2D, 0)),
      FACT(IMAGE2D_MAX_HEIGHT, size_t, gputd_image_max_extent(st, GPUTD_IMAGE_2D, 1)),
      FACT(IMAGE3D_MAX_WIDTH, size_t, gputd_image_max_extent(st, GPUTD_IMAGE_3D, 0)),
      FACT(IMAGE3D_MAX_HEIGHT, size_t, gputd_image_max_extent(st, GPUTD_IMAGE_3D, 1)),
      FACT(IMAGE3D_MAX_DEPTH, size_t, gputd_image_max_extent(st, GPUTD_IMAGE_3D, 2)),
      FACT(IMAGE_MAX_BUFFER_SIZE, size_t, gputd_image_max_extent(st, GPUTD_IMAGE_1D_BUFFER, 0)),
      FACT(IMAGE_MAX_ARRAY_SIZE, size_t, gputd_image_max_extent(st, GPUTD_IMAGE_2D_ARRAY, 2))};
  for (size_t i = 0; !gputd_has_images(st) && i < COUNT_OF(facts); i++)
    facts[i].value = 0;
  return answer_among(query, name, facts, COUNT_OF(facts));
}

static cl_int answer_number(Query query, cl_device_info name, const gputd_subtarget *st) {
  const cl_device_fp_config ieee =
      CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  const NumericFact facts[] = {
      FACT(TYPE, cl_device_type, CL_DEVICE_TYPE_GPU),
      FACT(VENDOR_ID, cl_uint, AMD_PCI_VENDOR),
      FACT(MAX_COMPUTE_UNITS, cl_uint, MAX(st->units / st->cus_per_unit, 1)),
      FACT(MAX_CLOCK_FREQUENCY, cl_uint, st->clock_mhz),
      FACT(MAX_WORK_ITEM_DIMENSIONS, cl_uint, 3),
      FACT(MAX_WORK_GROUP_SIZE, size_t, MIN(USUAL_MAX_WORKGROUP, st->max_workgroup_size)),
      VECTOR_WIDTH(CHAR, 4),
      VECTOR_WIDTH(SHORT, 2),
      VECTOR_WIDTH(INT, 1),
      VECTOR_WIDTH(LONG, 1),
      VECTOR_WIDTH(HALF, 1),
      VECTOR_WIDTH(FLOAT, 1),
      VECTOR_WIDTH(DOUBLE, 1),
      FACT(HALF_FP_CONFIG, cl_device_fp_config, ieee | (st->fp16_denormals ? CL_FP_DENORM : 0)),
      FACT(SINGLE_FP_CONFIG, cl_device_fp_config,
           ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT |
               (gt_flushes_by_default(st) ? 0 : CL_FP_DENORM)),
      FACT(DOUBLE_FP_CONFIG, cl_device_fp_config, ieee | CL_FP_DENORM),
      FACT(ADDRESS_BITS, cl_uint, 64),
      FACT(ENDIAN_LITTLE, cl_bool, true),
      FACT(GLOBAL_MEM_SIZE, cl_ulong, icd_memory_bytes()),
      FACT(MAX_MEM_ALLOC_SIZE, cl_ulong, icd_memory_bytes()),
      FACT(MAX_CONSTANT_BUFFER_SIZE, cl_ulong, icd_memory_bytes()),
      FACT(MAX_CONSTANT_ARGS, cl_uint, 8),
      FACT(MAX_PARAMETER_SIZE, size_t, 1024),
      FACT(MEM_BASE_ADDR_ALIGN, cl_uint, 8 * BASE_ALIGNMENT),
      FACT(MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, sizeof(cl_long16)),
      FACT(GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type, CL_READ_WRITE_CACHE),
      FACT(GLOBAL_MEM_CACHELINE_SIZE, cl_uint, st->l1_line_bytes),
      FACT(GLOBAL_MEM_CACHE_SIZE, cl_ulong, st->l1_bytes),
      FACT(LOCAL_MEM_TYPE, cl_device_local_mem_type, CL_LOCAL),
      FACT(LOCAL_MEM_SIZE, cl_ulong, st->max_lds_per_workgroup),
      FACT(ERROR_CORRECTION_SUPPORT, cl_bool, st->id.sramecc == SETTING_ON),
      FACT(HOST_UNIFIED_MEMORY, cl_bool, false),
      FACT(PROFILING_TIMER_RESOLUTION, size_t, 1),
      FACT(AVAILABLE, cl_bool, true),
      FACT(COMPILER_AVAILABLE, cl_bool, true),
      FACT(LINKER_AVAILABLE, cl_bool, true),
      FACT(EXECUTION_CAPABILITIES, cl_device_exec_capabilities, CL_EXEC_KERNEL),
      FACT(QUEUE_PROPERTIES, cl_command_queue_properties, QUEUE_PROPERTIES),
      FACT(PRINTF_BUFFER_SIZE, size_t, PRINTF_BUFFER_BYTES),
      FACT(PREFERRED_INTEROP_USER_SYNC, cl_bool, true),
      FACT(PARENT_DEVICE, cl_device_id, 0),
      FACT(PARTITION_MAX_SUB_DEVICES, cl_uint, 0),
      FACT(PARTITION_PROPERTIES, cl_device_partition_property, 0),
      FACT(PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain, 0),
      FACT(PARTITION_TYPE, cl_device_partition_property, 0),
      FACT(REFERENCE_COUNT, cl_uint, 1)};
  return answer_among(query, name, facts, COUNT_OF(facts));
}

/* It needs no lock, as an open device's description never changes. */
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *size_ret) {
  Query query = {room, value, size_ret};
  TRY(icd_check_devices(1, &device));
  const gputd_subtarget *st = device->session.st;
  size_t most = st->max_workgroup_size;
  if (text_fact(name))
    return icd_answer_text(query, text_fact(name));
  switch (name) {
  case CL_DEVICE_PLATFORM:
    return ANSWER(query, cl_platform_id, &icd_platform);
  case CL_DEVICE_EXTENSIONS:
    return answer_extensions(query);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return icd_answer(query, (size_t[]){most, most, most}, sizeof(size_t[3]));
  }
  return answer_number(query, name, st) == CL_SUCCESS ? CL_SUCCESS
                                                      : answer_of_images(query, name, st);
}
