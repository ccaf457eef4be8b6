// error: unsupported cell type
#include <atomcheck/atomics.cuh>

__global__ void kernel(int** cells) {
  atomcheck::fetch_add(cells, cells[1]);
}
