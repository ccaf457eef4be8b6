#include "symbolic/induction.h"

#include <algorithm>
#include <utility>

#include "symbolic/executor.h"
#include "symbolic/generalisation.h"
#include "symbolic/obligations.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {
namespace {

// A call in parts changes each of four lanes, and a lock is taken and freed.
constexpr unsigned most_changes_of_a_call = 4;
constexpr unsigned most_undisturbed_rounds = 6;

// The heads of the loops whose induction is under way, outermost first.
using Heads = std::vector<ir::Label>;

struct Round {
  Paths again;  // back at the head, with memory unchanged
  Paths left;
};

Paths pursued(Paths paths, Pursuit pursuit) {
  for (Path& path : paths) path.pursuit = pursuit;
  return paths;
}

Paths staged(Paths paths, Stage stage) {
  for (Path& path : paths) path.stage = stage;
  return paths;
}

// Of rounds that are not checked, only this matters: a path that could not be followed might have
// come round again.
Paths only_stuck(Paths paths) {
  std::erase_if(paths, [](const Path& path) { return path.stage != Stage::stuck; });
  return paths;
}

class Induction {
 public:
  Induction(Code& code, const Claim& claim, Solver& solver, unsigned depth, const Lock* lock,
            Survey& survey)
      : executor_(code, claim, solver, lock, survey),
        code_(code),
        claim_(claim),
        solver_(solver),
        depth_(depth) {}

  Paths explore() { return follow(executor_.start(), {}); }

 private:
  Paths follow(Path path, const Heads& heads);
  Paths retry(const Path& path, const Heads& heads);
  Paths retry_after_change(Path path);
  Round rounds(Paths paths, const Heads& heads, unsigned count);
  Paths close_loop(const Path& entry, const Heads& heads);
  Paths check_progress(const Path& entry, const Path& general, const Heads& heads);
  Round spin(Path path, const Heads& heads);

  Executor executor_;
  Code& code_;
  const Claim& claim_;
  Solver& solver_;
  unsigned depth_;
};

// The continuations of `path`, each to its end or until it retries at one of `heads`.
Paths Induction::follow(Path path, const Heads& heads) {
  Paths paths;
  for (Path& next : executor_.advance(std::move(path))) {
    if (next.stage == Stage::retrying) {
      append(paths, retry(next, heads));
    } else {
      paths.push_back(std::move(next));
    }
  }
  return paths;
}

Paths Induction::retry(const Path& path, const Heads& heads) {
  const Term changed = has_changed_memory(path);
  Paths paths;
  // Rounds that are not checked stand only for rounds that change nothing.
  if (auto committed = assuming(path, changed); committed && path.pursuit == Pursuit::check) {
    paths = retry_after_change(std::move(*committed));
  }
  auto unchanged = assuming(path, !changed);
  if (!unchanged || (!heads.empty() && !solver_.may_hold(condition_of(*unchanged)))) return paths;

  const ir::Label head = path.retried;
  if (std::ranges::count(heads, head) > 0) {
    paths.push_back(std::move(*unchanged));
  } else {
    Heads deeper = heads;
    // A loop that has been left gets an induction of its own the next time that it is entered.
    std::erase_if(deeper, [&](ir::Label other) {
      const std::vector<bool>& loop = code_.loop_around(other);
      return !loop.empty() && !loop[head];
    });
    deeper.push_back(head);
    append(paths, close_loop(*unchanged, deeper));
  }
  return paths;
}

// An induction forgets rounds, so it cannot take in one that changed memory. It starts afresh.
Paths Induction::retry_after_change(Path path) {
  if (solver_.solve(condition_of(path)).answer == Answer::never) return {};
  const bool is_one_change =
      !claim_.is_locked && cells_in_target(claim_) == 1 && !may_act_in_parts(claim_);
  if (++path.changes >= (is_one_change ? 2 : most_changes_of_a_call + 1)) {
    return only(stuck(std::move(path), "it goes on looping after it has changed memory"));
  }
  path.accesses_at_change = path.accesses.size();
  path.locks_at_change = path.locks_taken;
  return follow(std::move(path), {});
}

Round Induction::rounds(Paths paths, const Heads& heads, unsigned count) {
  Round round{.again = std::move(paths)};
  for (; count != 0; --count) {
    for (Path& path : std::exchange(round.again, {})) {
      for (Path& next : follow(std::move(path), heads)) {
        const bool is_back = next.stage == Stage::retrying && next.retried == heads.back();
        (is_back ? round.again : round.left).push_back(std::move(next));
      }
    }
  }
  return round;
}

Paths Induction::close_loop(const Path& entry, const Heads& heads) {
  Round base = rounds({entry}, heads, depth_);
  if (base.again.empty()) return std::move(base.left);

  Path anywhere = entry;
  anywhere.generalised = true;
  Generalisation general(std::move(anywhere));
  general.include(base.again);
  Round first;
  do {
    first = rounds(pursued({general.state()}, Pursuit::hypothesis), heads, 1);
  } while (general.include(first.again));
  Round hypothesis = rounds(std::move(first.again), heads, depth_ - 1);
  Round step = rounds(pursued(std::move(hypothesis.again), entry.pursuit), heads, 1);

  Paths paths = std::move(base.left);
  append(paths, staged(std::move(base.again), Stage::covered));
  append(paths, only_stuck(std::move(first.left)));
  append(paths, only_stuck(std::move(hypothesis.left)));
  append(paths, std::move(step.left));
  append(paths, staged(std::move(step.again), Stage::covered));
  if (entry.pursuit == Pursuit::check) append(paths, check_progress(entry, general.state(), heads));
  return paths;
}

// An endless run would hold any number of rounds from the general state. Where that state can
// spin, the real entry is tried too, for a counterexample that is known to be reachable.
Paths Induction::check_progress(const Path& entry, const Path& general, const Heads& heads) {
  Round from_anywhere = spin(general, heads);
  Paths paths = only_stuck(std::move(from_anywhere.left));
  if (from_anywhere.again.empty()) return paths;
  append(paths, staged(spin(entry, heads).again, Stage::spinning));
  append(paths, staged(std::move(from_anywhere.again), Stage::spinning));
  return paths;
}

Round Induction::spin(Path path, const Heads& heads) {
  path.pursuit = Pursuit::progress;
  path.undisturbed.emplace();
  Round all{.again = {std::move(path)}};
  for (unsigned count = 0; count < most_undisturbed_rounds && !all.again.empty(); ++count) {
    Round round = rounds(std::move(all.again), heads, 1);
    append(all.left, std::move(round.left));
    all.again = std::move(round.again);
    if (count == 0) continue;  // a stale guess may fail once
    std::erase_if(all.again,
                  [&](const Path& next) { return !solver_.may_hold(condition_of(next)); });
  }
  return all;
}

}  // namespace

Paths explore(Code& code, const Claim& claim, Solver& solver, unsigned depth, const Lock* lock,
              Survey& survey) {
  return Induction(code, claim, solver, depth, lock, survey).explore();
}

}  // namespace atomcheck::symbolic
