//: function = "atomic_max"
//: type = "long long"
//: op = "max"
//: expect = "wrong-value"
// The cast picks the unsigned overload, for which every negative number is large.

__device__ inline long long atomic_max(long long* cell, long long value) {
  return atomicMax(reinterpret_cast<unsigned long long*>(cell),
                   static_cast<unsigned long long>(value));
}
