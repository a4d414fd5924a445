/* <gputd/spirv.h>: opening a shader, its settings, and reflection. */
#include "front/spirv/shader.h"

/* Opens a function that keeps its misuse in the shader. */
#define GUARD_SHADER(shader)                                                                       \
  do {                                                                                             \
    if (!(shader) || (shader)->trap.status)                                                        \
      return;                                                                                      \
    if (TRAPPED(&(shader)->trap))                                                                  \
      return;                                                                                      \
  } while (0)
#define require(shader, condition, ...)                                                            \
  ((condition) ? (void)0 : gt_fail(&(shader)->trap, GPUTD_ERROR_INVALID, __VA_ARGS__))

static void read_module(gputd_shader *shader, const void *bytes, size_t size) {
  GUARD_SHADER(shader);
  gt_sp_read(shader, bytes, size);
}

gputd_status gputd_shader_open(const void *bytes, size_t size, const gputd_allocator *allocator,
                               gputd_shader **shader, gputd_diagnostic *diagnostic) {
  enum { UNSIZED_DESCRIPTORS = 16 };
  if (!shader)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "there is nowhere to put the shader");
  *shader = NULL;
  void *object;
  gputd_status status = gt_object_create(allocator, sizeof(gputd_shader), &object, diagnostic);
  if (status != GPUTD_OK)
    return status;
  gputd_shader *opened = object;
  opened->arena = (Arena){.trap = &opened->trap, .allocator = &opened->allocator};
  opened->options[GPUTD_SHADER_ROBUST_BUFFERS] = opened->options[GPUTD_SHADER_DEBUG_INFO] = 1;
  opened->options[GPUTD_SHADER_UNSIZED_DESCRIPTORS] = UNSIZED_DESCRIPTORS;
  read_module(opened, bytes, size);
  if (opened->trap.status == GPUTD_OK) {
    *shader = opened;
    return GPUTD_OK;
  }
  status = gt_trap_report(&opened->trap, diagnostic);
  gputd_shader_close(opened);
  return status;
}

void gputd_shader_close(gputd_shader *shader) {
  if (!shader)
    return;
  gt_arena_free(&shader->arena);
  gt_object_destroy(shader, sizeof *shader);
}

/* Settings */

static gputd_constant_kind kind_of_type(Instruction type, unsigned *bits) {
  uint32_t opcode = type ? opcode_of(type) : SpvOpNop;
  *bits = opcode != SpvOpTypeBool && type && length_of(type) > 2 ? type[2] : 1;
  if (opcode == SpvOpTypeInt && length_of(type) > 3)
    return type[3] ? GPUTD_CONSTANT_SIGNED : GPUTD_CONSTANT_UNSIGNED;
  if (opcode == SpvOpTypeFloat)
    return GPUTD_CONSTANT_FLOAT;
  return opcode == SpvOpTypeBool ? GPUTD_CONSTANT_BOOLEAN : GPUTD_CONSTANT_NONE;
}

gputd_constant_kind gputd_shader_constant_kind(const gputd_shader *shader, uint32_t id,
                                               unsigned *bits) {
  unsigned ignored;
  for (uint32_t i = 0; shader && i < shader->specialized.count; i++) {
    uint32_t constant = shader->specialized.items[i];
    Instruction inst = definition_of(shader, constant);
    const Decoration *spec_id = gt_sp_find_decoration(shader, constant, SpvDecorationSpecId);
    if (inst && spec_id && spec_id->value == id)
      return kind_of_type(definition_of(shader, inst[1]), bits ? bits : &ignored);
  }
  return GPUTD_CONSTANT_NONE;
}

void gputd_shader_specialize(gputd_shader *shader, uint32_t id, uint64_t value) {
  GUARD_SHADER(shader);
  for (uint32_t i = 0; i < shader->specializations.count; i++) {
    if (shader->specializations.items[i].id == id) {
      shader->specializations.items[i].value = value;
      return;
    }
  }
  LIST_PUSH(&shader->arena, shader->specializations, (Specialization){id, value});
}

void gputd_shader_set_option(gputd_shader *shader, gputd_shader_option option, uint32_t value) {
  GUARD_SHADER(shader);
  require(shader, option && (unsigned)option < COUNT_OF(shader->options),
          "%d is not a shader's option", (int)option);
  require(shader, value || option != GPUTD_SHADER_UNSIZED_DESCRIPTORS,
          "an array needs at least one descriptor");
  shader->options[option] = value;
}

void gputd_shader_place(gputd_shader *shader, gputd_shader_input input, uint32_t set,
                        gputd_place place, uint32_t where) {
  enum { USER_SGPRS = 16 };
  GUARD_SHADER(shader);
  require(shader, input && (unsigned)input < COUNT_OF(shader->inputs),
          "%d is not a gputd_shader_input", (int)input);
  require(shader, place && (unsigned)place <= GPUTD_PLACE_TABLE_ADDRESS, "%d is not a gputd_place",
          (int)place);
  require(shader, set < (input == GPUTD_INPUT_SET ? MAX_SETS : 1), "there is no set %u", set);
  if (place >= GPUTD_PLACE_TABLE) {
    require(shader, input != GPUTD_INPUT_TABLE, "the table cannot be in the table");
    require(shader, where % 4 == 0 && where < 1 << 24, "%u bytes into the table is no place",
            where);
  } else {
    require(shader, where < USER_SGPRS, "there is no user SGPR %u", where);
  }
  *(input == GPUTD_INPUT_SET ? &shader->sets[set] : &shader->inputs[input]) =
      (Placement){place, where};
  shader->has_driver_layout = true;
}

void gputd_shader_place_binding(gputd_shader *shader, uint32_t set, uint32_t binding,
                                uint32_t offset, uint32_t stride) {
  GUARD_SHADER(shader);
  require(shader, (offset | stride) % 4 == 0 && (offset | stride) < 1 << 28,
          "binding %u.%u cannot have an offset of %u and a stride of %u", set, binding, offset,
          stride);
  LIST_PUSH(&shader->arena, shader->binding_places, (BindingPlace){set, binding, offset, stride});
  shader->has_driver_layout = true;
}

gputd_status gputd_shader_build(gputd_shader *shader, gputd_module *module, const char *entry,
                                gputd_kernel **kernel, gputd_diagnostic *diagnostic) {
  if (kernel)
    *kernel = NULL;
  if (!shader || !module)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "building needs a shader and a module");
  if (shader->trap.status)
    return gt_trap_report(&shader->trap, diagnostic);
  return gt_sp_build(shader, module, entry, kernel, diagnostic);
}

/* Reflection */

uint32_t gputd_shader_reflect(const gputd_shader *shader, gputd_shader_number which) {
  if (!shader)
    return 0;
  const Reflection *reflection = &shader->reflection;
  switch (which) {
  case GPUTD_SHADER_WORKGROUP_SIZE_X:
  case GPUTD_SHADER_WORKGROUP_SIZE_Y:
  case GPUTD_SHADER_WORKGROUP_SIZE_Z:
    return reflection->workgroup_size[which - GPUTD_SHADER_WORKGROUP_SIZE_X];
  case GPUTD_SHADER_PUSH_CONSTANT_BYTES:
    return reflection->push_constant_bytes;
  case GPUTD_SHADER_USES_GROUP_COUNT:
    return reflection->uses_group_count;
  case GPUTD_SHADER_BINDINGS:
    return reflection->bindings.count;
  }
  return 0;
}

static const Binding *binding_at(const gputd_shader *shader, size_t index) {
  bool exists = shader && index < shader->reflection.bindings.count;
  return exists ? &shader->reflection.bindings.items[index] : NULL;
}

uint32_t gputd_shader_reflect_binding(const gputd_shader *shader, size_t index,
                                      gputd_binding_number which) {
  const Binding *binding = binding_at(shader, index);
  if (!binding)
    return 0;
  const uint32_t numbers[] = {[GPUTD_BINDING_SET] = binding->set,
                              [GPUTD_BINDING_NUMBER] = binding->number,
                              [GPUTD_BINDING_KIND] = binding->kind,
                              [GPUTD_BINDING_COUNT] = binding->count,
                              [GPUTD_BINDING_IS_WRITTEN] = binding->is_written,
                              [GPUTD_BINDING_OFFSET] = binding->offset,
                              [GPUTD_BINDING_STRIDE] = binding->stride};
  return (unsigned)which < COUNT_OF(numbers) ? numbers[which] : 0;
}

const char *gputd_shader_binding_name(const gputd_shader *shader, size_t index) {
  return binding_at(shader, index) ? binding_at(shader, index)->name : NULL;
}
