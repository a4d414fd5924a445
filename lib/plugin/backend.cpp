// Generates the code in place of LLVM's back end, or says why not. Nothing is written until the
// whole module has compiled.
#include "front/llvm/subtarget.h"
#include "plugin/plugin.h"

#include <gputd/codegen.h>
#include <gputd/llvm.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace gputd {
namespace {

using Named = DiagnosticInfoOptimizationBase::Argument;

// Clang shows no remark unless asked, and these should not go unnoticed.
void notify(const Module &module, StringRef key, const std::string &message) {
  LLVMContext &context = module.getContext();
  auto subject = find_if_not(module, std::mem_fn(&Function::isDeclaration));
  if (subject != module.end())
    context.diagnose(OptimizationRemarkMissed(name, key, &*subject) << message);
  bool was_shown =
      subject != module.end() && context.getDiagHandlerPtr()->isMissedOptRemarkEnabled(name);
  if (!was_shown && !options().quiet)
    WithColor::remark(errs(), module.getSourceFileName()) << message << '\n';
}

// What the compilation asks for beyond the code, and only LLVM can give.
const char *unmet_request(const Module &module, const TargetMachine &machine) {
  if (!machine.Options.MCOptions.SplitDwarfFile.empty())
    return "debug information in a file of its own is requested, and gputd writes none";
  if (!module.getModuleFlag("amdhsa_code_object_version") && is_given("amdhsa-code-object-version"))
    return "a code object version is requested, and gputd takes it only from the module";
  if (!machine.Options.StackUsageOutput.empty())
    return "a stack usage file is requested, and gputd writes none";
  if (machine.getFunctionSections() || machine.getDataSections())
    return "a section for each function or variable is requested, and gputd writes none";
  if (machine.Options.EmitStackSizeSection)
    return "a section of stack sizes is requested, and gputd writes none";
  if (is_given("misched"))
    return "-misched chooses a scheduler for LLVM's back end";
  if (TargetPassConfig::hasLimitedCodeGenPipeline() || is_given("run-pass") || is_given("passes"))
    return "only some of LLVM's passes are requested";
  return nullptr;
}

struct Compilation {
  Subtarget subtarget;
  Owned<gputd_module, gputd_module_destroy> module;
  gputd_diagnostic diagnostic;

  bool compile(const Module &source, const Request &request) {
    gputd_subtarget *chosen;
    if (gt_ll_subtarget_or(wrap(&source), request.processor.c_str(), request.features.c_str(),
                           &chosen, &diagnostic))
      return false;
    subtarget.reset(chosen);
    gputd_module *created;
    if (gputd_module_create(chosen, nullptr, &created, &diagnostic))
      return false;
    module.reset(created);
    gputd_set_compile_option(created, GPUTD_COMPILE_OPTIMIZE, request.optimizes);
    gputd_set_compile_option(created, GPUTD_COMPILE_VERIFY, options().verify);
    return !gputd_llvm_import(wrap(&source), created, &diagnostic) &&
           !gputd_compile(created, &diagnostic);
  }

  bool write(gputd_format format, StringRef &result) {
    const void *bytes;
    size_t size;
    if (gputd_module_write(module.get(), format, &bytes, &size, &diagnostic))
      return false;
    result = StringRef(static_cast<const char *>(bytes), size);
    return true;
  }
};

void report_success(const Module &module) {
  LLVMContext &context = module.getContext();
  for (const Function &function : module)
    if (is_kernel(function))
      context.diagnose(OptimizationRemark(name, "Compiled", &function)
                       << "gputd compiled " << Named("Kernel", &function));
  gputd_diagnostic unknown;
  if (gputd_llvm_check_features(wrap(&module), &unknown) != GPUTD_OK)
    notify(module, "UnknownFeatures", gputd_diagnostic_message(&unknown));
  const DiagnosticHandler *remarks = context.getDiagHandlerPtr();
  if (remarks->isAnalysisRemarkEnabled("kernel-resource-usage") &&
      !remarks->isAnalysisRemarkEnabled(name))
    notify(module, "NoResourceUsage",
           "for the resources of gputd's code, use -Rpass-analysis=gputd");
}

Request request_of(const TargetMachine &machine, CodeGenFileType type) {
  return {machine.getTargetTriple().getOS() == Triple::AMDHSA, machine.getTargetCPU().str(),
          machine.getTargetFeatureString().str(), machine.getOptLevel() != CodeGenOptLevel::None,
          type};
}

} // namespace

std::string generate(const Module &module, const Request &request, raw_pwrite_stream &out) {
  if (!request.is_for_hsa)
    return "the target's operating system is not amdhsa";
  Compilation compilation;
  StringRef object, assembly;
  bool is_text = request.type == CodeGenFileType::AssemblyFile;
  if (!compilation.compile(module, request) || !compilation.write(GPUTD_FORMAT_OBJECT, object) ||
      (is_text && !compilation.write(GPUTD_FORMAT_ASSEMBLY, assembly)))
    return gputd_diagnostic_message(&compilation.diagnostic);
  if (request.type != CodeGenFileType::Null)
    out << (is_text ? assembly : object);
  report_success(module);
  if (wants_advice(module))
    advise(module, object);
  return {};
}

bool is_kernel(const Function &function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL && !function.isDeclaration();
}

bool wants_backend() {
  return options().backend && (options().strict || !is_given("misched"));
}

void decline(const Module &module, const Twine &job, const Twine &reason) {
  std::string problem = ("gputd cannot " + job + ": " + reason).str();
  if (options().strict)
    module.getContext().emitError(problem);
  else
    notify(module, "Fallback", "falling back to LLVM: " + problem);
}

bool generate_code(Module &module, TargetMachine &machine, CodeGenFileType type,
                   raw_pwrite_stream &out) {
  if (!machine.getTargetTriple().isAMDGCN())
    return false;
  if (wants_backend()) {
    const char *unmet = unmet_request(module, machine);
    std::string problem = unmet ? unmet : generate(module, request_of(machine, type), out);
    if (problem.empty())
      return true;
    // Even after an error: llc would keep the empty file of a plugin that claims to have written
    // it.
    decline(module, "compile this module", problem);
  }
  if (wants_advice(module) && machine.getTargetTriple().getOS() == Triple::AMDHSA)
    advise_on_llvm(module, machine);
  return false;
}

} // namespace gputd
