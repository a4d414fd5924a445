#include "device.h"

KERNEL add(int *data, int amount) {
  data[global_id()] += amount;
}

KERNEL multiply(int *data, int factor) {
  data[global_id()] *= factor;
}

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 128))) tiled(int *data) {
  SHARED volatile int tile[4096];
  tile[local_id()] = data[0];
}

__attribute__((device)) int counter = 7;

__attribute__((managed)) int shared_counter = 70;

KERNEL count() {
  counter++;
  shared_counter++;
}
