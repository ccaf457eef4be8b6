#include "launch/phases.h"

#include <fmt/format.h>

#include <cstring>

#include "launch/phase_abi.h"

namespace atomcheck::launch {

Phases phases_of(const Subject& subject) {
  return {.setup = !subject.setup.empty(),
          .verify = subject.scenario && !subject.scenario->verify.empty(),
          .afresh = subject.scenario.has_value()};
}

Image image_of(Phase phase) {
  // The compiler may read a block's whole record before it looks at the first word.
  constexpr std::size_t arena_bytes = 256;
  const int word = phase == Phase::setup ? atomcheck_setup_phase : atomcheck_verify_phase;
  Image image{.blocks = 1, .threads_per_block = 1, .phase = phase};
  image.arena.resize(arena_bytes);
  std::memcpy(image.arena.data(), &word, sizeof word);
  return image;
}

std::string in_phase(Phase phase, std::string_view detail) {
  if (phase == Phase::main) return std::string(detail);
  return fmt::format("in {}, {}", phase == Phase::setup ? "set-up" : "verify", detail);
}

}  // namespace atomcheck::launch
