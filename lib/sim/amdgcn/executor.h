/* Executes AMDGCN machine code, of every generation. */
#ifndef GPUTD_SIM_AMDGCN_EXECUTOR_H
#define GPUTD_SIM_AMDGCN_EXECUTOR_H

#include "sim/dispatch.h"

/* Gives the subtarget the wave size and the other modes that the kernel's descriptor asks for. */
gputd_status gt_amdgcn_adopt_modes(gputd_subtarget *st, const LoadedKernel *kernel,
                                   gputd_diagnostic *diagnostic);

/* The registers that the descriptor allocates, and its static LDS. */
gputd_launch gt_amdgcn_resources(const gputd_subtarget *st, const LoadedKernel *kernel);

/* Does the runtime's part of a launch. The result lives in the launch's run_arena. */
Executor *gt_amdgcn_executor(gputd_sim_launch *launch, const Grid *grid);

#endif
