/* Times gputd and LLVM, each at -O2 and -O0, in one process on one thread, from a parsed module to
 * object bytes.
 *
 *   bench-compile PROCESSOR FEATURES ROUNDS FILE.bc...
 *
 * A round takes every file through one compiler, then every file through the next, so none
 * finds a file warm in its caches. Each compilation gets a freshly parsed module, since LLVM
 * changes it; parsing is not timed. Each compiler's description of the target is made once, before
 * the clock starts, and a first round that is not reported lets all finish setting themselves up.
 * Prints "COMPILER FILE-NUMBER IR-INSTRUCTIONS SECONDS" for each compilation, in CPU time. */
#include "compiling.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#define TRIPLE "amdgcn-amd-amdhsa"

typedef struct Targets {
  gputd_subtarget *ours;
  LLVMTargetMachineRef optimising, quick;
} Targets;

static void compile_with_gputd(const Targets *targets, LLVMModuleRef source, const char *path,
                               bool optimizes) {
  gputd_module *module;
  gputd_diagnostic diagnostic;
  const void *bytes;
  size_t size;
  if (gputd_module_create(targets->ours, NULL, &module, &diagnostic))
    fail(path, gputd_diagnostic_message(&diagnostic));
  gputd_set_compile_option(module, GPUTD_COMPILE_OPTIMIZE, optimizes);
  if (gputd_llvm_import(source, module, &diagnostic) || gputd_compile(module, &diagnostic) ||
      gputd_module_write(module, GPUTD_FORMAT_OBJECT, &bytes, &size, &diagnostic))
    fail(path, gputd_diagnostic_message(&diagnostic));
  gputd_module_destroy(module);
}

static void optimize_with_gputd(const Targets *targets, LLVMModuleRef source, const char *path) {
  compile_with_gputd(targets, source, path, true);
}

static void hurry_with_gputd(const Targets *targets, LLVMModuleRef source, const char *path) {
  compile_with_gputd(targets, source, path, false);
}

static void compile_with_llvm(LLVMTargetMachineRef machine, LLVMModuleRef source,
                              const char *path) {
  char *message;
  LLVMMemoryBufferRef object;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, source, LLVMObjectFile, &message, &object))
    fail(path, message);
  LLVMDisposeMemoryBuffer(object);
}

static void compile_at_o2(const Targets *targets, LLVMModuleRef source, const char *path) {
  compile_with_llvm(targets->optimising, source, path);
}

static void compile_at_o0(const Targets *targets, LLVMModuleRef source, const char *path) {
  compile_with_llvm(targets->quick, source, path);
}

static const struct {
  const char *name;
  void (*compile)(const Targets *targets, LLVMModuleRef source, const char *path);
} compilers[] = {{"gputd", optimize_with_gputd},
                 {"gputd-O0", hurry_with_gputd},
                 {"llc", compile_at_o2},
                 {"llc-O0", compile_at_o0}};

static unsigned count_instructions(LLVMModuleRef module) {
  unsigned count = 0;
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b)) {
      for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
        count++;
    }
  }
  return count;
}

static void run_round(const Targets *targets, char **paths, bool reported) {
  for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
    for (int file = 0; paths[file]; file++) {
      LLVMContextRef context = LLVMContextCreate();
      LLVMModuleRef module = parse(context, paths[file]);
      unsigned instructions = count_instructions(module);
      double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
      compilers[i].compile(targets, module, paths[file]);
      double seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
      if (reported)
        printf("%s %d %u %.9f\n", compilers[i].name, file, instructions, seconds);
      LLVMContextDispose(context);
    }
  }
}

static Targets create_targets(const char *processor, const char *features) {
  Targets targets = {.ours = create_subtarget(processor, features)};
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMTargetRef target;
  char *message;
  if (LLVMGetTargetFromTriple(TRIPLE, &target, &message))
    fail(TRIPLE, message);
  targets.optimising =
      LLVMCreateTargetMachine(target, TRIPLE, processor, features, LLVMCodeGenLevelDefault,
                              LLVMRelocPIC, LLVMCodeModelDefault);
  targets.quick = LLVMCreateTargetMachine(target, TRIPLE, processor, features, LLVMCodeGenLevelNone,
                                          LLVMRelocPIC, LLVMCodeModelDefault);
  return targets;
}

int main(int argc, char **argv) {
  if (argc < 5)
    fail("usage", "bench-compile PROCESSOR FEATURES ROUNDS FILE.bc...");
  Targets targets = create_targets(argv[1], argv[2]);
  long rounds = strtol(argv[3], NULL, 10);
  for (long round = 0; round <= rounds; round++)
    run_round(&targets, argv + 4, round > 0);
  LLVMDisposeTargetMachine(targets.optimising);
  LLVMDisposeTargetMachine(targets.quick);
  gputd_subtarget_destroy(targets.ours);
  return 0;
}
