// error: unsupported cell type
#include <atomcheck/atomics.cuh>

__global__ void kernel(float3* cells) {
  atomcheck::warp::fetch_add(cells, cells[1]);
}
