// A call's scope and memory order. libcu++'s enums are recognised by their members, since including
// <cuda/atomic> would slow every build down, and NVRTC may not find it.
#pragma once

#include "formats.cuh"

namespace atomcheck::detail {

enum class Scope { block, device, system };

// The ordering of a call that names none. Being a type of its own, it costs nothing even under -G.
struct Relaxed {
  static constexpr Scope scope = Scope::device;
  static constexpr bool acquires = false;
  static constexpr bool releases = false;
  static constexpr bool sequential = false;
};

struct Requested {
  Scope scope = Scope::device;
  bool acquires = false;
  bool releases = false;
  bool sequential = false;
};

template <class T, class = void>
inline constexpr bool is_thread_scope = false;
template <class T>
inline constexpr bool is_thread_scope<T, decltype(void(T::thread_scope_block))> = true;

// The members of a memory_order lost their prefix in C++20.
template <class T, class = void>
inline constexpr bool is_cxx17_order = false;
template <class T>
inline constexpr bool is_cxx17_order<T, decltype(void(T::memory_order_acq_rel))> = true;
template <class T, class = void>
inline constexpr bool is_cxx20_order = false;
template <class T>
inline constexpr bool is_cxx20_order<T, decltype(void(T::acq_rel))> = true;

template <class Option>
__device__ void read_option(Requested& ordering, Option option) {
  constexpr bool is_order = is_cxx17_order<Option> || is_cxx20_order<Option>;
  static_assert(is_order || is_thread_scope<Option>,
                "atomcheck: only a cuda::memory_order and a cuda::thread_scope may follow the "
                "operands, after the address of any TempStorage");
  if constexpr (is_order) {
    enum { relaxed, consume, acquire, release, acq_rel, seq_cst };
    const int order = static_cast<int>(option);
    ordering.acquires = order != relaxed && order != release;
    ordering.releases = order >= release;
    ordering.sequential = order == seq_cst;
  } else if constexpr (is_thread_scope<Option>) {
    if (option == Option::thread_scope_system) ordering.scope = Scope::system;
    if (option == Option::thread_scope_block || option == Option::thread_scope_thread)
      ordering.scope = Scope::block;
  }
}

template <class... Options>
__device__ auto ordering_of(Options... options) {
  Conditional<sizeof...(Options) == 0, Relaxed, Requested> ordering;
  (read_option(ordering, options), ...);
  return ordering;
}

__device__ inline void fence(Scope scope, bool sequential) {
  if (sequential || target_sm < 70) {
    if (scope == Scope::block) asm volatile("membar.cta;" ::: "memory");
    if (scope == Scope::device) asm volatile("membar.gl;" ::: "memory");
    if (scope == Scope::system) asm volatile("membar.sys;" ::: "memory");
  } else if constexpr (target_sm >= 70) {
    if (scope == Scope::block) asm volatile("fence.acq_rel.cta;" ::: "memory");
    if (scope == Scope::device) asm volatile("fence.acq_rel.gpu;" ::: "memory");
    if (scope == Scope::system) asm volatile("fence.acq_rel.sys;" ::: "memory");
  }
}

// Gives relaxed accesses their order, with one fence on each side however often they retry.
template <class Ordering, class Accesses>
__device__ auto fenced(Ordering ordering, Accesses accesses) {
  if constexpr (is_same<Ordering, Relaxed>) {
    return accesses();
  } else {
    if (ordering.releases) fence(ordering.scope, ordering.sequential);
    const auto result = accesses();
    if (ordering.acquires) fence(ordering.scope, false);
    return result;
  }
}

}  // namespace atomcheck::detail
