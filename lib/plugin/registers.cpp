#include "plugin/registers.h"

using namespace llvm;

namespace gputd {
namespace {

// A dword has two lanes, one for each half. This keeps a bit at the lower lane of each.
uint64_t dwords_in(LaneBitmask lanes) {
  return (lanes.getAsInteger() | lanes.getAsInteger() >> 1) & 0x5555555555555555;
}

template <typename Visit> void for_each_dword(LaneBitmask lanes, Visit visit) {
  for (uint64_t rest = dwords_in(lanes); rest; rest &= rest - 1)
    visit(countr_zero(rest) / 2);
}

} // namespace

gputd_sched_file file_of(const MachineRegisterInfo &info, Register reg) {
  StringRef name = info.getTargetRegisterInfo()->getRegClassName(info.getRegClass(reg));
  return name.contains("SReg") || name.contains("SGPR") ? GPUTD_SCHED_SCALAR : GPUTD_SCHED_VECTOR;
}

int count_dwords(LaneBitmask lanes) {
  return popcount(dwords_in(lanes));
}

// Sums all the live ranges once, so that no region has to visit every register.
Registers::Registers(const MachineFunction &function, LiveIntervals &all, gputd_sched *scheduler)
    : info(function.getRegInfo()), target(*info.getTargetRegisterInfo()), intervals(all),
      sched(scheduler), live_at(position_of(all.getSlotIndexes()->getLastIndex()) + 2) {
  for (unsigned i = 0; i < info.getNumVirtRegs(); i++) {
    Register reg = Register::index2VirtReg(i);
    if (!all.hasInterval(reg))
      continue;
    const LiveInterval &interval = all.getInterval(reg);
    if (!interval.hasSubRanges())
      count_live(interval, reg, info.getMaxLaneMaskForVReg(reg));
    for (const LiveInterval::SubRange &part : interval.subranges())
      count_live(part, reg, part.LaneMask);
  }
  for (size_t at = 1; at < live_at.size(); at++)
    for (size_t file = 0; file < live_at[at].size(); file++)
      live_at[at][file] += live_at[at - 1][file];
}

int Registers::position_of(SlotIndex index) const {
  return intervals.getSlotIndexes()->getZeroIndex().distance(index);
}

void Registers::count_live(const LiveRange &range, Register reg, LaneBitmask lanes) {
  gputd_sched_file file = file_of(info, reg);
  for (const LiveRange::Segment &segment : range) {
    live_at[position_of(segment.start)][file] += count_dwords(lanes);
    live_at[position_of(segment.end)][file] -= count_dwords(lanes);
  }
}

LaneBitmask Registers::lanes_of(const MachineOperand &operand) const {
  return operand.getSubReg() ? target.getSubRegIndexLaneMask(operand.getSubReg())
                             : info.getMaxLaneMaskForVReg(operand.getReg());
}

LaneBitmask Registers::live_lanes(Register reg, SlotIndex at) const {
  const LiveInterval &interval = intervals.getInterval(reg);
  LaneBitmask lanes;
  if (!interval.hasSubRanges() && interval.liveAt(at))
    lanes = info.getMaxLaneMaskForVReg(reg);
  for (const LiveInterval::SubRange &part : interval.subranges())
    if (part.liveAt(at))
      lanes |= part.LaneMask;
  return lanes;
}

void Registers::use(Register reg, LaneBitmask lanes) {
  auto &dwords = values[reg];
  for_each_dword(lanes, [&](size_t i) {
    dwords.resize(std::max(dwords.size(), i + 1));
    if (!dwords[i])
      dwords[i] = gputd_sched_add_value(sched, file_of(info, reg), 1);
    gputd_sched_add_use(sched, dwords[i]);
  });
}

void Registers::define(Register reg, LaneBitmask lanes) {
  auto &dwords = values[reg];
  for_each_dword(lanes, [&](size_t i) {
    dwords.resize(std::max(dwords.size(), i + 1));
    dwords[i] = gputd_sched_add_value(sched, file_of(info, reg), 1);
    gputd_sched_add_def(sched, dwords[i]);
  });
}

void Registers::describe(const MachineInstr &inst) {
  SlotIndex before = intervals.getInstructionIndex(inst).getBaseIndex();
  for (const MachineOperand &operand : inst.operands()) {
    if (!operand.isReg() || !operand.getReg().isVirtual())
      continue;
    // Writing half a dword keeps the other half.
    LaneBitmask lanes = lanes_of(operand);
    if (operand.isDef())
      lanes = LaneBitmask(dwords_in(lanes) * 3) & ~lanes;
    if (operand.readsReg())
      use(operand.getReg(), lanes & live_lanes(operand.getReg(), before));
  }
  for (const MachineOperand &operand : inst.all_defs())
    if (operand.getReg().isVirtual())
      define(operand.getReg(), lanes_of(operand));

  // An argument holds its register until it is copied, so a late copy saves nothing.
  if (inst.isCopy() && inst.getOperand(0).getReg().isVirtual() &&
      inst.getOperand(1).getReg().isPhysical() && !info.isReserved(inst.getOperand(1).getReg())) {
    const MachineOperand &copy = inst.getOperand(0);
    gputd_sched_add_use(sched, gputd_sched_add_value(sched, file_of(info, copy.getReg()),
                                                     count_dwords(lanes_of(copy))));
  }
}

void Registers::end_region(const MachineInstr &last) {
  SlotIndex after = intervals.getInstructionIndex(last).getDeadSlot();
  Pressure untouched = live_at[position_of(after)];
  for (const auto &entry : values)
    for_each_dword(live_lanes(entry.first, after), [&](size_t i) {
      if (i < entry.second.size() && entry.second[i]) {
        gputd_sched_set_live_out(sched, entry.second[i]);
        untouched[file_of(info, entry.first)]--;
      }
    });
  for (gputd_sched_file file : {GPUTD_SCHED_SCALAR, GPUTD_SCHED_VECTOR})
    gputd_sched_add_live_through(sched, file, untouched[file]);
  values.clear();
}

} // namespace gputd
