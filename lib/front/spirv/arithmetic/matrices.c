/* Linear algebra. A matrix's scalars are its columns, one after another. */
#include "front/spirv/arithmetic/arithmetic.h"

enum { LARGEST_SIDE = 4 };

typedef struct Matrix {
  const Scalar *scalars;
  unsigned rows, columns, bits;
} Matrix;

/* A vector is a column. */
static Matrix matrix_at(Importer *im, uint32_t index) {
  const Object *object = object_at(im, index);
  const Type *type = object->type;
  expect(im, type->kind == KIND_VECTOR || type->kind == KIND_MATRIX,
         "an operand is no vector or matrix");
  unsigned columns = type->kind == KIND_MATRIX ? type->length : 1;
  return (Matrix){object->scalars, type->count / columns, columns, type->bits};
}

static Scalar element(Matrix a, unsigned row, unsigned column) {
  return a.scalars[column * a.rows + row];
}

static Matrix transposed(Frontend *fe, Matrix a) {
  Scalar *scalars = NEW_UNINITIALIZED(&fe->arena, Scalar, (size_t)a.rows * a.columns),
         *next = scalars;
  for (unsigned row = 0; row < a.rows; row++)
    for (unsigned column = 0; column < a.columns; column++)
      *next++ = element(a, row, column);
  return (Matrix){scalars, a.columns, a.rows, a.bits};
}

static const Object *matrix_result(Importer *im, Matrix a) {
  return result_of_components(
      im, (ScalarSpan){(Scalar *)a.scalars, (uint64_t)a.rows * a.columns, a.bits});
}

Scalar gt_sp_dot(const Math *m, ScalarSpan a, ScalarSpan b) {
  assert(a.count == b.count);
  Scalar sum = multiply(m, a.scalars[0], b.scalars[0]);
  for (uint64_t i = 1; i < a.count; i++)
    sum = multiply_add(m, a.scalars[i], b.scalars[i], sum);
  return sum;
}

static ScalarSpan column_of(Matrix a, unsigned column) {
  return (ScalarSpan){(Scalar *)a.scalars + (size_t)column * a.rows, a.rows, a.bits};
}

static Matrix product(Importer *im, Matrix a, Matrix b) {
  expect(im, a.columns == b.rows, "its operands' sizes do not match");
  Math m = gt_sp_math(im, a.bits);
  Matrix rows = transposed(m.fe, a);
  Scalar *scalars = NEW_UNINITIALIZED(&m.fe->arena, Scalar, (size_t)a.rows * b.columns),
         *next = scalars;
  for (unsigned column = 0; column < b.columns; column++)
    for (unsigned row = 0; row < a.rows; row++)
      *next++ = gt_sp_dot(&m, column_of(rows, row), column_of(b, column));
  gt_fe_add_work(m.fe, (uint64_t)a.rows * b.columns);
  return (Matrix){scalars, a.rows, b.columns, a.bits};
}

const Object *gt_sp_linear_algebra(Importer *im) {
  uint32_t opcode = opcode_of(im->inst);
  Matrix a = matrix_at(im, 3);
  if (opcode == SpvOpTranspose)
    return matrix_result(im, transposed(&im->fe, a));
  Matrix b = matrix_at(im, 4);
  if (opcode == SpvOpDot || opcode == SpvOpVectorTimesMatrix)
    a = transposed(&im->fe, a);
  if (opcode == SpvOpOuterProduct)
    b = transposed(&im->fe, b);
  return matrix_result(im, product(im, a, b));
}

/* Of the rows and the columns that two masks name. The builder finds the terms that minors share.
 */
static Scalar minor_of(const Math *m, Matrix a, unsigned rows, unsigned columns) {
  unsigned column = count_trailing_zeros(columns), others = columns & (columns - 1);
  if (!others)
    return element(a, count_trailing_zeros(rows), column);
  Scalar sum = 0;
  for (unsigned left = rows, place = 0; left; left &= left - 1, place++) {
    unsigned row = count_trailing_zeros(left);
    Scalar factor = place % 2 ? negated(m, element(a, row, column)) : element(a, row, column);
    Scalar smaller = minor_of(m, a, rows & ~(1U << row), others);
    sum = sum ? multiply_add(m, factor, smaller, sum) : multiply(m, factor, smaller);
  }
  return sum;
}

const Object *gt_sp_determinant(Importer *im, bool inverts) {
  Matrix a = matrix_at(im, 5);
  expect(im, a.rows == a.columns, "its matrix is not square");
  Math m = gt_sp_math(im, a.bits);
  unsigned all = (unsigned)low_mask(a.rows);
  Scalar determinant = minor_of(&m, a, all, all), inverse[LARGEST_SIDE * LARGEST_SIDE];
  if (!inverts)
    return scalar_result(im, determinant);
  Scalar factor = quotient(&m, real_like(&m, determinant, 1), determinant);
  for (unsigned i = 0; i < a.rows * a.rows; i++) {
    unsigned row = i % a.rows, column = i / a.rows;
    Scalar minor = minor_of(&m, a, all & ~(1U << column), all & ~(1U << row));
    inverse[i] = multiply(&m, minor, (row + column) % 2 ? negated(&m, factor) : factor);
  }
  gt_fe_add_work(m.fe, (uint64_t)a.rows * a.rows * a.rows);
  return matrix_result(im, (Matrix){inverse, a.rows, a.rows, a.bits});
}
