//: function = "atomic_add"
//: type = "unsigned"
//: op = "add"
//: expect = "hang"
// Never learns what the cell holds now, so after one miss it waits for the old value to return.

__device__ inline unsigned atomic_add(unsigned* address, unsigned value) {
  const unsigned old = *address;
  while (atomicCAS(address, old, old + value) != old) {
  }
  return old;
}
