/* Matrix multiply-add. */
#include "sim/amdgcn/wave.h"

void gt_sim_mfma(Wave *wave, const Op *op) {
  gt_unsupported(&wave->state, "uses %s", op->desc->name);
}

void gt_sim_wmma(Wave *wave, const Op *op) {
  gt_unsupported(&wave->state, "uses %s", op->desc->name);
}
