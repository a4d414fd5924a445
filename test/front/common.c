/* A front end that knows nothing of LLVM uses lib/front/common. Its kernels compute on 128-bit
 * integers in a structure with explicit offsets, and must change memory exactly as the host does.
 * RUN: front-common
 */
#include "front/common/memory.h"
#include "unit.h"

#include <gputd/codegen.h>
#include <gputd/sim.h>

__extension__ typedef unsigned __int128 Uint128;
__extension__ typedef __int128 Int128;

/* The gaps are no members, so the kernel must leave them alone. */
typedef struct Record {
  uint16_t vector[4];
  uint8_t gap[24];
  Uint128 a, b;
  struct {
    uint32_t element, gap;
  } array[2];
} Record;

enum { VECTOR, A, B, ARRAY, NUM_MEMBERS };
enum { WORK_ITEMS = 32 };

static const gputd_op ops[] = {GPUTD_OP_IADD, GPUTD_OP_ISUB, GPUTD_OP_IMUL,
                               GPUTD_OP_UDIV, GPUTD_OP_SREM, GPUTD_OP_SHL,
                               GPUTD_OP_ASHR, GPUTD_OP_SLT,  GPUTD_OP_INE};

static Uint128 host_op(gputd_op op, Uint128 a, Uint128 b) {
  switch (op) {
  case GPUTD_OP_IADD:
    return a + b;
  case GPUTD_OP_ISUB:
    return a - b;
  case GPUTD_OP_IMUL:
    return a * b;
  case GPUTD_OP_UDIV:
    return a / b;
  case GPUTD_OP_SREM:
    return (Uint128)((Int128)a % (Int128)b);
  case GPUTD_OP_SHL:
    return a << b;
  case GPUTD_OP_ASHR:
    return (Uint128)((Int128)a >> b);
  case GPUTD_OP_SLT:
    return (Int128)a < (Int128)b;
  default:
    return a != b;
  }
}

static void host_kernel(gputd_op op, Record *record, unsigned id) {
  record->a = host_op(op, record->a, record->b);
  record->vector[id % 4] = (uint16_t)id;
  record->array[0].element = record->vector[0] | (uint32_t)record->vector[1] << 16;
  record->array[1].element = record->vector[2] | (uint32_t)record->vector[3] << 16;
}

static void build_kernel(Frontend *fe, gputd_op op) {
  gt_fe_begin_kernel(fe, gputd_add_kernel(fe->module, "k"));
  FrontType i16 = gt_fe_scalar_type(TYPE_INTEGER, 16);
  FrontType i32 = gt_fe_scalar_type(TYPE_INTEGER, 32);
  FrontType i128 = gt_fe_scalar_type(TYPE_INTEGER, 128);
  FrontType shorts = gt_fe_vector_type(&i16, 4), ints = gt_fe_vector_type(&i32, 2);
  FrontType array = gt_fe_array_type(&i32, 2, 8);
  FrontType pointer = gt_fe_pointer_type(GPUTD_SPACE_GLOBAL, 64);
  FrontType type = gt_fe_struct_type(&fe->arena, NUM_MEMBERS);
  gt_fe_add_member(&type, &shorts, offsetof(Record, vector));
  gt_fe_add_member(&type, &i128, offsetof(Record, a));
  gt_fe_add_member(&type, &i128, offsetof(Record, b));
  gt_fe_add_member(&type, &array, offsetof(Record, array));
  CHECK_EQUAL(type.size, sizeof(Record));

  uint32_t argument = gputd_add_pointer_argument(fe->kernel, "records", GPUTD_SPACE_GLOBAL, 1);
  FrontValue *records =
      gt_fe_load(fe, gt_fe_launch_ref(fe, GPUTD_BUILTIN_ARGUMENTS, argument), &pointer);
  Scalar id = builtin(fe, GPUTD_BUILTIN_LOCAL_ID_X);
  Scalar offset = binary_imm(fe, GPUTD_OP_IMUL, zext_or_trunc(fe, 64, id), sizeof(Record));
  MemoryRef ref = memory_ref(records, 16, false);
  ref.address = binary(fe, GPUTD_OP_IADD, ref.address, offset);
  FrontValue *record = gt_fe_load(fe, ref, &type);

  const TypeMember *members = type.members;
  Scalar a = record->scalars[members[A].first], b = record->scalars[members[B].first];
  Scalar result = zext_or_trunc(fe, 128, binary(fe, op, a, b));
  record = gt_fe_insert(fe, record, members[A].first, scalar_value(fe, &i128, result));
  FrontValue *vector = gt_fe_extract(fe, record, members[VECTOR].first, &shorts);
  Scalar index = binary_imm(fe, GPUTD_OP_AND, id, 3);
  vector = gt_fe_insert_dynamic(fe, vector, index, zext_or_trunc(fe, 16, id));
  record = gt_fe_insert(fe, record, members[VECTOR].first, vector);
  FrontValue *pairs = gt_fe_bit_cast(fe, &ints, scalars_of(vector));
  gt_fe_store(fe, ref, gt_fe_insert(fe, record, members[ARRAY].first, pairs));
  gputd_build_return(fe->kernel);
}

#define REQUIRE(call) CHECK_THAT((call) == GPUTD_OK, "%s", gputd_diagnostic_message(&diagnostic))

static void run_kernel(const gputd_subtarget *st, gputd_op op, Record *records) {
  static Frontend fe;
  gputd_diagnostic diagnostic;
  REQUIRE(gputd_module_create(st, NULL, &fe.module, &diagnostic));
  fe.arena = (Arena){.trap = &fe.trap};
  if (TRAPPED(&fe.trap))
    REQUIRE(gt_trap_report(&fe.trap, &diagnostic));
  build_kernel(&fe, op);
  gt_arena_free(&fe.arena);

  const void *code;
  size_t size;
  gputd_set_compile_option(fe.module, GPUTD_COMPILE_VERIFY, 1);
  REQUIRE(gputd_compile(fe.module, &diagnostic));
  REQUIRE(gputd_module_write(fe.module, GPUTD_FORMAT_LOADABLE, &code, &size, &diagnostic));
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  uint32_t count = WORK_ITEMS;
  REQUIRE(gputd_sim_load(code, size, &program, &diagnostic));
  REQUIRE(gputd_sim_create_launch(program, NULL, &launch, &diagnostic));
  REQUIRE(gputd_sim_add_buffer(launch, records, count * sizeof *records, &diagnostic));
  REQUIRE(gputd_sim_run(launch, 1, &count, &count, NULL, &diagnostic));
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
  gputd_module_destroy(fe.module);
}

static Record random_record(uint64_t *seed, gputd_op op, unsigned id) {
  uint64_t words[sizeof(Record) / 8];
  for (size_t i = 0; i < COUNT_OF(words); i++)
    words[i] = random_bits(seed);
  Record record;
  memcpy(&record, words, sizeof record);
  /* Half of the operands are close, so that their low halves decide a comparison. */
  record.b = id % 2 ? record.b >> 3 * id : record.a ^ (Uint128)id << 59;
  if (op == GPUTD_OP_SHL || op == GPUTD_OP_ASHR)
    record.b = 4 * id;
  return record;
}

static void check_op(const gputd_subtarget *st, gputd_op op) {
  Record actual[WORK_ITEMS], expected[WORK_ITEMS];
  uint64_t seed = op;
  for (unsigned id = 0; id < WORK_ITEMS; id++) {
    actual[id] = expected[id] = random_record(&seed, op, id);
    host_kernel(op, &expected[id], id);
  }
  run_kernel(st, op, actual);
  for (unsigned id = 0; id < WORK_ITEMS; id++)
    CHECK_THAT(memcmp(&actual[id], &expected[id], sizeof(Record)) == 0,
               "operation %d: record %u is wrong", (int)op, id);
}

int main(void) {
  gputd_subtarget *st;
  CHECK_EQUAL(gputd_subtarget_create("gfx1100", NULL, &st, NULL), GPUTD_OK);
  for (size_t i = 0; i < COUNT_OF(ops); i++)
    check_op(st, ops[i]);
  gputd_subtarget_destroy(st);
  return 0;
}
