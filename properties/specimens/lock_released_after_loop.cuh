//: function = "locked_add"
//: type = "int"
//: op = "add"
//: expect = { sm_61 = "hang", default = "pass" }
// In lock step, the lane that wins the lock waits at the loop's end for the lanes that lost.

__device__ int add_lock;

__device__ inline int locked_add(int* address, int value) {
  while (atomicCAS(&add_lock, 0, 1) != 0) {
  }
  __threadfence();
  const int old = *address;
  *address = static_cast<int>(static_cast<unsigned>(old) + value);
  __threadfence();
  atomicExch(&add_lock, 0);
  return old;
}
