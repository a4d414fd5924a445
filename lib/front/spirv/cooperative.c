/* Cooperative matrices. Each lane holds part of one line: a row of A, or a column of B or of a sum.
 * Those of 16 by 16 lie where RDNA's WMMA takes them. Source: AMD's instruction set manuals, "Wave
 * Matrix Multiply Accumulate". Other shapes and other chips multiply by moves between lanes. */
#include "front/spirv/arithmetic/arithmetic.h"
#include "front/spirv/memory/memory.h"
#include "target/properties.h"

enum { SIDE = 16 };
enum { USE_A, USE_B, USE_ACCUMULATOR };
enum { ROW_MAJOR, COLUMN_MAJOR };
/* Words of an OpTypeCooperativeMatrixKHR. */
enum { SCOPE = 3, ROWS, COLUMNS, USE };

uint64_t gt_sp_cooperative_use(Importer *im, const Type *type) {
  Instruction back = gt_sp_descend(im, type->inst);
  uint64_t use = gt_sp_number_at(im, USE);
  gt_sp_ascend(im, back);
  return use;
}

/* Layouts. The lanes come in groups, each with one lane for every line. */

typedef enum {
  INTERLEAVED, /* The groups take turns along a line. */
  REPEATED,    /* Each has all of it. */
  IN_RUNS      /* Each has elements that follow each other. */
} Spread;

typedef struct Shape {
  uint32_t lines, width, groups;
  bool is_native;
  Spread spread;
} Shape;

static Shape shape_of(Importer *im, const Type *type) {
  enum { LONGEST_SIDE = 256 };
  Instruction back = gt_sp_descend(im, type->inst);
  uint64_t rows = gt_sp_number_at(im, ROWS), columns = gt_sp_number_at(im, COLUMNS);
  uint64_t use = gt_sp_number_at(im, USE), lines = use == USE_A ? rows : columns;
  if (!is_power_of_two(rows) || !is_power_of_two(columns) || MAX(rows, columns) > LONGEST_SIDE)
    UNSUPPORTED(im, "a cooperative matrix's sides must be powers of two, up to %d", LONGEST_SIDE);
  if (lines > wave_size(im))
    UNSUPPORTED(im, "a cooperative matrix has more %s than a subgroup has lanes",
                use == USE_A ? "rows" : "columns");
  gt_sp_ascend(im, back);
  Shape shape = {(uint32_t)lines, (uint32_t)(rows * columns / lines),
                 wave_size(im) / (uint32_t)lines, false, INTERLEAVED};
  shape.is_native =
      rows == SIDE && columns == SIDE && gt_sp_find_intrinsic(im, "wmma.f32.16x16x16.f16");
  if (shape.is_native && has_dense_wmma_tiles(im->st))
    shape.spread = IN_RUNS;
  else if (shape.is_native && use != USE_ACCUMULATOR)
    shape.spread = REPEATED;
  return shape;
}

/* An interleaved element has a dword to itself. */
void gt_sp_lay_out_cooperative(Importer *im, Type *type) {
  gt_sp_require_lanes(im);
  if (gt_sp_number_at(im, SCOPE) != SpvScopeSubgroup || type->bits < 8 || type->bits > 32)
    UNSUPPORTED(im, "a cooperative matrix must be a subgroup's, of numbers of up to 32 bits");
  Shape shape = shape_of(im, type);
  type->length = shape.spread == REPEATED ? SIDE : MAX(shape.width / shape.groups, 1);
  type->count = shape.spread == INTERLEAVED ? type->length : type->length * type->bits / 32;
}

/* Where in its line a lane's elements are: from `first` on, `step` apart. */
typedef struct Share {
  Scalar line, first;
  unsigned step;
} Share;

static Share share_of(Importer *im, Shape shape) {
  Frontend *fe = &im->fe;
  Scalar line = binary_imm(fe, GPUTD_OP_AND, gt_sp_lane(im), shape.lines - 1);
  Scalar group = binary_imm(fe, GPUTD_OP_UDIV, gt_sp_lane(im), shape.lines);
  if (shape.spread == REPEATED)
    return (Share){line, imm(fe, 32, 0), 1};
  if (shape.spread == INTERLEAVED)
    return (Share){line, binary_imm(fe, GPUTD_OP_AND, group, shape.width - 1), shape.groups};
  /* The lanes from 32 on have the second half of what a wave of 32 has in each lane. */
  Scalar half = binary_imm(fe, GPUTD_OP_IMUL, binary_imm(fe, GPUTD_OP_AND, group, 1), SIDE / 2);
  Scalar quarter = binary_imm(fe, GPUTD_OP_IMUL, binary_imm(fe, GPUTD_OP_LSHR, group, 1), SIDE / 4);
  return (Share){line, binary(fe, GPUTD_OP_IADD, half, quarter), 1};
}

/* The reverse of share_of: who has the element at a position of a line. */
typedef struct Holder {
  uint32_t group, element;
} Holder;

static Holder holder_of(Shape shape, uint32_t position) {
  if (shape.spread == REPEATED)
    return (Holder){0, position};
  if (shape.spread == INTERLEAVED)
    return (Holder){position % shape.groups, position / shape.groups};
  uint32_t run = SIDE / shape.groups, half = SIDE / 2;
  return (Holder){position / half + position % half / run * 2, position % run};
}

/* Memory */

/* The operands from word `layout` on are the layout, the stride and the memory operands. The stride
 * counts what the pointer points to, and Vulkan has both aligned to 16 bytes. */
static void move_matrix(Importer *im, Pointer start, const Type *type, ScalarSpan elements,
                        uint32_t layout, bool stores) {
  Frontend *fe = &im->fe;
  uint64_t order = gt_sp_number_at(im, layout);
  expect(im, order <= COLUMN_MAJOR && is_numeric(start.type) && start.memory >= IN_LOCAL,
         "its layout or its pointer is not one that a matrix can have");
  gt_sp_apply_memory_operands(im, &start, layout + 2);
  uint32_t unit = start.type->size[LAYOUT_NATURAL], bytes = type->bits / 8;
  Scalar stride = zext_or_trunc(fe, 32, scalar_at(im, layout + 1));
  Shape shape = shape_of(im, type);
  Share share = share_of(im, shape);
  Scalar line = share.line;
  bool is_along = (gt_sp_cooperative_use(im, type) == USE_A) == (order == ROW_MAJOR);
  gt_sp_advance(im, &start, binary(fe, GPUTD_OP_IMUL, is_along ? line : share.first, stride), unit);
  gt_sp_advance(im, &start, is_along ? share.first : line, bytes);
  if (is_along && shape.spread != INTERLEAVED) {
    start.base = gt_sp_address_of(im, &start);
    start.offset = 0;
    start.alignment = MAX(start.alignment, MIN(type->length * bytes, 4));
    gt_sp_move_numbers(im, &start, elements, stores);
    return;
  }
  for (uint32_t i = 0; i < type->length; i++) {
    Pointer element = start;
    Scalar distance = imm(fe, 32, (int64_t)i * share.step);
    gt_sp_advance(im, &element, is_along ? distance : binary(fe, GPUTD_OP_IMUL, stride, distance),
                  is_along ? bytes : unit);
    gt_sp_move_numbers(im, &element, (ScalarSpan){&elements.scalars[i], 1, elements.bits}, stores);
  }
}

static const Type *checked_matrix(Importer *im, const Type *type) {
  expect(im, type->kind == KIND_COOPERATIVE, "a type that should be a cooperative matrix is not");
  return type;
}

const Object *gt_sp_load_cooperative(Importer *im) {
  const Type *type = checked_matrix(im, result_type(im));
  ScalarSpan elements = new_scalars(&im->fe, type->length, type->bits);
  move_matrix(im, gt_sp_pointer_at(im, 3), type, elements, 4, false);
  return gt_sp_from_components(im, type, elements);
}

const Object *gt_sp_store_cooperative(Importer *im) {
  const Type *type = checked_matrix(im, object_at(im, 2)->type);
  Pointer start = gt_sp_pointer_at(im, 1);
  move_matrix(im, start, type, components_at(im, 2), 3, true);
  return NULL;
}

/* Products */

enum { A_IS_SIGNED = 1, B_IS_SIGNED = 2, C_IS_SIGNED = 4, RESULT_IS_SIGNED = 8, SATURATES = 16 };

typedef struct Product {
  const Object *operands[3];
  const Type *sum;
  uint32_t traits;
} Product;

/* NULL if no instruction does it. */
static const char *intrinsic_for(Importer *im, const Product *p) {
  const Type *a = p->operands[0]->type, *b = p->operands[1]->type, *sum = p->sum;
  bool saturates_unsigned = (p->traits & SATURATES) && !(p->traits & RESULT_IS_SIGNED);
  if (!shape_of(im, a).is_native || !shape_of(im, b).is_native || a->bits != b->bits ||
      p->operands[2]->type->bits != sum->bits)
    return NULL;
  if (sum->is_float && a->bits == 16)
    return sum->bits == 16 ? "wmma.f16.16x16x16.f16" : "wmma.f32.16x16x16.f16";
  bool takes_bytes = !sum->is_float && a->bits == 8 && sum->bits == 32 && !saturates_unsigned;
  return takes_bytes ? "wmma.i32.16x16x16.iu8" : NULL;
}

static const Object *multiply_natively(Importer *im, const Product *p, const char *name) {
  Scalar operands[3 * SIDE];
  unsigned count = 0;
  for (unsigned i = 0; i < 3; i++) {
    uint32_t dwords = p->operands[i]->type->count;
    if (i < 2 && !p->sum->is_float)
      operands[count++] = imm(&im->fe, 32, (p->traits & A_IS_SIGNED << i) != 0);
    memcpy(operands + count, p->operands[i]->scalars, dwords * sizeof(Scalar));
    count += dwords;
  }
  if (!p->sum->is_float || p->sum->bits == 16)
    operands[count++] = imm(&im->fe, 32, !p->sum->is_float && (p->traits & SATURATES));
  Object *result = gt_sp_new_object(im, p->sum);
  gt_sp_intrinsic(im, name, count, operands, p->sum->count, result->scalars);
  return result;
}

/* An operand whose elements have been widened to dwords. */
typedef struct Factor {
  Shape shape;
  ScalarSpan elements;
} Factor;

static Factor widened(Importer *im, const Product *p, unsigned index) {
  Frontend *fe = &im->fe;
  ScalarSpan narrow = gt_sp_components(im, p->operands[index]);
  Factor factor = {shape_of(im, p->operands[index]->type), new_scalars(fe, narrow.count, 32)};
  gputd_op extension = extension_for(p->traits & A_IS_SIGNED << index);
  for (uint64_t i = 0; i < narrow.count; i++)
    factor.elements.scalars[i] = p->sum->is_float
                                     ? float_convert(fe, 32, narrow.scalars[i])
                                     : gt_fe_resize(fe, extension, 32, narrow.scalars[i]);
  return factor;
}

static Scalar fetch(Importer *im, const Factor *factor, Scalar line, uint32_t position) {
  Holder holder = holder_of(factor->shape, position);
  Scalar lane =
      binary_imm(&im->fe, GPUTD_OP_IADD, line, (int64_t)holder.group * factor->shape.lines);
  return call_intrinsic(im, "wave.shuffle", 2,
                        (Scalar[]){factor->elements.scalars[holder.element], lane});
}

static Scalar accumulate(Frontend *fe, const Product *p, Scalar products, Scalar old) {
  unsigned bits = p->sum->bits;
  if (p->sum->is_float)
    return float_convert(fe, bits, binary(fe, GPUTD_OP_FADD, products, old));
  gputd_op saturating = p->traits & RESULT_IS_SIGNED ? GPUTD_OP_SADD_SAT : GPUTD_OP_UADD_SAT;
  return binary(fe, p->traits & SATURATES ? saturating : GPUTD_OP_IADD,
                zext_or_trunc(fe, bits, products), zext_or_trunc(fe, bits, old));
}

static const Object *multiply_across_lanes(Importer *im, const Product *p) {
  Frontend *fe = &im->fe;
  Factor a = widened(im, p, 0), b = widened(im, p, 1), c = widened(im, p, 2);
  Share share = share_of(im, c.shape);
  ScalarSpan sums = gt_sp_splat(fe, imm(fe, 32, 0), c.elements.count);
  gt_fe_add_work(fe, 16 * a.shape.width * sums.count);
  for (uint32_t k = 0; k < a.shape.width; k++) {
    Scalar right = fetch(im, &b, share.line, k);
    for (uint64_t i = 0; i < sums.count; i++) {
      Scalar row = binary_imm(fe, GPUTD_OP_IADD, share.first, (int64_t)i * share.step);
      Scalar left = fetch(im, &a, row, k), *sum = &sums.scalars[i];
      *sum = p->sum->is_float
                 ? flagged_op(fe, GPUTD_OP_FMULADD, GPUTD_CONTRACT, left, right, *sum)
                 : binary(fe, GPUTD_OP_IADD, *sum, binary(fe, GPUTD_OP_IMUL, left, right));
    }
  }
  for (uint64_t i = 0; i < sums.count; i++)
    sums.scalars[i] = accumulate(fe, p, sums.scalars[i], c.elements.scalars[i]);
  return gt_sp_from_components(im, p->sum, sums);
}

static void check_product(Importer *im, const Product *p) {
  Shape shapes[3], sum = shape_of(im, p->sum);
  for (unsigned i = 0; i < 3; i++) {
    const Type *type = checked_matrix(im, p->operands[i]->type);
    expect(im, gt_sp_cooperative_use(im, type) == i, "its operands are not A, B and a sum");
    if (type->is_float != p->sum->is_float)
      UNSUPPORTED(im, "a product cannot mix floats and integers");
    shapes[i] = shape_of(im, type);
  }
  expect(im,
         shapes[0].width == shapes[1].width && shapes[0].lines == sum.width &&
             shapes[1].lines == sum.lines && shapes[2].lines == sum.lines &&
             shapes[2].width == sum.width && shapes[2].spread == sum.spread,
         "the sizes of its matrices do not fit each other");
}

const Object *gt_sp_multiply_cooperative(Importer *im) {
  Product p = {.sum = checked_matrix(im, result_type(im)),
               .traits = has_word(im, 6) ? im->inst[6] : 0};
  for (unsigned i = 0; i < 3; i++)
    p.operands[i] = object_at(im, 3 + i);
  check_product(im, &p);
  const char *name = intrinsic_for(im, &p);
  return name ? multiply_natively(im, &p, name) : multiply_across_lanes(im, &p);
}
