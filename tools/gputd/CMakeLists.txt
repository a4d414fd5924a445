add_executable(gputd
  artifacts/artifacts.c
  artifacts/check.c
  artifacts/inspect.c
  artifacts/plot.c
  compile.c
  exec/exec.c
  exec/summary.c
  launch/argument_types.c
  launch/arguments.c
  launch/bindings.c
  launch/choose_code.c
  launch/compare.c
  launch/compiler.c
  launch/generated_launch.c
  launch/image_arguments.c
  launch/launching.c
  launch/numbers.c
  launch/run.c
  main.c
  shader.c
  targets/compatible.c
  targets/database.c
  targets/memory.c
  targets/occupancy.c
  targets/query.c
  verify.c
)
target_link_libraries(gputd PRIVATE gputd-tools-compile gputd-report gputd::spirv)
target_include_directories(gputd PRIVATE .)
set_source_files_properties(exec/exec.c PROPERTIES
  COMPILE_DEFINITIONS GPUTD_RUNTIME_FROM_BIN="${GPUTD_RUNTIME_FROM_BIN}")
