#include "judge/caveats.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "judge/linearize.h"

namespace atomcheck::judge {
namespace {

struct CaveatRemark {
  Kind kind;
  std::string_view remark;
};

// Where either of two will do, the earlier is reported.
constexpr std::array<CaveatRemark, 6> caveat_remarks{{
    {Kind::zero_sign, "the sign of a zero explains it"},
    {Kind::flushes_subnormals, "counting subnormals as zero explains it"},
    {Kind::nan_order, "the other NaN rule explains it"},
    {Kind::neighbour_canonicalised, "a neighbour's call turning -0 into +0 explains it"},
    {Kind::stale_read, "a stale read by a call that changed nothing explains it"},
    {Kind::reassociates, "combining operands first explains it"},
}};

// The non-empty subsets of the caveats, smallest first.
std::vector<KindSet> subsets_of(KindSet caveats) {
  std::vector<Kind> kinds;
  for (const CaveatRemark& caveat : caveat_remarks) {
    if (caveats.contains(caveat.kind)) kinds.push_back(caveat.kind);
  }
  std::vector<KindSet> subsets;
  for (int size = 1; size <= std::ssize(kinds); ++size) {
    for (unsigned members = 1; members < 1U << kinds.size(); ++members) {
      if (std::popcount(members) != size) continue;
      KindSet& subset = subsets.emplace_back();
      for (std::size_t index = 0; index < kinds.size(); ++index) {
        if ((members >> index & 1) != 0) subset.insert(kinds[index]);
      }
    }
  }
  return subsets;
}

// When calls return values, every value that the cell held is on record, if only as a zero.
template <typename Test>
bool may_involve(const Cell& cell, Test test) {
  return cell.returns == Returns::none || test(cell.initial) || test(cell.final) ||
         std::ranges::any_of(cell.operations, [&](const Operation& call) {
           return test(call.operand) || test(call.returned);
         });
}

}  // namespace

Decision explained_by(KindSet caveats, const Violation& reason) {
  Decision decision;
  for (const CaveatRemark& caveat : caveat_remarks) {
    if (!caveats.contains(caveat.kind)) continue;
    Violation& violation = decision.violations.emplace_back(reason);
    violation.kind = caveat.kind;
    violation.message += "; " + std::string(caveat.remark);
  }
  return decision;
}

KindSet relevant_caveats(const Rules& rules) {
  const Cell& cell = rules.cell();
  KindSet caveats = rules.tolerance().caveats;
  const Format format = cell.format;
  const auto keep_if = [&](Kind caveat, bool relevant) {
    if (!relevant) caveats.erase(caveat);
  };
  const auto zero = [&](Bits value) { return is_zero(format, value); };
  const auto tiny = [&](Bits value) { return magnitude(format, value) < smallest_normal(format); };
  const auto nan = [&](Bits value) { return is_nan(format, value); };
  const bool floats = rules.computes_floats();
  const bool many = cell.operations.size() > 1;
  const bool without_returns = cell.returns == Returns::none;
  const bool returns_operand = cell.returns == Returns::new_value && rules.common_op() == Op::exch;

  keep_if(Kind::needs_padding, false);
  keep_if(Kind::zero_sign, floats && may_involve(cell, zero));
  keep_if(Kind::neighbour_canonicalised, floats && may_involve(cell, zero));
  keep_if(Kind::flushes_subnormals, floats && may_involve(cell, tiny));
  keep_if(Kind::nan_order, floats && !rules.is_float_arithmetic() && may_involve(cell, nan));
  keep_if(Kind::stale_read, many && !without_returns && !returns_operand);
  keep_if(Kind::reassociates, many && without_returns && rules.is_float_arithmetic());
  return caveats;
}

Decision with_fewest_caveats(const Rules& rules) {
  const auto under = [&](KindSet caveats) { return linearize(rules.under(caveats)); };
  const Answer strict = under({});
  if (strict.legality != Legality::illegal) return {strict.legality};

  const KindSet relevant = relevant_caveats(rules);
  const Answer lenient = relevant.empty() ? strict : under(relevant);
  if (lenient.legality == Legality::illegal) return {Legality::illegal, {lenient.reason}};

  for (const KindSet caveats : subsets_of(relevant)) {
    const Legality legality = caveats == relevant ? lenient.legality : under(caveats).legality;
    if (legality == Legality::illegal) continue;
    // Going on past an unknown could blame a caveat that the subject does not have. So could
    // picking between a call's own zero and its neighbour's, while the caveats are being learnt.
    const bool ambiguous = rules.tolerance().solo && caveats.contains(Kind::zero_sign) &&
                           relevant.contains(Kind::neighbour_canonicalised) &&
                           under({Kind::neighbour_canonicalised}).legality == Legality::ok;
    if (legality == Legality::unknown || ambiguous) break;
    return explained_by(caveats, strict.reason);
  }
  return {Legality::unknown};
}

}  // namespace atomcheck::judge
