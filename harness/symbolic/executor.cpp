#include "symbolic/executor.h"

#include <algorithm>

#include "support/stop.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned most_steps_between_accesses = 20'000;
constexpr unsigned most_forks = 4'000;
// Most branches are not worth a query. One nested this deep is likely a loop, which has to end.
constexpr unsigned unchecked_depth = 8;
constexpr unsigned most_depth = 80;
constexpr unsigned most_clock_reads = 4;

bool has_fusable(const ir::Program& program, bool product) {
  return std::any_of(program.code.begin(), program.code.end(), [&](const ir::Instruction& each) {
    const auto* compute = std::get_if<ir::Compute>(&each.action);
    return compute != nullptr && compute->accuracy == ir::Accuracy::fusable &&
           (compute->primitive == Primitive::mul) == product;
  });
}

Path jumped(Path path, ir::Label target) {
  const auto last = path.accesses_at.find(target);
  if (target <= path.next && last != path.accesses_at.end() &&
      path.accesses.size() > last->second) {
    path.stage = Stage::retrying;
  }
  path.next = target;
  return path;
}

Paths moved_on(Paths paths) {
  for (Path& path : paths) {
    if (path.stage == Stage::running) ++path.next;
  }
  return paths;
}

Paths only(Path path) {
  Paths paths;
  paths.push_back(std::move(path));
  return paths;
}

}  // namespace

Executor::Executor(const ir::Program& program, const Claim& claim, Solver& solver)
    : program_(program),
      claim_(claim),
      solver_(solver),
      memory_(program, claim, solver),
      is_head_(program.code.size()),
      may_fuse_(has_fusable(program, true) && has_fusable(program, false)) {
  for (ir::Label label = 0; label < program.code.size(); ++label) {
    const auto* branch = std::get_if<ir::Branch>(&program.code[label].action);
    if (branch != nullptr && branch->target <= label) is_head_[branch->target] = true;
  }
}

Path Executor::start() const {
  Path path{.facts = {claim_.precondition}};
  std::generate_n(std::back_inserter(path.registers), program_.registers,
                  [&] { return claim_.terms().variable(64); });
  return path;
}

Paths Executor::advance(Path path) {
  path.stage = Stage::running;
  return run(std::move(path), {});
}

Paths Executor::run(Path path, Join join) {
  Paths pending = only(std::move(path));
  Paths stopped;
  while (!pending.empty()) {
    Path current = std::move(pending.back());
    pending.pop_back();
    if (current.stage != Stage::running || current.next == join.label) {
      stopped.push_back(std::move(current));
      continue;
    }
    Paths successors = step(std::move(current), join);
    if (successors.size() > 1) ++forks_;
    std::reverse(successors.begin(), successors.end());
    append(pending, std::move(successors));
  }
  return stopped;
}

Paths Executor::step(Path path, Join join) {
  throw_if_stopped();
  if (forks_ > most_forks) return only(stuck(std::move(path), "it has too many paths"));
  if (++path.steps > most_steps_between_accesses || join.depth > most_depth) {
    return only(stuck(std::move(path), "it has a long or endless loop that is no retry loop"));
  }
  if (is_head_[path.next]) path.accesses_at[path.next] = path.accesses.size();

  const ir::Action& action = program_.code[path.next].action;
  if (const auto* jump = std::get_if<ir::Branch>(&action)) {
    return branch(std::move(path), *jump, join);
  }
  if (const auto* load = std::get_if<ir::Load>(&action)) {
    return moved_on(memory_.perform(path, *load));
  }
  if (const auto* store = std::get_if<ir::Store>(&action)) {
    return moved_on(memory_.perform(path, *store));
  }
  if (const auto* atomic = std::get_if<ir::Atomic>(&action)) {
    return moved_on(memory_.perform(path, *atomic));
  }
  execute(path, action);
  return moved_on(only(std::move(path)));
}

// Follows both sides to where they meet, and joins them there if it can: a conversion written in
// software would otherwise multiply the paths by its own.
Paths Executor::branch(Path path, const ir::Branch& branch, Join join) {
  if (branch.predicate == ir::no_register) return only(jumped(std::move(path), branch.target));
  const Term is_taken = equal(path.registers[branch.predicate] & 1, Bits{branch.when});
  Paths sides;
  if (auto fallen = assuming(path, !is_taken)) sides = moved_on(only(std::move(*fallen)));
  if (auto taken = assuming(path, is_taken)) {
    sides.push_back(jumped(std::move(*taken), branch.target));
  }
  if (sides.size() < 2) return sides;

  ++forks_;
  const Join inner{branch.reconverge == ir::no_label ? join.label : branch.reconverge,
                   join.depth + 1};
  Paths met;
  for (Path& side : sides) {
    if (join.depth >= unchecked_depth && !solver_.may_hold(condition_of(side))) continue;
    append(met, run(std::move(side), inner));
  }
  return merged(std::move(met), inner.label);
}

void Executor::execute(Path& path, const ir::Action& action) {
  if (const auto* operation = std::get_if<ir::Compute>(&action)) {
    compute(path, *operation);
  } else if (const auto* parameter = std::get_if<ir::ReadParameter>(&action)) {
    path.registers[parameter->result] = claim_.parameters.at(parameter->index);
  } else if (const auto* read = std::get_if<ir::ReadSpecial>(&action)) {
    path.registers[read->result] = special(read->which);
    if (read->which == ir::Special::clock && ++path.clock_reads > most_clock_reads) {
      path = stuck(std::move(path), "it waits on the clock");
    }
  } else if (std::holds_alternative<ir::Exit>(action)) {
    path.stage = path.result ? Stage::returned : Stage::trapped;
    if (!path.result) path.reason = "its thread exits inside the call";
  } else if (const auto* trap = std::get_if<ir::Trap>(&action)) {
    path.stage = Stage::trapped;
    path.reason = trap->reason;
  } else if (const auto* unsupported = std::get_if<ir::Unsupported>(&action)) {
    path = stuck(std::move(path), unsupported->reason);
  } else if (!std::holds_alternative<ir::Fence>(action) &&
             !std::holds_alternative<ir::Yield>(action) &&
             !std::holds_alternative<ir::BeginCall>(action) &&
             !std::holds_alternative<ir::EndCall>(action)) {
    path = stuck(std::move(path), "it works together with other threads of its warp or block");
  }
}

void Executor::compute(Path& path, const ir::Compute& compute) const {
  if (compute.accuracy == ir::Accuracy::approximate) {
    path = stuck(std::move(path), "it uses approximate arithmetic, whose result PTX leaves open");
  } else if (compute.accuracy == ir::Accuracy::fusable && may_fuse_) {
    path = stuck(std::move(path), "it has a multiplication and an addition that ptxas may fuse");
  } else {
    path.registers[compute.result] = apply(compute, value_of(path, compute.a),
                                           value_of(path, compute.b), value_of(path, compute.c));
  }
}

Term Executor::special(ir::Special which) {
  if (which == ir::Special::clock) return claim_.terms().variable(64);
  if (which == ir::Special::tolerance) return claim_.terms().variable(32);
  return specials_.try_emplace(which, claim_.terms().variable(32)).first->second;
}

}  // namespace atomcheck::symbolic
