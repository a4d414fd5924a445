// Moves cheap instructions down to their only user, where that lets one more wave fit. No order
// within a region can save a register that is live across it.
#ifndef GPUTD_PLUGIN_SINKING_H
#define GPUTD_PLUGIN_SINKING_H

#include "plugin/registers.h"

namespace llvm {
class MachineLoopInfo;
} // namespace llvm

namespace gputd {

struct Region {
  std::vector<llvm::MachineInstr *> insts; // Without the debug values.
  int excess = 0;                          // GPUTD_SCHED_EXCESS_VECTORS
};

// Does nothing, and returns false, unless that is likely to rid every region of its excess.
bool sink_excess(std::vector<Region> &regions, llvm::LiveIntervals &intervals,
                 const llvm::MachineLoopInfo &loops);

} // namespace gputd

#endif
