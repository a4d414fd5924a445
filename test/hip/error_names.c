/* The real library names errors without a GPU. Two are newer than Debian 12's.
 *
 * RUN: %host -o %t && env ASAN_OPTIONS=detect_leaks=0 %t > %t.real
 * RUN: gputd exec -- %t | diff %t.real -
 * RUN: grep '^720 hipErrorCooperativeLaunchTooLarge' %t.real
 */
#include <hip/hip_runtime_api.h>
#include <stdio.h>

int main(void) {
  for (hipError_t error = hipSuccess; error <= hipErrorRuntimeOther; error++)
    printf("%d %s, %s\n", error, hipGetErrorName(error), hipGetErrorString(error));
  return 0;
}
