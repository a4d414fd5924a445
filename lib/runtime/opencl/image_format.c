/* The formats of images. Source: tables 5.6 and 5.7 of the specification, and its section 8.3. */
#include "runtime/opencl/memory.h"

#include <CL/cl_half.h>
#include <math.h>

/* The orders that a type goes with. */
enum { WITH_PLAIN = 1, WITH_GRAY = 2, WITH_BYTES = 4, WITH_PACKED = 8 };

typedef struct Order {
  const char *name;
  const char *channels; /* In the order of memory. */
  unsigned group;
} Order;

#define ORDER(name) [CL_##name - CL_R]
static const Order orders[] = {ORDER(R) = {"r", "r", WITH_PLAIN},
                               ORDER(A) = {"a", "a", WITH_PLAIN},
                               ORDER(RG) = {"rg", "rg", WITH_PLAIN},
                               ORDER(RA) = {"ra", "ra", WITH_PLAIN},
                               ORDER(RGB) = {"rgb", "rgb", WITH_PACKED},
                               ORDER(RGBA) = {"rgba", "rgba", WITH_PLAIN},
                               ORDER(BGRA) = {"bgra", "bgra", WITH_BYTES},
                               ORDER(ARGB) = {"argb", "argb", WITH_BYTES},
                               ORDER(INTENSITY) = {"intensity", "r", WITH_GRAY},
                               ORDER(LUMINANCE) = {"luminance", "r", WITH_GRAY},
                               ORDER(Rx) = {"rx", "r", WITH_PLAIN},
                               ORDER(RGx) = {"rgx", "rg", WITH_PLAIN},
                               ORDER(RGBx) = {"rgbx", "rgb", WITH_PACKED}};

typedef enum { SNORM, UNORM, SIGNED, UNSIGNED, REAL } Number;

typedef struct ChannelType {
  const char *name;
  Number number;
  unsigned bits; /* 0 if it is packed. The simulator has none such. */
  unsigned groups;
} ChannelType;

#define TYPE(name) [CL_##name - CL_SNORM_INT8]
static const ChannelType types[] = {
    TYPE(SNORM_INT8) = {"snorm_int8", SNORM, 8, WITH_PLAIN | WITH_GRAY | WITH_BYTES},
    TYPE(SNORM_INT16) = {"snorm_int16", SNORM, 16, WITH_PLAIN | WITH_GRAY},
    TYPE(UNORM_INT8) = {"unorm_int8", UNORM, 8, WITH_PLAIN | WITH_GRAY | WITH_BYTES},
    TYPE(UNORM_INT16) = {"unorm_int16", UNORM, 16, WITH_PLAIN | WITH_GRAY},
    TYPE(UNORM_SHORT_565) = {"unorm_short_565", UNORM, 0, WITH_PACKED},
    TYPE(UNORM_SHORT_555) = {"unorm_short_555", UNORM, 0, WITH_PACKED},
    TYPE(UNORM_INT_101010) = {"unorm_int_101010", UNORM, 0, WITH_PACKED},
    TYPE(SIGNED_INT8) = {"signed_int8", SIGNED, 8, WITH_PLAIN | WITH_BYTES},
    TYPE(SIGNED_INT16) = {"signed_int16", SIGNED, 16, WITH_PLAIN},
    TYPE(SIGNED_INT32) = {"signed_int32", SIGNED, 32, WITH_PLAIN},
    TYPE(UNSIGNED_INT8) = {"unsigned_int8", UNSIGNED, 8, WITH_PLAIN | WITH_BYTES},
    TYPE(UNSIGNED_INT16) = {"unsigned_int16", UNSIGNED, 16, WITH_PLAIN},
    TYPE(UNSIGNED_INT32) = {"unsigned_int32", UNSIGNED, 32, WITH_PLAIN},
    TYPE(HALF_FLOAT) = {"half_float", REAL, 16, WITH_PLAIN | WITH_GRAY},
    TYPE(FLOAT) = {"float", REAL, 32, WITH_PLAIN | WITH_GRAY}};

cl_int icd_name_format(const cl_image_format *format, const char **order, const char **type) {
  if (!format)
    return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
  size_t i = format->image_channel_order - CL_R;
  size_t j = format->image_channel_data_type - CL_SNORM_INT8;
  if (i >= COUNT_OF(orders) || j >= COUNT_OF(types) || !(orders[i].group & types[j].groups))
    return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
  *order = orders[i].name;
  *type = types[j].name;
  return CL_SUCCESS;
}

static int64_t saturate(double value, double least, double most) {
  return isnan(value) ? 0 : (int64_t)nearbyint(fmin(fmax(value, least), most));
}

static uint32_t convert_channel(ChannelType type, uint32_t given) {
  float real;
  memcpy(&real, &given, sizeof real);
  double most = (double)low_mask(type.bits - (type.number == SNORM || type.number == SIGNED));
  switch (type.number) {
  case SNORM:
    return (uint32_t)saturate(real * (float)most, -most - 1, most);
  case UNORM:
    return (uint32_t)saturate(real * (float)most, 0, most);
  case SIGNED:
    return (uint32_t)saturate((int32_t)given, -most - 1, most);
  case UNSIGNED:
    return (uint32_t)saturate(given, 0, most);
  case REAL:
    break;
  }
  return type.bits == 16 ? cl_half_from_float(real, CL_HALF_RTE) : given;
}

void icd_pack_color(cl_mem image, const void *color, char *texel) {
  static const char given_order[] = "rgba";
  cl_image_format format = image->image.format;
  ChannelType type = types[format.image_channel_data_type - CL_SNORM_INT8];
  uint32_t given[4];
  memcpy(given, color, sizeof given);
  for (const char *c = orders[format.image_channel_order - CL_R].channels; *c; c++) {
    uint32_t value = convert_channel(type, given[strchr(given_order, *c) - given_order]);
    for (unsigned shift = 0; shift < type.bits; shift += 8)
      *texel++ = (char)(value >> shift);
  }
}
