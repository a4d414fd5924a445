// A fallback names its reason, and leaves exactly what LLVM alone writes.
// DEFINE: %{compile} = %opencl -mcpu=gfx1100 -c %s
// RUN: %{compile} -finstrument-functions-after-inlining -o %t.stock.o
// RUN: %{compile} -finstrument-functions-after-inlining -fpass-plugin=%plugin -o %t.o 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: cmp %t.stock.o %t.o
// REFUSED: remark: falling back to LLVM: gputd cannot compile this module: function 'first'{{(, at .*)?}}: {{.*}}instrument-function
// REFUSED-NOT: falling back
//
// RUN: %{compile} -finstrument-functions-after-inlining -fpass-plugin=%plugin -Rpass-missed=gputd -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED
// RUN: %{compile} -finstrument-functions-after-inlining -fpass-plugin=%plugin -mllvm -gputd-quiet -o %t.o 2>&1 | count 0
//
// In strict mode it is an error, and leaves no file.
// RUN: rm %t.o
// RUN: not %{compile} -finstrument-functions-after-inlining %strict -o %t.o 2>&1 | FileCheck %s -DWHY="function 'first'"
// RUN: not %{compile} -fstack-usage %strict -o %t.o 2>&1 | FileCheck %s -DWHY="a stack usage file"
// RUN: not %{compile} -ffunction-sections %strict -o %t.o 2>&1 | FileCheck %s -DWHY="a section for each"
// RUN: not %{compile} -fdata-sections %strict -o %t.o 2>&1 | FileCheck %s -DWHY="a section for each"
// RUN: not %{compile} -fstack-size-section %strict -o %t.o 2>&1 | FileCheck %s -DWHY="a section of stack sizes"
// RUN: not %{compile} -flto %strict -o %t.o 2>&1 | FileCheck %s -DWHY="the device code is written as IR"
// RUN: not %{compile} -flto=thin %strict -o %t.o 2>&1 | FileCheck %s -DWHY="the device code is written as IR"
// RUN: not %{compile} -target amdgcn-mesa-mesa3d %strict -o %t.o 2>&1 | FileCheck %s -DWHY="the target's operating system"
// RUN: %{compile} -finstrument-functions-after-inlining -emit-llvm -o %t.bc
// RUN: not %llc -load-pass-plugin %plugin -gputd-strict %t.bc -o %t.o 2>&1 | FileCheck %s -DWHY="function 'first'"
// RUN: not %llc -load-pass-plugin %plugin -gputd-strict -stop-after=finalize-isel %t.bc -o %t.o 2>&1 \
// RUN:   | FileCheck %s -DWHY="only some of LLVM's passes"
// RUN: not test -e %t.o
// CHECK: error: gputd cannot compile this module: [[WHY]]
//
// A remark must not change the code, so asking for LLVM's is no reason to fall back.
// RUN: %{compile} %strict -Rpass-analysis=kernel-resource-usage -o %t.o 2>&1 \
// RUN:   | grep -F 'use -Rpass-analysis=gputd'

kernel void first(global int *out) {
  *out = 1;
}
