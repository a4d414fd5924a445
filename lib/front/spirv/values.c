/* Objects, and the forms that their scalars take. */
#include "front/spirv/memory/memory.h"

const Object *gt_sp_object(Importer *im, uint32_t id) {
  Instruction definition = definition_of(im->shader, id);
  if (!definition) {
    expect(im, im->made[id], "%%%u is used before it is defined", id);
    return im->made[id];
  }
  uint32_t opcode = opcode_of(definition);
  expect(im, !declares_type(opcode) && opcode != SpvOpLabel && opcode != SpvOpFunction,
         "%%%u is not a value", id);
  if (im->made[id])
    return im->made[id];
  expect(im, opcode != SpvOpVariable || im->inputs, "%%%u is a variable, and not a constant", id);
  gputd_block block = gt_sp_enter_prologue(im);
  Instruction back = gt_sp_descend(im, definition);
  im->made[id] = opcode == SpvOpVariable ? gt_sp_make_variable(im) : gt_sp_make_constant(im);
  gt_sp_ascend(im, back);
  gputd_set_block(im->fe.kernel, block);
  return im->made[id];
}

static void check_size(Importer *im, const Type *type) {
  enum { MOST_UNCOUNTED = 16 };
  if (type->count <= MOST_UNCOUNTED)
    return;
  if (is_handle(type) || (type->kind == KIND_POINTER))
    UNSUPPORTED(im, "an image, a sampler or a pointer of this kind cannot be chosen at run time");
  if (type->count > MAX_SCALARS)
    TOO_LARGE(im, "a value has over %d scalars, or holds what cannot be copied", MAX_SCALARS);
  gt_fe_add_work(&im->fe, type->count / 8);
}

Object *gt_sp_new_object(Importer *im, const Type *type) {
  check_size(im, type);
  Object *object = arena_alloc(&im->fe.arena, 1, sizeof(Object) + type->count * sizeof(Scalar));
  *object = (Object){.type = type};
  return object;
}

const Object *gt_sp_copy_scalars(Importer *im, const Type *type, const Scalar *scalars) {
  Object *object = gt_sp_new_object(im, type);
  memcpy(object->scalars, scalars, type->count * sizeof *scalars);
  return object;
}

const Object *gt_sp_scalar_object(Importer *im, const Type *type, Scalar scalar) {
  expect(im, type->count == 1 && width_of(&im->fe, scalar) == type->bits,
         "its result does not have the type that it says");
  return gt_sp_copy_scalars(im, type, &scalar);
}

const Object *gt_sp_as_data(Importer *im, const Object *object) {
  if (!object->pointer)
    return object;
  Object *data = gt_sp_new_object(im, object->type);
  gt_sp_pointer_scalars(im, object->pointer, data);
  return data;
}

/* Leaves: the parts of a type that are no arrays, structures or matrices */

typedef struct Leaves {
  Importer *im;
  Scalar *scalars, *slots; /* Those of the next leaf. */
  uint8_t *widths;
  bool is_defined;
} Leaves;

static unsigned leaf_bits(const Type *leaf) {
  return leaf->kind == KIND_COOPERATIVE || leaf->kind == KIND_STRUCT ? 32 : leaf->bits;
}

static void visit_leaves(Leaves *at, const Type *type, void visit(Leaves *at, const Type *leaf)) {
  if (type->kind != KIND_ARRAY && type->kind != KIND_MATRIX && !(type->members && type->length)) {
    visit(at, type);
    return;
  }
  for (uint32_t i = 0; i < type->length; i++)
    visit_leaves(at, type->members ? type->members[i].type : type->element, visit);
}

/* Local memory starts at 0, so its null pointer cannot. */
static void fill_leaf(Leaves *at, const Type *leaf) {
  Frontend *fe = &at->im->fe;
  bool is_local = leaf->kind == KIND_POINTER && storage_of(leaf) == SpvStorageClassWorkgroup;
  for (uint32_t i = 0; i < leaf->count; i++)
    *at->scalars++ = at->is_defined ? imm(fe, leaf_bits(leaf), is_local ? -1 : 0)
                                    : gt_fe_undefined(fe, leaf_bits(leaf));
}

const Object *gt_sp_filled(Importer *im, const Type *type, bool is_defined) {
  Object *object = gt_sp_new_object(im, type);
  visit_leaves(&(Leaves){.im = im, .scalars = object->scalars, .is_defined = is_defined}, type,
               fill_leaf);
  return object;
}

static void measure_leaf(Leaves *at, const Type *leaf) {
  for (uint32_t i = 0; i < leaf->slots; i++)
    *at->widths++ = (uint8_t)(is_packed(leaf) ? 32 : leaf_bits(leaf));
}

const uint8_t *gt_sp_slot_widths(Importer *im, const Type *type) {
  check_size(im, type);
  uint8_t *widths = NEW_UNINITIALIZED(&im->fe.arena, uint8_t, type->slots);
  visit_leaves(&(Leaves){.im = im, .widths = widths}, type, measure_leaf);
  return widths;
}

static void move_leaf(Leaves *at, const Type *leaf, bool packs) {
  ScalarSpan scalars = {at->scalars, leaf->count, leaf_bits(leaf)};
  ScalarSpan slots = {at->slots, leaf->slots, is_packed(leaf) ? 32 : scalars.bits};
  gt_fe_repack(&at->im->fe, packs ? scalars : slots, packs ? slots : scalars);
  at->scalars += leaf->count;
  at->slots += leaf->slots;
}

static void pack_leaf(Leaves *at, const Type *leaf) {
  move_leaf(at, leaf, true);
}

static void unpack_leaf(Leaves *at, const Type *leaf) {
  move_leaf(at, leaf, false);
}

const Scalar *gt_sp_to_slots(Importer *im, const Object *object) {
  const Type *type = object->type;
  assert(!object->pointer);
  if (type->slots == type->count)
    return object->scalars;
  Scalar *slots = NEW_UNINITIALIZED(&im->fe.arena, Scalar, type->slots);
  visit_leaves(&(Leaves){.im = im, .scalars = (Scalar *)object->scalars, .slots = slots}, type,
               pack_leaf);
  return slots;
}

const Object *gt_sp_from_slots(Importer *im, const Type *type, const Scalar *slots) {
  if (type->slots == type->count)
    return gt_sp_copy_scalars(im, type, slots);
  Object *object = gt_sp_new_object(im, type);
  visit_leaves(&(Leaves){.im = im, .scalars = object->scalars, .slots = (Scalar *)slots}, type,
               unpack_leaf);
  return object;
}

/* Components */

/* Some cooperative matrices give each a whole dword, though it is narrower. */
static bool is_padded(const Type *cooperative) {
  return cooperative->count == cooperative->length && cooperative->bits < 32;
}

ScalarSpan gt_sp_components(Importer *im, const Object *object) {
  const Type *type = object->type;
  expect(im, is_numeric(type), "an operand is not a number, a vector or a matrix");
  ScalarSpan held = {(Scalar *)object->scalars, type->count, leaf_bits(type)};
  if (type->kind != KIND_COOPERATIVE)
    return held;
  ScalarSpan components = new_scalars(&im->fe, type->length, type->bits);
  for (uint32_t i = 0; is_padded(type) && i < type->length; i++)
    components.scalars[i] = zext_or_trunc(&im->fe, type->bits, held.scalars[i]);
  if (!is_padded(type))
    gt_fe_repack(&im->fe, held, components);
  return components;
}

const Object *gt_sp_from_components(Importer *im, const Type *type, ScalarSpan components) {
  bool is_cooperative = type->kind == KIND_COOPERATIVE;
  expect(im,
         is_numeric(type) && components.count == (is_cooperative ? type->length : type->count) &&
             width_of(&im->fe, *components.scalars) == type->bits,
         "its result does not have the type that it says");
  if (!is_cooperative)
    return gt_sp_copy_scalars(im, type, components.scalars);
  Object *object = gt_sp_new_object(im, type);
  components.bits = type->bits;
  for (uint32_t i = 0; is_padded(type) && i < type->length; i++)
    object->scalars[i] = zext_or_trunc(&im->fe, 32, components.scalars[i]);
  if (!is_padded(type))
    gt_fe_repack(&im->fe, components, (ScalarSpan){object->scalars, type->count, 32});
  return object;
}
