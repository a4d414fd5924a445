/* LLVM's debug metadata as plain records, since its C API lacks most of these fields. Nodes are
 * NULL where they are missing, and strings are "". */
#ifndef GPUTD_FRONT_LLVM_DEBUG_METADATA_H
#define GPUTD_FRONT_LLVM_DEBUG_METADATA_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DebugFile {
  const char *directory, *name;
} DebugFile;

typedef struct DebugUnit {
  DebugFile file;
  uint16_t language;
} DebugUnit;

typedef struct DebugSubprogram {
  const char *name, *linkage_name;
  DebugFile file;
  unsigned line, opening_line;
} DebugSubprogram;

typedef struct DebugLocation {
  LLVMMetadataRef subprogram, file, inlined_at;
  unsigned line, column;
} DebugLocation;

/* Zeros for a unit that only gives remarks their locations. */
DebugUnit gt_ll_debug_unit(LLVMMetadataRef unit);
DebugFile gt_ll_debug_file(LLVMMetadataRef file);
DebugSubprogram gt_ll_debug_subprogram(LLVMMetadataRef subprogram);
DebugLocation gt_ll_debug_location(LLVMMetadataRef location);

#ifdef __cplusplus
}
#endif

#endif
