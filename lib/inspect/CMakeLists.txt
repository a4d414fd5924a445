target_sources(gputd-inspect PRIVATE
  amd.c
  artifact.c
  assembly.c
  baseline.c
  binary.c
  bundle.c
  check.c
  code_object.c
  cubin.c
  find_code.c
  format.c
  launch.c
  lines.c
  names.c
  ptxas_log.c
  source/dwarf.c
  source/map.c
  source/sections.c
  yaml_metadata.c)

find_package(PkgConfig REQUIRED)
pkg_check_modules(READERS REQUIRED IMPORTED_TARGET libdw libelf yaml-0.1 libzstd zlib jansson)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
find_library(GPUTD_LIBIBERTY iberty REQUIRED DOC "For its C++ demangler")
# An installed copy knows them by their names alone.
target_link_libraries(gputd-inspect PRIVATE
  "$<BUILD_INTERFACE:PkgConfig::READERS;PkgConfig::MSGPACK;${GPUTD_LIBIBERTY}>"
  "$<INSTALL_INTERFACE:${READERS_LIBRARIES};${MSGPACK_LIBRARIES};iberty>")
set(GPUTD_READER_LIBRARIES ${READERS_LIBRARIES} ${MSGPACK_LIBRARIES} iberty CACHE INTERNAL "")
