# The stand-ins for HIP and OpenCL that `gputd exec` gives a program. They share one folder, which
# lies in the same place from the programs whether it is installed or not.
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gputd)
set(GPUTD_RUNTIME_FROM_BIN ${from_bin} CACHE INTERNAL "")
cmake_path(SET GPUTD_RUNTIME_FOLDER NORMALIZE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${from_bin})

add_compile_definitions(_GNU_SOURCE)

function(gputd_stand_in name file)
  add_library(gputd-${name} SHARED ${ARGN})
  set_target_properties(gputd-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${file} SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${GPUTD_RUNTIME_FOLDER})
  # Its kernels may still be running when a program closes it.
  target_link_options(gputd-${name} PRIVATE
    LINKER:--exclude-libs,ALL,--gc-sections,--as-needed,-z,nodelete)
  if(GPUTD_INSTALL)
    install(TARGETS gputd-${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gputd)
  endif()
endfunction()

gputd_library(runtime gputd::sim gputd::inspect)
target_sources(gputd-runtime PRIVATE
  board.c
  journal.c
  kernels.c
  session.c)
target_include_directories(gputd-runtime PUBLIC ${GPUTD_INTERNAL_INCLUDES})

gputd_stand_in(redirect redirect.so redirect.c)
# The dynamic loader runs it in every program, before any sanitizer could start.
target_compile_options(gputd-redirect PRIVATE -fno-sanitize=all)
target_link_options(gputd-redirect PRIVATE -fno-sanitize=all)

add_subdirectory(hip)
if(GPUTD_HAVE_LLVM)
  add_subdirectory(clang)
  add_subdirectory(opencl)
endif()
