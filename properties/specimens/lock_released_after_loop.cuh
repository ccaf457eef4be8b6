//: [defaults]
//: type = "int"
//: op = "add"
//: [[subject]]
//: function = "locked_add"
//: expect = { sm_61 = "hang", default = "pass" }
//: [[subject]]
//: name = "lock_released_after_loop twin"
//: function = "locked_add_twin"
//: expect = "pass"
// In lock step, the lane that wins the lock waits at the loop's end for the lanes that lost.

__device__ int add_lock;

__device__ inline int add_and_unlock(int* address, int value) {
  __threadfence();
  const int old = *address;
  *address = static_cast<int>(static_cast<unsigned>(old) + value);
  __threadfence();
  atomicExch(&add_lock, 0);
  return old;
}

__device__ inline int locked_add(int* address, int value) {
  while (atomicCAS(&add_lock, 0, 1) != 0) {
  }
  return add_and_unlock(address, value);
}

// The lanes leave together, so that the compiler cannot move the release out of the loop.
__device__ inline int locked_add_twin(int* address, int value) {
  const unsigned lanes = __activemask();
  int old = 0;
  bool done = false;
  do {
    if (!done && atomicCAS(&add_lock, 0, 1) == 0) {
      old = add_and_unlock(address, value);
      done = true;
    }
  } while (!__all_sync(lanes, done));
  return old;
}
