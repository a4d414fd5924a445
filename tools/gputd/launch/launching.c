#include "launching.h"

#include "inspect/artifact.h"
#include "target/subtarget.h"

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

RunArgument *launch_configure(Tool *tool, const LaunchOptions *options, gputd_sim_launch *launch) {
  launch_set(tool, launch, GPUTD_SIM_MAX_STEPS, options->max_steps);
  launch_set(tool, launch, GPUTD_SIM_DYNAMIC_LDS, options->dynamic_lds);
  launch_set(tool, launch, GPUTD_SIM_COOPERATIVE, options->is_cooperative);
  for (uint32_t i = 0; i < options->allowed.count; i++)
    launch_set(tool, launch, launch_allowance(tool, options->allowed.items[i]), true);
  RunArgument *arguments = NEW_ARRAY(&tool->arena, RunArgument, options->spellings.count);
  for (uint32_t i = 0; i < options->spellings.count; i++)
    arguments[i] = run_add_argument(tool, launch, options->spellings.items[i]);
  return arguments;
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
