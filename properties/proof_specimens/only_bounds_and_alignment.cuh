//: function = "atomic_add"
//: type = "unsigned"
//: op = "add"
//: expect = "out-of-bounds"
// Warms the cache with the next element, which the last one does not have.

__device__ inline unsigned atomic_add(unsigned* address, unsigned value) {
  [[maybe_unused]] const unsigned next = static_cast<volatile unsigned*>(address)[1];
  return atomicAdd(address, value);
}
