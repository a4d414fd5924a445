target_sources(gputd-llvm PRIVATE
  cxx_api.cpp
  debug/locations.c
  debug/metadata.cpp
  function/assembly.c
  function/atomics.c
  function/calls.c
  function/constants.c
  function/convention.c
  function/flow.c
  function/instructions.c
  function/memory.c
  function/pointers.c
  import.c
  intrinsics/amdgcn.c
  intrinsics/arithmetic.c
  intrinsics/dwords.c
  intrinsics/foreign.c
  intrinsics/general.c
  intrinsics/machine.c
  intrinsics/modes.c
  intrinsics/resources.c
  intrinsics/stack.c
  map.c
  module/attributes.c
  module/constructors.c
  module/functions.c
  module/globals.c
  module/kernels.c
  module/linkage.c
  module/wave_size.c
  subtarget.c
  types.c)

# Whoever links this chooses the LLVM: a program links it statically, and a plugin uses its host's.
target_include_directories(gputd-llvm SYSTEM PUBLIC ${GPUTD_LLVM_INCLUDE})
# As LLVM itself is built, and so that a C program can link the result.
target_compile_options(gputd-llvm PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-DNDEBUG -fno-exceptions
  -fno-sanitize=all -DLLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1>)
