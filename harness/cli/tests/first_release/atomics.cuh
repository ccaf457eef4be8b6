// The saved probes hold this file's hash, so it must not change.
#pragma once

__device__ inline int right_add(int* cell, int value) {
  return atomicAdd(cell, value);
}

__device__ inline int racy_add(int* cell, int value) {
  const int old = *cell;
  *cell = old + value;
  return old;
}

__device__ inline void unsigned_max(int* cell, int value) {
  atomicMax(reinterpret_cast<unsigned*>(cell), static_cast<unsigned>(value));
}

template <typename Cell>
__device__ Cell swap(Cell* cell, Cell expected, Cell value) {
  return atomicCAS(cell, expected, value);
}
