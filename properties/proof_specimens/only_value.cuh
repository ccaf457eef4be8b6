//: function = "atomic_add"
//: type = "unsigned"
//: op = "add"
//: expect = "lost-update"
// A retry expects the new contents, but still offers the sum that it made from the first.

__device__ inline unsigned atomic_add(unsigned* address, unsigned value) {
  unsigned old = *address, assumed;
  const unsigned sum = old + value;
  do {
    assumed = old;
    old = atomicCAS(address, assumed, sum);
  } while (old != assumed);
  return old;
}
