// The protocol of a lock. A path that departs from it is stuck, so every path that is proved keeps
// it, and each may assume that the others do.
#include <algorithm>

#include "ir/flow.h"
#include "symbolic/rewriting.h"
#include "symbolic/specification.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

Paths Variables::perform_on_lock(Path path, const Request& request, Term address) {
  const bool is_strong =
      request.order != ir::Order::weak && covers_callers(claim_, request.scope, Space::global);
  if (request.size != lock_->size || may_hold(path, !equal(address, lock_->address))) {
    return only(stuck(std::move(path), "it uses more than one word of its lock table"));
  }
  if (request.load == nullptr ? !is_strong : !request.load->coherent) {
    return only(stuck(std::move(path), "an access to its lock is not atomic for every caller"));
  }
  if (request.load != nullptr && !is_strong) {
    survey_.assumptions.insert(assumption_on_plain_loads);
  }
  return path.section ? access_while_holding(std::move(path), request)
                      : attempt(std::move(path), request);
}

// It either takes a free lock, or leaves the word as it is.
Paths Variables::attempt(Path path, const Request& request) {
  Terms& terms = claim_.terms();
  if (!solver_.may_hold(condition_of(path))) return {};
  survey_.lock_attempts.insert(path.next);
  const Term free = terms.constant(lock_->free);
  Term found = path.undisturbed ? free : terms.variable(8 * request.size);
  if (lock_->taken && !path.undisturbed)
    found = select(terms.variable(1), free, terms.constant(*lock_->taken));
  const Term left = request.leaves(path, Space::global, found);
  const Term takes = equal(found, free) & !equal(left, free);
  const Term is_expected_word = lock_->taken ? equal(left, *lock_->taken) : terms.constant(1);
  if (may_hold(path, select(takes, !is_expected_word, !equal(left, found))) ||
      request.store != nullptr) {
    return only(stuck(std::move(path), "it changes a lock that it does not hold"));
  }

  Paths paths;
  if (auto missed = assuming(path, !takes)) {
    request.set_result(*missed, found);
    paths.push_back(std::move(*missed));
  }
  auto holder = assuming(path, takes);
  if (!holder || !solver_.may_hold(condition_of(*holder))) return paths;
  if (!request.reads()) return only(stuck(std::move(path), "it takes its lock without reading it"));
  const Wide cell = wide_variable(terms, width_of(claim_.semantics.format));
  assume(*holder, is_admissible(claim_, cell));
  holder->section = {request.leaves(path, Space::global, free), cell, cell,
                     ir::acquires(request.order)};
  ++holder->locks_taken;
  request.set_result(*holder, free);
  paths.push_back(std::move(*holder));
  return paths;
}

// It either only looks at the word, or frees it.
Paths Variables::access_while_holding(Path path, const Request& request) {
  const CriticalSection section = *path.section;
  const Term left = request.leaves(path, Space::global, section.word);
  request.set_result(path, section.word);
  if (request.load != nullptr) return only(std::move(path));
  if (may_hold(path, !equal(left, lock_->free))) {
    return only(stuck(std::move(path), "it writes to a lock that it holds, and may not free it"));
  }
  // A section that touches nothing must still pass on what earlier ones wrote.
  if (!section.has_acquired || (!section.has_released && !ir::releases(request.order))) {
    return only(stuck(std::move(path), "it frees its lock with no fence after its last access"));
  }
  const Term nothing = claim_.terms().constant(0);
  path.accesses.push_back({.instruction = path.next,
                           .strong = true,
                           .writes = true,
                           .assumed = path.pursuit != Pursuit::check,
                           .before = nothing,
                           .after = nothing,
                           .target_before = section.found,
                           .target_after = section.left,
                           .releases = bit_of(path.caller),
                           .acquires = bit_of(path.caller),
                           .follows_full_fence = path.has_full_fence});
  path.section.reset();
  ++path.locks_taken;
  return only(std::move(path));
}

bool depends_on_target_alone(const Claim& claim, Solver& solver, Term address) {
  std::map<Term, Term> others;
  for (const Term root : {address, claim.layout, claim.target}) {
    for (const Term part : subterms(root)) {
      if (part->form == Form::variable)
        others.try_emplace(part, claim.terms().variable(part->width));
    }
  }
  Rewriter in_other_call(others);
  const Term is_same_cell =
      in_other_call(claim.layout) & equal(in_other_call(claim.target), claim.target);
  // A function of parts that the target settles needs no solver, which spares it a hash.
  std::set<Term> settled;
  const auto is_settled = [&](Term part) { return settled.contains(part); };
  for (const Term part : subterms(address)) {
    if ((part->form == Form::operation && std::ranges::all_of(part->operands, is_settled)) ||
        solver.solve(is_same_cell & !equal(in_other_call(part), part)).answer == Answer::never)
      settled.insert(part);
  }
  return is_settled(address);
}

std::optional<ir::Label> lock_step_hazard(const ir::Program& program, const Survey& survey) {
  for (ir::Label label = 0; label < program.code.size(); ++label) {
    const auto* branch = std::get_if<ir::Branch>(&program.code[label].action);
    if (branch == nullptr || branch->predicate == ir::no_register ||
        (!survey.run_while_locked.contains(label) &&
         !survey.run_while_locked.contains(branch->reconverge))) {
      continue;
    }
    for (const ir::Label side : ir::successors_of(program, label)) {
      const std::vector<bool> apart = ir::reachable_from(program, side, branch->reconverge);
      if (std::ranges::any_of(survey.lock_attempts,
                              [&](ir::Label attempt) { return apart[attempt]; }))
        return label;
    }
  }
  return std::nullopt;
}

}  // namespace atomcheck::symbolic
