# Builds the test program FOLDER/NAME.c as FOLDER-NAME, which lit finds on its PATH. The source's
# own RUN line runs it. Further arguments are libraries.
function(gputd_test_program source)
  string(REGEX REPLACE "\\.[a-z]+$" "" name ${source})
  string(REPLACE "/" "-" name ${name})
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${GPUTD_INTERNAL_INCLUDES} .)
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endfunction()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

gputd_test_program(mc/samples.c gputd::machine)
gputd_test_program(mc/damage_object.c gputd::machine)
gputd_test_program(mc/write_program.c gputd::machine)
gputd_test_program(inspect/api.c gputd::inspect)
gputd_test_program(inspect/damage.c gputd::inspect)
