target_sources(gputd-codegen PRIVATE
  allocate.c
  check.c
  constraints.c
  copies.c
  edges.c
  far_values.c
  hints.c
  liveness.c
  register_file.c
  rematerialize.c
  schedule.c
  spill.c
  spill_limit.c
  spill_slots.c
  tuples.c)
