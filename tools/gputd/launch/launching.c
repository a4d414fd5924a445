#include "launching.h"

#include "inspect/artifact.h"
#include "target/subtarget.h"

#include <inttypes.h>

typedef struct Extent {
  uint64_t values[3];
  unsigned count;
} Extent;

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

gputd_sim_option launch_allowance(const Tool *tool, const char *name) {
  gputd_sim_option option;
  if (!gputd_sim_find_allowance(name, &option))
    tool_fail_usage(tool, "--allow takes " ALLOWED_CHECKS ", not '%s'", name);
  return option;
}

gputd_sim_program *launch_load(Tool *tool, const char *path, FileContents code) {
  gputd_sim_program *program;
  gputd_diagnostic diagnostic;
  if (gputd_sim_load(code.data, code.size, &program, &diagnostic) != GPUTD_OK)
    tool_fail(tool, "%s: %s", path, gputd_diagnostic_message(&diagnostic));
  return program;
}

StringList launch_symbols(Tool *tool, const gputd_sim_program *program) {
  StringList symbols = {0};
  for (const char *symbol; (symbol = gputd_sim_kernel(program, symbols.count));)
    LIST_PUSH(&tool->arena, symbols, gt_arena_string(&tool->arena, symbol, strlen(symbol)));
  return symbols;
}

/* The device is taken to be set up as the code needs, so only the processors must agree. */
gputd_status launch_move_to(Tool *tool, gputd_sim_program *program, const char *device,
                            gputd_diagnostic *diagnostic) {
  gputd_subtarget *st = gputd_sim_subtarget(program);
  const gputd_subtarget *wanted = tool_plain_subtarget(tool, device);
  if (st->level != LEVEL_NATIVE && strcmp(st->name, wanted->name) != 0)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                       "the listing is for %s, and the device is %s", st->name, wanted->name);
  if (!gputd_is_compatible(tool_plain_subtarget(tool, st->name), wanted, diagnostic))
    return GPUTD_ERROR_UNSUPPORTED;
  gputd_subtarget code = *st;
  *st = *wanted;
  st->id.xnack = st->id.xnack ? SETTING_ANY : SETTING_UNSUPPORTED;
  st->id.sramecc = st->id.sramecc ? SETTING_ANY : SETTING_UNSUPPORTED;
  return gt_set_up_for_code(st, &code, diagnostic);
}

/* "gemm", "gemm<64>" and "blas::gemm" all name "void blas::gemm<64>(float*)". */
static bool names_function(const char *typed, const char *signature) {
  for (const char *at = signature; *typed && (at = strstr(at, typed)); at++)
    if ((at == signature || strchr(" :", at[-1])) && strchr("(<", at[strlen(typed)]))
      return true;
  return false;
}

const char *launch_symbol_of(Tool *tool, StringList symbols, const char *typed) {
  const char *found = typed;
  Text matches = {.arena = &tool->arena};
  unsigned count = 0;
  for (uint32_t i = 0; typed && i < symbols.count; i++) {
    const char *symbol = symbols.items[i];
    if (strcmp(symbol, typed) == 0)
      return typed;
    const char *signature = gt_demangle(&tool->arena, symbol);
    if (names_function(typed, signature)) {
      gt_text_format(&matches, "%s'%s'", count++ ? ", " : "", signature);
      found = symbol;
    }
  }
  if (count > 1)
    tool_fail(tool, "'%s' fits %u kernels: %s", typed, count, matches.data);
  return found;
}

gputd_sim_launch *launch_create(Tool *tool, const LaunchOptions *options,
                                gputd_sim_program *program) {
  gputd_sim_launch *launch;
  gputd_diagnostic diagnostic;
  const char *symbol = launch_symbol_of(tool, launch_symbols(tool, program), options->kernel);
  tool_require(tool, gputd_sim_create_launch(program, symbol, &launch, &diagnostic), &diagnostic);
  return launch;
}

void launch_set(const Tool *tool, gputd_sim_launch *launch, gputd_sim_option option,
                uint64_t value) {
  gputd_diagnostic diagnostic;
  tool_require(tool, gputd_sim_set(launch, option, value, &diagnostic), &diagnostic);
}

void launch_check_options(const Tool *tool, const LaunchOptions *options) {
  if (options->groups && options->global)
    tool_fail_usage(tool, "give --groups or --global, not both");
  if (options->spellings.count && (options->binds.count || options->pushes.count))
    tool_fail_usage(tool, "give --arg, or else a shader's --bind and --push, not both");
}

static const char *spell_extent(Tool *tool, Extent extent) {
  Text text = {.arena = &tool->arena};
  for (unsigned axis = 0; axis < extent.count; axis++)
    gt_text_format(&text, "%s%" PRIu64, axis ? "," : "", extent.values[axis]);
  return text.data;
}

static Extent required_extent(const Tool *tool, const gputd_sim_launch *launch) {
  if (!gputd_sim_required_size(launch, 0))
    tool_fail_usage(tool, "--groups needs --local, since the kernel requires no workgroup size");
  Extent extent = {.count = 1};
  for (unsigned axis = 0; axis < 3; axis++) {
    extent.values[axis] = MAX(gputd_sim_required_size(launch, axis), 1);
    extent.count = extent.values[axis] > 1 ? axis + 1 : extent.count;
  }
  return extent;
}

void launch_count_work_items(Tool *tool, LaunchOptions *options, const gputd_sim_launch *launch) {
  if (!options->groups)
    return;
  Extent global = parse_extent(tool, "--groups", options->groups, 1, UINT32_MAX);
  Extent local = options->local ? parse_extent(tool, "--local", options->local, 1, UINT32_MAX)
                                : required_extent(tool, launch);
  global.count = MAX(global.count, local.count);
  for (unsigned axis = 0; axis < 3; axis++) {
    global.values[axis] *= local.values[axis];
    if (global.values[axis] > UINT32_MAX)
      tool_fail(tool, "--groups %s makes over %" PRIu32 " work-items along one axis",
                options->groups, UINT32_MAX);
  }
  options->global = spell_extent(tool, global);
  options->local = spell_extent(tool, local);
}

static Bindings bind_shader(Tool *tool, const LaunchOptions *options, gputd_sim_launch *launch) {
  if (!run_is_shader(launch))
    tool_fail(tool, "--bind and --push are for shaders, and this kernel takes --arg");
  Extent global = parse_extent(tool, "--global", options->global, 1, UINT32_MAX);
  Extent local = parse_extent(tool, "--local", options->local, 1, UINT32_MAX);
  uint32_t groups[3];
  for (unsigned axis = 0; axis < 3; axis++)
    groups[axis] = (uint32_t)((global.values[axis] + local.values[axis] - 1) / local.values[axis]);
  return run_bind(tool, launch, options->binds, options->pushes, groups);
}

static LaunchArguments add_arguments(Tool *tool, const LaunchOptions *options,
                                     gputd_sim_launch *launch) {
  bool looks_so = gputd_sim_num_parameters(launch) && run_is_shader(launch);
  if (options->binds.count || options->pushes.count || (looks_so && !options->spellings.count))
    return (LaunchArguments){.bindings = bind_shader(tool, options, launch), .is_shader = true};
  LaunchArguments arguments = {0};
  const gputd_subtarget *st = gputd_sim_launch_subtarget(launch);
  for (uint32_t i = 0; i < options->spellings.count; i++) {
    RunArgument argument =
        run_read_argument((Spelling){tool, st, options->spellings.items[i], false});
    run_pass_argument(tool, launch, &argument);
    LIST_PUSH(&tool->arena, arguments.listed, argument);
  }
  return arguments;
}

LaunchArguments launch_configure(Tool *tool, const LaunchOptions *options,
                                 gputd_sim_launch *launch) {
  launch_set(tool, launch, GPUTD_SIM_MAX_STEPS, options->max_steps);
  launch_set(tool, launch, GPUTD_SIM_DYNAMIC_LDS, options->dynamic_lds);
  launch_set(tool, launch, GPUTD_SIM_COOPERATIVE, options->is_cooperative);
  for (uint32_t i = 0; i < options->allowed.count; i++)
    launch_set(tool, launch, launch_allowance(tool, options->allowed.items[i]), true);
  return add_arguments(tool, options, launch);
}

gputd_status launch_run(Tool *tool, const LaunchOptions *options, gputd_sim_launch *launch,
                        gputd_diagnostic *diagnostic) {
  Extent global = parse_extent(tool, "--global", options->global, 1, UINT32_MAX);
  Extent local = parse_extent(tool, "--local", options->local, 1, UINT32_MAX);
  Extent offset = parse_extent(tool, "--offset", options->offset, 0, UINT64_MAX);
  uint32_t global_size[3], local_size[3];
  for (unsigned axis = 0; axis < 3; axis++) {
    global_size[axis] = (uint32_t)global.values[axis];
    local_size[axis] = (uint32_t)local.values[axis];
  }
  return gputd_sim_run(launch, MAX(MAX(global.count, local.count), offset.count), global_size,
                       local_size, offset.values, diagnostic);
}
