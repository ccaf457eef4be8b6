// What the manifest holds the arg-max, the arg-min and fetch_update to, in plain C++ that shares
// no code with the library.
#pragma once

#include <atomcheck/atomics.cuh>

namespace reference {

// Whether `a` is the better value: a number beats NaN, and -0 is less than +0.
template <bool greater, class Value>
__device__ bool beats(Value a, Value b) {
  if (a != a || b != b) return a == a;
  if (a != b) return (a > b) == greater;
  const bool a_is_negative = signbit(static_cast<double>(a));
  return a_is_negative != signbit(static_cast<double>(b)) && a_is_negative != greater;
}

template <bool greater, class Cell>
__device__ Cell winner(Cell old, Cell candidate) {
  if (beats<greater>(candidate.value, old.value)) return candidate;
  if (beats<greater>(old.value, candidate.value)) return old;
  return candidate.index < old.index ? candidate : old;
}

template <class Cell>
__device__ Cell argmax(Cell old, Cell candidate) {
  return winner<true>(old, candidate);
}

template <class Cell>
__device__ Cell argmin(Cell old, Cell candidate) {
  return winner<false>(old, candidate);
}

template <class Field>
struct alignas(2 * sizeof(Field)) Tally {
  Field sum;
  Field count;
};

template <class Cell>
__device__ Cell tallied(Cell old, Cell sample) {
  old.sum += sample.sum;
  old.count += 1;
  return old;
}

}  // namespace reference
