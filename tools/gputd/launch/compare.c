/* gputd compare: compiles one kernel for several GPUs, and times it on each. */
#include "commands.h"
#include "compiler.h"
#include "launching.h"
#include "report/timing.h"

#include <inttypes.h>
#include <stdio.h>

/* X(enumerator, title) */
#define ROWS(X)                                                                                    \
  X(ROW_TARGET, "")                                                                                \
  X(ROW_PROCESSOR, "processor")                                                                    \
  X(ROW_UNITS, "timed on")                                                                         \
  X(ROW_WAVE_SIZE, "wave size")                                                                    \
  X(ROW_REGS, "registers")                                                                         \
  X(ROW_WAVES, "waves a SIMD can hold")                                                            \
  X(ROW_INSTRUCTIONS, "instructions executed")                                                     \
  X(ROW_SLOTS, "ALU slots filled")                                                                 \
  X(ROW_TRANSACTIONS, "transactions")                                                              \
  X(ROW_BUSY, "vector pipe busy")                                                                  \
  X(ROW_BOUND, "bound by")                                                                         \
  X(ROW_STALL, "longest stall")                                                                    \
  X(ROW_CYCLES, "cycles")                                                                          \
  X(ROW_TIME, "microseconds")                                                                      \
  X(ROW_GFLOPS, "GFLOPS")
enum { ROWS(AS_CHOICE) NUM_ROWS };

typedef struct Column {
  Text cells[NUM_ROWS];
  const char *error;
} Column;

typedef struct Comparison {
  Tool *tool;
  const char *path;
  FileContents source;
  LaunchOptions options;
  const char *kernel;
  LIST(Column) columns;
  json_t *results;
} Comparison;

static StringList parse_options(Comparison *comparison, int argc, char **argv) {
  Tool *tool = comparison->tool;
  const Usage usage = {
      .operands = "KERNEL.ll|SHADER.spv TARGET...",
      .summary = "Compiles a kernel for each target, runs it under the timing model, and puts the\n"
                 "results side by side. A product is timed whole, and a processor on one unit.\n"
                 "Whatever the options leave out of the launch is made up, and shown.",
      .min_operands = 2,
      .max_operands = ANY_NUMBER,
      .options =
          (Option[]){
              LAUNCH_OPTIONS(&comparison->options), TARGET_OPTIONS(tool), JSON_OPTION(tool), {0}},
      .notes = run_argument_help,
  };
  StringList operands = tool_parse(tool, &usage, argc, argv);
  launch_check_options(tool, &comparison->options);
  return operands;
}

static double waves_that_fit(const Timing *timing) {
  return gputd_waves_per_simd(&timing->st, &timing->resources);
}

static void fill_column(Text cells[NUM_ROWS], const Timing *timing) {
  const gputd_subtarget *st = &timing->st;
  gt_text_string(&cells[ROW_PROCESSOR], st->name);
  gt_text_format(&cells[ROW_UNITS], "%u %s%s", timing->units,
                 choice_name(FIELD_unit_name, st->unit_name), plural(timing->units));
  gt_text_format(&cells[ROW_WAVE_SIZE], "%u", st->wave_size);
  gt_text_format(&cells[ROW_REGS], "%u", gputd_launch_get(&timing->resources, GPUTD_REGS));
  gt_text_format(&cells[ROW_WAVES], "%.3g", waves_that_fit(timing));
  gt_text_format(&cells[ROW_INSTRUCTIONS], "%" PRIu64, timing->instructions);
  if (gt_alu_slots(st) > 1)
    gt_text_format(&cells[ROW_SLOTS], "%.2f of %u",
                   share_of((double)timing->alu_slots, (double)timing->alu_issues),
                   gt_alu_slots(st));
  gt_text_format(&cells[ROW_TRANSACTIONS], "%" PRIu64, timing->traffic.transactions);
  gt_text_format(&cells[ROW_BUSY], "%.0f%%", 100 * timing_utilisation(timing, PIPE_VECTOR));
  gt_text_string(&cells[ROW_BOUND], gt_timing_bound(timing));
  gt_text_string(&cells[ROW_STALL], gt_stall_names[worst_stall(timing->stalls)]);
  gt_text_format(&cells[ROW_CYCLES], "%" PRIu64, timing->cycles);
  if (!st->clock_mhz)
    return;
  double seconds = gt_timing_seconds(timing);
  gt_text_format(&cells[ROW_TIME], "%.2f", 1e6 * seconds);
  gt_text_format(&cells[ROW_GFLOPS], "%.1f",
                 (double)gt_timing_roofline(timing).flops / seconds / 1e9);
}

static void add_result(Comparison *comparison, Column *column, json_t *result,
                       const Timing *timing) {
  comparison->kernel =
      gt_arena_string(&comparison->tool->arena, timing->kernel, strlen(timing->kernel));
  fill_column(column->cells, timing);
  json_object_update_new(result, json_pack("{s:s, s:i, s:i, s:o, s:I}", "processor",
                                           timing->st.name, "wave_size", timing->st.wave_size,
                                           "regs", gputd_launch_get(&timing->resources, GPUTD_REGS),
                                           "waves_per_simd", gt_json_number(waves_that_fit(timing)),
                                           "instructions", (json_int_t)timing->instructions));
  json_object_update_new(result, gt_timing_json(timing, 0));
}

/* A launch that no target could accept, such as one with a wrong argument, ends the tool. */
static gputd_status time_program(Comparison *comparison, gputd_sim_program *program, Column *column,
                                 json_t *result, gputd_diagnostic *diagnostic) {
  Tool *tool = comparison->tool;
  tool_require(tool, launch_move_to(tool, program, column->cells[ROW_TARGET].data, diagnostic),
               diagnostic);
  tool_require(tool, tool_change_subtarget(tool, gputd_sim_subtarget(program), diagnostic),
               diagnostic);
  gputd_sim_launch *launch = launch_create(tool, &comparison->options, program);
  launch_count_work_items(tool, &comparison->options, launch);
  launch_generate_missing(tool, &comparison->options, launch);
  launch_configure(tool, &comparison->options, launch);
  launch_set(tool, launch, GPUTD_SIM_TIMING, true);
  gputd_status status = launch_run(tool, &comparison->options, launch, diagnostic);
  if (status == GPUTD_OK && launch->timing)
    add_result(comparison, column, result, launch->timing);
  else if (status == GPUTD_OK)
    status = gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED, UNTIMED_MESSAGE);
  gputd_sim_destroy_launch(launch);
  return status;
}

static void add_target(Comparison *comparison, const char *target) {
  Tool *tool = comparison->tool;
  Compiled compiled = compile_for(tool, comparison->path, comparison->source, target);
  Column column = {.error = compiled.error};
  for (unsigned row = 0; row < NUM_ROWS; row++)
    column.cells[row].arena = &tool->arena;
  gt_text_string(&column.cells[ROW_TARGET], target);
  json_t *result = json_pack("{s:s}", "target", target);
  json_array_append_new(comparison->results, result);
  gputd_diagnostic diagnostic;
  gputd_sim_program *program = NULL;
  if (!column.error &&
      (gputd_sim_load(compiled.program.data, compiled.program.size, &program, &diagnostic) !=
           GPUTD_OK ||
       time_program(comparison, program, &column, result, &diagnostic) != GPUTD_OK)) {
    const char *message = gputd_diagnostic_message(&diagnostic);
    column.error = gt_arena_string(&tool->arena, message, strlen(message));
  }
  gputd_sim_unload(program);
  if (column.error) {
    tool_error(tool, "%s: %s", target, column.error);
    json_object_set_new(result, "error", json_string(column.error));
  }
  LIST_PUSH(&tool->arena, comparison->columns, column);
}

static int width_of(const Column *column) {
  uint32_t width = 1;
  for (unsigned row = 0; row < NUM_ROWS; row++)
    width = MAX(width, column->cells[row].length);
  return (int)width;
}

static void print_row(const Comparison *comparison, unsigned row) {
#define AS_TITLE(id, title) title,
  static const char *const titles[] = {ROWS(AS_TITLE)};
  const Column *first = comparison->columns.items, *end = first + comparison->columns.count;
  bool is_empty = true;
  for (const Column *column = first; column < end; column++)
    is_empty &= !column->cells[row].length;
  if (is_empty)
    return;
  printf("%-21s", titles[row]);
  for (const Column *column = first; column < end; column++)
    printf("  %*s", width_of(column), column->cells[row].length ? column->cells[row].data : "-");
  putchar('\n');
}

static const char *spell_launch(const Comparison *comparison) {
  const LaunchOptions *options = &comparison->options;
  Text text = {.arena = &comparison->tool->arena};
  gt_text_format(&text, "--kernel %s --global %s --local %s", comparison->kernel, options->global,
                 options->local);
  for (uint32_t i = 0; i < options->spellings.count; i++)
    gt_text_format(&text, " --arg %s", options->spellings.items[i]);
  for (uint32_t i = 0; i < options->binds.count; i++)
    gt_text_format(&text, " --bind %s", options->binds.items[i]);
  for (uint32_t i = 0; i < options->pushes.count; i++)
    gt_text_format(&text, " --push %s", options->pushes.items[i]);
  return text.data;
}

static void report(const Comparison *comparison) {
  if (comparison->tool->json) {
    tool_print_json(comparison->tool,
                    json_pack("{s:s, s:s, s:O}", "kernel", comparison->kernel, "launch",
                              spell_launch(comparison), "targets", comparison->results));
    return;
  }
  printf("%s\n\n", spell_launch(comparison));
  for (unsigned row = 0; row < NUM_ROWS; row++)
    print_row(comparison, row);
  printf("\n%s\n", TIMING_DISCLAIMER);
}

int command_compare(Tool *tool, int argc, char **argv) {
  Comparison comparison = {.tool = tool, .options = DEFAULT_LAUNCH_OPTIONS};
  StringList operands = parse_options(&comparison, argc, argv);
  for (uint32_t i = 1; i < operands.count; i++)
    tool_subtarget(tool, operands.items[i]); /* A wrong name is refused before any work. */
  comparison.path = operands.items[0];
  comparison.source = tool_read_file(tool, comparison.path);
  comparison.results = json_array();
  int status = EXIT_OK;
  for (uint32_t i = 1; i < operands.count; i++) {
    add_target(&comparison, operands.items[i]);
    status = LIST_LAST(comparison.columns).error ? EXIT_REFUSED : status;
  }
  if (comparison.kernel)
    report(&comparison);
  json_decref(comparison.results);
  return status;
}
