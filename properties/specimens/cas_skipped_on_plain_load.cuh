//: function = "replace_if"
//: type = "int"
//: op = "cas"
//: expect = "stale-read"
// Saves the atomic when the cell seems to hold something else, which a plain load cannot know.

__device__ inline void replace_if(int* address, int expected, int value) {
  if (*address == expected) atomicCAS(address, expected, value);
}
