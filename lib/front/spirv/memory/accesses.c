/* Loads and stores of any type. */
#include "front/spirv/memory/memory.h"

/* A vector, or one lane's share of a cooperative matrix. */
enum { MOST_NUMBERS = 16 };

static bool is_beyond_workgroup(uint64_t scope) {
  return scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup && scope != SpvScopeInvocation;
}

/* Fences do all that a workgroup needs. Other workgroups may also be reached with none. */
uint32_t gt_sp_apply_memory_operands(Importer *im, Pointer *pointer, uint32_t index) {
  if (!has_word(im, index))
    return index;
  uint32_t mask = im->inst[index++];
  uint32_t alignment = mask & SpvMemoryAccessAlignedMask ? word_at(im, index++) : 0;
  if (alignment && pointer->memory == IN_PHYSICAL) {
    pointer->base = gt_sp_address_of(im, pointer);
    pointer->offset = 0;
    pointer->alignment = 1U << count_trailing_zeros(alignment | WIDEST_ALIGNMENT);
  }
  bool is_coherent = mask & SpvMemoryAccessVolatileMask;
  if (mask & SpvMemoryAccessMakePointerAvailableMask)
    is_coherent |= is_beyond_workgroup(gt_sp_number_at(im, index++)) && pointer->memory != IN_LOCAL;
  if (mask & SpvMemoryAccessMakePointerVisibleMask)
    is_coherent |= is_beyond_workgroup(gt_sp_number_at(im, index++)) && pointer->memory != IN_LOCAL;
  if (pointer->memory >= IN_LOCAL)
    pointer->access |= (is_coherent ? IS_COHERENT : 0) |
                       (mask & SpvMemoryAccessNontemporalMask ? IS_NONTEMPORAL : 0);
  return index;
}

/* Numbers */

/* As Vulkan has it, only a variable that says so may be another name for what is written. */
static unsigned flags_of(const Pointer *pointer) {
  if (pointer->access & IS_COHERENT)
    return GPUTD_VOLATILE;
  bool is_invariant = pointer->memory == IN_BUFFER &&
                      (pointer->access & (IS_READ_ONLY | IS_ALIASED)) == IS_READ_ONLY;
  return (is_invariant ? GPUTD_INVARIANT : 0) |
         (pointer->access & IS_NONTEMPORAL ? GPUTD_NONTEMPORAL : 0);
}

static void move_at(Importer *im, const Pointer *pointer, Scalar address, gputd_value *values,
                    ScalarSpan shape, bool stores) {
  static const uint8_t spaces[] = {[IN_PRIVATE] = GPUTD_SPACE_PRIVATE,
                                   [IN_TABLE] = GPUTD_SPACE_CONSTANT,
                                   [IN_LOCAL] = GPUTD_SPACE_LOCAL,
                                   [IN_PHYSICAL] = GPUTD_SPACE_GLOBAL,
                                   [IN_BUFFER] = GPUTD_SPACE_GLOBAL};
  if (stores)
    gputd_build_store(im->fe.kernel, spaces[pointer->memory], (gputd_value)address,
                      alignment_of(pointer), flags_of(pointer), (unsigned)shape.count, values);
  else
    gputd_build_load(im->fe.kernel, spaces[pointer->memory], (gputd_value)address,
                     alignment_of(pointer), flags_of(pointer), shape.bits, (unsigned)shape.count,
                     values);
}

/* The alignment is the least that Vulkan allows, where less is known. */
static void move_in_buffer(Importer *im, const Pointer *pointer, gputd_value *values,
                           ScalarSpan shape, bool stores) {
  gputd_value offset = (gputd_value)gt_sp_address_of(im, pointer);
  unsigned flags = flags_of(pointer) | (is_robust(im) ? 0 : GPUTD_IN_BOUNDS);
  uint32_t alignment = MAX(alignment_of(pointer), MIN(shape.bits / 8, 4));
  if (stores)
    gputd_build_buffer_store(im->fe.kernel, pointer->descriptor, offset, alignment, flags,
                             (unsigned)shape.count, values);
  else
    gputd_build_buffer_load(im->fe.kernel, pointer->descriptor, offset, alignment, flags,
                            shape.bits, (unsigned)shape.count, values);
}

/* An address has 48 bits in a descriptor, and the last of them repeated elsewhere. */
Guard gt_sp_guard_buffer(Importer *im, const Pointer *pointer, uint32_t bytes, Scalar *address) {
  Frontend *fe = &im->fe;
  Scalar halves[] = {pointer->descriptor[0], pointer->descriptor[1]}, size = pointer->descriptor[2];
  if (gputd_module_has_buffers(fe->module))
    halves[1] = gt_fe_resize(fe, GPUTD_OP_SEXT, 32, zext_or_trunc(fe, 16, halves[1]));
  Scalar offset = gt_sp_address_of(im, pointer),
         start = concatenate(fe, (ScalarSpan){halves, 2, 32});
  Guard guard = {0};
  if (is_robust(im)) {
    Scalar limit = binary_imm(fe, GPUTD_OP_USUB_SAT, size, bytes - 1);
    guard = gt_sp_begin_guard(im, binary(fe, GPUTD_OP_ULT, offset, limit));
  }
  *address = binary(fe, GPUTD_OP_IADD, start, zext_or_trunc(fe, 64, offset));
  return guard;
}

static void move_some_numbers(Importer *im, const Pointer *pointer, ScalarSpan numbers,
                              bool stores) {
  gputd_value values[MOST_NUMBERS];
  Guard guard = {0};
  assert(numbers.count <= MOST_NUMBERS);
  for (uint64_t i = 0; stores && i < numbers.count; i++)
    values[i] = (gputd_value)numbers.scalars[i];
  if (pointer->memory != IN_BUFFER) {
    move_at(im, pointer, gt_sp_address_of(im, pointer), values, numbers, stores);
  } else if (gputd_module_has_buffers(im->fe.module)) {
    move_in_buffer(im, pointer, values, numbers, stores);
  } else {
    Scalar address;
    guard = gt_sp_guard_buffer(im, pointer, (uint32_t)numbers.count * numbers.bits / 8, &address);
    move_at(im, pointer, address, values, numbers, stores);
  }
  for (uint64_t i = 0; !stores && i < numbers.count; i++)
    numbers.scalars[i] = checked(&im->fe, values[i]);
  gt_sp_end_guard(im, guard, stores ? (ScalarSpan){0} : numbers);
}

void gt_sp_move_numbers(Importer *im, const Pointer *pointer, ScalarSpan numbers, bool stores) {
  expect(im, pointer->memory >= IN_PRIVATE, "its pointer is not into memory");
  expect(im, !stores || (pointer->memory != IN_PUSH_CONSTANTS && pointer->memory != IN_TABLE),
         "it writes what is constant");
  gt_fe_add_work(&im->fe, 1);
  if (stores && pointer->binding)
    pointer->binding->is_written = true;
  if (pointer->memory == IN_PUSH_CONSTANTS)
    gt_sp_load_push_constants(im, pointer, numbers);
  else
    move_some_numbers(im, pointer, numbers, stores);
}

/* Types */

static void move_booleans(Importer *im, const Pointer *pointer, ScalarSpan truths, bool stores) {
  ScalarSpan dwords = new_scalars(&im->fe, truths.count, 32);
  for (uint64_t i = 0; stores && i < truths.count; i++)
    dwords.scalars[i] = zext_or_trunc(&im->fe, 32, truths.scalars[i]);
  gt_sp_move_numbers(im, pointer, dwords, stores);
  for (uint64_t i = 0; !stores && i < truths.count; i++)
    truths.scalars[i] = binary_imm(&im->fe, GPUTD_OP_INE, dwords.scalars[i], 0);
}

static void move_as_dwords(Importer *im, const Pointer *pointer, ScalarSpan narrow, bool stores) {
  ScalarSpan dwords = new_scalars(&im->fe, divide_up(narrow.count * narrow.bits, 32), 32);
  if (stores)
    gt_fe_repack(&im->fe, narrow, dwords);
  gt_sp_move_numbers(im, pointer, dwords, stores);
  if (!stores)
    gt_fe_repack(&im->fe, dwords, narrow);
}

static void move(Importer *im, const Pointer *pointer, Scalar *scalars, bool stores);

static void move_parts(Importer *im, const Pointer *pointer, Scalar *scalars, bool stores) {
  if (!pointer->type->length && !stores)
    *scalars = imm(&im->fe, 32, 0);
  for (uint32_t i = 0; i < pointer->type->length; i++) {
    Pointer part = *pointer;
    gt_sp_step_by_number(im, &part, i);
    move(im, &part, scalars, stores);
    scalars += part.type->count;
  }
}

static void move(Importer *im, const Pointer *pointer, Scalar *scalars, bool stores) {
  const Type *type = pointer->type;
  ScalarSpan numbers = {scalars, type->count, type->kind == KIND_COOPERATIVE ? 32 : type->bits};
  if (type->kind == KIND_ARRAY || type->kind == KIND_STRUCT || type->kind == KIND_MATRIX ||
      (type->kind == KIND_VECTOR && pointer->component_stride))
    move_parts(im, pointer, scalars, stores);
  else if (numbers.bits == 1)
    move_booleans(im, pointer, numbers, stores);
  else if (numbers.bits < 32 && pointer->memory == IN_PRIVATE)
    move_as_dwords(im, pointer, numbers, stores);
  else
    gt_sp_move_numbers(im, pointer, numbers, stores);
}

/* Objects */

static const Object *get_values(Importer *im, const Pointer *pointer) {
  Scalar *slots = NEW_UNINITIALIZED(&im->fe.arena, Scalar, pointer->type->slots);
  for (uint32_t i = 0; i < pointer->type->slots; i++)
    slots[i] =
        checked(&im->fe, gputd_build_get(im->fe.kernel, (gputd_variable)pointer->offset + i));
  return gt_sp_from_slots(im, pointer->type, slots);
}

static const Object *load_handle(Importer *im, const Pointer *pointer) {
  if (!is_handle(pointer->type))
    UNSUPPORTED(im, "a whole array of descriptors cannot be loaded");
  Object *handle = (Object *)gt_sp_pointer_object(im, pointer->type, pointer);
  handle->sampler = pointer->type->kind == KIND_SAMPLED_IMAGE ? handle->pointer : NULL;
  return handle;
}

const Object *gt_sp_load(Importer *im, const Pointer *pointer) {
  expect(im, pointer->type->count && pointer->memory != IN_TEXEL, "its pointer cannot be read");
  switch (pointer->memory) {
  case IN_VALUES:
    return get_values(im, pointer);
  case IN_PART:
    return gt_sp_get_part(im, gt_sp_load(im, pointer->whole), pointer->base);
  case IN_BUILTIN:
    return gt_sp_load_builtin(im, pointer->type, (uint32_t)pointer->offset);
  case IN_DESCRIPTORS:
    return load_handle(im, pointer);
  default: {
    Object *object = gt_sp_new_object(im, pointer->type);
    move(im, pointer, object->scalars, false);
    return object;
  }
  }
}

void gt_sp_store(Importer *im, const Pointer *pointer, const Object *object) {
  const Type *type = pointer->type;
  object = gt_sp_as_data(im, object);
  expect(im,
         type->count && object->type->count == type->count && object->type->slots == type->slots &&
             object->type->bits == type->bits,
         "its pointer is to another type");
  if (pointer->memory == IN_VALUES) {
    const Scalar *slots = gt_sp_to_slots(im, object);
    for (uint32_t i = 0; i < type->slots; i++)
      gputd_build_set(im->fe.kernel, (gputd_variable)pointer->offset + i, (gputd_value)slots[i]);
  } else if (pointer->memory == IN_PART) {
    const Object *whole = gt_sp_load(im, pointer->whole);
    gt_sp_store(im, pointer->whole, gt_sp_set_part(im, whole, pointer->base, object));
  } else if (pointer->memory != IN_TABLE) { /* A table holds it already. */
    move(im, pointer, (Scalar *)object->scalars, true);
  }
  gt_fe_check_module(&im->fe);
}
