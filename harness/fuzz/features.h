// What a run can reach, as numbers: the ways that the call's code decides, how often one call
// retries, and the combinations of a value class, an offset and a contention class.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/runner.h"
#include "ir/program.h"

namespace atomcheck::fuzz {

using Feature = std::uint32_t;

class Features {
 public:
  Features(const ir::Program& program, const Semantics& semantics);

  std::size_t count() const;

  // False for a combination of classes, which depends on the case alone.
  bool is_of_the_code(Feature feature) const { return feature < first_combination(); }

  // Of a trial on a simulator that records outcomes.
  std::vector<Feature> reached_by(const Case& input, const engine::Trial& trial) const;

  // Adds to the edges and combinations of `coverage`. `reached` has a flag for each feature.
  void count_into(Coverage& coverage, const std::vector<bool>& reached) const;

 private:
  Feature first_depth() const { return 2 * decisions_.size(); }
  Feature first_combination() const;

  Semantics semantics_;
  std::vector<ir::Label> decisions_;  // the call's branches, then its comparisons and selects
  std::size_t branches_ = 0;
};

}  // namespace atomcheck::fuzz
