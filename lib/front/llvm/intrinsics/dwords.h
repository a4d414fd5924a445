/* Calls of the builder's intrinsics, whose operands and results are all dwords. */
#ifndef GPUTD_FRONT_LLVM_INTRINSICS_DWORDS_H
#define GPUTD_FRONT_LLVM_INTRINSICS_DWORDS_H

#include "front/llvm/intrinsics/intrinsics.h"

#include <gputd/query.h>

enum { MAX_DWORDS = 64 };

typedef struct Dwords {
  gputd_value values[MAX_DWORDS];
  unsigned count;
} Dwords;

static inline unsigned wave_size(const Frontend *fe) {
  return gputd_get_wavefront_size(gputd_module_subtarget(fe->module));
}

static inline bool has_feature(const Frontend *fe, const char *name) {
  bool has = false;
  gputd_matches(gputd_module_subtarget(fe->module), name, &has, NULL);
  return has;
}

static inline bool has_named(const Frontend *fe, const char *name) {
  return gputd_has_intrinsic(fe->kernel, gputd_find_intrinsic(name));
}

/* dwords.c */

_Noreturn void gt_ll_refuse_on_chip(Importer *im, const IntrinsicCall *call);
ScalarSpan gt_ll_dwords_of(Importer *im, const IntrinsicCall *call, const FrontValue *value);
void gt_ll_add_dwords(Importer *im, const IntrinsicCall *call, Dwords *dwords, ScalarSpan span);
/* Adds the call's operands from `first` up to `end`. */
void gt_ll_add_operands(Importer *im, const IntrinsicCall *call, Dwords *dwords, unsigned first,
                        unsigned end);
ScalarSpan gt_ll_build(Importer *im, const IntrinsicCall *call, gputd_intrinsic intrinsic,
                       const Dwords *operands, uint64_t num_results);
/* With the builder's intrinsic that has this number. */
const FrontValue *gt_ll_import_as(Importer *im, const IntrinsicCall *call,
                                  gputd_intrinsic intrinsic);

static inline ScalarSpan operand_dwords(Importer *im, const IntrinsicCall *call, unsigned index) {
  return gt_ll_dwords_of(im, call, operand(im, call->inst, index));
}

static inline const FrontValue *result_from(Importer *im, const IntrinsicCall *call,
                                            ScalarSpan dwords) {
  return gt_fe_bit_cast(&im->fe, type_of(im, call->inst), dwords);
}

/* An intrinsic with one result. `b` may be 0. */
static inline Scalar build_named(Importer *im, const IntrinsicCall *call, const char *name,
                                 Scalar a, Scalar b) {
  Dwords operands = {{(gputd_value)a, (gputd_value)b}, b ? 2 : 1};
  return gt_ll_build(im, call, gputd_find_intrinsic(name), &operands, 1).scalars[0];
}

/* resources.c. The variant of each is the builder's intrinsic, whose name is the row's. */

const FrontValue *gt_ll_import_image(Importer *im, const IntrinsicCall *call);
const FrontValue *gt_ll_import_texel(Importer *im, const IntrinsicCall *call);
const FrontValue *gt_ll_import_transfer(Importer *im, const IntrinsicCall *call);
const FrontValue *gt_ll_make_descriptor(Importer *im, const IntrinsicCall *call);
const FrontValue *gt_ll_load_to_lds(Importer *im, const IntrinsicCall *call);

/* modes.c */

/* `count` bits of a hardware register, from its lowest up. */
Scalar gt_ll_read_hardware_register(Importer *im, const IntrinsicCall *call, unsigned id,
                                    unsigned count);

#endif
