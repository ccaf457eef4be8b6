#include "symbolic/search.h"

#include "symbolic/independence.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {

// What a call does is mostly settled by its last access alone.
Answer Search::decide(const Path& path, Term goal, Term way) {
  if (goal->is(0)) return Answer::never;
  if (!path.accesses.empty() && claim_.callers.size() == 1) {
    const Access& last = path.accesses.back();
    const Term focused =
        focus_.on(goal, {last.before, last.after, last.target_before.low, last.target_before.high});
    if (solver_.solve(focused).answer == Answer::never) return Answer::never;
  }
  if (solver_.solve(focus_.on(goal, {way})).answer == Answer::never) return Answer::never;
  return solver_.solve(goal).answer;
}

Lead Search::find(const Breach& breach, const Policy& policy) {
  Lead lead;
  for (const bool generalised : {false, true}) {
    for (const Path& path : paths_) {
      if (path.generalised != generalised) continue;
      const Term broken = breach(path, policy);
      if (broken->is(0)) continue;
      // One way to go wrong, such as by one write or in one lane of a vector, has little to do
      // with what else the path knows.
      for (const Term way : joined_by(Primitive::bit_or, broken)) {
        const Term goal = condition_of(path) & way;
        const Answer answer = decide(path, goal, way);
        if (answer == Answer::sometimes) return {answer, &path, goal};
        if (answer == Answer::unknown) lead = {answer, &path, goal};
      }
    }
  }
  return lead;
}

Settlement Search::settle(const Breach& breach, const Policy& least,
                          const std::vector<Kind>& candidates) {
  Settlement settlement{find(breach, least), least};
  if (settlement.lead.answer == Answer::never) return settlement;

  for (const Kind kind : candidates) settlement.policy.caveats.insert(kind);
  settlement.lead = find(breach, settlement.policy);
  if (settlement.lead.answer != Answer::never) return settlement;

  for (const Kind kind : candidates) {
    if (least.caveats.contains(kind)) continue;
    Policy narrower = settlement.policy;
    narrower.caveats.erase(kind);
    const Lead need = find(breach, narrower);
    if (need.answer == Answer::never) {
      settlement.policy = narrower;
    } else {
      settlement.caveats.emplace_back(kind, need);
    }
  }
  return settlement;
}

std::optional<Witness> Search::witness_of(const Lead& lead) {
  if (lead.answer != Answer::sometimes) return std::nullopt;
  constexpr Bits short_view = 8;
  Solution solution = solver_.solve(lead.goal & at_most(claim_.count, short_view));
  if (solution.answer != Answer::sometimes) solution = solver_.solve(lead.goal);

  Valuation& model = solution.model;
  const auto small = [&](Term term) { return static_cast<std::uint32_t>(model.evaluate(term)); };
  const Caller& caller = claim_.callers[lead.path->caller];
  Witness witness{.operand = evaluate(model, caller.operand),
                  .expected = evaluate(model, caller.expected),
                  .view_offset = small(claim_.base & 15),
                  .index = small(claim_.index),
                  .count = small(claim_.count),
                  .first_cell = evaluate(model, claim_.first_cell)};
  for (const Access& access : lead.path->accesses) {
    witness.sightings.push_back({access.offset, access.size, model.evaluate(access.before),
                                 evaluate(model, access.target_before)});
  }
  return witness;
}

}  // namespace atomcheck::symbolic
