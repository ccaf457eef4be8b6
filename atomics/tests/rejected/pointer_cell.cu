// error: unsupported cell type
#include <atomcheck/atomics.cuh>

__global__ void kernel(int** cells) {
  atomcheck::fetch_update(cells, [](int* old) { return old + 1; });
}
