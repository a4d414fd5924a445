/* Decodes text as editors, shells and CI systems save it, and hands it to the readers. */
#include "inspect/lines.h"

#include <stdlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0" /* In text copied from a web page. */

enum { ESCAPE = 0x1b, BINARY_SAMPLE_BYTES = 4096 };

bool gt_take_decimal(const char **text, uint32_t *number) {
  if (**text < '0' || **text > '9')
    return false;
  char *end;
  unsigned long long value = strtoull(*text, &end, strncmp(*text, "0x", 2) == 0 ? 16 : 10);
  if (value > UINT32_MAX)
    return false;
  *number = (uint32_t)value;
  *text = end;
  return true;
}

/* Which byte of each UTF-16 unit is the high one, or -1 for UTF-8. PowerShell redirects to UTF-16.
 */
static int utf16_high_byte(Bytes bytes) {
  if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff"))
    return bytes.data[0] == 0xff;
  for (int high = 0; high < 2 && bytes.size >= 4; high++) {
    if (!bytes.data[high] && !bytes.data[2 + high] && bytes.data[!high] && bytes.data[2 + !high])
      return high;
  }
  return -1;
}

/* Characters outside the basic plane come out as '?' in the end, and no name has them. */
static Bytes from_utf16(Arena *arena, Bytes bytes, int high) {
  uint8_t *text = arena_alloc(arena, bytes.size / 2, 3);
  size_t length = 0;
  for (size_t i = 0; i + 1 < bytes.size; i += 2) {
    unsigned code = (unsigned)bytes.data[i + (size_t)high] << 8 | bytes.data[i + !high];
    if (code >= 0x800)
      text[length++] = (uint8_t)(0xe0 | code >> 12);
    if (code >= 0x80)
      text[length++] = (uint8_t)(code >= 0x800 ? 0x80 | (code >> 6 & 0x3f) : 0xc0 | code >> 6);
    text[length++] = (uint8_t)(code >= 0x80 ? 0x80 | (code & 0x3f) : code);
  }
  return (Bytes){text, length};
}

Bytes gt_as_utf8(Arena *arena, Bytes bytes) {
  int high = utf16_high_byte(bytes);
  if (high >= 0)
    bytes = from_utf16(arena, bytes, high);
  size_t mark = starts_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  return mark ? (Bytes){bytes.data + mark, bytes.size - mark} : bytes;
}

/* The length of what starts `rest` and is not text: a byte-order mark, a NUL, a colour code. */
static size_t noise_length(Bytes rest) {
  if (rest.data[0] == 0)
    return 1;
  if (rest.data[0] == 0xef)
    return starts_with(rest, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  if (rest.data[0] != ESCAPE || !starts_with(rest, "\x1b["))
    return 0;
  size_t length = 2;
  while (length < rest.size && rest.data[length] >= ' ' && rest.data[length] < '@')
    length++;
  return length + (length < rest.size && rest.data[length] >= '@');
}

static size_t line_end_length(Bytes rest) {
  size_t returns = 0;
  while (returns < MIN(rest.size, 2) && rest.data[returns] == '\r')
    returns++;
  return returns < rest.size && rest.data[returns] == '\n' ? returns + 1 : MIN(returns, 1);
}

static Lines split_lines(Arena *arena, Bytes rest) {
  Lines lines = {0};
  char *next = arena_alloc(arena, rest.size + 1, 1);
  while (rest.size > 0) {
    char *line = next;
    for (size_t ending = 0; rest.size > 0 && !ending;) {
      ending = line_end_length(rest);
      size_t skipped = ending ? ending : noise_length(rest);
      if (rest.data[0] == (uint8_t)NO_BREAK_SPACE[0] && starts_with(rest, NO_BREAK_SPACE)) {
        *next++ = ' ';
        skipped = strlen(NO_BREAK_SPACE);
      }
      if (!skipped)
        *next++ = (char)rest.data[skipped++];
      rest = (Bytes){rest.data + skipped, rest.size - skipped};
    }
    while (next > line && (next[-1] == ' ' || next[-1] == '\t'))
      next--;
    *next++ = '\0';
    LIST_PUSH(arena, lines, line);
  }
  return lines;
}

static _Noreturn void refuse_text(gputd_artifact *artifact, const Lines *lines) {
  static const struct {
    const char *clue, *what;
  } guesses[] = {
      {"; gputd-listing ", "this is a modelled target's listing; 'gputd-llc --stats' gives its "
                           "registers and waves"},
      {"target triple = ", "this is LLVM IR, which has no registers yet; compile it first"},
      {".target sm_", "this is PTX, which has no registers yet; give the cubin or the output of "
                      "'ptxas -v'"},
      {".amd_kernel_code_t", "this is assembly for code object version 2 or for Mesa; only "
                             "versions 3 to 6 are read"},
      {"s_endpgm", "this AMD assembly has no .amdhsa_kernel block; compile for amdgcn-amd-amdhsa"},
      {"nvcc ", "this log has no 'ptxas info' lines; compile with -Xptxas -v"},
      {"version https://git-lfs", "this is a Git LFS pointer; fetch the file with 'git lfs pull'"}};
  for (size_t i = 0; i < COUNT_OF(guesses); i++) {
    for (uint32_t line = 0; line < lines->count; line++) {
      if (strstr(lines->items[line], guesses[i].clue))
        gt_refuse(artifact, "%s", guesses[i].what);
    }
  }
  gt_refuse(artifact, "this text is neither AMDHSA assembly nor a 'ptxas -v' log");
}

static void free_arena(void *arena) {
  gt_arena_free(arena);
}

void gt_read_text(gputd_artifact *artifact, Bytes bytes) {
  Arena *scratch = gt_hold(artifact, NEW(&artifact->arena, Arena), free_arena);
  scratch->trap = &artifact->trap;
  bytes = gt_as_utf8(scratch, bytes);
  Lines lines = split_lines(scratch, bytes);
  bool is_assembly = gt_read_assembly(artifact, &lines, scratch);
  if (!gt_read_ptxas_log(artifact, &lines) && !is_assembly) {
    if (memchr(bytes.data, 0, MIN(bytes.size, BINARY_SAMPLE_BYTES)))
      gt_refuse(artifact, "this binary file is not a code object, offload bundle, cubin, archive "
                          "or ELF program");
    refuse_text(artifact, &lines);
  }
  gt_release_last(artifact);
}
