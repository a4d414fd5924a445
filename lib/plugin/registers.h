// Describes LLVM's virtual registers to <gputd/sched.h>. They are not in SSA form and are written
// in parts, so each definition of each dword is a value of its own.
#ifndef GPUTD_PLUGIN_REGISTERS_H
#define GPUTD_PLUGIN_REGISTERS_H

#include <array>
#include <gputd/sched.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>

namespace gputd {

gputd_sched_file file_of(const llvm::MachineRegisterInfo &info, llvm::Register reg);
int count_dwords(llvm::LaneBitmask lanes);

class Registers {
public:
  Registers(const llvm::MachineFunction &function, llvm::LiveIntervals &all,
            gputd_sched *scheduler);

  // The uses and definitions of the newest node.
  void describe(const llvm::MachineInstr &inst);
  // What is live after the region's last instruction.
  void end_region(const llvm::MachineInstr &last);

private:
  using Pressure = std::array<int, 2>;

  llvm::LaneBitmask lanes_of(const llvm::MachineOperand &operand) const;
  llvm::LaneBitmask live_lanes(llvm::Register reg, llvm::SlotIndex at) const;
  int position_of(llvm::SlotIndex index) const;
  void count_live(const llvm::LiveRange &range, llvm::Register reg, llvm::LaneBitmask lanes);
  void use(llvm::Register reg, llvm::LaneBitmask lanes);
  void define(llvm::Register reg, llvm::LaneBitmask lanes);

  const llvm::MachineRegisterInfo &info;
  const llvm::TargetRegisterInfo &target;
  llvm::LiveIntervals &intervals;
  gputd_sched *sched;
  std::vector<Pressure> live_at;
  // The newest value of each dword of the registers that the region has touched.
  llvm::MapVector<llvm::Register, llvm::SmallVector<gputd_sched_value, 4>> values;
};

} // namespace gputd

#endif
