/* Buffers, images and samplers, and how their bytes move. */
#ifndef GPUTD_RUNTIME_OPENCL_MEMORY_H
#define GPUTD_RUNTIME_OPENCL_MEMORY_H

#include "runtime/opencl/icd.h"

/* A box of bytes, whose axes are bytes, rows and slices. */
typedef struct Place {
  cl_mem memory; /* NULL on the host. */
  char *host;
  size_t offset, row_pitch, slice_pitch;
} Place;

typedef struct Transfer {
  Place to, from;
  size_t extent[3];
} Transfer;

typedef struct Mapping {
  struct Mapping *next;
  void *pointer;
  Transfer back; /* What unmapping must copy. Most have nothing, and no `to.memory`. */
} Mapping;

/* Words in device memory, whose address is a kernel's argument. */
typedef gputd_sim_allocation Descriptor;

typedef struct Image {
  cl_image_format format;
  cl_image_desc description; /* With 0 for what its type lacks. */
  size_t texel_bytes;
  size_t extent[3]; /* Along each coordinate, so the layers of a 1D array are its rows. */
  size_t row_pitch, slice_pitch;
  Place host; /* With CL_MEM_USE_HOST_PTR. */
  Descriptor *descriptor;
} Image;

struct _cl_mem {
  Object base;
  cl_mem_object_type type;
  cl_mem_flags flags;
  size_t size;
  void *host_ptr;
  cl_mem parent; /* The buffer whose bytes it shares, from `offset` on. */
  size_t offset;
  gputd_sim_allocation *allocation; /* NULL if it has a parent. */
  uint64_t address;
  Mapping *mappings;
  Callback *destructors;
  Image image;
};

struct _cl_sampler {
  Object base;
  cl_bool is_normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
  Descriptor *descriptor;
};

#define ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)

static inline bool is_buffer(cl_mem memory) {
  return memory->type == CL_MEM_OBJECT_BUFFER;
}

/* ---- memory.c ---- */

cl_int icd_check_flags(cl_mem_flags flags);
cl_int icd_check_host_ptr(cl_mem_flags flags, const void *host_ptr);
/* With memory of its own. A buffer with CL_MEM_USE_HOST_PTR is the host's bytes themselves. */
cl_int icd_create_memory(cl_context context, cl_mem_object_type type, cl_mem_flags flags,
                         size_t size, void *host_ptr, cl_mem *result);
cl_int icd_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags,
                       cl_buffer_region region, cl_mem *result);
/* With `writes`, they count as written from now on. */
char *icd_bytes(cl_mem memory, size_t offset, size_t size, bool writes);
cl_int icd_create_descriptor(const char *name, const uint32_t *words, size_t size,
                             Descriptor **descriptor);

typedef enum { ANY_MEMORY, ONLY_BUFFER, ONLY_IMAGE } MemoryClass;
/* That the queue is valid, and that a command of it may use the object. */
cl_int icd_check_operand(cl_command_queue queue, cl_mem memory, MemoryClass wanted);
/* `access` is CL_MAP_READ, or the flags for writing, or both. */
cl_int icd_check_host_access(cl_mem memory, cl_map_flags access);

/* ---- transfer.c ---- */

cl_int icd_check_range(cl_mem buffer, size_t offset, size_t size);
/* Work.run for a Transfer. */
cl_int icd_run_transfer(const void *transfer, unsigned track);
/* Checks the host's access, and that the two places do not overlap. */
cl_int icd_enqueue_transfer(Request request, Transfer transfer);

enum { MAX_PATTERN_BYTES = sizeof(cl_long16) };

typedef struct Fill {
  Place to;
  size_t extent[3];
  size_t pattern_bytes;
  char pattern[MAX_PATTERN_BYTES];
} Fill;

cl_int icd_enqueue_fill(Request request, const Fill *fill);

/* ---- Images ---- */

/* image_format.c. The simulator's names for a format. */
cl_int icd_name_format(const cl_image_format *format, const char **order, const char **type);
/* The texel that a colour of four floats or integers gives. */
void icd_pack_color(cl_mem image, const void *color, char *texel);

/* image_transfer.c */
/* Where a region of texels lies in the image, and its extent in bytes, rows and slices. */
cl_int icd_image_place(cl_mem memory, const size_t *origin, const size_t *region, Place *place,
                       size_t extent[3]);
/* Fills in the pitches of the host's copy of such an extent, from the user's, which may be 0. */
bool icd_set_host_pitches(cl_mem_object_type type, const size_t extent[3], size_t row_pitch,
                          size_t slice_pitch, Place *place);
/* The slice pitch that the API gives for a place. */
size_t icd_slice_pitch(cl_mem_object_type type, Place place);

#endif
