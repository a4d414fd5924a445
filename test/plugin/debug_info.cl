// Debug information is no reason to fall back, unless it is wanted in a file of its own.
// DEFINE: %{compile} = %opencl -mcpu=gfx1100 %strict -c %s
// RUN: %{compile} -g -o %t.o && llvm-dwarfdump --verify --quiet %t.o
// RUN: llvm-dwarfdump -a %t.o | FileCheck %s
// RUN: %{compile} -gline-tables-only -o %t.o && llvm-dwarfdump -a %t.o | FileCheck %s
// RUN: not %{compile} -g -Xclang -split-dwarf-file -Xclang %t.dwo -o %t.o 2>&1 \
// RUN:   | grep "debug information in a file of its own"

// CHECK: DW_AT_producer ("gputd")
kernel void k(global int *out) {
  // CHECK: {{^0x[0-9a-f]+}} [[@LINE+1]] 8
  *out = 1;
}
