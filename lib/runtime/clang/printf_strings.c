/* LLVM 22's printf pass counts a string's NUL in the size of a record, but does not store it. If
 * the NUL would start a dword, all later arguments land a dword early. The pass copies an array
 * whole, so such strings are passed as arrays. This reads IR as LLVM itself prints it. */
#include "runtime/clang/clang.h"

#include <stdlib.h>

typedef struct Span {
  const char *at;
  size_t length;
} Span;

typedef struct String {
  Span name, spelling;
  size_t bytes;
} String;

typedef LIST(String) Strings;

static const char *find(Span span, const char *text) {
  return memmem(span.at, span.length, text, strlen(text));
}

static Span after(Span span, const char *at) {
  return (Span){at, span.length - (size_t)(at - span.at)};
}

/* With its end of line. */
static Span line_at(const char *at) {
  size_t length = strcspn(at, "\n");
  return (Span){at, length + (at[length] != '\0')};
}

static Span name_at(const char *at) {
  return (Span){at, strcspn(at, " ,)")};
}

static int by_name(const void *a, const void *b) {
  Span x = ((const String *)a)->name, y = ((const String *)b)->name;
  return x.length != y.length ? (x.length < y.length ? -1 : 1) : memcmp(x.at, y.at, x.length);
}

/* Up to its first NUL. */
static String read_string(Span name, const char *start) {
  String string = {.name = name, .spelling.at = start};
  const char *at = start;
  for (; *at != '"' && strncmp(at, "\\00", strlen("\\00")) != 0; string.bytes++)
    at += *at != '\\' ? 1 : at[1] == '\\' ? 2 : 3;
  string.spelling.length = (size_t)(at - start);
  return string;
}

static Strings strings_of_whole_dwords(Arena *arena, const char *ir) {
  static const char opening[] = " x i8] c\"";
  Strings strings = {0};
  for (Span line = line_at(ir); line.length; line = line_at(line.at + line.length)) {
    const char *start = *line.at == '@' && find(line, " constant [") ? find(line, opening) : NULL;
    if (!start)
      continue;
    String string = read_string(name_at(line.at), start + strlen(opening));
    if (string.bytes && string.bytes % 4 == 0)
      LIST_PUSH(arena, strings, string);
  }
  return strings;
}

/* The format is the first argument, so no comma comes before it and it stays. */
static void write_call(Text *out, Span call, Strings strings) {
  static const char pointer[] = ", ptr addrspace(4) noundef ";
  for (const char *argument; (argument = find(call, pointer));) {
    String key = {.name = name_at(argument + strlen(pointer))};
    const String *string = bsearch(&key, strings.items, strings.count, sizeof key, by_name);
    const char *end = key.name.at + key.name.length;
    gt_text_bytes(out, call.at, (size_t)((string ? argument : end) - call.at));
    if (string)
      gt_text_format(out, ", [%zu x i8] c\"%.*s\\00\\00\\00\\00\"", string->bytes + 4,
                     (int)string->spelling.length, string->spelling.at);
    call = after(call, end);
  }
  gt_text_bytes(out, call.at, call.length);
}

Text gt_terminate_printf_strings(Arena *arena, Text ir) {
  Strings strings = strings_of_whole_dwords(arena, ir.data);
  if (!strings.count)
    return ir;
  qsort(strings.items, strings.count, sizeof *strings.items, by_name);
  Text out = {.arena = arena};
  for (Span line = line_at(ir.data); line.length; line = line_at(line.at + line.length)) {
    if (*line.at == ' ' && find(line, " @printf("))
      write_call(&out, line, strings);
    else
      gt_text_bytes(&out, line.at, line.length);
  }
  return out;
}
