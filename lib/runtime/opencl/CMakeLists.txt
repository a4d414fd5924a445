find_path(GPUTD_OPENCL_INCLUDE CL/cl_icd.h)
if(NOT GPUTD_OPENCL_INCLUDE)
  message(STATUS "Building without the OpenCL ICD, which needs Khronos's opencl-c-headers")
  return()
endif()

gputd_stand_in(opencl libgputd-opencl.so
  arguments.c
  build.c
  command.c
  compiler.c
  context.c
  device.c
  dispatch.c
  event.c
  image.c
  image_format.c
  image_transfer.c
  kernel.c
  launch.c
  map.c
  memory.c
  object.c
  options.c
  program.c
  queue.c
  refused.c
  sampler.c
  transfer.c)
file(RELATIVE_PATH to_bin ${CMAKE_INSTALL_FULL_LIBDIR}/gputd ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(gputd-opencl PRIVATE
  GPUTD_BIN_FROM_RUNTIME="${to_bin}" GPUTD_VERSION="${PROJECT_VERSION}")
target_include_directories(gputd-opencl SYSTEM PRIVATE ${GPUTD_OPENCL_INCLUDE})
target_link_libraries(gputd-opencl PRIVATE gputd::runtime gputd::clang m ${CMAKE_DL_LIBS})
# The loader exports the same names, and must not take the place of ours.
target_link_options(gputd-opencl PRIVATE LINKER:-Bsymbolic)

# A bare name holds wherever the folder is moved. `gputd exec` has the dynamic loader find it.
file(CONFIGURE OUTPUT ${GPUTD_RUNTIME_FOLDER}/gputd.icd CONTENT "libgputd-opencl.so\n")
if(GPUTD_INSTALL)
  install(FILES ${GPUTD_RUNTIME_FOLDER}/gputd.icd DESTINATION ${CMAKE_INSTALL_LIBDIR}/gputd)
endif()
