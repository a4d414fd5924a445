/* Inline assembly. The builder reads its text and its constraints as LLVM has them. */
#include "front/llvm/importer.h"

typedef struct AssemblyCall {
  LIST(unsigned) bits;
  LIST(gputd_value) inputs;
  unsigned num_results;
} AssemblyCall;

/* ROCm's device library passes values through assembly that has no instruction, only to keep LLVM
 * from moving a cross-lane operation. The builder never moves those. */
static bool is_optimization_barrier(LLVMValueRef call, const gputd_assembly *assembly) {
  bool is_blank = !*assembly->text || (*assembly->text == ';' && !strchr(assembly->text, '\n'));
  return is_blank && strcmp(assembly->constraints, "=v,0") == 0 &&
         LLVMTypeOf(call) == LLVMTypeOf(LLVMGetOperand(call, 0));
}

/* Returns how many dwords the operand has. */
static unsigned add_operand(Importer *im, AssemblyCall *a, const FrontType *type) {
  enum { MOST_BITS = 1024 };
  if (is_aggregate(type) || type->count * type->bits > MOST_BITS)
    REFUSE(&im->fe, "an operand of inline assembly is an aggregate, or has over %d bits",
           MOST_BITS);
  LIST_PUSH(&im->fe.arena, a->bits, (unsigned)(type->count * type->bits));
  return (unsigned)divide_up(LIST_LAST(a->bits), 32);
}

static void add_input(Importer *im, AssemblyCall *a, const FrontValue *value) {
  Frontend *fe = &im->fe;
  ScalarSpan dwords = new_scalars(fe, add_operand(im, a, value->type), 32);
  gt_fe_repack(fe, scalars_of(value), dwords);
  for (uint64_t i = 0; i < dwords.count; i++)
    LIST_PUSH(&fe->arena, a->inputs, (gputd_value)dwords.scalars[i]);
}

/* Several results make a structure. */
static uint64_t count_results(const FrontType *type) {
  return !type->count ? 0 : is_aggregate(type) ? type->length : 1;
}

static const FrontType *result_type(const FrontType *type, uint64_t index) {
  return is_aggregate(type) ? member_of(type, index).type : type;
}

static const FrontValue *take_results(Frontend *fe, const FrontType *type,
                                      const gputd_value *next) {
  FrontValue *all = new_value(fe, type);
  Scalar *scalars = all->scalars;
  for (uint64_t i = 0; i < count_results(type); i++) {
    const FrontType *one = result_type(type, i);
    ScalarSpan dwords = new_scalars(fe, divide_up(one->count * one->bits, 32), 32);
    for (uint64_t k = 0; k < dwords.count; k++)
      dwords.scalars[k] = *next++;
    gt_fe_repack(fe, dwords, (ScalarSpan){scalars, one->count, one->bits});
    scalars += one->count;
  }
  return all;
}

static const char *copy_of(Frontend *fe, const char *text, size_t length) {
  if (length && memchr(text, 0, length))
    REFUSE(fe, "its inline assembly has a NUL character");
  return gt_arena_string(&fe->arena, length ? text : "", length);
}

const FrontValue *gt_ll_import_assembly(Importer *im, LLVMValueRef call, LLVMValueRef callee) {
  Frontend *fe = &im->fe;
  size_t text_length, constraints_length;
  const char *text = LLVMGetInlineAsmAsmString(callee, &text_length);
  const char *constraints = LLVMGetInlineAsmConstraintString(callee, &constraints_length);
  gputd_assembly assembly = {.text = copy_of(fe, text, text_length),
                             .constraints = copy_of(fe, constraints, constraints_length),
                             .is_volatile = LLVMGetInlineAsmHasSideEffects(callee)};
  if (is_optimization_barrier(call, &assembly))
    return raw_operand(im, call, 0);
  if (im->dialect == DIALECT_NVPTX)
    REFUSE(fe, "inline assembly in PTX is not supported");
  AssemblyCall a = {0};
  const FrontType *type = type_of(im, call);
  for (uint64_t i = 0; i < count_results(type); i++)
    a.num_results += add_operand(im, &a, result_type(type, i));
  for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++)
    add_input(im, &a, operand(im, call, i));
  assembly.count = a.bits.count;
  assembly.bits = a.bits.items;
  gputd_value *results = NEW_UNINITIALIZED(&fe->arena, gputd_value, a.num_results);
  gputd_build_assembly(fe->kernel, &assembly, a.inputs.count, a.inputs.items, a.num_results,
                       results);
  gt_fe_check_module(fe);
  return take_results(fe, type, results);
}
