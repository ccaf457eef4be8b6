//: name = "planted race"
//: function = "add_trying_twice"
//: type = "int"
//: op = "add"
// A fault for a rehearsal to find: the add gives up if it loses the race twice.

__device__ inline int add_trying_twice(int* cell, int value) {
  const int guess = *cell;
  const int old = atomicCAS(cell, guess, guess + value);
  return old == guess ? old : atomicCAS(cell, old, old + value);
}
