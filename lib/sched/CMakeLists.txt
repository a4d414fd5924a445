target_sources(gputd-machine PRIVATE
  bundles.c
  depth_first.c
  directives.c
  height.c
  kernel.c
  latency.c
  measure.c
  policy.c
  pressure.c
  sched.c
  search.c)
