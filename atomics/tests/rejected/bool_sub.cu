// error: sub and div have no meaning for a bool cell
#include <atomcheck/atomics.cuh>

__global__ void kernel(bool* cells) {
  atomcheck::fetch_sub(cells, true);
}
