// -misched=gputd. LLVM finds the regions and their dependences, and <gputd/sched.h> orders them.
// The budget depends on every region, so nothing moves until all have been seen.
#include "plugin/plugin.h"
#include "plugin/registers.h"
#include "plugin/scheduling.h"
#include "llvm/subtarget.h"

#include <llvm/CodeGen/MachineScheduler.h>
#include <llvm/CodeGen/RegisterPressure.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace gputd {
namespace {

using Sched = Owned<gputd_sched, gputd_sched_destroy>;

class Scheduler : public ScheduleDAGInstrs {
public:
  Scheduler(const MachineSchedContext &context, Subtarget st, Sched created)
      : ScheduleDAGInstrs(*context.MF, context.MLI), aliases(context.AA), intervals(*context.LIS),
        subtarget(std::move(st)), sched(std::move(created)),
        registers(*context.MF, intervals, sched.get()) {
  }

  void schedule() override {
    gputd_sched_add_region(sched.get());
    std::vector<MachineInstr *> &region = regions.emplace_back();
    for (MachineInstr &inst : instructionsWithoutDebug(begin(), end())) {
      region.push_back(&inst);
      if (!classes.contains(inst.getOpcode()))
        classes[inst.getOpcode()] =
            gt_class_of_opcode(TII->getName(inst.getOpcode()).str().c_str());
    }
    buildSchedGraph(aliases, nullptr, nullptr, &intervals, true);
    for (const SUnit &unit : SUnits)
      describe(unit);
    if (!region.empty())
      registers.end_region(*region.back());
  }

  void finalizeSchedule() override {
    gputd_diagnostic diagnostic;
    if (gputd_sched_run(sched.get(), &diagnostic) != GPUTD_OK)
      return MF.getFunction().getContext().emitError("gputd cannot schedule '" + MF.getName() +
                                                     "': " + gputd_diagnostic_message(&diagnostic));
    for (size_t i = 0; i < regions.size(); i++)
      if (!regions[i].empty())
        reorder(regions[i], gputd_sched_order(sched.get(), i + 1));
  }

private:
  void describe(const SUnit &unit) {
    gputd_sched_add_node(sched.get(), classes[unit.getInstr()->getOpcode()]);
    for (const SDep &pred : unit.Preds)
      if (!pred.isWeak() && !pred.getSUnit()->isBoundaryNode())
        gputd_sched_add_dependence(sched.get(), pred.getSUnit()->NodeNum + 1, !pred.isCtrl());
    registers.describe(*unit.getInstr());
  }

  // An instruction takes along the debug values that follow it.
  void reorder(ArrayRef<MachineInstr *> region, const gputd_sched_node *order) {
    MachineBasicBlock &block = *region.front()->getParent();
    MachineBasicBlock::iterator top = region.front();
    for (; *order; order++) {
      MachineBasicBlock::iterator inst = region[*order - 1], next = next_nodbg(inst, block.end());
      if (inst == top) {
        top = next;
      } else {
        block.splice(top, &block, inst, next);
        intervals.handleMove(*inst, true);
      }
      mark_first_writes(*inst);
    }
  }

  // Building the graph takes the undef flag from every write to part of a register.
  void mark_first_writes(MachineInstr &inst) {
    RegisterOperands operands;
    operands.collect(inst, *TRI, MRI, true, false);
    operands.adjustLaneLiveness(intervals, MRI, intervals.getInstructionIndex(inst).getRegSlot(),
                                &inst);
  }

  AAResults *aliases;
  LiveIntervals &intervals;
  Subtarget subtarget;
  Sched sched;
  Registers registers;
  DenseMap<unsigned, gputd_sched_class> classes;
  std::vector<std::vector<MachineInstr *>> regions;
};

ScheduleDAGInstrs *create_default(MachineSchedContext *context) {
  ScheduleDAGInstrs *own = context->TM->createMachineScheduler(context);
  return own ? own : createSchedLive(context);
}

} // namespace

ScheduleDAGInstrs *create_scheduler(MachineSchedContext *context) {
  if (!context->TM->getTargetTriple().isAMDGCN())
    return create_default(context);
  const Function &function = context->MF->getFunction();
  const TargetSubtargetInfo &info = context->MF->getSubtarget();
  gputd_diagnostic diagnostic;
  gputd_subtarget *st = nullptr;
  gputd_sched *created = nullptr;
  if (!gputd_subtarget_create(info.getCPU().str().c_str(), nullptr, &st, &diagnostic)) {
    gt_ll_apply_known_features(st, info.getFeatureString().str().c_str());
    gputd_sched_create(st, nullptr, &created, &diagnostic);
  }
  Subtarget subtarget(st);
  if (!created) {
    decline(*function.getParent(), "schedule '" + function.getName() + "'",
            gputd_diagnostic_message(&diagnostic));
    return create_default(context);
  }
  gt_aim_scheduler(created, st, wrap(&function));
  return new Scheduler(*context, std::move(subtarget), Sched(created));
}

} // namespace gputd
