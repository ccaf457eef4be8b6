// Joins the typed interface to the loops on raw bits, for the thread and warp levels alike.
#pragma once

#include "native.cuh"
#include "update_loop.cuh"
#include "warp_loop.cuh"

namespace atomcheck::detail {

// A `group` is one lane that commits for all of its warp's lanes on the cell.
enum class Level { thread, group, warp };

template <Level level, class Bits, class Update, class Ordering>
__device__ Bits loop(Bits* cell, Update update, Ordering ordering) {
  if constexpr (level == Level::warp) {
    const bool alone =
        (settles<Update> && __isShared(cell)) || is_sparse_in_shared(cell, large_crowd);
    return alone ? loop<Level::thread>(cell, update, ordering) : warp_loop(cell, update, ordering);
  } else if constexpr (has_native_loop<Update>) {
    return atomic_half_add<typename Update::Format>(ordering.scope, cell, update.operand);
  } else if constexpr (level == Level::group && !settles<Update>) {
    return update_loop_with_backoff(cell, update, ordering);
  } else {
    return update_loop(cell, update, ordering);
  }
}

// Whether a vector that has no instruction of its own is updated half by half: when it is too wide
// to swap on every target, or when its halves have a native add.
template <Op op, class Format>
inline constexpr bool goes_by_halves = false;
template <Op op, class Half>
inline constexpr bool goes_by_halves<op, Pair<Half>> =
    op != Op::exchange && (sizeof(typename Half::Bits) == 8 ||
                           (op == Op::add && (is_same<Half, F32> || has_vector_add<Half>)));

template <Op op, class Format, class Bits, class Perform>
__device__ Bits by_halves(Bits* cell, Operation<op, Format> operation, Perform perform) {
  using Part = Operation<op, typename Format::Half>;
  auto* const halves = reinterpret_cast<HalfOf<Bits>*>(cell);
  const auto low = perform(halves, Part{low_half(operation.operand)});
  const auto high = perform(halves + 1, Part{high_half(operation.operand)});
  return join(low, high);
}

// Relaxed, at the ordering's scope. The caller adds the fences.
template <Level level, class Bits, Op op, class Format, class Ordering>
__device__ Bits perform(Bits* cell, Operation<op, Format> operation, Ordering ordering) {
  Bits old;
  if (try_native(cell, operation, ordering, old)) return old;
  if constexpr (goes_by_halves<op, Format>) {
    return by_halves(cell, operation,
                     [&](HalfOf<Bits>* half, Operation<op, typename Format::Half> part) {
                       return perform<level>(half, part, ordering);
                     });
  } else {
    return loop<level>(cell, operation, ordering);
  }
}

template <Level level, class Bits, class Update, class Ordering>
__device__ Bits perform_fenced(Bits* cell, Update update, Ordering ordering) {
  return fenced(ordering, [&] { return perform<level>(cell, update, ordering); });
}

template <Level level, Op op, class T, class... Options>
__device__ T fetch(T* cell, const T& value, Options... options) {
  if constexpr (Require<T, op>::value) {
    return bit_cast<T>(
        perform_fenced<level>(as_bits(cell), make_operation<op>(value), ordering_of(options...)));
  } else {
    __builtin_unreachable();
  }
}

template <Level level, class T, class Function, class... Options>
__device__ T fetch_update(T* cell, Function& function, Options... options) {
  if constexpr (Require<T, Op::update>::value) {
    const auto ordering = ordering_of(options...);
    const auto update = [&](BitsOf<T> old) { return to_bits<T>(function(bit_cast<T>(old)), old); };
    return bit_cast<T>(
        fenced(ordering, [&] { return loop<level>(as_bits(cell), update, ordering); }));
  } else {
    __builtin_unreachable();
  }
}

template <class Bits, class Ordering>
__device__ Bits compare_exchange_bits(Bits* cell, Bits expected, Bits desired, Ordering ordering) {
  if constexpr (shares_word<Bits>) {
    return update_loop(cell, [&](Bits old) { return old == expected ? desired : old; }, ordering);
  } else {
    return atomic_cas(ordering.scope, cell, expected, desired);
  }
}

template <class T, class... Options>
__device__ T compare_exchange(T* cell, const T& expected, const T& desired, Options... options) {
  if constexpr (Require<T, Op::exchange>::value) {
    const auto ordering = ordering_of(options...);
    return bit_cast<T>(fenced(ordering, [&] {
      return compare_exchange_bits(as_bits(cell), to_bits(expected), to_bits(desired), ordering);
    }));
  } else {
    __builtin_unreachable();
  }
}

}  // namespace atomcheck::detail
