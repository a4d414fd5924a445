// Serves link-time optimisation, which runs a plugin's passes but never calls its back end.
//
// The last pass compiles the module, and leaves nothing in it but gputd's object, spelled as
// module-level assembly. All that LLVM's back end then does is to assemble that.
#include "plugin/directives.h"
#include "plugin/plugin.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace gputd {
namespace {

void empty(Module &module) {
  module.dropAllReferences();
  for (GlobalValue &value : make_early_inc_range(module.global_values())) {
    value.removeDeadConstantUsers();
    value.eraseFromParent();
  }
  for (NamedMDNode &node : make_early_inc_range(module.named_metadata()))
    if (&node != module.getModuleFlagsMetadata())
      node.eraseFromParent();
}

void append(void *context, const char *text, size_t length) {
  static_cast<std::string *>(context)->append(text, length);
}

void replace_by_object(Module &module, StringRef object) {
  std::string text;
  TextSink sink{&text, append};
  gt_spell_object(object.data(), &sink);
  empty(module);
  module.setModuleInlineAsm(text);
}

// A pass cannot see the target machine, so the attributes that Clang gives each function stand in.
Request request_of(const Module &module, const Function &function, OptimizationLevel level) {
  return {module.getTargetTriple().getOS() == Triple::AMDHSA,
          function.getFnAttribute("target-cpu").getValueAsString().str(),
          function.getFnAttribute("target-features").getValueAsString().str(),
          level != OptimizationLevel::O0, CodeGenFileType::ObjectFile};
}

// LLVM gives LDS its addresses this early only so that it can split the module. gputd does that
// itself, so the pass is put off until a fallback needs it.
struct LdsLowering {
  bool is_due = false, was_put_off = false;

  bool may_run(StringRef pass) {
    if (is_due || !pass.ends_with("AMDGPULowerModuleLDSPass"))
      return true;
    was_put_off = true;
    return false;
  }
};

struct LinkTimeBackend : PassInfoMixin<LinkTimeBackend> {
  PassBuilder &builder;
  OptimizationLevel level;
  std::shared_ptr<LdsLowering> lds;

  // The linker knows none of the plugin's options, but it has --fatal-warnings.
  PreservedAnalyses fall_back(Module &module, ModuleAnalysisManager &analyses,
                              const std::string &problem) {
    module.getContext().diagnose(DiagnosticInfoGeneric(
        "falling back to LLVM: gputd cannot compile this module: " + problem, DS_Warning));
    lds->is_due = true;
    ModulePassManager passes;
    if (lds->was_put_off)
      cantFail(builder.parsePassPipeline(passes, "amdgpu-lower-module-lds"));
    return passes.run(module, analyses);
  }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    auto first = find_if_not(module, std::mem_fn(&Function::isDeclaration));
    if (!module.getTargetTriple().isAMDGCN() || first == module.end())
      return PreservedAnalyses::all();
    SmallString<0> object;
    raw_svector_ostream stream(object);
    std::string problem = generate(module, request_of(module, *first, level), stream);
    if (!problem.empty())
      return fall_back(module, analyses, problem);
    // The analyses of functions must go before the functions do.
    analyses.invalidate(module, PreservedAnalyses::none());
    replace_by_object(module, object);
    return PreservedAnalyses::none();
  }

  static bool isRequired() {
    return true;
  }
};

} // namespace

void serve_linker(PassBuilder &builder) {
  PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks || !wants_backend())
    return;
  auto lds = std::make_shared<LdsLowering>();
  builder.registerFullLinkTimeOptimizationLastEPCallback(
      [&builder, callbacks, lds](ModulePassManager &passes, OptimizationLevel level) {
        callbacks->registerShouldRunOptionalPassCallback(
            [lds](StringRef pass, const Any &) { return lds->may_run(pass); });
        passes.addPass(LinkTimeBackend{{}, builder, level, lds});
      });
  builder.registerOptimizerLastEPCallback([&builder, lds](ModulePassManager &passes,
                                                          OptimizationLevel level,
                                                          ThinOrFullLTOPhase phase) {
    if (phase == ThinOrFullLTOPhase::ThinLTOPostLink)
      passes.addPass(LinkTimeBackend{{}, builder, level, lds});
  });
}

} // namespace gputd
