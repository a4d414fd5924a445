# Each row of the tables in abi/ starts with a symbol and its version.
function(gputd_write_version_script script)
  set(versions "")
  foreach(table ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
    file(READ ${table} text)
    string(REGEX MATCHALL "\\([A-Za-z0-9_]+,[ \n]+\"[0-9.]+\"" rows "${text}")
    foreach(row ${rows})
      string(REGEX MATCH "([A-Za-z0-9_]+),[ \n]+\"([0-9.]+)" row "${row}")
      list(APPEND versions ${CMAKE_MATCH_2})
      string(APPEND symbols_${CMAKE_MATCH_2} "  ${CMAKE_MATCH_1};\n")
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES versions)
  set(text "")
  foreach(version ${versions})
    string(APPEND text "hip_${version} {\n${symbols_${version}}};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${script} CONTENT "${text}")
endfunction()

set(sources
  allocations.c
  call.c
  capture.c
  contexts.c
  copies.c
  copy_calls.c
  device.c
  errors.c
  events.c
  exports.c
  fills.c
  graph_execs.c
  graph_nodes.c
  graphs.c
  kernels.c
  launch.c
  managed.c
  memory.c
  modules.c
  objects.c
  operations.c
  pointers.c
  pools.c
  properties.c
  registration.c
  streams.c
  textures/array_copies.c
  textures/arrays.c
  textures/driver.c
  textures/formats.c
  textures/objects.c
  textures/references.c)

foreach(major 5 6)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/hip${major}.map)
  gputd_write_version_script(${script} abi/functions.def abi/unsupported.def abi/only_${major}.def)
  gputd_stand_in(hip${major} libamdhip64.so.${major} ${sources})
  target_compile_definitions(gputd-hip${major} PRIVATE HIP_MAJOR=${major})
  target_link_libraries(gputd-hip${major} PRIVATE gputd::runtime ${CMAKE_DL_LIBS})
  target_link_options(gputd-hip${major} PRIVATE LINKER:--version-script,${script})
  set_property(TARGET gputd-hip${major} APPEND PROPERTY LINK_DEPENDS ${script})
endforeach()

# The name that programs give dlopen.
add_custom_command(TARGET gputd-hip6 POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libamdhip64.so.6 ${GPUTD_RUNTIME_FOLDER}/libamdhip64.so)
if(GPUTD_INSTALL)
  install(FILES ${GPUTD_RUNTIME_FOLDER}/libamdhip64.so DESTINATION ${CMAKE_INSTALL_LIBDIR}/gputd)
endif()
