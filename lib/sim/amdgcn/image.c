/* Images. */
#include "sim/amdgcn/wave.h"

void gt_sim_image_load(Wave *wave, const Op *op) {
  gt_unsupported(&wave->state, "uses %s", op->desc->name);
}

void gt_sim_image_store(Wave *wave, const Op *op) {
  gt_unsupported(&wave->state, "uses %s", op->desc->name);
}

void gt_sim_image_size(Wave *wave, const Op *op) {
  gt_unsupported(&wave->state, "uses %s", op->desc->name);
}

void gt_sim_image_sample(Wave *wave, const Op *op) {
  gt_unsupported(&wave->state, "uses %s", op->desc->name);
}
