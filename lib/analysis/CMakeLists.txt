target_sources(gputd-target PRIVATE
  access.c
  banks.c
  budget.c
  coalesce.c
  draw_memory.c
  explain.c
  occupancy.c)
