target_sources(gputd-machine PRIVATE
  latency.c
  measure.c
  pressure.c
  regions.c
  sched.c)
