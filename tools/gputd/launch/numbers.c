#include "numbers.h"

#include "sim/arithmetic.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const NumberType number_types[] = {{"u8", 1},  {"u16", 2}, {"u32", 4}, {"u64", 8},
                                          {"i8", 1},  {"i16", 2}, {"i32", 4}, {"i64", 8},
                                          {"f16", 2}, {"f32", 4}, {"f64", 8}};

const NumberType *run_number_type(const char *name) {
  for (size_t i = 0; i < COUNT_OF(number_types); i++)
    if (strcmp(name, number_types[i].name) == 0)
      return &number_types[i];
  return NULL;
}

static double float_value(const NumberType *type, uint64_t bits) {
  if (type->bytes == 2)
    return gt_half_value((uint32_t)bits);
  return type->bytes == 4 ? float_of_bits((uint32_t)bits) : double_of_bits(bits);
}

static uint64_t read_float(const NumberType *type, const char *text, char **end) {
  if (type->bytes == 4)
    return bits_of_float(strtof(text, end));
  double value = strtod(text, end);
  return type->bytes == 2 ? gt_half_bits(value) : bits_of_double(value);
}

/* False if it is out of range. In hex a signed number may be given by its bits. */
static bool read_integer(const NumberType *type, const char *text, char **end, uint64_t *bits) {
  bool is_negative = *text == '-', is_signed = type->name[0] == 'i';
  const char *digits = text + is_negative;
  bool is_hex = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
  errno = 0;
  uint64_t size = strtoull(digits, end, is_hex ? 16 : 10);
  *bits = is_negative ? -size : size;
  uint64_t most = low_mask(8 * type->bytes - (is_signed && (is_negative || !is_hex)));
  return isdigit((unsigned char)*digits) && errno == 0 &&
         (is_negative ? is_signed && size <= most + 1 : size <= most);
}

Text run_read_numbers(Tool *tool, const NumberType *type, const char *text) {
  Text bytes = {.arena = &tool->arena};
  for (char *end;; text = end + 1) {
    text += strspn(text, " \n");
    uint64_t bits;
    bool fits = true;
    if (type->name[0] == 'f')
      bits = read_float(type, text, &end);
    else
      fits = read_integer(type, text, &end, &bits);
    if (!fits || end == text || (*end && *end != ','))
      tool_fail_usage(tool, "'%.*s' is not a value of type %s", (int)strcspn(text, ","), text,
                      type->name);
    gt_text_bytes(&bytes, &bits, type->bytes);
    if (!*end)
      return bytes;
  }
}

/* The fewest digits that read back as the same value, with whole numbers written out. */
static void format_float(char *text, size_t size, const NumberType *type, uint64_t bits) {
  double value = float_value(type, bits);
  int whole_digits = fabs(value) >= 1 && fabs(value) < 1e15 ? (int)log10(fabs(value)) + 1 : 1;
  for (int digits = whole_digits; digits <= 17; digits++) {
    snprintf(text, size, "%.*g", digits, isnan(value) ? NAN : value);
    if (read_float(type, text, NULL) == bits)
      return;
  }
}

StringList run_format_numbers(Tool *tool, const NumberType *type, const void *data, size_t size) {
  StringList numbers = {0};
  for (size_t offset = 0; offset + type->bytes <= size; offset += type->bytes) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + offset, type->bytes);
    char text[32];
    if (type->name[0] == 'f')
      format_float(text, sizeof text, type, bits);
    else if (type->name[0] == 'i')
      snprintf(text, sizeof text, "%" PRId64, sign_extend(bits, 8 * type->bytes));
    else
      snprintf(text, sizeof text, "%" PRIu64, bits);
    LIST_PUSH(&tool->arena, numbers, gt_arena_string(&tool->arena, text, strlen(text)));
  }
  return numbers;
}
