#include "front/llvm/debug/metadata.h"

#include <llvm-c/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace {

// LLVM keeps a NUL after each string of metadata.
const char *text(StringRef string) {
  return string.empty() ? "" : string.data();
}

DebugFile file_of(const DIScope *scope) {
  return {text(scope->getDirectory()), text(scope->getFilename())};
}

} // namespace

DebugUnit gt_ll_debug_unit(LLVMMetadataRef unit) {
  const auto *node = dyn_cast_or_null<DICompileUnit>(unwrap(unit));
  if (!node || node->getEmissionKind() == DICompileUnit::NoDebug)
    return {};
  DISourceLanguageName language = node->getSourceLanguage();
  return {file_of(node), language.hasVersionedName() ? uint16_t{0} : language.getName()};
}

DebugFile gt_ll_debug_file(LLVMMetadataRef file) {
  return file_of(unwrap<DIFile>(file));
}

DebugSubprogram gt_ll_debug_subprogram(LLVMMetadataRef subprogram) {
  const auto *node = unwrap<DISubprogram>(subprogram);
  return {text(node->getName()), text(node->getLinkageName()), file_of(node), node->getLine(),
          node->getScopeLine() ? node->getScopeLine() : node->getLine()};
}

DebugLocation gt_ll_debug_location(LLVMMetadataRef location) {
  LLVMMetadataRef scope = LLVMDILocationGetScope(location);
  return {wrap(unwrap<DILocalScope>(scope)->getSubprogram()), LLVMDIScopeGetFile(scope),
          LLVMDILocationGetInlinedAt(location), LLVMDILocationGetLine(location),
          LLVMDILocationGetColumn(location)};
}
