//: [defaults]
//: type = "float"
//: op = "max"
//: [[subject]]
//: function = "atomic_max"
//: expect = "wrong-value"
//: [[subject]]
//: name = "float_max_by_integers twin"
//: function = "atomic_max_twin"
//: expect = "nan-order"
// Signed max for positive operands, unsigned min for negative ones. But -0 is >= 0.

__device__ inline float max_by_sign(float* address, float value, bool positive) {
  if (positive) {
    return __int_as_float(atomicMax(reinterpret_cast<int*>(address), __float_as_int(value)));
  }
  return __uint_as_float(atomicMin(reinterpret_cast<unsigned*>(address), __float_as_uint(value)));
}

__device__ inline float atomic_max(float* address, float value) {
  return max_by_sign(address, value, value >= 0);
}

__device__ inline float atomic_max_twin(float* address, float value) {
  return max_by_sign(address, value, __float_as_int(value) >= 0);
}
