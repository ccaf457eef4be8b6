#include "ptx/graph.h"

#include <utility>

namespace atomcheck::ptx {

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (Node from = 0; from < graph.size(); ++from) {
    for (const Node to : graph[from]) result[to].push_back(from);
  }
  return result;
}

std::vector<Node> visit_from(const Graph& graph, Node root, std::vector<bool>& visited) {
  std::vector<Node> order;
  std::vector<std::pair<Node, std::size_t>> path;  // with how many successors each has tried
  const auto enter = [&](Node node) {
    if (!visited[node]) path.emplace_back(node, 0);
    visited[node] = true;
  };
  for (enter(root); !path.empty();) {
    auto& [node, tried] = path.back();
    if (tried < graph[node].size()) {
      enter(graph[node][tried++]);
    } else {
      order.push_back(node);
      path.pop_back();
    }
  }
  return order;
}

// Kosaraju's algorithm.
std::vector<std::uint32_t> components(const Graph& graph) {
  std::vector<Node> finished;
  std::vector<bool> visited(graph.size());
  for (Node node = 0; node < graph.size(); ++node) {
    const std::vector<Node> order = visit_from(graph, node, visited);
    finished.insert(finished.end(), order.begin(), order.end());
  }
  const Graph backward = reversed(graph);
  std::vector<std::uint32_t> component(graph.size());
  visited.assign(graph.size(), false);
  for (std::uint32_t number = 0; number < graph.size(); ++number) {
    const Node root = finished[graph.size() - 1 - number];
    for (const Node node : visit_from(backward, root, visited)) component[node] = number;
  }
  return component;
}

}  // namespace atomcheck::ptx
