// A stand-in for c10::Half: sixteen bits that convert to and from float.
#pragma once

struct alignas(2) Half {
  unsigned short x;

  Half() = default;
  __device__ Half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(x) : "f"(value)); }

  __device__ operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(x));
    return value;
  }
};
