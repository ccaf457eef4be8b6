//: [defaults]
//: type = "unsigned char"
//: op = "add"
//: [[subject]]
//: function = "atomic_add"
//: expect = ["wrong-return", "needs-padding"]
//: [[subject]]
//: name = "byte_add_returning_lane_zero twin"
//: function = "atomic_add_twin"
//: expect = "needs-padding"
// Stores the right byte, but truncates the old word without shifting it down.
#include "update_loops.h"

__device__ inline unsigned add_in_word(unsigned char* address, unsigned char value) {
  const unsigned shift = shift_of(address);
  return update_word(word_of(address), [=](unsigned word) {
    const unsigned sum = ((word >> shift) + value) & 0xff;
    return (word & ~(0xffU << shift)) | sum << shift;
  });
}

__device__ inline unsigned char atomic_add(unsigned char* address, unsigned char value) {
  return add_in_word(address, value);
}

__device__ inline unsigned char atomic_add_twin(unsigned char* address, unsigned char value) {
  return add_in_word(address, value) >> shift_of(address);
}
