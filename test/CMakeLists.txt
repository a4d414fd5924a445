function(gputd_test_executable name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${GPUTD_INTERNAL_INCLUDES} ${PROJECT_SOURCE_DIR}/test)
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endfunction()

# Builds the test program FOLDER/NAME.c as FOLDER-NAME, which lit finds on its PATH. The source's
# own RUN line runs it. Further arguments are libraries.
function(gputd_test_program source)
  string(REGEX REPLACE "\\.[a-z]+$" "" name ${source})
  string(REPLACE "/" "-" name ${name})
  gputd_test_executable(${name} ${source} ${ARGN})
endfunction()

# Optional, from the CUDA toolkit, version 13 or later.
find_path(GPUTD_CUDA_INCLUDE cuda_occupancy.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(GPUTD_HAVE_LLVM AND GPUTD_CUDA_INCLUDE)
  file(STRINGS ${GPUTD_CUDA_INCLUDE}/cuda_occupancy.h knows_blackwell REGEX "case 11:")
endif()
if(knows_blackwell)
  set(GPUTD_HAVE_CUDA_OCCUPANCY ON)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(fuzz)

gputd_test_program(analysis/llc_occupancy.c gputd::target)
gputd_test_program(analysis/properties.c gputd::target)
gputd_test_program(target/description.c gputd::target)
gputd_test_program(target/names.c gputd::target)
gputd_test_program(target/published.c gputd::target)
gputd_test_program(target/tables.c gputd::target)
if(GPUTD_HAVE_LLVM)
  gputd_test_program(target/llvm_oracle.cpp gputd::target)
  gputd_link_llvm(target-llvm_oracle amdgpuutils amdgpudesc amdgpuinfo mc support)
  # As LLVM itself is built, or its classes would have another layout.
  target_compile_options(target-llvm_oracle PRIVATE -DNDEBUG -fno-sanitize=vptr)
endif()
if(GPUTD_HAVE_CUDA_OCCUPANCY)
  gputd_test_program(analysis/cuda_occupancy.cpp gputd::target)
  target_include_directories(analysis-cuda_occupancy SYSTEM PRIVATE ${GPUTD_CUDA_INCLUDE})
endif()

gputd_test_program(mc/absent.c gputd::machine)
gputd_test_program(mc/decode_object.c gputd::machine)
if(GPUTD_HAVE_LLVM)
  gputd_test_program(mc/hazards/compare.c gputd::machine)
  target_sources(mc-hazards-compare PRIVATE
    mc/hazards/instructions.c mc/hazards/mir.cpp mc/hazards/sequences.c)
  gputd_link_llvm(mc-hazards-compare amdgpuasmparser amdgpuutils amdgpudesc amdgpuinfo)
  set_source_files_properties(mc/hazards/mir.cpp PROPERTIES
    COMPILE_OPTIONS "-DNDEBUG;-fno-sanitize=vptr")
endif()
gputd_test_program(mc/samples.c gputd::machine)
gputd_test_program(mc/damage_object.c gputd::machine)
gputd_test_program(mc/write_program.c gputd::machine)
gputd_test_program(codegen/builder.c gputd::codegen)
gputd_test_program(inspect/api.c gputd::inspect)
gputd_test_program(inspect/damage.c gputd::inspect)
gputd_test_program(sim/api.c gputd::sim)
gputd_test_program(sim/every_instruction.c gputd::sim)
