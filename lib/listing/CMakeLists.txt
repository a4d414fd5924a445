target_sources(gputd-machine PRIVATE
  bundles.c
  check.c
  intel.c
  isa.c
  lines.c
  nvidia.c
  pairs.c
  parse.c
  print.c
  terascale.c)
