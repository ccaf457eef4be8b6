#include "ptx/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "ptx/control.h"
#include "ptx/graph.h"
#include "ptx/lexer.h"

namespace atomcheck::ptx {
namespace {

// Where a statement goes when it runs; nothing if it simply goes on.
std::optional<std::vector<Node>> jumps_of(const Function& function, Node node) {
  const Statement& statement = function.statements[node];
  const std::string_view mnemonic = statement.mnemonic;
  if (mnemonic == "ret" || mnemonic == "exit") {
    return std::vector{static_cast<Node>(function.statements.size())};
  }
  try {
    if (mnemonic == "bra" || mnemonic == "brx") return branch_targets(function, node);
    const bool asserts = mnemonic == "call" && is_assert_failure(parse_call(statement).callee);
    if (asserts || mnemonic == "trap") return std::vector<Node>();
  } catch (const NotUnderstood& problem) {
    fail_at(statement.line, fmt::format("cannot follow {}", problem.what()));
  }
  return std::nullopt;
}

class EscapePlanner {
 public:
  explicit EscapePlanner(const Function& function)
      : function_(function),
        end_(static_cast<Node>(function.statements.size())),
        successors_(end_ + 1),
        jumps_(end_),
        next_hop_(end_ + 1, no_index) {
    for (Node node = 0; node < end_; ++node) {
      const std::optional<std::vector<Node>> targets = jumps_of(function, node);
      jumps_[node] = targets.has_value();
      if (targets) successors_[node] = *targets;
      if (!targets || is_guarded(node)) successors_[node].push_back(node + 1);
    }
    predecessors_ = reversed(successors_);
    component_ = components(successors_);
  }

  std::vector<Escape> plan() {
    lead_to(end_);
    add_missing_exits();
    std::vector<Escape> escapes;
    for (Node node = 0; node < end_; ++node) {
      if (!jumps_[node] || !stays_in_loop(node, end_)) continue;
      const Escape escape = escape_at(node);
      if (escape.closes_loop || escape.runs || escape.index) escapes.push_back(escape);
    }
    return escapes;
  }

 private:
  bool is_guarded(Node node) const { return !function_.statements[node].guard.empty(); }

  // Whether an edge to a statement up to `limit` lies on a cycle.
  bool stays_in_loop(Node node, Node limit) const {
    return std::ranges::any_of(successors_[node], [&](Node target) {
      return target <= limit && component_[target] == component_[node];
    });
  }

  // A breadth-first search backward, over the statements that have no way out yet.
  void lead_to(Node goal) {
    next_hop_[goal] = end_;
    for (std::deque<Node> pending{goal}; !pending.empty(); pending.pop_front()) {
      for (const Node from : predecessors_[pending.front()]) {
        if (next_hop_[from] != no_index) continue;
        next_hop_[from] = pending.front();
        pending.push_back(from);
      }
    }
  }

  // Later loops come first, since an exit from one serves all that lead to it.
  void add_missing_exits() {
    std::vector<Node> closers;
    for (Node node = 0; node < end_; ++node) {
      if (stays_in_loop(node, node)) closers.push_back(node);
    }
    std::ranges::sort(closers, std::greater(),
                      [&](Node node) { return std::pair(component_[node], node); });
    new_exits_.resize(end_);
    for (const Node node : closers) {
      new_exits_[node] = next_hop_[node] == no_index;
      if (new_exits_[node]) lead_to(node);
    }
  }

  Escape escape_at(Node node) const {
    Escape escape{node, stays_in_loop(node, node), new_exits_[node]};
    if (escape.exits) return escape;
    const std::vector<Node>& targets = successors_[node];
    const auto choice =
        static_cast<std::uint32_t>(std::ranges::find(targets, next_hop_[node]) - targets.begin());
    if (is_guarded(node)) escape.runs = choice + 1 != targets.size();
    if (function_.statements[node].mnemonic == "brx" && escape.runs != false) escape.index = choice;
    return escape;
  }

  const Function& function_;
  Node end_;
  Graph successors_;  // a guarded statement's last successor is the next statement
  Graph predecessors_;
  std::vector<bool> jumps_;
  std::vector<bool> new_exits_;
  std::vector<std::uint32_t> component_;
  std::vector<Node> next_hop_;
};

}  // namespace

std::vector<Escape> plan_escapes(const Function& function) {
  return EscapePlanner(function).plan();
}

}  // namespace atomcheck::ptx
