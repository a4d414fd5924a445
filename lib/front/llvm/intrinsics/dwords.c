/* An amdgcn intrinsic that has no row in the importer is looked up among the builder's by its name,
 * and its operands are cut into dwords. */
#include "front/llvm/intrinsics/dwords.h"

#include <gputd/codegen.h>
#include <stdio.h>

void gt_ll_refuse_on_chip(Importer *im, const IntrinsicCall *call) {
  if (gputd_module_has_format(im->fe.module, GPUTD_FORMAT_PTX))
    gt_ll_refuse_call(im, call, "is not supported in PTX output");
  REFUSE(&im->fe, "the intrinsic '%s' does not exist on %s in wave%u",
         name_of(LLVMGetCalledValue(call->inst)),
         gputd_subtarget_processor(gputd_module_subtarget(im->fe.module)), wave_size(&im->fe));
}

ScalarSpan gt_ll_dwords_of(Importer *im, const IntrinsicCall *call, const FrontValue *value) {
  if (is_aggregate(value->type))
    refuse_call_type(im, call);
  ScalarSpan dwords =
      new_scalars(&im->fe, divide_up(value->type->count * value->type->bits, 32), 32);
  gt_fe_repack(&im->fe, scalars_of(value), dwords);
  return dwords;
}

void gt_ll_add_dwords(Importer *im, const IntrinsicCall *call, Dwords *dwords, ScalarSpan span) {
  if (dwords->count + span.count > MAX_DWORDS)
    refuse_call_type(im, call);
  for (uint64_t i = 0; i < span.count; i++)
    dwords->values[dwords->count++] = (gputd_value)span.scalars[i];
}

void gt_ll_add_operands(Importer *im, const IntrinsicCall *call, Dwords *dwords, unsigned first,
                        unsigned end) {
  for (unsigned i = first; i < end; i++)
    gt_ll_add_dwords(im, call, dwords, operand_dwords(im, call, i));
}

ScalarSpan gt_ll_build(Importer *im, const IntrinsicCall *call, gputd_intrinsic intrinsic,
                       const Dwords *operands, uint64_t num_results) {
  if (!gputd_has_intrinsic(im->fe.kernel, intrinsic))
    gt_ll_refuse_on_chip(im, call);
  if (num_results > MAX_DWORDS / 2)
    refuse_call_type(im, call);
  gputd_value values[MAX_DWORDS];
  gputd_set_alias_class(im->fe.kernel, 0);
  gputd_build_intrinsic(im->fe.kernel, intrinsic, operands->count, operands->values,
                        (unsigned)num_results, values);
  gt_fe_check_module(&im->fe);
  ScalarSpan results = new_scalars(&im->fe, num_results, 32);
  for (uint64_t i = 0; i < num_results; i++)
    results.scalars[i] = values[i];
  return results;
}

/* Each member of a structure starts a dword of its own. */
static const FrontValue *import_structure(Importer *im, const IntrinsicCall *call,
                                          gputd_intrinsic intrinsic, const Dwords *operands) {
  FrontValue *result = new_value(&im->fe, type_of(im, call->inst));
  uint64_t count = 0;
  for (uint64_t i = 0; i < result->type->count; i++)
    count += divide_up(gt_fe_scalar_bits(result->type, i), 32);
  ScalarSpan left = gt_ll_build(im, call, intrinsic, operands, count);
  for (uint64_t i = 0; i < result->type->count; i++) {
    unsigned bits = gt_fe_scalar_bits(result->type, i);
    left.count = divide_up(bits, 32);
    gt_fe_repack(&im->fe, left, (ScalarSpan){&result->scalars[i], 1, bits});
    left.scalars += left.count;
  }
  return result;
}

const FrontValue *gt_ll_import_as(Importer *im, const IntrinsicCall *call,
                                  gputd_intrinsic intrinsic) {
  const FrontType *type = type_of(im, call->inst);
  Dwords operands = {.count = 0};
  gt_ll_add_operands(im, call, &operands, 0, LLVMGetNumArgOperands(call->inst));
  if (is_aggregate(type))
    return import_structure(im, call, intrinsic, &operands);
  uint64_t num_results = divide_up(type->count * type->bits, 32);
  return result_from(im, call, gt_ll_build(im, call, intrinsic, &operands, num_results));
}

static const FrontValue *import_directly(Importer *im, const IntrinsicCall *call) {
  return gt_ll_import_as(im, call, call->intrinsic->variant);
}

/* The row for 32 bits would take a narrower type, once it is padded, and get it wrong. */
static const FrontValue *import_overloaded(Importer *im, const IntrinsicCall *call) {
  const FrontType *type = type_of(im, call->inst);
  if (type->count == 1 && (type->bits == 8 || type->bits == 16))
    refuse_call_type(im, call);
  return import_directly(im, call);
}

static bool ends_with(const char *text, const char *end) {
  size_t length = strlen(text);
  return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

/* The builder's intrinsic for the first of the types that end `whole_name`, or 0. */
static gputd_intrinsic find_typed(const char *name, const char *whole_name) {
  char typed[80];
  size_t length = strlen(name);
  if (strlen(whole_name) > length)
    length += 1 + strcspn(whole_name + length + 1, ".");
  snprintf(typed, sizeof typed, "%.*s", (int)length, whole_name);
  return gputd_find_intrinsic(typed);
}

static void choose_importer(Intrinsic *row, const char *whole_name) {
  const char *name = row->name;
  gputd_intrinsic typed = find_typed(name, whole_name);
  if (strncmp(name, "image.", strlen("image.")) == 0) {
    row->import = gt_ll_import_image;
  } else if (strstr(name, ".format") || strstr(name, ".tbuffer.")) {
    row->import = gt_ll_import_texel;
  } else if (strcmp(name, "s.buffer.load") != 0 &&
             (ends_with(name, ".buffer.load") || ends_with(name, ".buffer.store"))) {
    row->import = gt_ll_import_transfer;
  } else {
    row->import = typed ? import_directly : import_overloaded;
    row->variant = typed ? typed : row->variant;
  }
}

const Intrinsic *gt_ll_find_machine_intrinsic(Importer *im, LLVMValueRef function,
                                              const char *name) {
  if (strncmp(name, "amdgcn.", strlen("amdgcn.")) != 0)
    return NULL;
  Intrinsic *row = NEW(&im->module_arena, Intrinsic);
  row->name = name + strlen("amdgcn.");
  row->variant = gputd_find_intrinsic(row->name);
  choose_importer(row, strstr(name_of(function), row->name));
  return row->variant ? row : NULL;
}
