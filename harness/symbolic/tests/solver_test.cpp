// Queries that are decided without Z3, the limit on the size of circuits, and stopping a query.
#include "symbolic/solver.h"

#include <gtest/gtest.h>

#include <csignal>

#include "support/stop.h"
#include "symbolic/circuit_size.h"
#include "symbolic/enumeration.h"
#include "symbolic/floats.h"
#include "symbolic/prove.h"
#include "symbolic/sampling.h"

namespace atomcheck::symbolic {
namespace {

TEST(Enumeration, FindsTheOnlyModelAtEitherEndAndNoOther) {
  Terms terms;
  const Term a = terms.variable(8);
  const Term b = terms.variable(8);
  const Term product = apply(Primitive::mul, Type::u32, a + 1, b + 1);
  ASSERT_TRUE(is_enumerable(equal(product, 1)));
  for (const Bits factor : {0, 255}) {
    const auto model = satisfy_by_enumeration(equal(product, (factor + 1) * (factor + 1)), {});
    ASSERT_TRUE(model);
    EXPECT_EQ(model->evaluate(a), factor);
    EXPECT_EQ(model->evaluate(b), factor);
  }
  EXPECT_FALSE(satisfy_by_enumeration(equal(product, 257), {}));
}

TEST(Enumeration, IsNotForManyBitsOrAnApproximateInstruction) {
  Terms terms;
  const Term half = terms.variable(16);
  EXPECT_FALSE(is_enumerable(equal(apply(Primitive::mul, Type::u32, half, terms.variable(1)), 1)));
  EXPECT_FALSE(is_enumerable(equal(apply(Primitive::exp2, Type::f32, half, half), 1)));
}

TEST(Sampling, MeetsManyComparisonsAtOnce) {
  Terms terms;
  Term rising = terms.constant(1);
  for (Term value = terms.variable(64); terms.variables_of(rising).size() < 6;) {
    const Term next = terms.variable(64);
    rising = rising & !at_most(next, std::exchange(value, next));
  }
  const std::optional<Valuation> model = satisfy_at_random(rising, {});
  ASSERT_TRUE(model);
  EXPECT_EQ(model->evaluate(rising), 1U);
  const Term first = terms.variables_of(rising).front();
  EXPECT_FALSE(satisfy_at_random(rising & equal(first, first + 1), {}));
}

// Never true, but only the dividers' circuits show it.
Answer can_zero_over_a_number_be_other_than_zero(unsigned quotients) {
  Terms terms;
  Term wrong = terms.constant(0);
  for (unsigned count = 0; count < quotients; ++count) {
    const Term dividend = terms.variable(64);
    const Term divisor = terms.variable(64);
    const Term quotient = apply(Primitive::div, Type::f64, dividend, divisor);
    const Term is_number = holds_finite(Type::f64, divisor) & !holds_zero(Type::f64, divisor);
    wrong =
        wrong | (holds_zero(Type::f64, dividend) & is_number & !holds_zero(Type::f64, quotient));
  }
  return Solver(terms.constant(1), Limits().solver_steps).solve(wrong).answer;
}

TEST(CircuitLimit, AdmitsADoubleDivision) {
  EXPECT_EQ(can_zero_over_a_number_be_other_than_zero(1), Answer::never);
}

TEST(CircuitLimit, LeavesAQueryWithFourOpen) {
  EXPECT_EQ(can_zero_over_a_number_be_other_than_zero(4), Answer::unknown);
}

TEST(CircuitLimit, CountsEachProductAndQuotientOnce) {
  z3::context context;
  const z3::expr left = context.bv_const("left", 64);
  const z3::expr right = context.bv_const("right", 64);
  const auto size_with = [&](const z3::expr& value) {
    z3::goal goal(context);
    goal.add((value ^ left) != (value | right));
    return circuit_size(z3::tactic(context, "simplify")(goal)[0]);
  };
  EXPECT_EQ(size_with(left - right), 0U);
  EXPECT_EQ(size_with(left * right), 64U * 64);
  for (const z3::expr& value :
       {left / right, z3::udiv(left, right), z3::srem(left, right), z3::urem(left, right)}) {
    EXPECT_EQ(size_with(value), 10U * 64 * 64) << value;
  }
}

// Far beyond any SAT solver: that products distribute over sums.
Answer ask_without_end() {
  Terms terms;
  const Term a = terms.variable(64);
  const Term b = terms.variable(64);
  const Term c = terms.variable(64);
  const auto times_a = [&](Term factor) { return apply(Primitive::mul, Type::u64, a, factor); };
  const Term differs = !equal(times_a(b | c) + times_a(b & c), times_a(b) + times_a(c));
  return Solver(terms.constant(1), ~0U).solve(differs).answer;
}

TEST(Stopping, AQueryThrowsAndGivesNoAnswer) {
  const Deadline deadline(std::chrono::steady_clock::now() + std::chrono::milliseconds(300));
  EXPECT_THROW(ask_without_end(), Stopped);
  EXPECT_THROW(ask_without_end(), Stopped);
}

TEST(Stopping, TheSolverLeavesTheInterruptSignalAlone) {
  const auto before = std::signal(SIGINT, SIG_IGN);
  bool was_taken = false;
  {
    const Deadline deadline(std::chrono::steady_clock::now() + std::chrono::milliseconds(600));
    const std::jthread watcher([&] {
      for (; !stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        struct sigaction action{};
        sigaction(SIGINT, nullptr, &action);
        was_taken |= action.sa_handler != SIG_IGN;
      }
    });
    EXPECT_THROW(ask_without_end(), Stopped);
  }
  std::signal(SIGINT, before);
  EXPECT_FALSE(was_taken);
}

}  // namespace
}  // namespace atomcheck::symbolic
