#include "fuzz/pool.h"

#include <algorithm>
#include <set>
#include <utility>

namespace atomcheck::fuzz {
namespace {

// A larger case counts as having reached a feature, but is not kept.
constexpr std::size_t most_kept_calls = 512;

}  // namespace

Pool::Pool(std::shared_ptr<const Features> features)
    : features_(std::move(features)), reached_(features_->count()), smallest_(features_->count()) {}

// Only a case with a recipe is mutated, so it wins a tie.
bool Pool::is_better(const Input& made, Feature feature) const {
  const auto size_of = [](const Input& one) {
    return std::pair(one.input.calls.size(), !one.recipe);
  };
  if (!smallest_[feature]) return made.input.calls.size() <= most_kept_calls;
  return size_of(made) < size_of(*smallest_[feature]);
}

void Pool::offer(const Input& made, const engine::Trial& trial) {
  // Its mutants would be as slow to give up, and show nothing.
  if (trial.history.ending == Ending::inconclusive) return;
  retry_depth_ = std::max(retry_depth_, trial.retry_depth);
  std::shared_ptr<const Input> kept;
  for (const Feature feature : features_->reached_by(made.input, trial)) {
    reached_[feature] = true;
    if (!is_better(made, feature)) continue;
    if (!kept) kept = std::make_shared<Input>(made);
    smallest_[feature] = kept;
  }
}

void Pool::absorb(const Pool& copy) {
  retry_depth_ = std::max(retry_depth_, copy.retry_depth_);
  for (Feature feature = 0; feature < smallest_.size(); ++feature) {
    if (copy.reached_[feature]) reached_[feature] = true;
    const std::shared_ptr<const Input>& theirs = copy.smallest_[feature];
    if (theirs && is_better(*theirs, feature)) smallest_[feature] = theirs;
  }
}

std::vector<std::shared_ptr<const Input>> Pool::cases(bool of_the_code) const {
  std::vector<std::shared_ptr<const Input>> cases;
  std::set<const Input*> seen{nullptr};
  for (Feature feature = 0; feature < smallest_.size(); ++feature) {
    if (of_the_code && !features_->is_of_the_code(feature)) break;
    if (seen.insert(smallest_[feature].get()).second) cases.push_back(smallest_[feature]);
  }
  return cases;
}

void Pool::count_into(Coverage& coverage) const {
  features_->count_into(coverage, reached_);
  coverage.retry_depth = std::max<std::uint64_t>(coverage.retry_depth, retry_depth_);
  coverage.kept += cases().size();
}

}  // namespace atomcheck::fuzz
