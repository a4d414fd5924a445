// Notices device code that leaves the compiler as IR, for a linker that Clang does not give the
// plugin to.
#include "plugin/plugin.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace gputd {
namespace {

void before_pass(StringRef pass, const Any &unit) {
  if (!pass.ends_with("BitcodeWriterPass") && pass != "PrintModulePass")
    return;
  const Module *const *module = any_cast<const Module *>(&unit);
  if (module && (*module)->getTargetTriple().isAMDGCN())
    decline(**module, "compile this module",
            "the device code is written as IR, as under -fgpu-rdc, -fopenmp, -flto and "
            "--offload-new-driver; give the plugin to the device's linker instead, with "
            "--load-pass-plugin");
}

} // namespace

// IR that is written unoptimised, as -save-temps does, comes back to a compiler with the plugin.
void watch_for_bitcode(PassBuilder &builder) {
  PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks || !wants_backend())
    return;
  builder.registerPipelineStartEPCallback([callbacks](ModulePassManager &, OptimizationLevel) {
    callbacks->registerBeforeNonSkippedPassCallback(before_pass);
  });
}

} // namespace gputd
