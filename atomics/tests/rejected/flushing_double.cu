// error: fetch_add_flushing_subnormals needs a float cell
#include <atomcheck/atomics.cuh>

__global__ void kernel(double* cells) {
  atomcheck::fetch_add_flushing_subnormals(cells, 1);
}
