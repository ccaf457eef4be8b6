// Thins out a crowd of warps that keep missing, so that fresh attempts do not queue behind stale
// ones. A pause is a random multiple of the last attempt's duration, which grows with that queue:
// it fits any card, memory space and crowd without remembering anything.
#pragma once

namespace atomcheck::detail {

#if __CUDA_ARCH__ >= 700

// The first `patience` misses are retried at once. After them a pause lasts up to `least_spread`
// attempts, and one more for every four misses.
template <unsigned patience, unsigned least_spread>
class Backoff {
 public:
  // Call after each miss. True if it paused, which makes what the caller last saw stale.
  __device__ bool pause() {
    if (++misses_ < patience) return false;
    const unsigned now = cycles();
    const bool pauses = (misses_ - patience) % retry_at_once_every != 0;
    if (pauses) {
      const unsigned spread = min(least_spread + misses_ / 4, most_spread);
      const unsigned window = spread * min(now - attempt_start_, longest_attempt);
      const unsigned random = now * 0x9e3779b9;
      sleep_until(now + __umulhi(random, window));
    }
    attempt_start_ = cycles();
    return pauses;
  }

 private:
  // Such a retry starts from what the miss found, so progress never depends on a cache being fresh.
  static constexpr unsigned retry_at_once_every = 16;
  static constexpr unsigned most_spread = 16;
  static constexpr unsigned longest_attempt = 1 << 16;

  __device__ static unsigned cycles() { return static_cast<unsigned>(clock64()); }

  // One long nanosleep would wake the whole crowd on the same timer tick; ever shorter ones do not.
  __device__ static void sleep_until(unsigned deadline) {
    constexpr int most_naps = 64;
#pragma unroll 1
    for (int nap = 0; nap < most_naps; ++nap) {
      const int remaining = static_cast<int>(deadline - cycles());
      if (remaining <= 0) return;
      __nanosleep(remaining / 8);
    }
  }

  unsigned misses_ = 0;
  unsigned attempt_start_ = 0;
};

#else

// There is no nanosleep before sm_70.
template <unsigned patience, unsigned least_spread>
struct Backoff {
  __device__ bool pause() { return false; }
};

#endif

// An attempt that combines a group's operands again is costly, so pauses start at the second miss.
using FoldBackoff = Backoff<1, 16>;
// A plain retry is cheap, and a few warps on one cell finish within the misses that do not pause.
using RetryBackoff = Backoff<8, 1>;

}  // namespace atomcheck::detail
