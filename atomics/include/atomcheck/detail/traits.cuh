// The little of the standard library that the headers need. NVRTC has none of it, and it also
// takes a generic lambda for host code.
#pragma once

// Code that was written against earlier releases may count on getting these from here.
#ifndef __CUDACC_RTC__
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>
#endif

namespace atomcheck::detail {

using Size = decltype(sizeof 0);

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T, class... Candidates>
inline constexpr bool is_one_of = (is_same<T, Candidates> || ...);

template <bool condition, class Then, class Else>
struct Choice {
  using type = Then;
};
template <class Then, class Else>
struct Choice<false, Then, Else> {
  using type = Else;
};
template <bool condition, class Then, class Else>
using Conditional = typename Choice<condition, Then, Else>::type;

template <class T>
inline constexpr bool is_integer =
    is_one_of<T, char, signed char, unsigned char, wchar_t, char16_t, char32_t, short,
              unsigned short, int, unsigned, long, unsigned long, long long, unsigned long long>;
#ifdef __cpp_char8_t
template <>
inline constexpr bool is_integer<char8_t> = true;
#endif

#ifdef __SIZEOF_INT128__
template <>
inline constexpr bool is_integer<__int128_t> = true;
template <>
inline constexpr bool is_integer<__uint128_t> = true;
using Unsigned128 = __uint128_t;
#else
using Unsigned128 = void;
#endif

// Goes through a union because `To` need not have a default constructor.
template <class To, class From>
__device__ To bit_cast(const From& from) {
  static_assert(sizeof(To) <= sizeof(From));
  union Storage {
    __device__ Storage() {}
    To value;
  } storage;
  memcpy(static_cast<void*>(&storage.value), &from, sizeof(To));
  return storage.value;
}

}  // namespace atomcheck::detail
