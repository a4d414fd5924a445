/* C = A x B, for n x n matrices. Each work-item keeps a tile of C in registers: enough of them
 * that the size of a chip's register file decides how many waves it can hold. */
#define TILE 8

kernel __attribute__((reqd_work_group_size(8, 8, 1))) void
matmul(const global float *restrict a, const global float *restrict b, global float *restrict c,
       int n) {
  int row = TILE * get_global_id(1), column = TILE * get_global_id(0);
  float8 sums[TILE] = {0};
  for (int k = 0; k < n; k++) {
    float8 across = vload8(0, b + k * n + column);
#pragma unroll
    for (int i = 0; i < TILE; i++)
      sums[i] += a[(row + i) * n + k] * across;
  }
#pragma unroll
  for (int i = 0; i < TILE; i++)
    vstore8(sums[i], 0, c + (row + i) * n + column);
}
