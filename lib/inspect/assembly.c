/* AMDHSA assembly: the .amdhsa_kernel blocks and the YAML metadata of each module in a text.
 * A directive may follow a prefix, such as a log's timestamp. */
#include "inspect/amd.h"
#include "inspect/lines.h"

typedef struct Assembly {
  AmdModule module;
  const Lines *lines;
  uint32_t next; /* So also the number of the line just read. */
  bool is_compiled, has_metadata;
} Assembly;

/* The operands, if the line holds that directive outside a comment. */
static const char *directive(const char *line, const char *name) {
  const char *start = strstr(line, name);
  if (!start)
    return NULL;
  const char *operands = start + strlen(name);
  bool in_comment = memchr(line, ';', (size_t)(start - line)) || strncmp(line, "//", 2) == 0;
  return !in_comment && strchr(" \t;", *operands) ? skip_blanks(operands) : NULL;
}

static Bytes name_in(Arena *arena, const char *operand) {
  if (*operand != '"')
    return (Bytes){(const uint8_t *)operand, strcspn(operand, " \t;")};
  Text name = {.arena = arena};
  gt_text_string(&name, "");
  for (const char *c = operand + 1; *c && *c != '"'; c++) {
    c += *c == '\\' && c[1];
    gt_text_bytes(&name, c, 1);
  }
  return (Bytes){(const uint8_t *)name.data, name.length};
}

static const char *next_line_of_block(Assembly *assembly, uint32_t start, const char *end) {
  if (assembly->next == assembly->lines->count)
    gt_refuse(assembly->module.artifact,
              "the assembly is cut short: the block on line %u has no %s", start, end);
  const char *line = assembly->lines->items[assembly->next++];
  return directive(line, end) ? NULL : line;
}

/* Where a kernel has calls, LLVM writes "max(what the callees use, 1, the padding)". */
static bool padding_in(const char *expression, uint32_t *padding) {
  const char *last = NULL;
  const char *c = after(expression, "max(");
  for (int depth = 0; c && *c && depth >= 0; c++) {
    depth += (*c == '(') - (*c == ')');
    if (*c == ',' && depth == 0)
      last = skip_blanks(c + 1);
  }
  return last && gt_take_decimal(&last, padding) && *last == ')';
}

typedef enum { AS_NUMBER, AS_PADDING, AS_OPPOSITE, AS_WAVE_SIZE } Reading;

static bool evaluate(const char *expression, Reading reading, uint32_t *value) {
  if (reading == AS_PADDING)
    return padding_in(expression, value);
  if (!gt_take_decimal(&expression, value) || !strchr(";/", *skip_blanks(expression)))
    return false;
  if (reading == AS_OPPOSITE)
    *value = !*value;
  if (reading == AS_WAVE_SIZE)
    *value = *value ? 32 : 64;
  return true;
}

static void read_descriptor_line(FoundKernel *kernel, const char *line) {
  static const struct {
    const char *name;
    unsigned fact;
    Reading reading;
  } directives[] = {{".amdhsa_next_free_vgpr", GPUTD_FACT_REGS, AS_NUMBER},
                    {".amdhsa_next_free_vgpr", FACT_ASKED_REGS, AS_NUMBER},
                    {".amdhsa_next_free_vgpr", FACT_ASKED_REGS, AS_PADDING},
                    {".amdhsa_next_free_sgpr", FACT_NAMED_SGPRS, AS_NUMBER},
                    {".amdhsa_next_free_sgpr", GPUTD_FACT_ALLOCATED_SGPRS, AS_PADDING},
                    {".amdhsa_reserve_vcc", FACT_LEAVES_VCC, AS_OPPOSITE},
                    {".amdhsa_reserve_flat_scratch", FACT_LEAVES_FLAT_SCRATCH, AS_OPPOSITE},
                    {".amdhsa_group_segment_fixed_size", GPUTD_FACT_LDS_BYTES, AS_NUMBER},
                    {".amdhsa_private_segment_fixed_size", GPUTD_FACT_SCRATCH_BYTES, AS_NUMBER},
                    {".amdhsa_wavefront_size32", GPUTD_FACT_WAVE_SIZE, AS_WAVE_SIZE},
                    {".amdhsa_workgroup_processor_mode", GPUTD_FACT_IS_IN_CU_MODE, AS_OPPOSITE}};
  for (size_t i = 0; i < COUNT_OF(directives); i++) {
    const char *expression = directive(line, directives[i].name);
    uint32_t value;
    if (expression && evaluate(expression, directives[i].reading, &value))
      set_fact(kernel, directives[i].fact, value);
  }
}

static void read_descriptor(Assembly *assembly, Bytes name) {
  Arena *arena = &assembly->module.artifact->arena;
  FoundKernel kernel = {.name = gt_printable(arena, (const char *)name.data, name.size)};
  uint32_t start = assembly->next;
  for (const char *line; (line = next_line_of_block(assembly, start, ".end_amdhsa_kernel"));)
    read_descriptor_line(&kernel, line);
  LIST_PUSH(arena, assembly->module.described, kernel);
}

/* A key at the top has a vendor's prefix. Anything else at the margin is another program's. */
static bool belongs_to_metadata(const char *line) {
  size_t key = strspn(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");
  bool is_key = line[key] == ':' && strchr(" ", line[key + 1]) && memchr(line, '.', key);
  return is_key || strchr(" ]}", line[0]) || strncmp(line, "- ", 2) == 0;
}

/* The width of what a log has put before every line; the document's "---" shows it. */
static size_t margin_width(const Assembly *assembly) {
  const char *first =
      assembly->next < assembly->lines->count ? assembly->lines->items[assembly->next] : "";
  size_t length = strlen(first);
  return length >= 3 && strcmp(first + length - 3, "---") == 0 ? length - 3 : 0;
}

static void read_metadata(Assembly *assembly, Arena *scratch) {
  uint32_t start = assembly->next;
  size_t margin = margin_width(assembly);
  Text text = {.arena = scratch};
  gt_text_string(&text, "");
  for (const char *line; (line = next_line_of_block(assembly, start, ".end_amdgpu_metadata"));) {
    line += MIN(margin, strlen(line));
    gt_text_string(&text, belongs_to_metadata(line) ? line : "");
    gt_text_string(&text, "\n");
  }
  gt_amd_read_yaml(&assembly->module, &text, start + 1);
}

/* LLVM ends every module with its metadata, which other assembly may lack. */
static void finish_module(Assembly *assembly) {
  if (assembly->is_compiled && !assembly->has_metadata)
    gt_refuse(assembly->module.artifact,
              "the assembly is cut short: it ends before its .amdgpu_metadata block");
  gt_amd_finish(&assembly->module);
  assembly->is_compiled = assembly->has_metadata = false;
}

/* Returns whether the line starts something that this reads. */
static bool read_directive(Assembly *assembly, const char *line, Arena *scratch) {
  const char *target = directive(line, ".amdgcn_target");
  const char *kernel = directive(line, ".amdhsa_kernel");
  if (target) {
    finish_module(assembly);
    gt_amd_set_target(&assembly->module, name_in(scratch, target));
  } else if (kernel) {
    read_descriptor(assembly, name_in(scratch, kernel));
  } else if (directive(line, ".amdgpu_metadata")) {
    read_metadata(assembly, scratch);
    assembly->has_metadata = true;
  } else {
    return false;
  }
  return true;
}

bool gt_read_assembly(gputd_artifact *artifact, const Lines *lines, Arena *scratch) {
  Assembly assembly = {.module = {.artifact = artifact}, .lines = lines};
  bool found = false;
  while (assembly.next < lines->count) {
    const char *line = lines->items[assembly.next++];
    assembly.is_compiled |= assembly.module.target && strstr(line, "; -- Begin function");
    found |= strstr(line, ".amd") && read_directive(&assembly, line, scratch);
  }
  finish_module(&assembly);
  return found;
}
