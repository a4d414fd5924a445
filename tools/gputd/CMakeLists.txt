add_executable(gputd
  compatible.c
  main.c
)
target_link_libraries(gputd PRIVATE gputd-tools-common)
