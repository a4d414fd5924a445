add_executable(gputd
  artifacts.c
  check.c
  compatible.c
  database.c
  inspect.c
  main.c
  memory.c
  occupancy.c
  occupancy_json.c
  plot.c
  query.c
  run.c
  run_arguments.c
)
target_link_libraries(gputd PRIVATE gputd-tools-common gputd::inspect gputd::sim)
