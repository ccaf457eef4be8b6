//: function = "atomic_sub"
//: type = ["float", "double"]
//: op = "sub"
//: expect = "pass"
// The textbook loop: a compare-and-swap of the right width, and bits compared.

__device__ inline float atomic_sub(float* address, float value) {
  int* bits = reinterpret_cast<int*>(address);
  int old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(__int_as_float(assumed) - value));
  } while (old != assumed);
  return __int_as_float(old);
}

__device__ inline double atomic_sub(double* address, double value) {
  unsigned long long* bits = reinterpret_cast<unsigned long long*>(address);
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) - value));
  } while (old != assumed);
  return __longlong_as_double(old);
}
