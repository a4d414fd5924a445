// Arrays, textures and surfaces, against the formulas of CUDA's "Texture Fetching".

// RUN: clang -x hip -O1 -w -fPIC --rocm-path=/usr --offload-arch=gfx1030 -mcode-object-version=5 \
// RUN:   -DWAVE_SIZE=32 -Xclang -include -Xclang %drivers/hip/old_headers.h \
// RUN:   --hip-device-lib-path=$(dirname $(dpkg -L rocm-device-libs | grep /ockl.bc)) \
// RUN:   --hip-device-lib={hip,ockl}.bc -c %s -o %t.o \
// RUN:   --hip-device-lib=oclc_{wavefrontsize64_off,abi_version_500,isa_version_1030}.bc
// RUN: %link %t.o -lamdhip64 -lstdc++ -lm -o %t
// RUN: gputd exec -- %t 2>&1 | FileCheck %s --implicit-check-not=gputd
// CHECK: all done

// RUN: gputd exec --target gfx942 -- %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: no images

// RUN: %status 1 gputd exec -- %t freed 2>&1 | FileCheck %s --check-prefix=FREED
// FREED:      use after free
// FREED-NEXT: image_sample{{.*}}(hipMalloc3DArray), which has been freed

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#define REQUIRE(condition) ((condition) || (printf("line %d fails\n", __LINE__), exit(2), 0))
#define OK(call) REQUIRE((call) == hipSuccess)
#define FAILS(call, error) REQUIRE((call) == hipError##error)

enum { LANES = 8, WIDTH = 8, HEIGHT = 4 };
static const hipChannelFormatDesc floats = hipCreateChannelDesc<float>();

/* A linear filter gives this function back, anywhere between the texels' centres. */
static float ramp(float x, float y, float z = 0) {
  return x + 10 * y + 100 * z;
}

template <class Fetch> __global__ void fetch_each(float *out, Fetch fetch) {
  out[threadIdx.x] = fetch(threadIdx.x);
}

template <class Fetch, class Expect> static void compare(int line, Fetch fetch, Expect expect) {
  float *out;
  OK(hipMallocManaged(&out, LANES * sizeof *out));
  fetch_each<<<1, LANES>>>(out, fetch);
  OK(hipDeviceSynchronize());
  for (int i = 0; i < LANES; i++)
    if (!(fabsf(out[i] - (float)expect(i)) < 1e-4f))
      printf("line %d: lane %d gets %g, not %g\n", line, i, out[i], (float)expect(i)), exit(2);
  OK(hipFree(out));
}

/* Lane i works out the first on the device, and the second on the host. */
#define SAME(fetched, expected)                                                                    \
  compare(__LINE__, [=] __device__(int i) { return fetched; }, [=](int i) { return expected; })

static void fill(hipArray_t array, size_t width, size_t height, size_t depth, float start = 0) {
  float texels[512];
  for (size_t i = 0; i < width * height * depth; i++)
    texels[i] = start + ramp(i % width, i / width % height, i / width / height);
  hipMemcpy3DParms copy = {.srcPtr = {texels, width * sizeof(float), width, height},
                           .dstArray = array,
                           .extent = {width, height, depth},
                           .kind = hipMemcpyHostToDevice};
  OK(hipMemcpy3D(&copy));
}

static hipArray_t ramps(size_t width, size_t height, size_t depth, unsigned flags = 0) {
  hipArray_t array;
  OK(hipMalloc3DArray(&array, &floats, {width, height, depth}, flags));
  fill(array, width, height ? height : 1, depth ? depth : 1);
  return array;
}

static hipResourceDesc in(hipArray_t array) {
  return {hipResourceTypeArray, {.array = {array}}};
}

static hipTextureObject_t texture_of(hipResourceDesc resource, hipTextureDesc settings = {}) {
  hipTextureObject_t texture;
  OK(hipCreateTextureObject(&texture, &resource, &settings, nullptr));
  return texture;
}

static void arrays() {
  hipArray_t plane = ramps(WIDTH, HEIGHT, 0);
  auto t = texture_of(in(plane), {.filterMode = hipFilterModeLinear});
  SAME(tex2D<float>(t, 0.5f + i * 0.75f, 1.75f), ramp(i * 0.75f, 1.25f));
  SAME(tex2D<float>(t, i + 0.5f, 9), ramp(i, HEIGHT - 1));
  t = texture_of(in(plane), {{hipAddressModeWrap, hipAddressModeMirror}, .normalizedCoords = 1});
  SAME(tex2D<float>(t, (i + 5.5f) / WIDTH, 1.3f), ramp((i + 5) % WIDTH, 2));
  t = texture_of(in(plane), {{hipAddressModeBorder, hipAddressModeBorder}});
  SAME(tex2D<float>(t, i + 4, 1), i < 4 ? ramp(i + 4, 1) : 0);

  t = texture_of(in(ramps(4, 3, 5)), {.filterMode = hipFilterModeLinear});
  SAME(tex3D<float>(t, 1, 2, 0.5f + i * 0.5f), ramp(0.5f, 1.5f, i * 0.5f));
  t = texture_of(in(ramps(WIDTH, 0, 3, hipArrayLayered)));
  SAME(tex1DLayered<float>(t, i, i % 3), ramp(i, 0, i % 3));
  t = texture_of(in(ramps(WIDTH, 2, 3, hipArrayLayered)));
  SAME(tex2DLayered<float>(t, i, 1, i % 3), ramp(i, 1, i % 3));
  t = texture_of(in(ramps(3, 3, 6, hipArrayCubemap)), {.normalizedCoords = 1});
  SAME(texCubemap<float>(t, (i == 0) - (i == 1), (i == 2) - (i == 3), (i == 4) - (i >= 5)),
       ramp(1, 1, i < 5 ? i : 5));
  SAME(texCubemap<float>(t, 1, -0.8f, i % 3 * 0.8f - 0.8f), ramp(2 - i % 3, 2, 0));
}

/* Every channel is the same, since HIP's headers number the components in their own way. */
static void gathers() {
  const hipChannelFormatDesc bytes = {8, 8, 8, 8, hipChannelFormatKindUnsigned};
  const uint32_t texels[] = {0x01010101, 0x02020202, 0x03030303, 0x04040404};
  hipArray_t array;
  OK(hipMallocArray(&array, &bytes, 2, 2, hipArrayTextureGather));
  OK(hipMemcpy2DToArray(array, 0, 0, texels, 8, 8, 2, hipMemcpyHostToDevice));
  auto t = texture_of(in(array),
                      {.filterMode = hipFilterModeLinear, .readMode = hipReadModeNormalizedFloat});
  SAME(255 * tex2Dgather<float4>(t, 1, 1, 1).data[i % 4], "\3\4\2\1"[i % 4]);
}

static void mip_levels() {
  hipMipmappedArray_t pyramid;
  hipArray_t level;
  OK(hipMallocMipmappedArray(&pyramid, &floats, {16, 8, 0}, 4));
  for (int n = 0; n < 4; n++) {
    OK(hipGetMipmappedArrayLevel(&level, pyramid, n));
    fill(level, 16 >> n, 8 >> n, 1, 1000 * n);
    OK(hipFreeArray(level));
  }
  FAILS(hipGetMipmappedArrayLevel(&level, pyramid, 4), InvalidValue);
  hipResourceDesc resource = {hipResourceTypeMipmappedArray, {.mipmap = {pyramid}}};
  auto t = texture_of(resource, {.normalizedCoords = 1});
  SAME(tex2DLod<float>(t, 0.5f, 0.5f, i % 4), 1000 * (i % 4) + ramp(8 >> i % 4, 4 >> i % 4));
  SAME(tex2DGrad<float>(t, 0, 0, {0, 0}, {0, (1 << i) / 8.0f}), 1000 * fminf(i, 3));
  t = texture_of(resource, {.normalizedCoords = 1,
                            .mipmapFilterMode = hipFilterModeLinear,
                            .mipmapLevelBias = 0.25f,
                            .maxMipmapLevelClamp = 2});
  SAME(tex2DLod<float>(t, 0, 0, i * 0.5f), 1000 * fminf(i * 0.5f + 0.25f, 2));
  OK(hipFreeMipmappedArray(pyramid));
}

texture<float, 1> row;
texture<float, 2> grid;

static void linear_memory() {
  float *data;
  size_t pitch, offset;
  OK(hipMallocPitch((void **)&data, &pitch, WIDTH * sizeof *data, HEIGHT));
  hipArray_t plane = ramps(WIDTH, HEIGHT, 0);
  OK(hipMemcpy2DFromArray(data, pitch, plane, 0, 0, WIDTH * sizeof *data, HEIGHT,
                          hipMemcpyDeviceToDevice));
  auto t = texture_of({hipResourceTypeLinear, {.linear = {data, floats, 6 * sizeof *data}}});
  SAME(tex1Dfetch<float>(t, i), i < 6 ? i : 0);
  t = texture_of({hipResourceTypePitch2D, {.pitch2D = {data, floats, WIDTH, HEIGHT, pitch}}});
  SAME(tex2D<float>(t, i, i / 2), ramp(i, i / 2));

  FAILS(hipBindTexture(nullptr, row, data + 2, 16), InvalidValue);
  OK(hipBindTexture(&offset, row, data + 2, 16));
  SAME(tex1Dfetch(row, i % 4 + offset / sizeof(float)), 2 + i % 4);
  OK(hipUnbindTexture(row));
  OK(hipBindTexture2D(&offset, &grid, data, &floats, WIDTH, HEIGHT, pitch));
  SAME(tex2D(grid, i, 3), ramp(i, 3));
  OK(hipTexRefSetFilterMode(&grid, hipFilterModeLinear));
  OK(hipBindTextureToArray(grid, plane, floats));
  SAME(tex2D(grid, i + 0.5f, 3), ramp(i, 2.5f));
}

static void surfaces() {
  hipArray_t array = ramps(WIDTH, HEIGHT, 0, hipArraySurfaceLoadStore);
  hipResourceDesc resource = in(array);
  hipSurfaceObject_t s;
  OK(hipCreateSurfaceObject(&s, &resource));
  SAME(({
         float value;
         surf2Dread(&value, s, 4 * i, 1);
         surf2Dwrite(-value, s, 4 * i, 2);
         value;
       }),
       ramp(i, 1));
  OK(hipDestroySurfaceObject(s));
  float run[2];
  OK(hipMemcpyFromArray(run, array, 4 * (WIDTH - 1), 2, sizeof run, hipMemcpyDeviceToHost));
  REQUIRE(run[0] == -ramp(WIDTH - 1, 1) && run[1] == ramp(0, 3));
  OK(hipMemcpyHtoA(array, 8, run, 4));
  OK(hipMemcpyAtoH(run, array, 4, sizeof run));
  REQUIRE(run[0] == 1 && run[1] == -ramp(WIDTH - 1, 1));
}

static void drivers_forms() {
  HIP_RESOURCE_DESC resource = {HIP_RESOURCE_TYPE_ARRAY, {.array = {ramps(WIDTH, 0, 0)}}}, back;
  HIP_TEXTURE_DESC settings = {.flags = HIP_TRSF_NORMALIZED_COORDINATES};
  HIP_RESOURCE_VIEW_DESC view = {HIP_RES_VIEW_FORMAT_UINT_2X16, WIDTH};
  hipTextureObject_t t;
  OK(hipTexObjectCreate(&t, &resource, &settings, &view));
  SAME(tex1D<float2>(t, 1.5f / WIDTH).y, 0x3f80 / 65535.0);
  OK(hipTexObjectGetResourceDesc(&back, t));
  REQUIRE(back.res.array.hArray == resource.res.array.hArray);
  OK(hipTexObjectDestroy(t));
  FAILS(hipTexObjectGetTextureDesc(&settings, t), InvalidValue);
}

static void refusals() {
  hipArray_t array = ramps(WIDTH, HEIGHT, 0, hipArrayTextureGather), other;
  hipChannelFormatDesc three = hipCreateChannelDesc(8, 8, 8, 0, hipChannelFormatKindSigned);
  FAILS(hipMallocArray(&other, &three, 4, 4), InvalidValue);
  FAILS(hipMallocArray(&other, &floats, 0, 4), InvalidValue);
  FAILS(hipMallocArray(&other, &floats, 1 << 20, 4), InvalidValue);
  float host[2 * WIDTH];
  FAILS(hipMemcpy2DToArray(array, 4, 0, host, 32, 32, 1, hipMemcpyHostToDevice), InvalidValue);
  FAILS(hipMemcpy2DToArray(array, 0, 0, host, 16, 32, 1, hipMemcpyHostToDevice), InvalidPitchValue);
  FAILS(hipMemcpyFromArray(host, array, 0, HEIGHT - 1, 36, hipMemcpyDeviceToHost), InvalidValue);
  hipResourceDesc resource = in(array);
  hipSurfaceObject_t surface;
  FAILS(hipCreateSurfaceObject(&surface, &resource), InvalidValue);
  OK(hipDeviceReset());
  FAILS(hipFreeArray(array), ContextIsDestroyed);
}

static void read_freed_array() {
  hipArray_t array = ramps(WIDTH, 0, 0);
  auto t = texture_of(in(array));
  OK(hipFreeArray(array));
  SAME(tex1D<float>(t, i), 0);
}

int main(int argc, char **) {
  hipArray_t array;
  if (hipMallocArray(&array, &floats, 1) == hipErrorNotSupported)
    return puts("no images") < 0;
  if (argc > 1)
    read_freed_array();
  arrays();
  gathers();
  mip_levels();
  linear_memory();
  surfaces();
  drivers_forms();
  refusals();
  puts("all done");
}
