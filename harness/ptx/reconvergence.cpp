// A lane that traps or leaves early is not waited for, so post-dominators toward all the ends at
// once would put every reconvergence at the end of the kernel. Instead each end in turn, the main
// one first, claims the code that can reach it, and edges out of such a region are ignored.
#include "ptx/reconvergence.h"

#include <algorithm>
#include <utility>

#include "ptx/graph.h"
#include "ptx/syntax.h"

namespace atomcheck::ptx {
namespace {

const ir::Branch* branch_at(const ir::Program& program, Node node) {
  return std::get_if<ir::Branch>(&program.code[node].action);
}

Graph flow_of(const ir::Program& program) {
  Graph graph(program.code.size());
  for (Node node = 0; node < graph.size(); ++node) {
    const ir::Action& action = program.code[node].action;
    if (std::holds_alternative<ir::Exit>(action) || std::holds_alternative<ir::Trap>(action))
      continue;
    const ir::Branch* const branch = branch_at(program, node);
    if (branch != nullptr) graph[node].push_back(branch->target);
    if (branch == nullptr || branch->predicate != ir::no_register) graph[node].push_back(node + 1);
  }
  return graph;
}

class Reconvergence {
 public:
  explicit Reconvergence(ir::Program& program)
      : program_(program),
        last_(static_cast<Node>(program.code.size() - 1)),
        successors_(flow_of(program)),
        predecessors_(reversed(successors_)),
        claimed_(successors_.size()),
        rank_(successors_.size(), no_index),
        post_dominator_(successors_.size(), no_index) {}

  void run() {
    for (const Node node : claim_returns()) solve_region(node, true);
    for (Node node = last_; node-- > 0;) {
      if (std::holds_alternative<ir::Exit>(program_.code[node].action)) solve_region(node, false);
    }
    // The end of an endless loop is its head.
    for (Node node = last_; node-- > 0;) {
      const ir::Branch* const branch = branch_at(program_, node);
      if (branch != nullptr && branch->target <= node) solve_region(branch->target, false);
    }
    for (Node node = last_; node-- > 0;) solve_region(node, false);
  }

 private:
  // Claims the final Exit and the jumps to it, and gives what leads there, the main path first.
  std::vector<Node> claim_returns() {
    std::vector<Node> ways_in;
    for (std::vector<Node> pending{last_}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      claimed_[node] = true;
      for (const Node from : predecessors_[node]) {
        const bool jumps = branch_at(program_, from) != nullptr && successors_[from].size() == 1;
        (jumps ? pending : ways_in).push_back(from);
      }
    }
    const std::vector<std::uint32_t> joins = joins_before();
    std::ranges::sort(ways_in, std::greater(),
                      [&](Node node) { return std::pair(joins[node], node); });
    return ways_in;
  }

  // The most joins on any forward path to each node. The main path has the most to lose.
  std::vector<std::uint32_t> joins_before() const {
    std::vector<std::uint32_t> joins(successors_.size());
    std::vector<bool> visited(successors_.size());
    const std::vector<Node> order = visit_from(successors_, 0, visited);
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      for (const Node from : predecessors_[*node])
        joins[*node] = std::max(joins[*node], joins[from]);
      joins[*node] += predecessors_[*node].size() > 1;
    }
    return joins;
  }

  // The iteration of Cooper, Harvey and Kennedy, on the reversed graph.
  void solve_region(Node end, bool returns) {
    const std::vector<Node> region = visit_from(predecessors_, end, claimed_);
    if (region.empty()) return;
    for (std::uint32_t index = 0; index < region.size(); ++index) rank_[region[index]] = index;
    post_dominator_[end] = end;
    for (bool changed = true; changed;) {
      changed = false;
      for (auto node = region.rbegin() + 1; node != region.rend(); ++node) {
        const Node meeting = meeting_point(*node);
        changed |= std::exchange(post_dominator_[*node], meeting) != meeting;
      }
    }
    for (const Node node : region) {
      auto* const branch = std::get_if<ir::Branch>(&program_.code[node].action);
      if (branch != nullptr)
        branch->reconverge = returns && node == end ? last_ : meeting_point(node);
    }
    for (const Node node : region) post_dominator_[node] = no_index;
  }

  // Of the successors in the region that have a post-dominator so far.
  Node meeting_point(Node node) const {
    Node meeting = ir::no_label;
    for (Node other : successors_[node]) {
      if (post_dominator_[other] == no_index) continue;
      if (meeting == ir::no_label) meeting = other;
      while (meeting != other) {
        Node& earlier = rank_[meeting] < rank_[other] ? meeting : other;
        earlier = post_dominator_[earlier];
      }
    }
    return meeting;
  }

  ir::Program& program_;
  Node last_;
  Graph successors_;
  Graph predecessors_;
  std::vector<bool> claimed_;
  std::vector<std::uint32_t> rank_;
  std::vector<Node> post_dominator_;  // within the current region only
};

}  // namespace

void find_reconvergence(ir::Program& program) {
  Reconvergence(program).run();
}

}  // namespace atomcheck::ptx
