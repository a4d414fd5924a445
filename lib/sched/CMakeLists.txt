target_sources(gputd-machine PRIVATE
  bundles.c
  latency.c
  measure.c
  pressure.c
  regions.c
  sched.c)
