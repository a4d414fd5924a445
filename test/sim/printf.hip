// HIP's printf, through hostcalls and through a buffer, and its assert.

// RUN: %with_library %s gfx1030 %t.hostcall
// RUN: %with_library %s gfx90a %t.buffered -mprintf-kind=buffered
// DEFINE: %{each} = for code in %t.hostcall.llc %t.hostcall.gputd %t.buffered.llc %t.buffered.gputd
// DEFINE: %{one} = gputd run $code --global 1 --local 1 --kernel
#include "Inputs/hip_device.h"

// RUN: %{each}; do %{one} forms --arg u8[]:104,105,0 | FileCheck %s --strict-whitespace \
// RUN:   --match-full-lines || exit; done
//      CHECK:-1 4294967295 -5000000000 ff 0X1F 017 -128 65535 x %
// CHECK-NEXT:[   42] [42   ] [00042] [+42] [ 42] [  042] [42   ] [3.14]
// CHECK-NEXT:1.500000 1.000000e+100 0.0001 -inf 0x1p-1
// CHECK-NEXT:a string that is longer than the fifty-six bytes of a packet|8 bytes.|hi|  h|7
// CHECK-NEXT:0x1234 (nil)
KERNEL forms(const char *text) {
  printf("%d %u %lld %x %#X %#o %hhd %hu %c %%\n", -1, -1, -5000000000LL, 255, 31, 15, 128, -1,
         'x');
  printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%5.3d] [%*d] [%.*f]\n", 42, 42, 42, 42, 42, 42, -5, 42,
         2, 3.14159);
  printf("%f %e %g %f %a\n", 1.5f, 1e100, 1e-4, -__builtin_inf(), 0.5);
  printf("%s|%s|%s|%3.1s|%d\n", "a string that is longer than the fifty-six bytes of a packet",
         "8 bytes.", text, text, 7);
  printf("%p %p\n", (void *)0x1234, nullptr);
}

// A format may come from anywhere. This one is "%n%y%s %999999999999d %d %".
// RUN: printf '%%%%n%%%%y%%%%s %%%%999999999999d %%%%d %%%%\0' > %t.format
// RUN: %{each}; do %{one} untrusted --arg file:%t.format > %t.out || exit; \
// RUN:   tr -s ' ' < %t.out | grep -x '%%yA 3 %%d %%' && test $(wc -c < %t.out) = 65544 || exit; \
// RUN:   done
KERNEL untrusted(const char *format) {
  printf(format, 1, 'A', 3);
}

// Hostcalls return the length.
// RUN: code=%t.hostcall.gputd; %{one} length --arg u32[]:0 --print 0 | xargs | grep -x '123 4'
// RUN: %{one} length --arg u32[]:0 --json | grep -F '"stdout": "123\n"'
KERNEL length(int *out) {
  *out = printf("%d\n", 123);
}

// Each line comes once and in order, though the last workgroups share a word, which undoes a run
// on threads.
// RUN: seq 4096 128 8191 > %t.expected
// RUN: %{each}; do for allow in undefined races; do gputd run $code --kernel late --global 8192 \
// RUN:   --local 128 --arg zeros:32772 --threads 4 --allow $allow | diff - %t.expected || exit; \
// RUN:   done; done
KERNEL late(volatile int *out) {
  for (int i = 0; i < 200; i++)
    out[global_id()] = i;
  if (global_id() >= 4096 && global_id() % 128 == 0)
    printf("%d\n", global_id());
  if (global_id() >= 7168)
    out[8192] = 1;
}

// All lanes at once, in waves that are interrupted in the middle of their messages.
// RUN: seq 0 255 | sed 's/.*/& & & & & & & &/' > %t.expected
// RUN: %{each}; do gputd run $code --kernel all --global 256 --local 256 | sort -n \
// RUN:   | diff - %t.expected || exit; done
KERNEL all() {
  int id = global_id();
  printf("%d %d %d %d %d %d %d %d\n", id, id, id, id, id, id, id, id);
}

// printf orders nothing.
// RUN: %{each}; do not gputd run $code --kernel racy --global 2 --local 1 --arg zeros:4 2>&1 \
// RUN:   | grep 'which workgroup 0,0,0 wrote with no synchronization since' || exit; done
KERNEL racy(int *shared) {
  if (global_id() == 0)
    *shared = 1;
  printf("between\n");
  if (global_id() == 1)
    *shared = 2;
}

// RUN: code=%t.hostcall.llc; %{one} asserts --arg u32:0
// RUN: for code in %t.hostcall.llc %t.hostcall.gputd; do \
// RUN:   %status 1 %{one} asserts --arg u32:1 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=ASSERT || exit; done
//      ASSERT: {{^}}k.hip:1: Device-side assertion `!fails' failed.
// ASSERT-NEXT: error: {{.*}} traps, since an assertion failed: k.hip:1: Device-side assertion
KERNEL asserts(int fails) {
  const char format[] = "k.hip:1: Device-side assertion `%s' failed.\n", what[] = "!fails";
  if (!fails)
    return;
  Word message = __ockl_fprintf_stderr_begin();
  message = __ockl_fprintf_append_string_n(message, format, sizeof format, false);
  __ockl_fprintf_append_string_n(message, what, sizeof what, true);
  __builtin_trap();
}

// RUN: %{each}; do %status 1 %{one} aborts > %t.out 2> %t.err; \
// RUN:   grep -x 'last words' %t.out && grep 'traps$' %t.err || exit; done
KERNEL aborts() {
  printf("last words\n");
  __builtin_trap();
}
