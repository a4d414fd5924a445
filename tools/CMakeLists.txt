find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_subdirectory(common)
add_subdirectory(gputd)
add_subdirectory(bench)
