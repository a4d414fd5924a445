target_sources(gputd-machine PRIVATE
  bits.c
  expression.c
  kernel.c
  locations.c
  macros.c
  reader.c
  source.c
  syntax.c)
