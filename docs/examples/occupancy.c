/* Asks about one GPU through the C API. It links only gputd::target. */
#include <gputd/occupancy.h>
#include <gputd/query.h>
#include <stdio.h>

int main(int argc, char **argv) {
  gputd_subtarget *st;
  gputd_diagnostic diagnostic;
  if (gputd_subtarget_create(argc > 1 ? argv[1] : "gfx1100", NULL, &st, &diagnostic) != GPUTD_OK) {
    fprintf(stderr, "%s\n", gputd_diagnostic_message(&diagnostic));
    return 1;
  }

  printf("%s has %u VGPRs a SIMD", gputd_subtarget_processor(st), gputd_get_total_num_vgprs(st));
  gputd_answer peak;
  if (gputd_query(st, "peak-fp32-gflops", &peak, NULL) == GPUTD_OK)
    printf(" and peaks at %s GFLOPS", gputd_answer_text(&peak));

  gputd_launch launch = gputd_launch_make(256, 97);
  gputd_launch_set(&launch, GPUTD_LDS, 4096);
  char advice[200];
  gputd_explain_occupancy(st, &launch, GPUTD_EXPLAIN_NEXT_STEP, advice, sizeof advice);
  printf("\n97 VGPRs give %g waves: %s\n", gputd_waves_per_simd(st, &launch), advice);

  gputd_subtarget_destroy(st);
  return 0;
}
