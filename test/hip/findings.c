/* A planted bug of each kind. Each is told once, the program goes on, and the status is 1.
 *
 * RUN: %device --offload-arch=gfx906 %S/Inputs/bugs.hip -o %t.co && %host -o %t
 * RUN: %status 1 gputd exec --target gfx906 -- %t %t.co 2>&1 | FileCheck %s
 */
#include "Inputs/host.h"

static hipModule_t module;

/* Twice, with two workgroups if it is to race. */
static void run(const char *name, int *data) {
  for (int round = 0; round < 2; round++)
    OK(hipModuleLaunchKernel(kernel_named(module, name), 1 + !strcmp(name, "race"), 1, 1, COUNT, 1,
                             1, 0, NULL, (void *[]){&data, &(int){5}}, NULL));
}

static void in_kernels(void) {
  int *data = device_ints(0), *freed = device_ints(0), *fresh;
  OK(hipFree(freed));
  OK(hipMalloc((void **)&fresh, BYTES));

  /* CHECK:      gputd: out of bounds in overrun
   * CHECK-NEXT:   at {{.*}}bugs.hip:101
   * CHECK-NEXT:   lane 63 {{.*}} writes {{.*}} allocation 1 (hipMalloc)
   */
  run("overrun", data);
  CHECK_EQUAL(last_of(data), 5);

  /* CHECK-NEXT: gputd: use after free in store
   * CHECK-NEXT:   at {{.*}}bugs.hip:201
   * CHECK-NEXT:   allocation 2 (hipMalloc)
   */
  run("store", freed);

  /* CHECK-NEXT: gputd: uninitialised value in gather
   * CHECK-NEXT:   at {{.*}}bugs.hip:301
   * CHECK-NEXT:   allocation 3 (hipMalloc)
   */
  run("gather", fresh);

  /* The value goes through scratch and LDS.
   * CHECK-NEXT: gputd: uninitialised value in tile
   * CHECK-NEXT:   at {{.*}}bugs.hip:352
   * CHECK-NEXT:   allocation 4 (hipMalloc){{.*}} the use is at {{.*}}bugs.hip:355
   */
  OK(hipMalloc((void **)&fresh, BYTES));
  run("tile", fresh);

  /* CHECK-NEXT: gputd: race in race
   * CHECK-NEXT:   at {{.*}}bugs.hip:401
   * CHECK-NEXT:   allocation 1 (hipMalloc)
   */
  run("race", data);

  /* CHECK-NEXT: gputd: divergent barrier in diverge
   * CHECK-NEXT:   at {{.*}}bugs.hip:50{{[23]}}
   * CHECK-NEXT:   barrier
   */
  run("diverge", data);

  /* CHECK-NEXT: gputd: missing wait in hurry
   * CHECK-NEXT:   at {{.*}}bugs.hip:601
   * CHECK-NEXT:   's_waitcnt vmcnt(0)' is missing
   */
  run("hurry", data);

  /* CHECK-NEXT: gputd: hazard in crowd
   * CHECK-NEXT:   at {{.*}}bugs.hip:701
   * CHECK-NEXT:   v_readlane_b32
   */
  run("crowd", data);

  /* CHECK-NEXT: gputd: fault in trap
   * CHECK-NEXT:   s_trap
   */
  FAILS(launch(kernel_named(module, "trap"), NULL, data, 0), hipErrorLaunchFailure);
  FAILS(hipDeviceSynchronize(), hipErrorLaunchFailure);
  OK(hipDeviceSynchronize());
}

static void on_the_host(void) {
  int *data = device_ints(0), *pinned, host[COUNT + 1];
  /* CHECK-NEXT: gputd: out of bounds: hipMemcpy reads 260 bytes at {{.*}}allocation 5 (hipMalloc)
   */
  FAILS(hipMemcpy(host, data, sizeof host, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  /* CHECK-NEXT: gputd: out of bounds: hipMemset2D writes {{.*}}allocation 5
   */
  FAILS(hipMemset2D(data, 128, 0, 8, 3), hipErrorInvalidValue);
  /* CHECK-NEXT: gputd: invalid free: hipFree is given byte 4 of allocation 5 (hipMalloc)
   */
  FAILS(hipFree(data + 1), hipErrorInvalidValue);
  OK(hipFree(data));
  /* CHECK-NEXT: gputd: use after free: hipMemcpy writes {{.*}}allocation 5
   */
  FAILS(hipMemcpy(data, &(int){0}, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  /* CHECK-NEXT: gputd: invalid free: hipFree frees allocation 5 (hipMalloc) a second time
   */
  FAILS(hipFree(data), hipErrorInvalidValue);

  OK(hipHostMalloc((void **)&pinned, BYTES, 0));
  OK(hipHostFree(pinned));
  /* CHECK-NEXT: gputd: use after free: hipMemcpy reads {{.*}}allocation 6 (hipHostMalloc)
   */
  FAILS(hipMemcpy(host, pinned, 4, hipMemcpyDefault), hipErrorInvalidValue);

  /* CHECK-NEXT: gputd: unsupported: hipIpcGetMemHandle is not supported
   */
  FAILS(hipIpcGetMemHandle(&(hipIpcMemHandle_t){0}, data), hipErrorNotSupported);
}

/* CHECK-NEXT: the end
 * CHECK-NEXT: 16 findings
 */
int main(int argc, char **argv) {
  module = load_module(argv[argc - 1]);
  in_kernels();
  on_the_host();
  fputs("the end\n", stderr);
  return 0;
}
