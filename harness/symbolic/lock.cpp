// The protocol of a lock. A path that departs from it is stuck, so every path that is proved keeps
// it, and each may assume that the others do.
#include <algorithm>
#include <utility>

#include "ir/flow.h"
#include "symbolic/rewriting.h"
#include "symbolic/specification.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

namespace {

// The one value that all its words start with.
std::optional<Bits> initial_word(const ir::Variable& variable, unsigned size) {
  const Bits word = initial_at(variable, 0, size);
  for (std::uint64_t at = 0;
       at < std::min<std::uint64_t>(variable.size, variable.initial.size() + size); at += size) {
    if (initial_at(variable, at, size) != word) return std::nullopt;
  }
  return word;
}

Term mask_of(const Lock& lock) {
  return lock.bit.value_or(lock.address->terms->constant(low_bits(8 * lock.size)));
}

// Gives terms the values that they have in some other call.
Rewriter for_another_call() {
  return {~Sources{0}, [](Term part) -> std::optional<Term> {
            if (part->form != Form::variable) return std::nullopt;
            return part->terms->variable(part->width);
          }};
}

}  // namespace

// Only a guess, which is checked before anything rests on it.
void Variables::consider_as_lock(const Path& path, const Request& request,
                                 const ir::Variable& variable, Term address) {
  const std::optional<Bits> free = initial_word(variable, request.size);
  if (!free || variable.space != ir::Space::global || claim_.has_setup) return;
  Lock lock{&variable, address, request.size, *free};
  const Term left = request.leaves(path, Space::global, claim_.terms().constant(*free));
  const ir::AtomicOp op = request.atomic != nullptr ? request.atomic->op : ir::AtomicOp::add;
  if (op == ir::AtomicOp::compare_exchange || op == ir::AtomicOp::exchange ||
      op == ir::AtomicOp::bit_or) {
    const Term value = op == ir::AtomicOp::bit_or
                           ? left
                           : value_of(path, request.atomic->value) & low_bits(8 * request.size);
    if (value->is_constant()) lock.taken = value->value;
    if (!value->is_constant() && op == ir::AtomicOp::bit_or) lock.bit = value;
    if (!survey_.lock) survey_.lock = lock;
  } else if (request.reads() && left->is(*free + 1)) {
    survey_.last_counter = {&variable, address};
  } else if (request.reads() && survey_.last_counter && !survey_.ticket_lock &&
             initial_word(*survey_.last_counter->variable, request.size) == free) {
    lock.dispenser = survey_.last_counter;
    survey_.ticket_lock = lock;
  }
}

// Whether the access may overlap the word that any call has in the place of `word`.
bool Variables::may_touch(const Path& path, const Request& request, Term address, Term word) {
  const Term gap = address + (request.size - 1) - for_another_call()(word);
  return may_hold(path, at_most(gap, request.size + lock_->size - 2));
}

// Nothing if the access is to no lock, though it may lie beside one.
std::optional<Paths> Variables::perform_on_lock(const Path& path, const Request& request,
                                                const ir::Variable& variable, Term address) {
  if (lock_ == nullptr) return std::nullopt;
  const std::optional<Dispenser>& dispenser = lock_->dispenser;
  const bool is_to_word =
      lock_->variable == &variable && may_touch(path, request, address, lock_->address);
  const bool draws = dispenser && dispenser->variable == &variable &&
                     may_touch(path, request, address, dispenser->address);
  if (!is_to_word && !draws) return std::nullopt;

  const bool is_strong =
      request.order != ir::Order::weak && covers_callers(claim_, request.scope, Space::global);
  if (request.size != lock_->size || (is_to_word && draws) ||
      may_hold(path, !equal(address, draws ? dispenser->address : lock_->address))) {
    return only(stuck(path, "it uses more than one word of its lock table"));
  }
  if (request.load == nullptr ? !is_strong : !request.load->coherent || (dispenser && !is_strong)) {
    return only(stuck(path, "an access to its lock is not atomic for every caller"));
  }
  if (request.load != nullptr && !is_strong) survey_.assumptions.insert(assumption_on_plain_loads);
  if (draws) return draw_ticket(path, request);
  if (path.section) return access_while_holding(path, request);
  if (!solver_.may_hold(condition_of(path))) return Paths();
  survey_.lock_attempts.insert(path.next);
  return dispenser ? wait_for_turn(path, request) : attempt(path, request);
}

void Variables::enter(Path& path, const Request& request, Term word) const {
  const Wide cell = wide_variable(claim_.terms(), width_of(claim_.semantics.format));
  assume(path, is_admissible(claim_, cell));
  path.section = {word, cell, cell, ir::acquires(request.order)};
  ++path.locks_taken;
}

// It either takes a free lock, or leaves the word as it is.
Paths Variables::attempt(Path path, const Request& request) {
  Terms& terms = claim_.terms();
  const Term mask = mask_of(*lock_);
  const Term any = terms.variable(8 * request.size);
  const Term free = lock_->bit ? any & (mask ^ ~Bits{0}) : terms.constant(lock_->free);
  Term found = path.undisturbed ? free : any;
  if (lock_->taken && !path.undisturbed)
    found = select(terms.variable(1), free, terms.constant(*lock_->taken));
  const Term left = request.leaves(path, Space::global, found);
  const Term takes = equal(found, free) & !equal(left, free);
  const Term is_expected_word = lock_->bit     ? equal(left, free | mask) &
                                                     equal(mask & (mask + ~Bits{0}), 0) &
                                                     terms.constant(lock_->free == 0)
                                : lock_->taken ? equal(left, *lock_->taken)
                                               : terms.constant(1);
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
  enter(*holder, request, request.leaves(path, Space::global, free));
  request.set_result(*holder, free);
  paths.push_back(std::move(*holder));
  return paths;
}

// It either only looks at the word, or frees it.
Paths Variables::access_while_holding(Path path, const Request& request) {
  const CriticalSection section = *path.section;
  Term word = section.word;
  Term freed = lock_->dispenser ? (word + 1) & low_bits(8 * request.size)
                                : claim_.terms().constant(lock_->free);
  if (lock_->bit) {
    freed = claim_.terms().variable(8 * request.size) & (*lock_->bit ^ ~Bits{0});
    word = freed | *lock_->bit;
  }
  const Term left = request.leaves(path, Space::global, word);
  request.set_result(path, word);
  if (request.load != nullptr) return only(std::move(path));
  if (may_hold(path, !equal(left, freed))) {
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

bool depends_on_target_alone(const Claim& claim, Solver& solver, const Lock& lock) {
  Rewriter in_other_call = for_another_call();
  const Term is_same_cell =
      in_other_call(claim.layout) & equal(in_other_call(claim.target), claim.target);
  // A function of parts that the target settles needs no solver, which spares it a hash.
  std::set<Term> settled;
  const auto is_settled = [&](Term part) { return settled.contains(part); };
  const auto is_settled_whole = [&](Term whole) {
    for (const Term part : subterms(whole)) {
      if ((part->form == Form::operation && std::ranges::all_of(part->operands, is_settled)) ||
          solver.solve(is_same_cell & !equal(in_other_call(part), part)).answer == Answer::never)
        settled.insert(part);
    }
    return is_settled(whole);
  };
  if (!is_settled_whole(lock.address) || !is_settled_whole(mask_of(lock))) return false;
  if (!lock.dispenser) return true;
  // Calls that wait on one word have to draw from one dispenser, and the other way round.
  const auto is_shared = [&](Term address) { return equal(in_other_call(address), address); };
  return solver.solve(is_shared(lock.address) ^ is_shared(lock.dispenser->address)).answer ==
         Answer::never;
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
