# Finds LLVM 22 through llvm-config. Sets GPUTD_HAVE_LLVM and, if it is true, GPUTD_LLVM_BIN,
# GPUTD_LLVM_INCLUDE and GPUTD_LLVM_LIB. To use another copy, set GPUTD_LLVM_CONFIG.

function(gputd_ask_llvm result)
  execute_process(COMMAND ${GPUTD_LLVM_CONFIG} ${ARGN}
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Links LLVM components statically: a program that loads libLLVM.so starts several times slower.
function(gputd_link_llvm target)
  gputd_ask_llvm(archives --link-static --libfiles ${ARGN})
  separate_arguments(archives UNIX_COMMAND "${archives}")
  target_include_directories(${target} SYSTEM PUBLIC ${GPUTD_LLVM_INCLUDE})
  find_library(GPUTD_LLVM_ZLIB NAMES libz.a z)
  find_library(GPUTD_LLVM_ZSTD NAMES libzstd.a zstd)
  target_link_libraries(${target} PUBLIC ${archives} ${GPUTD_LLVM_ZLIB} ${GPUTD_LLVM_ZSTD}
    $<IF:$<BOOL:${GPUTD_SANITIZE}>,stdc++,-l:libstdc++.a> m)
endfunction()

set(GPUTD_HAVE_LLVM OFF)
if(GPUTD_USE_LLVM)
  find_program(GPUTD_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
endif()
if(GPUTD_USE_LLVM AND GPUTD_LLVM_CONFIG)
  gputd_ask_llvm(llvm_version --version)
  gputd_ask_llvm(GPUTD_LLVM_BIN --bindir)
  gputd_ask_llvm(GPUTD_LLVM_INCLUDE --includedir)
  gputd_ask_llvm(GPUTD_LLVM_LIB --libdir)
  if(llvm_version MATCHES "^22\\." AND EXISTS ${GPUTD_LLVM_LIB}/libLLVMCore.a)
    set(GPUTD_HAVE_LLVM ON)
  else()
    unset(GPUTD_LLVM_CONFIG CACHE) # Look again next time.
  endif()
endif()

if(GPUTD_HAVE_LLVM)
  message(STATUS "Using LLVM ${llvm_version} from ${GPUTD_LLVM_LIB}")
  enable_language(CXX)
else()
  message(STATUS "Building without LLVM 22: everything but gputd-llc and the LLVM plugin")
endif()
