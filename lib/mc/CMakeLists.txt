target_sources(gputd-machine PRIVATE
  bits.c
  kernel.c
  source.c
  syntax.c)
