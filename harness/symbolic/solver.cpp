#include "symbolic/solver.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <unordered_set>

#include "support/stop.h"
#include "symbolic/circuit_size.h"
#include "symbolic/encoder.h"
#include "symbolic/enumeration.h"
#include "symbolic/independence.h"
#include "symbolic/known_results.h"
#include "symbolic/lemmas.h"
#include "symbolic/rewriting.h"
#include "symbolic/sampling.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned most_spent_queries = 2;
constexpr std::size_t most_recent_models = 64;

// A proof of very many small queries must end too. Building one costs time as well.
constexpr std::uint64_t queries_worth_of_effort = 25;
constexpr std::uint64_t steps_per_letter = 20;
// Three f64 dividers, which take about a gigabyte. A loop's query may hold twenty.
constexpr std::uint64_t largest_circuit = 800'000;

z3::tactic followed_by(z3::tactic pipeline, std::initializer_list<const char*> tactics) {
  for (const char* name : tactics) pipeline = pipeline & z3::tactic(pipeline.ctx(), name);
  return pipeline;
}

bool uses(const std::vector<Term>& parts, Detail detail) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](Term part) { return detail_needed(part) == detail; });
}

// Runs `work` in Z3, and throws Stopped in place of whatever it gives once the run is stopped.
template <typename Work>
auto unless_stopped(z3::context& context, const Work& work) {
  std::atomic<bool> is_at_work = false;
  // Z3 forgets an interrupt that comes just before a query starts, so it is repeated.
  const std::stop_callback interrupt(stop_token(), [&] {
    for (; is_at_work; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      context.interrupt();
    }
  });
  is_at_work = true;
  try {
    throw_if_stopped();
    auto result = work();
    is_at_work = false;
    throw_if_stopped();
    return result;
  } catch (...) {
    is_at_work = false;
    throw_if_stopped();
    throw;
  }
}

}  // namespace

struct Solver::State {
  State(Term assumed, unsigned steps, std::size_t cases)
      : background(assumed), most_effort(std::uint64_t{steps} * queries_worth_of_effort * cases) {
    for_bits.set("rlimit", steps);
    for_floats.set("rlimit", steps);
    for_bits.push();
  }

  z3::solver& emptied_solver(Detail detail);
  std::uint64_t circuit_size_of(const z3::solver& solver);
  // A model from here gives uninterpreted operations whatever results suit it.
  Solution check(Term formula, Detail detail);
  Solution ask_z3(Term formula, Detail detail);
  Solution check_in_context(Term formula, Detail detail);
  bool is_apart_from_background(Term term) const {
    return parts_of_background.that_bear_on(term)->is(1);
  }
  std::optional<std::pair<Term, Term>> definition_in(Term predicate) const;
  bool may_hold(Term predicate);
  std::optional<Valuation> guess(Term predicate) const;
  Solution refine(Term predicate);
  Solution refine_with_z3(Term predicate);

  Term background;
  std::uint64_t most_effort;
  std::uint64_t letters = 0;  // of all formulas so far
  std::uint64_t steps_taken = 0;
  IndependentParts parts_of_background{background};
  Valuation usual;  // satisfies the background
  z3::context context;
  Encoder encoder{context};
  // Starting a SAT solver costs more than most queries, so those without floats share one.
  z3::solver for_bits{context, "QF_FD"};
  z3::tactic to_bit_vectors =
      followed_by({context, "simplify"}, {"propagate-values", "solve-eqs", "fpa2bv", "simplify"});
  z3::solver for_floats = followed_by(to_bit_vectors, {"bit-blast", "sat"}).mk_solver();
  std::unordered_map<Term, Solution> solved;
  std::unordered_map<Term, bool> possible;
  std::unordered_set<std::string> possible_shapes;
  std::list<Valuation> recent_models;  // paths share their variables, and so many of their models
  std::map<std::pair<Term, Term>, std::optional<std::vector<Bits>>> values;
  std::map<std::pair<Term, Term>, std::optional<Bits>> only_values;
  std::unordered_map<Term, std::vector<Valuation>> models;  // some, of each predicate
  std::map<Detail, unsigned> spent_queries;
};

z3::solver& Solver::State::emptied_solver(Detail detail) {
  if (detail != Detail::bits) {
    for_floats.reset();
    return for_floats;
  }
  for_bits.pop();
  for_bits.push();
  return for_bits;
}

// Counted after simplification, which turns a division by two into a shift, for instance.
std::uint64_t Solver::State::circuit_size_of(const z3::solver& solver) {
  z3::goal goal(context);
  goal.add(solver.assertions());
  return circuit_size(to_bit_vectors(goal)[0]);
}

Solution Solver::State::check(Term formula, Detail detail) {
  if (formula->is(0)) return {Answer::never};
  const std::string shape = shape_of(formula);
  letters += shape.size();
  if (steps_taken + steps_per_letter * letters > most_effort) throw EffortSpent();
  if (is_known_to_be_false(shape)) return {Answer::never};
  if (spent_queries[detail] >= most_spent_queries) return {};
  Solution solution = unless_stopped(context, [&] { return ask_z3(formula, detail); });
  if (solution.answer == Answer::never) note_as_false(shape);
  return solution;
}

Solution Solver::State::ask_z3(Term formula, Detail detail) {
  const std::vector<Term> parts = subterms(formula);
  z3::solver& solver = emptied_solver(detail);
  solver.add(encoder.bits(formula) == context.bv_val(1, 1));
  for (const Term part : parts) {
    const Detail needed = detail_needed(part);
    if (needed != Detail::bits && needed <= detail) solver.add(encoder.definition(part));
  }

  if (detail == Detail::arithmetic && circuit_size_of(solver) > largest_circuit) return {};
  const z3::check_result result = solver.check();
  const z3::stats statistics = solver.statistics();
  for (unsigned at = 0; at < statistics.size(); ++at) {
    if (statistics.key(at) != "rlimit count") continue;
    steps_taken = statistics.is_uint(at) ? statistics.uint_value(at)
                                         : static_cast<std::uint64_t>(statistics.double_value(at));
  }
  if (result == z3::unsat) return {Answer::never};
  if (result == z3::unknown) {
    ++spent_queries[detail];
    return {};
  }
  Solution solution{Answer::sometimes, usual};
  const z3::model model = solver.get_model();
  for (const Term part : parts) {
    if (part->form != Form::variable) continue;
    solution.model.set(part, model.eval(encoder.bits(part), true).get_numeral_uint64());
  }
  return solution;
}

// Most goals do not depend on the background, and are much quicker to settle without it.
Solution Solver::State::check_in_context(Term formula, Detail detail) {
  Solution solution = check(formula, detail);
  if (solution.answer != Answer::sometimes || solution.model.evaluate(background) != 0) {
    return solution;
  }
  return check(formula & parts_of_background.that_bear_on(formula), detail);
}

// A variable that the predicate says is equal to something else, with that.
std::optional<std::pair<Term, Term>> Solver::State::definition_in(Term predicate) const {
  for (const Term fact : joined_by(Primitive::bit_and, predicate)) {
    if (!fact->is(Primitive::equal) || ir::is_float(fact->operation.type)) continue;
    const auto& [a, b, c] = fact->operands;
    for (const auto& [variable, value] : {std::pair(b, a), std::pair(a, b)}) {
      if (variable->form == Form::variable && value->width <= variable->width &&
          is_apart_from_background(variable) &&
          std::ranges::count(value->terms->variables_of(value), variable) == 0)
        return std::pair(variable, value);
    }
  }
  return std::nullopt;
}

std::optional<Valuation> Solver::State::guess(Term predicate) const {
  return satisfy_at_random(predicate & parts_of_background.that_bear_on(predicate), usual);
}

bool Solver::State::may_hold(Term predicate) {
  const std::vector<Term> parts = subterms(predicate & parts_of_background.that_bear_on(predicate));
  const auto known = std::ranges::find_if(
      recent_models, [&](const Valuation& model) { return model.evaluate(parts) != 0; });
  if (known != recent_models.end()) {
    recent_models.splice(recent_models.begin(), recent_models, known);
    return true;
  }
  if (guess(predicate)) return true;
  const std::string shape = is_apart_from_background(predicate) ? shape_of(predicate) : "";
  if (possible_shapes.contains(shape)) return true;
  const Term formula = predicate & lemmas_for(predicate);
  Solution solution = check_in_context(formula, Detail::bits);
  if (solution.answer == Answer::never) return false;
  if (auto model = satisfy_near(predicate, solution.model)) {
    recent_models.push_front(std::move(*model));
    if (recent_models.size() > most_recent_models) recent_models.pop_back();
  }
  if (!shape.empty()) possible_shapes.insert(shape);
  return true;
}

Solution Solver::State::refine(Term predicate) {
  if (auto model = guess(predicate)) return {Answer::sometimes, std::move(*model)};
  if (!is_apart_from_background(predicate) || !is_enumerable(predicate))
    return refine_with_z3(predicate);
  const std::string shape = shape_of(predicate);
  if (is_known_to_be_false(shape)) return {Answer::never};
  if (auto model = satisfy_by_enumeration(predicate, usual))
    return {Answer::sometimes, std::move(*model)};
  note_as_false(shape);
  return {Answer::never};
}

Solution Solver::State::refine_with_z3(Term predicate) {
  const Term formula = predicate & lemmas_for(predicate);
  const std::vector<Term> parts = subterms(formula);
  for (const Detail detail : {Detail::bits, Detail::conversions, Detail::arithmetic}) {
    if (detail != Detail::bits && !uses(parts, detail)) continue;
    Solution solution = detail == Detail::bits
                            ? check_in_context(formula, detail)
                            : check(formula & parts_of_background.that_bear_on(formula), detail);
    if (solution.answer != Answer::sometimes) return solution;
    if (auto model = satisfy_near(predicate & background, solution.model)) {
      return {Answer::sometimes, std::move(*model)};
    }
  }
  return {};
}

Solver::Solver(Term background, unsigned steps, std::size_t cases) {
  // Z3 would otherwise take SIGINT for itself, and answer "unknown".
  static std::once_flag once;
  std::call_once(once, [] { z3::set_param("ctrl_c", false); });
  state_ = std::make_unique<State>(background, steps, cases);
  state_->usual = state_->check(background, Detail::bits).model;
}

Solver::~Solver() = default;

Solution Solver::solve(Term predicate) {
  if (!state_->solved.contains(predicate)) {
    std::optional<Solution> solution = solve_by_parts(predicate);
    if (!solution) solution = solve_by_substitution(predicate);
    state_->solved[predicate] = solution ? std::move(*solution) : state_->refine(predicate);
  }
  return state_->solved.at(predicate);
}

// The lanes of a vector multiply the paths, but each lane's own queries recur.
std::optional<Solution> Solver::solve_by_parts(Term predicate) {
  const IndependentParts parts(predicate, &state_->parts_of_background);
  if (parts.all().size() < 2) return std::nullopt;
  const auto is_false = [&](const auto& part) { return !may_hold(part.predicate); };
  if (std::ranges::any_of(parts.all(), is_false)) return Solution{Answer::never};
  Solution whole{Answer::sometimes, state_->usual};
  for (const auto& [part, variables] : parts.all()) {
    Solution own = solve(part);
    if (own.answer == Answer::never) return own;
    if (own.answer == Answer::unknown) whole.answer = Answer::unknown;
    for (const Term variable : variables) whole.model.set(variable, own.model.evaluate(variable));
  }
  return whole;
}

std::optional<Solution> Solver::solve_by_substitution(Term predicate) {
  const auto definition = state_->definition_in(predicate);
  if (!definition) return std::nullopt;
  const auto [variable, value] = *definition;
  Solution solution = solve(substituted(predicate, {*definition}));
  solution.model.set(variable, solution.model.evaluate(value));
  return solution;
}

bool Solver::may_hold(Term predicate) {
  if (predicate->is_constant()) return predicate->is(1);
  const auto [entry, is_new] = state_->possible.try_emplace(predicate, true);
  bool& is_possible = entry->second;
  if (!is_new) return is_possible;
  const IndependentParts parts(predicate, &state_->parts_of_background);
  if (parts.all().size() > 1) {
    return is_possible = std::ranges::all_of(
               parts.all(), [&](const auto& part) { return may_hold(part.predicate); });
  }
  if (const auto definition = state_->definition_in(predicate))
    return is_possible = may_hold(substituted(predicate, {*definition}));
  return is_possible = state_->may_hold(predicate);
}

std::optional<std::vector<Bits>> Solver::values_of(Term term, Term predicate, std::size_t most) {
  const auto [entry, is_new] = state_->values.try_emplace({term, predicate});
  if (!is_new) return entry->second;
  const Term value = term->terms->variable(term->width);
  Term another = predicate & equal(value, term);
  std::vector<Bits> values;
  while (values.size() <= most) {
    Solution solution = state_->check_in_context(another, Detail::bits);
    if (solution.answer == Answer::unknown) break;
    if (solution.answer == Answer::never) {
      std::sort(values.begin(), values.end());
      return entry->second = values;
    }
    values.push_back(solution.model.evaluate(value));
    another = another & !equal(term, values.back());
  }
  return std::nullopt;
}

// Most terms have several values, which the models of earlier queries show without another.
std::optional<Bits> Solver::only_value_of(Term term, Term predicate) {
  const auto [entry, is_new] = state_->only_values.try_emplace({term, predicate});
  if (!is_new) return entry->second;
  std::vector<Valuation>& models = state_->models[predicate];
  if (models.empty()) models.push_back(solve(predicate).model);
  const std::vector<Term> parts = subterms(term);
  const Bits value = models.front().evaluate(parts);
  if (std::ranges::any_of(models,
                          [&](const auto& model) { return model.evaluate(parts) != value; }))
    return std::nullopt;
  Solution other = solve(predicate & !equal(term, value));
  if (other.answer == Answer::sometimes) models.push_back(std::move(other.model));
  if (other.answer == Answer::never) entry->second = value;
  return entry->second;
}

}  // namespace atomcheck::symbolic
