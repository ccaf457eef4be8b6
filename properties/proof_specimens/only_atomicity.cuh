//: function = "atomic_add"
//: type = "unsigned"
//: op = "add"
//: space = "global"
//: expect = "lost-update"
// Atomic only among the threads of one block, while callers come from many.

__device__ inline unsigned atomic_add(unsigned* address, unsigned value) {
  return atomicAdd_block(address, value);
}
