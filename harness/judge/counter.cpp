// The counter's values are levels on a line, and a legal order is a walk that takes each call once,
// between its start and its end. Calls are served as they end. For each, the walk either goes there
// now, or gains a round trip at the last time that it stood on the way there. A beam search keeps
// the walks that have used the fewest calls ahead of time.
#include "judge/counter.h"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "judge/sorting.h"

namespace atomcheck::judge {
namespace {

// Calls are numbered by their ends, and time is the number of the next call to end.
struct Move {
  int from = 0;
  int to = 0;
  std::uint32_t start = 0;
};

// A choice is the level at which a round trip begins, or this.
constexpr int goes_now = -1;

struct Choice {
  std::uint32_t previous = no_call;
  int level = goes_now;
};

struct Walk {
  int level = 0;
  std::vector<std::uint32_t> taken;                 // calls that have yet to end, in order
  std::vector<std::pair<int, std::uint32_t>> left;  // when it last left each level, in order
  std::uint32_t choices = no_call;                  // the last one

  auto find_left(int at) const {
    return std::ranges::lower_bound(left, at, {}, [](const auto& it) { return it.first; });
  }

  std::optional<std::uint32_t> last_at(int at, std::uint32_t now) const {
    if (at == level) return now;
    const auto found = find_left(at);
    return found != left.end() && found->first == at ? std::optional(found->second) : std::nullopt;
  }

  void leave(int at, std::uint32_t time) {
    const auto found = left.begin() + (find_left(at) - left.cbegin());
    if (found == left.end() || found->first != at) {
      left.emplace(found, at, time);
    } else {
      found->second = std::max(found->second, time);
    }
  }

  bool dominates(const Walk& other, std::uint32_t now) const {
    return std::ranges::includes(other.taken, taken) &&
           std::ranges::all_of(other.left,
                               [&](const auto& it) { return last_at(it.first, now) >= it.second; });
  }
};

// Each value's place on the line that the calls join them in. Empty if they form no line.
std::map<Bits, int> levels_of(const std::vector<std::pair<Bits, Bits>>& changes) {
  std::map<Bits, std::set<Bits>> neighbours;
  for (const auto& [from, to] : changes) {
    std::set<Bits>& around = neighbours[from];
    if (from == to) continue;
    around.insert(to);
    if (around.size() > 2) return {};
    neighbours[to].insert(from);
  }
  std::map<Bits, int> levels;
  auto at = std::ranges::find_if(neighbours, [](const auto& it) { return it.second.size() < 2; });
  while (at != neighbours.end() && at->second.size() <= 2) {
    levels.emplace(at->first, static_cast<int>(levels.size()));
    const auto next =
        std::ranges::find_if(at->second, [&](Bits it) { return !levels.contains(it); });
    at = next == at->second.end() ? neighbours.end() : neighbours.find(*next);
  }
  return levels.size() == neighbours.size() ? levels : std::map<Bits, int>();
}

class CounterSearch {
 public:
  CounterSearch(std::vector<Move> moves, int first_level)
      : moves_(std::move(moves)),
        first_level_(first_level),
        earliest_start_(moves_.size() + 1, no_call),
        budget_(budget_per_call * std::ssize(moves_)) {
    std::vector<std::uint64_t> starts;
    starts.reserve(moves_.size());
    for (const Move& move : moves_) starts.push_back(move.start);
    by_start_ = indices_by(starts);
    for (std::size_t call = moves_.size(); call-- > 0;) {
      earliest_start_[call] = std::min(earliest_start_[call + 1], moves_[call].start);
    }
  }

  // A narrow beam is quick and nearly always enough. Where it dies, a wider one starts further
  // back.
  std::vector<std::uint32_t> run() {
    std::vector<State> saved{{.walks{{.level = first_level_}}}};
    std::size_t width = narrowest;
    std::uint32_t died_at = 0;
    while (saved.back().now < moves_.size()) {
      State state = saved.back();
      do {
        advance(state, width);
      } while (!state.walks.empty() && state.now < moves_.size() && state.now % stretch != 0);
      if (budget_ < 0 || (state.walks.empty() && width >= widest)) return {};
      if (state.walks.empty()) {
        died_at = std::max(died_at, state.now);
        width *= 4;
        saved.resize(saved.size() - std::min(saved.size() - 1, width / 8));
        continue;
      }
      if (state.now > died_at) width = narrowest;
      saved.push_back(std::move(state));
    }
    return order_after(saved.back().walks.front().choices);
  }

 private:
  static constexpr std::int64_t budget_per_call = 20'000;
  static constexpr std::size_t narrowest = 2;  // walks for each level
  static constexpr std::size_t widest = 128;
  static constexpr std::uint32_t stretch = 256;

  struct State {
    std::uint32_t now = 0;
    std::size_t started = 0;  // into by_start_
    std::map<std::pair<int, int>, std::vector<std::uint32_t>>
        open;  // by their two levels, in order
    std::vector<Walk> walks;
  };

  void open_calls(State& state) const {
    for (; state.started < by_start_.size(); ++state.started) {
      const std::uint32_t call = by_start_[state.started];
      if (moves_[call].start > state.now) break;
      std::vector<std::uint32_t>& alike = state.open[{moves_[call].from, moves_[call].to}];
      alike.insert(std::ranges::lower_bound(alike, call), call);
    }
  }

  void close_call(State& state) const {
    const auto alike = state.open.find({moves_[state.now].from, moves_[state.now].to});
    alike->second.erase(alike->second.begin());
    if (alike->second.empty()) state.open.erase(alike);
    ++state.now;
  }

  // Of calls that are alike, the first to end is never the worse choice.
  bool take(const State& state, Walk& walk, int from, int to, std::uint32_t time) {
    const auto alike = state.open.find({from, to});
    if (alike == state.open.end()) return false;
    for (const std::uint32_t call : alike->second) {
      --budget_;
      const auto place = std::ranges::lower_bound(walk.taken, call);
      if (moves_[call].start > time || (place != walk.taken.end() && *place == call)) continue;
      walk.taken.insert(place, call);
      walk.leave(from, time);
      path_.push_back(call);
      return true;
    }
    return false;
  }

  bool go(const State& state, Walk& walk, int from, int to, std::uint32_t time) {
    for (const int step = from < to ? 1 : -1; from != to; from += step) {
      if (!take(state, walk, from, from + step, time)) return false;
    }
    return true;
  }

  // Takes the call that ends now, and leaves all the calls that this took in `path_`.
  bool serve(const State& state, Walk& walk, int choice) {
    const Move& move = moves_[state.now];
    const int home = choice == goes_now ? walk.level : choice;
    const std::uint32_t time = walk.last_at(home, state.now).value();
    path_.clear();
    if (!go(state, walk, home, move.from, time) || !take(state, walk, move.from, move.to, time))
      return false;
    if (choice != goes_now) return go(state, walk, move.to, home, time);
    walk.level = move.to;
    return true;
  }

  static bool has_taken(const Walk& walk, std::uint32_t call) {
    return !walk.taken.empty() && walk.taken.front() == call;
  }

  void advance(State& state, std::size_t width) {
    open_calls(state);
    const Move& move = moves_[state.now];
    std::vector<std::pair<Walk, std::optional<int>>> next;
    for (Walk& walk : state.walks) {
      if (has_taken(walk, state.now)) {
        next.emplace_back(std::move(walk), std::nullopt);
        continue;
      }
      const auto try_choice = [&](int choice) {
        Walk served = walk;
        if (serve(state, served, choice)) next.emplace_back(std::move(served), choice);
      };
      try_choice(goes_now);
      const int nearest =
          std::clamp(walk.level, std::min(move.from, move.to), std::max(move.from, move.to));
      for (int home = std::min(nearest, walk.level); home <= std::max(nearest, walk.level);
           ++home) {
        if (walk.last_at(home, state.now) >= move.start) try_choice(home);
      }
    }
    close_call(state);
    keep_best(state, next, width);
  }

  void keep_best(State& state, std::vector<std::pair<Walk, std::optional<int>>>& next,
                 std::size_t width) {
    std::vector<std::tuple<int, std::size_t, std::int64_t, std::size_t>> ranks;
    for (auto& [walk, choice] : next) {
      walk.taken.erase(walk.taken.begin());
      std::erase_if(walk.left,
                    [&](const auto& it) { return it.second < earliest_start_[state.now]; });
      std::int64_t staleness = 0;
      for (const auto& [level, time] : walk.left) staleness -= level == walk.level ? 0 : time + 1;
      ranks.emplace_back(walk.level, walk.taken.size(), staleness, ranks.size());
    }
    std::ranges::sort(ranks);
    state.walks.clear();
    std::size_t first_of_level = 0;
    for (const auto& rank : ranks) {
      auto& [walk, choice] = next[std::get<3>(rank)];
      if (!state.walks.empty() && state.walks.back().level != walk.level)
        first_of_level = state.walks.size();
      const auto rivals = std::span(state.walks).subspan(first_of_level);
      budget_ -= std::ssize(rivals) + std::ssize(walk.taken);
      const auto beats_it = [&](const Walk& rival) { return rival.dominates(walk, state.now); };
      if (rivals.size() >= width || std::ranges::any_of(rivals, beats_it)) continue;
      if (choice) {
        choices_.push_back({walk.choices, *choice});
        walk.choices = static_cast<std::uint32_t>(choices_.size() - 1);
      }
      state.walks.push_back(std::move(walk));
    }
  }

  // Makes the winner's choices again, and this time keeps the calls in their order.
  std::vector<std::uint32_t> order_after(std::uint32_t last_choice) {
    std::vector<int> choices;
    for (std::uint32_t at = last_choice; at != no_call; at = choices_[at].previous)
      choices.push_back(choices_[at].level);
    std::list<std::uint32_t> order;
    std::map<int, std::list<std::uint32_t>::iterator> last_leaving;
    Walk walk{.level = first_level_};
    for (State state; state.now < moves_.size(); close_call(state)) {
      open_calls(state);
      if (!has_taken(walk, state.now)) {
        const int choice = choices.back();
        choices.pop_back();
        const bool is_past = choice != goes_now && choice != walk.level;
        const auto place = is_past ? last_leaving.at(choice) : order.end();
        serve(state, walk, choice);
        for (const std::uint32_t call : path_)
          last_leaving[moves_[call].from] = order.insert(place, call);
        if (is_past) last_leaving[choice] = place;
      }
      walk.taken.erase(walk.taken.begin());
    }
    return {order.begin(), order.end()};
  }

  std::vector<Move> moves_;
  int first_level_;
  std::vector<std::uint32_t> by_start_;
  std::vector<std::uint32_t> earliest_start_;  // among the calls from each one on
  std::vector<Choice> choices_;
  std::vector<std::uint32_t> path_;
  std::int64_t budget_;
};

}  // namespace

std::vector<std::uint32_t> order_of_counter(const Rules& rules, const Precedence& precedence) {
  const auto calls = rules.cell().operations;
  const bool is_timed = std::ranges::count(precedence.end, Operation().end) == 0;
  if (!is_timed || rules.cell().returns != Returns::old_value) return {};
  const std::vector<std::uint32_t> by_end = indices_by(precedence.end);
  std::vector<std::pair<Bits, Bits>> changes;
  std::vector<std::uint64_t> ends;
  for (const std::uint32_t call : by_end) {
    const Bits old = rules.canonical(calls[call].returned);
    changes.emplace_back(old, rules.canonical(rules.strict_result(calls[call], old)));
    ends.push_back(precedence.end[call]);
  }
  const std::map<Bits, int> levels = levels_of(changes);
  if (!levels.contains(rules.initial())) return {};

  std::vector<Move> moves;
  std::vector<std::uint32_t> number_of(calls.size());
  for (const std::uint32_t call : by_end) {
    number_of[call] = static_cast<std::uint32_t>(moves.size());
    auto start = static_cast<std::uint32_t>(std::ranges::lower_bound(ends, precedence.start[call]) -
                                            ends.begin());
    const std::uint32_t previous = precedence.previous[call];
    if (previous != no_call) start = std::max(start, number_of[previous] + 1);
    const auto& [from, to] = changes[moves.size()];
    moves.push_back({levels.at(from), levels.at(to), std::min(start, number_of[call])});
  }
  std::vector<std::uint32_t> order =
      CounterSearch(std::move(moves), levels.at(rules.initial())).run();
  for (std::uint32_t& call : order) call = by_end[call];
  return order;
}

}  // namespace atomcheck::judge
