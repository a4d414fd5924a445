/* Buffers, and the commands that move their bytes.
 *
 * RUN: gputd exec -- opencl-memory
 * END. */
#include "Inputs/host.h"

enum { SIZE = 512 };

static unsigned char counting[SIZE];

static void check_bytes(cl_mem buffer, size_t offset, size_t size, const void *expected) {
  unsigned char bytes[SIZE];
  OK(clEnqueueReadBuffer(queue, buffer, true, offset, size, bytes, ALONE));
  CHECK(memcmp(bytes, expected, size) == 0);
}

static void test_rectangles(void) {
  cl_mem buffer = new_buffer(SIZE, counting);
  unsigned char box[12] = {0};
  OK(clEnqueueReadBufferRect(queue, buffer, true, XYZ(1, 2, 1), XYZ(1), XYZ(2, 2, 2), 8, 64, 3, 6,
                             box, ALONE));
  CHECK(memcmp(box, (unsigned char[]){0, 81, 82, 0, 89, 90, 0, 145, 146, 0, 153, 154}, 12) == 0);
  OK(clEnqueueWriteBufferRect(queue, buffer, true, XYZ(0), XYZ(1), XYZ(1, 2, 1), 2, 0, 3, 0, box,
                              ALONE));
  check_bytes(buffer, 0, 4, (unsigned char[]){81, 1, 89, 3});

  /* Rows that only interleave do not overlap. */
  OK(clEnqueueCopyBufferRect(queue, buffer, buffer, XYZ(8), XYZ(10), XYZ(2, 2, 1), 4, 0, 4, 0,
                             ALONE));
  check_bytes(buffer, 8, 8, (unsigned char[]){8, 9, 8, 9, 12, 13, 12, 13});
  CHECK_EQUAL(clEnqueueCopyBufferRect(queue, buffer, buffer, XYZ(8), XYZ(13), XYZ(2, 2, 1), 4, 0, 4,
                                      0, ALONE),
              CL_MEM_COPY_OVERLAP);
  CHECK_EQUAL(clEnqueueReadBufferRect(queue, buffer, true, XYZ(0, SIZE_MAX / 2 + 1), XYZ(0),
                                      XYZ(2, 1, 1), 2, 0, 0, 0, box, ALONE),
              CL_INVALID_VALUE);
  OK(clEnqueueFillBuffer(queue, buffer, "ab", 2, 20, 6, ALONE));
  check_bytes(buffer, 19, 8, "\23ababab\32");
  CHECK_EQUAL(clEnqueueFillBuffer(queue, buffer, "ab", 2, 1, 6, ALONE), CL_INVALID_VALUE);
}

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
  return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
                           &(cl_buffer_region){origin, size}, &error);
}

static char endings[3];

static void CL_CALLBACK note_ending(cl_mem buffer, void *letter) {
  (void)buffer;
  endings[strlen(endings)] = *(const char *)letter;
}

static void test_sub_buffers(void) {
  cl_mem parent =
      clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, SIZE, counting, &error);
  CHECK_REFUSED(sub_buffer(parent, 0, 4, 4), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  CHECK_REFUSED(sub_buffer(parent, 0, 128, SIZE), CL_INVALID_VALUE);
  CHECK_REFUSED(sub_buffer(parent, CL_MEM_READ_WRITE, 0, 4), CL_INVALID_VALUE);
  cl_mem part = sub_buffer(parent, CL_MEM_HOST_READ_ONLY, 128, 16);
  CHECK_REFUSED(sub_buffer(part, 0, 0, 4), CL_INVALID_MEM_OBJECT);
  CHECK_EQUAL(clEnqueueWriteBuffer(queue, part, true, 0, 1, "", ALONE), CL_INVALID_OPERATION);
  CHECK_EQUAL(clEnqueueCopyBuffer(queue, parent, part, 120, 0, 9, ALONE), CL_MEM_COPY_OVERLAP);

  OK(clSetMemObjectDestructorCallback(parent, note_ending, "a"));
  OK(clSetMemObjectDestructorCallback(parent, note_ending, "b"));
  OK(clReleaseMemObject(parent));
  check_bytes(part, 0, 16, counting + 128);
  CHECK_STRING(endings, "");
  OK(clReleaseMemObject(part));
  CHECK_STRING(endings, "ba");
  CHECK_EQUAL(clReleaseMemObject(part), CL_INVALID_MEM_OBJECT);
}

static cl_int *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
  return clEnqueueMapBuffer(queue, buffer, true, flags, offset, size, ALONE, &error);
}

/* What the host writes through a mapping counts as written, so the kernel draws no finding. */
static void test_mappings(void) {
  cl_int host[64] = {0};
  cl_mem in = new_buffer(8, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, &error);
  cl_int *mapped = map(in, CL_MAP_WRITE_INVALIDATE_REGION, 4, 4);
  *mapped = 21;
  CHECK_EQUAL(clEnqueueUnmapMemObject(queue, in, mapped + 1, ALONE), CL_INVALID_VALUE);
  OK(clEnqueueUnmapMemObject(queue, in, mapped, ALONE));
  CHECK_EQUAL(clEnqueueUnmapMemObject(queue, in, mapped, ALONE), CL_INVALID_VALUE);
  CHECK_REFUSED(map(in, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4), CL_INVALID_VALUE);

  cl_program program =
      built("kernel void k(global int *o, constant int *i) { *o = 2 * i[1]; }", "");
  cl_kernel kernel = new_kernel(program, "k", sub_buffer(out, 0, 128, 4));
  set_object(kernel, 1, in);
  OK(clEnqueueMigrateMemObjects(queue, 1, &in, 0, ALONE));
  OK(clEnqueueTask(queue, kernel, ALONE));
  CHECK(map(out, CL_MAP_READ, 128, 4) == &host[32]);
  CHECK_EQUAL(host[32], 42);
}

/* Only what is touched takes the host's memory. */
static void test_whole_card(void) {
  cl_ulong size;
  OK(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof size, &size, NULL));
  for (unsigned round = 0; round < 2; round++) {
    cl_mem most = new_buffer(size / 4 * 3, NULL);
    CHECK_REFUSED(clCreateBuffer(context, 0, size / 2, NULL, &error),
                  CL_MEM_OBJECT_ALLOCATION_FAILURE);
    OK(clReleaseMemObject(most));
  }
}

int main(void) {
  for (size_t i = 0; i < SIZE; i++)
    counting[i] = (unsigned char)i;
  open_device();
  test_rectangles();
  test_sub_buffers();
  test_mappings();
  test_whole_card();
  return 0;
}
