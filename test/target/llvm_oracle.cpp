// Compares every feature, processor and IsaInfo mirror with LLVM 22's own answer.
// REQUIRES: llvm
// RUN: target-llvm_oracle

#include <gputd/database.h>
#include <gputd/query.h>

#include <llvm/ADT/StringRef.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/TargetParser.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <vector>

extern "C" void LLVMInitializeAMDGPUTargetInfo();
extern "C" void LLVMInitializeAMDGPUTargetMC();

// LLVM installs the archive that has these, but not their header.
namespace llvm {
class AMDGPUSubtarget {
public:
  enum Generation {
    SOUTHERN_ISLANDS = 5,
    SEA_ISLANDS,
    VOLCANIC_ISLANDS,
    GFX9,
    GFX10,
    GFX11,
    GFX12
  };
};

namespace AMDGPU::IsaInfo {
using Sti = const MCSubtargetInfo *;
unsigned getWavefrontSize(Sti);
unsigned getLocalMemorySize(Sti);
unsigned getAddressableLocalMemorySize(Sti);
unsigned getEUsPerCU(Sti);
unsigned getMinWavesPerEU(Sti);
unsigned getMaxWavesPerEU(Sti);
unsigned getMinFlatWorkGroupSize(Sti);
unsigned getMaxFlatWorkGroupSize(Sti);
unsigned getWavesPerWorkGroup(Sti, unsigned);
unsigned getWavesPerEUForWorkGroup(Sti, unsigned);
unsigned getMaxWorkGroupsPerCU(Sti, unsigned);
unsigned getTotalNumSGPRs(Sti);
unsigned getAddressableNumSGPRs(Sti);
unsigned getSGPRAllocGranule(Sti);
unsigned getSGPREncodingGranule(Sti);
unsigned getMinNumSGPRs(Sti, unsigned);
unsigned getMaxNumSGPRs(Sti, unsigned, bool);
unsigned getNumExtraSGPRs(Sti, bool, bool);
unsigned getNumExtraSGPRs(Sti, bool, bool, bool);
unsigned getNumSGPRBlocks(Sti, unsigned);
unsigned getOccupancyWithNumSGPRs(unsigned, unsigned, AMDGPUSubtarget::Generation);
unsigned getTotalNumVGPRs(Sti);
unsigned getAddressableNumVGPRs(Sti, unsigned);
unsigned getAddressableNumArchVGPRs(Sti);
unsigned getVGPRAllocGranule(Sti, unsigned, std::optional<bool>);
unsigned getVGPREncodingGranule(Sti, std::optional<bool>);
unsigned getArchVGPRAllocGranule();
unsigned getMinNumVGPRs(Sti, unsigned, unsigned);
unsigned getMaxNumVGPRs(Sti, unsigned, unsigned);
unsigned getNumWavesPerEUWithNumVGPRs(Sti, unsigned, unsigned);
unsigned getNumWavesPerEUWithNumVGPRs(unsigned, unsigned, unsigned, unsigned);
unsigned getEncodedNumVGPRBlocks(Sti, unsigned, std::optional<bool>);
unsigned getAllocatedNumVGPRBlocks(Sti, unsigned, unsigned, std::optional<bool>);
} // namespace AMDGPU::IsaInfo
} // namespace llvm

namespace {
using namespace llvm::AMDGPU::IsaInfo;
using Subtarget = std::unique_ptr<gputd_subtarget, void (*)(gputd_subtarget *)>;

constexpr const char *AMDGCN = "amdgcn-amd-amdhsa";
constexpr const char *R600 = "r600--";

std::unique_ptr<llvm::MCSubtargetInfo> llvm_subtarget(const char *triple_name, llvm::StringRef cpu,
                                                      llvm::StringRef features) {
  std::string error;
  llvm::Triple triple(triple_name);
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      target->createMCSubtargetInfo(triple, cpu, features));
}

// Null if gputd refuses the combination.
Subtarget our_subtarget(const std::string &cpu, const std::string &features) {
  gputd_subtarget *st;
  gputd_subtarget_create(cpu.c_str(), features.c_str(), &st, nullptr);
  return {st, gputd_subtarget_destroy};
}

bool matches(const gputd_subtarget *st, const std::string &condition) {
  bool result;
  return gputd_matches(st, condition.c_str(), &result, nullptr) == GPUTD_OK && result;
}

class Comparison {
public:
  void compare_family(const char *triple, const char *family);
  int finish() const;

private:
  void same(const char *what, unsigned argument, unsigned ours, unsigned theirs);
  void find_features(const llvm::MCSubtargetInfo &sti);
  void compare_features(const gputd_subtarget *st, Sti sti);
  void compare_implications(const char *cpu);
  void compare_workgroups(const gputd_subtarget *st, Sti sti);
  void compare_sgprs(const gputd_subtarget *st, Sti sti);
  void compare_vgprs(const gputd_subtarget *st, Sti sti, unsigned block);
  void compare_mode(const std::string &cpu, const std::string &features);
  void compare_identity(const char *cpu, const gputd_subtarget *st);
  void compare_modes(const std::string &cpu, const gputd_subtarget *st);

  std::string context;
  std::vector<unsigned> feature_keys; // In the order of LLVM's table.
  unsigned long comparisons = 0, failures = 0;
};

#define SAME(argument, ours, theirs) same(#theirs, argument, ours, theirs)

void Comparison::same(const char *what, unsigned argument, unsigned ours, unsigned theirs) {
  comparisons++;
  if (ours != theirs && ++failures <= 40)
    std::printf("%s: %s at %u: gputd %u, LLVM %u\n", context.c_str(), what, argument, ours, theirs);
}

void Comparison::find_features(const llvm::MCSubtargetInfo &sti) {
  feature_keys.clear();
  for (const auto &feature : sti.getAllProcessorFeatures()) {
    unsigned key = 0;
    std::string name = std::string("feature:") + feature.Key;
    same(feature.Key, 0, gputd_find_key(name.c_str(), &key, nullptr), GPUTD_OK);
    feature_keys.push_back(key);
  }
}

// LLVM chooses RDNA's wave size only in its code generator, and has no FP64 for TeraScale.
void Comparison::compare_features(const gputd_subtarget *st, Sti sti) {
  bool is_r600 = !sti->getTargetTriple().isAMDGCN();
  bool has_wave_size = sti->checkFeatures("+wavefrontsize16") ||
                       sti->checkFeatures("+wavefrontsize32") ||
                       sti->checkFeatures("+wavefrontsize64");
  const unsigned *key = feature_keys.data();
  for (const auto &feature : sti->getAllProcessorFeatures()) {
    llvm::StringRef name = feature.Key;
    bool theirs = sti->hasFeature(feature.Value) || (name == "wavefrontsize32" && !has_wave_size);
    bool ours = gputd_number_at(st, *key++) != 0;
    if (!(is_r600 && name == "fp64"))
      same(feature.Key, 0, ours, theirs);
  }
}

// Turns each feature on and off, which also shows what it implies and what implies it.
void Comparison::compare_implications(const char *cpu) {
  auto plain = llvm_subtarget(AMDGCN, cpu, "");
  for (const auto &feature : plain->getAllProcessorFeatures()) {
    if (llvm::StringRef(feature.Key).starts_with("wavefrontsize"))
      continue; // These exclude each other, which only LLVM's code generator enforces.
    for (const char *sign : {"+", "-"}) {
      std::string flag = std::string(sign) + feature.Key;
      context = std::string(cpu) + " " + flag;
      Subtarget st = our_subtarget(cpu, flag);
      SAME(0, st != nullptr, true);
      if (st)
        compare_features(st.get(), llvm_subtarget(AMDGCN, cpu, flag).get());
    }
  }
}

void Comparison::compare_workgroups(const gputd_subtarget *st, Sti sti) {
  SAME(0, gputd_get_wavefront_size(st), getWavefrontSize(sti));
  SAME(0, gputd_get_local_memory_size(st), getLocalMemorySize(sti));
  SAME(0, gputd_get_addressable_local_memory_size(st), getAddressableLocalMemorySize(sti));
  SAME(0, gputd_get_eus_per_cu(st), getEUsPerCU(sti));
  SAME(0, gputd_get_min_waves_per_eu(st), getMinWavesPerEU(sti));
  SAME(0, gputd_get_max_waves_per_eu(st), getMaxWavesPerEU(sti));
  SAME(0, gputd_get_min_flat_work_group_size(st), getMinFlatWorkGroupSize(sti));
  SAME(0, gputd_get_max_flat_work_group_size(st), getMaxFlatWorkGroupSize(sti));
  for (unsigned n = 1; n <= getMaxFlatWorkGroupSize(sti) + 1; n++) {
    SAME(n, gputd_get_waves_per_work_group(st, n), getWavesPerWorkGroup(sti, n));
    SAME(n, gputd_get_waves_per_eu_for_work_group(st, n), getWavesPerEUForWorkGroup(sti, n));
    SAME(n, gputd_get_max_work_groups_per_cu(st, n), getMaxWorkGroupsPerCU(sti, n));
  }
}

void Comparison::compare_sgprs(const gputd_subtarget *st, Sti sti) {
  SAME(0, gputd_get_total_num_sgprs(st), getTotalNumSGPRs(sti));
  SAME(0, gputd_get_addressable_num_sgprs(st), getAddressableNumSGPRs(sti));
  SAME(0, gputd_get_sgpr_alloc_granule(st), getSGPRAllocGranule(sti));
  SAME(0, gputd_get_sgpr_encoding_granule(st), getSGPREncodingGranule(sti));
  for (unsigned n = 1; n <= 24; n++) {
    SAME(n, gputd_get_min_num_sgprs(st, n), getMinNumSGPRs(sti, n));
    SAME(n, gputd_get_max_num_sgprs(st, n, true), getMaxNumSGPRs(sti, n, true));
    SAME(n, gputd_get_max_num_sgprs(st, n, false), getMaxNumSGPRs(sti, n, false));
  }
  bool xnack = matches(st, "xnack");
  for (unsigned n = 0; n < 8; n++) {
    SAME(n, gputd_get_num_extra_sgprs(st, n & 1, n & 2, n & 4),
         getNumExtraSGPRs(sti, n & 1, n & 2, n & 4));
    SAME(n, gputd_get_num_extra_sgprs(st, n & 1, n & 2, xnack),
         getNumExtraSGPRs(sti, n & 1, n & 2));
  }
  // The enumerators follow the major version.
  auto generation =
      llvm::AMDGPUSubtarget::Generation(llvm::AMDGPU::getIsaVersion(sti->getCPU()).Major - 1);
  for (unsigned n = 0; n <= 128; n++) {
    SAME(n, gputd_get_num_sgpr_blocks(st, n), getNumSGPRBlocks(sti, n));
    SAME(n, gputd_get_occupancy_with_num_sgprs(st, n),
         getOccupancyWithNumSGPRs(n, getMaxWavesPerEU(sti), generation));
  }
}

void Comparison::compare_vgprs(const gputd_subtarget *st, Sti sti, unsigned block) {
  SAME(0, gputd_get_total_num_vgprs(st), getTotalNumVGPRs(sti));
  SAME(0, gputd_get_addressable_num_vgprs(st), getAddressableNumVGPRs(sti, block));
  SAME(0, gputd_get_addressable_num_arch_vgprs(st), getAddressableNumArchVGPRs(sti));
  SAME(0, gputd_get_arch_vgpr_alloc_granule(st), getArchVGPRAllocGranule());
  for (unsigned n = 1; n <= 24; n++) {
    SAME(n, gputd_get_min_num_vgprs(st, n), getMinNumVGPRs(sti, n, block));
    SAME(n, gputd_get_max_num_vgprs(st, n), getMaxNumVGPRs(sti, n, block));
  }
  unsigned last = getAddressableNumVGPRs(sti, 0) + 1;
  for (unsigned n = 0; n <= last; n++) {
    unsigned waves = gputd_get_num_waves_per_eu_with_num_vgprs(st, n);
    SAME(n, waves, getNumWavesPerEUWithNumVGPRs(sti, n, block));
    SAME(n, waves,
         getNumWavesPerEUWithNumVGPRs(n, getVGPRAllocGranule(sti, block, {}), getMaxWavesPerEU(sti),
                                      getTotalNumVGPRs(sti)));
  }
  for (gputd_wave_mode mode : {GPUTD_WAVE_DEFAULT, GPUTD_WAVE32, GPUTD_WAVE64}) {
    std::optional<bool> wave32;
    if (mode != GPUTD_WAVE_DEFAULT)
      wave32 = mode == GPUTD_WAVE32;
    SAME(mode, gputd_get_vgpr_alloc_granule(st, mode), getVGPRAllocGranule(sti, block, wave32));
    SAME(mode, gputd_get_vgpr_encoding_granule(st, mode), getVGPREncodingGranule(sti, wave32));
    for (unsigned n = 0; n <= last; n++) {
      SAME(n, gputd_get_encoded_num_vgpr_blocks(st, n, mode),
           getEncodedNumVGPRBlocks(sti, n, wave32));
      SAME(n, gputd_get_allocated_num_vgpr_blocks(st, n, mode),
           getAllocatedNumVGPRBlocks(sti, n, block, wave32));
    }
  }
}

void Comparison::compare_mode(const std::string &cpu, const std::string &features) {
  context = cpu + " " + features;
  Subtarget st = our_subtarget(cpu, features);
  SAME(0, st != nullptr, true);
  if (!st)
    return;
  auto sti = llvm_subtarget(AMDGCN, cpu, features);
  compare_features(st.get(), sti.get());
  compare_workgroups(st.get(), sti.get());
  compare_sgprs(st.get(), sti.get());
  compare_vgprs(st.get(), sti.get(), 0);
  if (!sti->checkFeatures("+gfx12-insts"))
    return;
  for (unsigned block : {16, 32}) {
    gputd_subtarget_set(st.get(), "dynamic-vgpr-block", std::to_string(block).c_str(), nullptr);
    compare_vgprs(st.get(), sti.get(), block);
  }
}

void Comparison::compare_identity(const char *cpu, const gputd_subtarget *st) {
  auto kind = llvm::AMDGPU::parseArchAMDGCN(cpu);
  SAME(0, llvm::AMDGPU::getArchNameAMDGCN(kind) == gputd_subtarget_processor(st), true);
  auto isa = llvm::AMDGPU::getIsaVersion(cpu);
  std::string version = std::to_string(isa.Major) + "." + std::to_string(isa.Minor) + "." +
                        std::to_string(isa.Stepping);
  SAME(0, matches(st, "version=" + version), true);
}

void Comparison::compare_modes(const std::string &cpu, const gputd_subtarget *st) {
  std::vector<std::string> changes = {"", ",+cumode", ",+trap-handler", ",+sgpr-init-bug",
                                      ",+architected-flat-scratch"};
  changes.emplace_back(matches(st, "allocate1_5xvgprs") ? ",-allocate1_5xvgprs"
                                                        : ",+allocate1_5xvgprs");
  if (matches(st, "xnack-support"))
    changes.emplace_back(",+xnack");
  for (const std::string &change : changes) {
    if (matches(st, "min-wave-size=32"))
      compare_mode(cpu, "+wavefrontsize32" + change);
    if (matches(st, "max-wave-size=64"))
      compare_mode(cpu, "+wavefrontsize64" + change);
  }
}

void Comparison::compare_family(const char *triple, const char *family) {
  context = family;
  auto any = llvm_subtarget(triple, "", "");
  find_features(*any);
  bool is_amdgcn = any->getTargetTriple().isAMDGCN();
  for (const auto &processor : any->getAllProcessorDescriptions()) {
    context = processor.Key;
    Subtarget st = our_subtarget(processor.Key, "");
    // "generic" and "generic-hsa" are LLVM's stand-ins for no processor, which gputd refuses.
    SAME(0, st != nullptr, !llvm::StringRef(processor.Key).starts_with("generic"));
    if (!st)
      continue;
    compare_features(st.get(), llvm_subtarget(triple, processor.Key, "").get());
    if (is_amdgcn) {
      compare_identity(processor.Key, st.get());
      compare_modes(processor.Key, st.get());
    }
  }
  for (unsigned i = 0; gputd_target_name(i); i++) {
    Subtarget st = our_subtarget(gputd_target_name(i), "");
    context = gputd_target_name(i);
    if (matches(st.get(), std::string("family=") + family))
      SAME(0, any->isCPUStringValid(gputd_subtarget_processor(st.get())), true);
  }
  if (is_amdgcn)
    compare_implications("gfx950");
}

int Comparison::finish() const {
  std::printf("%lu comparisons, %lu differ\n", comparisons, failures);
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
} // namespace

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  Comparison comparison;
  comparison.compare_family(AMDGCN, "amdgcn");
  comparison.compare_family(R600, "terascale");
  return comparison.finish();
}
