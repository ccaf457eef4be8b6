//: function = "atomic_add"
//: type = "float"
//: op = "add"
//: expect = ["hang", "lost-update"]
// The textbook loop, but comparing floats: a NaN never equals itself, and -0 equals +0.

__device__ inline float atomic_add(float* address, float value) {
  float old = *address, assumed;
  do {
    assumed = old;
    old = __int_as_float(atomicCAS(reinterpret_cast<int*>(address), __float_as_int(assumed),
                                   __float_as_int(assumed + value)));
  } while (old != assumed);
  return old;
}
