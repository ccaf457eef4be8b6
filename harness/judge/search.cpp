#include "judge/search.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "judge/counter.h"
#include "judge/sorting.h"
#include "support/hash.h"

namespace atomcheck::judge {
namespace {

constexpr std::int64_t base_budget = 150'000;
constexpr std::int64_t budget_per_call = 8;
constexpr std::int64_t branch_cost = 2;

// Calls that return no old value are all tried in every state, which takes quadratic time.
constexpr std::size_t max_blind_calls = 1024;

bool is_legal_order(const Rules& rules, const Precedence& precedence,
                    const std::vector<std::uint32_t>& order) {
  constexpr std::size_t max_states = 8;
  if (!precedence.admits(order)) return false;
  std::vector<Bits> states{rules.initial()};
  std::vector<Bits> next;
  std::vector<Bits> steps;
  for (const std::uint32_t call : order) {
    next.clear();
    for (const Bits state : states) {
      rules.steps(rules.cell().operations[call], state, steps);
      for (const Bits step : steps) {
        if (next.size() < max_states && std::ranges::count(next, step) == 0) next.push_back(step);
      }
    }
    if (next.empty()) return false;
    states.swap(next);
  }
  return std::ranges::any_of(states, [&](Bits state) { return rules.may_end_at(state); });
}

// The calls still to be placed, in a ring for each key, in order of their start. Calls come back
// in the reverse of the order in which they left (Knuth's dancing links).
class Waiting {
 public:
  Waiting(const std::vector<Bits>& keys, const Precedence& precedence)
      : keys_(keys), calls_(static_cast<std::uint32_t>(keys.size())) {
    std::ranges::sort(keys_);
    keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
    for (std::uint32_t node = 0; node < calls_ + keys_.size(); ++node)
      links_.push_back({node, node});
    for (const std::uint32_t call : indices_by(precedence.start)) {
      const std::uint32_t head = head_of(keys[call]);
      links_[call] = {links_[head].before, head};
      restore(call);
    }
  }

  std::uint32_t first(Bits key) const {
    return std::ranges::binary_search(keys_, key) ? after(head_of(key)) : no_call;
  }
  std::uint32_t after(std::uint32_t node) const {
    return links_[node].after < calls_ ? links_[node].after : no_call;
  }
  void remove(std::uint32_t call) {
    links_[links_[call].before].after = links_[call].after;
    links_[links_[call].after].before = links_[call].before;
  }
  void restore(std::uint32_t call) {
    links_[links_[call].before].after = call;
    links_[links_[call].after].before = call;
  }

 private:
  struct Link {
    std::uint32_t before;
    std::uint32_t after;
  };

  std::uint32_t head_of(Bits key) const {
    return calls_ +
           static_cast<std::uint32_t>(std::ranges::lower_bound(keys_, key) - keys_.begin());
  }

  std::vector<Bits> keys_;
  std::uint32_t calls_;
  std::vector<Link> links_;
};

// Whether other values than this one may be returned for it, or it for them.
bool is_ambiguous(const Rules& rules, Bits value) {
  const Format format = rules.cell().format;
  return !rules.is_exact() && magnitude(format, value) < smallest_normal(format);
}

// Equal for a state and for whatever a call may return in that state.
Bits waiting_key(const Rules& rules, Bits value) {
  const bool blind = rules.cell().returns != Returns::old_value;
  return blind || is_ambiguous(rules, value) ? 0 : rules.canonical(value);
}

std::vector<Bits> waiting_keys(const Rules& rules) {
  std::vector<Bits> keys;
  for (const Operation& call : rules.cell().operations) {
    keys.push_back(waiting_key(rules, call.returned));
  }
  return keys;
}

// Depth first, with its own stack, since a history may be a million calls deep.
class Search {
 public:
  Search(const Rules& rules, const Precedence& precedence)
      : rules_(rules),
        precedence_(precedence),
        calls_(rules.cell().operations),
        waiting_(waiting_keys(rules), precedence),
        by_end_(indices_by(precedence.end)),
        placed_(calls_.size() / 64 + 1),
        budget_(base_budget + budget_per_call * static_cast<std::int64_t>(calls_.size())) {}

  Legality run() {
    enter({no_call, rules_.initial()}, 0);
    while (!frames_.empty()) {
      const Frame frame = frames_.back();
      if (frames_.size() > calls_.size() && rules_.may_end_at(frame.move.state))
        return Legality::ok;
      if (budget_ < 0) return Legality::unknown;
      if (moves_.size() == frame.first_move) {
        leave();
        continue;
      }
      const Move move = moves_.back();
      moves_.pop_back();
      flip(move.call);
      waiting_.remove(move.call);
      enter(move, frame.first_to_end);
    }
    return Legality::illegal;
  }

 private:
  struct Move {
    std::uint32_t call;
    Bits state;  // that it leaves
  };

  struct Frame {
    Move move;
    std::size_t first_move;      // into moves_, of those still to try from here
    std::uint32_t first_to_end;  // into by_end_, of the calls not placed
    bool branches;
  };

  struct DeadEnd {
    Bits state;
    std::vector<std::uint64_t> placed;
  };

  bool is_placed(std::uint32_t call) const { return (placed_[call / 64] >> (call % 64) & 1) != 0; }

  void flip(std::uint32_t call) {
    placed_[call / 64] ^= std::uint64_t{1} << (call % 64);
    placed_hash_ ^= mix(0, call);
  }

  bool is_dead_end(Bits state) const {
    const auto known = dead_ends_.find(mix(placed_hash_, state));
    return known != dead_ends_.end() && known->second.state == state &&
           known->second.placed == placed_;
  }

  void enter(Move move, std::uint32_t first_to_end) {
    --budget_;
    while (first_to_end < by_end_.size() && is_placed(by_end_[first_to_end])) {
      ++first_to_end;
      --budget_;
    }
    const std::size_t first_move = moves_.size();
    if (first_to_end < by_end_.size() && !is_dead_end(move.state)) {
      find_ready(move.state, precedence_.end[by_end_[first_to_end]]);
      push_moves(move.state);
    }
    frames_.push_back({move, first_move, first_to_end, moves_.size() > first_move + 1});
  }

  void leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    if (frame.branches) {
      dead_ends_[mix(placed_hash_, frame.move.state)] = {frame.move.state, placed_};
      budget_ -= static_cast<std::int64_t>(placed_.size());
    }
    if (frame.move.call == no_call) return;
    flip(frame.move.call);
    waiting_.restore(frame.move.call);
  }

  // A call that fits only this state, and keeps it, loses nothing by going at once.
  bool only_reads(std::uint32_t call, Bits state) {
    if (rules_.cell().returns != Returns::old_value || is_ambiguous(rules_, state)) return false;
    rules_.steps(calls_[call], state, steps_);
    return steps_.size() == 1 && steps_.front() == state;
  }

  void find_ready(Bits state, std::uint64_t earliest_end) {
    ready_.clear();
    for (std::uint32_t call = waiting_.first(waiting_key(rules_, state));
         call != no_call && precedence_.start[call] <= earliest_end; call = waiting_.after(call)) {
      --budget_;
      const std::uint32_t previous = precedence_.previous[call];
      if (previous != no_call && !is_placed(previous)) continue;
      if (only_reads(call, state)) {
        ready_.assign(1, call);
        return;
      }
      ready_.push_back(call);
    }
    drop_twins();
  }

  // Of calls that are alike and that end their threads, only the first to end need be tried.
  void drop_twins() {
    const auto likeness = [&](std::uint32_t index) {
      const Operation& call = calls_[index];
      const Bits returned = rules_.cell().returns == Returns::none ? 0 : call.returned;
      const std::uint32_t identity = precedence_.followed[index] ? index : no_call;
      return std::tuple(call.operand, call.expected, returned, call.op, identity);
    };
    std::ranges::sort(ready_, {}, [&](std::uint32_t call) {
      return std::tuple(likeness(call), precedence_.end[call], call);
    });
    ready_.erase(std::ranges::unique(ready_, {}, likeness).begin(), ready_.end());
  }

  // The likeliest move goes on top.
  void push_moves(Bits state) {
    std::ranges::sort(ready_, std::greater(), [&](std::uint32_t call) {
      return std::tuple(calls_[call].commit, precedence_.end[call], call);
    });
    for (const std::uint32_t call : ready_) {
      rules_.steps(calls_[call], state, steps_);
      for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
        moves_.push_back({call, *step});
      }
      if (ready_.size() > 1 || steps_.size() > 1) budget_ -= branch_cost * std::ssize(steps_);
    }
  }

  const Rules& rules_;
  const Precedence& precedence_;
  std::span<const Operation> calls_;
  Waiting waiting_;
  std::vector<std::uint32_t> by_end_;
  std::vector<std::uint64_t> placed_;  // a bit for each call
  std::uint64_t placed_hash_ = 0;
  std::int64_t budget_;
  std::vector<Frame> frames_;
  std::vector<Move> moves_;
  std::unordered_map<std::uint64_t, DeadEnd> dead_ends_;  // the hash finds one; it is then compared
  std::vector<std::uint32_t> ready_;
  std::vector<Bits> steps_;
};

}  // namespace

Legality find_order(const Rules& rules, const Precedence& precedence) {
  const Cell& cell = rules.cell();
  std::vector<std::uint64_t> commits(cell.operations.size());
  std::ranges::transform(cell.operations, commits.begin(), &Operation::commit);
  using Times = std::span<const std::uint64_t>;
  for (const Times times : {Times(commits), Times(precedence.start), Times(precedence.end)}) {
    if (is_legal_order(rules, precedence, indices_by(times))) return Legality::ok;
  }
  if (cell.returns != Returns::old_value && cell.operations.size() > max_blind_calls) {
    return Legality::unknown;
  }
  const Legality searched = Search(rules, precedence).run();
  if (searched != Legality::unknown) return searched;
  const std::vector<std::uint32_t> order = order_of_counter(rules, precedence);
  return !order.empty() && is_legal_order(rules, precedence, order) ? Legality::ok : searched;
}

}  // namespace atomcheck::judge
