#include "parser.h"

#include <llvm-c/Core.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

// The other targets' layouts have variants, which only the module knows.
static std::optional<std::string> layout_for(StringRef name) {
  Triple triple(name.empty() ? "amdgcn-amd-amdhsa" : name);
  return triple.isAMDGCN() ? std::optional(triple.computeDataLayout()) : std::nullopt;
}

LLVMModuleRef parse_for_triple(LLVMContextRef context, LLVMMemoryBufferRef buffer,
                               const char *triple, char **message) {
  ParserCallbacks callbacks(
      [triple](StringRef own, StringRef) { return layout_for(triple ? triple : own); });
  SMDiagnostic diagnostic;
  LLVMModuleRef module =
      wrap(parseIR(*unwrap(buffer), diagnostic, *unwrap(context), callbacks).release());
  if (!module) {
    std::string text;
    raw_string_ostream stream(text);
    diagnostic.print(nullptr, stream, false);
    *message = LLVMCreateMessage(text.c_str());
  } else if (triple) {
    LLVMSetTarget(module, triple);
  }
  return module;
}

char *find_invalid_ir(LLVMModuleRef module) {
  std::string text;
  raw_string_ostream stream(text);
  return verifyModule(*unwrap(module), &stream) ? LLVMCreateMessage(text.c_str()) : nullptr;
}

LLVMValueRef find_invalid_function(LLVMModuleRef module) {
  for (const Function &function : *unwrap(module))
    if (!function.isDeclaration() && verifyFunction(function))
      return wrap(&function);
  return nullptr;
}
