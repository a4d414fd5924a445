/* The host's printf does the digits, one conversion at a time, by a format that is put together
 * here from checked parts. */
#include "sim/services/format.h"

#include "sim/arithmetic.h"

#include <inttypes.h>
#include <stdio.h>

enum { WORD_BYTES = 8, MAX_WIDTH = 65535, NO_PRECISION = -1 };

static const char all_flags[] = "-+ #0";

typedef struct Conversion {
  unsigned flags; /* A bit for each of all_flags. */
  int width;      /* Negative if it is padded on the right. */
  int precision;
  unsigned elements; /* 1 unless it is one of OpenCL's vectors. */
  unsigned bits;     /* Of an integer, by the length modifier. */
  char letter;
} Conversion;

/* ---- Arguments ---- */

static const char *take_bytes(PrintfArguments *arguments, size_t size) {
  if (size > arguments->left)
    return NULL;
  arguments->left -= size;
  arguments->next += size;
  return arguments->next - size;
}

/* `*size` comes as that of HIP's argument, and leaves as the real one. */
static const char *take_argument(PrintfArguments *arguments, size_t *size) {
  if (arguments->sizes) {
    if (!arguments->num_sizes)
      return NULL;
    arguments->num_sizes--;
    *size = *arguments->sizes++;
  }
  return take_bytes(arguments, *size);
}

static uint64_t word_at(const char *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, MIN(size, sizeof word));
  return word;
}

bool gt_take_printf_word(PrintfArguments *arguments, uint64_t *word) {
  size_t size = WORD_BYTES;
  const char *bytes = take_argument(arguments, &size);
  *word = bytes ? word_at(bytes, size) : 0;
  return bytes;
}

const char *gt_take_printf_string(PrintfArguments *arguments) {
  const char *end = arguments->left ? memchr(arguments->next, '\0', arguments->left) : NULL;
  size_t length = end ? (size_t)(end - arguments->next) : arguments->left;
  size_t size = align_up(length + 1, WORD_BYTES);
  const char *string = take_argument(arguments, &size);
  return end && length < size ? string : NULL;
}

/* ---- Reading a conversion ---- */

static bool skip(const char **at, const char *text) {
  bool is_there = strncmp(*at, text, strlen(text)) == 0;
  *at += is_there ? strlen(text) : 0;
  return is_there;
}

static int read_digits(const char **at) {
  int number = 0;
  for (; **at >= '0' && **at <= '9'; ++*at)
    number = MIN(10 * number + (**at - '0'), MAX_WIDTH);
  return number;
}

/* A star that lacks its argument gives 0, and the conversion then lacks its own. */
static int read_width(const char **at, PrintfArguments *arguments) {
  if (!skip(at, "*"))
    return read_digits(at);
  uint64_t word;
  gt_take_printf_word(arguments, &word);
  int64_t width = sign_extend(word, 32);
  return (int)MAX(MIN(width, MAX_WIDTH), -MAX_WIDTH);
}

static unsigned read_length(const char **at) {
  static const struct {
    const char *modifier;
    unsigned bits;
  } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64},
                 {"L", 64}, {"j", 64},  {"z", 64}, {"t", 64}};
  for (unsigned i = 0; i < COUNT_OF(lengths); i++)
    if (skip(at, lengths[i].modifier))
      return lengths[i].bits;
  return 32;
}

/* From after the percent sign. */
static Conversion read_conversion(const char **at, PrintfArguments *arguments) {
  Conversion conversion = {0};
  for (const char *flag; **at && (flag = strchr(all_flags, **at)); ++*at)
    conversion.flags |= 1U << (flag - all_flags);
  conversion.width = read_width(at, arguments);
  conversion.precision = skip(at, ".") ? read_width(at, arguments) : NO_PRECISION;
  conversion.elements = arguments->sizes && skip(at, "v") ? (unsigned)read_digits(at) : 1;
  conversion.bits = read_length(at);
  conversion.letter = **at;
  *at += conversion.letter != '\0';
  return conversion;
}

/* ---- Writing one ---- */

typedef struct HostFormat {
  char text[sizeof "%-+ #0*.*llx"];
} HostFormat;

/* It takes a width, and keeps only the flags that C defines for the conversion. */
static HostFormat host_format(const Conversion *conversion, const char *defined_flags,
                              const char *middle, char letter) {
  char flags[sizeof all_flags] = "", *end = flags;
  for (unsigned i = 0; all_flags[i]; i++)
    if ((conversion->flags >> i & 1) && strchr(defined_flags, all_flags[i]))
      *end++ = all_flags[i];
  HostFormat format;
  snprintf(format.text, sizeof format.text, "%%%s*%.4s%c", flags, middle, letter);
  return format;
}

static void write_string(Text *out, const Conversion *conversion, const char *string) {
  gt_text_format(out, host_format(conversion, "-", ".*", 's').text, conversion->width,
                 conversion->precision, string);
}

static void write_pointer(Text *out, Conversion conversion, uint64_t address) {
  char digits[sizeof "0xffffffffffffffff"];
  snprintf(digits, sizeof digits, "0x%" PRIx64, address);
  conversion.precision = NO_PRECISION;
  write_string(out, &conversion, address ? digits : "(nil)");
}

static double float_value(uint64_t word, size_t size) {
  float single;
  double wide;
  memcpy(&single, &word, sizeof single);
  memcpy(&wide, &word, sizeof wide);
  return size == sizeof wide     ? wide
         : size == sizeof single ? single
                                 : gt_half_value((uint16_t)word);
}

static void write_number(Text *out, const Conversion *c, uint64_t word, size_t size) {
  unsigned bits = (unsigned)MIN(c->bits, 8 * size);
  if (c->letter == 'p')
    write_pointer(out, *c, word);
  else if (c->letter == 'c')
    gt_text_format(out, host_format(c, "-", "", 'c').text, c->width, (unsigned char)word);
  else if (strchr("di", c->letter))
    gt_text_format(out, host_format(c, "-+ 0", ".*ll", c->letter).text, c->width, c->precision,
                   (long long)sign_extend(word, bits));
  else if (strchr("ouxX", c->letter))
    gt_text_format(out, host_format(c, c->letter == 'u' ? "-0" : "-#0", ".*ll", c->letter).text,
                   c->width, c->precision, (unsigned long long)(word & low_mask(bits)));
  else if (c->letter != 'n')
    gt_text_format(out, host_format(c, all_flags, ".*", c->letter).text, c->width, c->precision,
                   float_value(word, size));
}

/* A vector of three has room for four. */
static bool write_numbers(Text *out, const Conversion *conversion, PrintfArguments *arguments) {
  size_t size = WORD_BYTES, places = conversion->elements == 3 ? 4 : conversion->elements;
  const char *bytes = take_argument(arguments, &size);
  if (!bytes || !is_power_of_two(places) || size < places)
    return false;
  size /= places;
  for (unsigned i = 0; i < conversion->elements; i++) {
    gt_text_string(out, i ? "," : "");
    write_number(out, conversion, word_at(bytes + i * size, size), size);
  }
  return true;
}

static bool write_conversion(Text *out, const Conversion *conversion, PrintfArguments *arguments) {
  if (conversion->letter == '%') {
    gt_text_string(out, "%");
    return true;
  }
  if (conversion->letter == 's') {
    const char *string = gt_take_printf_string(arguments);
    if (string)
      write_string(out, conversion, string);
    return string;
  }
  return conversion->letter && strchr("diouxXcpnfFeEgGaA", conversion->letter) &&
         write_numbers(out, conversion, arguments);
}

void gt_format_printf(Text *out, const char *format, PrintfArguments *arguments) {
  for (const char *percent; (percent = strchr(format, '%'));) {
    gt_text_bytes(out, format, (size_t)(percent - format));
    format = percent + 1;
    Conversion conversion = read_conversion(&format, arguments);
    if (!write_conversion(out, &conversion, arguments))
      gt_text_bytes(out, percent, (size_t)(format - percent));
  }
  gt_text_string(out, format);
}
