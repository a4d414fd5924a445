/* Each work-item does one image operation, with the operands of its own Query. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct {
  float x, y, z, w, level, least, dx[3], dy[3];
} Query;

#define INTRINSIC(result, name, text, ...) result name(__VA_ARGS__) __asm("llvm.amdgcn.image." text)
#define SAMPLER(name, text, ...)                                                                   \
  INTRINSIC(float4, name, text, int, __VA_ARGS__, uint8, uint4, bool, int, int)
#define DESCRIPTORS *image, *sampler, false, 0, 0
#define KERNEL(name, ...)                                                                          \
  kernel void name(global float4 *out, global const Query *queries, constant uint8 *image,         \
                   constant uint4 *sampler) {                                                      \
    uint lane = __builtin_amdgcn_workitem_id_x();                                                  \
    Query q = queries[lane];                                                                       \
    out[lane] = (__VA_ARGS__);                                                                     \
  }

INTRINSIC(float4, load_mip, "load.mip.3d.v4f32.i32.v8i32", int, int, int, int, int, uint8, int, int);
INTRINSIC(float4, load_face, "load.mip.cube.v4f32.i32.v8i32", int, int, int, int, int, uint8, int, int);
INTRINSIC(void, store_mip, "store.mip.2darray.v4f32.i32.v8i32", float4, int, int, int, int, int, uint8, int, int);
INTRINSIC(float4, resinfo, "getresinfo.2darray.v4f32.i32.v8i32", int, int, uint8, int, int);
SAMPLER(plain, "sample.2d.v4f32.f32.v8i32.v4i32", float, float);

KERNEL(load_3d, load_mip(15, q.x, q.y, q.z, q.level, *image, 0, 0))
KERNEL(load_cube, load_face(15, q.x, q.y, q.z, q.level, *image, 0, 0))
KERNEL(store_layers, store_mip((float4)-1, 15, q.x, q.y, q.z, q.level, *image, 0, 0), (float4)0)
KERNEL(size, __builtin_convertvector(__builtin_astype(resinfo(15, q.level, *image, 0, 0), int4), float4))
KERNEL(implicit, plain(15, q.x, q.y, DESCRIPTORS))

#ifndef __gfx90a__
SAMPLER(lz_2d, "sample.lz.2d.v4f32.f32.v8i32.v4i32", float, float);
SAMPLER(l_1d, "sample.l.1darray.v4f32.f32.v8i32.v4i32", float, float, float);
SAMPLER(l_2d, "sample.l.2d.v4f32.f32.v8i32.v4i32", float, float, float);
SAMPLER(l_3d, "sample.l.3d.v4f32.f32.v8i32.v4i32", float, float, float, float);
SAMPLER(l_cube, "sample.l.cube.v4f32.f32.v8i32.v4i32", float, float, float, float);
SAMPLER(d_1d, "sample.d.1darray.v4f32.f32.f32.v8i32.v4i32", float, float, float, float);
SAMPLER(d_cl_2d, "sample.d.cl.2d.v4f32.f32.f32.v8i32.v4i32", float, float, float, float, float, float, float);
SAMPLER(d_3d, "sample.d.3d.v4f32.f32.f32.v8i32.v4i32", float, float, float, float, float, float, float, float, float);
SAMPLER(d16_3d, "sample.d.3d.v4f32.f16.f16.v8i32.v4i32", half, half, half, half, half, half, half, half, half);
SAMPLER(b_cl_3d, "sample.b.cl.3d.v4f32.f32.f32.v8i32.v4i32", float, float, float, float, float);
SAMPLER(getlod, "getlod.2d.v4f32.f32.v8i32.v4i32", float, float);
SAMPLER(gather_2d, "gather4.lz.2d.v4f32.f32.v8i32.v4i32", float, float);
SAMPLER(gather_l_cube, "gather4.l.cube.v4f32.f32.v8i32.v4i32", float, float, float, float);

/* As Mesa prepares a direction and a cube's number. */
#define CUBE(what) __builtin_amdgcn_cube##what(q.x, q.y, q.z)
#define ON_FACE(what) CUBE(what) * __builtin_amdgcn_rcpf(__builtin_fabsf(CUBE(ma))) + 1.5f
#define FACE ON_FACE(sc), ON_FACE(tc), CUBE(id) + 8 * __builtin_rintf(q.w)
#define GRADIENTS_3D q.dx[0], q.dx[1], q.dx[2], q.dy[0], q.dy[1], q.dy[2]

KERNEL(zero_2d, lz_2d(15, q.x, q.y, DESCRIPTORS))
KERNEL(level_1d, l_1d(15, q.x, q.y, q.level, DESCRIPTORS))
KERNEL(level_2d, l_2d(15, q.x, q.y, q.level, DESCRIPTORS))
KERNEL(level_3d, l_3d(15, q.x, q.y, q.z, q.level, DESCRIPTORS))
KERNEL(level_cube, l_cube(15, FACE, q.level, DESCRIPTORS))
KERNEL(gradients_1d, d_1d(15, q.dx[0], q.dy[0], q.x, q.y, DESCRIPTORS))
KERNEL(clamped_2d, d_cl_2d(15, q.dx[0], q.dx[1], q.dy[0], q.dy[1], q.x, q.y, q.least, DESCRIPTORS))
KERNEL(gradients_3d, d_3d(15, GRADIENTS_3D, q.x, q.y, q.z, DESCRIPTORS))
KERNEL(biased_3d, b_cl_3d(15, q.level, q.x, q.y, q.z, q.least, DESCRIPTORS))
KERNEL(query_level, getlod(15, q.x, q.y, DESCRIPTORS))
KERNEL(gather_green, gather_2d(2, q.x, q.y, DESCRIPTORS))
KERNEL(gather_cube, gather_l_cube(2, FACE, q.level, DESCRIPTORS))
#ifndef __GFX8__
KERNEL(halves_3d, d16_3d(15, GRADIENTS_3D, q.x, q.y, q.z, DESCRIPTORS))
#endif
#endif
