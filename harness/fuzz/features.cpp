#include "fuzz/features.h"

#include <algorithm>
#include <bit>

#include "generate/classes.h"
#include "ir/flow.h"

namespace atomcheck::fuzz {
namespace {

// 0, 1, 2 to 3, 4 to 7, and so on.
constexpr unsigned retry_buckets = 16;

template <typename Action>
const Action* action_at(const ir::Program& program, ir::Label label) {
  return std::get_if<Action>(&program.code[label].action);
}

// The subject's own instructions, without the probe's around them.
std::vector<ir::Label> labels_in_calls(const ir::Program& program) {
  std::vector<ir::Label> pending;
  for (ir::Label label = 0; label < program.code.size(); ++label) {
    if (action_at<ir::BeginCall>(program, label) != nullptr) pending.push_back(label);
  }
  std::vector<bool> seen(program.code.size());
  std::vector<ir::Label> labels;
  while (!pending.empty()) {
    const ir::Label label = pending.back();
    pending.pop_back();
    if (seen[label] || action_at<ir::EndCall>(program, label) != nullptr) continue;
    seen[label] = true;
    labels.push_back(label);
    std::ranges::copy(ir::successors_of(program, label), std::back_inserter(pending));
  }
  return labels;
}

}  // namespace

Features::Features(const ir::Program& program, const Semantics& semantics) : semantics_(semantics) {
  const std::vector<ir::Label> labels = labels_in_calls(program);
  std::ranges::copy_if(labels, std::back_inserter(decisions_), [&](ir::Label label) {
    const auto* const branch = action_at<ir::Branch>(program, label);
    return branch != nullptr && branch->predicate != ir::no_register;
  });
  branches_ = decisions_.size();
  // The compiler slices most short branches into these.
  std::ranges::copy_if(labels, std::back_inserter(decisions_), [&](ir::Label label) {
    using enum ir::Primitive;
    const auto* const compute = action_at<ir::Compute>(program, label);
    if (compute == nullptr) return false;
    const ir::Primitive primitive = compute->primitive;
    return primitive == select || primitive == equal || primitive == less ||
           primitive == less_equal;
  });
}

Feature Features::first_combination() const {
  return first_depth() + retry_buckets;
}

std::size_t Features::count() const {
  return first_combination() + generate::Classes::combination_count;
}

std::vector<Feature> Features::reached_by(const Case& input, const engine::Trial& trial) const {
  std::vector<Feature> reached = generate::classify(semantics_, input).combinations();
  for (Feature& feature : reached) feature += first_combination();
  for (Feature way = 0; way < first_depth(); ++way) {
    if ((trial.outcomes[decisions_[way / 2]] >> (way % 2) & 1) != 0) reached.push_back(way);
  }
  const unsigned bucket = std::bit_width(trial.retry_depth);
  reached.push_back(first_depth() + std::min(bucket, retry_buckets - 1));
  return reached;
}

void Features::count_into(Coverage& coverage, const std::vector<bool>& reached) const {
  const auto edges = static_cast<std::ptrdiff_t>(2 * branches_);
  coverage.edges += edges;
  coverage.edges_reached += std::count(reached.begin(), reached.begin() + edges, true);
  coverage.combinations += std::count(reached.begin() + first_combination(), reached.end(), true);
}

}  // namespace atomcheck::fuzz
