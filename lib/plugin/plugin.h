// What the C++ files of the plugin share. They only translate between LLVM and the C libraries.
#ifndef GPUTD_PLUGIN_PLUGIN_H
#define GPUTD_PLUGIN_PLUGIN_H

#include <gputd/target.h>
#include <llvm/Support/CodeGen.h>
#include <memory>
#include <string>

namespace llvm {
class Function;
class Module;
class PassBuilder;
class ScheduleDAGInstrs;
class StringRef;
class TargetMachine;
class Twine;
class raw_pwrite_stream;
struct MachineSchedContext;
} // namespace llvm

namespace gputd {

// What -Rpass=, -misched= and the options call it.
inline constexpr char name[] = "gputd";

struct Options {
  bool backend = true, strict = false, quiet = false, verify = false, warn_scratch = false;
  unsigned warn_waves = 0;
};

const Options &options();
// Whether the command line has one of LLVM's own options.
bool is_given(const char *option);

template <auto destroy> struct Destroyer {
  template <typename Object> void operator()(Object *object) const {
    destroy(object);
  }
};
template <typename Object, auto destroy> using Owned = std::unique_ptr<Object, Destroyer<destroy>>;
using Subtarget = Owned<gputd_subtarget, gputd_subtarget_destroy>;

bool is_kernel(const llvm::Function &function);
bool wants_backend();
// Says that LLVM does a job instead of gputd, and why. In strict mode, that is an error.
void decline(const llvm::Module &module, const llvm::Twine &job, const llvm::Twine &reason);

// What the compiler's command line says. The kernels' attributes come before it.
struct Request {
  bool is_for_hsa;
  std::string processor, features;
  bool optimizes;
  llvm::CodeGenFileType type;
};

// Returns why gputd cannot, and then has written nothing. Empty on success.
std::string generate(const llvm::Module &module, const Request &request,
                     llvm::raw_pwrite_stream &out);

bool wants_advice(const llvm::Module &module);
void advise(const llvm::Module &module, llvm::StringRef object);
void advise_on_llvm(const llvm::Module &module, llvm::TargetMachine &machine);

// The hooks.
bool generate_code(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
                   llvm::raw_pwrite_stream &out);
void serve_linker(llvm::PassBuilder &builder);
void watch_for_bitcode(llvm::PassBuilder &builder);
llvm::ScheduleDAGInstrs *create_scheduler(llvm::MachineSchedContext *context);

} // namespace gputd

#endif
