#include "front/common/frontend.h"

enum { MAX_WORK = 1 << 21 };

void gt_fe_begin_kernel(Frontend *fe, gputd_kernel *kernel) {
  gt_arena_reset(&fe->arena);
  memset(&fe->wides, 0, sizeof fe->wides);
  fe->work = 0;
  fe->kernel = kernel;
}

void gt_fe_check_module(Frontend *fe) {
  gputd_diagnostic problem;
  gputd_status status = gputd_module_status(fe->module, &problem);
  if (status != GPUTD_OK)
    gt_fail(&fe->trap, status, "%s", gputd_diagnostic_message(&problem));
}

void gt_fe_add_work(Frontend *fe, uint64_t operations) {
  fe->work += operations;
  if (fe->work > MAX_WORK)
    gt_fail(&fe->trap, GPUTD_ERROR_LIMIT,
            "inlining calls and splitting values gives its kernel more than %d operations",
            MAX_WORK);
}
