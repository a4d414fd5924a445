// Every kind of argument and attribute gets the metadata that llc gives it.
// RUN: clang -cl-std=CL2.0 -cl-kernel-arg-info -O2 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib \
// RUN:   -c -emit-llvm %s -o %t.bc
// RUN: llc -mcpu=gfx1100 -filetype=obj %t.bc -o %t.llc.o
// RUN: gputd-llc -filetype=obj %t.bc -o %t.o
// RUN: %python -c "import sys, pathlib, applications; sys.exit(next( \
// RUN:   applications.metadata_differences(*map(pathlib.Path, sys.argv[1:])), None))" %t.o %t.llc.o

// A structure arrives by reference, and a small value shares its dword.
// RUN: gputd run %t.o --kernel values --global 1 --local 1 --arg 'i32[]:0' --arg i8:-3 --arg i16:500 \
// RUN:   --arg bytes:0700000000000000204e000000000000 --arg i32:1,2,3000,0 --print 0:i32 | grep -w 23504

typedef struct {
  char small;
  long large;
} Pair;

kernel void values(global int *out, char c, short s, Pair pair, int3 v) {
  *out = c + s + pair.small + pair.large + v.z;
}

__attribute__((reqd_work_group_size(8, 4, 2))) kernel void
pointers(global const float *restrict in, global float *restrict out, global volatile int *flag,
         constant double *table, local float4 *tile) {
  *out = *in + *table + *flag + tile->x + ((constant int *)__builtin_amdgcn_implicitarg_ptr())[1];
}

kernel void objects(read_only image2d_t a, write_only image1d_array_t b, read_write image3d_t c,
                    sampler_t sampler, queue_t queue) {
}
