/* Makes up a launch for a kernel whose host program is not at hand. */
#include "launching.h"
#include "sim/launch.h"

enum { SIDE = 64, LOCAL_SIDE = 8, LOCAL_BYTES = 4096 };

static bool has_type(const KernelArg *arg, const char *name) {
  return arg->type_name && strncmp(arg->type_name, name, strlen(name)) == 0;
}

static void spell_value(Text *out, const KernelArg *arg) {
  const char *type = has_type(arg, "double")                                             ? "f64"
                     : has_type(arg, "float")                                            ? "f32"
                     : has_type(arg, "half")                                             ? "f16"
                     : arg->size == 8 && !has_type(arg, "int") && !has_type(arg, "uint") ? "u64"
                     : arg->size % 4 == 0                                                ? "u32"
                                                                                         : "u8";
  unsigned bytes = type[1] == '8' ? 1 : type[1] == '1' ? 2 : type[1] == '3' ? 4 : 8;
  gt_text_string(out, type);
  for (unsigned i = 0; i < arg->size / bytes; i++)
    gt_text_format(out, "%c%g", i ? ',' : ':', type[0] == 'f' ? 0.75 : SIDE);
}

static void spell_argument(Text *out, const KernelArg *arg, uint32_t index) {
  const char *suffix = arg->name ? strrchr(arg->name, '.') : NULL;
  if (suffix && strcmp(suffix, ".size") == 0) /* Of a shader's buffer, which here has no bounds. */
    gt_text_string(out, "u32:0xffffffff");
  else if (arg->kind == ARG_BY_VALUE)
    spell_value(out, arg);
  else if (arg->kind == ARG_DYNAMIC_SHARED_POINTER)
    gt_text_format(out, "local:%d", LOCAL_BYTES);
  else if (arg->kind == ARG_SAMPLER)
    gt_text_string(out, "sampler:unnormalized:clamp_to_edge:linear");
  else if (arg->kind == ARG_IMAGE)
    gt_text_format(out, "%s:rgba:float:zeros",
                   has_type(arg, "image3d")   ? "image3d:64x64x4"
                   : has_type(arg, "image1d") ? "image1d:64"
                                              : "image2d:64x64");
  else
    gt_text_format(out, "seeded:%u:%s", index + 1,
                   has_type(arg, "float")    ? "f32"
                   : has_type(arg, "double") ? "f64"
                                             : "index");
}

static void generate_sizes(Tool *tool, LaunchOptions *options, const LoadedKernel *kernel) {
  const uint32_t *required = kernel->required_workgroup_size;
  uint32_t size[] = {LOCAL_SIDE, LOCAL_SIDE, 1};
  if (required[0])
    memcpy(size, required, sizeof size);
  Text local = {.arena = &tool->arena}, global = local;
  gt_text_format(&local, "%u,%u,%u", size[0], size[1], size[2]);
  gt_text_format(&global, "%u,%u,%u", (unsigned)align_up(SIDE, size[0]),
                 (unsigned)align_up(SIDE, MAX(size[1], 1)), size[2]);
  options->local = options->local ? options->local : local.data;
  options->global = options->global ? options->global : global.data;
}

void launch_generate_missing(Tool *tool, LaunchOptions *options, const gputd_sim_launch *launch) {
  const LoadedKernel *kernel = launch->kernel;
  bool has_arguments = options->spellings.count || options->binds.count || options->pushes.count;
  /* The races of a launch that nobody meant say nothing of the kernel. */
  if (!options->global || !options->local || !has_arguments)
    LIST_PUSH(&tool->arena, options->allowed, "races");
  generate_sizes(tool, options, kernel);
  if (has_arguments)
    return;
  for (uint32_t i = 0; i < kernel->num_explicit_args; i++) {
    Text spelling = {.arena = &tool->arena};
    spell_argument(&spelling, &kernel->args[i], i);
    LIST_PUSH(&tool->arena, options->spellings, spelling.data);
  }
}
