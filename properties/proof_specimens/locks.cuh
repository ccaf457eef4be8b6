//: [defaults]
//: type = "int"
//: op = "add"
//: arch = ["sm_86"]
//: space = "global"
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "one word"
//: function = "locked_add<Swap, OneWord>"
//: space = ["global", "shared"]
//: [[subject]]
//: name = "exchange after a peek"
//: function = "locked_add<PeekThenExchange, Masked>"
//: [[subject]]
//: name = "a prime table"
//: function = "locked_add<Swap, Prime>"
//: [[subject]]
//: name = "a prime table, 32 bits"
//: function = "locked_add<Swap, PrimeOfLowBits>"
//: [[subject]]
//: name = "a mixed hash"
//: function = "locked_add<Ordered, Mixed>"
//: [[subject]]
//: name = "an owner"
//: function = "locked_add<Owned<1024>, Masked>"
//: [[subject]]
//: name = "a bit each"
//: function = "add_under_a_bit<Bit::right>"
//: [[subject]]
//: name = "tickets"
//: function = "locked_add<Tickets<Turn::right>, OneWord>"
//: [[subject]]
//: name = "taken by an or"
//: function = "locked_add<Or, Masked>"
//: [[subject]]
//: name = "a counter beside each word"
//: function = "add_and_count<1>"
//: [[subject]]
//: name = "in lock step"
//: function = "add_inside_the_loop<true>"
//: arch = ["sm_61", "sm_86"]
//: [[subject]]
//: name = "two halves under a lock"
//: function = "max_of_halves"
//: type = "unsigned long long"
//: op = "max"
//: [[subject]]
//: name = "wrong: waits in lock step"
//: function = "locked_add<Swap, OneWord>"
//: arch = ["sm_61"]
//: [[subject]]
//: name = "wrong: no acquire"
//: function = "locked_add<NoAcquire, OneWord>"
//: [[subject]]
//: name = "wrong: no release"
//: function = "locked_add<NoRelease, OneWord>"
//: [[subject]]
//: name = "wrong: fences for one block"
//: function = "locked_add<BlockFences, OneWord>"
//: [[subject]]
//: name = "wrong: a lock for one block"
//: function = "locked_add<BlockLock, OneWord>"
//: [[subject]]
//: name = "wrong: a plain unlock"
//: function = "locked_add<PlainUnlock, OneWord>"
//: [[subject]]
//: name = "wrong: tests, then sets"
//: function = "locked_add<TestThenSet, OneWord>"
//: [[subject]]
//: name = "wrong: a waiter frees the lock"
//: function = "locked_add<Impatient, OneWord>"
//: [[subject]]
//: name = "wrong: an owner that is 0"
//: function = "locked_add<Owned<256>, OneWord>"
//: [[subject]]
//: name = "wrong: unlocks with 2"
//: function = "locked_add<LeftTaken, OneWord>"
//: [[subject]]
//: name = "wrong: a lock for each block"
//: function = "locked_add<Swap, ByBlock>"
//: [[subject]]
//: name = "wrong: a lock for each operand"
//: function = "locked_add<Swap, ByOperand>"
//: [[subject]]
//: name = "wrong: a negative index"
//: function = "locked_add<Swap, Signed>"
//: [[subject]]
//: name = "wrong: keeps the lock on one path"
//: function = "add_inside_the_loop<false>"
//: [[subject]]
//: name = "wrong: clears other bits"
//: function = "add_under_a_bit<Bit::clears_another>"
//: [[subject]]
//: name = "wrong: skips a ticket"
//: function = "locked_add<Tickets<Turn::skipped>, OneWord>"
//: [[subject]]
//: name = "wrong: reads before the lock"
//: function = "add_reading_early"
//: [[subject]]
//: name = "wrong: writes after the lock"
//: function = "add_writing_late"
//: [[subject]]
//: name = "wrong: unlocks in between"
//: function = "add_in_two_sections"
//: [[subject]]
//: name = "wrong: one path takes no lock"
//: function = "add_with_a_fast_path"
//: [[subject]]
//: name = "wrong: two locks"
//: function = "add_under_either_lock"
//: [[subject]]
//: name = "wrong: a counter in another word"
//: function = "add_and_count<2>"
//: [[subject]]
//: name = "wrong: a bit for each operand"
//: function = "add_under_a_bit<Bit::by_operand>"
//: [[subject]]
//: name = "wrong: no bit for one cell"
//: function = "add_under_a_bit<Bit::none_for_one>"
//: [[subject]]
//: name = "wrong: enters one turn early"
//: function = "locked_add<Tickets<Turn::early>, OneWord>"
//: [[subject]]
//: name = "wrong: a dispenser for each block"
//: function = "locked_add<Tickets<Turn::by_block>, OneWord>"
//: [[subject]]
//: name = "wrong: draws two tickets"
//: function = "locked_add<Tickets<Turn::two_tickets>, OneWord>"
//: [[subject]]
//: name = "wrong: throws its ticket away"
//: function = "add_unless_zero"
//: [[subject]]
//: name = "wrong: tickets in lock step"
//: function = "locked_add<Tickets<Turn::right>, OneWord>"
//: arch = ["sm_61"]
//: [[subject]]
//: name = "wrong: waits through a read-only cache"
//: function = "locked_add<CachedWait, OneWord>"
// Spin locks, and the ways to choose one for a cell.
#include <cuda/atomic>

__device__ int one_lock, other_lock, lock_table[1021];
__device__ unsigned lock_bits[8], next_ticket[2], now_serving;
__device__ int free_at_one = 1, counted_locks[64];

struct OneWord {
  static __device__ int* of(size_t, int) { return &one_lock; }
};
struct Masked {
  static __device__ int* of(size_t cell, int) {
    return &lock_table[(cell >> 2 ^ cell >> 11) & 511];
  }
};
struct Prime {
  static __device__ int* of(size_t cell, int) { return &lock_table[cell / 4 % 1021]; }
};
struct PrimeOfLowBits {
  static __device__ int* of(size_t cell, int) { return &lock_table[unsigned(cell >> 2) % 127]; }
};
struct Mixed {
  static __device__ int* of(size_t cell, int) {
    return &lock_table[cell * 0x9e3779b97f4a7c15 >> 56];
  }
};
struct ByBlock {
  static __device__ int* of(size_t cell, int) { return &lock_table[(cell + blockIdx.y) & 511]; }
};
struct ByOperand {
  static __device__ int* of(size_t, int value) { return &lock_table[value == 0x1234567]; }
};
struct Signed {
  static __device__ int* of(size_t cell, int) { return &lock_table[int(cell) / 4 % 1021]; }
};

struct Swap {
  static __device__ void lock(int* word) {
    while (atomicCAS(word, 0, 1) != 0) {
    }
    __threadfence();
  }
  static __device__ void unlock(int* word) {
    __threadfence();
    atomicExch(word, 0);
  }
};
struct PeekThenExchange {
  static __device__ void lock(int* word) {
    do {
      while (*(volatile int*)word != 0) {
      }
    } while (atomicExch(word, 1) != 0);
    __threadfence();
  }
  static __device__ void unlock(int* word) {
    __threadfence();
    *(volatile int*)word = 0;
  }
};
struct Ordered {
  using Ref = cuda::atomic_ref<int, cuda::thread_scope_device>;
  static __device__ void lock(int* word) {
    while (Ref(*word).exchange(1, cuda::memory_order_acquire) == 1) {
    }
  }
  static __device__ void unlock(int* word) { Ref(*word).store(0, cuda::memory_order_release); }
};
template <unsigned owners>
struct Owned {
  static __device__ int me() { return (threadIdx.x + 1) % (owners == 256 ? 256 : 2048); }
  static __device__ void lock(int* word) {
    while (atomicCAS(word, 0, me()) != 0) {
    }
    __threadfence();
  }
  static __device__ void unlock(int* word) {
    __threadfence();
    atomicCAS(word, me(), 0);
  }
};

struct Or : Swap {
  static __device__ void lock(int* word) {
    while (atomicOr(word, 1) != 0) {
    }
    __threadfence();
  }
};

enum class Turn { right, skipped, early, by_block, two_tickets };

template <Turn turn>
struct Tickets {
  static __device__ void lock(int*) {
    unsigned* const dispenser = &next_ticket[turn == Turn::by_block && blockIdx.y == 77];
    const unsigned ticket = atomicAdd(dispenser, 1);
    if (turn == Turn::two_tickets && ticket == 0x1234567) atomicAdd(dispenser, 1);
    while (*(volatile unsigned*)&now_serving !=
           ticket - (turn == Turn::early && ticket == 0x1234567)) {
    }
    __threadfence();
  }
  static __device__ void unlock(int*) {
    __threadfence();
    atomicAdd(&now_serving, turn == Turn::skipped ? 2 : 1);
  }
};

struct CachedWait {
  static __device__ void lock(int*) {
    for (int seen = 0; seen != 1 || atomicCAS(&free_at_one, 1, 0) != 1;) {
      asm volatile("ld.global.nc.s32 %0, [%1];"
                   : "=r"(seen)
                   : "l"(__cvta_generic_to_global(&free_at_one)));
    }
    __threadfence();
  }
  static __device__ void unlock(int*) {
    __threadfence();
    atomicExch(&free_at_one, 1);
  }
};
struct NoAcquire : Swap {
  static __device__ void lock(int* word) {
    __threadfence();
    while (atomicCAS(word, 0, 1) != 0) {
    }
  }
};
struct NoRelease : Swap {
  static __device__ void unlock(int* word) {
    atomicExch(word, 0);
    __threadfence();
  }
};
struct BlockFences : Swap {
  static __device__ void unlock(int* word) {
    __threadfence_block();
    atomicExch(word, 0);
  }
};
struct BlockLock : Swap {
  static __device__ void lock(int* word) {
    while (atomicCAS_block(word, 0, 1) != 0) {
    }
    __threadfence();
  }
};
struct PlainUnlock : Swap {
  static __device__ void unlock(int* word) {
    __threadfence();
    *word = 0;
  }
};
struct TestThenSet : Swap {
  static __device__ void lock(int* word) {
    while (*(volatile int*)word != 0) {
    }
    atomicExch(word, 1);
    __threadfence();
  }
};
struct Impatient : Swap {
  static __device__ void lock(int* word) {
    for (unsigned tries = 0; atomicCAS(word, 0, 1) != 0;) {
      if (++tries == 1000000) atomicExch(word, 0);
    }
    __threadfence();
  }
};
struct LeftTaken : Swap {
  static __device__ void unlock(int* word) {
    __threadfence();
    atomicExch(word, 2);
  }
};

__device__ inline int plain_add(int* cell, int value) {
  const int old = *cell;
  *cell = unsigned(old) + value;
  return old;
}

template <class Lock, class Choice>
__device__ int locked_add(int* cell, int value) {
  int* word = Choice::of(size_t(cell), value);
  Lock::lock(word);
  const int old = plain_add(cell, value);
  Lock::unlock(word);
  return old;
}

template <bool always_unlocks>
__device__ int add_inside_the_loop(int* cell, int value) {
  int old = 0;
  for (volatile bool done = false; !done;) {
    if (atomicExch(&one_lock, 1) != 0) continue;
    __threadfence();
    old = plain_add(cell, value);
    if (always_unlocks || old != 0x1234567) Swap::unlock(&one_lock);
    done = true;
  }
  return old;
}

enum class Bit { right, clears_another, by_operand, none_for_one };

template <Bit fault>
__device__ int add_under_a_bit(int* cell, int value) {
  unsigned* word = &lock_bits[size_t(cell) >> 7 & 7];
  unsigned bit = 1u << ((fault == Bit::by_operand ? value : size_t(cell) >> 2) & 31);
  if (fault == Bit::none_for_one) bit <<= 1;
  while (atomicOr(word, bit) & bit) {
  }
  __threadfence();
  const int old = plain_add(cell, value);
  __threadfence();
  atomicAnd(word, fault == Bit::clears_another ? ~(bit | 1) : ~bit);
  return old;
}

template <int distance>
__device__ int add_and_count(int* cell, int value) {
  int* word = &counted_locks[size_t(cell) >> 2 & 30];
  Swap::lock(word);
  ++word[distance];
  const int old = plain_add(cell, value);
  Swap::unlock(word);
  return old;
}

__device__ inline void add_unless_zero(int* cell, int value) {
  if (value == 0) {
    atomicAdd(next_ticket, 1);
  } else {
    locked_add<Tickets<Turn::right>, OneWord>(cell, value);
  }
}

__device__ inline unsigned long long max_of_halves(unsigned long long* cell,
                                                   unsigned long long value) {
  volatile unsigned* halves = (unsigned*)cell;
  Swap::lock(&one_lock);
  const unsigned long long old = (unsigned long long)halves[1] << 32 | halves[0];
  if (old < value) {
    halves[0] = value;
    halves[1] = value >> 32;
  }
  Swap::unlock(&one_lock);
  return old;
}

__device__ inline int add_reading_early(volatile int* cell, int value) {
  const int old = *cell;
  Swap::lock(&one_lock);
  *cell = unsigned(old) + value;
  Swap::unlock(&one_lock);
  return old;
}

__device__ inline int add_writing_late(volatile int* cell, int value) {
  Swap::lock(&one_lock);
  const int old = *cell;
  Swap::unlock(&one_lock);
  *cell = unsigned(old) + value;
  return old;
}

__device__ inline int add_in_two_sections(volatile int* cell, int value) {
  Swap::lock(&one_lock);
  const int old = *cell;
  Swap::unlock(&one_lock);
  Swap::lock(&one_lock);
  *cell = unsigned(old) + value;
  Swap::unlock(&one_lock);
  return old;
}

__device__ inline int add_with_a_fast_path(int* cell, int value) {
  return value == 0x1234567 ? atomicAdd(cell, value) : locked_add<Swap, OneWord>(cell, value);
}

__device__ inline int add_under_either_lock(int* cell, int value) {
  if (value != 0x1234567) return locked_add<Swap, OneWord>(cell, value);
  Swap::lock(&other_lock);
  const int old = plain_add(cell, value);
  Swap::unlock(&other_lock);
  return old;
}
