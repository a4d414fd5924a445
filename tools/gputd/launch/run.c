/* gputd run: launches a kernel in the simulator. */
#include "choose_code.h"
#include "commands.h"
#include "image_arguments.h"
#include "report/timing.h"

#include <gputd/source_map.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* --save's WHICH:PATH, or --print's WHICH[:TYPE]. */
typedef struct Output {
  const RunArgument *argument;
  const char *name, *path;
  const NumberType *type;
} Output;

typedef struct Progress {
  time_t started, shown;
} Progress;

typedef struct RunCommand {
  Tool *tool;
  const char *path, *device, *trace_path, *html_path;
  LaunchOptions options;
  StringList saves, prints;
  uint32_t batches, worst, threads;
  bool traces, times, is_portable;
  Progress progress;
  FileContents file;
  gputd_source_map *sources;
  bool has_read_sources;
  gputd_sim_launch *launch;
  LaunchArguments arguments;
  LIST(Output) outputs;
  Text printed[2]; /* By gputd_stream, for the JSON. */
} RunCommand;

static void parse_options(RunCommand *run, int argc, char **argv) {
  Tool *tool = run->tool;
  const Usage usage = {
      .operands = "PROGRAM",
      .summary = "Runs a kernel in the simulator, from a code object, a listing, an offload\n"
                 "bundle or a host program. The exit status is 1 if the kernel misses a wait,\n"
                 "breaks a hazard, leaves its memory, races or fails an assertion.",
      .min_operands = 1,
      .max_operands = 1,
      .options =
          (Option[]){
              LAUNCH_OPTIONS(&run->options),
              {"save", "INDEX:PATH", "Write a buffer to a file: 0 is the first --arg, 0.1 a --bind",
               .list = &run->saves},
              {"print", "INDEX[:TYPE]", "Print a buffer, named likewise", .list = &run->prints},
              {"trace", NULL, "Show each instruction and its results on standard error",
               .flag = &run->traces},
              {"threads", "N", "Run workgroups on N threads (default: one for each core)",
               .number = &run->threads},
              {"portable", NULL, "Do without the host's optional vector instructions",
               .flag = &run->is_portable},
              {"timing", NULL, "Also say how long it takes, by a model of the GPU",
               .flag = &run->times},
              {"target", "TARGET", "Take the code for this GPU; a product is timed as a whole",
               .string = &run->device},
              {"batches", "N", "Time N launches with their copies to and from the host",
               .number = &run->batches},
              {"worst", "N", "List the N instructions with the longest stalls (default 5)",
               .number = &run->worst},
              {"perfetto", "FILE", "Write the timeline as a trace that Perfetto opens",
               .string = &run->trace_path},
              {"html", "FILE", "Write a page with the timeline and the annotated listing",
               .string = &run->html_path},
              TARGET_OPTIONS(tool),
              JSON_OPTION(tool),
              {0}},
      .notes = run_argument_help,
  };
  run->path = tool_parse(tool, &usage, argc, argv).items[0];
  run->times |= run->batches || run->trace_path || run->html_path;
  launch_check_options(tool, &run->options);
  if (!run->options.groups && (!run->options.global || !run->options.local))
    tool_fail_usage(tool, "give --global and --local, the work-items in all and in a workgroup, "
                          "or else --groups");
}

/* NULL past the last --arg. */
static const RunArgument *find_argument(const RunCommand *run, const char *option,
                                        const char *name) {
  const LaunchArguments *arguments = &run->arguments;
  if (arguments->is_shader)
    return run_find_bound(run->tool, &arguments->bindings, option, name);
  uint64_t index = tool_number(run->tool, option, name, UINT32_MAX);
  return index < arguments->listed.count ? &arguments->listed.items[index] : NULL;
}

static void add_output(RunCommand *run, const char *text, bool saves) {
  Tool *tool = run->tool;
  const char *option = saves ? "--save" : "--print";
  const char *which = run->arguments.is_shader ? "SET.BINDING" : "INDEX";
  size_t length = strcspn(text, ":");
  const char *rest = text + length + (text[length] != '\0');
  Output output = {.name = gt_arena_string(&tool->arena, text, length)};
  const RunArgument *argument = output.argument = find_argument(run, option, output.name);
  bool is_seeded = argument && argument->kind == RUN_SEEDED;
  if (!argument || argument->kind == RUN_VALUE || !(argument->data || (saves && is_seeded)))
    tool_fail_usage(tool, "%s: %s%s is not a buffer%s", option,
                    run->arguments.is_shader ? "" : "argument ", output.name,
                    is_seeded ? " with bounds" : "");
  if (saves)
    output.path = *rest ? rest : NULL;
  else
    output.type = *rest ? run_number_type(rest) : argument->type;
  if (!output.path && !output.type)
    tool_fail_usage(tool, "%s needs %s:%s, not '%s'", option, which,
                    saves ? "PATH" : "TYPE, with a type such as u32 or f32", text);
  LIST_PUSH(&tool->arena, run->outputs, output);
}

static void print_trace(void *stream, const char *line) {
  fprintf(stream, "%s\n", line);
}

/* A run that fails writes no JSON, so standard error gets its text in any case. */
static void print_kernel_output(void *context, gputd_stream stream, const char *text,
                                size_t length) {
  RunCommand *run = context;
  if (run->tool->json)
    gt_text_bytes(&run->printed[stream], text, length);
  if (stream == GPUTD_STREAM_ERROR || !run->tool->json) {
    FILE *file = stream == GPUTD_STREAM_ERROR ? stderr : stdout;
    fwrite(text, 1, length, file);
    fflush(file);
  }
}

/* Once a second, and only after the first. */
static void show_progress(void *context, uint64_t workgroup, uint64_t workgroups) {
  Progress *progress = context;
  time_t now = time(NULL);
  if (now == progress->shown || now < progress->started + 2)
    return;
  progress->shown = now;
  fprintf(stderr, "\rworkgroup %llu of %llu (%.0f%%), %.0f s\033[K", workgroup + 1ULL,
          (unsigned long long)workgroups, 100.0 * (double)workgroup / (double)workgroups,
          difftime(now, progress->started));
}

/* Debug information is read only once a fault or the timing report needs it. */
static const char *find_source(void *context, uint32_t section, uint64_t offset) {
  RunCommand *run = context;
  gputd_diagnostic diagnostic;
  if (!run->has_read_sources &&
      gputd_source_map_create(run->file.data, run->file.size, &run->sources, &diagnostic))
    fprintf(stderr, "%s: warning: %s: no source lines are shown: %s\n", run->tool->name, run->path,
            gputd_diagnostic_message(&diagnostic));
  run->has_read_sources = true;
  return run->sources ? gputd_source_map_describe(run->sources, section, offset) : NULL;
}

static void configure(RunCommand *run) {
  Tool *tool = run->tool;
  launch_count_work_items(tool, &run->options, run->launch);
  run->arguments = launch_configure(tool, &run->options, run->launch);
  launch_set(tool, run->launch, GPUTD_SIM_TIMING, run->times);
  launch_set(tool, run->launch, GPUTD_SIM_TIMELINE, run->trace_path || run->html_path);
  gputd_sim_symbolize(run->launch, find_source, run);
  run->printed[GPUTD_STREAM_OUTPUT] = run->printed[GPUTD_STREAM_ERROR] =
      (Text){.arena = &tool->arena};
  gputd_sim_print(run->launch, print_kernel_output, run);
  if (run->traces)
    gputd_sim_trace(run->launch, print_trace, stderr);
  launch_set(tool, run->launch, GPUTD_SIM_PORTABLE, run->is_portable);
  launch_set(tool, run->launch, GPUTD_SIM_THREADS,
             run->threads ? run->threads : (uint64_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1));
  run->progress.started = time(NULL);
  if (!run->traces && isatty(STDERR_FILENO))
    gputd_sim_watch(run->launch, show_progress, &run->progress);
  for (uint32_t i = 0; i < run->saves.count; i++)
    add_output(run, run->saves.items[i], true);
  for (uint32_t i = 0; i < run->prints.count; i++)
    add_output(run, run->prints.items[i], false);
}

static void simulate(const RunCommand *run) {
  Tool *tool = run->tool;
  gputd_diagnostic diagnostic;
  gputd_status status = launch_run(tool, &run->options, run->launch, &diagnostic);
  if (run->progress.shown)
    fputs("\r\033[K", stderr);
  if (status == GPUTD_ERROR_LIMIT && gputd_sim_instructions(run->launch) >= run->options.max_steps)
    tool_fail(tool, "%s; --max-steps raises it", gputd_diagnostic_message(&diagnostic));
  tool_require(tool, status, &diagnostic);
  if (run->times && !run->launch->timing)
    tool_fail(tool, UNTIMED_MESSAGE);
}

/* A seeded buffer is saved as the pages that were written, each after its offset. */
static void save(const RunCommand *run, const Output *output) {
  const RunArgument *argument = output->argument;
  if (argument->kind != RUN_SEEDED) {
    RunArgument packed = run_pack_levels(run->tool, *argument);
    tool_stage_file(run->tool, output->path, packed.data, packed.size);
    return;
  }
  Text pages = {.arena = &run->tool->arena};
  int64_t offset;
  const void *page;
  for (size_t i = 0; argument->is_passed &&
                     (page = gputd_sim_written_page(run->launch, argument->index, i, &offset));
       i++) {
    gt_text_bytes(&pages, &offset, sizeof offset);
    gt_text_bytes(&pages, page, GPUTD_SEEDED_PAGE_BYTES);
  }
  tool_stage_file(run->tool, output->path, pages.data, pages.length);
}

/* JSON has no infinity and no NaN, and Jansson no integer over 63 bits. Those stay strings. */
static json_t *numbers_as_json(StringList numbers) {
  json_t *array = json_array();
  for (uint32_t i = 0; i < numbers.count; i++) {
    json_t *number = json_loads(numbers.items[i], JSON_DECODE_ANY, NULL);
    json_array_append_new(array, number ? number : json_string(numbers.items[i]));
  }
  return array;
}

static json_t *output_as_json(const RunCommand *run, const Output *output, StringList numbers) {
  if (run->arguments.is_shader)
    return json_pack("{s:s, s:o}", "binding", output->name, "values", numbers_as_json(numbers));
  return json_pack("{s:i, s:o}", "argument", output->argument->index, "values",
                   numbers_as_json(numbers));
}

static void write_files(const RunCommand *run) {
  Tool *tool = run->tool;
  const Timing *timing = run->launch->timing;
  for (uint32_t i = 0; i < run->outputs.count; i++)
    if (run->outputs.items[i].path)
      save(run, &run->outputs.items[i]);
  if (run->trace_path) {
    Text trace = {.arena = &tool->arena};
    gt_write_timing_trace(&trace, timing);
    tool_stage_file(tool, run->trace_path, trace.data, trace.length);
  }
  if (run->html_path) {
    Text page = {.arena = &tool->arena};
    gt_write_timing_html(&page, timing, run->batches);
    tool_stage_file(tool, run->html_path, page.data, page.length);
  }
  tool_commit_files(tool);
}

static void print_timing(const RunCommand *run, const Timing *timing) {
  Text text = {.arena = &run->tool->arena};
  gt_write_timing_summary(&text, timing, run->batches);
  gt_write_worst_sites(&text, timing, run->worst);
  printf("%s\n%s\n", text.data, TIMING_DISCLAIMER);
}

/* JSON holds only UTF-8. Any other text is read as Latin-1. */
static json_t *text_as_json(const Text *text) {
  json_t *string = json_stringn(text->length ? text->data : "", text->length);
  if (string)
    return string;
  Text wide = {.arena = text->arena};
  for (uint32_t i = 0; i < text->length; i++) {
    uint8_t byte = (uint8_t)text->data[i], pair[] = {0xc0 | byte >> 6, 0x80 | (byte & 0x3f)};
    gt_text_bytes(&wide, byte < 0x80 ? &byte : pair, byte < 0x80 ? 1 : 2);
  }
  return json_stringn(wide.data, wide.length);
}

static void print_json(const RunCommand *run, const char *target, json_t *buffers) {
  const Timing *timing = run->launch->timing;
  json_t *document =
      json_pack("{s:s, s:s, s:I, s:I, s:o}", "kernel", run->launch->kernel->name, "target", target,
                "waves", (json_int_t)gputd_sim_waves(run->launch), "instructions",
                (json_int_t)gputd_sim_instructions(run->launch), "buffers", buffers);
  json_object_set_new(document, "stdout", text_as_json(&run->printed[GPUTD_STREAM_OUTPUT]));
  json_object_set_new(document, "stderr", text_as_json(&run->printed[GPUTD_STREAM_ERROR]));
  if (timing) {
    json_object_update_new(document, gt_timing_json(timing, run->batches));
    json_object_set_new(document, "listing", gt_timing_sites_json(timing));
  }
  tool_print_json(run->tool, document);
}

static void report(const RunCommand *run, const char *target) {
  Tool *tool = run->tool;
  json_t *buffers = tool->json ? json_array() : NULL;
  for (uint32_t n = 0; n < run->outputs.count; n++) {
    const Output *output = &run->outputs.items[n];
    if (output->path)
      continue;
    RunArgument packed = run_pack_levels(tool, *output->argument);
    StringList numbers = run_format_numbers(tool, output->type, packed.data, packed.size);
    if (tool->json) {
      json_array_append_new(buffers, output_as_json(run, output, numbers));
      continue;
    }
    for (uint32_t i = 0; i < numbers.count; i++)
      printf("%s%s", i ? " " : "", numbers.items[i]);
    putchar('\n');
  }
  if (tool->json)
    print_json(run, target, buffers);
  else if (run->times)
    print_timing(run, run->launch->timing);
}

static void choose_device(const RunCommand *run, gputd_sim_program *program) {
  Tool *tool = run->tool;
  gputd_subtarget *st = gputd_sim_subtarget(program);
  gputd_diagnostic diagnostic;
  if (run->device)
    tool_require(tool, launch_move_to(tool, program, run->device, &diagnostic), &diagnostic);
  tool_require(tool, tool_change_subtarget(tool, st, &diagnostic), &diagnostic);
  if (run->batches && !(st->clock_mhz && st->host_link_mbps))
    tool_fail(tool, "--batches needs '%s'; name a product with --target, or give it with --set",
              st->clock_mhz ? "host-link-mbps" : "clock-mhz");
}

int command_run(Tool *tool, int argc, char **argv) {
  RunCommand run = {.tool = tool, .options = DEFAULT_LAUNCH_OPTIONS, .worst = 5};
  parse_options(&run, argc, argv);
  run.file =
      choose_code(tool, run.path, tool_read_file(tool, run.path), run.device, run.options.kernel);
  gputd_sim_program *program = launch_load(tool, run.path, run.file);
  choose_device(&run, program);
  run.launch = launch_create(tool, &run.options, program);
  configure(&run);
  simulate(&run);
  write_files(&run);
  report(&run, gputd_subtarget_target_id(gputd_sim_subtarget(program)));
  gputd_sim_destroy_launch(run.launch);
  gputd_sim_unload(program);
  gputd_source_map_destroy(run.sources);
  return EXIT_OK;
}
