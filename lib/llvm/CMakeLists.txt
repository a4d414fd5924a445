target_sources(gputd-llvm PRIVATE
  atomics.c
  calls.c
  constants.c
  floats.c
  flow.c
  globals.c
  import.c
  instructions.c
  intrinsics_amdgcn.c
  intrinsics_arithmetic.c
  intrinsics_foreign.c
  intrinsics_general.c
  intrinsics_machine.c
  kernels.c
  map.c
  memory.c
  pointers.c
  scalars.c
  shapes.c
  subtarget.c
  transfers.c
  wide.c)

# Whoever links this chooses the LLVM: a program links it statically, and a plugin uses its host's.
target_include_directories(gputd-llvm SYSTEM PUBLIC ${GPUTD_LLVM_INCLUDE})
