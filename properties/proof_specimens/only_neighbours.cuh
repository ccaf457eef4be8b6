//: function = "atomic_add"
//: type = "unsigned short"
//: op = "add"
//: expect = ["neighbour-changed", "needs-padding"]
// One native add on the whole word, so the low half carries into the high one.

__device__ inline unsigned short atomic_add(unsigned short* address, unsigned short value) {
  const size_t offset = reinterpret_cast<size_t>(address) & 2;
  unsigned* word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - offset);
  return atomicAdd(word, static_cast<unsigned>(value) << 8 * offset) >> 8 * offset;
}
