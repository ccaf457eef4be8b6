//: [defaults]
//: function = "atomic_sub"
//: op = "sub"
//: [[subject]]
//: name = "sub_as_native_add<float> in global memory"
//: type = "float"
//: space = "global"
//: expect = "flushes-subnormals"
//: [[subject]]
//: name = "sub_as_native_add<float> in shared memory"
//: type = "float"
//: space = "shared"
//: expect = "pass"
//: [[subject]]
//: name = "sub_as_native_add<double>"
//: type = "double"
//: expect = "pass"
// The hardware's own add, of the negated value.

template <typename T>
__device__ T atomic_sub(T* address, T value) {
  return atomicAdd(address, -value);
}
