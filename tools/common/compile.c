#include "common/compile.h"

#include "common/heap.h"
#include "common/json.h"
#include "common/options.h"
#include "common/parallel.h"
#include "support/suggest.h"
#include "support/text.h"
#include "target/modes.h"

#include <stdio.h>
#include <unistd.h>

/* Options */

static void print_ir(void *stream, const char *text, size_t size) {
  fwrite(text, 1, size, stream);
}

static bool is_known_triple(const char *triple) {
  return (strncmp(triple, "amdgcn-", 7) == 0 && strstr(triple, "-amdhsa")) ||
         strncmp(triple, "r600", 4) == 0 || strncmp(triple, "nvptx", 5) == 0;
}

static gputd_format format_named(const Tool *tool, const char *name) {
  static const char *const names[] = {[GPUTD_FORMAT_ASSEMBLY] = "asm",
                                      [GPUTD_FORMAT_OBJECT] = "obj",
                                      [GPUTD_FORMAT_LOADABLE] = "hsaco",
                                      [GPUTD_FORMAT_PTX] = "ptx",
                                      [GPUTD_FORMAT_BINARY] = "bin"};
  Suggestion suggestion = {.typed = name};
  for (gputd_format format = GPUTD_FORMAT_ASSEMBLY; format < COUNT_OF(names); format++) {
    if (!names[format])
      continue;
    if (strcmp(name, names[format]) == 0)
      return format;
    gt_suggest_offer(&suggestion, names[format]);
  }
  tool_fail_usage(tool, "-filetype takes asm, obj, hsaco, bin or ptx, not '%s'%s", name,
                  gt_suggest_hint(&suggestion));
}

static bool stops_early(const CompileRequest *request) {
  return request->passes.run_pass || request->passes.stop_after;
}

static void check_request(const Tool *tool, const CompileRequest *r) {
  if (r->level > 3)
    tool_fail_usage(tool, "-O takes 0 to 3, not %u", r->level);
  if (r->triple && !is_known_triple(r->triple))
    tool_fail(tool, "the target triple is '%s', not 'amdgcn-amd-amdhsa', r600 or nvptx", r->triple);
  if (!r->threads)
    tool_fail_usage(tool, "-j takes 1 or more");
  if (r->threads > 1 && !runs_all_passes(r))
    tool_fail_usage(tool, "passes can be named only with -j 1");
  if (r->statistics && stops_early(r))
    tool_fail_usage(tool, "--stats needs all the passes to run");
}

static const Option *joined_options(Tool *tool, const Option *common, const Option *own) {
  LIST(Option) all = {0};
  for (; common->name; common++)
    LIST_PUSH(&tool->arena, all, *common);
  for (; own && own->name; own++)
    LIST_PUSH(&tool->arena, all, *own);
  LIST_PUSH(&tool->arena, all, (Option){0});
  return all.items;
}

static CompileRequest read_request(Tool *tool, const Compiler *compiler, int argc, char **argv) {
  const char *file_type = "asm";
  CompileRequest r = {
      .output = "-", .level = 2, .threads = 1, .passes = {.print = print_ir, .context = stderr}};
  Usage usage = {
      .operands = "[INPUT]",
      .summary = compiler->summary,
      .max_operands = 1,
      .options =
          (Option[]){
              {"mcpu", "TARGET", "The chip, instead of the IR's \"target-cpu\"",
               .string = &r.target},
              TARGET_OPTIONS(tool),
              {"mtriple", "TRIPLE", NULL, .string = &r.triple},
              {"O", "LEVEL", "0 skips the optional passes; 1 to 3 do not", .number = &r.level},
              {"schedule-thoroughly", NULL,
               "Try many more orders of each block, which takes longer",
               .flag = &r.schedules_thoroughly},
              {"filetype", "TYPE",
               "asm (the default), obj, hsaco (linked), bin (bare code), or ptx",
               .string = &file_type},
              {"o", "FILE", "Write to this file, not to standard output", .string = &r.output},
              {"stats", "FILE", "Write each kernel's registers and size as JSON",
               .string = &r.statistics},
              {"j", "N", "Compile the kernels on N threads; the output is the same",
               .number = &r.threads},
              {"verify", NULL, "Check the IR after every pass", .flag = &r.verify},
              {"max-vgprs", "N", "Use at most N vector registers", .number = &r.max_vgprs},
              {"max-sgprs", "N", "Use at most N scalar registers", .number = &r.max_sgprs},
              {"run-pass", "PASS", "Run only this pass, and write IR",
               .string = &r.passes.run_pass},
              {"stop-after", "PASS", "Stop there, and write IR", .string = &r.passes.stop_after},
              {"print-after", "PASS", "Print the IR to standard error; or 'all'",
               .string = &r.passes.print_after},
              /* A compiler that takes no OpenCL C ends the table here. */
              {compiler->print_clang_flags ? "D" : NULL, "NAME[=VALUE]",
               "Define a macro for OpenCL C", .list = &r.macros},
              {"I", "FOLDER", "Look there for its headers", .list = &r.include_folders},
              {"clang", "OPTION", "Give Clang this option; may be repeated",
               .list = &r.clang_options},
              {"print-clang-flags", NULL, "Only print what Clang needs to know of the chip",
               .flag = &r.prints_clang_flags},
              {0}},
      .notes = compiler->examples,
  };
  usage.options = joined_options(tool, usage.options, compiler->options);
  StringList inputs = tool_parse(tool, &usage, argc, argv);
  r.context = compiler->context;
  r.input = inputs.count ? inputs.items[0] : NULL;
  r.input_name = r.input && strcmp(r.input, "-") != 0 ? r.input : "<stdin>";
  r.format = format_named(tool, file_type);
  check_request(tool, &r);
  return r;
}

/* Input */

/* As in llc, no INPUT means standard input. With nothing there, it was forgotten. */
static FileContents read_input(Tool *tool, const char *path) {
  FileContents file = {0};
  if (path || !isatty(STDIN_FILENO))
    file = tool_read_file(tool, path ? path : "-");
  if (!path && !file.size)
    tool_fail_usage(tool, "expected INPUT; see '%s --help'", tool->name);
  size_t mark = gt_byte_order_mark(file.data, file.size);
  return (FileContents){file.data + mark, file.size - mark};
}

static const char *first_line(const char *text) {
  while (*(text += strspn(text, " \t\r\n")) == ';')
    text += strcspn(text, "\r\n");
  return text;
}

static bool is_own_ir(const char *text) {
  return strncmp(first_line(text), "gputd-ir", 8) == 0;
}

/* The target must exist before the parser runs, so this reads ahead: they are all that the first
 * line quotes. */
static const char *features_of_own_ir(Tool *tool, const char *text) {
  const char *line = first_line(text), *quote = line + strcspn(line, "\";\r\n");
  if (*quote != '"')
    return NULL;
  Text features = {.arena = &tool->arena};
  gt_text_format(&features, "%.*s", (int)strcspn(quote + 1, "\"\r\n"), quote + 1);
  return features.data;
}

void tool_require_of(const Tool *tool, const CompileRequest *request, gputd_status status,
                     const gputd_diagnostic *diagnostic) {
  if (status != GPUTD_OK)
    tool_fail(tool, "%s: %s%s", request->input_name,
              status == GPUTD_ERROR_INTERNAL ? "internal error: " : "",
              gputd_diagnostic_message(diagnostic));
}

gputd_module *tool_create_module(Tool *tool, const CompileRequest *request,
                                 const gputd_subtarget *st) {
  gputd_diagnostic diagnostic;
  tool_require(tool, gputd_module_create(st, NULL, &tool->module, &diagnostic), &diagnostic);
  gputd_module *module = tool->module;
  gputd_set_compile_option(module, GPUTD_COMPILE_FORMAT, request->format);
  gputd_set_compile_option(module, GPUTD_COMPILE_OPTIMIZE, request->level > 0);
  gputd_set_compile_option(module, GPUTD_COMPILE_SCHEDULE_THOROUGHLY,
                           request->schedules_thoroughly);
  gputd_set_compile_option(module, GPUTD_COMPILE_KEEP_ASSEMBLY,
                           request->format == GPUTD_FORMAT_ASSEMBLY);
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, request->verify);
  gputd_set_compile_option(module, GPUTD_COMPILE_MAX_VGPRS, request->max_vgprs);
  gputd_set_compile_option(module, GPUTD_COMPILE_MAX_SGPRS, request->max_sgprs);
  return module;
}

static void compile_in_parallel(gputd_module *module, unsigned threads) {
  KernelQueue queue;
  open_queue(&queue, threads);
  gputd_kernel *kernel;
  for (size_t i = 0; (kernel = gputd_module_kernel(module, i)); i++)
    queue_kernel(&queue, kernel);
  close_queue(&queue);
}

static gputd_module *read_own_ir(Tool *tool, const CompileRequest *request, FileContents file) {
  if (!request->target)
    tool_fail_usage(tool, "gputd's IR names no processor, so -mcpu is needed");
  gputd_subtarget *st = tool_plain_subtarget(tool, request->target);
  gputd_diagnostic diagnostic;
  gt_adopt_modes(st, features_of_own_ir(tool, file.data));
  tool_require(tool, tool_change_subtarget(tool, st, &diagnostic), &diagnostic);
  gputd_module *module = tool_create_module(tool, request, st);
  tool_require_of(tool, request, gputd_module_read(module, file.data, file.size, &diagnostic),
                  &diagnostic);
  if (request->threads > 1)
    compile_in_parallel(module, request->threads);
  return module;
}

/* Output */

static json_t *statistics_of(const gputd_module *module) {
  static const char *const keys[] = {[GPUTD_STATISTIC_VGPRS] = "regs",
                                     [GPUTD_STATISTIC_SGPRS] = "sgprs",
                                     [GPUTD_STATISTIC_LDS_BYTES] = "lds_bytes",
                                     [GPUTD_STATISTIC_SCRATCH_BYTES] = "scratch_bytes",
                                     [GPUTD_STATISTIC_VGPR_SPILLS] = "vgpr_spills",
                                     [GPUTD_STATISTIC_SGPR_SPILLS] = "sgpr_spills",
                                     [GPUTD_STATISTIC_INSTRUCTIONS] = "instructions",
                                     [GPUTD_STATISTIC_WAVES] = "waves",
                                     [GPUTD_STATISTIC_WAVE_SIZE] = "wave_size",
                                     [GPUTD_STATISTIC_BUNDLES] = "bundles",
                                     [GPUTD_STATISTIC_BUNDLE_SLOTS] = "bundle_slots"};
  json_t *kernels = json_array();
  const gputd_kernel *kernel;
  for (size_t i = 0; (kernel = gputd_module_kernel(module, i)); i++) {
    json_t *entry = json_pack("{s:s}", "name", gputd_kernel_name(kernel));
    for (gputd_statistic key = GPUTD_STATISTIC_VGPRS; key < COUNT_OF(keys); key++)
      json_object_set_new(entry, keys[key], json_integer(gputd_kernel_statistic(kernel, key)));
    json_array_append_new(kernels, entry);
  }
  return json_pack("{s:o}", "kernels", kernels);
}

static void run_passes(Tool *tool, const CompileRequest *request, gputd_module *module) {
  gputd_diagnostic diagnostic;
  tool_require_of(tool, request, gt_run_passes(module, &request->passes, &diagnostic), &diagnostic);
}

static void write_output(Tool *tool, const CompileRequest *request, gputd_module *module) {
  gputd_format format = stops_early(request) ? GPUTD_FORMAT_IR : request->format;
  const void *bytes;
  size_t size;
  gputd_diagnostic diagnostic;
  tool_require_of(tool, request, gputd_module_write(module, format, &bytes, &size, &diagnostic),
                  &diagnostic);
  if (request->statistics)
    tool_stage_json(tool, request->statistics, statistics_of(module));
  tool_write_file(tool, request->output, bytes, size);
}

int tool_compile(Tool *tool, const Compiler *compiler, int argc, char **argv) {
  CompileRequest request = read_request(tool, compiler, argc, argv);
  if (request.prints_clang_flags) {
    compiler->print_clang_flags(tool, &request);
    return EXIT_OK;
  }
  FileContents file = read_input(tool, request.input);
  prepare_heap(file.size);
  gputd_module *module =
      (is_own_ir(file.data) ? read_own_ir : compiler->read)(tool, &request, file);
  run_passes(tool, &request, module);
  if (compiler->report)
    compiler->report(tool, &request, module);
  write_output(tool, &request, module);
  gputd_module_destroy(module);
  return EXIT_OK;
}
