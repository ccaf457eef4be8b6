// error: updating more than 8 bytes as a whole needs sm_90
// target: sm_86
#include <atomcheck/atomics.cuh>

__global__ void kernel(__int128* cells) {
  atomcheck::fetch_add(cells, 1);
}
