add_executable(gputd-llc
  main.c
  opencl_c.c
  parser.cpp
  source.c)
# As LLVM itself is built.
set_source_files_properties(parser.cpp PROPERTIES
  COMPILE_OPTIONS "-DNDEBUG;-fno-exceptions;-fno-sanitize=all")
target_link_libraries(gputd-llc PRIVATE gputd-tools-compile gputd::clang gputd::llvm)
gputd_link_llvm(gputd-llc irreader)
# Relocating LLVM's tables would be much of a short run.
target_link_options(gputd-llc PRIVATE -no-pie LINKER:--gc-sections,--as-needed
  $<$<NOT:$<BOOL:${GPUTD_SANITIZE}>>:-static-libgcc>)
