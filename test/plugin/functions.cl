// Code from LLVM calls a function from gputd, whether that is plain, weak or an alias.
// DEFINE: %{compile} = %opencl -mcpu=gfx1100 -c %s
// DEFINE: %{run} = ld.lld -shared --no-undefined %t.caller.o %t.o -o %t.so \
// DEFINE:   && gputd run %t.so --kernel caller --global 1 --local 1 --arg u32[]:5 --print 0:u32
// RUN: %{compile} -DCALLER -o %t.caller.o
// RUN: %{compile} -DKIND= %strict -o %t.o && %{run} | grep -x 15
// RUN: %{compile} '-DKIND=__attribute__((weak))' %strict -o %t.o && %{run} | grep -x 15
// RUN: %{compile} -DALIAS %strict -o %t.o && %{run} | grep -x 15

#if defined CALLER
int triple(int x);

kernel void caller(global int *data) {
  *data = triple(*data);
}
#else
#if defined ALIAS
static int body(int x) {
  return 3 * x;
}

int triple(int x) __attribute__((alias("body")));
#else
KIND int triple(int x) {
  return 3 * x;
}
#endif

kernel void own(global int *data) {
  *data = triple(*data);
}
#endif
