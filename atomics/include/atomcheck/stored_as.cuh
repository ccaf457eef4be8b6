// The trait that lets a wrapper type stand for the built-in or CUDA type with the same bits.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "detail/traits.cuh"

namespace atomcheck {
namespace detail {

template <class T, class = void>
inline constexpr bool declares_half = false;
template <class T>
inline constexpr bool
    declares_half<T, decltype(void(static_cast<T*>(nullptr)->operator __half()))> = true;

template <class T, class = void>
inline constexpr bool declares_bfloat16 = false;
template <class T>
inline constexpr bool
    declares_bfloat16<T, decltype(void(static_cast<T*>(nullptr)->operator __nv_bfloat16()))> = true;

}  // namespace detail

// A class that declares a conversion to exactly one of __half and __nv_bfloat16, as c10::Half and
// c10::BFloat16 do, is taken to hold that type's bits. For any other wrapper, specialise:
//   template <> struct atomcheck::StoredAs<Metres> { using type = float; };
template <class T>
struct StoredAs {
  using type =
      detail::Conditional<detail::declares_half<T> == detail::declares_bfloat16<T>, T,
                          detail::Conditional<detail::declares_half<T>, __half, __nv_bfloat16>>;
};

}  // namespace atomcheck
