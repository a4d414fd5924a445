// The manual's commands work on the kernels that it speaks of.
// REQUIRES: llvm, glslang
// DEFINE: %{clang} = clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -c
// DEFINE: %{check} = %python %S/Inputs/check_transcripts.py
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{clang} -DSQUARE -emit-llvm %s -o kernel.bc
// RUN: llvm-dis kernel.bc && cp kernel.bc k.bc && cp %s k.cl
// RUN: %{clang} %s -o scale.o
// RUN: glslangValidator -V %S/Inputs/scale.comp -o scale.spv
// RUN: %{check} %root/README.md %root/docs/compiling.md %root/docs/ir.md %root/docs/modelled.md \
// RUN:   %root/docs/simulating.md
//
// RUN: llc -mcpu=gfx1100 -filetype=obj %S/Inputs/gemm.ll -o kernels.hsaco
// RUN: cp kernels.hsaco libsolver.so
// RUN: %{check} %root/docs/inspecting.md
//
// RUN: cp %root/docs/examples/shade/spheres.shade .
// RUN: glslangValidator -V %root/docs/examples/rows.comp -o rows.spv && cp rows.spv shader.spv
// RUN: %{check} %root/docs/spirv.md
// RUN: sed 's/ 256 / 16 /' %root/docs/embedding.md > embedding.md && %{check} embedding.md

#define ID __builtin_amdgcn_workitem_id_x()

#ifdef SQUARE
kernel void square(global float *values) {
  values[ID] *= values[ID];
}
#else
kernel void scale(global float *values, float factor) {
  values[ID] *= factor;
}
#endif
