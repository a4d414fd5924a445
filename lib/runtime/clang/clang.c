/* Clang would link a current device library by itself, but refuses an older one, and any chip that
 * is newer than the library. So the parts are named here, by the rules of its ROCm tool chain. */
#include "runtime/clang/clang.h"

#include "target/subtarget.h"

bool gt_flushes_by_default(const gputd_subtarget *st) {
  return !gt_has_feature(st, FEATURE_FAST_DENORMAL_F32);
}

static bool has_option(Words options, const char *option) {
  for (uint32_t i = 0; i < options.count; i++)
    if (strcmp(options.items[i], option) == 0)
      return true;
  return false;
}

/* What follows `prefix` in the last option that has it, or NULL. */
static const char *option_value(Words options, const char *prefix) {
  for (uint32_t i = options.count; i-- > 0;)
    if (strncmp(options.items[i], prefix, strlen(prefix)) == 0)
      return options.items[i] + strlen(prefix);
  return NULL;
}

static void add_target(Job *job, Words *flags, const gputd_subtarget *st) {
  gt_job_add(job, flags, "--target=amdgcn-amd-amdhsa",
             gt_job_format(job, "-mcpu=%s", st->target_id), NULL);
  if (st->wave_size > st->min_wave_size)
    gt_job_add(job, flags, "-mwavefrontsize64", NULL);
  if (gt_has_feature(st, FEATURE_CUMODE))
    gt_job_add(job, flags, "-mcumode", NULL);
  if (gt_has_feature(st, FEATURE_TGSPLIT))
    gt_job_add(job, flags, "-mtgsplit", NULL);
  if (gt_flushes_by_default(st))
    gt_job_add(job, flags, "-cl-denorms-are-zero", NULL);
}

/* ---- The device library ---- */

static void link_part(Job *job, Words *flags, const char *path) {
  gt_job_add(job, flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", path, NULL);
}

static void link_required(Job *job, Words *flags, const char *folder, const char *part) {
  const char *path = gt_library_part(job, folder, part);
  if (!path)
    gt_fail(&job->trap, GPUTD_ERROR_UNSUPPORTED, "the device library in %s lacks %s.bc", folder,
            part);
  link_part(job, flags, path);
}

/* A newer library has fewer of these, as it reads the functions' attributes instead. */
static void link_controls(Job *job, Words *flags, const char *folder, const gputd_subtarget *st,
                          Words options) {
  bool is_relaxed = has_option(options, "-cl-fast-relaxed-math");
  const struct {
    const char *name;
    bool is_on;
  } controls[] = {
      {"daz_opt", gt_flushes_by_default(st) || has_option(options, "-cl-denorms-are-zero")},
      {"unsafe_math", is_relaxed || has_option(options, "-cl-unsafe-math-optimizations")},
      {"finite_only", is_relaxed || has_option(options, "-cl-finite-math-only")},
      {"correctly_rounded_sqrt", has_option(options, "-cl-fp32-correctly-rounded-divide-sqrt")},
      {"wavefrontsize64", st->wave_size == 64 || has_option(options, "-mwavefrontsize64")}};
  for (size_t i = 0; i < COUNT_OF(controls); i++) {
    const char *part =
        gt_job_format(job, "oclc_%s_%s", controls[i].name, controls[i].is_on ? "on" : "off");
    const char *path = gt_library_part(job, folder, part);
    if (path)
      link_part(job, flags, path);
  }
}

/* Version 6 has the hidden arguments of version 5, which is all that the library asks about. */
static const char *abi_part(Job *job, const char *folder, Words options) {
  const char *version = option_value(options, "-mcode-object-version=");
  if (version && strcmp(version, "6") != 0)
    return gt_job_format(job, "oclc_abi_version_%s00", version);
  const char *newest = "oclc_abi_version_600";
  return gt_library_part(job, folder, newest) ? newest : "oclc_abi_version_500";
}

static void add_libraries(Job *job, Words *flags, const gputd_subtarget *st, Words options) {
  const char *folder = gt_find_device_library(job, option_value(options, "--rocm-device-lib-path="),
                                              option_value(options, "--rocm-path="));
  /* An older library's data layout differs from Clang's, in address spaces that it does not use. */
  gt_job_add(job, flags, "-nogpulib", "-Wno-linker-warnings", "-Qunused-arguments", NULL);
  link_required(job, flags, folder, "opencl");
  link_required(job, flags, folder, "ocml");
  link_required(job, flags, folder, "ockl");
  link_controls(job, flags, folder, st, options);
  link_required(job, flags, folder, abi_part(job, folder, options));
  link_part(job, flags, gt_library_isa_part(job, folder, st));
}

/* ---- Commands ---- */

Words gt_clang_flags(Job *job, const gputd_subtarget *st, Words options) {
  Words flags = {0};
  add_target(job, &flags, st);
  if (!has_option(options, "-nogpulib"))
    add_libraries(job, &flags, st, options);
  gt_job_add_all(job, &flags, options);
  return flags;
}

/* How far one run of Clang goes. */
typedef enum { ONLY_PARSE, OPTIMIZE_PART, OPTIMIZE_WHOLE } Extent;

static Text run_clang(Job *job, const gputd_subtarget *st, Words options, Extent extent,
                      const char *language, const char *path, Text input) {
  Words command = gt_llvm_command(job, "clang"), own = {0};
  gt_job_add(job, &command, "-x", language, "-cl-std=CL1.2", "-O2", "-c", "-emit-llvm", NULL);
  /* The compilers that kernels were written for only warn of these. */
  gt_job_add(job, &command, "-Wno-error=incompatible-pointer-types", "-Wno-error=parentheses",
             NULL);
  if (extent == ONLY_PARSE)
    gt_job_add(job, &own, "-nogpulib", "-Qunused-arguments", "-Xclang", "-disable-llvm-passes",
               NULL);
  if (extent == OPTIMIZE_WHOLE)
    gt_job_add(job, &own, "-mllvm", "-amdgpu-internalize-symbols", NULL);
  gt_job_add_all(job, &own, options);
  gt_job_add_all(job, &command, gt_clang_flags(job, st, own));
  gt_job_add(job, &command, "-o", "-", path, NULL);
  return gt_job_run(job, command, input);
}

/* Bitcode has its symbols' names as plain bytes. A false match only costs time. */
static bool may_print(Text bitcode) {
  return memmem(bitcode.data, bitcode.length, "printf", strlen("printf"));
}

/* LLVM numbers the formats of printf, so it must see the whole program, and then adds calls of the
 * device library. So a source that prints is only parsed, and gt_clang_finish does the rest. */
static Text compile(Job *job, const gputd_subtarget *st, Words options, Extent extent,
                    const char *path, Text input) {
  uint32_t log_length = job->log.length;
  Text bitcode = run_clang(job, st, options, extent, "cl", path, input);
  if (!may_print(bitcode))
    return bitcode;
  job->log.length = log_length;
  bitcode = run_clang(job, st, options, ONLY_PARSE, "cl", path, input);
  return extent == OPTIMIZE_WHOLE ? gt_clang_finish(job, st, options, bitcode) : bitcode;
}

Text gt_clang_build(Job *job, const gputd_subtarget *st, Words options, const char *path,
                    Text input) {
  return compile(job, st, options, OPTIMIZE_WHOLE, path, input);
}

Text gt_clang_compile(Job *job, const gputd_subtarget *st, Words options, const char *path,
                      Text input) {
  return compile(job, st, options, OPTIMIZE_PART, path, input);
}

/* The pass needs to see literals, also where they come through a variable. */
static Text lower_printf(Job *job, Text bitcode) {
  Words simplify = gt_llvm_command(job, "opt"), lower = gt_llvm_command(job, "opt");
  gt_job_add(job, &simplify, "-passes=sroa,early-cse", "-S", NULL);
  gt_job_add(job, &lower, "-passes=amdgpu-printf-runtime-binding", NULL);
  Text ir = gt_job_run(job, simplify, bitcode);
  return gt_job_run(job, lower, gt_terminate_printf_strings(&job->arena, ir));
}

Text gt_clang_finish(Job *job, const gputd_subtarget *st, Words options, Text bitcode) {
  if (may_print(bitcode))
    bitcode = lower_printf(job, bitcode);
  return run_clang(job, st, options, OPTIMIZE_WHOLE, "ir", "-", bitcode);
}
