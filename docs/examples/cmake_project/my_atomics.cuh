#pragma once

#include <atomcheck/atomics.cuh>

__device__ inline float my_mul(float* address, float value) {
  auto* const word = reinterpret_cast<unsigned*>(address);
  unsigned old = *word;
  unsigned assumed = 0;
  do {
    assumed = old;
    old = atomicCAS(word, assumed, __float_as_uint(__uint_as_float(assumed) * value));
  } while (old != assumed);
  return __uint_as_float(old);
}

__device__ inline double my_max(double* address, double value) {
  return atomcheck::fetch_max(address, value);
}
