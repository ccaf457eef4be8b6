// Thins out a crowd of warps that keep missing, so that fresh attempts do not queue behind stale
// ones. The pause grows slowly: the last sleeper's pause is added to the kernel's time.
#pragma once

namespace atomcheck::detail {

class Backoff {
 public:
  // Call after each miss. True if it slept, which makes what the caller last saw stale.
  __device__ bool pause() {
#if __CUDA_ARCH__ >= 700
    if (++misses_ < 4) return false;
    const unsigned random = unsigned(clock()) * 0x9e3779b9;
    __nanosleep(__umulhi(random, limit_ns_));
    limit_ns_ = min(limit_ns_ + limit_ns_ / 4, 65536u);
    return true;
#else
    return false;
#endif
  }

 private:
  unsigned misses_ = 0;
  unsigned limit_ns_ = 1024;
};

}  // namespace atomcheck::detail
