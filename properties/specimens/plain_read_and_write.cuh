//: function = "atomic_add"
//: type = "float"
//: op = "add"
//: expect = { sm_61 = ["lost-update", "not-linearizable"], default = "flushes-subnormals" }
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
