//: function = "atomic_add"
//: type = "unsigned"
//: op = "add"
//: expect = "not-linearizable"
// Returns what it saw just before its add, which another call may have changed since.

__device__ inline unsigned atomic_add(unsigned* address, unsigned value) {
  const unsigned before = *static_cast<volatile unsigned*>(address);
  atomicAdd(address, value);
  return before;
}
