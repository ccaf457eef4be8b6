#include "triage/evidence.h"

#include <algorithm>
#include <map>
#include <set>

#include "generate/candidates.h"
#include "generate/operands.h"
#include "oracle/cell.h"

namespace atomcheck::triage {
namespace {

// Some caveats show only when calls meet, so they cannot be learned from single calls.
constexpr KindSet open_to_any_history{Kind::needs_padding, Kind::zero_sign,
                                      Kind::neighbour_canonicalised, Kind::reassociates};

// A call, as an index into the case's calls, and a value that its cell may have held before it.
using Situation = std::pair<std::size_t, CellBits>;

std::vector<std::size_t> calls_near(const Case& input, Format format, std::int64_t offset) {
  std::vector<std::size_t> calls;
  for (std::size_t index = 0; index < input.calls.size(); ++index) {
    const Call& call = input.calls[index];
    const bool near = std::abs(offset_of(input, format, call.index) - offset) < 8;
    if (near && call.role == Role::subject) calls.push_back(index);
  }
  return calls;
}

void add_serial_situations(std::vector<Situation>& situations, const Semantics& semantics,
                           NanRule nan, const Case& input, std::span<const std::size_t> order) {
  std::map<std::uint32_t, CellBits> cells;
  for (const std::size_t index : order) {
    const Call& call = input.calls[index];
    const CellBits initial =
        load(input.initial, offset_of(input, semantics.format, call.index), semantics.format);
    CellBits& cell = cells.try_emplace(call.index, initial).first->second;
    situations.emplace_back(index, cell);
    if (!oracle::is_defined(semantics, cell, call.operand)) return;
    cell = oracle::apply(semantics, cell, call.operand, call.expected, nan);
  }
}

// The calls that the judge picked out come first, with what they returned.
std::vector<Situation> situations_of(const Semantics& semantics, NanRule nan,
                                     const Evidence& evidence, std::vector<std::size_t> calls,
                                     std::size_t most) {
  std::vector<Situation> situations;
  const auto add_returned = [&](std::size_t call) {
    if (semantics.returns != Returns::old_value) return;
    situations.emplace_back(call, evidence.trial.history.records[call].returned);
  };
  std::ranges::for_each(evidence.violation.calls, add_returned);
  do {
    add_serial_situations(situations, semantics, nan, evidence.input, calls);
  } while (calls.size() <= 4 && std::ranges::next_permutation(calls).found);
  std::ranges::for_each(calls, add_returned);

  std::set<Situation> seen;
  std::erase_if(situations, [&](const Situation& situation) {
    return seen.size() == most || !seen.insert(situation).second;
  });
  return situations;
}

Case call_alone(const generate::Domain& domain, const Case& input, Situation situation) {
  const Semantics& semantics = domain.semantics;
  const Call& call = input.calls[situation.first];
  Case alone = generate::with_only(input, domain,
                                   [&](std::size_t index) { return index == situation.first; });
  alone.timed = false;
  store(alone.initial, offset_of(alone, semantics.format, alone.calls[0].index), semantics.format,
        situation.second);

  const std::uint32_t group = group_size(input, semantics.collective);
  const auto neutral = generate::neutral_beside(semantics, {call.operand, call.expected});
  for (Call& member : alone.calls) {
    if (member.thread % group == call.thread % group) continue;
    member.operand = neutral.operand;
    member.expected = neutral.expected;
  }
  return alone;
}

// Any NaN is a right result, but the next call meets the very one that was stored.
void add_followers(std::vector<Situation>& situations, std::span<const std::size_t> calls,
                   Format format, const Case& alone, const History& history) {
  if (history.final.empty() || calls.size() > 4) return;
  const CellBits left = load(history.final, offset_of(alone, format, alone.calls[0].index), format);
  const auto holds_nan = [&](const Field& lane) { return is_nan(lane.format, lane.in(left)); };
  if (std::ranges::none_of(Fields(format), holds_nan)) return;
  for (const std::size_t call : calls) {
    if (std::ranges::count(situations, Situation(call, left)) == 0)
      situations.emplace_back(call, left);
  }
}

bool explains(Kind alone, Kind contended) {
  if (alone == Kind::wrong_return) return contended == Kind::not_linearizable;
  return alone == Kind::wrong_value || alone == Kind::neighbour_changed;
}

}  // namespace

judge::Judgement judge_trial(const Semantics& semantics, const Policy& learned, const Case& input,
                             const engine::Trial& trial) {
  if (input.timed && !trial.keeps_real_time) {
    Case untimed = input;
    untimed.timed = false;
    return judge_trial(semantics, learned, untimed, trial);
  }
  const auto judge_with = [&](KindSet caveats) {
    caveats.erase(Kind::stale_read);
    if (trial.may_be_stale) caveats.insert(Kind::stale_read);
    return judge::judge(semantics, {caveats, learned.nan}, input, trial.history);
  };
  const auto is_explained = [](const judge::Judgement& judgement) {
    return std::ranges::all_of(judgement.violations, is_caveat, &Violation::kind);
  };
  const auto is_new = [&](const Violation& violation) {
    return is_caveat(violation.kind) && !learned.caveats.contains(violation.kind);
  };
  judge::Judgement judgement = judge_with(learned.caveats | open_to_any_history);
  // A zero that flushing or the call next door explains says nothing of this call's own zeros.
  if (is_explained(judgement) && std::ranges::any_of(judgement.violations, is_new)) {
    KindSet known = learned.caveats;
    known.erase(Kind::reassociates);  // its tolerance would cover any zero's sign
    judge::Judgement by_known = judge_with(known);
    if (is_explained(by_known)) return by_known;
  }
  // Any other new caveat is believed only of a call alone, and only if no known one will do.
  if (is_explained(judgement) || !is_solo(input, semantics.collective)) return judgement;
  return judge_with(all_caveats);
}

std::optional<Evidence> find_evidence(engine::Runner& runner, const Policy& learned,
                                      const Case& input, Kind kind, unsigned runs) {
  std::optional<Evidence> evidence;
  runner.explore({&input, 1}, 0, runs, [&](const Case&, engine::Trial& trial) {
    for (Violation& violation :
         judge_trial(runner.domain().semantics, learned, input, trial).violations) {
      if (violation.kind != kind) continue;
      evidence = {runner.engine(), input, std::move(trial), std::move(violation)};
      return true;
    }
    return trial.history.ending == Ending::inconclusive;
  });
  return evidence;
}

std::optional<Evidence> fault_alone(engine::Runner& runner, const Policy& learned,
                                    const Evidence& evidence, std::size_t most_tries) {
  const Kind kind = evidence.violation.kind;
  if (kind != Kind::lost_update && kind != Kind::not_linearizable) return std::nullopt;
  const Semantics& semantics = runner.domain().semantics;

  std::optional<Evidence> found;
  const std::vector<std::size_t> near =
      calls_near(evidence.input, semantics.format, evidence.violation.offset);
  std::vector<Situation> situations =
      situations_of(semantics, learned.nan, evidence, near, most_tries);
  for (std::size_t next = 0; next < std::min(situations.size(), 2 * most_tries); ++next) {
    const Situation situation = situations[next];
    const Case alone = call_alone(runner.domain(), evidence.input, situation);
    if (alone.calls[0].role != Role::subject || !generate::is_admissible(semantics, alone))
      continue;
    runner.run({&alone, 1}, 0, [&](const Case&, const engine::Trial& trial) {
      for (const Violation& violation : judge_trial(semantics, learned, alone, trial).violations) {
        if (explains(violation.kind, kind)) found = {runner.engine(), alone, trial, violation};
      }
      add_followers(situations, near, semantics.format, alone, trial.history);
      return true;
    });
    if (found) break;
  }
  return found;
}

}  // namespace atomcheck::triage
