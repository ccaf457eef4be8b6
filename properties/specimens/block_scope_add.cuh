//: [defaults]
//: type = "int"
//: op = "add"
//: [[subject]]
//: function = "atomic_add"
//: expect = "lost-update"
//: [[subject]]
//: name = "block_scope_add twin"
//: function = "atomic_add_twin"
//: expect = "pass"
// Atomic only among the threads of one block.

__device__ inline int atomic_add(int* address, int value) {
  return atomicAdd_block(address, value);
}

__device__ inline int atomic_add_twin(int* address, int value) {
  return atomicAdd(address, value);
}
