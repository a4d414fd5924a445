/* Each kind of memory, and what a program can ask of it. The errors here are no findings.
 *
 * RUN: %device --offload-arch=gfx1100 %S/Inputs/kernels.hip -o %t.co && %host -o %t
 * RUN: gputd exec --set memory-mib=65536 -- %t %t.co 2>&1 | count 0
 */
#include "Inputs/host.h"

static hipFunction_t add;

static hipPointerAttribute_t attributes_of(const void *pointer) {
  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, pointer));
  return attributes;
}

/* The card is larger than the host. */
static void device_memory(void) {
  size_t before, after, total, size;
  char *large, *start;
  void *other = &other;
  OK(hipMemGetInfo(&before, &total));
  CHECK_EQUAL(total, 64LL << 30);
  OK(hipMalloc((void **)&large, 60LL << 30));
  OK(hipMemGetInfo(&after, &total));
  CHECK_EQUAL(before - after, 60LL << 30);
  FAILS(hipMalloc(&other, 5LL << 30), hipErrorOutOfMemory);
  CHECK(!other);

  int *end = (int *)(large + (60LL << 30) - BYTES);
  OK(hipMemsetD32(end, 1, COUNT));
  OK(launch(add, NULL, end, 2));
  CHECK_EQUAL(last_of(end), 3);
  OK(hipMemGetAddressRange((void **)&start, &size, end));
  CHECK(start == large && size == 60LL << 30);
  CHECK_EQUAL(attributes_of(end).memoryType, hipMemoryTypeDevice);
  OK(hipFree(large));
  OK(hipMemGetInfo(&after, &total));
  CHECK_EQUAL(after, before);
  FAILS(hipPointerGetAttributes(&(hipPointerAttribute_t){0}, large), hipErrorInvalidValue);
  FAILS(hipFree(&total), hipErrorInvalidValue);
  OK(hipFree(NULL));
}

static void host_memory(void) {
  int *pinned, own[COUNT] = {[COUNT - 1] = 5};
  unsigned flags;
  OK(hipHostMalloc((void **)&pinned, BYTES, hipHostMallocMapped));
  OK(hipHostGetFlags(&flags, pinned));
  CHECK_EQUAL(flags, hipHostMallocMapped);
  pinned[3] = 4;
  OK(launch(add, NULL, pinned, 2));
  CHECK_EQUAL(pinned[3], 6);
  CHECK(attributes_of(pinned).hostPointer == pinned && !attributes_of(pinned).isManaged);
  OK(hipHostFree(pinned));

  FAILS(hipHostGetDevicePointer((void **)&pinned, own, 0), hipErrorInvalidValue);
  OK(hipHostRegister(own, sizeof own, 0));
  FAILS(hipHostRegister(own + 1, 4, 0), hipErrorHostMemoryAlreadyRegistered);
  OK(hipHostGetDevicePointer((void **)&pinned, own, 0));
  OK(launch(add, NULL, pinned, 2));
  OK(hipHostUnregister(own));
  FAILS(hipHostUnregister(own), hipErrorHostMemoryNotRegistered);
  OK(hipMemcpy(own, own + COUNT - 1, sizeof *own, hipMemcpyDefault));
  CHECK_EQUAL(own[0], 7);
}

static void managed_memory(void) {
  int *managed, location;
  OK(hipMallocManaged((void **)&managed, BYTES, hipMemAttachGlobal));
  CHECK(attributes_of(managed).isManaged);
  OK(hipMemAdvise(managed, BYTES, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
  FAILS(hipMemPrefetchAsync(managed, BYTES, 1, NULL), hipErrorInvalidDevice);
  OK(hipMemRangeGetAttribute(&location, sizeof location, hipMemRangeAttributePreferredLocation,
                             managed, BYTES));
  CHECK_EQUAL(location, hipCpuDeviceId);
  managed[0] = 1;
  OK(launch(add, NULL, managed, 2));
  CHECK_EQUAL(managed[0], 3);
  OK(hipFree(managed));
}

static uint64_t attribute_of(hipMemPool_t pool, hipMemPoolAttr which) {
  uint64_t value;
  OK(hipMemPoolGetAttribute(pool, which, &value));
  return value;
}

static void pools(void) {
  hipMemPool_t pool, usual;
  void *first, *second;
  OK(hipMemPoolCreate(&pool, &(hipMemPoolProps){.allocType = hipMemAllocationTypePinned,
                                                .location = {hipMemLocationTypeDevice, 0}}));
  OK(hipMallocFromPoolAsync(&first, 100, pool, NULL));
  OK(hipDeviceSetMemPool(0, pool));
  OK(hipMallocAsync(&second, 20, NULL));
  OK(hipFreeAsync(first, NULL));
  CHECK_EQUAL(attribute_of(pool, hipMemPoolAttrUsedMemCurrent), 20);
  CHECK_EQUAL(attribute_of(pool, hipMemPoolAttrUsedMemHigh), 120);
  OK(hipMemPoolDestroy(pool));
  OK(hipFree(second));
  OK(hipDeviceGetMemPool(&usual, 0));
  FAILS(hipMemPoolDestroy(usual), hipErrorInvalidValue);
}

static void copies(void) {
  enum { WIDTH = 5, HEIGHT = 4, DEPTH = 3 };
  char solid[DEPTH][HEIGHT][WIDTH], back[DEPTH][HEIGHT][WIDTH], flat[2][3];
  for (size_t i = 0; i < sizeof solid; i++)
    ((char *)solid)[i] = (char)i;
  hipExtent extent = {WIDTH, HEIGHT, DEPTH};
  hipPitchedPtr device;
  OK(hipMalloc3D(&device, extent));
  CHECK_EQUAL(device.pitch, 256);
  OK(hipMemset3D(device, 99, extent));
  OK(hipMemcpy3D(&(hipMemcpy3DParms){.srcPtr = {solid, WIDTH, WIDTH, HEIGHT},
                                     .dstPtr = device,
                                     .dstPos = {1, 2, 1},
                                     .extent = {3, 2, 2},
                                     .kind = hipMemcpyHostToDevice}));
  OK(hipDrvMemcpy3D(&(HIP_MEMCPY3D){.srcMemoryType = hipMemoryTypeDevice,
                                    .srcDevice = device.ptr,
                                    .srcPitch = 256,
                                    .srcHeight = HEIGHT,
                                    .dstMemoryType = hipMemoryTypeHost,
                                    .dstHost = back,
                                    .dstPitch = WIDTH,
                                    .dstHeight = HEIGHT,
                                    .WidthInBytes = WIDTH,
                                    .Height = HEIGHT,
                                    .Depth = DEPTH}));
  for (int z = 0; z < DEPTH; z++)
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++)
        CHECK_EQUAL(back[z][y][x],
                    z >= 1 && y >= 2 && x >= 1 && x < 4 ? solid[z - 1][y - 2][x - 1] : 99);

  OK(hipMemset2D(device.ptr, device.pitch, 1, 2, 2));
  OK(hipMemsetD16((char *)device.ptr + device.pitch, 0x0302, 1));
  OK(hipMemcpy2D(flat, 3, device.ptr, device.pitch, 3, 2, hipMemcpyDeviceToHost));
  CHECK(memcmp(flat, (char[]){1, 1, 99, 2, 3, 99}, sizeof flat) == 0);
  FAILS(hipMemcpy2D(flat, 2, device.ptr, 256, 3, 2, hipMemcpyDefault), hipErrorInvalidPitchValue);
  FAILS(hipMemcpy(flat, device.ptr, 1, (hipMemcpyKind)9), hipErrorInvalidMemcpyDirection);
  FAILS(hipMemcpy(flat, solid, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  FAILS(hipMemcpy(NULL, solid, 1, hipMemcpyDefault), hipErrorInvalidValue);
  FAILS(hipMemset(flat, 0, 1), hipErrorInvalidValue);

  OK(hipDeviceReset());
  FAILS(hipMemPtrGetInfo(device.ptr, &(size_t){0}), hipErrorInvalidValue);
}

int main(int argc, char **argv) {
  add = kernel_named(load_module(argv[argc - 1]), "add");
  device_memory();
  host_memory();
  managed_memory();
  pools();
  copies();
  return 0;
}
