#include <atomcheck/atomics.cuh>

__global__ void halve(float* cell) {
  atomcheck::fetch_div(cell, 2);
}
