target_sources(gputd-target PRIVATE
  arena.c
  diagnostic.c
  suggest.c
  text.c)
