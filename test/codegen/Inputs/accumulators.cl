typedef float Tile __attribute__((ext_vector_type(32)));

/* TILES sums of 32 registers go round a loop, and PLAIN other values live across it. */
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void sums(global float *data, int steps) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  volatile global float *own = data + lane;
  Tile tiles[TILES] = {0};
  float plain[PLAIN], a = *own, total = 0;
#pragma unroll
  for (int i = 0; i < PLAIN; i++)
    plain[i] = *own;
#pragma nounroll
  for (int step = 0; step < steps; step++)
#pragma unroll
    for (int i = 0; i < TILES; i++)
      tiles[i] = __builtin_amdgcn_mfma_f32_32x32x1f32(a, i + 1, tiles[i], 0, 0, 0);
#pragma unroll
  for (int i = 0; i < 32 * TILES; i++)
    total += tiles[i / 32][i % 32];
#pragma unroll
  for (int i = 0; i < PLAIN; i++)
    total += plain[i];
  *own = total;
}
