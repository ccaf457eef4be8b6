// error: unsupported cell type
#include <atomcheck/atomics.cuh>

__global__ void kernel(const int* cells) {
  atomcheck::compare_exchange(cells, 0, 1);
}
