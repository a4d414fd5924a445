/* Executes the listings of every modelled family. */
#ifndef GPUTD_SIM_SIMT_EXECUTOR_H
#define GPUTD_SIM_SIMT_EXECUTOR_H

#include "object/simt/listing.h"
#include "sim/dispatch.h"

/* These fail through the trap of the program or the launch. */

/* Fills in the program as a code object would, with its data from `base` on. */
void gt_load_listing(gputd_sim_program *program, const char *text, size_t size, uint64_t base);
/* Holds the launch's kernel to the rules of the launch's processor, and takes on its wave size. */
void gt_adopt_listed_kernel(gputd_sim_launch *launch, const Listing *listing);
/* Does the runtime's part of a launch. The result lives in the launch's run_arena. */
Executor *gt_simt_executor(gputd_sim_launch *launch, const Grid *grid);
/* The address by which the listing's kernel can reach a region, until its arguments are cleared. */
uint64_t gt_listed_address(gputd_sim_launch *launch, const Region *region);

#endif
