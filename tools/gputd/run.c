/* gputd run: launches a kernel in the simulator. */
#include "commands.h"
#include "run_arguments.h"
#include "support/text.h"

#include <stdio.h>

typedef struct Extent {
  uint64_t values[3];
  unsigned count;
} Extent;

/* --save's INDEX:PATH, or --print's INDEX[:TYPE]. */
typedef struct Output {
  unsigned index;
  const char *path;
  const NumberType *type;
} Output;

typedef struct Run {
  Tool *tool;
  const char *path, *kernel, *global, *local, *offset;
  StringList spellings, saves, prints, allowed;
  uint64_t max_steps, dynamic_lds;
  bool traces;
  gputd_sim_launch *launch;
  LIST(RunArgument) arguments;
  LIST(Output) outputs;
} Run;

static void parse_options(Run *run, int argc, char **argv) {
  Tool *tool = run->tool;
  const Usage usage = {
      .operands = "PROGRAM",
      .summary = "Runs a kernel of a code object in the simulator. The exit status is 1 if the\n"
                 "kernel misses a wait, breaks a hazard, leaves its memory or races.",
      .min_operands = 1,
      .max_operands = 1,
      .options =
          (Option[]){
              {"kernel", "NAME", "Which kernel, if there are several", .string = &run->kernel},
              {"global", "X[,Y,Z]", "The work-items of the launch", .string = &run->global},
              {"local", "X[,Y,Z]", "The work-items of a workgroup", .string = &run->local},
              {"offset", "X[,Y,Z]", "The first global ID (default 0)", .string = &run->offset},
              {"arg", "ARG", "The next argument; see below", .list = &run->spellings},
              {"save", "INDEX:PATH", "Write an argument's buffer to a file; 0 is the first",
               .list = &run->saves},
              {"print", "INDEX[:TYPE]", "Print an argument's buffer", .list = &run->prints},
              {"dynamic-lds", "BYTES", "LDS for HIP's extern __shared__ arrays",
               .large_number = &run->dynamic_lds},
              {"max-steps", "N", "The step limit: instructions in one workgroup (default 50000000)",
               .large_number = &run->max_steps},
              {"allow", "CHECK", "Do not stop at races, divergent-barriers or undefined",
               .list = &run->allowed},
              {"trace", NULL, "Show each instruction and its results on standard error",
               .flag = &run->traces},
              TARGET_OPTIONS(tool),
              JSON_OPTION(tool),
              {0}},
      .notes = run_argument_help,
  };
  run->path = tool_parse(tool, &usage, argc, argv).items[0];
  if (!run->global || !run->local)
    tool_fail_usage(tool, "give --global and --local, the work-items in all and in a workgroup");
}

static Extent parse_extent(Tool *tool, const char *option, const char *text, uint64_t least,
                           uint64_t most) {
  Extent extent = {{least, least, least}, 0};
  for (const char *part = text; part; extent.count++) {
    size_t length = strcspn(part, ",");
    uint64_t value = tool_number(tool, option, gt_arena_string(&tool->arena, part, length), most);
    if (extent.count == 3 || value < least)
      tool_fail_usage(tool, "%s needs one to three %snumbers, not '%s'", option,
                      least ? "positive " : "", text);
    extent.values[extent.count] = value;
    part = part[length] ? part + length + 1 : NULL;
  }
  return extent;
}

static void add_output(Run *run, const char *text, bool saves) {
  Tool *tool = run->tool;
  const char *option = saves ? "--save" : "--print";
  size_t length = strcspn(text, ":");
  const char *rest = text + length + (text[length] != '\0');
  Output output = {.index = (unsigned)tool_number(
                       tool, option, gt_arena_string(&tool->arena, text, length), UINT32_MAX)};
  const RunArgument *argument =
      output.index < run->arguments.count ? &run->arguments.items[output.index] : NULL;
  if (!argument || !(argument->data || (saves && argument->is_seeded)))
    tool_fail_usage(tool, "%s: argument %u is not a buffer%s", option, output.index,
                    argument && argument->is_seeded ? " with bounds" : "");
  if (saves)
    output.path = *rest ? rest : NULL;
  else
    output.type = *rest ? run_number_type(rest) : argument->type;
  if (!output.path && !output.type)
    tool_fail_usage(tool, "%s needs %s, not '%s'", option,
                    saves ? "INDEX:PATH" : "INDEX:TYPE, with a type such as u32 or f32", text);
  LIST_PUSH(&tool->arena, run->outputs, output);
}

static void set_option(const Run *run, gputd_sim_option option, uint64_t value) {
  gputd_diagnostic diagnostic;
  tool_require(run->tool, gputd_sim_set(run->launch, option, value, &diagnostic), &diagnostic);
}

static gputd_sim_option check_named(const Tool *tool, const char *name) {
  if (strcmp(name, "races") == 0)
    return GPUTD_SIM_ALLOW_RACES;
  if (strcmp(name, "divergent-barriers") == 0)
    return GPUTD_SIM_ALLOW_DIVERGENT_BARRIERS;
  if (strcmp(name, "undefined") != 0)
    tool_fail_usage(tool, "--allow takes races, divergent-barriers or undefined, not '%s'", name);
  return GPUTD_SIM_ALLOW_UNDEFINED;
}

static void print_trace(void *stream, const char *line) {
  fprintf(stream, "%s\n", line);
}

static void configure(Run *run) {
  Tool *tool = run->tool;
  set_option(run, GPUTD_SIM_MAX_STEPS, run->max_steps);
  set_option(run, GPUTD_SIM_DYNAMIC_LDS, run->dynamic_lds);
  for (uint32_t i = 0; i < run->allowed.count; i++)
    set_option(run, check_named(tool, run->allowed.items[i]), true);
  if (run->traces)
    gputd_sim_trace(run->launch, print_trace, stderr);
  for (uint32_t i = 0; i < run->spellings.count; i++)
    LIST_PUSH(&tool->arena, run->arguments,
              run_add_argument(tool, run->launch, run->spellings.items[i]));
  for (uint32_t i = 0; i < run->saves.count; i++)
    add_output(run, run->saves.items[i], true);
  for (uint32_t i = 0; i < run->prints.count; i++)
    add_output(run, run->prints.items[i], false);
}

static void simulate(const Run *run) {
  Tool *tool = run->tool;
  Extent global = parse_extent(tool, "--global", run->global, 1, UINT32_MAX);
  Extent local = parse_extent(tool, "--local", run->local, 1, UINT32_MAX);
  Extent offset = parse_extent(tool, "--offset", run->offset, 0, UINT64_MAX);
  uint32_t global_size[3], local_size[3];
  for (unsigned axis = 0; axis < 3; axis++) {
    global_size[axis] = (uint32_t)global.values[axis];
    local_size[axis] = (uint32_t)local.values[axis];
  }
  gputd_diagnostic diagnostic;
  gputd_status status =
      gputd_sim_run(run->launch, MAX(MAX(global.count, local.count), offset.count), global_size,
                    local_size, offset.values, &diagnostic);
  if (status == GPUTD_ERROR_LIMIT && gputd_sim_instructions(run->launch) >= run->max_steps)
    tool_fail(tool, "%s; --max-steps raises it", gputd_diagnostic_message(&diagnostic));
  tool_require(tool, status, &diagnostic);
}

/* A seeded buffer is saved as the pages that were written, each after its offset. */
static void save(const Run *run, const Output *output) {
  const RunArgument *argument = &run->arguments.items[output->index];
  if (!argument->is_seeded) {
    tool_write_file(run->tool, output->path, argument->data, argument->size);
    return;
  }
  Text pages = {.arena = &run->tool->arena};
  int64_t offset;
  const void *page;
  for (size_t i = 0; (page = gputd_sim_written_page(run->launch, output->index, i, &offset)); i++) {
    gt_text_bytes(&pages, &offset, sizeof offset);
    gt_text_bytes(&pages, page, GPUTD_SEEDED_PAGE_BYTES);
  }
  tool_write_file(run->tool, output->path, pages.data, pages.length);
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

static void report(const Run *run, const char *kernel, const char *target) {
  Tool *tool = run->tool;
  json_t *buffers = tool->json ? json_array() : NULL;
  for (uint32_t n = 0; n < run->outputs.count; n++) {
    const Output *output = &run->outputs.items[n];
    if (output->path) {
      save(run, output);
      continue;
    }
    StringList numbers =
        run_format_numbers(tool, &run->arguments.items[output->index], output->type);
    if (tool->json) {
      json_array_append_new(buffers, json_pack("{s:i, s:o}", "argument", output->index, "values",
                                               numbers_as_json(numbers)));
      continue;
    }
    for (uint32_t i = 0; i < numbers.count; i++)
      printf("%s%s", i ? " " : "", numbers.items[i]);
    putchar('\n');
  }
  if (tool->json)
    tool_print_json(tool,
                    json_pack("{s:s, s:s, s:I, s:I, s:o}", "kernel", kernel, "target", target,
                              "waves", (json_int_t)gputd_sim_waves(run->launch), "instructions",
                              (json_int_t)gputd_sim_instructions(run->launch), "buffers", buffers));
}

int command_run(Tool *tool, int argc, char **argv) {
  Run run = {.tool = tool, .offset = "0", .max_steps = GPUTD_SIM_DEFAULT_MAX_STEPS};
  parse_options(&run, argc, argv);
  FileContents file = tool_read_file(tool, run.path);
  gputd_diagnostic diagnostic;
  gputd_sim_program *program;
  if (gputd_sim_load(file.data, file.size, &program, &diagnostic) != GPUTD_OK)
    tool_fail(tool, "%s: %s", run.path, gputd_diagnostic_message(&diagnostic));
  gputd_subtarget *st = gputd_sim_subtarget(program);
  tool_require(tool, tool_change_subtarget(tool, st, &diagnostic), &diagnostic);
  tool_require(tool, gputd_sim_create_launch(program, run.kernel, &run.launch, &diagnostic),
               &diagnostic);
  configure(&run);
  simulate(&run);
  report(&run, run.kernel ? run.kernel : gputd_sim_kernel(program, 0),
         gputd_subtarget_target_id(st));
  gputd_sim_destroy_launch(run.launch);
  gputd_sim_unload(program);
  return EXIT_OK;
}
