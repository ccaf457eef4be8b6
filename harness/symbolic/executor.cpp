#include "symbolic/executor.h"

#include <algorithm>
#include <utility>

#include "support/stop.h"
#include "symbolic/specification.h"
#include "symbolic/state.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned most_steps_between_accesses = 20'000;
constexpr unsigned most_forks = 4'000;
constexpr unsigned most_forks_with_lanes = 400'000;  // for a few lanes, from each state
// Most branches are not worth a query. One nested this deep is likely a loop, which has to end.
constexpr unsigned unchecked_depth = 8;
constexpr unsigned most_depth = 80;

// The bits that each axis of the launch can have, for threadIdx, blockDim, blockIdx and gridDim.
constexpr unsigned axis_bits[4][4] = {
    {10, 10, 6, 10}, {11, 11, 7, 11}, {31, 16, 16, 32}, {31, 16, 16, 32}};

Paths moved_on(Paths paths) {
  for (Path& path : paths) {
    if (path.stage == Stage::running) ++path.next;
  }
  return paths;
}

// On a branch for one operand, such as -1 for a division, a lane's update does not use it. Its call
// is found by its operand all the same: see retirement.cpp.
Term with_operand_in_sight(const Path& path, Term result) {
  const Sources own = bit_of(path.caller);
  const bool is_arithmetic = result->is(Primitive::add) || result->is(Primitive::sub);
  if (!is_arithmetic || (result->sources & (from_target | own)) != from_target) return result;
  for (const Term fact : path.facts) {
    if (fact->sources == own && fixes_a_variable(fact)) return marked(result, fact->operands[0]);
  }
  return result;
}

void stop(Path& path, Stage stage, std::string reason) {
  path.stage = stage;
  path.reason = std::move(reason);
}

}  // namespace

Executor::Executor(Code& code, const Claim& claim, Solver& solver, const Lock* lock, Survey& survey)
    : code_(code),
      program_(code.program),
      claim_(claim),
      solver_(solver),
      survey_(survey),
      memory_(code, claim, solver, lock, survey),
      in_lock_step_(claim.is_of_a_warp() && code.program.target < 70) {}

Path Executor::start() const {
  Path path{.unknowns = Unknowns(claim_.terms())};
  for (const Term fact : claim_.preconditions) assume(path, fact);
  path.facts_in_state = path.facts.size();
  for (unsigned caller = 0; caller < claim_.callers.size(); ++caller) {
    Thread thread{.caller = caller, .synchronised = bit_of(caller), .heard_from = bit_of(caller)};
    thread.registers.resize(program_.registers, claim_.terms().constant(0));
    for (const ir::Register index : code_.live_at(0))
      thread.registers[index] = path.unknowns.next(64);
    path.lanes.push_back(std::make_shared<Thread>(std::move(thread)));
  }
  static_cast<Thread&>(path) = *std::exchange(path.lanes.front(), nullptr);
  return path;
}

Paths Executor::advance(Path path) {
  if (path.stage != Stage::paused) {
    path.stage = path.activity == Activity::runs ? Stage::running : Stage::paused;
    path.retried = ir::no_label;
  }
  if (claim_.is_of_few_lanes()) forks_ = 0;
  Paths stopped;
  for (Paths pending = only(std::move(path)); !pending.empty();) {
    Path current = std::move(pending.back());
    pending.pop_back();
    if (current.stage == Stage::running) {
      Paths next = run(std::move(current), {});
      std::ranges::reverse(next);
      append(pending, std::move(next));
    } else if (current.stage == Stage::paused &&
               (!claim_.is_of_a_warp() || current.facts.size() == current.facts_in_state)) {
      append(pending, resume(std::move(current)));
    } else {
      stopped.push_back(std::move(current));
    }
  }
  return stopped;
}

bool Executor::is_feasible(Path& path) {
  if (std::exchange(path.facts_checked, path.facts.size()) == path.facts.size()) return true;
  return solver_.may_hold(condition_of(path));
}

Paths Executor::run(Path path, Join join) {
  Paths pending = only(std::move(path));
  Paths stopped;
  while (!pending.empty()) {
    Path current = std::move(pending.back());
    pending.pop_back();
    if (!run_straight(current, join)) {
      stopped.push_back(std::move(current));
      continue;
    }
    const ir::Action& action = program_.code[current.next].action;
    Paths successors;
    if (current.next != delay_head_ && code_.delay_at(current.next) != nullptr) {
      successors = delay(std::move(current));
    } else if (const auto* jump = std::get_if<ir::Branch>(&action)) {
      successors = branch(std::move(current), *jump, join);
    } else {
      successors = moved_on(memory_.perform(std::move(current), request_of(action).value()));
    }
    if (successors.size() > 1) ++forks_;
    std::ranges::reverse(successors);
    append(pending, std::move(successors));
  }
  return stopped;
}

// Runs what cannot split the path. False if it stops, and true before something that can.
bool Executor::run_straight(Path& path, Join join) {
  throw_if_stopped();
  const bool has_lanes = claim_.is_of_a_warp() || cells_in_target(claim_) > 1;
  while (path.stage == Stage::running) {
    if (delay_head_ != ir::no_label && !(*code_.delay_at(delay_head_))[path.next])
      path.stage = Stage::paused;
    if (path.section) survey_.run_while_locked.insert(path.next);
    while (!path.divergences.empty() && path.divergences.back().reconverge == path.next) {
      path.divergences.pop_back();
    }
    if (path.stage != Stage::running || path.next == join.label) break;
    if (forks_ > (has_lanes ? most_forks_with_lanes : most_forks)) {
      stop(path, Stage::stuck, "it has too many paths");
    } else if (++path.steps > most_steps_between_accesses || join.depth > most_depth) {
      stop(path, Stage::stuck, "it has a long or endless loop that is no retry loop");
    }
    if (path.stage != Stage::running) break;
    if (path.next != delay_head_ && code_.delay_at(path.next) != nullptr) return true;
    if (code_.is_head(path.next)) path.waits_at[path.next] = path.waits;

    const ir::Action& action = program_.code[path.next].action;
    if (const auto* fork = std::get_if<ir::Branch>(&action)) {
      if (fork->predicate != ir::no_register && !path.registers[fork->predicate]->is_constant())
        return true;
      jump(path, *fork,
           fork->predicate == ir::no_register ||
               (path.registers[fork->predicate]->value & 1) == fork->when);
    } else if (request_of(action)) {
      return true;
    } else {
      execute(path, action);
      if (path.stage == Stage::running) ++path.next;
    }
  }
  return false;
}

void Executor::jump(Path& path, const ir::Branch& branch, bool is_taken) {
  if (in_lock_step_ && branch.predicate != ir::no_register &&
      code_.has_collective_after(path.next, branch.reconverge)) {
    if (path.divergences.empty() || path.divergences.back().reconverge != branch.reconverge) {
      path.divergences.push_back({branch.reconverge});
    }
    path.divergences.back().turns.emplace_back(path.next, is_taken);
  }
  const ir::Label from = std::exchange(path.next, is_taken ? branch.target : path.next + 1);
  if (path.next > from) return;
  const auto last = path.waits_at.find(path.next);
  if (path.next == delay_head_) {
    path.stage = Stage::paused;
  } else if (last != path.waits_at.end()
                 ? path.waits > last->second
                 : path.waits > 0 && delay_head_ == ir::no_label && !claim_.is_of_a_warp() &&
                       code_.delay_at(path.next) == nullptr &&
                       !code_.loop_around(path.next).empty()) {
    path.retried = path.next;
    if (!claim_.is_of_a_warp() || !code_.has_collective_in_loop(path.next))
      path.stage = Stage::retrying;
  }
}

// Follows both sides to where they meet, and joins them there if it can: a conversion written in
// software would otherwise multiply the paths by its own.
Paths Executor::branch(Path path, const ir::Branch& branch, Join join) {
  const Term is_taken = equal(path.registers[branch.predicate] & 1, Bits{branch.when});
  Paths sides;
  for (const bool takes : {false, true}) {
    if (auto side = assuming(path, takes ? is_taken : !is_taken)) {
      jump(*side, branch, takes);
      sides.push_back(std::move(*side));
    }
  }
  if (sides.size() < 2) return sides;

  ++forks_;
  const Join inner{branch.reconverge == ir::no_label ? join.label : branch.reconverge,
                   join.depth + 1};
  Paths met;
  for (Path& side : sides) {
    if (join.depth >= unchecked_depth && !is_feasible(side)) continue;
    append(met, run(std::move(side), inner));
  }
  if (inner.label == ir::no_label) return met;
  return merged(std::move(met), inner.label, code_.live_at(inner.label));
}

void Executor::execute(Path& path, const ir::Action& action) {
  if (const auto* operation = std::get_if<ir::Compute>(&action)) {
    compute(path, *operation);
  } else if (const auto* parameter = std::get_if<ir::ReadParameter>(&action)) {
    path.registers[parameter->result] = claim_.callers[path.caller].parameters.at(parameter->index);
  } else if (const auto* read = std::get_if<ir::ReadSpecial>(&action)) {
    path.registers[read->result] = special(path, *read);
    if (ir::is_clock(read->which)) {
      if (std::exchange(path.clock, read->which) != read->which) path.clock_reads.clear();
      path.clock_reads.push_back(path.registers[read->result]);
    }
  } else if (const auto* fence = std::get_if<ir::Fence>(&action)) {
    memory_.fence(path, *fence);
  } else if (std::holds_alternative<ir::Exit>(action)) {
    path.activity = Activity::ended;
    path.stage = Stage::paused;
    if (!path.result) stop(path, Stage::trapped, "its thread exits inside the call");
    if (path.section || path.ticket)
      stop(path, Stage::stuck, "it may return while it holds its lock");
  } else if (const auto* trap = std::get_if<ir::Trap>(&action)) {
    stop(path, Stage::trapped, trap->reason);
  } else if (const auto* unsupported = std::get_if<ir::Unsupported>(&action)) {
    stop(path, Stage::stuck, unsupported->reason);
  } else if (std::holds_alternative<ir::Barrier>(action)) {
    stop(path, Stage::stuck, "it works together with other threads of its block");
  } else if (const auto* collective = std::get_if<ir::WarpCollective>(&action)) {
    const bool asks = stops_to_ask_ && collective->op == ir::WarpOp::active_mask;
    path.activity = Activity::waits;
    path.stage = asks ? Stage::asking : Stage::paused;
    if (!claim_.is_of_a_warp()) {
      stop(
          path, Stage::stuck,
          "it works together with other threads of its warp; give --lanes N, or --collective warp");
    }
  }
}

void Executor::compute(Path& path, const ir::Compute& compute) {
  if (ir::is_transcendental(compute.primitive)) {
    survey_.assumptions.insert(
        "an approximate instruction gives the same result on the same input");
  } else if (code_.has_open_result(path.next)) {
    return stop(path, Stage::stuck,
                compute.accuracy == ir::Accuracy::approximate
                    ? "it uses approximate arithmetic, whose result PTX leaves open"
                    : "it has a multiplication and an addition that ptxas may fuse");
  }
  const auto operand = [&](const ir::Operand& which) {
    return claim_.is_of_a_warp() ? decided(path, value_of(path, which)) : value_of(path, which);
  };
  const Term a = operand(compute.a);
  const Term b = operand(compute.b);
  const Term result =
      settled(path, unless_a_hash(claim_, apply(compute, a, b, operand(compute.c))));
  const bool compares =
      compute.primitive >= Primitive::equal && compute.primitive <= Primitive::less_equal;
  if (compares && delay_head_ != ir::no_label) path.comparisons.push_back({path.next, a, b});
  path.registers[compute.result] =
      claim_.is_of_a_warp() ? with_operand_in_sight(path, decided_register(code_, path, result))
                            : result;
}

Term Executor::special(Path& path, const ir::ReadSpecial& read) {
  Terms& terms = claim_.terms();
  if (ir::is_clock(read.which)) return path.unknowns.next(64);
  if (read.which == ir::Special::tolerance) return path.unknowns.next(32);
  const bool is_thread = read.which == ir::Special::thread_index;
  const Term whole = claim_.warp << 5 | claim_.callers[path.caller].lane;
  if (is_thread && read.axis == ir::Axis::whole) return whole;
  if (claim_.is_of_a_warp() && read.which <= ir::Special::block_size &&
      read.axis != ir::Axis::whole) {
    if (is_thread || read.axis != ir::Axis::x)
      survey_.assumptions.insert("blocks have one dimension");
    if (read.axis != ir::Axis::x) return terms.constant(is_thread ? 0 : 1);
    if (is_thread) return whole;
  }
  const auto which = static_cast<unsigned>(read.which);
  const auto axis = static_cast<unsigned>(read.axis);
  return terms.numbered_variable(4 * which + axis, axis_bits[which][axis], from_launch);
}

}  // namespace atomcheck::symbolic
