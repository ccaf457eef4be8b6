#include "results/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/names.h"

namespace atomcheck::results {
namespace {

Verdict verdict_from_findings(const Result& result) {
  if (std::ranges::any_of(result.findings, &Finding::fails)) return Verdict::fail;
  return result.reason.empty() ? Verdict::pass : Verdict::inconclusive;
}

const Expectation* expectation_for(const Subject& subject, const Arch& arch) {
  const auto specific = subject.expect_on.find(arch);
  if (specific != subject.expect_on.end()) return &specific->second;
  return subject.expect ? &*subject.expect : nullptr;
}

void hold_to_compile_error(Result& result, const probe::Probe& probe) {
  if (probe.error.empty()) {
    result.verdict = Verdict::fail;
    result.reason = "it was expected not to compile, but it does";
  } else if (probe.code_is_rejected) {
    result.verdict = Verdict::pass;
    result.reason = "as expected, it " + result.reason;
  }
}

}  // namespace

// The command line outranks the subject, and a denial outranks an allowance beside it.
Severity severity_of(Kind kind, const Subject& subject, const Strictness& strictness) {
  for (const auto& [deny, allow] :
       {std::pair(strictness.deny, strictness.allow), std::pair(subject.deny, subject.allow)}) {
    if (deny.contains(kind)) return Severity::fault;
    if (allow.contains(kind)) return Severity::caveat;
  }
  return is_caveat(kind) && !strictness.strict ? Severity::caveat : Severity::fault;
}

bool expects_compile_error(const Subject& subject, const Arch& arch) {
  const Expectation* const expected = expectation_for(subject, arch);
  return expected != nullptr && expected->compile_error;
}

KindSet kinds_of(const Result& result) {
  KindSet kinds;
  for (const Finding& finding : result.findings) kinds.insert(finding.kind);
  return kinds;
}

KindSet without_implied(KindSet kinds) {
  for (const Kind kind : {Kind::lost_update, Kind::wrong_return, Kind::neighbour_changed}) {
    if (kinds.contains(kind)) kinds.erase(Kind::not_linearizable);
  }
  return kinds;
}

bool shows_fault(const Result& result) {
  return !std::ranges::all_of(result.findings, is_caveat, &Finding::kind);
}

void conclude(Result& result, const Subject& subject, const Strictness& strictness) {
  if (result.verdict == Verdict::error) return;
  for (Finding& finding : result.findings) {
    finding.severity = severity_of(finding.kind, subject, strictness);
    finding.accepted = finding.severity == Severity::caveat && !is_caveat(finding.kind);
    // The saved case must be as red as this run is.
    if (finding.example && finding.severity == Severity::fault && is_caveat(finding.kind)) {
      finding.example->subject.deny.insert(finding.kind);
    }
  }
  result.verdict = verdict_from_findings(result);
}

void hold_to_expectation(Result& result, const engine::Target& target, KindSet found_elsewhere) {
  const Expectation* const expected = expectation_for(target.subject, result.arch);
  if (expected == nullptr) return;
  if (expected->compile_error) {
    hold_to_compile_error(result, target.probe);
    return;
  }
  if (result.verdict == Verdict::error) return;

  const KindSet found = kinds_of(result) | found_elsewhere;
  std::vector<std::string_view> missing;
  bool expects_fault = false;
  for (const Kind kind : every<Kind>()) {
    if (!expected->kinds.contains(kind)) continue;
    expects_fault |= !is_caveat(kind);
    if (!found.contains(kind)) missing.push_back(name_of(kind));
  }
  if (!missing.empty()) {
    if (result.verdict == Verdict::inconclusive) return;
    result.verdict = Verdict::fail;
    result.reason = fmt::format("expected but not found: {}", fmt::join(missing, ", "));
    return;
  }
  // One mistake often shows as several kinds, so a subject that is known to fail may have more,
  // unless it denies them.
  for (Finding& finding : result.findings) {
    const bool is_implied =
        !without_implied(expected->kinds | KindSet{finding.kind}).contains(finding.kind);
    const bool goes_with_it =
        is_implied || (expects_fault && !target.subject.deny.contains(finding.kind));
    finding.accepted |= finding.severity == Severity::fault &&
                        (goes_with_it || expected->kinds.contains(finding.kind));
  }
  // Only a fault that this very engine showed outranks its doubt.
  if (expects_fault && shows_fault(result)) result.reason.clear();
  result.verdict = verdict_from_findings(result);
}

}  // namespace atomcheck::results
