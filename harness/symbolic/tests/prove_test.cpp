// The prover on small kernels in PTX, each of one shape that it must follow or must not trust.
#include "symbolic/prove.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "model/names.h"
#include "ptx/module.h"

namespace atomcheck::symbolic {
namespace {

using testing::Contains;
using testing::HasSubstr;

// `body` finds its target's address in %at and its operand in %v, and leaves its result in %old.
Proof prove_ptx(const Semantics& semantics, std::string_view body, const Limits& limits = {}) {
  const ptx::Module module(fmt::format(R"(
    .version 8.0
    .target sm_86
    .address_size 64
    .global .align 4 .u32 lock;
    .visible .entry call(.param .u64 base, .param .u32 index, .param .u32 count, .param .u64 value,
                         .param .u64 expected, .param .u64 returned) {{
      .local .align 4 .b8 scratch[8];
      .reg .pred %p, %q;
      .reg .b16 %h<4>;
      .reg .b32 %v, %old, %new, %seen, %n, %t, %shift;
      .reg .b64 %at, %word, %wide;
      ld.param.u64 %at, [base];
      ld.param.u32 %n, [index];
      mad.wide.s32 %at, %n, {}, %at;
      ld.param.u32 %v, [value];
      {}
      done: cvt.u64.u32 %wide, %old;
      ld.param.u64 %at, [returned];
      st.global.u64 [%at], %wide;
      ret;
    }})",
                                       bytes_of(semantics.format), body));
  return prove(module.lower("call"), {Space::global, semantics}, limits);
}

// All that sets a proof apart from a clean one: "value refuted, zero-sign".
std::string summary(const Proof& proof) {
  std::vector<std::string> parts;
  for (const Conclusion& conclusion : proof.conclusions) {
    const auto& [obligation, status, reason] = conclusion.result;
    if (status == ProofStatus::proved) continue;
    parts.push_back(fmt::format("{} {}", name_of(obligation), name_of(status)));
  }
  for (const Caveat& caveat : proof.caveats) parts.emplace_back(name_of(caveat.kind));
  return fmt::format("{}", fmt::join(parts, ", "));
}

// The textbook loop around `update`, which computes %new from %old.
std::string cas_loop(std::string_view update) {
  return fmt::format(R"(
    ld.u32 %seen, [%at];
    again: mov.b32 %old, %seen;
    {}
    atom.cas.b32 %seen, [%at], %old, %new;
    setp.ne.u32 %p, %seen, %old;
    @%p bra again;)",
                     update);
}

// The same on the word around a narrow target. `update` computes %t from the lane in %t.
std::string lane_loop(unsigned width, std::string_view update) {
  return fmt::format(R"(
    cvt.u32.u64 %shift, %at; and.b32 %shift, %shift, 3; shl.b32 %shift, %shift, 3;
    and.b64 %at, %at, -4;
    {1}
    bfe.u32 %old, %old, %shift, {0};)",
                     width,
                     cas_loop(fmt::format(
                         "bfe.u32 %t, %old, %shift, {0}; {1} bfi.b32 %new, %t, %old, %shift, {0};",
                         width, update)));
}

const Semantics u32_add{Format::u32, Op::add};
const Semantics u32_max{Format::u32, Op::max};
const Semantics f32_add{Format::f32, Op::add};
const Semantics f32_max{Format::f32, Op::max};

TEST(Prove, DoWhileLoops) {
  EXPECT_EQ(summary(prove_ptx(u32_add, cas_loop("add.u32 %new, %old, %v;"))), "");
  EXPECT_EQ(summary(prove_ptx({Format::f32, Op::div}, cas_loop("div.rn.f32 %new, %old, %v;"))), "");
  EXPECT_EQ(summary(prove_ptx({Format::f32, Op::mul}, cas_loop("mul.f32 %new, %v, %old;"))), "");
}

TEST(Prove, ALoopThatCarriesItsNextValue) {
  EXPECT_EQ(summary(prove_ptx(u32_add, R"(
    ld.u32 %old, [%at]; add.u32 %new, %old, %v;
    again: atom.cas.b32 %seen, [%at], %old, %new;
    setp.eq.u32 %p, %seen, %old; @%p bra done;
    mov.b32 %old, %seen; add.u32 %new, %old, %v;
    bra again;)")),
            "");
}

TEST(Prove, ALoopThatTestsAFlagAtItsHead) {
  EXPECT_EQ(summary(prove_ptx(u32_add, R"(
    mov.u32 %n, 0;
    again: setp.ne.u32 %q, %n, 0; @%q bra done;
    ld.u32 %old, [%at]; add.u32 %new, %old, %v;
    atom.cas.b32 %seen, [%at], %old, %new;
    setp.eq.u32 %p, %seen, %old; selp.u32 %n, 1, 0, %p;
    bra again;)")),
            "");
}

TEST(Prove, ALoopThatNeedsALongerHypothesis) {
  // The operand passes through two registers, each a round behind the last.
  EXPECT_EQ(summary(prove_ptx(u32_add, "mov.b32 %t, %v; mov.b32 %n, %v;" + cas_loop(R"(
    add.u32 %new, %old, %t; mov.b32 %t, %n; sub.u32 %n, %v, %old; add.u32 %n, %n, %old;)"))),
            "");
}

TEST(Prove, NestedRetryLoops) {
  EXPECT_EQ(summary(prove_ptx(u32_add, R"(
    again: ld.volatile.u32 %old, [%at]; ld.volatile.u32 %t, [%at];
    settle: setp.eq.u32 %q, %t, %old; @%q bra go;
    mov.b32 %old, %t; ld.volatile.u32 %t, [%at]; bra settle;
    go: add.u32 %new, %old, %v;
    atom.cas.b32 %seen, [%at], %old, %new;
    setp.ne.u32 %p, %seen, %old; @%p bra again;)")),
            "");
}

TEST(Prove, AFaultInALateRoundIsNeverProved) {
  const auto wrong_in_round = [](unsigned round) {
    return prove_ptx(u32_add, "mov.u32 %n, 0;" + cas_loop(fmt::format(R"(
      add.u32 %n, %n, 1; setp.eq.u32 %q, %n, {}; add.u32 %new, %old, %v; @%q mov.b32 %new, %v;)",
                                                                      round)));
  };
  for (const unsigned round : {1, 2, 3, 4}) {
    EXPECT_EQ(summary(wrong_in_round(round)), "value refuted") << round;
  }
  for (const unsigned round : {5, 6, 1000}) {
    EXPECT_EQ(summary(wrong_in_round(round)), "value open") << round;
  }
}

TEST(Prove, ACounterInLocalMemoryIsGeneralisedToo) {
  EXPECT_EQ(summary(prove_ptx(u32_add, "st.local.u32 [scratch], 0;" + cas_loop(R"(
    ld.local.u32 %n, [scratch]; add.u32 %n, %n, 1; st.local.u32 [scratch], %n;
    setp.eq.u32 %q, %n, 99; add.u32 %new, %old, %v; @%q mov.b32 %new, %v;)"))),
            "value open");
}

TEST(Prove, AGuessedZeroLosesOnlyASign) {
  EXPECT_EQ(summary(prove_ptx(f32_add, R"(
    mov.b32 %old, 0; mov.b32 %new, %v;
    again: atom.cas.b32 %seen, [%at], %old, %new;
    setp.eq.u32 %p, %seen, %old; @%p bra done;
    mov.b32 %old, %seen; add.f32 %new, %old, %v;
    bra again;)")),
            "zero-sign");
}

TEST(Prove, AnEarlyExitNeedsAStrongRead) {
  const auto after = [](std::string_view load) {
    return summary(prove_ptx(u32_max, fmt::format(R"(
      {} %old, [%at]; setp.ge.u32 %p, %old, %v; @%p bra done;
      atom.max.u32 %old, [%at], %v;)",
                                                  load)));
  };
  EXPECT_EQ(after("ld.volatile.u32"), "");
  EXPECT_EQ(after("ld.u32"), "stale-read");
  EXPECT_EQ(after("ld.relaxed.cta.u32"), "stale-read");
}

TEST(Prove, AVoidCallMaySkipAnOperandThatChangesNothing) {
  const std::string skips = "setp.eq.u32 %p, %v, 0; @%p bra done; red.add.u32 [%at], %v;";
  EXPECT_EQ(summary(prove_ptx({Format::u32, Op::add, Returns::none}, skips)), "");
  EXPECT_EQ(summary(prove_ptx(u32_add, skips)), "return refuted");
}

TEST(Prove, NativeFloatAddFlushes) {
  const Proof proof = prove_ptx(f32_add, "atom.add.f32 %old, [%at], %v;");
  ASSERT_EQ(summary(proof), "flushes-subnormals");
  EXPECT_TRUE(proof.caveats.front().witness);
}

TEST(Prove, AFlushingProductMayLoseTheSmallestNormal) {
  const std::string loop = cas_loop("mul.rn.ftz.f32 %new, %v, %old;");
  EXPECT_EQ(summary(prove_ptx({Format::f32, Op::mul}, loop)), "flushes-subnormals");
}

TEST(Prove, NanRules) {
  const std::string ignores = cas_loop("max.f32 %new, %old, %v;");
  EXPECT_EQ(prove_ptx(f32_max, ignores).nan, NanRule::ignore);
  EXPECT_EQ(prove_ptx(f32_max, cas_loop("max.NaN.f32 %new, %old, %v;")).nan, NanRule::propagate);
  EXPECT_EQ(summary(prove_ptx({.format = Format::f32, .op = Op::max, .nan = NanRule::propagate},
                              ignores)),
            "value refuted");
}

TEST(Prove, FloatMaxByIntegerAtomics) {
  const auto branching_on = [](std::string_view type, bool finite) {
    return summary(prove_ptx({.format = Format::f32, .op = Op::max, .finite_values = finite},
                             fmt::format(R"(
      mov.b32 %t, 0; setp.ge.{} %p, %v, %t;
      @%p atom.max.s32 %old, [%at], %v; @!%p atom.min.u32 %old, [%at], %v;)",
                                         type)));
  };
  EXPECT_EQ(branching_on("s32", false), "nan-order");
  EXPECT_EQ(branching_on("s32", true), "");
  EXPECT_EQ(branching_on("f32", true), "value refuted");
}

TEST(Prove, LanesOfAWord) {
  EXPECT_EQ(summary(prove_ptx({Format::u8, Op::mul}, lane_loop(8, "mul.lo.u32 %t, %t, %v;"))),
            "needs-padding");
  EXPECT_EQ(summary(prove_ptx({Format::f16, Op::add}, lane_loop(16, R"(
    cvt.u16.u32 %h0, %t; cvt.f32.f16 %t, %h0; cvt.u16.u32 %h1, %v; cvt.f32.f16 %n, %h1;
    add.f32 %t, %n, %t; cvt.rn.f16.f32 %h0, %t; cvt.u32.u16 %t, %h0;)"))),
            "needs-padding");
}

TEST(Prove, ALanePickedThroughLocalMemory) {
  EXPECT_EQ(summary(prove_ptx({Format::u8, Op::add}, R"(
    and.b64 %word, %at, 3; and.b64 %at, %at, -4;
    mov.u64 %wide, scratch; cvta.local.u64 %wide, %wide; add.u64 %word, %word, %wide;)" +
                                                         cas_loop(R"(
    st.u32 [%wide], %old; ld.u8 %n, [%word]; add.u32 %t, %n, %v; st.u8 [%word], %t;
    ld.u32 %new, [%wide];)") + "mov.b32 %old, %n;")),
            "needs-padding");
}

TEST(Prove, PackedFormats) {
  const Semantics pair{Format::f16x2, Op::add};
  EXPECT_EQ(summary(prove_ptx(pair, "atom.add.noftz.f16x2 %old, [%at], %v;")), "");
  EXPECT_EQ(summary(prove_ptx(pair, "atom.add.u32 %old, [%at], %v;")), "value refuted");
}

TEST(Prove, EachObligationCanFailAlone) {
  const std::string native = "atom.add.u32 %old, [%at], %v;";
  const auto broken = [](const std::string& body) { return summary(prove_ptx(u32_add, body)); };
  EXPECT_EQ(broken(native), "");
  EXPECT_EQ(broken("atom.cta.add.u32 %old, [%at], %v;"), "atomicity refuted");
  EXPECT_EQ(broken(cas_loop("sub.u32 %new, %old, %v;")), "value refuted");
  EXPECT_EQ(broken(native + "add.u32 %old, %old, %v;"), "return refuted");
  EXPECT_EQ(broken(native + "ld.u32 %t, [%at+4];"), "bounds-and-alignment refuted");
  EXPECT_EQ(broken(native + "setp.eq.u32 %p, %v, 7; @%p trap;"), "progress refuted");
  EXPECT_EQ(broken(R"(
    ld.u32 %old, [%at]; add.u32 %new, %old, %v;
    again: atom.cas.b32 %seen, [%at], %old, %new; setp.ne.u32 %p, %seen, %old; @%p bra again;)"),
            "progress refuted");
  EXPECT_EQ(summary(prove_ptx({Format::u16, Op::add}, R"(
    cvt.u32.u64 %shift, %at; and.b32 %shift, %shift, 2; shl.b32 %shift, %shift, 3;
    and.b64 %at, %at, -4; shl.b32 %v, %v, %shift;
    atom.add.u32 %old, [%at], %v; bfe.u32 %old, %old, %shift, 16;)")),
            "neighbours refuted, needs-padding");
}

TEST(Prove, TwoChangesAreNotAtomic) {
  const Proof proof =
      prove_ptx({Format::u32, Op::exch}, "atom.and.b32 %old, [%at], 0; atom.or.b32 %t, [%at], %v;");
  EXPECT_EQ(proof.on(Obligation::atomicity).result.status, ProofStatus::refuted);
}

TEST(Prove, StatedSemanticsAreHonoured) {
  const Proof in_block = prove_ptx({.scope = Scope::block}, "atom.cta.add.u32 %old, [%at], %v;");
  EXPECT_TRUE(in_block.is_complete());
  EXPECT_THAT(in_block.assumptions, Contains(HasSubstr("one block")));
  const Semantics returns_new{.returns = Returns::new_value};
  const std::string native = "atom.add.u32 %old, [%at], %v;";
  EXPECT_EQ(summary(prove_ptx(returns_new, native + "add.u32 %old, %old, %v;")), "");
  EXPECT_EQ(summary(prove_ptx(returns_new, native)), "return refuted");
  EXPECT_EQ(summary(prove_ptx({.format = Format::f32, .op = Op::add, .ulp = 1},
                              cas_loop("add.rz.f32 %new, %old, %v;"))),
            "value open");
  EXPECT_TRUE(prove_ptx({.collective = Collective::warp}, native).is_complete());
}

TEST(Prove, AWitnessHoldsTheOneBadOperand) {
  const Proof proof = prove_ptx(u32_add, R"(
    mul.lo.u32 %t, %v, 0x9e3779b9; setp.eq.u32 %p, %t, 0x12345678; @%p add.u32 %v, %v, 1;
    atom.add.u32 %old, [%at], %v;)");
  const std::optional<Witness>& witness = proof.on(Obligation::value).witness;
  ASSERT_TRUE(witness);
  EXPECT_EQ(static_cast<std::uint32_t>(witness->operand * 0x9e3779b9), 0x12345678U);
  EXPECT_LT(witness->index, witness->count);
}

TEST(Prove, WhatItCannotFollowLeavesEverythingOpen) {
  const std::vector<std::pair<std::string, std::string>> obstacles{
      {"activemask.b32 %t;", "other threads"},
      {"rcp.approx.f32 %t, %v;", "approximate"},
      {"mul.f32 %t, %v, %v; add.f32 %t, %t, %v;", "fuse"},
      {"frobnicate.u32 %t, %v;", "frobnicate"},
      {"st.local.u32 [scratch+4096], %v;", "local memory"},
      {"mov.u32 %n, %v; wait: sub.u32 %n, %n, 2; setp.ne.u32 %p, %n, 0; @%p bra wait;", "loop"},
      {"setp.eq.u32 %p, %v, 5; wait: @%p bra wait;", "loop"},
  };
  for (const auto& [code, reason] : obstacles) {
    const Proof proof = prove_ptx(u32_add, code + "atom.add.u32 %old, [%at], %v;");
    for (const Conclusion& conclusion : proof.conclusions) {
      EXPECT_EQ(conclusion.result.status, ProofStatus::open) << code;
      EXPECT_THAT(conclusion.result.reason, HasSubstr(reason)) << code;
    }
  }
}

TEST(Prove, AStatisticAndACountedDelayAreNoObstacles) {
  for (const std::string code :
       {"atom.global.exch.b32 %t, [lock], 1;",
        "mov.u32 %n, %v; wait: sub.u32 %n, %n, 1; setp.ne.u32 %p, %n, 0; @%p bra wait;"}) {
    EXPECT_EQ(summary(prove_ptx(u32_add, code + "atom.add.u32 %old, [%at], %v;")), "") << code;
  }
}

TEST(Prove, AnObstacleThatNoCallReachesIsNone) {
  EXPECT_EQ(summary(prove_ptx(u32_add, R"(
    and.b64 %word, %at, 3; setp.ne.u64 %p, %word, 0; @%p activemask.b32 %t; @%p trap;
    atom.add.u32 %old, [%at], %v;)")),
            "");
}

TEST(Prove, WaitingAfterTheChangeIsNotProved) {
  const Proof proof = prove_ptx(u32_add, R"(
    atom.add.u32 %old, [%at], %v; setp.eq.u32 %p, %v, 0; @%p bra done;
    wait: ld.volatile.u32 %t, [%at]; setp.ne.u32 %p, %t, 0; @%p bra wait;)");
  EXPECT_THAT(proof.on(Obligation::progress).result.reason, HasSubstr("goes on retrying"));
  EXPECT_FALSE(proof.is_complete());
}

TEST(Prove, ASpentSolverLeavesItOpen) {
  const std::string distributes = cas_loop(R"(
    xor.b32 %n, %old, %v; mul.lo.u32 %t, %n, %v; sub.u32 %n, %old, %n;
    mad.lo.u32 %new, %n, %v, %t;)");
  const Proof proof = prove_ptx({Format::u32, Op::mul}, distributes, {200'000});
  EXPECT_EQ(proof.on(Obligation::value).result.status, ProofStatus::open);
  EXPECT_THAT(proof.on(Obligation::value).result.reason, HasSubstr("limit"));
}

}  // namespace
}  // namespace atomcheck::symbolic
