/* Gives the builder LLVM's source locations. `known` holds the handle of each node of metadata. */
#include "front/llvm/debug/metadata.h"
#include "front/llvm/importer.h"

#include <llvm-c/DebugInfo.h>

/* Bounds the recursion. The calls beyond are the outermost ones. */
enum { MOST_FRAMES = 256 };

static uint32_t known_handle(const Importer *im, LLVMMetadataRef node) {
  const uint32_t *handle = map_get(&im->known, node);
  return handle ? *handle : 0;
}

static uint32_t remember(Importer *im, LLVMMetadataRef node, uint32_t handle) {
  uint32_t *kept = NEW(&im->module_arena, uint32_t);
  *kept = handle;
  map_put(&im->known, node, kept);
  return handle;
}

static gputd_source_file add_file(const Importer *im, DebugFile file) {
  return gputd_add_source_file(im->fe.module, file.directory, file.name);
}

static gputd_source_file import_file(Importer *im, LLVMMetadataRef node) {
  gputd_source_file known = node ? known_handle(im, node) : 0;
  return known || !node ? known : remember(im, node, add_file(im, gt_ll_debug_file(node)));
}

static gputd_source_function import_subprogram(Importer *im, LLVMMetadataRef node) {
  gputd_source_function known = node ? known_handle(im, node) : 0;
  if (known || !node)
    return known;
  DebugSubprogram source = gt_ll_debug_subprogram(node);
  return remember(im, node,
                  gputd_add_source_function(im->fe.module, source.name, source.linkage_name,
                                            add_file(im, source.file), source.line));
}

static gputd_location import_location(Importer *im, LLVMMetadataRef node, unsigned depth) {
  gputd_location known = node ? known_handle(im, node) : 0;
  if (known || !node || depth == MOST_FRAMES)
    return known;
  DebugLocation source = gt_ll_debug_location(node);
  gputd_location call = import_location(im, source.inlined_at, depth + 1);
  gputd_source_function function = import_subprogram(im, source.subprogram);
  gputd_location own = gputd_add_location(im->fe.module, function, import_file(im, source.file),
                                          source.line, source.column);
  return remember(im, node, gputd_inline_location(im->fe.module, own, call));
}

gputd_location gt_ll_location_of(Importer *im, LLVMValueRef inst) {
  gputd_location own = import_location(im, LLVMInstructionGetDebugLoc(inst), 0);
  return im->inlined_at ? gputd_inline_location(im->fe.module, own, im->inlined_at) : own;
}

/* Linking leaves a unit for each file. The first stands for all. */
void gt_ll_import_compile_unit(Importer *im) {
  static const char name[] = "llvm.dbg.cu";
  unsigned count = LLVMGetNamedMetadataNumOperands(im->source, name);
  LLVMValueRef *units = NEW_UNINITIALIZED(&im->module_arena, LLVMValueRef, count);
  LLVMGetNamedMetadataOperands(im->source, name, units);
  im->has_debug_info = count != 0;
  for (unsigned i = 0; i < count; i++) {
    DebugUnit unit = gt_ll_debug_unit(LLVMValueAsMetadata(units[i]));
    gputd_source_file file = add_file(im, unit.file);
    if (file) {
      gputd_set_compile_unit(im->fe.module, file, unit.language);
      return;
    }
  }
}

static gputd_location last_return(Importer *im, LLVMValueRef function) {
  for (LLVMBasicBlockRef b = LLVMGetLastBasicBlock(function); b; b = LLVMGetPreviousBasicBlock(b))
    if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(b)))
      return gt_ll_location_of(im, LLVMGetBasicBlockTerminator(b));
  return 0;
}

void gt_ll_import_source_range(Importer *im, LLVMValueRef function) {
  LLVMMetadataRef node = LLVMGetSubprogram(function);
  if (!node)
    return;
  DebugSubprogram source = gt_ll_debug_subprogram(node);
  gputd_location opening = gputd_add_location(im->fe.module, import_subprogram(im, node),
                                              add_file(im, source.file), source.opening_line, 0);
  gputd_set_source_range(im->fe.kernel, opening, last_return(im, function));
}
