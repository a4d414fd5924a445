/* What Clang must be told to compile OpenCL C for a chip. */
#ifndef GPUTD_RUNTIME_CLANG_CLANG_H
#define GPUTD_RUNTIME_CLANG_CLANG_H

#include "runtime/clang/job.h"

#include <gputd/target.h>

/* The target, its modes and its device libraries, and then the user's `options`, on which the
 * choice of libraries depends. `st` must be an AMDGCN processor. */
Words gt_clang_flags(Job *job, const gputd_subtarget *st, Words options);

/* These give bitcode. The source is the file at `path`, or `input` if that is "-". */

/* A whole program, ready for a back end. */
Text gt_clang_build(Job *job, const gputd_subtarget *st, Words options, const char *path,
                    Text input);
/* A part of one, for llvm-link. */
Text gt_clang_compile(Job *job, const gputd_subtarget *st, Words options, const char *path,
                      Text input);
/* Makes a whole program of what llvm-link gives. */
Text gt_clang_finish(Job *job, const gputd_subtarget *st, Words options, Text bitcode);

/* As AMD's runtime does, where FP32 denormals would cost time. */
bool gt_flushes_by_default(const gputd_subtarget *st);

/* printf_strings.c: mends the text of a module for LLVM's printf pass. */
Text gt_terminate_printf_strings(Arena *arena, Text ir);

/* device_library.c */
/* The folder of ROCm's bitcode. `folder` and `root` are what options gave, or NULL. */
const char *gt_find_device_library(Job *job, const char *folder, const char *root);
/* The path of a part such as "ocml", or NULL if the folder lacks it. */
const char *gt_library_part(Job *job, const char *folder, const char *part);
/* The path of the part that tells the library which chip it runs on. */
const char *gt_library_isa_part(Job *job, const char *folder, const gputd_subtarget *st);

#endif
