/* One --arg of `gputd run`, offered to a kernel for each kind of argument. The tool refuses by
 * calling exit, which the linker sends here. */
#include "gputd/launch/arguments.h"
#include "fuzz/fuzz.h"

#include <gputd/codegen.h>

static Tool tool;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses the name. */
_Noreturn void __wrap_exit(int status) {
  if (tool.name)
    longjmp(tool.trap.target, 1);
  _Exit(status);
}

static void add_kernels(gputd_module *module) {
  gputd_add_pointer_argument(gputd_add_kernel(module, "buffer"), "a", GPUTD_SPACE_GLOBAL, 0);
  gputd_add_pointer_argument(gputd_add_kernel(module, "local"), "a", GPUTD_SPACE_LOCAL, 4);
  gputd_add_value_argument(gputd_add_kernel(module, "value"), "a", 4, 4);
  static const char *const opaque_kinds[] = {"image", "sampler"};
  for (size_t i = 0; i < COUNT_OF(opaque_kinds); i++) {
    gputd_kernel *kernel = gputd_add_kernel(module, opaque_kinds[i]);
    gputd_add_pointer_argument(kernel, "a", GPUTD_SPACE_CONSTANT, 0);
    gputd_describe_argument(kernel, "value_kind", opaque_kinds[i]);
  }
  for (size_t i = 0; gputd_module_kernel(module, i); i++)
    gputd_build_return(gputd_module_kernel(module, i));
}

static gputd_sim_program *create_program(void) {
  gputd_subtarget *st = choose_subtarget(0);
  gputd_module *module;
  gputd_sim_program *program = NULL;
  gputd_diagnostic why;
  const void *bytes;
  size_t size;
  expect(gputd_module_create(st, NULL, &module, &why) == GPUTD_OK, "there is memory");
  add_kernels(module);
  if (gputd_compile(module, &why) ||
      gputd_module_write(module, GPUTD_FORMAT_LOADABLE, &bytes, &size, &why) ||
      gputd_sim_load(bytes, size, &program, &why))
    expect(false, gputd_diagnostic_message(&why));
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
  return program;
}

static void offer(gputd_sim_launch *launch, const char *spelling) {
  tool = (Tool){.name = "fuzz", .arena.trap = &tool.trap};
  if (!TRAPPED(&tool.trap)) {
    RunArgument argument =
        run_read_argument((Spelling){&tool, gputd_sim_launch_subtarget(launch), spelling, false});
    run_pass_argument(&tool, launch, &argument);
    if (argument.type)
      run_format_numbers(&tool, argument.type, argument.data, argument.size);
  }
  gt_arena_free(&tool.arena);
  tool.name = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static gputd_sim_program *program;
  if (!program)
    program = create_program();
  char *text = as_string(data, size), *rest = text;
  const char *spelling = take_line(&rest);
  /* A random path could name anything on the machine. */
  for (size_t i = 0; !strstr(spelling, "file") && gputd_sim_kernel(program, i); i++) {
    gputd_sim_launch *launch;
    gputd_sim_create_launch(program, gputd_sim_kernel(program, i), &launch, NULL);
    expect(launch, "the kernel can be launched");
    offer(launch, spelling);
    gputd_sim_destroy_launch(launch);
  }
  free(text);
  return 0;
}
