target_sources(gputd-codegen PRIVATE
  bypass.c
  calls/copy.c
  calls/inline.c
  calls/local_memory.c
  calls/module.c
  calls/needs.c
  calls/prune.c
  dead_code.c
  flatten.c
  induction.c
  merge.c
  products.c
  promote.c
  sink.c
  uniformity.c)
