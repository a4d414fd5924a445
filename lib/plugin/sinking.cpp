#include "plugin/sinking.h"

#include <llvm/CodeGen/CalcSpillWeights.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

using namespace llvm;

namespace gputd {
namespace {

// Registers to free beyond the excess, where possible, so that there is room to hide latency.
constexpr int room = 10;

class Sinker {
public:
  Sinker(std::vector<Region> &regions, LiveIntervals &all, const MachineLoopInfo &nest)
      : function(*regions.front().insts.front()->getMF()), info(function.getRegInfo()),
        instructions(*function.getSubtarget().getInstrInfo()), intervals(all), loops(nest) {
    for (Region &region : regions) {
      if (region.excess)
        crowded.push_back(&region);
      for (const MachineInstr *inst : region.insts)
        home[inst] = &region;
    }
  }

  bool run() {
    SmallVector<Register> chosen;
    for (unsigned i = 0; i < info.getNumVirtRegs() && !crowded.empty(); i++)
      if (Register reg = Register::index2VirtReg(i); can_sink(reg) && relieve_regions(reg))
        chosen.push_back(reg);
    if (any_of(crowded, [](const Region *region) { return region->excess > 0; }))
      return false;
    for (Register reg : chosen)
      if (can_sink(reg))
        sink(reg);
    return !chosen.empty();
  }

private:
  SlotIndex place_of(const MachineInstr &inst) const {
    return intervals.getInstructionIndex(inst);
  }

  // Lanes leave a loop at different times, so nothing may move out of one.
  bool can_sink(Register reg) const {
    const MachineOperand *result = info.getOneDef(reg);
    const MachineInstr *user = info.getOneNonDBGUser(reg);
    if (!result || !user || result->getSubReg() || file_of(info, reg) != GPUTD_SCHED_VECTOR)
      return false;
    const MachineInstr &def = *result->getParent();
    const MachineLoop *loop = loops.getLoopFor(def.getParent());
    return home.contains(&def) && home.contains(user) && home.at(&def) != home.at(user) &&
           home.at(&def)->insts.size() > 1 && (!loop || loop->contains(user)) &&
           instructions.isReMaterializable(def) &&
           VirtRegAuxInfo::allUsesAvailableAt(&def, place_of(*user), intervals, info, instructions);
  }

  bool relieve_regions(Register reg) {
    const LiveInterval &interval = intervals.getInterval(reg);
    bool helps = false;
    for (Region *region : crowded) {
      if (interval.liveAt(place_of(*region->insts.front())) ||
          interval.liveAt(place_of(*region->insts.back()).getDeadSlot())) {
        region->excess -= count_dwords(info.getMaxLaneMaskForVReg(reg));
        helps = true;
      }
    }
    erase_if(crowded, [](const Region *region) { return region->excess <= -room; });
    return helps;
  }

  void sink(Register reg) {
    MachineInstr &def = *info.getOneDef(reg)->getParent(), &user = *info.getOneNonDBGUser(reg);
    Region *target = home[&user];
    erase(home[&def]->insts, &def);
    target->insts.insert(find(target->insts, &user), &def);
    home[&def] = target;

    intervals.RemoveMachineInstrFromMaps(def);
    user.getParent()->splice(user, def.getParent(), def);
    intervals.InsertMachineInstrInMaps(def);
    def.clearKillInfo();
    for (const MachineOperand &operand : def.operands()) {
      if (operand.isReg() && operand.getReg().isVirtual()) {
        intervals.removeInterval(operand.getReg());
        intervals.createAndComputeVirtRegInterval(operand.getReg());
      }
    }
  }

  const MachineFunction &function;
  const MachineRegisterInfo &info;
  const TargetInstrInfo &instructions;
  LiveIntervals &intervals;
  const MachineLoopInfo &loops;
  SmallVector<Region *> crowded;
  DenseMap<const MachineInstr *, Region *> home;
};

} // namespace

bool sink_excess(std::vector<Region> &regions, LiveIntervals &intervals,
                 const MachineLoopInfo &loops) {
  return !regions.empty() && Sinker(regions, intervals, loops).run();
}

} // namespace gputd
