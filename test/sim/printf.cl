// OpenCL's printf, whose formats are in the metadata.

// RUN: %with_library %s gfx1030 %t
// DEFINE: %{each} = for code in %t.llc %t.gputd
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// RUN: %{each}; do gputd run $code --kernel forms --global 1 --local 1 --arg f32:1.5 --arg i32:-2 \
// RUN:   | FileCheck %s --strict-whitespace --match-full-lines || exit; done
//      CHECK:scalars: -2 254 -8589934592 1.50 1.5e+00 0.1 1.5 x 100%
// CHECK-NEXT:strings: [words] [] [  ab] [four]
// CHECK-NEXT:1.5,2.0,3.0,4.0 1.5,2,3 1.5,-1.5 1.5,0.25 1.5,2,3
// CHECK-NEXT:-2,1 fe,1,2 -2,1,2,3 0xfffe,0x1 -2,1,2 -2,-2,-2,-2,-2,-2,-2,-2
kernel void forms(float f, int i) {
  printf("scalars: %d %hhu %ld %.2f %.1e %g %g %c 100%%\n", i, i, i * (1L << 32), f, f, 0.1,
         (half)f, 'x');
  // After a string of whole dwords, LLVM 22 stores the next argument a dword too early.
  printf("strings: [%s] [%s] [%4.2s] [%s]\n", "words", "", "abc", "four");
  printf("%.1v4hlf %v3hlg %v2lg %v2hg %v3hg\n", (float4)(f, 2, 3, 4), (float3)(f, 2, 3),
         (double2)(f, -f), (half2)(f, 0.25f), (half3)(f, 2, 3));
  printf("%v2hhd %v3hhx %v4hhd %#v2hx %v3ld %v8hld\n", (char2)(i, 1), (uchar3)(i, 1, 2),
         (char4)(i, 1, 2, 3), (ushort2)(i, 1), (long3)(i, 1, 2), (int8)(i));
}

// RUN: seq 0 511 > %t.expected
// RUN: %{each}; do gputd run $code --kernel all --global 512 --local 32 | diff - %t.expected \
// RUN:   || exit; done
kernel void all(void) { printf("%zu\n", get_global_id(0)); }

// The buffer holds 4 MiB, and printf fails once it is full. A record here has 1,028 bytes.
// RUN: gputd run %t.gputd --kernel full --global 1 --local 1 --arg i32[]:0 --print 0 | tail -1 \
// RUN:   | grep -x 4080
kernel void full(global int *count) {
  long16 v = 0;
  while (printf("%.0v16ld%.0v16ld%.0v16ld%.0v16ld%.0v16ld%.0v16ld%.0v16ld%.0v16ld\n", v, v, v, v, v,
                v, v, v) == 0)
    ++*count;
}

// RUN: %status 1 gputd run %t.llc --kernel damages --global 1 --local 1 2>&1 \
// RUN:   | grep 'a record in the buffer of printf that fits none of its formats'
global int *__printf_alloc(uint bytes);
kernel void damages(void) { *__printf_alloc(4) = 1000; }
