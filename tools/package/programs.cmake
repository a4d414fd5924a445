# The commands, with their man pages and shell completion.

set(programs gputd)
if(TARGET gputd-llc)
  list(APPEND programs gputd-llc)
endif()
install(TARGETS ${programs} EXPORT gputd)
if(TARGET gputd-plugin)
  install(TARGETS gputd-plugin DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(PROGRAMS ${PROJECT_SOURCE_DIR}/tools/lit/gputd-update-checks TYPE BIN)
# It finds the programs from this place.
install(FILES ${PROJECT_SOURCE_DIR}/tools/lit/gputd_lit.py DESTINATION share/gputd/lit)

list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE program_files)
add_custom_command(OUTPUT man1/gputd.1
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-man-pages man1 ${program_files}
  DEPENDS write-man-pages ${programs})
add_custom_target(man-pages ALL DEPENDS man1/gputd.1)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 TYPE MAN)

foreach(program IN LISTS programs)
  install(FILES completion.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
