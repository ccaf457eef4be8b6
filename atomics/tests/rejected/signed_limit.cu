// error: inc and dec need an unsigned integer cell
#include <atomcheck/atomics.cuh>

__global__ void kernel(int* cells) {
  atomcheck::fetch_inc(cells, 9);
}
