target_sources(gputd-machine PRIVATE
  latency.c
  pressure.c)
