// error: only a cuda::memory_order and a cuda::thread_scope may follow
#include <atomcheck/atomics.cuh>

__global__ void kernel(float* cells) {
  atomcheck::fetch_add(cells, 1, 2);
}
