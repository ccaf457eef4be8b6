//: function = "atomic_add"
//: type = "Half"
//: format = "f16"
//: op = "add"
//: expect = ["wrong-value", "needs-padding"]
// A half add for Pascal, of the kind that gets posted as tested and working. The value is added to
// the lane's sixteen bits taken as an integer.
#include "half_wrapper.h"

__device__ inline void atomic_add(Half* address, Half value) {
  const size_t offset = reinterpret_cast<size_t>(address) & 2;
  unsigned* word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - offset);
  unsigned old = *word, assumed;
  do {
    assumed = old;
    const unsigned short lane = offset ? old >> 16 : old & 0xffff;
    const unsigned short sum = lane + value;
    const unsigned next = offset ? (old & 0xffff) | (sum << 16) : (old & 0xffff0000) | sum;
    old = atomicCAS(word, assumed, next);
  } while (old != assumed);
}
