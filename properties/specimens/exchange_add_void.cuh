//: function = "add_by_exchange"
//: type = "float"
//: op = "add"
//: expect = ["reassociates", "zero-sign"]
// The add by exchange is sound if nobody looks at what it returns. It drops a +0 that it
// takes out, which can leave -0 in the cell.

__device__ inline void add_by_exchange(float* address, float value) {
  do {
    value = atomicExch(address, atomicExch(address, 0.0f) + value);
  } while (value != 0.0f);
}
