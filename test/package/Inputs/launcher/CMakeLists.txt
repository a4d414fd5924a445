cmake_minimum_required(VERSION 3.25)
project(launcher C)
enable_testing()

add_executable(squares ${EXAMPLES}/squares.c)
target_link_libraries(squares OpenCL)
set_target_properties(squares PROPERTIES CROSSCOMPILING_EMULATOR "${GPUTD};exec;--target;gfx942;--")
add_test(NAME whole COMMAND squares 128)
add_test(NAME ragged COMMAND squares 100)
