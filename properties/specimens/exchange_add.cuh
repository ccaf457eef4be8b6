//: function = "atomicAdd"
//: type = "float"
//: op = "add"
//: expect = "not-linearizable"
// Swaps a zero in, adds, and swaps the sum back. The total comes out right, but other calls return
// the zero. It also has the name of a built-in.

__device__ inline float atomicAdd(float* address, float value) {
  const float first = atomicExch(address, 0.0f);
  float surplus = atomicExch(address, first + value);
  while (surplus != 0.0f) surplus = atomicExch(address, atomicExch(address, 0.0f) + surplus);
  return first;
}
