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

// The cases must share their space and their block size.
Image pack(std::span<const Case* const> cases, Clock clock);

// One history for each case that was packed into `image`.
std::vector<History> unpack(std::span<const Case* const> cases, const Image& image,
                            const Outcome& outcome);

}  // namespace atomcheck::launch
