// The limit on the size of a query's circuits, and stopping a query.
#include "symbolic/solver.h"

#include <gtest/gtest.h>

#include <csignal>

#include "support/stop.h"
#include "symbolic/circuit_size.h"
#include "symbolic/floats.h"
#include "symbolic/prove.h"

namespace atomcheck::symbolic {
namespace {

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
