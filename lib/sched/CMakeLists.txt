target_sources(gputd-machine PRIVATE
  bundles.c
  depth_first.c
  height.c
  latency.c
  measure.c
  pressure.c
  regions.c
  sched.c)
