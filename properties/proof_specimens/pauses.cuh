//: [defaults]
//: type = "float"
//: op = "add"
//: arch = ["sm_86"]
//: [[subject]]
//: name = "sleeping"
//: function = "paused_add<Sleep>"
//: [[subject]]
//: name = "64-bit clock"
//: function = "paused_add<WideClock>"
//: [[subject]]
//: name = "32-bit clock"
//: function = "paused_add<NarrowClock>"
//: [[subject]]
//: name = "deadline"
//: function = "paused_add<Deadline>"
//: [[subject]]
//: name = "counted"
//: function = "paused_add<Counted>"
//: [[subject]]
//: name = "counted in memory"
//: function = "paused_add<CountedInMemory>"
//: [[subject]]
//: name = "counted down"
//: function = "paused_add<CountedDown>"
//: [[subject]]
//: name = "long and fixed"
//: function = "paused_add<Fixed>"
//: [[subject]]
//: name = "wrong: waits for one tick"
//: function = "paused_add<OneTick>"
//: [[subject]]
//: name = "wrong: sleeps until one tick"
//: function = "paused_add<SleepsUntilOneTick>"
//: [[subject]]
//: name = "wrong: waits for the past"
//: function = "paused_add<ThePast>"
//: [[subject]]
//: name = "wrong: steps over its limit"
//: function = "paused_add<Overstepping>"
//: [[subject]]
//: name = "wrong: cannot pass its limit"
//: function = "paused_add<UpToAndIncluding>"
//: [[subject]]
//: name = "wrong: gives up in time"
//: function = "add_until_late"
//: [[subject]]
//: name = "wrong: compares two clocks"
//: function = "paused_add<TwoClocks>"
// Back-off between the rounds of a retry loop. Each wrong pause may never end.

__device__ inline void idle() {
  asm volatile("membar.cta;");
}

struct Sleep {
  static __device__ void pause(unsigned length) { __nanosleep(length); }
};
struct WideClock {
  static __device__ void pause(unsigned length) {
    for (const long long start = clock64(); clock64() - start < length;) idle();
  }
};
struct NarrowClock {
  static __device__ void pause(unsigned length) {
    for (const unsigned start = clock(); unsigned(clock()) - start < length;) idle();
  }
};
struct Deadline {
  static __device__ void pause(unsigned length) {
    for (const long long end = clock64() + length + threadIdx.x; clock64() < end;) __nanosleep(9);
  }
};
struct Counted {
  static __device__ void pause(unsigned length) {
    for (unsigned turn = 0; turn < length; ++turn) idle();
  }
};
struct CountedInMemory {
  static __device__ void pause(int length) {
    for (volatile int turn = 0; turn < length; turn = turn + 1) {
    }
  }
};
struct CountedDown {
  static __device__ void pause(int length) {
    while (length-- > 0) __nanosleep(1);
  }
};
struct Fixed {
  static __device__ void pause(unsigned) {
    for (volatile int turn = 0; turn <= 500; turn = turn + 1) {
    }
  }
};

struct OneTick {
  static __device__ void pause(unsigned length) {
    for (const long long end = clock64() + length; clock64() != end;) idle();
  }
};
struct SleepsUntilOneTick {
  static __device__ void pause(unsigned length) {
    for (const long long end = clock64() + length; clock64() != end;) __nanosleep(9);
  }
};
struct ThePast {
  static __device__ void pause(unsigned length) {
    for (const long long start = clock64(); start - clock64() < length;) idle();
  }
};
struct TwoClocks {
  static __device__ void pause(unsigned length) {
    unsigned long long start;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    while ((unsigned long long)clock64() < start + length) __nanosleep(9);
  }
};
struct Overstepping {
  static __device__ void pause(unsigned length) {
#pragma unroll 1
    for (unsigned turn = 0; turn != length; turn += 2) idle();
  }
};
struct UpToAndIncluding {
  static __device__ void pause(unsigned length) {
#pragma unroll 1
    for (unsigned turn = 0; turn <= (length == 255 ? ~0u : length); ++turn) idle();
  }
};

__device__ inline bool try_add(float* cell, unsigned& seen, float value) {
  const unsigned old = seen;
  seen = atomicCAS((unsigned*)cell, old, __float_as_uint(__uint_as_float(old) + value));
  return seen == old;
}

template <class Pause>
__device__ float paused_add(float* cell, float value) {
  unsigned seen = *(unsigned*)cell;
  for (unsigned length = 1; !try_add(cell, seen, value); length = min(2 * length + 1, 255u)) {
    Pause::pause(length);
  }
  return __uint_as_float(seen);
}

__device__ inline float add_until_late(float* cell, float value) {
  unsigned seen = *(unsigned*)cell;
  for (const long long end = clock64() + (1ll << 40); !try_add(cell, seen, value);) {
    if (clock64() > end) break;
  }
  return __uint_as_float(seen);
}
