target_sources(gputd-codegen PRIVATE
  buffers.c
  floats.c
  frontend.c
  memory.c
  pointers.c
  scalars.c
  transfers.c
  types.c
  values.c
  wide.c)
