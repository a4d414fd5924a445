/* Imports LLVM IR for amdgcn-amd-amdhsa through LLVM's C API. The LLVM module is never changed. */
#ifndef GPUTD_LLVM_H
#define GPUTD_LLVM_H

#include <gputd/builder.h>
#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Chooses the subtarget to compile `source` for; the caller destroys it.
 *
 * With no `target`, the kernels' "target-cpu" and "target-features" decide. A `target` replaces
 * both, and keeps only the IR's wave size and modes, where the chip has them. `features` ("+a,-b")
 * wins over all of these. Either may be NULL. */
GPUTD_API gputd_status gputd_llvm_choose_subtarget(LLVMModuleRef source, const char *target,
                                                   const char *features,
                                                   gputd_subtarget **subtarget,
                                                   gputd_diagnostic *diagnostic);

/* Gives a subtarget of the caller's own making the wave size of the IR, if the chip has it. */
GPUTD_API gputd_status gputd_llvm_adopt_wave_size(LLVMModuleRef source, gputd_subtarget *subtarget,
                                                  gputd_diagnostic *diagnostic);
/* Likewise xnack, sramecc, cumode, tgsplit and precise-memory, but for what its target ID has set.
 */
GPUTD_API gputd_status gputd_llvm_adopt_modes(LLVMModuleRef source, gputd_subtarget *subtarget,
                                              gputd_diagnostic *diagnostic);

/* A kernel's feature that gputd does not know may be from another release, and is ignored. If there
 * are any, this returns GPUTD_ERROR_UNSUPPORTED and names them. Tell the user. */
GPUTD_API gputd_status gputd_llvm_check_features(LLVMModuleRef source,
                                                 gputd_diagnostic *diagnostic);

/* Builds the kernels of `source`, which must be valid IR, and its functions in `module`.
 * An unsupported construct is an error that names it and its function. So is code that counts or
 * crosses lanes, if it was made for another wave size than the module's. */
GPUTD_API gputd_status gputd_llvm_import(LLVMModuleRef source, gputd_module *module,
                                         gputd_diagnostic *diagnostic);
/* The same, but it hands each kernel to `imported` as soon as that is complete, as for
 * gputd_detach_kernel. */
GPUTD_API gputd_status gputd_llvm_import_each(LLVMModuleRef source, gputd_module *module,
                                              void (*imported)(void *context, gputd_kernel *kernel),
                                              void *context, gputd_diagnostic *diagnostic);

/* Lists the functions, and their aliases, that another object may call or replace: the first if
 * `previous` is NULL, and NULL after the last. They get no symbol unless gputd_module_has_calls. */
GPUTD_API LLVMValueRef gputd_llvm_next_omitted(LLVMModuleRef source, LLVMValueRef previous);

#ifdef __cplusplus
}
#endif

#endif
