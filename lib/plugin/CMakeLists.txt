add_library(gputd-plugin MODULE
  advice.c
  adviser.cpp
  backend.cpp
  bitcode.cpp
  directives.c
  linker.cpp
  plugin.cpp
  registers.cpp
  scheduler.cpp
  scheduling.c
  sinking.cpp)
set_target_properties(gputd-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME gputd-llvm CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gputd-plugin PRIVATE ${GPUTD_INTERNAL_INCLUDES})
target_link_libraries(gputd-plugin PRIVATE gputd::llvm gputd::inspect ${CMAKE_DL_LIBS})
target_compile_definitions(gputd-plugin PRIVATE GPUTD_VERSION="${PROJECT_VERSION}")
# As LLVM itself is built, or its classes would have another layout.
target_compile_options(gputd-plugin PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-DNDEBUG -fno-exceptions -fno-sanitize=all>)
target_link_options(gputd-plugin PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,lazy)

# LLVM's symbols come from the program that loads the plugin. They are weak, so that the plugin also
# loads into another version, where some are missing, and can say what is wrong. The objects keep
# their dates, or Ninja would compile them again in every build.
add_custom_command(TARGET gputd-plugin PRE_LINK
  COMMAND printf "%s\\0" "$<FILTER:$<TARGET_OBJECTS:gputd-plugin>,INCLUDE,[.]cpp[.]o>"
    | xargs -0 -n 1 ${CMAKE_OBJCOPY} --preserve-dates --wildcard --weaken-symbol=_Z*4llvm*
  COMMAND_EXPAND_LISTS VERBATIM)
