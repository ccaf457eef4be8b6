// Builds one result while its cases run: counts, coverage and findings.
#pragma once

#include <array>
#include <map>
#include <set>
#include <span>

#include "engine/runner.h"
#include "generate/classes.h"
#include "judge/judge.h"
#include "model/report.h"

namespace atomcheck::results {

class ResultBuilder {
 public:
  explicit ResultBuilder(Result blank) : result_(std::move(blank)) {}

  const std::string& device() const { return result_.device; }

  // Once for each case, however many schedules it runs under; but once for each run of a scenario.
  void count_case(const Semantics& semantics, const Case& input, const judge::Judgement& judgement);
  // Its calls were never on the host, so it counts in no class.
  void count_cleared(const ImplicitCase& input, Clearance clearance);
  void count_schedule() { ++result_.coverage.schedules; }
  void count_trial(const engine::Trial& trial);
  void set_nan_rule(NanRule rule) { result_.nan_rule = rule; }

  // Keeps the result from passing, unless the reason is empty. The first reason stays.
  void give_up(std::string_view reason);
  void drop_doubt() { result_.reason.clear(); }

  // Lists a domain's classes in the coverage, reached or not.
  void expect_classes(const generate::Domain& domain);

  // Notes that a kind showed in a space, and returns whether it has a finding already.
  bool note(Kind kind, Space space);
  void add(Finding finding);

  KindSet kinds_in(Space space) const;
  bool has_fault() const;
  bool is_inconclusive() const { return !result_.reason.empty(); }

  std::span<Finding> findings() { return result_.findings; }

  // An empty builder that knows what this one has found, for a thread to fill and then hand back.
  ResultBuilder branch() const;
  void absorb(ResultBuilder branch);

  // The result, with no verdict yet: a reason, if it has one, says why it is no pass.
  Result close() &&;

 private:
  void count_history(std::size_t calls, bool is_contended, const judge::Judgement& judgement);
  void drop_side_effects();
  void say_where();

  Result result_;
  std::array<std::uint64_t, generate::Classes::count> class_counts_{};
  std::set<Space> spaces_;
  std::map<Kind, std::set<Space>> spaces_of_;
  KindSet found_before_;  // by the builder that this is a branch of
  std::uint64_t decided_contended_ = 0;
  bool approximated_ = false;
};

}  // namespace atomcheck::results
