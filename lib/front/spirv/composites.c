/* Putting composites together, and taking them apart. */
#include "front/spirv/importer.h"

static const char WRONG_PARTS[] = "its operands do not make up its type";

const Object *gt_sp_replicate(Importer *im, const Type *type, const Object *part) {
  if (type->kind == KIND_COOPERATIVE) {
    expect(im, part->type->kind == KIND_SCALAR, WRONG_PARTS);
    ScalarSpan components = new_scalars(&im->fe, type->length, type->bits);
    for (uint32_t i = 0; i < type->length; i++)
      components.scalars[i] = part->scalars[0];
    return gt_sp_from_components(im, type, components);
  }
  Object *whole = gt_sp_new_object(im, type);
  uint32_t count = part->type->count;
  expect(im, (uint64_t)type->length * count == type->count && count, WRONG_PARTS);
  for (uint32_t i = 0; i < type->length; i++)
    memcpy(whole->scalars + (size_t)i * count, part->scalars, count * sizeof(Scalar));
  return whole;
}

const Object *gt_sp_construct(Importer *im) {
  const Type *type = result_type(im);
  if (type->kind == KIND_COOPERATIVE)
    return gt_sp_replicate(im, type, data_at(im, 3));
  if (type->kind == KIND_STRUCT && !type->length)
    return gt_sp_filled(im, type, true);
  Object *whole = gt_sp_new_object(im, type);
  uint32_t count = 0;
  for (uint32_t i = 3; has_word(im, i); i++) {
    const Object *part = data_at(im, i);
    expect(im, count + part->type->count <= type->count, WRONG_PARTS);
    expect(im, !is_numeric(type) || part->type->bits == type->bits, WRONG_PARTS);
    memcpy(whole->scalars + count, part->scalars, part->type->count * sizeof(Scalar));
    count += part->type->count;
  }
  expect(im, count == type->count, WRONG_PARTS);
  return whole;
}

/* By indexes that are not constant */

static gputd_value *gather(Importer *im, ScalarSpan all, uint32_t first, uint32_t stride) {
  gputd_value *values = NEW_UNINITIALIZED(&im->fe.arena, gputd_value, all.count / stride);
  for (uint64_t i = 0; i < all.count / stride; i++)
    values[i] = (gputd_value)all.scalars[first + i * stride];
  return values;
}

static const Type *part_type(Importer *im, const Type *whole) {
  expect(im, is_numeric(whole) && whole->kind != KIND_SCALAR, "it indexes what has no components");
  return whole->element;
}

const Object *gt_sp_get_part(Importer *im, const Object *whole, Scalar index) {
  const Type *type = part_type(im, whole->type);
  ScalarSpan all = gt_sp_components(im, whole);
  uint64_t known;
  if (is_known(im, index, &known) && known < whole->type->length)
    return gt_sp_copy_scalars(im, type, all.scalars + known * type->count);
  Object *part = gt_sp_new_object(im, type);
  gputd_value dword = (gputd_value)zext_or_trunc(&im->fe, 32, index);
  for (uint32_t i = 0; i < type->count; i++)
    part->scalars[i] =
        checked(&im->fe, gputd_build_extract(im->fe.kernel, whole->type->length,
                                             gather(im, all, i, type->count), dword));
  return part;
}

const Object *gt_sp_set_part(Importer *im, const Object *whole, Scalar index, const Object *part) {
  uint32_t count = part_type(im, whole->type)->count, length = whole->type->length;
  expect(im, part->type->count == count && !part->pointer, WRONG_PARTS);
  ScalarSpan all = gt_sp_components(im, whole), changed = new_scalars(&im->fe, all.count, all.bits);
  uint64_t known;
  if (is_known(im, index, &known) && known < length) {
    memcpy(changed.scalars, all.scalars, all.count * sizeof(Scalar));
    memcpy(changed.scalars + known * count, part->scalars, count * sizeof(Scalar));
    return gt_sp_from_components(im, whole->type, changed);
  }
  gputd_value dword = (gputd_value)zext_or_trunc(&im->fe, 32, index);
  for (uint32_t i = 0; i < count; i++) {
    gputd_value *values = gather(im, all, i, count);
    gputd_build_insert(im->fe.kernel, length, values, dword, (gputd_value)part->scalars[i]);
    for (uint32_t k = 0; k < length; k++)
      changed.scalars[k * count + i] = values[k];
  }
  gt_fe_check_module(&im->fe);
  return gt_sp_from_components(im, whole->type, changed);
}

/* By literals */

typedef struct Part {
  const Type *type;
  uint32_t first;   /* Its first scalar. */
  Scalar component; /* Within it, if it is a cooperative matrix; or 0. */
} Part;

static Part find_part(Importer *im, const Type *type, uint32_t first_index) {
  Part part = {type, 0, 0};
  for (uint32_t i = first_index; has_word(im, i); i++) {
    uint32_t index = im->inst[i];
    if (part.type->kind == KIND_COOPERATIVE && !has_word(im, i + 1)) {
      part.component = imm(&im->fe, 32, index);
      break;
    }
    expect(im, index < part.type->length && part.type->kind != KIND_COOPERATIVE,
           "the index %u is out of range", index);
    const Member *member = part.type->members ? &part.type->members[index] : NULL;
    part.type = member ? member->type : part.type->element;
    part.first += member ? member->first_scalar : index * part.type->count;
  }
  return part;
}

const Object *gt_sp_extract(Importer *im) {
  const Object *whole = data_at(im, 3);
  Part part = find_part(im, whole->type, 4);
  const Object *found = gt_sp_copy_scalars(im, part.type, whole->scalars + part.first);
  return part.component ? gt_sp_get_part(im, found, part.component) : found;
}

const Object *gt_sp_insert(Importer *im) {
  const Object *inserted = data_at(im, 3), *whole = data_at(im, 4);
  Part part = find_part(im, whole->type, 5);
  if (part.component) {
    const Object *matrix = gt_sp_copy_scalars(im, part.type, whole->scalars + part.first);
    inserted = gt_sp_set_part(im, matrix, part.component, inserted);
  }
  expect(im, inserted->type->count == part.type->count && inserted->type->bits == part.type->bits,
         WRONG_PARTS);
  Object *changed = (Object *)gt_sp_copy_scalars(im, whole->type, whole->scalars);
  memcpy(changed->scalars + part.first, inserted->scalars, part.type->count * sizeof(Scalar));
  return changed;
}

const Object *gt_sp_shuffle(Importer *im) {
  enum { FIRST_INDEX = 5 };
  ScalarSpan a = components_at(im, 3), b = components_at(im, 4);
  ScalarSpan chosen = new_scalars(&im->fe, length_of(im->inst) - FIRST_INDEX, a.bits);
  expect(im, a.bits == b.bits, WRONG_PARTS);
  for (uint32_t i = 0; i < chosen.count; i++) {
    uint32_t index = im->inst[FIRST_INDEX + i];
    expect(im, index < a.count + b.count || index == UINT32_MAX, "the index %u is out of range",
           index);
    if (index == UINT32_MAX)
      chosen.scalars[i] = gt_fe_undefined(&im->fe, a.bits);
    else
      chosen.scalars[i] = index < a.count ? a.scalars[index] : b.scalars[index - a.count];
  }
  return result_of_components(im, chosen);
}

const Object *gt_sp_select(Importer *im) {
  ScalarSpan conditions = components_at(im, 3);
  uint64_t known;
  if (conditions.count == 1 && is_known(im, *conditions.scalars, &known))
    return object_at(im, known ? 4 : 5);
  const Object *a = data_at(im, 4), *b = data_at(im, 5);
  Object *chosen = gt_sp_new_object(im, a->type);
  uint32_t count = a->type->count;
  expect(im, b->type->count == count && (conditions.count == 1 || conditions.count == count),
         "its operands differ in size");
  for (uint32_t i = 0; i < count; i++)
    chosen->scalars[i] = select_if(&im->fe, conditions.scalars[conditions.count == 1 ? 0 : i],
                                   a->scalars[i], b->scalars[i]);
  return chosen;
}

const Object *gt_sp_copy_logical(Importer *im) {
  const Object *source = data_at(im, 3);
  expect(im, source->type->count == result_type(im)->count, WRONG_PARTS);
  return gt_sp_copy_scalars(im, result_type(im), source->scalars);
}
