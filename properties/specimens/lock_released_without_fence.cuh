//: [defaults]
//: type = "int"
//: op = "add"
//: [[subject]]
//: function = "locked_add<false>"
//: expect = "lost-update"
//: [[subject]]
//: name = "lock_released_without_fence twin"
//: function = "locked_add<true>"
//: expect = "pass"
// The cell is volatile, but that does not keep the unlock from overtaking the store.

__device__ int add_lock;

template <bool fences>
__device__ int locked_add(volatile int* address, int value) {
  const unsigned lanes = __activemask();
  int old = 0;
  bool done = false;
  do {
    if (!done && atomicCAS(&add_lock, 0, 1) == 0) {
      __threadfence();
      old = *address;
      *address = static_cast<int>(static_cast<unsigned>(old) + value);
      if (fences) __threadfence();
      atomicExch(&add_lock, 0);
      done = true;
    }
  } while (!__all_sync(lanes, done));
  return old;
}
