#!/bin/sh
# Launches the kernels of image_operations.ll, from the code object $1.
program=$1
run() {
  gputd run "$program" --groups 1 --local 1 --allow llvm-22-hazards --kernel "$@"
}

for test in greater less equal; do
  run compare --arg 'image1d:4:r:float:levels=2:f32[]:9,9,9,9,0.25,0.75' \
    --arg "sampler:normalized:clamp_to_edge:linear:compare=$test" --arg zeros:4 --print 2:f32
done
for bias in 0 1; do
  run longest --arg 'image3d:2x2x2:r:float:levels=2:f32[]:0,1,2,3,4,5,6,7,8' \
    --arg "sampler:normalized:repeat:nearest:compare=equal:bias=$bias" --arg zeros:4 --print 2:f32
done
run alone --arg image1d:2:r:float:levels=2:zeros --arg sampler:normalized:repeat:nearest \
  --arg zeros:4
run wide --arg 'image2d_msaa:2x1:r:unsigned_int64:samples=2:u64[]:1,2,3,0xffffffff' --arg zeros:8 \
  --print 1:u64 --print 0
run wide --arg image2d_msaa:2x1:r:float:samples=2:zeros --arg zeros:8
for texel in 'rgba:unorm_int_2_101010:u32[]:0x955003ff' 'rgb:float_10_11_11:u32[]:0x841c03c0' \
  'srgba:unorm_int8:u8[]:128,0,255,128' rg:float_10_11_11:zeros; do
  run formats --arg "image1d:1:$texel" --arg zeros:16 --print 1:f32
done
run formats --arg 'image1d:2:r:float:levels=2:f32[]:1,2'
run formats --arg image1d:2:r:float:samples=2:zeros
run formats --arg sampler:normalized:repeat:linear:lod=1
exit 0
