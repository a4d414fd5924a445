// Loading: the check of LLVM's version, the options, and the hooks.
#include "plugin/plugin.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <llvm-c/Core.h>
#include <llvm/CodeGen/MachineScheduler.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

// LLVM has had it since version 16.
#pragma weak LLVMGetVersion

using namespace llvm;

namespace gputd {
namespace {

Options chosen;

template <typename Type> struct Option : cl::opt<Type, true> {
  Option(StringRef spelling, Type &place, StringRef description)
      : cl::opt<Type, true>(spelling, cl::location(place), cl::desc(description)) {
  }
};

struct Registration {
  Option<bool> backend{"gputd-backend", chosen.backend,
                       "Generate amdgcn code with gputd (default: true)"};
  Option<bool> strict{"gputd-strict", chosen.strict, "Fail rather than fall back to LLVM"};
  Option<bool> quiet{"gputd-quiet", chosen.quiet, "Report fallbacks only when asked for remarks"};
  Option<bool> verify{"gputd-verify", chosen.verify, "Check gputd's IR after every pass"};
  Option<unsigned> warn_waves{"gputd-warn-waves", chosen.warn_waves,
                              "Warn of a kernel with fewer waves for each SIMD"};
  Option<bool> warn_scratch{"gputd-warn-scratch", chosen.warn_scratch,
                            "Warn of a kernel that uses scratch memory"};
  MachineSchedRegistry scheduler{name, "Schedule amdgcn code with gputd", create_scheduler};
};

bool refuse_host(const std::string &host) {
  std::fprintf(stderr, "error: gputd-llvm.so is built for LLVM %d.%d, but this program has %s\n",
               LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, host.c_str());
  return false;
}

// Calls nothing in LLVM's C++ interface, which differs between versions.
bool host_is_compatible() {
  if (!LLVMGetVersion)
    return refuse_host("an LLVM before 16, or one that takes no plugins");
  unsigned major, minor, patch;
  LLVMGetVersion(&major, &minor, &patch);
  if (major != LLVM_VERSION_MAJOR || minor != LLVM_VERSION_MINOR)
    return refuse_host("LLVM " + std::to_string(major) + "." + std::to_string(minor));
  // LLVM defines a symbol that says whether its classes have the members for assertions.
  if (!dlsym(RTLD_DEFAULT, LLVM_ENABLE_ABI_BREAKING_CHECKS ? "_ZN4llvm23EnableABIBreakingChecksE"
                                                           : "_ZN4llvm24DisableABIBreakingChecksE"))
    return refuse_host("a build of it with another setting for assertions");
  return true;
}

// `llc -load` and `clang -fplugin` call nothing, so loading must do it.
const Registration *const registration = host_is_compatible() ? new Registration : nullptr;

void register_passes(PassBuilder &builder) {
  watch_for_bitcode(builder);
  serve_linker(builder);
}

} // namespace

const Options &options() {
  return chosen;
}

bool is_given(const char *option) {
  const cl::Option *found = cl::getRegisteredOptions().lookup(option);
  return found && found->getNumOccurrences();
}

} // namespace gputd

// Another version may expect a shorter result, so there is no safe way to return to it.
extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  if (!gputd::registration)
    std::exit(EXIT_FAILURE);
  return {LLVM_PLUGIN_API_VERSION, gputd::name, GPUTD_VERSION, gputd::register_passes,
          gputd::generate_code};
}
