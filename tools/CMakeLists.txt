find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_subdirectory(common)
add_subdirectory(gputd)
if(GPUTD_HAVE_LLVM)
  add_subdirectory(gputd-llc)
endif()
add_subdirectory(bench)
