/* The compile unit: its functions, the calls inlined into them, and the ranges of those. Every
 * address is that of a function's start, so a linker that drops the function drops them all alike.
 * Source: DWARF 5, sections 2.17, 3.1.1 and 3.3. */
#include "object/dwarf/encoding.h"
#include "object/dwarf/frames.h"

enum { DW_TAG_compile_unit = 0x11, DW_TAG_inlined_subroutine = 0x1d, DW_TAG_subprogram = 0x2e };
enum {
  DW_AT_name = 0x03,
  DW_AT_stmt_list = 0x10,
  DW_AT_low_pc = 0x11,
  DW_AT_high_pc = 0x12,
  DW_AT_language = 0x13,
  DW_AT_comp_dir = 0x1b,
  DW_AT_inline = 0x20,
  DW_AT_producer = 0x25,
  DW_AT_abstract_origin = 0x31,
  DW_AT_decl_file = 0x3a,
  DW_AT_decl_line = 0x3b,
  DW_AT_ranges = 0x55,
  DW_AT_call_column = 0x57,
  DW_AT_call_file = 0x58,
  DW_AT_call_line = 0x59,
  DW_AT_linkage_name = 0x6e
};
enum { DW_UT_compile = 1, DW_INL_inlined = 1 };
enum { DW_RLE_end_of_list, DW_RLE_offset_pair = 4, DW_RLE_base_address, DW_RLE_start_length = 7 };

/* The kinds of entries, with their attributes. Each kind has an abbreviation for every mix of the
 * options that is used. */
typedef enum { ENTRY_UNIT, ENTRY_CODE, ENTRY_ORIGIN, ENTRY_CALL, NUM_ENTRY_KINDS } EntryKind;
enum { HAS_CHILDREN = 1, HAS_LINKAGE_NAME = 2, HAS_PLACE = 4, HAS_LANGUAGE = 8, NUM_MIXES = 16 };

typedef struct Attribute {
  uint8_t name, form;
  uint8_t option; /* 0 if it is always there. */
} Attribute;

#define FUNCTION_ATTRIBUTES                                                                        \
  {DW_AT_name, DW_FORM_string, 0}, {DW_AT_linkage_name, DW_FORM_string, HAS_LINKAGE_NAME},         \
      {DW_AT_decl_file, DW_FORM_udata, HAS_PLACE}, {                                               \
    DW_AT_decl_line, DW_FORM_udata, HAS_PLACE                                                      \
  }

static const struct {
  uint8_t tag;
  Attribute attributes[8];
} entry_kinds[NUM_ENTRY_KINDS] = {
    [ENTRY_UNIT] = {DW_TAG_compile_unit,
                    {{DW_AT_producer, DW_FORM_string, 0},
                     {DW_AT_language, DW_FORM_data2, HAS_LANGUAGE},
                     {DW_AT_name, DW_FORM_string, 0},
                     {DW_AT_comp_dir, DW_FORM_string, 0},
                     {DW_AT_stmt_list, DW_FORM_sec_offset, 0},
                     {DW_AT_low_pc, DW_FORM_addr, 0},
                     {DW_AT_ranges, DW_FORM_sec_offset, 0}}},
    [ENTRY_CODE] = {DW_TAG_subprogram,
                    {FUNCTION_ATTRIBUTES,
                     {DW_AT_low_pc, DW_FORM_addr, 0},
                     {DW_AT_high_pc, DW_FORM_data4, 0}}},
    [ENTRY_ORIGIN] = {DW_TAG_subprogram, {FUNCTION_ATTRIBUTES, {DW_AT_inline, DW_FORM_data1, 0}}},
    [ENTRY_CALL] = {DW_TAG_inlined_subroutine,
                    {{DW_AT_abstract_origin, DW_FORM_ref4, 0},
                     {DW_AT_ranges, DW_FORM_sec_offset, 0},
                     {DW_AT_call_file, DW_FORM_udata, HAS_PLACE},
                     {DW_AT_call_line, DW_FORM_udata, HAS_PLACE},
                     {DW_AT_call_column, DW_FORM_udata, HAS_PLACE}}}};

typedef struct InfoWriter {
  Dwarf *dwarf;
  const Sources *sources;
  DebugSection *info, *ranges;
  bool is_abbreviated[NUM_ENTRY_KINDS][NUM_MIXES];
  uint32_t *origins; /* For each source function: the offset of its ENTRY_ORIGIN, or 0. */
  FrameNode **nodes;
} InfoWriter;

/* The caller writes the attributes, in the order of their table. */
static void start_entry(InfoWriter *w, EntryKind kind, unsigned options) {
  unsigned code = 1 + kind * NUM_MIXES + options;
  gt_put_unsigned(w->info, code);
  if (w->is_abbreviated[kind][options])
    return;
  w->is_abbreviated[kind][options] = true;
  DebugSection *out = &w->dwarf->sections[DEBUG_ABBREV];
  gt_put_unsigned(out, code);
  gt_put_unsigned(out, entry_kinds[kind].tag);
  put_byte(out, options & HAS_CHILDREN);
  for (const Attribute *a = entry_kinds[kind].attributes; a->name; a++) {
    if (a->option & ~options)
      continue;
    gt_put_unsigned(out, a->name);
    gt_put_unsigned(out, a->form);
  }
  gt_put_fixed(out, 0, 2);
}

/* `symbol` names a function that the sources do not. */
static void start_function(InfoWriter *w, EntryKind kind, const FrameNode *node,
                           const char *symbol) {
  uint32_t number = source_frame(w->sources, node->frame).function;
  SourceFunction function = source_function(w->sources, number);
  start_entry(w, kind,
              (kind == ENTRY_CODE && node->callees.count ? HAS_CHILDREN : 0) |
                  (function.linkage_name ? HAS_LINKAGE_NAME : 0) | (function.file ? HAS_PLACE : 0));
  gt_put_string(w->info, function.name ? source_string(w->sources, function.name) : symbol);
  if (function.linkage_name)
    gt_put_string(w->info, source_string(w->sources, function.linkage_name));
  if (function.file) {
    gt_put_unsigned(w->info, gt_file_number(w->dwarf, function.file));
    gt_put_unsigned(w->info, function.line);
  }
}

static uint32_t *origin_of(const InfoWriter *w, const FrameNode *node) {
  return &w->origins[source_frame(w->sources, node->frame).function];
}

static void put_origins(InfoWriter *w, const FrameNode *caller) {
  for (uint32_t i = 0; i < caller->callees.count; i++) {
    const FrameNode *node = caller->callees.items[i];
    if (!*origin_of(w, node)) {
      *origin_of(w, node) = w->info->bytes.length;
      start_function(w, ENTRY_ORIGIN, node, "");
      put_byte(w->info, DW_INL_inlined);
    }
    put_origins(w, node);
  }
}

static void put_ranges(const InfoWriter *w, const FrameNode *node, uint32_t code) {
  gt_put_offset(w->info, DEBUG_RNGLISTS, w->ranges->bytes.length);
  put_byte(w->ranges, DW_RLE_base_address);
  gt_put_address(w->ranges, code);
  for (uint32_t i = 0; i < node->ranges.count; i++) {
    put_byte(w->ranges, DW_RLE_offset_pair);
    gt_put_unsigned(w->ranges, node->ranges.items[i].start);
    gt_put_unsigned(w->ranges, node->ranges.items[i].end);
  }
  put_byte(w->ranges, DW_RLE_end_of_list);
}

static void put_calls(InfoWriter *w, const FrameNode *caller, uint32_t code) {
  for (uint32_t i = 0; i < caller->callees.count; i++) {
    const FrameNode *node = caller->callees.items[i];
    Location call = source_location(w->sources, source_frame(w->sources, node->frame).call);
    start_entry(w, ENTRY_CALL,
                (node->callees.count ? HAS_CHILDREN : 0) | (call.file ? HAS_PLACE : 0));
    gt_put_fixed(w->info, *origin_of(w, node), OFFSET_BYTES);
    put_ranges(w, node, code);
    if (call.file) {
      gt_put_unsigned(w->info, gt_file_number(w->dwarf, call.file));
      gt_put_unsigned(w->info, call.line);
      gt_put_unsigned(w->info, call.column);
    }
    put_calls(w, node, code);
  }
  if (caller->callees.count)
    put_byte(w->info, 0);
}

static void put_code(InfoWriter *w, uint32_t code) {
  const McKernel *kernel = w->dwarf->codes[code].kernel;
  const FrameNode *root = gt_find_frames(w->dwarf->arena, w->sources, kernel, w->nodes);
  put_origins(w, root);
  start_function(w, ENTRY_CODE, root, kernel->info.name);
  gt_put_address(w->info, code);
  gt_put_fixed(w->info, kernel->code.bytes, 4);
  put_calls(w, root, code);
}

static void put_unit_ranges(const InfoWriter *w) {
  gt_put_fixed(w->info, 0, ADDRESS_BYTES);
  gt_put_offset(w->info, DEBUG_RNGLISTS, w->ranges->bytes.length);
  for (uint32_t code = 0; code < w->dwarf->num_codes; code++) {
    put_byte(w->ranges, DW_RLE_start_length);
    gt_put_address(w->ranges, code);
    gt_put_unsigned(w->ranges, w->dwarf->codes[code].kernel->code.bytes);
  }
  put_byte(w->ranges, DW_RLE_end_of_list);
}

static void put_unit(InfoWriter *w) {
  const Sources *sources = w->sources;
  start_entry(w, ENTRY_UNIT, HAS_CHILDREN | (sources->language ? HAS_LANGUAGE : 0));
  gt_put_string(w->info, "gputd");
  if (sources->language)
    gt_put_fixed(w->info, sources->language, 2);
  gt_put_string(w->info, file_name(sources, sources->unit));
  gt_put_string(w->info, file_directory(sources, sources->unit));
  gt_put_offset(w->info, DEBUG_LINE, 0);
  put_unit_ranges(w);
  for (uint32_t code = 0; code < w->dwarf->num_codes; code++)
    put_code(w, code);
  put_byte(w->info, 0);
}

static void put_headers(const InfoWriter *w) {
  gt_put_fixed(w->info, DWARF_VERSION, 2);
  put_byte(w->info, DW_UT_compile);
  put_byte(w->info, ADDRESS_BYTES);
  gt_put_offset(w->info, DEBUG_ABBREV, 0);
  gt_put_fixed(w->ranges, DWARF_VERSION, 2);
  put_byte(w->ranges, ADDRESS_BYTES);
  put_byte(w->ranges, 0);        /* No segments. */
  gt_put_fixed(w->ranges, 0, 4); /* No table of offsets. */
}

void gt_write_debug_info(Dwarf *dwarf) {
  const Sources *sources = dwarf->sources;
  InfoWriter w = {.dwarf = dwarf,
                  .sources = sources,
                  .info = &dwarf->sections[DEBUG_INFO],
                  .ranges = &dwarf->sections[DEBUG_RNGLISTS],
                  .origins =
                      NEW_ARRAY(dwarf->arena, uint32_t, (size_t)sources->functions.count + 1),
                  .nodes = NEW_ARRAY(dwarf->arena, FrameNode *, (size_t)sources->frames.count + 1)};
  uint32_t info_start = gt_start_length(w.info), ranges_start = gt_start_length(w.ranges);
  put_headers(&w);
  put_unit(&w);
  gt_end_length(w.info, info_start);
  gt_end_length(w.ranges, ranges_start);
  put_byte(&dwarf->sections[DEBUG_ABBREV], 0);
}
