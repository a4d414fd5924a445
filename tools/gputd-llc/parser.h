/* LLVM's parser and verifier. Its C interface lacks a triple for the first, and links every
 * analysis with the second, whose constructors slow the program's start. */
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
/* NULL for a valid module, or else a message for LLVMDisposeMessage. */
char *find_invalid_ir(LLVMModuleRef module);
/* The first function that is not valid by itself, or NULL. */
LLVMValueRef find_invalid_function(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif

#endif
