//: [defaults]
//: type = "float"
//: op = "add"
//: [[subject]]
//: function = "atomic_add"
//: expect = { sm_61 = ["lost-update", "not-linearizable"], default = "flushes-subnormals" }
//: [[subject]]
//: name = "plain_read_and_write twin"
//: function = "atomic_add_twin"
//: expect = "flushes-subnormals"
// The fallback for older cards is not atomic at all.

__device__ inline float atomic_add(float* address, float value) {
#if __CUDA_ARCH__ >= 700
  return atomicAdd(address, value);
#else
  const float old = *address;
  *address = old + value;
  return old;
#endif
}

__device__ inline float atomic_add_twin(float* address, float value) {
  return atomicAdd(address, value);
}
