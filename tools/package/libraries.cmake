# The libraries, their headers, and the files by which CMake and pkg-config find them.

# Makes gputd::NAME-shared from the objects of gputd::NAME. The libraries call each other's private
# functions, which none may export, so each holds a hidden copy of what it needs from those below.
function(gputd_shared_library name below)
  set(shared gputd-${name}-shared)
  add_library(${shared} SHARED $<TARGET_OBJECTS:gputd-${name}>)
  add_library(gputd::${name}-shared ALIAS ${shared})
  set_target_properties(${shared} PROPERTIES
    OUTPUT_NAME gputd-${name} EXPORT_NAME ${name}-shared
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_include_directories(${shared} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${shared} PRIVATE gputd::${name})
  if(below)
    target_link_libraries(${shared} INTERFACE gputd::${below}-shared)
  endif()
  target_link_options(${shared} PRIVATE LINKER:--exclude-libs,ALL,--gc-sections,--as-needed
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  install(TARGETS ${shared} EXPORT gputd INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

function(gputd_install_pc_file name template)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${template} gputd-${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gputd-${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# gputd_install_library(NAME DESCRIPTION [BELOW NAME] [LINKS SYSTEM-LIBRARY...])
function(gputd_install_library name description)
  cmake_parse_arguments(PARSE_ARGV 2 library "" BELOW LINKS)
  if(NOT TARGET gputd-${name})
    return()
  endif()
  install(TARGETS gputd-${name} EXPORT gputd INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  gputd_shared_library(${name} "${library_BELOW}")

  list(TRANSFORM library_BELOW PREPEND gputd- OUTPUT_VARIABLE requires)
  list(TRANSFORM library_LINKS PREPEND -l)
  list(JOIN library_LINKS " " links)
  gputd_install_pc_file(${name} library.pc.in)
endfunction()

gputd_install_library(target "GPU descriptions, occupancy and memory analyses")
gputd_install_library(machine "GPU instruction scheduling" BELOW target)
gputd_install_library(codegen "A GPU code generator" BELOW machine LINKS m)
gputd_install_library(spirv "A SPIR-V front end for gputd's code generator" BELOW codegen LINKS m)
gputd_install_library(sim "A GPU simulator" BELOW machine LINKS m pthread)
gputd_install_library(inspect "Readers of GPU compilers' output" BELOW machine
  LINKS ${GPUTD_READER_LIBRARIES})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)

# The importer is static only, so that whoever links it chooses the LLVM.
if(TARGET gputd-llvm)
  install(TARGETS gputd-llvm EXPORT gputd INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  gputd_ask_llvm(llvm_libraries --libs --system-libs core)
  string(REPLACE "\n" " " llvm_libraries "${llvm_libraries}")
  gputd_install_pc_file(llvm llvm.pc.in)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(gputd-config-version.cmake COMPATIBILITY SameMajorVersion)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gputd)
install(EXPORT gputd NAMESPACE gputd:: FILE gputd-targets.cmake DESTINATION ${package_folder})
install(FILES gputd-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/gputd-config-version.cmake
  DESTINATION ${package_folder})
