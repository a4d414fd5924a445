# What `cmake --install` and CPack deliver. No installed file holds the prefix, so the tree can move.
include(libraries.cmake)
if(GPUTD_BUILD_TOOLS)
  include(programs.cmake)
endif()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gputd developers")
set(CPACK_PACKAGE_DESCRIPTION "The gputd and gputd-llc commands, the C libraries and their headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# For the plugin and the lit helper, and to link gputd::inspect statically.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, llvm-22, llvm-22-tools, python3, libdw-dev, \
libelf-dev, libiberty-dev, libjansson-dev, libmsgpack-dev, libyaml-dev, libzstd-dev, zlib1g-dev")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
