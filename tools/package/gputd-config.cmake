# find_package(gputd [COMPONENTS NAME...]) gives the static libraries gputd::target, gputd::codegen
# and the rest, the shared ones gputd::NAME-shared, and the programs gputd::gputd and gputd::gputd-llc.
include(${CMAKE_CURRENT_LIST_DIR}/gputd-targets.cmake)

foreach(component IN LISTS gputd_FIND_COMPONENTS)
  if(TARGET gputd::${component})
    set(gputd_${component}_FOUND TRUE)
  elseif(gputd_FIND_REQUIRED_${component})
    set(gputd_FOUND FALSE)
    set(gputd_NOT_FOUND_MESSAGE "This copy of gputd has no component '${component}'.")
  endif()
endforeach()
