// Hands the advice to LLVM's diagnostics, at each kernel's source location.
#include "plugin/advice.h"
#include "plugin/plugin.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace gputd {
namespace {

struct Listener {
  const Module &module;
  SmallVector<DiagnosticInfoOptimizationBase::Argument> pieces;
};

void add_piece(void *context, const char *key, const char *text) {
  static_cast<Listener *>(context)->pieces.emplace_back(key ? key : "String", text);
}

void end_remark(void *context, const char *symbol) {
  auto &listener = *static_cast<Listener *>(context);
  if (const Function *kernel = listener.module.getFunction(symbol)) {
    OptimizationRemarkAnalysis remark(name, "Occupancy", kernel);
    for (const auto &piece : listener.pieces)
      remark << piece;
    kernel->getContext().diagnose(remark);
  }
  listener.pieces.clear();
}

void warn(void *context, const char *symbol, const char *key, const char *text) {
  if (const Function *kernel = static_cast<Listener *>(context)->module.getFunction(symbol))
    kernel->getContext().diagnose(DiagnosticInfoOptimizationFailure(
                                      name, key, kernel->getSubprogram(), &kernel->getEntryBlock())
                                  << text);
}

struct Silence : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override {
    return true;
  }
};

// Compiles a copy in a context of its own, so that the real compilation is as it would have been.
SmallString<0> llvm_object(const Module &module, TargetMachine &machine) {
  SmallString<0> bitcode, object;
  raw_svector_ostream bitcode_stream(bitcode), object_stream(object);
  WriteBitcodeToFile(module, bitcode_stream, true);
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<Silence>());
  auto copy = expectedToOptional(parseBitcodeFile(MemoryBufferRef(bitcode, name), context));
  legacy::PassManager passes;
  if (copy &&
      !machine.addPassesToEmitFile(passes, object_stream, nullptr, CodeGenFileType::ObjectFile))
    passes.run(**copy);
  return object;
}

} // namespace

bool wants_advice(const Module &module) {
  LLVMContext &context = module.getContext();
  bool is_asked = options().warn_waves || options().warn_scratch ||
                  context.getLLVMRemarkStreamer() ||
                  context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(name);
  return is_asked && any_of(module, is_kernel);
}

void advise(const Module &module, StringRef object) {
  Listener listener{module, {}};
  Adviser adviser{
      options().warn_waves, options().warn_scratch, &listener, add_piece, end_remark, warn};
  gputd_diagnostic diagnostic;
  if (gt_advise(&adviser, object.data(), object.size(), &diagnostic) != GPUTD_OK)
    module.getContext().diagnose(DiagnosticInfoGeneric(
        Twine("gputd has no advice: ") + gputd_diagnostic_message(&diagnostic), DS_Warning));
}

void advise_on_llvm(const Module &module, TargetMachine &machine) {
  advise(module, llvm_object(module, machine));
}

} // namespace gputd
