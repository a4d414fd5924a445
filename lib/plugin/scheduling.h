/* What the scheduler needs to know about LLVM's machine functions and opcodes. */
#ifndef GPUTD_PLUGIN_SCHEDULING_H
#define GPUTD_PLUGIN_SCHEDULING_H

#include <gputd/sched.h>
#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the options that follow from the function's attributes and from LLVM's allocator. */
void gt_aim_scheduler(gputd_sched *sched, const gputd_subtarget *st, LLVMValueRef function);
/* From LLVM's name for an opcode, such as "V_RCP_F32_e64". */
gputd_sched_class gt_class_of_opcode(const char *name);

#ifdef __cplusplus
}
#endif

#endif
