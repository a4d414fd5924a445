add_executable(gputd-llc
  heap.c
  main.c
  parallel.c
  source.c)
target_compile_definitions(gputd-llc PRIVATE _DEFAULT_SOURCE) # For madvise.
find_package(Threads REQUIRED)
target_link_libraries(gputd-llc PRIVATE gputd-tools-common gputd::llvm Threads::Threads)
gputd_link_llvm(gputd-llc irreader analysis)
# Relocating LLVM's tables would be much of a short run.
target_link_options(gputd-llc PRIVATE -no-pie LINKER:--gc-sections,--as-needed)
