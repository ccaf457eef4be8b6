// A spin lock around a counter. FIXES says how many of its three faults are mended.
#include <cassert>

__device__ int lock, counter;

__device__ void count() {
#if FIXES == 0
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  ++counter;
  atomicExch(&lock, 0);
#else
  for (bool done = false; !done;) {
    if (atomicCAS(&lock, 0, 1) != 0) continue;
    if (FIXES >= 3) __threadfence();
    ++counter;
    if (FIXES >= 2) __threadfence();
    atomicExch(&lock, 0);
    done = true;
  }
#endif
}

__device__ void verify() {
  assert(counter == 4);
}
