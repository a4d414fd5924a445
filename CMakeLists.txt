cmake_minimum_required(VERSION 3.25)
project(gputd VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "GPU target descriptions, a code generator and a simulator")

# Inside another project, or for another machine, the default is the core, which needs only libc.
set(whole OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  set(whole ON)
endif()
option(GPUTD_BUILD_TOOLS "Build the command-line tools" ${whole})
option(GPUTD_BUILD_TESTS "Build the test programs" ${whole})
option(GPUTD_BUILD_INSPECT "Build gputd::inspect, even without the tools" ${whole})
option(GPUTD_USE_LLVM "Build the parts that need LLVM 22, if it is installed" ${whole})
option(GPUTD_INSTALL "Build the shared libraries and the rest of a package" ${PROJECT_IS_TOP_LEVEL})
option(GPUTD_WERROR "Treat compiler warnings as errors" OFF)
option(GPUTD_SANITIZE "Build with ASan and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${GPUTD_WERROR}>:-Werror>)

if(GPUTD_SANITIZE)
  add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# For the tools and tests, which may include the libraries' own headers and td/.
set(GPUTD_INTERNAL_INCLUDES ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR})

include(tools/cmake/llvm.cmake)
add_subdirectory(lib)
if(GPUTD_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(GPUTD_INSTALL)
  add_subdirectory(tools/package)
endif()
if(GPUTD_BUILD_TOOLS AND GPUTD_BUILD_TESTS)
  add_subdirectory(test)
endif()
