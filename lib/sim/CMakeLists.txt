target_sources(gputd-sim PRIVATE
  amdgcn/access.c
  amdgcn/address.c
  amdgcn/code.c
  amdgcn/control.c
  amdgcn/cross_lane.c
  amdgcn/entry.c
  amdgcn/float_modes.c
  amdgcn/hazards.c
  amdgcn/image.c
  amdgcn/image_arguments.c
  amdgcn/image_descriptor.c
  amdgcn/matrix.c
  amdgcn/registers.c
  amdgcn/rows.c
  amdgcn/scalar.c
  amdgcn/scoreboard.c
  amdgcn/sites.c
  amdgcn/step.c
  amdgcn/texels.c
  amdgcn/vector.c
  arguments.c
  arithmetic.c
  dispatch.c
  launch.c
  lds.c
  memory.c
  modelled/access.c
  modelled/addresses.c
  modelled/control.c
  modelled/entry.c
  modelled/images.c
  modelled/lanes.c
  modelled/program.c
  modelled/sites.c
  modelled/step.c
  timing/chip.c
  timing/figures.c
  timing/hierarchy.c
  timing/issue.c
  timing/recording.c
)

# The host's arithmetic stands in for the GPU's, so it must round exactly where the source does.
target_compile_options(gputd-sim PRIVATE -ffp-contract=off -fno-math-errno)
