/* The programs that a build runs: Clang, LLVM's linker of bitcode, and one of the back ends. */
#include "runtime/clang/clang.h"
#include "runtime/opencl/program.h"
#include "runtime/settings.h"
#include "target/modes.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>

/* ---- Clang ---- */

/* Findings are told apart by their source lines, so each source needs a name of its own. This is
 * its FNV-1a hash. */
static Text named_source(Job *job, const char *source) {
  uint32_t hash = 0x811c9dc5;
  for (const char *c = source; *c; c++)
    hash = (hash ^ (unsigned char)*c) * 0x01000193;
  Text text = {.arena = &job->arena};
  gt_text_format(&text, "#line 1 \"source-%08" PRIx32 ".cl\"\n", hash);
  gt_text_string(&text, source + gt_byte_order_mark(source, strlen(source)));
  return text;
}

static void add_quoted(Text *text, const char *string) {
  gt_text_string(text, "'");
  for (const char *c = string; *c; c++)
    gt_text_format(text, "%s%c", *c == '\'' ? "'" : "", *c);
  gt_text_string(text, "'");
}

/* An overlay shows Clang the headers in the current folder, where it looks first, and so no name
 * can make it write a file. Source: LLVM's RedirectingFileSystem. */
static const char *header_overlay(Build *build) {
  Job *job = &build->job;
  Text overlay = {.arena = &job->arena};
  gt_text_string(&overlay, "{version: 0, use-external-names: false, roots: [");
  for (size_t i = 0; i < build->num_inputs; i++) {
    const char *source = build->inputs[i]->source;
    gt_text_format(&overlay, "%s{type: file, external-contents: '%s', name: ", i ? ", " : "",
                   gt_job_file(job, source, strlen(source)));
    add_quoted(&overlay, build->header_names[i]);
    gt_text_string(&overlay, "}");
  }
  gt_text_string(&overlay, "]}\n");
  return gt_job_file(job, overlay.data, overlay.length);
}

static void add_device_facts(Job *job, Words *words) {
  Text extensions = {.arena = &job->arena};
  gt_text_string(&extensions, "-cl-ext=-all");
  for (size_t i = 0; icd_extension(i); i++)
    gt_text_format(&extensions, ",+%s", icd_extension(i));
  gt_job_add(job, words, "-Xclang", extensions.data, "-D__OPENCL_VERSION__=120", NULL);
  if (gputd_has_images(icd_device.session.st))
    gt_job_add(job, words, "-D__IMAGE_SUPPORT__=1", NULL);
}

static Text compile(Build *build, BuildOptions options) {
  Job *job = &build->job;
  if (options.standard && strcmp(options.standard, "CL1.0") != 0 &&
      strcmp(options.standard, "CL1.1") != 0 && strcmp(options.standard, "CL1.2") != 0)
    gt_fail(&job->trap, GPUTD_ERROR_INVALID, "-cl-std takes CL1.0, CL1.1 or CL1.2, not '%s'",
            options.standard);
  Words words = {0};
  add_device_facts(job, &words);
  /* Findings give lines and the names of arguments. */
  gt_job_add(job, &words, "-gline-tables-only", "-fdebug-compilation-dir=.", "-cl-kernel-arg-info",
             NULL);
  if (build->num_inputs)
    gt_job_add(job, &words, "-ivfsoverlay", header_overlay(build), "-I.", NULL);
  gt_job_add_all(job, &words, options.for_clang);
  return (build->steps == STEP_BUILD ? gt_clang_build : gt_clang_compile)(
      job, icd_device.session.st, words, "-", named_source(job, build->source));
}

/* ---- Linking ---- */

static Text link_inputs(Build *build) {
  Job *job = &build->job;
  Words command = gt_llvm_command(job, "llvm-link");
  for (size_t i = 0; i < build->num_inputs; i++) {
    Text bitcode = icd_bitcode_of(build->inputs[i]->binary);
    gt_job_add(job, &command, gt_job_file(job, bitcode.data, bitcode.length), NULL);
  }
  return gt_job_run(job, command, (Text){0});
}

/* A part may still lack the device library, and its options are gone. The strictest suit any. */
static Text finish_link(Job *job, Text bitcode) {
  Words options = {0};
  gt_job_add(job, &options, "-cl-fp32-correctly-rounded-divide-sqrt", NULL);
  return gt_clang_finish(job, icd_device.session.st, options, bitcode);
}

/* ---- The back ends ---- */

static char own_folder[PATH_MAX];

/* The loader may have been given a relative path, and the program may go elsewhere later. */
__attribute__((constructor)) static void find_own_folder(void) {
  Dl_info self;
  if (dladdr(own_folder, &self) && realpath(self.dli_fname, own_folder))
    *strrchr(own_folder, '/') = '\0';
}

static const char *modes_option(Job *job) {
  Text option = {.arena = &job->arena};
  gt_text_string(&option, "-mattr=");
  gt_write_modes(&option, icd_device.session.st);
  return option.data;
}

static Text run_gputd(Job *job, Text bitcode) {
  Words command = {0};
  gt_job_add(job, &command,
             gt_job_format(job, "%s/" GPUTD_BIN_FROM_RUNTIME "/gputd-llc", own_folder), "-mcpu",
             icd_device.session.st->target_id, modes_option(job), "-filetype=hsaco", NULL);
  if (gt_setting(SETTING_MATTR))
    gt_job_add(job, &command, "-mattr", gt_setting(SETTING_MATTR), NULL);
  char *rest =
      (char *)gt_job_format(job, "%s", gt_setting(SETTING_SET) ? gt_setting(SETTING_SET) : "");
  for (const char *field; (field = strtok_r(rest, ", ", &rest));)
    gt_job_add(job, &command, "--set", field, NULL);
  return gt_job_run(job, command, bitcode);
}

static Text run_llc(Job *job, Text bitcode) {
  Words llc = gt_llvm_command(job, "llc"), lld = gt_llvm_command(job, "ld.lld");
  gt_job_add(job, &llc, "-O2", "-mcpu", icd_device.session.st->name, modes_option(job),
             "-filetype=obj", NULL);
  Text object = gt_job_run(job, llc, bitcode);
  gt_job_add(job, &lld, "-shared", "--no-undefined", "-o", "-",
             gt_job_file(job, object.data, object.length), NULL);
  return gt_job_run(job, lld, (Text){0});
}

static Binary generate_code(Job *job, Text bitcode) {
  Text code = icd_device.builds_with_llc ? run_llc(job, bitcode) : run_gputd(job, bitcode);
  return (Binary){CL_PROGRAM_BINARY_TYPE_EXECUTABLE, code.data, code.length};
}

static Binary make_binary(Build *build, BuildOptions options) {
  Job *job = &build->job;
  if (build->steps == STEP_COMPILE)
    return icd_wrap_bitcode(job, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, compile(build, options));
  if (build->source)
    return generate_code(job, compile(build, options));
  if (options.makes_library)
    return icd_wrap_bitcode(job, CL_PROGRAM_BINARY_TYPE_LIBRARY, link_inputs(build));
  return generate_code(job, finish_link(job, link_inputs(build)));
}

void icd_run_compilers(Build *build) {
  BuildOptions options = icd_read_options(&build->job, build->options, build->steps);
  build->has_valid_options = true;
  build->shows_argument_info = options.keeps_argument_info;
  for (size_t i = 0; !build->source && i < build->num_inputs; i++)
    build->shows_argument_info |= build->inputs[i]->shows_argument_info;
  if (build->source || build->num_inputs)
    build->result = make_binary(build, options);
}
