__device__ double atomic_max(double* cell, double value) {
  auto* bits = reinterpret_cast<unsigned long long*>(cell);
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    const double larger = fmaxf(__longlong_as_double(assumed), value);
    old = atomicCAS(bits, assumed, __double_as_longlong(larger));
  } while (old != assumed);
  return __longlong_as_double(old);
}
