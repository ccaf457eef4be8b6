//: function = "atomic_add"
//: type = "float"
//: op = "add"
//: expect = "zero-sign"
// Saves the first load by guessing +0, and then offers the operand itself, but +0 + -0 is +0.

__device__ inline float atomic_add(float* address, float value) {
  int* bits = reinterpret_cast<int*>(address);
  int assumed = 0;
  int old = atomicCAS(bits, assumed, __float_as_int(value));
  while (old != assumed) {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(__int_as_float(assumed) + value));
  }
  return __int_as_float(old);
}
