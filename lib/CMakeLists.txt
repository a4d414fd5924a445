# Declares the static library gputd::NAME. Each folder below adds its sources to the library that it
# belongs to. Further arguments are what it depends on.
function(gputd_library name)
  add_library(gputd-${name} STATIC)
  add_library(gputd::${name} ALIAS gputd-${name})
  set_target_properties(gputd-${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(gputd-${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${GPUTD_INTERNAL_INCLUDES})
  target_link_libraries(gputd-${name} PUBLIC ${ARGN})
endfunction()

gputd_library(target)
add_subdirectory(support)
add_subdirectory(target)
add_subdirectory(analysis)

gputd_library(machine gputd::target)
add_subdirectory(mc)
add_subdirectory(isa)
add_subdirectory(object)
add_subdirectory(sched)

gputd_library(codegen gputd::machine m)
add_subdirectory(ir)
add_subdirectory(opt)
add_subdirectory(legalize)
add_subdirectory(regalloc)
add_subdirectory(backend)
add_subdirectory(front/common)

# Khronos's headers are plain numbers, so the host's serve any target. The tools need this library.
find_path(GPUTD_SPIRV_HEADERS spirv/unified1/spirv.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)
if(GPUTD_SPIRV_HEADERS)
  gputd_library(spirv gputd::codegen)
  add_subdirectory(front/spirv)
elseif(GPUTD_BUILD_TOOLS)
  message(FATAL_ERROR "The tools need Khronos's SPIR-V headers: Debian's package spirv-headers.")
endif()

gputd_library(sim gputd::machine m pthread)
add_subdirectory(sim)

# The only library here with dependencies of its own, so a project that embeds gputd must ask for it.
if(GPUTD_BUILD_INSPECT OR GPUTD_BUILD_TOOLS)
  gputd_library(inspect gputd::machine)
  add_subdirectory(inspect)
  add_subdirectory(report)
endif()

if(GPUTD_BUILD_TOOLS)
  add_subdirectory(runtime)
endif()

if(GPUTD_HAVE_LLVM)
  gputd_library(llvm gputd::codegen)
  add_subdirectory(front/llvm)
endif()

if(TARGET gputd-llvm AND TARGET gputd-inspect)
  add_subdirectory(plugin)
endif()
