#include "symbolic/obligations.h"

#include <algorithm>
#include <bit>

#include "symbolic/floats.h"

namespace atomcheck::symbolic {
namespace {

// One cell of the target across one access.
struct Transition {
  Term old;
  Term stored;

  Term changes() const { return !equal(old, stored); }
};

std::vector<Transition> writes_to(const Claim& claim, const Path& path, unsigned cell) {
  std::vector<Transition> writes;
  for (const Access& access : path.accesses) {
    if (!access.writes) continue;
    writes.push_back(
        {cell_of(claim, access.target_before, cell), cell_of(claim, access.target_after, cell)});
  }
  return writes;
}

Term keeps(const Claim& claim, const std::vector<Transition>& writes) {
  Term kept = claim.terms().constant(1);
  for (const Transition& write : writes) kept = kept & !write.changes();
  return kept;
}

// The values that the cell is known to have had during the call. It had one when the call began,
// which serves a call that returns at once because its operand changes nothing.
std::vector<Term> values_seen(const Claim& claim, const Path& path, const Policy& policy,
                              unsigned cell) {
  std::vector<Term> values{cell_of(claim, claim.first_cell, cell)};
  for (const Access& access : path.accesses) {
    // A weak write is for the atomicity obligation to refuse.
    if (!access.strong && !access.writes && !policy.caveats.contains(Kind::stale_read)) continue;
    values.push_back(cell_of(claim, access.target_before, cell));
  }
  return values;
}

Term may_keep(const Claim& claim, const Path& path, const Policy& policy, unsigned cell) {
  Term excused = claim.terms().constant(0);
  for (const Term seen : values_seen(claim, path, policy, cell)) {
    excused = excused | may_store(claim, policy, cell, seen, seen);
  }
  return excused;
}

Term breaks_return_of(const Claim& claim, const Path& path, const Policy& policy, bool value_holds,
                      unsigned cell) {
  const Term returned = cell_of(claim, *path.result, cell);
  const bool returns_old = claim.semantics.returns == Returns::old_value;
  const std::vector<Transition> writes = writes_to(claim, path, cell);
  Term broken = keeps(claim, writes);
  for (const Term seen : values_seen(claim, path, policy, cell)) {
    Term explains = may_return(claim, policy, seen, returned);
    if (value_holds) explains = explains & may_store(claim, policy, cell, seen, seen);
    broken = broken & !explains;
  }
  for (const Transition& write : writes) {
    const Term due = returns_old ? write.old : write.stored;
    broken = broken | (write.changes() & !may_return(claim, policy, due, returned));
  }
  return broken;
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

Term breaks_atomicity(const Claim& claim, const Path& path) {
  const bool writes_weakly =
      std::any_of(path.accesses.begin(), path.accesses.end(),
                  [](const Access& each) { return each.writes && !each.strong && !each.assumed; });
  Term broken = claim.terms().constant(writes_weakly);
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    Term changed = claim.terms().constant(0);
    for (const Transition& write : writes_to(claim, path, cell)) {
      broken = broken | (changed & write.changes());
      changed = changed | write.changes();
    }
  }
  return broken;
}

Term breaks_value(const Claim& claim, const Path& path, const Policy& policy) {
  Term broken = claim.terms().constant(0);
  if (path.stage != Stage::returned) return broken;
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    const std::vector<Transition> writes = writes_to(claim, path, cell);
    broken = broken | (keeps(claim, writes) & !may_keep(claim, path, policy, cell));
    for (const Transition& write : writes) {
      broken =
          broken | (write.changes() & !may_store(claim, policy, cell, write.old, write.stored));
    }
  }
  return broken;
}

Term breaks_return(const Claim& claim, const Path& path, const Policy& policy, bool value_holds) {
  Term broken = claim.terms().constant(0);
  if (path.stage != Stage::returned || claim.semantics.returns == Returns::none) return broken;
  if (!path.result) return claim.terms().constant(1);
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    broken = broken | breaks_return_of(claim, path, policy, value_holds, cell);
  }
  return broken;
}

Term breaks_neighbours(const Claim& claim, const Path& path, const Policy& policy) {
  Term broken = claim.terms().constant(0);
  for (const Access& access : path.accesses) {
    if (access.writes) broken = broken | changes_neighbours(claim, access, policy);
  }
  return broken;
}

Term breaks_bounds_or_alignment(const Claim& claim, const Path& path, const Policy& policy) {
  Term broken = claim.terms().constant(0);
  for (const Access& access : path.accesses) {
    if (access.assumed) continue;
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
