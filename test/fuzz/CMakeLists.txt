# Builds NAME.c as fuzz-NAME. Further arguments are libraries.
function(gputd_fuzz_target name)
  gputd_test_executable(fuzz-${name} ${name}.c ${ARGN})
  if(GPUTD_FUZZ)
    target_sources(fuzz-${name} PRIVATE $<IF:$<STREQUAL:${name},spirv>,mutate_spirv.c,mutate.c>)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz-${name} PRIVATE replay.c)
  endif()
  add_dependencies(fuzzers fuzz-${name})
endfunction()

add_custom_target(fuzzers)
gputd_fuzz_target(arguments gputd-tools-common gputd::codegen gputd::sim -Wl,--wrap=exit)
target_sources(fuzz-arguments PRIVATE ${PROJECT_SOURCE_DIR}/tools/gputd/launch/arguments.c
  ${PROJECT_SOURCE_DIR}/tools/gputd/launch/argument_types.c
  ${PROJECT_SOURCE_DIR}/tools/gputd/launch/image_arguments.c
  ${PROJECT_SOURCE_DIR}/tools/gputd/launch/numbers.c)
gputd_fuzz_target(artifact gputd::inspect)
gputd_fuzz_target(baseline gputd::inspect)
gputd_fuzz_target(decoder gputd::machine)
gputd_fuzz_target(ir gputd::codegen)
gputd_fuzz_target(program gputd::sim)
gputd_fuzz_target(spirv gputd::spirv)
gputd_fuzz_target(target gputd::target)
