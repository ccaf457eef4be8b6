#include "symbolic/obligations.h"

#include <algorithm>
#include <bit>

#include "symbolic/floats.h"
#include "symbolic/ordering.h"
#include "symbolic/term_math.h"

namespace atomcheck::symbolic {
namespace {

// One cell of the target across one access.
struct Transition {
  Wide old;
  Wide stored;
  const Access* access;

  Term changes() const { return !equal(old, stored); }
};

std::vector<Transition> writes_to(const Claim& claim, const Path& path, unsigned cell) {
  std::vector<Transition> writes;
  for (const Access& access : path.accesses) {
    if (!access.writes || access.is_summed_up || is_to_other_lanes(claim, access, cell)) continue;
    writes.push_back({cell_of(claim, access.target_before, cell),
                      cell_of(claim, access.target_after, cell), &access});
  }
  return writes;
}

Term keeps(const Claim& claim, const std::vector<Transition>& writes) {
  Term kept = claim.terms().constant(1);
  for (const Transition& write : writes) kept = kept & !write.changes();
  return kept;
}

// A write that is skipped for a stale value must be needless for the newest too. A cas tells its
// caller that it failed instead.
bool may_be_stale(const Claim& claim, const Policy& policy, const Access& access) {
  const bool returns = claim.semantics.returns != Returns::none;
  if (returns && access.may_miss_own_writes) return false;
  return policy.caveats.contains(Kind::stale_read) && !claim.is_locked &&
         (stays_needless(claim) || (returns && claim.semantics.op == Op::cas));
}

// The values that the cell is known to have had during the call, oldest first. It had one when the
// call began, which serves a call that returns at once because its operand changes nothing.
std::vector<std::pair<Wide, bool>> values_seen(const Claim& claim, const Path& path,
                                               const Excuses& excuses, unsigned caller,
                                               unsigned cell) {
  std::vector<std::pair<Wide, bool>> values;
  if (!excuses.in_order) values.emplace_back(claim.first_cell, false);
  const CallerSet own = CallerSet{1} << caller;
  for (const Access& access : path.accesses) {
    // A weak write is for the atomicity obligation to refuse.
    const bool counts =
        access.strong || access.writes || may_be_stale(claim, excuses.policy, access);
    const bool is_during_call = !claim.is_of_a_warp() || can_take_effect_at(claim, access, own);
    if (access.is_summed_up || !counts || !is_during_call ||
        is_to_other_lanes(claim, access, cell) ||
        (excuses.in_order && !has_claimed_order(claim, access, own, false)))
      continue;
    values.emplace_back(access.target_before, access.strong && access.caller == caller);
  }
  return values;
}

Wide returned_by(const Claim& claim, const Path& path, unsigned cell) {
  return cell_of(claim, *path.result, cell);
}

// The bits of an access that belong to the target.
Bits target_mask(const Claim& claim, const Access& access) {
  Bits mask = 0;
  for (unsigned place = 0; place < access.size; ++place) {
    const std::int64_t offset = access.offset + place;
    if (offset >= 0 && offset < bytes_of(claim.semantics.format)) mask |= Bits{0xff} << 8 * place;
  }
  return mask;
}

Term is_canonicalised(Type type, Term before, Term after) {
  const Term lost_sign = equal(before, ir::sign_bit_of(type)) & equal(after, 0);
  return lost_sign | (holds_nan(type, before) & holds_nan(type, after));
}

Term changes_neighbours(const Claim& claim, const Access& access, const Policy& policy) {
  const Term changed = (access.before ^ access.after) & ~target_mask(claim, access);
  const Type type = cell_type(claim);
  const unsigned width = ir::width_of(type);
  const bool holds_whole_cells = access.offset % (width / 8) == 0 && 8 * access.size >= width;
  if (!policy.caveats.contains(Kind::neighbour_canonicalised) || !holds_whole_cells) {
    return !equal(changed, 0);
  }
  Term broken = claim.terms().constant(0);
  for (unsigned position = 0; position < 8 * access.size; position += width) {
    const auto cell = [&](Term bytes) { return bits_at(bytes, position, width); };
    const Term excused = is_canonicalised(type, cell(access.before), cell(access.after));
    broken = broken | !(equal(cell(changed), 0) | excused);
  }
  return broken;
}

// Whether the access stays within `before` bytes ahead of the target's start and `after` past it.
Term stays_within(const Access& access, Term before, Term after) {
  Terms& terms = *before->terms;
  const auto at_least = [&](Term room, std::int64_t needed) {
    return needed <= 0 ? terms.constant(1) : !at_most(room, static_cast<Bits>(needed - 1));
  };
  return at_least(before, -access.offset) & at_least(after, access.offset + access.size);
}

Term is_in_bounds(const Claim& claim, const Access& access, const Policy& policy) {
  const unsigned size = bytes_of(claim.semantics.format);
  if (access.offset >= 0 && access.offset + access.size <= size) return claim.terms().constant(1);
  const auto size_bits = static_cast<unsigned>(std::countr_zero(size));
  const Term in_allocation = stays_within(access, (claim.index << size_bits) + (claim.base & 15),
                                          (claim.count - claim.index) << size_bits);
  if (!policy.caveats.contains(Kind::needs_padding)) return in_allocation;
  const Term in_word = claim.target & 3;
  return in_allocation | stays_within(access, in_word, claim.terms().constant(4) - in_word);
}

}  // namespace

bool can_take_effect_at(const Claim& claim, const Access& access, CallerSet calls) {
  return (calls & ~access.begun) == 0 && (may_end_early(claim) || (calls & ~access.awaited) == 0);
}

bool is_to_other_lanes(const Claim& claim, const Access& access, unsigned cell) {
  const std::int64_t size = bytes_of(claim.semantics.format) / cells_in_target(claim);
  return cells_in_target(claim) > 1 && access.size != 0 &&
         (access.offset + access.size <= cell * size || access.offset >= (cell + 1) * size);
}

Term writes_weakly(const Claim& claim, const Path& path) {
  return claim.terms().constant(std::ranges::any_of(path.accesses, [](const Access& each) {
    return each.writes && !each.strong && !each.assumed && !each.is_summed_up;
  }));
}

Term breaks_atomicity(const Claim& claim, const Path& path) {
  Term broken = writes_weakly(claim, path);
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    Term changed = claim.terms().constant(0);
    for (const Transition& write : writes_to(claim, path, cell)) {
      broken = broken | (changed & write.changes());
      changed = changed | write.changes();
    }
  }
  return broken;
}

Term is_excused(const Claim& claim, const Path& path, const Excuses& excuses, unsigned caller,
                unsigned cell, std::optional<Wide> returned, bool value_holds) {
  const Arguments arguments = arguments_of(claim, claim.callers[caller], cell);
  Term excused = claim.terms().constant(0);
  Term was_needless = claim.terms().constant(0);
  for (const auto& [value, is_coherent] : values_seen(claim, path, excuses, caller, cell)) {
    const Wide seen = cell_of(claim, value, cell);
    Term is_needless = value_holds ? may_store(claim, excuses.policy, arguments, seen, seen)
                                   : claim.terms().constant(1);
    if (excuses.by_earlier_value && is_coherent)
      is_needless = was_needless = was_needless | is_needless;
    if (returned)
      is_needless =
          is_needless & may_return(claim, excuses.policy, arguments, seen, seen, *returned);
    excused = excused | is_needless;
  }
  return excused;
}

Term breaks_value(const Claim& claim, const Path& path, const Excuses& excuses) {
  Term broken = claim.terms().constant(0);
  if (path.stage != Stage::returned) return broken;
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    const Arguments arguments = arguments_of(claim, claim.callers[0], cell);
    const std::vector<Transition> writes = writes_to(claim, path, cell);
    broken =
        broken | (keeps(claim, writes) & !is_excused(claim, path, excuses, 0, cell, std::nullopt));
    for (const Transition& write : writes) {
      broken = broken | (write.changes() &
                         !may_store(claim, excuses.policy, arguments, write.old, write.stored));
    }
  }
  return broken;
}

Term breaks_return(const Claim& claim, const Path& path, const Excuses& excuses, bool value_holds) {
  Term broken = claim.terms().constant(0);
  if (path.stage != Stage::returned || claim.semantics.returns == Returns::none) return broken;
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    const Arguments arguments = arguments_of(claim, claim.callers[0], cell);
    const Wide returned = returned_by(claim, path, cell);
    const std::vector<Transition> writes = writes_to(claim, path, cell);
    broken = broken | (keeps(claim, writes) &
                       !is_excused(claim, path, excuses, 0, cell, returned, value_holds));
    for (const Transition& write : writes) {
      broken = broken | (write.changes() & !may_return(claim, excuses.policy, arguments, write.old,
                                                       write.stored, returned));
    }
  }
  return broken;
}

Term has_stray_bits(const Claim& claim, const Path& path) {
  Term stray = claim.terms().constant(0);
  if (path.stage != Stage::returned || claim.semantics.returns == Returns::none) return stray;
  for (unsigned caller = 0; caller < claim.callers.size(); ++caller) {
    const std::optional<Wide>& result = path.thread(caller).result;
    if (result && claim.callers[caller].on_target)
      stray = stray | !at_most(result->low, mask_of(claim.semantics.format));
  }
  return stray;
}

Term breaks_order(const Claim& claim, const Path& path, Excuses excuses) {
  Term broken = claim.terms().constant(0);
  if (path.stage != Stage::returned) return broken;
  excuses.in_order = true;
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    const std::vector<Transition> writes = writes_to(claim, path, cell);
    const bool is_void = claim.semantics.returns == Returns::none;
    const auto returned = is_void ? std::nullopt : std::optional(returned_by(claim, path, cell));
    broken = broken | (keeps(claim, writes) & !is_excused(claim, path, excuses, 0, cell, returned));
    for (const Transition& write : writes) {
      if (!has_claimed_order(claim, *write.access, bit_of(0), true))
        broken = broken | write.changes();
    }
  }
  return broken;
}

bool may_act_in_parts(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  const Op op = semantics.op;
  return semantics.returns == Returns::none && semantics.order == Order::relaxed &&
         !claim.is_of_a_warp() && !is_float(semantics.format) &&
         semantics.format != Format::boolean &&
         (is_sum(op) || op == Op::bit_xor || op == Op::bit_or || op == Op::bit_and);
}

// The differences that the writes make come to the operand, whatever lies between them. An or may
// set only the operand's bits, and has to see each of them set; an and likewise.
Term breaks_sum_of_parts(const Claim& claim, const Path& path) {
  Terms& terms = claim.terms();
  if (path.stage != Stage::returned) return terms.constant(0);
  using Math = WideTermMath;
  const Op op = claim.semantics.op;
  const CellBits mask = cell_mask_of(claim.semantics.format);
  const Wide ones{terms.constant(static_cast<Bits>(mask)),
                  terms.constant(static_cast<Bits>(mask >> 64))};
  const auto as_for_or = [&](Wide value) {
    return op == Op::bit_and ? Math::bit_xor(value, ones) : value;
  };
  const Wide operand = as_for_or(claim.callers[0].operand);
  Wide total = terms.constant(0);
  Term broken = terms.constant(0);
  for (const Access& access : path.accesses) {
    if (access.is_summed_up || !access.strong) continue;
    const Wide before = as_for_or(access.target_before);
    const Wide after = as_for_or(access.target_after);
    if (is_sum(op)) {
      total = Math::add(total, op == Op::add ? Math::sub(after, before) : Math::sub(before, after));
    } else if (op == Op::bit_xor) {
      total = Math::bit_xor(total, Math::bit_xor(before, after));
    } else {
      total = Math::bit_or(total, Math::bit_and(after, operand));
      broken = broken | !equal(Math::bit_or(before, Math::bit_and(after, operand)), after);
    }
  }
  return broken | !equal(Math::bit_and(total, ones), operand);
}

Term breaks_neighbours(const Claim& claim, const Path& path, const Policy& policy) {
  Term broken = claim.terms().constant(0);
  for (const Access& access : path.accesses) {
    if (access.writes && access.size != 0)
      broken = broken | changes_neighbours(claim, access, policy);
  }
  return broken;
}

Term breaks_bounds_or_alignment(const Claim& claim, const Path& path, const Policy& policy) {
  Term broken = claim.terms().constant(0);
  for (const Access& access : path.accesses) {
    if (access.assumed || access.size == 0) continue;
    const Term misalignment =
        (claim.target + static_cast<Bits>(access.offset)) & (access.alignment - 1);
    broken = broken | !(equal(misalignment, 0) & is_in_bounds(claim, access, policy));
  }
  return broken;
}

Term breaks_progress(const Claim& claim, const Path& path) {
  return claim.terms().constant(path.stage == Stage::spinning || path.stage == Stage::trapped);
}

}  // namespace atomcheck::symbolic
