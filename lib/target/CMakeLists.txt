target_sources(gputd-target PRIVATE
  compatibility.c
  consistency.c
  features.c
  fields.c
  isa_info.c
  llvm_occupancy.c
  machine.c
  names.c
  spelling.c
  subtarget.c
  tables.c
  target_id.c
  writer.c)
