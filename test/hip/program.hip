// A whole program as users write one, with Debian's headers and device libraries.

// RUN: clang -x hip -O1 -w -fPIC --rocm-path=/usr --offload-arch=gfx906 -mcode-object-version=5 \
// RUN:   -DWAVE_SIZE=64 -Xclang -include -Xclang %drivers/hip/old_headers.h \
// RUN:   --hip-device-lib-path=$(dirname $(dpkg -L rocm-device-libs | grep /ockl.bc)) \
// RUN:   --hip-device-lib={hip,ockl,oclc_{wavefrontsize64_on,abi_version_500,isa_version_906}}.bc \
// RUN:   -c %s -o %t.o

// Its RPATH names the real library, and still it gets the stand-in. With no --target, the device
// is the one that it is built for. It is correct, so nothing is said.
// RUN: %link %t.o -lamdhip64 -lstdc++ -o %t \
// RUN:   -Wl,--disable-new-dtags,-rpath,$(dirname $(%cc -print-file-name=libamdhip64.so.5))
// RUN: llvm-readelf --dynamic %t | grep '(RPATH)'
// RUN: gputd exec -- %t 2>&1 | FileCheck %s --implicit-check-not=gputd
// CHECK: done on gfx906

// RUN: %status 2 gputd exec --target gfx1030 -- %t 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: gputd: unsupported: {{.*}} there is no code for gfx1030, only for gfx906

// RUN: gputd exec --timing --perfetto %t.json -- %t 2>&1 | FileCheck %s --check-prefix=TABLE
// TABLE:     Share Total us Launches Waves Instructions Kernel
// TABLE-DAG: % {{[0-9.]+}} 2 4 {{[0-9]+}} void scale<float>(float*, Factor<float>)
// TABLE-DAG: % {{[0-9.]+}} 1 1 {{[0-9]+}} reverse(int*)
// RUN: %python %S/Inputs/slices.py %t.json | FileCheck %s --check-prefix=TIMELINE
// TIMELINE:      1 copy to the device True
// TIMELINE-NEXT: 1 void scale<float>({{.*}}) True
// TIMELINE-NEXT: 2 void scale<float>({{.*}}) True
// TIMELINE-NEXT: 1 copy to the host True

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

#define REQUIRE(condition) ((condition) || (printf("line %d fails\n", __LINE__), exit(2), 0))
#define OK(call) REQUIRE((call) == hipSuccess)

template <class T> struct Factor {
  char padding;
  const T *value;
};

template <class T> __global__ void scale(T *data, Factor<T> factor) {
  data[blockIdx.x * blockDim.x + threadIdx.x] *= *factor.value;
}

static void launches() {
  float host[129], *data, milliseconds;
  for (int i = 0; i < 129; i++)
    host[i] = i;
  OK(hipMalloc(&data, sizeof host));
  OK(hipMemcpy(data, host, sizeof host, hipMemcpyHostToDevice));
  Factor<float> factor = {0, data + 128};
  scale<<<2, 64>>>(data, factor);

  hipStream_t stream;
  hipEvent_t start, stop;
  void *arguments[] = {&data, &factor};
  OK(hipStreamCreate(&stream));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipExtLaunchKernel((void *)scale<float>, 1, 128, arguments, 0, stream, start, stop, 0));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  OK(hipMemcpy(host, data, sizeof host, hipMemcpyDeviceToHost));
  REQUIRE(host[127] == 127 * 128 * 128 && milliseconds > 0);
  scale<<<0, 64>>>(data, factor);
  REQUIRE(hipGetLastError() == hipErrorInvalidValue);
}

__constant__ int offsets[4] = {1, 2, 3, 4};
__device__ int total;
__managed__ int shared_total = 1000;

__global__ void sum() {
  total = offsets[0] + offsets[3];
  shared_total += total;
}

static void variables() {
  int value = 40;
  REQUIRE(shared_total++ == 1000);
  OK(hipMemcpyToSymbol(HIP_SYMBOL(offsets), &value, sizeof value, 3 * sizeof value));
  sum<<<1, 1>>>();
  OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(total), sizeof value));
  REQUIRE(value == 41 && shared_total == 1042);
}

__global__ void reverse(int *data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void increase(char small, int large) {
  shared_total += small + large;
}

// What <<<>>> became before Clang 11.
static void old_launch() {
  char small = 1;
  int large = 1000;
  shared_total = 0;
  OK(hipConfigureCall(1, 1));
  OK(hipSetupArgument(&small, sizeof small, 0));
  OK(hipSetupArgument(&large, sizeof large, alignof(int)));
  OK(hipLaunchByPtr((void *)increase));
  REQUIRE(shared_total == 1001);
}

static void cooperative() {
  int *data;
  void *arguments[] = {&data};
  OK(hipMallocManaged(&data, 256));
  OK(hipLaunchCooperativeKernel(reverse, 1, 64, arguments, 256, nullptr));
  REQUIRE(data[1] == 62);
  REQUIRE(hipLaunchCooperativeKernel(reverse, 100000, 64, arguments, 256, nullptr) ==
          hipErrorCooperativeLaunchTooLarge);
}

int main() {
  launches();
  variables();
  old_launch();
  cooperative();
  hipDeviceProp_t properties;
  OK(hipGetDeviceProperties(&properties, 0));
  printf("done on %s\n", properties.gcnArchName);
}
