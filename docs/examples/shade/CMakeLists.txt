cmake_minimum_required(VERSION 3.25)
project(shade LANGUAGES C)

if(NOT TARGET gputd::codegen)
  find_package(gputd 0.1 REQUIRED COMPONENTS codegen sim)
endif()

add_executable(shade expressions.c library.c main.c statements.c tokens.c)
target_link_libraries(shade PRIVATE gputd::codegen gputd::sim)
