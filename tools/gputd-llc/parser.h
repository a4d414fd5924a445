/* The one thing that LLVM's C interface to its parser lacks. */
#ifndef GPUTD_TOOLS_PARSER_H
#define GPUTD_TOOLS_PARSER_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Parses text or bitcode as llc does: `triple`, unless it is NULL, replaces the module's own, and
 * amdgcn's data layout gives the alignments that the text leaves out. On failure it returns NULL,
 * and a message for LLVMDisposeMessage. */
LLVMModuleRef parse_for_triple(LLVMContextRef context, LLVMMemoryBufferRef buffer,
                               const char *triple, char **message);

#ifdef __cplusplus
}
#endif

#endif
