#include "ir/text/locations.h"

#include "ir/sources.h"

/* Printing */

static void print_field(Text *out, const char *lead, const char *text) {
  gt_text_string(out, lead);
  gt_print_string(out, text);
}

static void print_directory(Text *out, const Sources *sources, uint32_t file) {
  if (file && file_name(sources, file)[0] != '/' &&
      source_file(sources, file).directory != source_file(sources, sources->unit).directory)
    print_field(out, " directory=", file_directory(sources, file));
}

void gt_print_location(Text *out, const Sources *sources, uint32_t location) {
  if (!location)
    return;
  Location at = source_location(sources, location);
  print_field(out, " at=", file_name(sources, at.file));
  gt_text_format(out, ":%u:%u", at.line, at.column);
  print_directory(out, sources, at.file);
  if (at.frame)
    gt_text_number(out, " in=", at.frame);
}

static void print_frame(Text *out, const Sources *sources, uint32_t number) {
  SourceFrame frame = source_frame(sources, number);
  SourceFunction function = source_function(sources, frame.function);
  gt_text_number(out, "frame ", number);
  print_field(out, " ", source_string(sources, function.name));
  if (function.linkage_name)
    print_field(out, " linkage_name=", source_string(sources, function.linkage_name));
  if (function.file) {
    print_field(out, " declared=", file_name(sources, function.file));
    gt_text_number(out, ":", function.line);
    print_directory(out, sources, function.file);
  }
  gt_print_location(out, sources, frame.call);
  gt_text_string(out, "\n");
}

void gt_print_sources(Text *out, const Sources *sources) {
  if (sources->unit) {
    print_field(out, "unit ", file_name(sources, sources->unit));
    if (source_file(sources, sources->unit).directory)
      print_field(out, " directory=", file_directory(sources, sources->unit));
    if (sources->language)
      gt_text_number(out, " language=", sources->language);
    gt_text_string(out, "\n");
  }
  for (uint32_t frame = 1; frame <= sources->frames.count; frame++)
    print_frame(out, sources, frame);
}

/* Parsing */

static bool accept_field(const SourceParser *p, const char *name) {
  if (!gt_accept_word(p->lexer, name))
    return false;
  gt_expect(p->lexer, '=');
  return true;
}

static const char *read_string(const SourceParser *p) {
  return gt_read_string(p->lexer, &p->module->scratch);
}

static uint32_t read_after_colon(const SourceParser *p) {
  gt_expect(p->lexer, ':');
  return gt_read_at_most(p->lexer, UINT32_MAX);
}

/* Reads the directory, if one comes next. */
static uint32_t finish_file(const SourceParser *p, const char *name) {
  const Sources *sources = &p->module->sources;
  const char *directory =
      accept_field(p, "directory") ? read_string(p) : file_directory(sources, sources->unit);
  return gt_add_source_file(p->module, directory, name);
}

static uint32_t read_frame_number(const SourceParser *p) {
  uint32_t number = gt_read_at_most(p->lexer, UINT32_MAX);
  if (!number || number > p->frames.count)
    gt_syntax_error(p->lexer, "no frame %u comes before this line", number);
  return p->frames.items[number - 1];
}

bool gt_accept_location(SourceParser *p, uint32_t *location) {
  if (!accept_field(p, "at"))
    return false;
  const char *name = read_string(p);
  Location at = {.line = read_after_colon(p)};
  at.column = read_after_colon(p);
  at.file = finish_file(p, name);
  at.frame = accept_field(p, "in") ? read_frame_number(p) : 0;
  *location = gt_add_location(p->module, at);
  return true;
}

static void read_frame(SourceParser *p) {
  Module *module = p->module;
  if (gt_read_at_most(p->lexer, UINT32_MAX) != p->frames.count + 1)
    gt_syntax_error(p->lexer, "expected frame %u", p->frames.count + 1);
  SourceFunction function = {.name = gt_add_source_string(module, read_string(p))};
  if (accept_field(p, "linkage_name"))
    function.linkage_name = gt_add_source_string(module, read_string(p));
  if (accept_field(p, "declared")) {
    const char *name = read_string(p);
    function.line = read_after_colon(p);
    function.file = finish_file(p, name);
  }
  uint32_t call = 0;
  gt_accept_location(p, &call);
  uint32_t frame = gt_add_frame(module, gt_add_source_function(module, function), call);
  LIST_PUSH(&module->scratch, p->frames, frame);
}

static void read_unit(const SourceParser *p) {
  Sources *sources = &p->module->sources;
  sources->unit = finish_file(p, read_string(p));
  if (accept_field(p, "language"))
    sources->language = (uint16_t)gt_read_at_most(p->lexer, UINT16_MAX);
}

bool gt_accept_source_line(SourceParser *p) {
  if (gt_accept_word(p->lexer, "frame"))
    read_frame(p);
  else if (gt_accept_word(p->lexer, "unit"))
    read_unit(p);
  else
    return false;
  return true;
}
