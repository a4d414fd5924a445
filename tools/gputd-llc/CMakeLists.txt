add_executable(gputd-llc
  main.c
  source.c)
target_link_libraries(gputd-llc PRIVATE gputd-tools-common gputd::llvm)
gputd_link_llvm(gputd-llc irreader analysis)
target_link_options(gputd-llc PRIVATE LINKER:--gc-sections)
