/* Times gputd from a parsed module to object bytes, on one thread and on two.
 *
 *   bench-threads PROCESSOR FEATURES ROUNDS FILE.bc
 *
 * Prints the seconds on the clock for one thread and for two, a line for each round. The first
 * round is not reported. Fails if the bytes differ. */
#include "../common/parallel.h"
#include "compiling.h"

#include <string.h>

typedef struct Result {
  gputd_module *module;
  const void *bytes;
  size_t size;
  double seconds;
} Result;

static Result compile(const gputd_subtarget *st, LLVMModuleRef source, unsigned threads) {
  Result result;
  gputd_diagnostic diagnostic;
  double start = seconds_on(CLOCK_MONOTONIC);
  KernelQueue queue;
  open_queue(&queue, threads);
  if (gputd_module_create(st, NULL, &result.module, &diagnostic) ||
      gputd_llvm_import_each(source, result.module, queue_kernel, &queue, &diagnostic))
    fail("importing", gputd_diagnostic_message(&diagnostic));
  close_queue(&queue);
  if (gputd_compile(result.module, &diagnostic) ||
      gputd_module_write(result.module, GPUTD_FORMAT_OBJECT, &result.bytes, &result.size,
                         &diagnostic))
    fail("compiling", gputd_diagnostic_message(&diagnostic));
  result.seconds = seconds_on(CLOCK_MONOTONIC) - start;
  return result;
}

int main(int argc, char **argv) {
  if (argc != 5)
    fail("usage", "bench-threads PROCESSOR FEATURES ROUNDS FILE.bc");
  gputd_subtarget *st = create_subtarget(argv[1], argv[2]);
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef source = parse(context, argv[4]);
  for (long round = 0, rounds = strtol(argv[3], NULL, 10); round <= rounds; round++) {
    Result one = compile(st, source, 1), two = compile(st, source, 2);
    if (one.size != two.size || memcmp(one.bytes, two.bytes, one.size) != 0)
      fail(argv[4], "two threads give other bytes than one");
    if (round)
      printf("%.9f %.9f\n", one.seconds, two.seconds);
    gputd_module_destroy(one.module);
    gputd_module_destroy(two.module);
  }
  LLVMContextDispose(context);
  gputd_subtarget_destroy(st);
  return 0;
}
