add_executable(gputd
  compatible.c
  main.c
  memory.c
  occupancy.c
  occupancy_json.c
)
target_link_libraries(gputd PRIVATE gputd-tools-common)
