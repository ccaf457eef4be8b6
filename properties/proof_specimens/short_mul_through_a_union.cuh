//: function = "atomic_mul"
//: type = "short"
//: op = "mul"
//: flags = ["-G"]
//: expect = "needs-padding"
// A debug build: real calls, a loop that tests a flag, and a lane picked in local memory.

union Halves {
  unsigned word;
  short lanes[2];
};

__device__ inline bool try_mul(unsigned* word, unsigned lane, short value, Halves& seen) {
  Halves next = seen;
  next.lanes[lane] = static_cast<short>(next.lanes[lane] * value);
  const unsigned assumed = seen.word;
  seen.word = atomicCAS(word, assumed, next.word);
  return seen.word == assumed;
}

__device__ inline short atomic_mul(short* address, short value) {
  const unsigned lane = reinterpret_cast<size_t>(address) / 2 % 2;
  unsigned* word = reinterpret_cast<unsigned*>(address - lane);
  Halves seen{*word};
  bool done = false;
  while (!done) done = try_mul(word, lane, value, seen);
  return seen.lanes[lane];
}
