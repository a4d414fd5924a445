/* What the benchmarks that compile LLVM IR share. */
#ifndef GPUTD_TOOLS_BENCH_COMPILING_H
#define GPUTD_TOOLS_BENCH_COMPILING_H

#include <gputd/codegen.h>
#include <gputd/llvm.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline _Noreturn void fail(const char *what, const char *why) {
  fprintf(stderr, "bench: error: %s: %s\n", what, why);
  exit(1);
}

static inline double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline gputd_subtarget *create_subtarget(const char *processor, const char *features) {
  gputd_subtarget *st;
  gputd_diagnostic diagnostic;
  if (gputd_subtarget_create(processor, features, &st, &diagnostic))
    fail(processor, gputd_diagnostic_message(&diagnostic));
  return st;
}

static inline LLVMModuleRef parse(LLVMContextRef context, const char *path) {
  char *message;
  LLVMMemoryBufferRef file;
  LLVMModuleRef module;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &message))
    fail(path, message);
  if (LLVMParseBitcodeInContext2(context, file, &module))
    fail(path, "not bitcode");
  LLVMDisposeMemoryBuffer(file);
  return module;
}

#endif
