// Asks the solver whether any path breaks an obligation, and with how few caveats none does.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/policy.h"
#include "symbolic/claim.h"
#include "symbolic/focus.h"
#include "symbolic/path.h"
#include "symbolic/prove.h"
#include "symbolic/solver.h"

namespace atomcheck::symbolic {

using Breach = std::function<Term(const Path&, const Policy&)>;

// The worst that was found: a path on which a breach happens, or else one on which it may.
struct Lead {
  Answer answer = Answer::never;
  const Path* path = nullptr;
  Term goal;

  // Whether the fault may lie in the induction rather than in the code.
  bool is_doubtful() const { return answer == Answer::sometimes && path->generalised; }
};

struct Settlement {
  Lead lead;
  Policy policy;  // a least one under which nothing breaks; otherwise the widest that was tried
  std::vector<std::pair<Kind, Lead>> caveats;  // those that were added, and what needs each
};

class Search {
 public:
  Search(const Claim& claim, const Paths& paths, Solver& solver)
      : claim_(claim),
        paths_(paths),
        solver_(solver),
        focus_({claim.layout, claim.callers[0].operand.low, claim.callers[0].operand.high,
                claim.callers[0].expected.low, claim.callers[0].expected.high}) {}

  Lead find(const Breach& breach, const Policy& policy);

  // Adds to `least` as few of `candidates` as it takes, giving up the earlier ones first.
  Settlement settle(const Breach& breach, const Policy& least, const std::vector<Kind>& candidates);

  std::optional<Witness> witness_of(const Lead& lead);

 private:
  Answer decide(const Path& path, Term goal, Term way);

  const Claim& claim_;
  const Paths& paths_;
  Solver& solver_;
  Focus focus_;
};

}  // namespace atomcheck::symbolic
