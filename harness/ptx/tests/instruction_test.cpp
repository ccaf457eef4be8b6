// Each example leaves its result in p0, h0, r0 or d0. The expected values are worked out by hand
// from the PTX ISA.
#include <gmock/gmock.h>

#include "ptx/tests/lone_thread.h"

namespace atomcheck::ptx {
namespace {

using testing::HasSubstr;

struct Example {
  std::string code;
  std::uint64_t result;
};

// The other three result registers stay 0, so or-ing all four gives the one that was written.
void expect_results(std::initializer_list<Example> examples) {
  const std::string gather =
      "; selp.b64 d1, 1, 0, p0; or.b64 d0, d0, d1; cvt.u64.u16 d1, h0; or.b64 d0, d0, d1;"
      "cvt.u64.u32 d1, r0; or.b64 d0, d0, d1; st.global.b64 [out], d0;";
  for (const auto& [code, result] : examples) {
    LoneThread thread(lower_body(code + gather));
    EXPECT_EQ(thread.run(), "exit") << code;
    const std::uint64_t actual = thread.load(thread.address_of("out"), 8);
    EXPECT_EQ(actual, result) << code << " gave " << std::hex << actual;
  }
}

TEST(Instructions, IntegerArithmetic) {
  expect_results({
      {"mov.b64 d1, 5; add.s64 d0, d1, -6", ~std::uint64_t{0}},
      {"add.u32 r0, (1 << 4) + 010 * 2, ~0xfffffffe", 33},
      {"add.sat.s32 r0, 0x7fffffff, 1", 0x7fff'ffff},
      {"sub.sat.s32 r0, -2, 0x7fffffff", 0x8000'0000},
      {"add.s16x2 r0, 0x0001ffff, 0x00010001", 0x0002'0000},
      {"mul.hi.s32 r0, -2, 3", 0xffff'ffff},
      {"mov.b32 r1, -2; mul.wide.s32 d0, r1, 3", std::uint64_t{0} - 6},
      {"mul.wide.u16 r0, 0xffff, 0xffff", 0xfffe'0001},
      {"mad.wide.u32 d0, 0x80000000, 4, 0x100000001", 0x3'0000'0001},
      {"mad.lo.s32 r0, 3, -4, 20", 8},
      {"mad.hi.sat.s32 r0, 0x40000000, 8, 0x7fffffff", 0x7fff'ffff},
      {"mul24.lo.s32 r0, 0x7fffffff, 2", 0xffff'fffe},
      {"mad24.hi.u32 r0, 0xff800000, 0x800000, 1", 0x4000'0001},
      {"add.cc.u32 r1, -1, 1; addc.cc.u32 r1, -1, 0; addc.u32 r0, r1, 5", 6},
      {"sub.cc.u32 r1, 0, 1; subc.cc.u32 r1, 0, 0; subc.u32 r0, 9, 3", 5},
      {"mad.lo.cc.u32 r1, -1, 1, 1; madc.hi.u32 r0, -1, 2, 5", 7},
      {"div.s32 r0, -7, 2", 0xffff'fffd},
      {"rem.u16 h0, 17, 5", 2},
      {"min.s16 h0, -1, 1", 0xffff},
      {"min.relu.s32 r0, -4, 3", 0},
      {"abs.s16 h0, -9", 9},
      {"neg.s32 r0, 1", 0xffff'ffff},
      {"sad.s32 r0, -3, 4, 10", 17},
  });
}

TEST(Instructions, Bits) {
  expect_results({
      {"not.b16 h0, 1", 0xfffe},
      {"not.pred p0, p1", 1},
      {"cnot.b32 r0, 0", 1},
      {"shr.s16 h0, 0x8000, 65536", 0xffff},
      {"shl.b64 d0, 1, 40", std::uint64_t{1} << 40},
      {"shf.l.wrap.b32 r0, 0xab000000, 0x12, 40", 0x12ab},
      {"shf.r.clamp.b32 r0, 1, 2, 40", 2},
      {"lop3.b32 r0, 0xf0, 0xcc, 0xaa, 0x1e", 0x1e},
      {"popc.b64 r0, -1", 64},
      {"clz.b64 r0, 1", 63},
      {"brev.b32 r0, 1", 0x8000'0000},
      {"prmt.b32 r0, 0x33221180, 0x77665544, 0x8741", 0xff77'4411},
      {"prmt.b32.f4e r0, 0x33221100, 0x77665544, 5", 0x4433'2211},
      {"prmt.b32.b4e r0, 0x33221100, 0x77665544, 1", 0x6677'0011},
      {"prmt.b32.rc8 r0, 0x33221100, 0x77665544, 2", 0x2222'2222},
      {"prmt.b32.ecl r0, 0x33221100, 0x77665544, 1", 0x3322'1111},
      {"prmt.b32.ecr r0, 0x33221100, 0x77665544, 2", 0x2222'1100},
      {"prmt.b32.rc16 r0, 0x33221100, 0x77665544, 3", 0x3322'3322},
      {"bfe.u32 r0, 0xabcd, 0x104, 8", 0xbc},
      {"bfe.s32 r0, 0xabcd, 4, 8", 0xffff'ffbc},
      {"bfe.s32 r0, 0x80000000, 28, 200", 0xffff'fff8},
      {"bfe.s32 r0, -1, 4, 0", 0},
      {"bfi.b32 r0, 0xfab, 0x11111111, 28, 8", 0xb111'1111},
      {"bfind.u32 r0, 0", 0xffff'ffff},
      {"bfind.s64 r0, -256", 7},
      {"bfind.shiftamt.u32 r0, 1", 31},
      {"szext.wrap.s32 r0, 0x180, 40", 0xffff'ff80},
      {"szext.clamp.u32 r0, -1, 40", 0xffff'ffff},
      {"bmsk.clamp.b32 r0, 28, 40", 0xf000'0000},
      {"fns.b32 r0, 0xaaaaaaaa, 2, 1", 3},
      {"fns.b32 r0, 0xaaaaaaaa, 2, -1", 1},
      {"fns.b32 r0, 0xaaaaaaaa, 0, 16", 31},
      {"fns.b32 r0, 0xaaaaaaaa, 0, 17", 0xffff'ffff},
      {"fns.b32 r0, 0xaaaaaaaa, 2, 0", 0xffff'ffff},
      {"mov.b16 h1, 1; mov.b16 h2, 2; mov.b64 d0, {h1, h2, h2, h1}", 0x0001'0002'0002'0001},
      {"mov.b32 r1, 0x12345678; mov.b32 {_, h0}, r1", 0x1234},
      {"mov.b64 d1, 0x100000002; mov.b64 {r0, r1}, d1", 2},
  });
}

TEST(Instructions, FloatArithmetic) {
  expect_results({
      {"add.f64 d0, d1, 0d3FF0000000000001", 0x3ff0'0000'0000'0001},
      {"add.f32.rp r0, 1.0, 1e-30", 0x3f80'0001},
      {"add.f32 r0, 0f00000001, 0f00000001", 2},
      {"mul.ftz.f32 r0, 0f80800000, 0.5", 0x8000'0000},
      {"mul.ftz.f32 r0, 0f80800000, 0f3F7FFFFF", 0x8000'0000},
      {"add.ftz.f32 r0, 0f00800000, 0f00000001", 0x0080'0000},
      {"add.sat.f32 r0, 0f7FC00000, 1.0", 0},
      {"fma.rn.sat.f32 r0, 2.0, 2.0, -1.0", 0x3f80'0000},
      {"mov.b32 r1, 0x3c00c000; mul.f16x2 r0, r1, r1", 0x3c00'4400},
      {"mov.b16 h1, 0xbf80; fma.rn.relu.bf16 h0, h1, h2, h1", 0},
      {"div.rz.f32 r0, 1.0, 3.0", 0x3eaa'aaaa},
      {"div.approx.f32 r0, 0f7F000000, 0f7F000000", 0},
      {"div.approx.f32 r0, 0f7F800000, 0f7F000000", 0x7fff'ffff},
      {"div.approx.f32 r0, 0f00000002, 0f00000001", 0x4000'0000},
      {"div.full.ftz.f32 r0, 0f7F000000, 0f7F000000", 0x3f80'0000},
      {"rcp.approx.ftz.f64 d0, 3.0", 0x3fd5'5555'0000'0000},
      {"rsqrt.approx.f32 r0, 4.0", 0x3f00'0000},
      {"sqrt.rn.f64 d0, 4.0", 0x4000'0000'0000'0000},
      {"min.f32 r0, 0f7FC00000, 1.0", 0x3f80'0000},
      {"min.NaN.f32 r0, 0f7FC00000, 1.0", 0x7fff'ffff},
      {"max.ftz.f32 r0, 0f00000001, -1.0", 0},
      {"max.xorsign.abs.f32 r0, -2.0, 1.0", 0xc000'0000},
      {"mov.b32 r1, 0x80013c00; neg.f16x2 r0, r1", 0x0001'bc00},
      {"abs.ftz.f32 r0, 0f80000001", 0},
      {"copysign.f32 r0, -1.0, 2.0", 0xc000'0000},
      {"testp.normal.f32 p0, 0.0", 1},
      {"testp.normal.f32 p0, 0f80000001", 0},
      {"testp.subnormal.f32 p0, 0f007FFFFF", 1},
      {"testp.finite.f32 p0, 0fFF800000", 0},
      {"testp.notanumber.f64 p0, 0dFFF0000000000001", 1},
  });
}

TEST(Instructions, EachFloatComparisonOnEachOrdering) {
  // The bits say whether it holds for less, equal, greater and unordered operands.
  const Example relations[] = {
      {"eq", 0b0100},  {"ne", 0b1010},  {"lt", 0b1000},  {"le", 0b1100},  {"gt", 0b0010},
      {"ge", 0b0110},  {"equ", 0b0101}, {"neu", 0b1011}, {"ltu", 0b1001}, {"leu", 0b1101},
      {"gtu", 0b0011}, {"geu", 0b0111}, {"num", 0b1110}, {"nan", 0b0001},
  };
  for (const auto& [name, truth] : relations) {
    const std::string start = "setp." + name + ".f32 p0, ";
    expect_results({{start + "1.0, 2.0", truth >> 3 & 1},
                    {start + "2.0, 2.0", truth >> 2 & 1},
                    {start + "3.0, 2.0", truth >> 1 & 1},
                    {start + "0f7FC00000, 2.0", truth & 1}});
  }
}

TEST(Instructions, ComparisonsAndChoices) {
  expect_results({
      {"setp.lt.s32 p0, -1, 0", 1},
      {"setp.hi.u32 p0, -1, 0", 1},
      {"setp.ne.b64 p0, 0x100000000, 0", 1},
      {"setp.eq.ftz.f32 p0, 0f00000001, 0.0", 1},
      {"setp.eq.and.u32 p0, 1, 1, !p1", 1},
      {"setp.eq.u32 p1|p0, 1, 2", 1},
      {"setp.eq.xor.u32 p1|p0, 1, 1, p1", 0},
      {"mov.b32 r1, 0x3c000000; setp.gt.f16x2 p1|p0, r1, r2", 1},
      {"set.lt.u32.s16 r0, -1, 0", 0xffff'ffff},
      {"set.lt.f32.s32 r0, -1, 0", 0x3f80'0000},
      {"mov.b32 r1, 0x3c000000; set.gt.f16x2.f16x2 r0, r1, r2", 0x3c00'0000},
      {"mov.b32 r1, 0x3c000000; set.eq.u32.f16x2 r0, r1, r2", 0xffff},
      {"selp.f32 r0, 1.0, 2.0, p1", 0x4000'0000},
      {"slct.u32.f32 r0, 1, 2, -0.0", 1},
      {"slct.u32.s32 r0, 1, 2, -1", 2},
      {"mov.u32 r0, 1; @p1 mov.u32 r0, 2; @!p1 add.u32 r0, r0, 4", 5},
  });
}

TEST(Instructions, Conversions) {
  expect_results({
      {"cvt.s8.s32 r0, 0x180", 0xffff'ff80},
      {"mov.b32 r1, 0x180; cvt.s64.s8 d0, r1", std::uint64_t{0} - 128},
      {"cvt.u8.s32 h0, -1", 0xff},
      {"cvt.sat.u8.s32 r0, -1", 0},
      {"cvt.sat.s8.s32 r0, -1000", 0xffff'ff80},
      {"cvt.sat.s32.u32 r0, -1", 0x7fff'ffff},
      {"cvt.rmi.s8.f32 h0, -1.5", 0xfffe},
      {"cvt.rn.ftz.f32.f64 r0, 0d380FFFFFE0000000", 0},
      {"cvt.rpi.ftz.s32.f32 r0, 0f00000001", 0},
      {"cvt.rni.f32.f32 r0, 2.5", 0x4000'0000},
      {"cvt.rz.f16.u32 h0, 100000", 0x7bff},
      {"cvt.rn.f16.f64 h0, 0d3FF0020000000001", 0x3c01},
      {"mov.b16 h1, 1; cvt.f32.bf16 r0, h1", 0x1'0000},
      {"mov.b16 h1, 1; cvt.ftz.f32.bf16 r0, h1", 0},
      {"cvt.sat.f32.f32 r0, 7.0", 0x3f80'0000},
      {"cvt.rn.bf16x2.f32 r0, 1.0, 2.0", 0x3f80'4000},
      {"cvt.rn.relu.satfinite.f16x2.f32 r0, 1e9, -1.0", 0x7bff'0000},
  });
}

TEST(Instructions, Memory) {
  const std::string filled = "st.global.v2.u32 [out], {0x8281, 7}; ";
  expect_results({
      {filled + "ld.global.nc.L1::evict_last.s8 r0, [out+1]", 0xffff'ff82},
      {filled + "mov.u64 d1, out+8; ld.volatile.u32 r0, [d1+-4]", 7},
      {"mov.u64 d0, out; st.v2.u64 [d0], {3, 4}; ld.v2.u64 {d0, d1}, [d0]; add.u64 d0, d0, d1", 7},
      {filled + "atom.cas.global.b16 h1, [out], 0x8281, 5; ld.u16 h0, [out]", 5},
      {filled + "atom.add.acq_rel.gpu.u32 r0, [out+4], 1", 7},
      {"red.global.v2.f32.add [out], {1.0, 2.0}; ld.u64 d0, [out]", 0x4000'0000'3f80'0000},
      {".shared .u32 s; cvta.shared.u64 d1, s; st.u32 [d1], 9; ld.shared::cta.u32 r0, [s]", 9},
      {".local .u32 l; st.local.u32 [l], 9; cvta.local.u64 d1, l; cvta.to.local.u64 d1, d1;"
       "ld.local.u32 r0, [d1]",
       9},
      {".shared .u32 s; cvta.shared.u64 d1, s; isspacep.shared p0, d1", 1},
      {".local .u32 l; cvta.local.u64 d1, l; isspacep.global p0, d1", 0},
      {"ld.param.u64 d0, [first]", 0x8899'aabb'ccdd'ee00},
      {"ld.param.s16 r0, [second+2]", 0xffff'ccdd},
      {"ld.param.v2.u32 {r1, r0}, [first]", 0x8899'aabb},
  });
}

TEST(Instructions, Warps) {
  expect_results({
      {"mov.u32 r0, %laneid", 5},
      {"mov.u32 r0, %warpid", 1},
      {"mov.u32 r0, %lanemask_le", 0x3f},
      {"mov.u32 r0, %lanemask_gt", 0xffff'ffc0},
      {"mov.u32 r1, %ntid.y; add.u32 r0, r1, WARP_SZ", 33},
      {"shfl.sync.up.b32 r0, r1, 2, 0, -1", 3},
      {"shfl.sync.up.b32 r0, r1, 2, 0x1c00, -1", 5},
      {"shfl.sync.down.b32 r0, r1, 2, 0x181f, -1", 7},
      {"shfl.sync.down.b32 r0|p0, r1, 3, 0x181f, -1; selp.u32 r0, 0, r0, p0", 5},
      {"shfl.bfly.b32 r0, r1, 17, 31", 20},
      {"shfl.sync.idx.b32 r0, r1, 10, 0x1c1f, -1", 6},
      {"vote.sync.ballot.b32 r0, !p1, -1", 32},
      {"vote.all.pred p0, p1", 0},
      {"vote.sync.any.pred p0, !p1, -1", 1},
      {"vote.sync.uni.pred p0, p1, -1", 1},
      {"match.all.sync.b64 r0|p1, d1, 32", 32},
      {"redux.sync.max.s32 r0, 4, 32", 4},
      {"elect.sync r0|p1, 32; selp.u32 r0, r0, 0, p1", 5},
      {"bar.red.popc.u32 r0, 0, !p1", 1},
      {"barrier.cta.red.and.aligned.pred p0, 1, 32, p1", 0},
      {"bar.red.or.pred p0, 0, !p1", 1},
  });
}

TEST(Instructions, AccessesKeepTheirOrderScopeAndAlignment) {
  const ir::Program program = lower_body(
      "ld.acquire.cta.u32 r0, [d0]; st.release.sys.u32 [d0], r0; ld.cv.v2.u32 {r0, r1}, [d0];"
      "red.cta.add.noftz.f16x2 [d0], r0;");
  ASSERT_EQ(program.code.size(), 6U);
  const auto loads = actions_of<ir::Load>(program);
  EXPECT_EQ(loads[0].order, ir::Order::acquire);
  EXPECT_EQ(loads[0].scope, ir::Scope::block);
  const ir::Store store = actions_of<ir::Store>(program).at(0);
  EXPECT_EQ(store.order, ir::Order::release);
  EXPECT_EQ(store.scope, ir::Scope::system);
  EXPECT_EQ(loads[1].order, ir::Order::weak);
  EXPECT_EQ(loads[1].alignment, 8);
  EXPECT_EQ(loads[2].alignment, 4);
  const ir::Atomic reduction = actions_of<ir::Atomic>(program).at(0);
  EXPECT_EQ(reduction.order, ir::Order::relaxed);
  EXPECT_EQ(reduction.scope, ir::Scope::block);
  EXPECT_EQ(reduction.lanes, 2);
  EXPECT_TRUE(reduction.reduction);
  EXPECT_EQ(reduction.result, ir::no_register);
}

TEST(Instructions, FencesKeepTheirOrderAndScope) {
  const auto fences =
      actions_of<ir::Fence>(lower_body("membar.gl; fence.sc.cta; fence.sys; fence.acquire.gpu;"));
  ASSERT_EQ(fences.size(), 4U);
  EXPECT_EQ(fences[0].order, ir::Order::seq_cst);
  EXPECT_EQ(fences[0].scope, ir::Scope::device);
  EXPECT_EQ(fences[1].order, ir::Order::seq_cst);
  EXPECT_EQ(fences[1].scope, ir::Scope::block);
  EXPECT_EQ(fences[2].order, ir::Order::acq_rel);
  EXPECT_EQ(fences[2].scope, ir::Scope::system);
  EXPECT_EQ(fences[3].order, ir::Order::acquire);
}

TEST(Instructions, VolatileReadOnlyAndGlobalOnlyFormsAreMarked) {
  const ir::Program program = lower_body(
      "ld.volatile.u32 r0, [d0]; ld.global.nc.u32 r0, [d0]; ldu.u32 r0, [d0];"
      "red.add.v2.f32 [d0], {r0, r1};");
  const auto loads = actions_of<ir::Load>(program);
  ASSERT_EQ(loads.size(), 3U);
  EXPECT_EQ(loads[0].order, ir::Order::relaxed);
  EXPECT_EQ(loads[0].scope, ir::Scope::system);
  EXPECT_TRUE(loads[0].is_volatile && loads[0].coherent && !loads[0].address.global_only);
  EXPECT_TRUE(!loads[1].coherent && !loads[1].uniform);
  EXPECT_TRUE(!loads[2].coherent && loads[2].uniform && loads[2].address.global_only);
  EXPECT_TRUE(actions_of<ir::Atomic>(program).at(0).address.global_only);
}

TEST(Instructions, InexactFormsAreMarked) {
  const auto accuracy = [](const std::string& code) {
    return actions_of<ir::Compute>(lower_body(code)).back().accuracy;
  };
  EXPECT_EQ(accuracy("mul.rn.f32 r0, r1, r2;"), ir::Accuracy::exact);
  EXPECT_EQ(accuracy("mul.f32 r0, r1, r2;"), ir::Accuracy::fusable);
  EXPECT_EQ(accuracy("div.full.f32 r0, r1, r2;"), ir::Accuracy::approximate);
  EXPECT_EQ(accuracy("rcp.approx.f32 r0, 3.0;"), ir::Accuracy::approximate);
}

TEST(Instructions, CommonFormsTakeOneInstruction) {
  for (const char* code : {"add.s64 d0, d0, 8;", "setp.eq.s32 p0, r0, r1;", "cvt.u64.u32 d0, r0;",
                           "ld.global.u32 r0, [d0+4];", "atom.cas.b32 r0, [d0], r0, r1;",
                           "mov.b32 r0, r1;", "add.f32 r0, r1, r2;", "L: @p0 bra L;"}) {
    EXPECT_EQ(lower_body(code).code.size(), 2U) << code;
  }
}

TEST(Instructions, WhatIsNotUnderstoodIsNamed) {
  const std::pair<std::string, std::string> examples[] = {
      {"frobnicate.f32 r0, r1;", "frobnicate.f32: this instruction"},
      {"add.rna.f32 r0, r1, r2;", "the modifier .rna"},
      {"add.rn.rz.f32 r0, r1, r2;", "the modifier .rz"},
      {"mul.lo.sat.s32 r0, r1, r2;", "the modifier .sat"},
      {"min.f32 r0, r1, r2, r3;", "'r3'"},
      {"add.u32 r0, r1;", "so few operands"},
      {"mov.u32 r0, %pm0;", "'%pm0'"},
      {"mov.u32 r0, out;", "'out'"},
      {"mov.u32 r0, r4;", "'r4'"},
      {"mov.u32 r0, 1 ? 2 : 3;", "'r0, 1 ? 2 : 3'"},
      {"ld.shared.u32 r0, [out];", "'[out]'"},
      {"atom.exch.b128 d0, [d1], d2;", "atom.exch.b128"},
      {"@r0 mov.u32 r0, 1;", "the guard r0"},
      {"bra nowhere;", "'nowhere'"},
      {"call malloc;", "external function malloc"},
  };
  for (const auto& [code, reason] : examples) {
    EXPECT_THAT(LoneThread(lower_body(code)).run(), HasSubstr(reason));
  }
  EXPECT_EQ(LoneThread(lower_body("@p0 frobnicate.f32 r0, r1;")).run(), "exit");
}

}  // namespace
}  // namespace atomcheck::ptx
