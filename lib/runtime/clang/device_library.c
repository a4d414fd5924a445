/* Finds ROCm's device library, which holds OpenCL C's built-in functions as bitcode. */
#include "runtime/clang/clang.h"
#include "target/subtarget.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ISA_PART "oclc_isa_version_"

const char *gt_library_part(Job *job, const char *folder, const char *part) {
  const char *path = gt_job_format(job, "%s/%s.bc", folder, part);
  return access(path, R_OK) == 0 ? path : NULL;
}

/* A pattern that matches `folder` as it is spelled, and then `rest`. */
static const char *pattern_in(Job *job, const char *folder, const char *rest) {
  Text pattern = {.arena = &job->arena};
  for (const char *c = folder; *c; c++)
    gt_text_format(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
  gt_text_format(&pattern, "/%s", rest);
  return pattern.data;
}

/* ---- The folder ---- */

/* Where AMD, conda-forge, Debian 12, later Debians and Fedora put it. */
static const char *const layouts[] = {"amdgcn/bitcode",
                                      "lib/amdgcn/bitcode",
                                      "lib/*/amdgcn/bitcode",
                                      "lib/llvm*/lib/clang/*/amdgcn/bitcode",
                                      "lib/llvm*/lib/clang/*/lib/amdgcn/bitcode",
                                      "lib64/rocm/llvm/lib/clang/*/amdgcn/bitcode"};

/* Of several versions, it takes the last by name. */
static const char *search_root(Job *job, const char *root) {
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    glob_t found;
    char folder[PATH_MAX] = "";
    if (glob(pattern_in(job, root, layouts[i]), GLOB_ONLYDIR, NULL, &found) == 0)
      snprintf(folder, sizeof folder, "%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    if (*folder && gt_library_part(job, folder, "ocml"))
      return gt_job_format(job, "%s", folder);
  }
  return NULL;
}

const char *gt_find_device_library(Job *job, const char *folder, const char *root) {
  const struct {
    const char *name, *place;
    bool is_root;
  } choices[] = {{"--rocm-device-lib-path", folder, false},
                 {"--rocm-path", root, true},
                 {"HIP_DEVICE_LIB_PATH", getenv("HIP_DEVICE_LIB_PATH"), false},
                 {"DEVICE_LIB_PATH", getenv("DEVICE_LIB_PATH"), false},
                 {"ROCM_PATH", getenv("ROCM_PATH"), true}};
  for (size_t i = 0; i < COUNT_OF(choices); i++) {
    const char *place = choices[i].place;
    if (!place || !*place)
      continue;
    const char *found = choices[i].is_root ? search_root(job, place) : place;
    if (!found || !gt_library_part(job, found, "ocml"))
      gt_fail(&job->trap, GPUTD_ERROR_UNSUPPORTED, "%s is %s, which has no device library (%s)",
              choices[i].name, place, choices[i].is_root ? "amdgcn/bitcode/ocml.bc" : "ocml.bc");
    return found;
  }
  const char *found = search_root(job, "/opt/rocm");
  if (!found)
    found = search_root(job, "/usr");
  if (!found)
    gt_fail(&job->trap, GPUTD_ERROR_UNSUPPORTED,
            "OpenCL C needs ROCm's device library, which is not under /opt/rocm or /usr; install "
            "rocm-device-libs, or set ROCM_PATH");
  return found;
}

/* ---- The chip ---- */

/* Of a part such as oclc_isa_version_90a.bc, or 0 for a generic target's. */
static uint32_t version_of(const char *path) {
  char *end;
  unsigned long digits = strtoul(strrchr(path, '_') + 1, &end, 16);
  if (strcmp(end, ".bc") != 0 || digits > 0xffff)
    return 0;
  return VERSION((digits >> 12) * 10 + (digits >> 8 & 0xf), digits >> 4 & 0xf, digits & 0xf);
}

/* The library only asks whether a chip is at least so new. For one that it does not know, it must
 * therefore be told of the newest that came before. */
const char *gt_library_isa_part(Job *job, const char *folder, const gputd_subtarget *st) {
  const char *own = st->name + strcspn(st->name, "0123456789");
  const char *path = gt_library_part(job, folder, gt_job_format(job, ISA_PART "%s", own));
  if (path)
    return path;
  glob_t found;
  char best[PATH_MAX];
  uint32_t best_version = 0;
  bool has_any = glob(pattern_in(job, folder, ISA_PART "*.bc"), 0, NULL, &found) == 0;
  for (size_t i = 0; has_any && i < found.gl_pathc; i++) {
    uint32_t version = version_of(found.gl_pathv[i]);
    if (version > best_version && version <= st->version) {
      best_version = version;
      snprintf(best, sizeof best, "%s", found.gl_pathv[i]);
    }
  }
  globfree(&found);
  if (!best_version)
    gt_fail(&job->trap, GPUTD_ERROR_UNSUPPORTED,
            "the device library in %s lacks " ISA_PART "%s.bc, and that of any older chip", folder,
            own);
  return gt_job_format(job, "%s", best);
}
