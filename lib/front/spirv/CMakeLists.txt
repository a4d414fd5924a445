target_sources(gputd-spirv PRIVATE
  arithmetic/conversions.c
  arithmetic/floats.c
  arithmetic/glsl.c
  arithmetic/integers.c
  arithmetic/matrices.c
  arithmetic/operations.c
  arithmetic/packing.c
  arithmetic/trigonometry.c
  composites.c
  constants.c
  cooperative.c
  entry_point.c
  flow.c
  grammar.c
  images.c
  instructions.c
  lines.c
  memory/accesses.c
  memory/atomics.c
  memory/bindings.c
  memory/builtins.c
  memory/layout.c
  memory/pointers.c
  memory/usage.c
  memory/variables.c
  reader.c
  shader.c
  subgroups.c
  types.c
  values.c)

# Messages name what the headers name.
set(kinds "Op|Capability|BuiltIn|ExecutionModel|StorageClass")
set(enumerant "^ *Spv(${kinds})([A-Za-z0-9_]+) = ([0-9]+),$")
file(STRINGS ${GPUTD_SPIRV_HEADERS}/spirv/unified1/spirv.h names REGEX ${enumerant})
list(TRANSFORM names REPLACE ${enumerant} "NAME(\\1, \\2, \\3)\n")
list(JOIN names "" names)
file(CONFIGURE OUTPUT spirv_names.def CONTENT "${names}")

# Only this folder of theirs, so that a cross compiler sees none of the host's other headers.
file(COPY ${GPUTD_SPIRV_HEADERS}/spirv/unified1 DESTINATION spirv FILES_MATCHING PATTERN "*.h")
target_include_directories(gputd-spirv SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
