#include "builtins.h"

typedef struct Node {
  global struct Node *next;
  int value;
} Node;

global int total = 5;

kernel void walk(global Node *node) {
  for (; node; node = node->next)
    total += node->value;
}

kernel void twice(global int *restrict out, global const int *in) {
  unsigned index = GROUP * 64 + ID;
  out[index] = 2 * in[index];
}

kernel void count(global int *counter) {
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}
