//: [defaults]
//: arch = "sm_86"
//: space = "global"
//: flags = ["-std=c++17"]
//: expect = "pass"
//: type = "unsigned"
//: op = "add"
//: [[subject]]
//: name = "acq_rel"
//: function = "ordered_add<true, true>"
//: order = "acq_rel"
//: [[subject]]
//: name = "no release"
//: function = "ordered_add<false, true>"
//: order = "acq_rel"
//: expect = "memory-order"
//: [[subject]]
//: name = "no acquire"
//: function = "ordered_add<true, false>"
//: order = "acquire"
//: expect = "memory-order"
//: [[subject]]
//: name = "system scope"
//: function = "atomicAdd_system"
//: scope = "system"
//: [[subject]]
//: name = "device scope for the system"
//: function = "atomicAdd"
//: scope = "system"
//: expect = "lost-update"
//: [[subject]]
//: name = "a lock"
//: function = "locked_add<true>"
//: setup = "free_the_lock"
//: [[subject]]
//: name = "a lock with no acquire"
//: function = "locked_add<false>"
//: setup = "free_the_lock"
//: expect = "lost-update"
//: [[subject]]
//: name = "a lock that is not set up"
//: function = "locked_add<true>"
//: expect = "hang"
//: [[subject]]
//: name = "a lock with a time-out"
//: function = "impatient_add"
//: expect = "lost-update"
//: [[subject]]
//: name = "a lock that block 255 takes with 0"
//: function = "add_as_owner"
//: expect = "lost-update"
// Right and wrong claims of an order or a scope, and locks.

template <bool releases, bool acquires>
__device__ unsigned ordered_add(unsigned* cell, unsigned value) {
  if (releases) __threadfence();
  const unsigned old = atomicAdd(cell, value);
  if (acquires) __threadfence();
  return old;
}

__device__ int lock = 1;

__device__ inline void free_the_lock() {
  lock = 0;
}

__device__ inline unsigned add_and_unlock(volatile unsigned* cell, unsigned value, int* word) {
  const unsigned old = *cell;
  *cell = old + value;
  __threadfence();
  atomicExch(word, 0);
  return old;
}

template <bool acquires>
__device__ unsigned locked_add(unsigned* cell, unsigned value) {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  if (acquires) __threadfence();
  return add_and_unlock(cell, value, &lock);
}

__device__ int other_lock;

__device__ inline unsigned impatient_add(unsigned* cell, unsigned value) {
  for (int tries = 0; tries < 20 && atomicCAS(&other_lock, 0, 1) != 0; ++tries) {
  }
  __threadfence();
  return add_and_unlock(cell, value, &other_lock);
}

__device__ inline unsigned add_as_owner(unsigned* cell, unsigned value) {
  while (atomicCAS(&other_lock, 0, static_cast<unsigned char>(blockIdx.x + 1)) != 0) {
  }
  __threadfence();
  return add_and_unlock(cell, value, &other_lock);
}
