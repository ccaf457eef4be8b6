//: function = "replace_if"
//: type = "int"
//: op = "cas"
//: expect = "lost-update"
// Saves the atomic when the cell seems to hold something else, which a plain load cannot know.
// The call is void, so nobody learns that the swap was skipped.

__device__ inline void replace_if(int* address, int expected, int value) {
  if (*address == expected) atomicCAS(address, expected, value);
}
