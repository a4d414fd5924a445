global int launches;

kernel void count(global float *out, float third) {
  out[0] = ++launches;
  out[1] = third + 1;
}
