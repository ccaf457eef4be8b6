#include "judge/trail.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "judge/sorting.h"
#include "support/prefetch.h"

namespace atomcheck::judge {
namespace {

// The edges' ends lie in one list: where call i starts at 2i, and where it leads at 2i + 1. After
// the calls comes an edge from the final value to the initial one, which closes the trail.
struct Graph {
  std::uint32_t from(std::uint32_t edge) const { return ends[2 * edge]; }
  std::uint32_t to(std::uint32_t edge) const { return ends[2 * edge + 1]; }
  bool changes(std::uint32_t edge) const { return from(edge) != to(edge); }

  std::uint32_t calls = 0;  // and so the closing edge
  std::uint32_t vertices = 0;
  std::vector<std::uint32_t> ends;
};

Bits vertex_value(const Rules& rules, Bits value) {
  return rules.equates_zeros() && is_zero(rules.cell().format, value) ? 0 : rules.canonical(value);
}

// Of each call's permitted results, takes the one that was found afterwards. Fails if several were.
bool choose_results(const Rules& rules, std::vector<Bits>& ends) {
  const Cell& cell = rules.cell();
  std::vector<Bits> found;
  for (std::size_t end = 0; end < ends.size(); end += 2) found.push_back(ends[end]);
  std::ranges::sort(found);

  bool holds_subnormal = is_subnormal(cell.format, cell.initial);
  std::vector<Bits> results;
  for (std::size_t index = 0; index < cell.operations.size(); ++index) {
    const Operation& call = cell.operations[index];
    rules.results(call, rules.canonical(call.returned), results);
    std::optional<Bits> chosen;
    for (const Bits result : results) {
      holds_subnormal = holds_subnormal || is_subnormal(cell.format, result);
      const Bits value = vertex_value(rules, result);
      if (!std::ranges::binary_search(found, value)) continue;
      if (chosen && chosen != value) return false;
      chosen = value;
    }
    if (chosen) ends[2 * index + 1] = *chosen;
  }
  // A returned zero may then stand for any subnormal, and the call's result is anyone's guess.
  const auto returned_zero = [&](const Operation& call) {
    return is_zero(cell.format, call.returned);
  };
  return !rules.allows(Kind::flushes_subnormals) || !holds_subnormal ||
         std::ranges::none_of(cell.operations, returned_zero);
}

std::optional<Graph> build_graph(const Rules& rules) {
  const auto calls = rules.cell().operations;
  std::vector<Bits> values;
  values.reserve(2 * calls.size() + 2);
  for (const Operation& call : calls) {
    const Bits stored = rules.strict_result(call, rules.canonical(call.returned));
    values.push_back(vertex_value(rules, call.returned));
    values.push_back(vertex_value(rules, stored));
  }
  values.push_back(vertex_value(rules, rules.final()));
  values.push_back(vertex_value(rules, rules.initial()));
  if (!rules.is_exact() && !choose_results(rules, values)) return std::nullopt;

  std::vector<std::uint32_t> ends = ranks_of(values);
  const std::uint32_t vertices = std::ranges::max(ends) + 1;
  return Graph{static_cast<std::uint32_t>(calls.size()), vertices, std::move(ends)};
}

Answer never_held(const Cell& cell, std::uint32_t call) {
  const Bits returned = cell.operations[call].returned;
  return refuted(
      fmt::format("{} returned {}, which the cell never held on its way from {}",
                  call_text(cell, call), describe(cell, returned), describe(cell, cell.initial)),
      {call}, std::nullopt, returned);
}

// The vertex that `edge` leaves is left more often than it is entered.
Answer left_too_often(const Cell& cell, const Graph& graph, std::uint32_t edge) {
  if (edge == graph.calls) {
    return refuted(fmt::format("the cell ended at {}, where the returned values do not lead",
                               describe(cell, cell.final)),
                   first_calls(cell), std::nullopt, cell.final);
  }
  const std::uint32_t vertex = graph.from(edge);
  std::vector<std::uint32_t> leaving;
  std::size_t entries = graph.to(graph.calls) == vertex ? 1 : 0;
  for (std::uint32_t call = 0; call < graph.calls; ++call) {
    if (!graph.changes(call)) continue;
    if (graph.from(call) == vertex) leaving.push_back(call);
    if (graph.to(call) == vertex) ++entries;
  }
  if (entries == 0) return never_held(cell, edge);

  const Bits value = cell.operations[edge].returned;
  std::string message = fmt::format(
      "{} returned {} and replaced it{}, but the cell came to hold it only {}",
      leaving.size() == 1 ? call_text(cell, edge) : fmt::format("{} calls", leaving.size()),
      describe(cell, value),
      graph.from(graph.calls) == vertex ? ", and it is the final value too" : "",
      entries == 1 ? "once" : fmt::format("{} times", entries));
  leaving.resize(std::min(leaving.size(), max_cited_calls));
  return refuted(std::move(message), std::move(leaving), std::nullopt, value);
}

std::optional<Answer> check_balance(const Cell& cell, const Graph& graph) {
  std::vector<std::int32_t> excess(graph.vertices);
  for (std::uint32_t edge = 0; edge <= graph.calls; ++edge) {
    ++excess[graph.from(edge)];
    --excess[graph.to(edge)];
  }
  for (std::uint32_t edge = 0; edge <= graph.calls; ++edge) {
    if (graph.changes(edge) && excess[graph.from(edge)] > 0)
      return left_too_often(cell, graph, edge);
  }
  return std::nullopt;
}

std::optional<Answer> check_connection(const Cell& cell, const Graph& graph) {
  std::vector<std::uint32_t> parent(graph.vertices);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::uint32_t vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (std::uint32_t call = 0; call < graph.calls; ++call) {
    const std::uint32_t source = root(graph.from(call));
    const std::uint32_t target = root(graph.to(call));
    parent[std::max(source, target)] = std::min(source, target);
  }
  const std::uint32_t home = root(graph.to(graph.calls));
  for (std::uint32_t call = 0; call < graph.calls; ++call) {
    if (root(graph.from(call)) != home) return never_held(cell, call);
  }
  return std::nullopt;
}

// Where no value recurs, the trail is a path, and each call has a stage on it: 2k if it leaves the
// kth value as it is, 2k + 1 if it replaces it. Empty unless one path covers the graph.
std::optional<std::vector<std::uint32_t>> forced_stages(const Graph& graph) {
  const std::uint32_t last = graph.from(graph.calls);
  std::vector<std::uint32_t> next(graph.vertices, no_call);
  for (std::uint32_t call = 0; call < graph.calls; ++call) {
    prefetch(next, graph.ends[ahead_of(2 * call, graph.ends)]);
    if (!graph.changes(call)) continue;
    if (graph.from(call) == last || next[graph.from(call)] != no_call) return std::nullopt;
    next[graph.from(call)] = graph.to(call);
  }
  std::vector<std::uint32_t> place(graph.vertices);
  std::uint32_t vertex = graph.to(graph.calls);
  for (std::uint32_t step = 1; step < graph.vertices; ++step) {
    vertex = next[vertex];
    if (vertex == no_call) return std::nullopt;
    place[vertex] = step;
  }
  if (vertex != last) return std::nullopt;

  std::vector<std::uint32_t> stages(graph.calls);
  for (std::uint32_t call = 0; call < graph.calls; ++call) {
    prefetch(place, graph.ends[ahead_of(2 * call, graph.ends)]);
    stages[call] = 2 * place[graph.from(call)] + (graph.changes(call) ? 1 : 0);
  }
  return stages;
}

Answer out_of_order(const Cell& cell, std::uint32_t first, std::uint32_t second) {
  const auto returned = [&](std::uint32_t call) {
    return describe(cell, cell.operations[call].returned);
  };
  return refuted(fmt::format("{} returned {} before {} began, yet that call returned {}, which "
                             "puts it first",
                             call_text(cell, first), returned(first), call_text(cell, second),
                             returned(second)),
                 {first, second}, std::nullopt, cell.operations[second].returned);
}

Answer check_stages(const Cell& cell, const Precedence& precedence,
                    const std::vector<std::uint32_t>& stages) {
  // For each stage, the latest start among the calls of earlier stages.
  std::vector<std::uint64_t> latest_start(std::ranges::max(stages) + 2);
  for (std::uint32_t call = 0; call < stages.size(); ++call) {
    prefetch(latest_start, stages[ahead_of(call, stages)] + 1);
    const std::uint32_t previous = precedence.previous[call];
    if (previous != no_call && stages[previous] > stages[call]) {
      return out_of_order(cell, previous, call);
    }
    std::uint64_t& latest = latest_start[stages[call] + 1];
    latest = std::max(latest, precedence.start[call]);
  }
  for (std::size_t stage = 1; stage < latest_start.size(); ++stage) {
    latest_start[stage] = std::max(latest_start[stage], latest_start[stage - 1]);
  }
  for (std::uint32_t call = 0; call < stages.size(); ++call) {
    prefetch(latest_start, stages[ahead_of(call, stages)]);
    if (precedence.end[call] >= latest_start[stages[call]]) continue;
    std::uint32_t later = 0;
    while (stages[later] >= stages[call] || precedence.start[later] <= precedence.end[call])
      ++later;
    return out_of_order(cell, call, later);
  }
  return {Legality::ok};
}

Answer check_graph(const Cell& cell, const Precedence& precedence, const Graph& graph) {
  if (const auto stages = forced_stages(graph)) {
    return precedence.binds ? check_stages(cell, precedence, *stages) : Answer{Legality::ok};
  }
  if (auto fault = check_balance(cell, graph)) return *fault;
  if (auto fault = check_connection(cell, graph)) return *fault;
  return {precedence.binds ? Legality::unknown : Legality::ok};
}

}  // namespace

Answer follow_trail(const Rules& rules, const Precedence& precedence) {
  const std::optional<Graph> graph = build_graph(rules);
  if (!graph) return {};
  Answer answer = check_graph(rules.cell(), precedence, *graph);
  // Merging the zeros keeps every trail, but adds some unless each call may ignore their sign.
  const bool faithful =
      !rules.equates_zeros() || (rules.allows(Kind::zero_sign) && rules.common_op());
  return answer.legality == Legality::ok && !faithful ? Answer{} : answer;
}

}  // namespace atomcheck::judge
