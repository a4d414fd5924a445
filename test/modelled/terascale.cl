// RUN: %bitcode %s -o %t.bc
// RUN: gputd-llc --verify -mcpu=cypress %t.bc | FileCheck %s --check-prefixes=BOTH,VLIW5
// RUN: gputd-llc --verify -mcpu=cayman %t.bc | FileCheck %s --check-prefixes=BOTH,VLIW4
// BOTH: {{^}}; gputd-listing 1: code for a model of {{[a-z]+}}, which no GPU loads

// A reciprocal goes to T, or takes three slots.
// BOTH-LABEL: .kernel slots
// VLIW5:      RECIP_IEEE * T
// VLIW5-NOT:  RECIP_IEEE
// VLIW4:      RECIP_IEEE   T{{[0-9]+}}.X
// VLIW4-NEXT: RECIP_IEEE   T{{[0-9]+}}.Y
// VLIW4-NEXT: RECIP_IEEE {{.*}}T{{[0-9]+}}.Z
kernel void slots(global float *v) {
  v[0] = __builtin_amdgcn_rcpf(v[0]);
}

// BOTH-LABEL: .kernel vector
// VLIW5-COUNT-3: ADD   T
// VLIW5-NEXT: ADD {{.*}} 1.0,
kernel void vector(global float4 *v) {
  v[0] += 1;
}

// A result reaches the next bundle without a register read.
// BOTH-LABEL: .kernel multiply
// VLIW5:      MULLO_INT * T
// VLIW5-NEXT: XOR_INT {{.*}} PS,
// VLIW4-COUNT-3: MULLO_INT   T
// VLIW4-NEXT: MULLO_INT * T
kernel void multiply(global int *v) {
  v[0] = v[0] * v[1] ^ 1;
}

// BOTH-LABEL: .kernel doubles
// BOTH-COUNT-4: MUL_64
// BOTH-COUNT-2: ADD_64
// BOTH-NOT: _64 {{.*}}T{{[0-9]+}}.{{.}},
kernel void doubles(global double *v) {
  double product = v[0] * v[1];
  v[0] = product + v[2];
}

// BOTH-LABEL: .kernel branch
// BOTH:      ALU_PUSH_BEFORE KC0[CB0:0-32], KC1[]
// BOTH:      PRED_SETGT_UINT * ExecMask,PredicateBit (MASKED), KC0[0].Z, T0.X,
// BOTH-NEXT: JUMP [[JOIN:L[0-9]+]]
// BOTH:      [[JOIN]]:
// BOTH-NEXT: POP
kernel void branch(global int *v, uint n) {
  if (__builtin_amdgcn_workitem_id_x() < n)
    v[0] = 1;
}

// The workgroup's size costs no instruction.
// BOTH-LABEL: .kernel size
// BOTH-NOT: {{AND_INT|VTX_READ}}
// BOTH: CF_END
kernel void size(global int *v) {
  v[0] = __builtin_amdgcn_workgroup_size_x();
}
