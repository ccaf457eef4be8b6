// Turns cases into a launch, and what the launch left behind into histories.
#pragma once

#include <span>
#include <vector>

#include "launch/image.h"
#include "model/case.h"
#include "model/history.h"

namespace atomcheck::launch {

// The simulator knows when each call ran; the GPU has to take tickets for that.
enum class Clock : std::uint8_t { engine, tickets };

// A GPU gets a gap as real memory, so of a longer one it keeps only the low bits of the length.
inline constexpr std::uint64_t max_filled_gap = std::uint64_t{1} << 24;

// Whether two cases can be in one launch.
bool can_share_launch(const Case& first, const Case& other);

// The cases must be able to share a launch. With the engine's clock, a case that has a gap or an
// address must be the only one.
Image pack(std::span<const Case* const> cases, const Semantics& semantics, Clock clock);

// One history for each case that was packed into `image`.
std::vector<History> unpack(std::span<const Case* const> cases, const Image& image,
                            const Outcome& outcome);

}  // namespace atomcheck::launch
