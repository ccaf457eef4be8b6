// Directed graphs over the numbers from 0, and the searches that control flow needs. None recurses.
#pragma once

#include <cstdint>
#include <vector>

namespace atomcheck::ptx {

using Node = std::uint32_t;
using Graph = std::vector<std::vector<Node>>;  // each node's successors

Graph reversed(const Graph& graph);

// Visits what `root` reaches without passing a visited node, and gives those nodes in post-order.
std::vector<Node> visit_from(const Graph& graph, Node root, std::vector<bool>& visited);

// Each node's strongly connected component. No edge leads to a component with a lower number.
std::vector<std::uint32_t> components(const Graph& graph);

}  // namespace atomcheck::ptx
