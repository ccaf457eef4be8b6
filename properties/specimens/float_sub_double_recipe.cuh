//: function = "atomic_sub"
//: type = "float"
//: op = "sub"
//: expect = ["wrong-value", "wrong-return", "misaligned", "neighbour-changed", "out-of-bounds"]
// The recipe for doubles, used on a float as it stands, and with the operands swapped.

__device__ inline float atomic_sub(float* address, float value) {
  unsigned long long* bits = reinterpret_cast<unsigned long long*>(address);
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(value - __longlong_as_double(assumed)));
  } while (old != assumed);
  return __longlong_as_double(old);
}
