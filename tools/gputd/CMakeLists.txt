add_executable(gputd
  compatible.c
  database.c
  main.c
  memory.c
  occupancy.c
  occupancy_json.c
  query.c
)
target_link_libraries(gputd PRIVATE gputd-tools-common)
