target_sources(gputd-machine PRIVATE
  assembly.c
  code.c
  descriptor.c
  document.c
  elf.c
  kernel.c
  loader.c
  metadata_read.c
  metadata_write.c
  object.c
  relax.c)
