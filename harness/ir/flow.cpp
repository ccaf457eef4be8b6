#include "ir/flow.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"

namespace atomcheck::ir {
namespace {

struct DataflowOf {
  Dataflow operator()(const Compute& it) const { return {it.result, {it.a, it.b, it.c}}; }
  Dataflow operator()(const Load& it) const { return {it.result, {it.address.base}}; }
  Dataflow operator()(const Store& it) const { return {.reads = {it.address.base, it.value}}; }
  Dataflow operator()(const Atomic& it) const {
    return {it.result, {it.address.base, it.value, it.expected}};
  }
  Dataflow operator()(const ReadSpecial& it) const { return {it.result, {}}; }
  Dataflow operator()(const ReadParameter& it) const { return {it.result, {}}; }
  Dataflow operator()(const WarpCollective& it) const {
    return {it.result, {it.mask, it.value, it.source_lane}};
  }
  Dataflow operator()(const Barrier& it) const { return {it.votes, {it.id, it.threads, it.vote}}; }
  Dataflow operator()(const Branch& it) const { return {.reads = {{it.predicate}}}; }
  Dataflow operator()(const auto& /*without_operands*/) const { return {}; }
};

// Copying, packing, negating and flushing do not keep ptxas from fusing.
bool passes_value_on(const Compute& compute) {
  if (compute.primitive == Primitive::convert) {
    return !is_float(compute.type) && !is_float(compute.result_type);
  }
  return compute.primitive <= Primitive::permute || compute.primitive == Primitive::flush_subnormal;
}

bool reads_any(const Compute& compute, const std::vector<bool>& registers) {
  const auto reads = [&](const Operand& operand) {
    return operand.source != no_register && registers[operand.source];
  };
  return reads(compute.a) || reads(compute.b);
}

// For each register, whether it may hold a product that ptxas is free to leave unrounded.
std::vector<bool> fusable_products(const Program& program) {
  std::vector<bool> products(program.registers);
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Instruction& instruction : program.code) {
      const auto* compute = std::get_if<Compute>(&instruction.action);
      if (compute == nullptr || compute->result == no_register) continue;
      const bool makes =
          compute->primitive == Primitive::mul && compute->accuracy == Accuracy::fusable;
      const bool holds = makes || (passes_value_on(*compute) && reads_any(*compute, products));
      if (!holds || products[compute->result]) continue;
      products[compute->result] = true;
      grew = true;
    }
  }
  return products;
}

using Predecessors = std::vector<std::vector<Label>>;

Predecessors predecessors_in(const Program& program) {
  Predecessors predecessors(program.code.size());
  for (Label label = 0; label < program.code.size(); ++label) {
    for (const Label next : successors_of(program, label)) predecessors[next].push_back(label);
  }
  return predecessors;
}

// The head, and all that gets to one of `pending` without passing it.
std::vector<bool> loop_of(const Predecessors& predecessors, Label head,
                          std::vector<Label> pending) {
  std::vector<bool> body(predecessors.size());
  body[head] = true;
  while (!pending.empty()) {
    const Label label = pending.back();
    pending.pop_back();
    if (body[label]) continue;
    body[label] = true;
    pending.insert(pending.end(), predecessors[label].begin(), predecessors[label].end());
  }
  return body;
}

}  // namespace

Dataflow dataflow_of(const Action& action) {
  return std::visit(DataflowOf{}, action);
}

std::vector<Label> successors_of(const Program& program, Label label) {
  if (is_one_of<Exit, Trap, Unsupported>(program, label)) return {};
  const auto* branch = std::get_if<Branch>(&program.code[label].action);
  if (branch == nullptr) return {label + 1};
  if (branch->predicate == no_register) return {branch->target};
  return {label + 1, branch->target};
}

std::vector<bool> reachable_from(const Program& program, Label start, Label end) {
  std::vector<bool> reached(program.code.size());
  for (std::vector<Label> pending{start}; !pending.empty();) {
    const Label label = pending.back();
    pending.pop_back();
    if (reached[label] || label == end) continue;
    reached[label] = true;
    for (const Label next : successors_of(program, label)) pending.push_back(next);
  }
  return reached;
}

std::vector<bool> loop_at(const Program& program, Label head) {
  const Predecessors predecessors = predecessors_in(program);
  std::vector<Label> latches = predecessors[head];
  std::erase_if(latches, [&](Label source) { return source < head; });
  return loop_of(predecessors, head, latches);
}

std::vector<bool> innermost_loop(const Program& program, Label label) {
  const Predecessors predecessors = predecessors_in(program);
  std::vector<bool> smallest;
  for (Label head = 0; head < program.code.size(); ++head) {
    if (predecessors[head].size() < (head == 0 ? 1 : 2)) continue;
    const std::vector<bool> avoids_head = reachable_from(program, 0, head);
    std::vector<Label> latches = predecessors[head];
    std::erase_if(latches, [&](Label source) { return avoids_head[source]; });
    std::vector<bool> body = loop_of(predecessors, head, latches);
    const bool is_smaller =
        smallest.empty() || std::ranges::count(body, true) < std::ranges::count(smallest, true);
    if (!latches.empty() && body[label] && is_smaller) smallest = std::move(body);
  }
  return smallest;
}

std::vector<std::vector<Register>> live_registers(const Program& program) {
  const Predecessors predecessors = predecessors_in(program);
  std::vector<Register> written;
  std::vector<std::vector<Label>> readers(program.registers);
  for (Label label = 0; label < program.code.size(); ++label) {
    const Dataflow flow = dataflow_of(program.code[label].action);
    written.push_back(flow.writes);
    for (const Operand& operand : flow.reads) {
      if (operand.source != no_register) readers[operand.source].push_back(label);
    }
  }
  std::vector<std::vector<Register>> live(program.code.size());
  for (Register index = 0; index < program.registers; ++index) {
    for (std::vector<Label>& pending = readers[index]; !pending.empty();) {
      const Label label = pending.back();
      pending.pop_back();
      if (!live[label].empty() && live[label].back() == index) continue;
      live[label].push_back(index);
      for (const Label earlier : predecessors[label]) {
        if (written[earlier] != index) pending.push_back(earlier);
      }
    }
  }
  return live;
}

std::vector<bool> open_results(const Program& program) {
  const std::vector<bool> products = fusable_products(program);
  std::vector<bool> open(program.code.size());
  for (Label label = 0; label < program.code.size(); ++label) {
    const auto* compute = std::get_if<Compute>(&program.code[label].action);
    if (compute == nullptr || compute->accuracy == Accuracy::exact) continue;
    open[label] = compute->accuracy == Accuracy::approximate ||
                  (compute->primitive != Primitive::mul && reads_any(*compute, products));
  }
  return open;
}

}  // namespace atomcheck::ir
