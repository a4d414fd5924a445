# How to run Clang on OpenCL C, for the ICD and for gputd-llc.
gputd_library(clang gputd::target)
target_sources(gputd-clang PRIVATE
  clang.c
  device_library.c
  job.c
  printf_strings.c)
target_compile_definitions(gputd-clang PRIVATE GPUTD_LLVM_BIN="${GPUTD_LLVM_BIN}")
