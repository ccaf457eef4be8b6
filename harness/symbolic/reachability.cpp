#include "symbolic/reachability.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <unordered_map>

#include "model/case.h"
#include "symbolic/executor.h"
#include "symbolic/lane_numbers.h"
#include "symbolic/lane_pool.h"
#include "symbolic/layout.h"
#include "symbolic/live_values.h"
#include "symbolic/retirement.h"
#include "symbolic/specification.h"
#include "symbolic/state.h"
#include "symbolic/widening.h"

namespace atomcheck::symbolic {
namespace {

constexpr std::size_t most_states_in_a_row = 1'000;
constexpr std::size_t most_spare_writes = 4;

// A full warp's states are large. Code gets to four lanes only if it has few enough for three.
std::size_t most_states(const Claim& claim, unsigned depth) {
  if (claim.callers.size() == warp_size) return 30'000;
  return claim.callers.size() == LaneNumbers::most_lanes && depth == 1 ? 2'000'000 : 200'000;
}

class Reachability {
 public:
  Reachability(Code& code, const Claim& claim, Solver& solver, unsigned depth, bool pools_lanes,
               Survey& survey)
      : executor_(code, claim, solver, nullptr, survey),
        code_(code),
        claim_(claim),
        solver_(solver),
        survey_(survey),
        depth_(depth) {
    if (!pools_lanes) return;
    pool_.emplace(code, claim);
    executor_.stop_where_lanes_ask();
  }

  Paths explore() {
    follow(executor_.start());
    while (std::optional<Path> group =
               pool_ && !has_given_up_ ? pool_->next_group() : std::nullopt) {
      executor_.answer_who_is_active(*group);
      arrive(std::move(*group));
    }
    return std::move(found_);
  }

 private:
  enum class Mark : std::uint8_t { on_the_way, on_a_cycle, done };

  void follow(Path path) {
    std::vector<ir::Label> places;
    for (unsigned caller = 0; caller < path.lanes.size() && path.undisturbed; ++caller)
      places.push_back(path.thread(caller).next);
    for (Path& next : executor_.advance(std::move(path))) {
      const bool is_followed = next.stage == Stage::stuck || may_return_to(places, next);
      if (!has_given_up_ && is_followed) arrive(std::move(next));
    }
  }

  // Where memory stands still, only cycles are looked for.
  bool may_return_to(const std::vector<ir::Label>& places, const Path& path) {
    for (unsigned caller = 0; caller < places.size(); ++caller) {
      if (!code_.can_reach(path.thread(caller).next, places[caller])) return false;
    }
    return true;
  }

  // What is left unexplored is owed whether or not this path can happen.
  void give_up(Path path) {
    path.facts.clear();
    path.generalised |= pool_.has_value();
    found_.push_back(std::move(path));
    has_given_up_ = true;
  }

  void arrive(Path path);
  void visit(Path path, Mark& mark);
  void cover_new_accesses(Path& path);
  bool has_few_writes(const Path& path) const;

  Executor executor_;
  Code& code_;
  const Claim& claim_;
  Solver& solver_;
  Survey& survey_;
  unsigned depth_;
  std::optional<LanePool> pool_;
  std::unordered_map<StateKey, Mark, boost::hash<StateKey>> states_;
  std::vector<Arrival> arrivals_;  // at the heads of loops, on the way here
  std::size_t states_in_a_row_ = 0;
  std::set<std::tuple<std::int64_t, unsigned, unsigned, bool, Term, Term, Term>> covered_;
  Paths found_;
  bool has_given_up_ = false;
};

void Reachability::arrive(Path path) {
  if (path.undisturbed && path.stage == Stage::returned) return;
  if (!executor_.is_feasible(path)) return;
  if (path.stage == Stage::trapped) return found_.push_back(std::move(path));
  if (path.stage == Stage::stuck) {
    if (solver_.solve(condition_of(path)).answer != Answer::never) give_up(std::move(path));
    return;
  }
  if (states_.size() > most_states(claim_, depth_) || states_in_a_row_ > most_states_in_a_row) {
    path.generalised = false;
    return give_up(stuck(std::move(path), "it has too many paths"));
  }
  change_live_values(code_, path,
                     [&](const Slot&, Term value) { return decided_register(code_, path, value); });
  if (!path.undisturbed) {
    cover_new_accesses(path);
    if (depth_ == 1) retire_calls(code_, claim_, solver_, survey_, path);
    if (!has_few_writes(path))
      return give_up(stuck(std::move(path), "it goes on looping after it has changed memory"));
    if (pool_) pool_->take_lanes_from(path);
  }

  const bool is_at_head = path.stage == Stage::retrying;
  if (is_at_head) arrivals_.push_back(widen(code_, path, arrivals_, survey_.changing));
  const auto [entry, is_new] =
      states_.try_emplace(reduce_to_state(code_, claim_, path, depth_), Mark::on_the_way);
  Mark& mark = entry->second;
  if (is_new) {
    visit(std::move(path), mark);
  } else if (mark == Mark::on_the_way) {
    // An endless run passes the target of some such edge again and again, and in the end memory
    // stands still. So no cycle may follow from there while it does.
    if (path.undisturbed) {
      path.stage = Stage::spinning;
      path.generalised = true;
      found_.push_back(std::move(path));
    } else {
      mark = Mark::on_a_cycle;
      path.undisturbed.emplace();
      arrive(std::move(path));
    }
  }
  if (is_at_head) arrivals_.pop_back();
}

void Reachability::visit(Path path, Mark& mark) {
  if (path.stage == Stage::returned) {
    found_.push_back(std::move(path));
  } else {
    ++states_in_a_row_;
    follow(std::move(path));
    --states_in_a_row_;
  }
  mark = Mark::done;
}

// A state forgets most of an access, so each is put up for the obligations that it can break alone.
void Reachability::cover_new_accesses(Path& path) {
  const Term nothing = claim_.terms().constant(0);
  for (Access& access : path.accesses) {
    if (access.assumed) continue;
    const bool writes_beside =
        access.writes &&
        (access.offset < 0 || access.offset + access.size > bytes_of(claim_.semantics.format));
    const Term condition = writes_beside ? condition_of(path) : layout_of(path);
    if (covered_
            .emplace(access.offset, access.size, access.alignment, access.writes && !access.strong,
                     writes_beside ? access.before : nothing,
                     writes_beside ? access.after : nothing, condition)
            .second) {
      Path& covered = found_.emplace_back(Path{.unknowns = path.unknowns});
      covered.caller = access.caller;
      covered.facts = {condition};
      covered.accesses = {access};
      covered.stage = Stage::covered;
      covered.generalised = writes_beside && path.generalised;
    }
    access.assumed = true;
    // A write that changes nothing is only a read.
    const Term changes =
        !(equal(access.before, access.after) & equal(access.target_before, access.target_after));
    access.writes = access.writes && solver_.may_hold(condition_of(path) & changes);
  }
}

bool Reachability::has_few_writes(const Path& path) const {
  const std::size_t writes = std::ranges::count_if(
      path.accesses, [](const Access& access) { return access.writes && !access.is_summed_up; });
  return writes <= path.lanes.size() * cells_in_target(claim_) + most_spare_writes;
}

}  // namespace

Paths explore_states(Code& code, const Claim& claim, Solver& solver, unsigned depth,
                     bool pools_lanes, Survey& survey) {
  return Reachability(code, claim, solver, depth, pools_lanes, survey).explore();
}

}  // namespace atomcheck::symbolic
