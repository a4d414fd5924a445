# Another project, which gets gputd from GPUTD_URL if that is set, and else finds it installed.
cmake_minimum_required(VERSION 3.25)
project(client LANGUAGES C)

if(GPUTD_URL)
  include(FetchContent)
  FetchContent_Declare(gputd GIT_REPOSITORY ${GPUTD_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gputd)
else()
  find_package(gputd 0.1 REQUIRED COMPONENTS codegen sim)
  add_executable(client-shared client.c)
  target_link_libraries(client-shared PRIVATE gputd::codegen-shared gputd::sim-shared)
endif()

add_executable(client client.c)
target_link_libraries(client PRIVATE gputd::codegen gputd::sim)
