#include "symbolic/formula.h"

#include <fmt/format.h>

#include "ir/function.h"
#include "model/fields.h"
#include "model/names.h"
#include "ptx/module.h"
#include "symbolic/executor.h"
#include "symbolic/rewriting.h"

namespace atomcheck::symbolic {
namespace {

// Rounding to f32 first does no harm to so few digits. The tests compare it with the oracle on
// every pair of values.
constexpr std::string_view fp8_step_text = R"(
.version 8.1
.target sm_90
.address_size 64
.visible .entry step(.param .u64 old, .param .u64 old_high, .param .u64 operand,
                     .param .u64 operand_high, .param .u64 returned) {{
  .reg .b16 %h<3>;
  .reg .b32 %pair, %a, %b;
  .reg .b64 %at, %wide;
  ld.param.u16 %h0, [old]; ld.param.u16 %h1, [operand];
  cvt.rn.f16x2.{format}x2 %pair, %h0; cvt.u16.u32 %h2, %pair; cvt.f32.f16 %a, %h2;
  cvt.rn.f16x2.{format}x2 %pair, %h1; cvt.u16.u32 %h2, %pair; cvt.f32.f16 %b, %h2;
  {op}.f32 %a, %a, %b;
  cvt.rn.satfinite.{format}x2.f32 %h0, 0f00000000, %a;
  ld.param.u64 %at, [returned];
  cvt.u64.u16 %wide, %h0; st.global.u64 [%at], %wide;
  cvt.u64.u32 %wide, %a; st.global.u64 [%at+8], %wide;
  ret;
}})";

ir::Program fp8_step(const Semantics& semantics) {
  const std::string op =
      fmt::format("{}{}", name_of(semantics.op), is_arithmetic(semantics.op) ? ".rn" : "");
  return ptx::Module(fmt::format(fp8_step_text, fmt::arg("format", name_of(semantics.format)),
                                 fmt::arg("op", op)))
      .lower("step");
}

}  // namespace

std::string add_step(Claim& claim, Solver& solver) {
  const Semantics& semantics = claim.semantics;
  const bool is_fp8 = facts(semantics.format).may_saturate && has_lane_arithmetic(semantics) &&
                      !moves_bits(semantics.op);
  if (!semantics.reference && !is_fp8) return "";
  const ir::Program program = is_fp8 ? fp8_step(semantics) : *semantics.reference->program;

  Terms& terms = claim.terms();
  Formula step{wide_variable(terms, width_of(semantics.format)),
               wide_variable(terms, 8 * operand_bytes(semantics))};
  Claim call = claim;
  call.has_lanes = false;
  call.preconditions.clear();
  call.callers = {{.lane = claim.callers[0].lane,
                   .parameters = {step.old.low, step.old.high, step.operand.low, step.operand.high,
                                  terms.constant(ir::result_address)}}};
  Survey survey;
  Code code(program);
  Executor executor(code, call, solver, nullptr, survey);
  step.result = terms.constant(0);
  for (const Path& path : executor.advance(executor.start())) {
    if (path.stage == Stage::returned) {
      step.result = select(condition_of(path), *path.result, step.result);
    } else if (solver.solve(condition_of(path)).answer != Answer::never) {
      return "in its reference, " + (path.reason.empty() ? "a loop reads memory" : path.reason);
    }
  }
  // What it leaves undefined has nothing to do with the unknowns of a call's path.
  const std::set<Term> arguments =
      variables_in({step.old.low, step.old.high, step.operand.low, step.operand.high});
  Rewriter apart(from_run, [&](Term part) -> std::optional<Term> {
    if (part->form != Form::variable || arguments.contains(part)) return std::nullopt;
    return terms.variable(part->width);
  });
  step.result = {apart(step.result.low), apart(step.result.high)};
  claim.step = step;
  return "";
}

}  // namespace atomcheck::symbolic
