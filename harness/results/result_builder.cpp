#include "results/result_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"
#include "results/verdict.h"

namespace atomcheck::results {

void ResultBuilder::count_case(const Semantics& semantics, const Case& input,
                               const judge::Judgement& judgement) {
  ++result_.cases;
  result_.operations += input.calls.size();
  spaces_.insert(input.space);
  if (is_scenario(input)) {
    result_.operations += std::uint64_t{input.blocks} * input.threads_per_block;
    return;
  }

  const generate::Classes classes = generate::classify(semantics, input);
  for (std::size_t index = 0; index < class_counts_.size(); ++index) {
    class_counts_[index] += classes.has(index) ? 1 : 0;
  }
  count_history(input.calls.size(), !classes.has(generate::Contention::alone), judgement);
}

void ResultBuilder::count_cleared(const ImplicitCase& input, Clearance clearance) {
  ++result_.cases;
  result_.operations += input.placement.calls();
  spaces_.insert(input.frame.space);
  count_history(input.placement.calls(), input.placement.calls_per_cell > 1,
                {.sensitive = clearance == Clearance::legal_and_sensitive});
}

void ResultBuilder::count_history(std::size_t calls, bool is_contended,
                                  const judge::Judgement& judgement) {
  Coverage& coverage = result_.coverage;
  if (judgement.undecided) {
    ++coverage.undecided;
  } else {
    coverage.largest_history = std::max<std::uint64_t>(coverage.largest_history, calls);
  }
  if (!is_contended) return;
  ++coverage.contended;
  decided_contended_ += judgement.undecided ? 0 : 1;
  coverage.sensitive += judgement.sensitive ? 1 : 0;
}

void ResultBuilder::count_trial(const engine::Trial& trial) {
  result_.coverage.retries += trial.retries;
  approximated_ |= trial.approximated;
  if (trial.history.ending == Ending::inconclusive) give_up(trial.history.detail);
}

void ResultBuilder::give_up(std::string_view reason) {
  if (!is_inconclusive()) result_.reason = reason;
}

void ResultBuilder::expect_classes(const generate::Domain& domain) {
  const generate::Classes classes = generate::reachable(domain);
  for (std::size_t index = 0; index < class_counts_.size(); ++index) {
    if (classes.has(index)) result_.coverage.classes.emplace(generate::Classes::name(index), 0);
  }
}

bool ResultBuilder::note(Kind kind, Space space) {
  spaces_of_[kind].insert(space);
  return found_before_.contains(kind) ||
         std::ranges::count(result_.findings, kind, &Finding::kind) > 0;
}

void ResultBuilder::add(Finding finding) {
  result_.findings.push_back(std::move(finding));
}

KindSet ResultBuilder::kinds_in(Space space) const {
  KindSet kinds;
  for (const auto& [kind, spaces] : spaces_of_) {
    if (spaces.contains(space)) kinds.insert(kind);
  }
  return kinds;
}

bool ResultBuilder::has_fault() const {
  return shows_fault(result_);
}

ResultBuilder ResultBuilder::branch() const {
  ResultBuilder branch({.device = result_.device});
  branch.spaces_of_ = spaces_of_;
  for (const Finding& finding : result_.findings) branch.found_before_.insert(finding.kind);
  return branch;
}

void ResultBuilder::absorb(ResultBuilder branch) {
  result_.cases += branch.result_.cases;
  result_.operations += branch.result_.operations;
  add_run(result_.coverage, branch.result_.coverage);
  std::ranges::transform(class_counts_, branch.class_counts_, class_counts_.begin(), std::plus());
  decided_contended_ += branch.decided_contended_;
  give_up(branch.result_.reason);
  approximated_ |= branch.approximated_;
  if (!result_.nan_rule) result_.nan_rule = branch.result_.nan_rule;

  spaces_.merge(branch.spaces_);
  for (auto& [kind, spaces] : branch.spaces_of_) spaces_of_[kind].merge(spaces);
  for (Finding& finding : branch.result_.findings) {
    if (std::ranges::count(result_.findings, finding.kind, &Finding::kind) == 0)
      add(std::move(finding));
  }
}

// A fault often looks like a caveat on some values: a lost zero, a lost subnormal, a lost NaN.
void ResultBuilder::drop_side_effects() {
  const auto found = [&](Kind kind) { return spaces_of_.contains(kind); };
  const bool races = found(Kind::lost_update) || found(Kind::not_linearizable);
  std::erase_if(result_.findings, [&](const Finding& finding) {
    if (!is_caveat(finding.kind) || finding.kind == Kind::needs_padding) return false;
    if (finding.kind == Kind::neighbour_canonicalised) return found(Kind::neighbour_changed);
    const Counterexample& example = finding.example.value();
    const bool alone = is_solo(example.input, example.subject.semantics.collective);
    return found(Kind::wrong_value) || found(Kind::wrong_return) || (races && !alone);
  });
}

void ResultBuilder::say_where() {
  for (Finding& finding : result_.findings) {
    const std::set<Space>& spaces = spaces_of_[finding.kind];
    if (spaces.size() != 1 || spaces_.size() == 1) continue;
    finding.message += fmt::format(" [seen in {} memory only]", name_of(*spaces.begin()));
  }
}

Result ResultBuilder::close() && {
  for (std::size_t index = 0; index < class_counts_.size(); ++index) {
    if (class_counts_[index] == 0) continue;
    result_.coverage.classes[std::string(generate::Classes::name(index))] = class_counts_[index];
  }
  drop_side_effects();
  say_where();
  if (spaces_of_.contains(Kind::nan_order) || has_fault()) result_.nan_rule.reset();
  if (approximated_ && result_.engine == Engine::sim) {
    result_.warnings.emplace_back(
        "it uses arithmetic whose last bits PTX leaves open, so a GPU may differ from the "
        "simulator");
  }
  std::ranges::sort(result_.findings, {}, &Finding::kind);

  if (!is_inconclusive() && result_.cases == 0) result_.reason = "no case ran";
  if (!is_inconclusive() && result_.coverage.contended > 0 && decided_contended_ == 0) {
    result_.reason = "no history with contention could be decided";
  }
  return std::move(result_);
}

}  // namespace atomcheck::results
