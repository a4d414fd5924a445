/* Atomic operations and barriers. An order stronger than relaxed is fences around the operation. */
#include "front/spirv/memory/memory.h"

enum {
  BOTH_WAYS = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
  ACQUIRES = SpvMemorySemanticsAcquireMask | BOTH_WAYS,
  RELEASES = SpvMemorySemanticsReleaseMask | BOTH_WAYS,
  GLOBAL_MEMORY = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask |
                  SpvMemorySemanticsCrossWorkgroupMemoryMask
};

/* Orders */

typedef struct Order {
  gputd_scope scope;
  uint64_t semantics;
} Order;

static Order order_at(Importer *im, uint32_t index) {
  uint64_t scope = gt_sp_number_at(im, index);
  Order order = {GPUTD_SCOPE_DEVICE, gt_sp_number_at(im, index + 1)};
  if (scope == SpvScopeSubgroup || scope == SpvScopeInvocation)
    order.scope = GPUTD_SCOPE_WAVE;
  else if (scope == SpvScopeWorkgroup)
    order.scope = GPUTD_SCOPE_WORKGROUP;
  return order;
}

/* Builds the sides of the order that `sides` names. */
static void add_fence(Importer *im, Order order, gputd_fence sides) {
  gputd_fence fence = (order.semantics & ACQUIRES ? GPUTD_FENCE_ACQUIRE : 0) |
                      (order.semantics & RELEASES ? GPUTD_FENCE_RELEASE : 0);
  fence &= sides;
  if (!fence || !(order.semantics & (GLOBAL_MEMORY | SpvMemorySemanticsWorkgroupMemoryMask)))
    return;
  if ((order.semantics & GLOBAL_MEMORY) || order.scope == GPUTD_SCOPE_WAVE)
    gputd_build_fence(im->fe.kernel, fence, order.scope);
  else
    gputd_build_local_fence(im->fe.kernel, fence);
}

const Object *gt_sp_barrier(Importer *im) {
  if (opcode_of(im->inst) == SpvOpMemoryBarrier) {
    add_fence(im, order_at(im, 1), GPUTD_FENCE_ACQUIRE_RELEASE);
    return NULL;
  }
  Order order = order_at(im, 2);
  /* Old versions of glslang leave out what barrier() means for shared variables. */
  if (!order.semantics)
    order = (Order){GPUTD_SCOPE_WORKGROUP, BOTH_WAYS | SpvMemorySemanticsWorkgroupMemoryMask};
  add_fence(im, order, GPUTD_FENCE_RELEASE);
  if (gt_sp_number_at(im, 1) == SpvScopeWorkgroup)
    gputd_build_barrier(im->fe.kernel);
  else
    gputd_build_fence(im->fe.kernel, GPUTD_FENCE_RELEASE, GPUTD_SCOPE_WAVE);
  add_fence(im, order, GPUTD_FENCE_ACQUIRE);
  return NULL;
}

/* Operations */

typedef struct AtomicRow {
  uint16_t opcode;
  gputd_atomic atomic;
  const char *on_images;
  gputd_atomic native; /* Of a float operation, and what it computes. */
  gputd_op op;
} AtomicRow;

/* clang-format off */
#define ROW(name, atomic, on_images) {SpvOpAtomic##name, GPUTD_ATOMIC_##atomic, on_images, 0, 0}
#define FLOAT_ROW(name, verb, on_images) \
  {SpvOpAtomic##name, GPUTD_ATOMIC_##verb, on_images, GPUTD_ATOMIC_NATIVE_##verb, GPUTD_OP_##verb}
static const AtomicRow rows[] = {
    ROW(Load, LOAD, "or"),        ROW(Store, STORE, "swap"),
    ROW(Exchange, EXCHANGE, "swap"),
    ROW(CompareExchange, COMPARE_EXCHANGE, "cmpswap"),
    ROW(CompareExchangeWeak, COMPARE_EXCHANGE, "cmpswap"),
    ROW(IIncrement, ADD, "add"),  ROW(IDecrement, SUB, "sub"),
    ROW(IAdd, ADD, "add"),        ROW(ISub, SUB, "sub"),
    ROW(SMin, SMIN, "smin"),      ROW(UMin, UMIN, "umin"),
    ROW(SMax, SMAX, "smax"),      ROW(UMax, UMAX, "umax"),
    ROW(And, AND, "and"),         ROW(Or, OR, "or"),          ROW(Xor, XOR, "xor"),
    FLOAT_ROW(FAddEXT, FADD, NULL), FLOAT_ROW(FMinEXT, FMIN, NULL), FLOAT_ROW(FMaxEXT, FMAX, NULL)};
/* clang-format on */

/* One instruction, with its place ready. */
typedef struct Atomic {
  const Pointer *pointer;
  Scalar address; /* 0 for a texel. */
  gputd_space space;
  gputd_scope scope;
  unsigned bits;
} Atomic;

static Scalar build(Importer *im, const Atomic *a, gputd_atomic atomic, const char *on_images,
                    Scalar value, Scalar expected) {
  if (!a->address)
    return gt_sp_image_atomic(im, a->pointer, on_images, value ? value : imm(&im->fe, a->bits, 0),
                              expected);
  if (!gputd_has_atomic(im->fe.kernel, atomic, a->space, a->bits))
    UNSUPPORTED(im, "%s has no such atomic operation on %u bits", gputd_subtarget_name(im->st),
                a->bits);
  gputd_value old =
      gputd_build_atomic(im->fe.kernel, atomic, a->space, a->scope, a->bits,
                         (gputd_value)a->address, (gputd_value)value, (gputd_value)expected);
  gt_fe_check_module(&im->fe);
  return old;
}

static Scalar build_exchange_loop(Importer *im, const Atomic *a, gputd_op op, Scalar value) {
  Frontend *fe = &im->fe;
  Scalar first = build(im, a, GPUTD_ATOMIC_LOAD, "or", 0, 0);
  DoLoop loop = gt_fe_begin_loop(fe);
  Scalar expected = gt_fe_loop_variable(fe, &loop, first);
  Scalar wanted = binary(fe, op, expected, value);
  Scalar found = build(im, a, GPUTD_ATOMIC_COMPARE_EXCHANGE, "cmpswap", wanted, expected);
  gt_fe_end_loop(fe, &loop, binary(fe, GPUTD_OP_INE, found, expected));
  gt_fe_add_incoming(fe, expected, loop.latch, found);
  return found;
}

static Scalar build_on_floats(Importer *im, const Atomic *a, const AtomicRow *row, Scalar value) {
  const gputd_kernel *kernel = im->fe.kernel;
  bool may_flush = a->bits != 32 || !im->keeps_f32_denormals;
  if (a->address && may_flush && gputd_has_atomic(kernel, row->native, a->space, a->bits))
    return build(im, a, row->native, NULL, value, 0);
  if (a->address && gputd_has_atomic(kernel, row->atomic, a->space, a->bits))
    return build(im, a, row->atomic, NULL, value, 0);
  return build_exchange_loop(im, a, row->op, value);
}

static Scalar build_row(Importer *im, const Atomic *a, const AtomicRow *row, uint32_t first_value) {
  if (row->atomic == GPUTD_ATOMIC_LOAD)
    return build(im, a, row->atomic, row->on_images, 0, 0);
  if (row->opcode == SpvOpAtomicIIncrement || row->opcode == SpvOpAtomicIDecrement)
    return build(im, a, row->atomic, row->on_images, imm(&im->fe, a->bits, 1), 0);
  if (row->atomic == GPUTD_ATOMIC_COMPARE_EXCHANGE) {
    Scalar wanted = scalar_at(im, first_value + 1);
    return build(im, a, row->atomic, row->on_images, wanted, scalar_at(im, first_value + 2));
  }
  Scalar value = scalar_at(im, first_value);
  return row->op ? build_on_floats(im, a, row, value)
                 : build(im, a, row->atomic, row->on_images, value, 0);
}

static Guard find_place(Importer *im, Atomic *a) {
  const Pointer *pointer = a->pointer;
  a->space = pointer->memory == IN_LOCAL ? GPUTD_SPACE_LOCAL : GPUTD_SPACE_GLOBAL;
  if (pointer->memory == IN_BUFFER)
    return gt_sp_guard_buffer(im, pointer, a->bits / 8, &a->address);
  expect(im,
         pointer->memory == IN_LOCAL || pointer->memory == IN_PHYSICAL ||
             pointer->memory == IN_TEXEL,
         "its pointer is not into memory that is shared");
  a->address = pointer->memory == IN_TEXEL ? 0 : gt_sp_address_of(im, pointer);
  return (Guard){0};
}

const Object *gt_sp_atomic(Importer *im) {
  const AtomicRow *row = rows;
  while (row->opcode != opcode_of(im->inst))
    row++;
  bool stores = row->atomic == GPUTD_ATOMIC_STORE;
  uint32_t first = stores ? 1 : 3;
  Pointer pointer = gt_sp_pointer_at(im, first);
  Order order = order_at(im, first + 1);
  Atomic a = {.pointer = &pointer, .scope = order.scope, .bits = pointer.type->bits};
  expect(im, pointer.type->kind == KIND_SCALAR && a.bits >= 32,
         "it is not on a number of 32 or 64 bits");
  if (pointer.binding && row->atomic != GPUTD_ATOMIC_LOAD)
    pointer.binding->is_written = true;
  /* It always orders its own kind of memory. */
  order.semantics |=
      pointer.memory == IN_LOCAL ? SpvMemorySemanticsWorkgroupMemoryMask : GLOBAL_MEMORY;
  add_fence(im, order, GPUTD_FENCE_RELEASE);
  Guard guard = find_place(im, &a);
  Scalar old = build_row(im, &a, row, first + 3);
  gt_sp_end_guard(im, guard, (ScalarSpan){&old, !stores, a.bits});
  add_fence(im, order, GPUTD_FENCE_ACQUIRE);
  return stores ? NULL : scalar_result(im, old);
}
