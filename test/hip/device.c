/* Properties, occupancy, modules and launches that are refused. The figures are those that AMD
 * publishes for the two cards.
 *
 * RUN: %device --offload-arch=gfx1100,gfx906 %S/Inputs/kernels.hip -o %t.co && %host -o %t
 * RUN: gputd exec --target 'RX 7900 XTX' -- %t %t.co 2>&1 | FileCheck %s --check-prefix=RDNA
 * RDNA:      Radeon RX 7900 XTX, gfx1100: 48 x 2048 threads, waves of 32, 24 GiB
 * RDNA-NEXT: 8 workgroups of add, 8 of tiled, 4 with more LDS; best for tiled 384 x 128
 * RDNA-NOT:  {{.}}
 * RUN: gputd exec --target 'MI50' -- %t %t.co 2>&1 | FileCheck %s --check-prefix=GCN
 * GCN:      MI50, gfx906{{.*}}: 60 x 2560 threads, waves of 64, 16 GiB
 * GCN-NEXT: 10 workgroups of add, 4 of tiled, 2 with more LDS; best for tiled 240 x 128
 *
 * A multiprocessor is a WGP even for a kernel in CU mode.
 * RUN: %device --offload-arch=gfx1100 -mcumode %S/Inputs/kernels.hip -o %t.cu.co
 * RUN: gputd exec --target 'RX 7900 XTX' -- %t %t.cu.co 2>&1 | FileCheck %s --check-prefix=RDNA
 *
 * RUN: %status 1 gputd exec --target gfx942 -- %t %t.co 2>&1 | FileCheck %s --check-prefix=OTHER
 * OTHER: gputd: unsupported: hipModuleLoad cannot load the program's code: there is no code for
 * gfx942, only for gfx1100, gfx906 OTHER: hipErrorNoBinaryForGpu
 */
#include "Inputs/host.h"

#include <dlfcn.h>

static void properties(void) {
  hipDeviceProp_t p;
  int lds;
  OK(hipGetDeviceProperties(&p, 0));
  printf("%s, %s: %d x %d threads, waves of %d, %zu GiB\n", p.name, p.gcnArchName,
         p.multiProcessorCount, p.maxThreadsPerMultiProcessor, p.warpSize, p.totalGlobalMem >> 30);
  OK(hipDeviceGetAttribute(&lds, hipDeviceAttributeMaxSharedMemoryPerBlock, 0));
  CHECK_EQUAL(lds, 65536);
  FAILS(hipGetDeviceProperties(&p, 1), hipErrorInvalidDevice);
  FAILS(hipDeviceGetAttribute(&lds, (hipDeviceAttribute_t)5000, 0), hipErrorInvalidValue);

  hipCtx_t context;
  FAILS(hipCtxPopCurrent(&context), hipErrorInvalidContext);
  OK(hipCtxCreate(&context, 0, 0));
  OK(hipCtxPopCurrent(&context));
}

static int occupancy(hipFunction_t function, int size, size_t dynamic_lds) {
  int count;
  OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&count, function, size, dynamic_lds));
  return count;
}

static void kernels(hipModule_t module) {
  hipFunction_t add = kernel_named(module, "add"), tiled = kernel_named(module, "tiled");
  int grid, size, lds, *data = device_ints(1);
  OK(hipFuncGetAttribute(&lds, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, tiled));
  CHECK_EQUAL(lds, 16384);
  OK(hipModuleOccupancyMaxPotentialBlockSize(&grid, &size, tiled, 0, 0));
  printf("%d workgroups of add, %d of tiled, %d with more LDS; best for tiled %d x %d\n",
         occupancy(add, 256, 0), occupancy(tiled, 128, 0), occupancy(tiled, 128, 16384), grid,
         size);

  struct {
    int *data, amount;
  } buffer = {data, 5};
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &(size_t){sizeof buffer}, HIP_LAUNCH_PARAM_END};
  OK(hipModuleLaunchKernel(add, 2, 1, 1, COUNT / 2, 1, 1, 0, NULL, NULL, extra));
  CHECK_EQUAL(last_of(data), 6);
  FAILS(hipModuleLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, NULL, NULL, extra), hipErrorInvalidValue);
  FAILS(hipModuleLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), hipErrorInvalidValue);
  FAILS(hipModuleLaunchKernel(add, 1 << 30, 1, 1, 4, 1, 1, 0, NULL, NULL, extra),
        hipErrorInvalidConfiguration);
  FAILS(hipModuleLaunchKernel(tiled, 1, 1, 1, 129, 1, 1, 0, NULL, NULL, extra),
        hipErrorLaunchFailure);
  FAILS(hipModuleLaunchKernel(tiled, 1, 1, 1, 1, 1, 1, 60000, NULL, NULL, extra),
        hipErrorInvalidValue);
}

static void modules(hipModule_t module, const char *self) {
  hipFunction_t count = kernel_named(module, "count");
  int *counter, value;
  size_t size;
  OK(hipModuleLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
  OK(hipModuleGetGlobal((void **)&counter, &size, module, "counter"));
  OK(hipMemcpyDtoH(&value, counter, size));
  CHECK_EQUAL(value, 8);
  OK(hipModuleGetGlobal((void **)&counter, &size, module, "shared_counter"));
  CHECK_EQUAL(*counter, 71);
  FAILS(hipModuleGetFunction(&(hipFunction_t){0}, module, "absent"), hipErrorNotFound);
  OK(hipModuleUnload(module));
  FAILS(hipModuleLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), hipErrorInvalidHandle);
  FAILS(hipModuleLoad(&module, ""), hipErrorFileNotFound);
  FAILS(hipModuleLoad(&module, self), hipErrorInvalidImage);
  FAILS(hipModuleLoadData(&module, "text"), hipErrorInvalidImage);
}

/* The unversioned name is HIP 6, for which the host's own memory is no error. */
static void versions(void) {
  int version;
  hipPointerAttribute_t attributes;
  OK(hipRuntimeGetVersion(&version));
  CHECK_EQUAL(version, HIP_VERSION);
  void *library = dlopen("libamdhip64.so", RTLD_NOW);
  CHECK(library);
  OK(((__typeof__(&hipRuntimeGetVersion))dlsym(library, "hipRuntimeGetVersion"))(&version));
  CHECK_EQUAL(version / 100000, 604);
  OK(((__typeof__(&hipPointerGetAttributes))dlsym(library, "hipPointerGetAttributes"))(&attributes,
                                                                                       &version));
  CHECK_EQUAL(attributes.device, hipInvalidDeviceId);
}

int main(int argc, char **argv) {
  hipModule_t module = load_module(argv[argc - 1]);
  properties();
  kernels(module);
  modules(module, argv[0]);
  versions();
  return 0;
}
