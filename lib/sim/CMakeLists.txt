target_sources(gputd-sim PRIVATE
  amdgcn/alu/convert.c
  amdgcn/alu/cross_lane.c
  amdgcn/alu/fast_path.c
  amdgcn/alu/float_modes.c
  amdgcn/alu/lane_rows.c
  amdgcn/alu/matrix.c
  amdgcn/alu/matrix_layout.c
  amdgcn/alu/plan.c
  amdgcn/alu/scalar.c
  amdgcn/alu/scalar_rows.c
  amdgcn/alu/vector.c
  amdgcn/checks/errata.c
  amdgcn/checks/flow_nodes.c
  amdgcn/checks/hazards.c
  amdgcn/checks/scoreboard.c
  amdgcn/code.c
  amdgcn/control.c
  amdgcn/entry.c
  amdgcn/indexing.c
  amdgcn/memory/access.c
  amdgcn/memory/address.c
  amdgcn/memory/buffer.c
  amdgcn/memory/bulk.c
  amdgcn/memory/coherence.c
  amdgcn/memory/formatted.c
  amdgcn/memory/image.c
  amdgcn/memory/image_operands.c
  amdgcn/memory/image_sample.c
  amdgcn/memory/scalar.c
  amdgcn/memory/spans.c
  amdgcn/memory/stored_data.c
  amdgcn/registers.c
  amdgcn/sites.c
  amdgcn/step.c
  arguments.c
  arithmetic.c
  dataflow.c
  device/addresses.c
  device/device.c
  dispatch.c
  findings.c
  images/access.c
  images/arguments.c
  images/descriptor.c
  images/layout.c
  images/runtime.c
  images/sampling.c
  images/texels.c
  initializers.c
  launch.c
  memory.c
  parameters.c
  program.c
  races/checkpoint.c
  races/conflicts.c
  races/footprints.c
  races/order.c
  races/races.c
  races/shadow.c
  residents.c
  services/format.c
  services/grid_sync.c
  services/heap.c
  services/hostcall.c
  services/printf_buffer.c
  services/services.c
  simt/access.c
  simt/addresses.c
  simt/control.c
  simt/entry.c
  simt/flow_nodes.c
  simt/images.c
  simt/lanes.c
  simt/program.c
  simt/sites.c
  simt/step.c
  site_map.c
  small_floats.c
  threads.c
  timing/chip.c
  timing/figures.c
  timing/hierarchy.c
  timing/issue.c
  timing/recording.c)

# The host's arithmetic stands in for the GPU's, so it must round exactly where the source does.
set(exact_arithmetic -ffp-contract=off -fno-math-errno)
target_compile_options(gputd-sim PRIVATE ${exact_arithmetic})

# The loops over lanes once more, to be chosen at run time. GCC misaligns their stack on Windows.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT WIN32)
  add_library(gputd-sim-avx2 OBJECT
    amdgcn/alu/fast_path.c amdgcn/alu/lane_rows.c amdgcn/memory/spans.c)
  target_include_directories(gputd-sim-avx2
    PRIVATE ${PROJECT_SOURCE_DIR}/include ${GPUTD_INTERNAL_INCLUDES})
  target_compile_definitions(gputd-sim-avx2 PRIVATE GPUTD_FOR_AVX2)
  target_compile_options(gputd-sim-avx2
    PRIVATE ${exact_arithmetic} -fno-trapping-math -mavx2 -mfma -mbmi2)
  target_sources(gputd-sim PRIVATE $<TARGET_OBJECTS:gputd-sim-avx2>)
  target_compile_definitions(gputd-sim PRIVATE GPUTD_HAVE_AVX2)
endif()
