add_custom_target(benchmarks)

# Builds NAME.c as bench-NAME, for the target "benchmarks" only. Further arguments are libraries.
function(gputd_benchmark source)
  string(REGEX REPLACE "\\.c$" "" name bench-${source})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(${name} PRIVATE _DEFAULT_SOURCE)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks ${name})
endfunction()

gputd_benchmark(process.c)
gputd_benchmark(queries.c gputd::target)

if(TARGET gputd::spirv)
  gputd_benchmark(spirv.c gputd::spirv gputd::codegen)
endif()

if(TARGET gputd-hip6)
  gputd_benchmark(hip_launch.c gputd-hip6)
endif()

if(TARGET gputd::llvm)
  gputd_benchmark(compile.c gputd::llvm gputd::codegen)
  gputd_link_llvm(bench-compile amdgpucodegen amdgpuasmparser bitreader)
  find_package(Threads REQUIRED)
  gputd_benchmark(threads.c gputd::llvm gputd::codegen Threads::Threads)
  target_sources(bench-threads PRIVATE ../common/parallel.c)
  gputd_link_llvm(bench-threads bitreader)
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  gputd_benchmark(opencl.c OpenCL::OpenCL)
endif()
