// What a proof has to show of one call, and how each part stands.
#pragma once

#include <cstdint>
#include <string>

namespace atomcheck {

enum class Obligation : std::uint8_t {
  atomicity,
  value,
  return_value,
  neighbours,
  bounds_and_alignment,
  progress,
  order  // only for a subject that claims one
};

enum class ProofStatus : std::uint8_t { proved, refuted, open };

struct ObligationResult {
  Obligation obligation = Obligation::atomicity;
  ProofStatus status = ProofStatus::open;
  std::string reason;  // why it is not proved

  bool operator==(const ObligationResult&) const = default;
};

}  // namespace atomcheck
