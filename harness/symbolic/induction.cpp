#include "symbolic/induction.h"

#include <algorithm>
#include <utility>

#include "symbolic/executor.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned most_rounds_after_change = 2;
constexpr unsigned most_undisturbed_rounds = 6;

// The heads of the loops whose induction is under way, outermost first.
using Heads = std::vector<ir::Label>;

struct Round {
  Paths again;  // back at the head, with memory unchanged
  Paths left;
};

// A state at a loop's head, less whatever a round may overwrite.
class Generalisation {
 public:
  explicit Generalisation(Path entry) : state_(std::move(entry)), varies_(state_.registers.size()) {
    state_.generalised = true;
  }

  const Path& state() const { return state_; }

  // Widens the state to include each of `paths`. False if it did already.
  bool include(const Paths& paths, Terms& terms) {
    bool widened = false;
    for (const Path& path : paths) {
      widened |= state_.local.forget_differences(path.local);
      for (std::size_t index = 0; index < varies_.size(); ++index) {
        if (varies_[index] || path.registers[index] == state_.registers[index]) continue;
        varies_[index] = true;
        state_.registers[index] = terms.variable(64);
        widened = true;
      }
    }
    return widened;
  }

 private:
  Path state_;
  std::vector<bool> varies_;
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
  std::erase_if(paths, [](const Path& path) {
    return path.stage != Stage::stuck || path.rounds_after_change != 0;
  });
  return paths;
}

class Induction {
 public:
  Induction(const ir::Program& program, const Claim& claim, Solver& solver, unsigned depth)
      : executor_(program, claim, solver), terms_(claim.terms()), solver_(solver), depth_(depth) {}

  Paths explore() { return follow(executor_.start(), {}); }

 private:
  Paths follow(Path path, const Heads& heads);
  Paths retry(const Path& path, const Heads& heads);
  Paths retry_after_change(Path path, const Heads& heads);
  Round rounds(Paths paths, const Heads& heads, unsigned count);
  Paths close_loop(const Path& entry, const Heads& heads);
  Paths check_progress(const Path& entry, const Path& general, const Heads& heads);
  Round spin(Path path, const Heads& heads);

  Executor executor_;
  Terms& terms_;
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
  if (auto committed = assuming(path, changed)) {
    paths = retry_after_change(std::move(*committed), heads);
  }
  auto unchanged = assuming(path, !changed);
  if (!unchanged || path.rounds_after_change != 0) return paths;

  if (std::find(heads.begin(), heads.end(), path.next) != heads.end()) {
    paths.push_back(std::move(*unchanged));
  } else {
    Heads deeper = heads;
    deeper.push_back(path.next);
    append(paths, close_loop(*unchanged, deeper));
  }
  return paths;
}

// The induction forgets rounds, so it cannot take in one that changed memory. Such a path has to
// end by itself, as it does where a loop tests a flag at its head.
Paths Induction::retry_after_change(Path path, const Heads& heads) {
  if (solver_.solve(condition_of(path)).answer == Answer::never) return {};
  if (++path.rounds_after_change > most_rounds_after_change) {
    return {stuck(std::move(path), "it goes on looping after it has changed memory")};
  }
  return follow(std::move(path), heads);
}

Round Induction::rounds(Paths paths, const Heads& heads, unsigned count) {
  Round round{.again = std::move(paths)};
  for (; count != 0; --count) {
    for (Path& path : std::exchange(round.again, {})) {
      for (Path& next : follow(std::move(path), heads)) {
        const bool is_back = next.stage == Stage::retrying && next.next == heads.back();
        (is_back ? round.again : round.left).push_back(std::move(next));
      }
    }
  }
  return round;
}

Paths Induction::close_loop(const Path& entry, const Heads& heads) {
  Round base = rounds({entry}, heads, depth_);
  if (base.again.empty()) return std::move(base.left);

  Generalisation general(entry);
  general.include(base.again, terms_);
  Round first;
  do {
    first = rounds(pursued({general.state()}, Pursuit::hypothesis), heads, 1);
  } while (general.include(first.again, terms_));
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

Paths explore(const ir::Program& program, const Claim& claim, Solver& solver, unsigned depth) {
  return Induction(program, claim, solver, depth).explore();
}

}  // namespace atomcheck::symbolic
