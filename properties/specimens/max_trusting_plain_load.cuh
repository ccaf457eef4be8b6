//: [defaults]
//: type = "int"
//: op = "max"
//: [[subject]]
//: function = "atomic_max"
//: expect = "stale-read"
//: [[subject]]
//: name = "max_trusting_plain_load twin"
//: function = "atomic_max_twin"
//: expect = "pass"
// Skips the atomic if the cell looks large enough, and then returns what may be an old value.

__device__ inline int atomic_max(int* address, int value) {
  const int seen = *address;
  return seen >= value ? seen : atomicMax(address, value);
}

__device__ inline int atomic_max_twin(int* address, int value) {
  const int seen = *static_cast<volatile int*>(address);
  return seen >= value ? seen : atomicMax(address, value);
}
