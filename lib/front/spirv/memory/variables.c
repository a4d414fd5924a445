/* Gives each variable its place. */
#include "front/spirv/memory/memory.h"

#include <gputd/codegen.h>
#include <stdio.h>

enum { STORAGE = 3, INITIALIZER };

static void check_fits(Importer *im, uint32_t size) {
  if (size > MAX_SIZE)
    TOO_LARGE(im, "it has more than %d MiB", MAX_SIZE >> 20);
}

/* Tables */

/* Returns whether the scalars are constants that can lie in memory. */
static bool write_constant(Importer *im, const Type *type, const Scalar *scalars, uint8_t *bytes) {
  if (type->kind == KIND_SCALAR) {
    uint64_t number;
    if (!is_known(im, *scalars, &number))
      return false;
    memcpy(bytes, &number, stored_bits(type) / 8);
    return true;
  }
  bool is_plain = type->kind != KIND_COOPERATIVE && type->kind <= KIND_STRUCT;
  for (uint32_t i = 0; is_plain && i < type->length; i++) {
    const Type *part = type->members ? type->members[i].type : type->element;
    size_t first = type->members ? type->members[i].first_scalar : (size_t)i * part->count;
    size_t offset = type->members ? type->members[i].offset[LAYOUT_NATURAL]
                                  : (size_t)i * part->size[LAYOUT_NATURAL];
    is_plain = write_constant(im, part, scalars + first, bytes + offset);
  }
  return is_plain;
}

/* 0 if the constant cannot be one. */
static gputd_global make_table(Importer *im, const Object *constant) {
  Frontend *fe = &im->fe;
  uint32_t size = (uint32_t)align_up(constant->type->size[LAYOUT_NATURAL], 4);
  uint8_t *bytes = NEW_ARRAY(&fe->arena, uint8_t, size);
  if (!write_constant(im, constant->type, constant->scalars, bytes))
    return 0;
  char name[160];
  snprintf(name, sizeof name, "%.128s.table.%u", gputd_kernel_name(fe->kernel), im->num_tables++);
  return gputd_add_global(fe->module, name, bytes, size, WIDEST_ALIGNMENT, 0);
}

/* Reading it before the store gives anything, and so may give the constant. */
static bool place_in_table(Importer *im, Pointer *pointer) {
  const VariableUse *use = &im->uses[id_at(im, 2)];
  uint32_t id = has_word(im, INITIALIZER) ? id_at(im, INITIALIZER) : use->constant;
  if (!id || use->is_written || (use->constant && use->constant != id) || !pointer->type->has_array)
    return false;
  const Object *constant = gt_sp_object(im, id);
  if (constant->type != pointer->type || constant->pointer)
    return false;
  if (!im->uses[id].table)
    im->uses[id].table = make_table(im, constant);
  if (!im->uses[id].table)
    return false;
  pointer->memory = IN_TABLE;
  pointer->base = checked(&im->fe, gputd_build_global_address(im->fe.kernel, im->uses[id].table));
  return true;
}

/* A work-item's own */

/* What has no arrays is indexed only within vectors and matrices, which values can serve. */
static void place_privately(Importer *im, Pointer *pointer) {
  enum { MOST_VALUES = 64 };
  Frontend *fe = &im->fe;
  const Type *type = pointer->type;
  if (type->has_array || (type->slots > MOST_VALUES && type->slots <= MAX_SCALARS)) {
    check_fits(im, type->size[LAYOUT_PRIVATE]);
    pointer->memory = IN_PRIVATE;
    pointer->layout = LAYOUT_PRIVATE;
    pointer->alignment = 4;
    pointer->base = checked(
        fe, gputd_add_memory(fe->kernel, GPUTD_SPACE_PRIVATE, type->size[LAYOUT_PRIVATE], 4));
    return;
  }
  const uint8_t *widths = gt_sp_slot_widths(im, type);
  pointer->memory = IN_VALUES;
  for (uint32_t i = 0; i < type->slots; i++) {
    gputd_variable variable = gputd_add_variable(fe->kernel, widths[i]);
    pointer->offset = i ? pointer->offset : variable;
    /* Or else its value would seem to come round any loop that the call is in. */
    if (im->loop)
      gputd_build_set(fe->kernel, variable, (gputd_value)gt_fe_undefined(fe, widths[i]));
  }
}

static void place_own(Importer *im, Pointer *pointer) {
  pointer->access = 0;
  if (place_in_table(im, pointer))
    return;
  place_privately(im, pointer);
  if (has_word(im, INITIALIZER))
    gt_sp_store(im, pointer, object_at(im, INITIALIZER));
}

/* The workgroup's */

static bool is_block(const Importer *im, const Type *type) {
  return type->kind == KIND_STRUCT &&
         gt_sp_find_decoration(im->shader, type->inst[1], SpvDecorationBlock);
}

/* Blocks in local memory all start at one place. */
static uint32_t size_of_local(Importer *im, const Type *type) {
  if (!is_block(im, type))
    return type->size[LAYOUT_NATURAL];
  uint32_t size = 0;
  for (uint32_t i = 0; i < im->shader->variables.count; i++) {
    uint32_t id = im->shader->variables.items[i];
    Instruction inst = definition_of(im->shader, id);
    if (!im->uses[id].is_used || inst[STORAGE] != SpvStorageClassWorkgroup)
      continue;
    const Type *other = gt_sp_pointee(im, gt_sp_type(im, inst[1]));
    uint32_t extent = is_block(im, other) ? gt_sp_extent_of(im, other) : 0;
    size = MAX(size, extent);
  }
  return size;
}

/* Each is as aligned as its size allows, which costs no padding. */
static void place_locally(Importer *im, Pointer *pointer) {
  bool is_aliased = is_block(im, pointer->type);
  pointer->memory = IN_LOCAL;
  pointer->layout = is_aliased ? LAYOUT_EXPLICIT : LAYOUT_NATURAL;
  if (is_aliased && im->aliased_local) {
    pointer->base = im->aliased_local;
    return;
  }
  uint32_t size = (uint32_t)align_up(size_of_local(im, pointer->type), 4);
  check_fits(im, size);
  if (!is_aliased)
    pointer->alignment = 1U << count_trailing_zeros(size | WIDEST_ALIGNMENT);
  pointer->base = checked(
      &im->fe, gputd_add_memory(im->fe.kernel, GPUTD_SPACE_LOCAL, size, pointer->alignment));
  if (is_aliased)
    im->aliased_local = pointer->base;
}

static void clear_dwords(Importer *im, Scalar start, uint32_t size) {
  Frontend *fe = &im->fe;
  const uint32_t *extent = im->shader->reflection.workgroup_size;
  Scalar first = binary_imm(fe, GPUTD_OP_SHL, gt_sp_local_index(im), 2);
  Guard guard = gt_sp_begin_guard(im, binary_imm(fe, GPUTD_OP_ULT, first, size));
  DoLoop loop = gt_fe_begin_loop(fe);
  Scalar offset = gt_fe_loop_variable(fe, &loop, first);
  gputd_value zero = (gputd_value)imm(fe, 32, 0);
  gputd_build_store(fe->kernel, GPUTD_SPACE_LOCAL,
                    (gputd_value)binary(fe, GPUTD_OP_IADD, start, offset), 4, 0, 1, &zero);
  Scalar next =
      binary_imm(fe, GPUTD_OP_IADD, offset, (int64_t)4 * extent[0] * extent[1] * extent[2]);
  gt_fe_end_loop(fe, &loop, binary_imm(fe, GPUTD_OP_ULT, next, size));
  gt_fe_add_incoming(fe, offset, loop.latch, next);
  gt_sp_end_guard(im, guard, (ScalarSpan){0});
}

/* An initializer of local memory can only be zeros. */
void gt_sp_clear_local_memory(Importer *im) {
  bool has_cleared = false;
  for (uint32_t i = 0; i < im->shader->variables.count; i++) {
    uint32_t id = im->shader->variables.items[i];
    im->inst = definition_of(im->shader, id);
    if (!im->uses[id].is_used || !has_word(im, INITIALIZER) ||
        im->inst[STORAGE] != SpvStorageClassWorkgroup)
      continue;
    const Pointer *pointer = gt_sp_object(im, id)->pointer;
    clear_dwords(im, pointer->base, size_of_local(im, pointer->type));
    has_cleared = true;
  }
  if (!has_cleared)
    return;
  gputd_build_local_fence(im->fe.kernel, GPUTD_FENCE_RELEASE);
  gputd_build_barrier(im->fe.kernel);
  gputd_build_local_fence(im->fe.kernel, GPUTD_FENCE_ACQUIRE);
}

/* Inputs */

static void place_builtin(Importer *im, Pointer *pointer) {
  const Decoration *builtin = result_decoration(im, SpvDecorationBuiltIn);
  expect(im, builtin, "a compute shader has no inputs but the builtins");
  pointer->memory = IN_BUILTIN;
  pointer->offset = builtin->value;
}

static void place_resource(Importer *im, Pointer *pointer) {
  pointer->memory = IN_DESCRIPTORS;
  pointer->layout = LAYOUT_EXPLICIT;
  pointer->binding = gt_sp_current_binding(im);
  /* Another variable for the same buffer may write what this one reads. */
  if (pointer->binding->is_writable && pointer->binding->num_variables > 1)
    pointer->access |= IS_ALIASED;
  if (pointer->binding->kind == GPUTD_DESCRIPTOR_UNIFORM_BUFFER)
    pointer->access |= IS_READ_ONLY;
  gt_sp_enter_buffer(im, pointer);
}

const Object *gt_sp_make_variable(Importer *im) {
  const Type *type = result_type(im);
  Pointer pointer = {.type = gt_sp_pointee(im, type),
                     .layout = LAYOUT_NATURAL,
                     .access = gt_sp_access_of(im->shader, id_at(im, 2)),
                     .alignment = WIDEST_ALIGNMENT};
  expect(im, word_at(im, STORAGE) == (uint32_t)storage_of(type),
         "its type has another storage class");
  switch (storage_of(type)) {
  case SpvStorageClassFunction:
  case SpvStorageClassPrivate:
    place_own(im, &pointer);
    break;
  case SpvStorageClassWorkgroup:
    place_locally(im, &pointer);
    break;
  case SpvStorageClassInput:
    place_builtin(im, &pointer);
    break;
  case SpvStorageClassUniformConstant:
  case SpvStorageClassUniform:
  case SpvStorageClassStorageBuffer:
    place_resource(im, &pointer);
    break;
  case SpvStorageClassPushConstant:
    pointer.memory = IN_PUSH_CONSTANTS;
    pointer.layout = LAYOUT_EXPLICIT;
    pointer.alignment = 4;
    break;
  default:
    UNSUPPORTED(im, "a variable in %s memory is not supported",
                gt_sp_name("StorageClass", storage_of(type)).text);
  }
  return gt_sp_pointer_object(im, type, &pointer);
}
