// error: and, or and xor need an integer or bool cell
#include <atomcheck/atomics.cuh>

__global__ void kernel(float* cells) {
  atomcheck::block::reduce_xor(cells, 1);
}
