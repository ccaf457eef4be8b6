#include "symbolic/memory.h"

#include <algorithm>

#include "symbolic/distance.h"
#include "symbolic/floats.h"

namespace atomcheck::symbolic {
namespace {

// An address is reduced to a place: a local or the result's address as it is, one near the target
// as `reach` plus its offset, and any other as `elsewhere`.
constexpr Bits reach = 32;
constexpr Bits elsewhere = 2 * reach;
constexpr std::size_t most_places = 32;

Term updated_lane(const ir::Atomic& atomic, Space space, Term old, Term value, Term expected) {
  const Type type = atomic.type;
  const auto flush = [&](Term bits) {
    return type == Type::f32 && space == Space::global ? flushed(type, bits) : bits;
  };
  const auto old_plus = [&](Bits step) { return (old + step) & ir::mask_of(type); };
  switch (atomic.op) {
    case ir::AtomicOp::exchange: return value;
    case ir::AtomicOp::compare_exchange: return select(equal(old, expected), value, old);
    case ir::AtomicOp::add: return flush(apply(Primitive::add, type, flush(old), flush(value)));
    case ir::AtomicOp::min: return apply(Primitive::min, type, old, value);
    case ir::AtomicOp::max: return apply(Primitive::max, type, old, value);
    case ir::AtomicOp::bit_and: return old & value;
    case ir::AtomicOp::bit_or: return old | value;
    case ir::AtomicOp::bit_xor: return old ^ value;
    case ir::AtomicOp::increment:
      return select(at_most(value, old), old->terms->constant(0), old_plus(1));
    case ir::AtomicOp::decrement:
      return select(equal(old, 0) | !at_most(old, value), value, old_plus(~Bits{0}));
  }
  return old;
}

void set_register(Path& path, ir::Register result, Term value) {
  if (result != ir::no_register) path.registers[result] = value;
}

Access shaped(const Path& path, unsigned size, unsigned alignment, bool strong) {
  return {.instruction = path.next,
          .size = size,
          .alignment = std::max(size, alignment),
          .strong = strong,
          .assumed = path.pursuit != Pursuit::check};
}

}  // namespace

Term value_of(const Path& path, const ir::Operand& operand) {
  if (operand.source != ir::no_register) return path.registers[operand.source];
  return path.facts.front()->terms->constant(operand.constant);
}

Term updated(const ir::Atomic& atomic, Space space, Term old, Term value, Term expected) {
  const unsigned width = ir::width_of(atomic.type);
  Term result = old->terms->constant(0);
  for (unsigned position = 0; position < atomic.lanes * width; position += width) {
    const auto lane = [&](Term bits) { return bits_at(bits, position, width); };
    result = result | updated_lane(atomic, space, lane(old), lane(value), lane(expected))
                          << position;
  }
  return result;
}

bool Memory::covers_callers(ir::Scope scope) const {
  return scope != ir::Scope::block || claim_.space == Space::shared ||
         claim_.semantics.scope == Scope::block;
}

Term Memory::place_near_target(const ir::Address& address, Term sum) const {
  const Term far = claim_.terms().constant(elsewhere);
  const ir::Space home = claim_.space == Space::shared ? ir::Space::shared : ir::Space::global;
  if (sum->is_constant() || (address.space != ir::Space::generic && address.space != home)) {
    return far;
  }
  // Shared addresses count from their window's base, and wrap at 32 bits.
  const bool is_shared = address.space == ir::Space::shared;
  const Bits base = is_shared ? ir::shared_window : 0;
  const Term near = distance(claim_.target, sum + (base + reach), is_shared ? 32 : 64);
  return select(at_most(near, elsewhere - 1), near & (elsewhere - 1), far);
}

Term Memory::place_of(const Path& path, const ir::Address& address) {
  const Term sum = value_of(path, address.base) + static_cast<Bits>(address.displacement);
  if (sum->is(result_address) && address.space <= ir::Space::global) return sum;
  const Term near = place_near_target(address, sum);
  if (address.space != ir::Space::local && address.space != ir::Space::generic) return near;

  const Term generic =
      address.space == ir::Space::local ? (sum & low_bits(32)) + ir::local_window : sum;
  const Term is_local = equal(generic & ~(ir::window_size - 1), ir::local_window);
  return solver_.may_hold(is_local) ? select(is_local, generic, near) : near;
}

std::vector<Bits> Memory::places(const Path& path, Term place) {
  if (place->is_constant()) return {place->value};
  if (const auto pin = path.pinned.find(place); pin != path.pinned.end()) return {pin->second};
  const Term condition = condition_of(path);
  const auto [entry, is_new] = places_.try_emplace({place, condition});
  if (is_new) {
    entry->second =
        solver_.values_of(place, condition, most_places).value_or(std::vector<Bits>{elsewhere});
  }
  return entry->second;
}

std::vector<Memory::Located> Memory::locate(const Path& path, const ir::Address& address,
                                            const Access& access, Paths& lost) {
  const Term place = place_of(path, address);
  const std::vector<Bits> values = places(path, place);
  std::vector<Located> found;
  for (const Bits value : values) {
    Located located{path, Region::target, access};
    if (values.size() > 1) assume(located.path, equal(place, value));
    if (!place->is_constant()) located.path.pinned[place] = value;

    const Bits in_local = value - ir::local_window;
    if (value < elsewhere) {
      located.access.offset = static_cast<std::int64_t>(value - reach);
    } else if (value == result_address) {
      located.region = Region::result;
    } else if (value == elsewhere) {
      lost.push_back(stuck(
          std::move(located.path),
          "it uses memory away from its target: a lock, a table, or an address that overflows"));
      continue;
    } else if (in_local + access.size > program_.local_bytes || in_local % access.alignment != 0) {
      lost.push_back(stuck(std::move(located.path), "it makes an invalid access to local memory"));
      continue;
    } else {
      located.region = Region::local;
      located.access.offset = static_cast<std::int64_t>(in_local);
    }
    found.push_back(std::move(located));
  }
  return found;
}

Term Memory::read(Located& located) const {
  auto& [path, region, access] = located;
  if (region == Region::local) return path.local.load(claim_.terms(), access.offset, access.size);
  if (!path.undisturbed) return claim_.terms().variable(8 * access.size);
  return path.undisturbed->load(claim_.terms(), access.offset, access.size);
}

void Memory::record(Located& located, Term before, std::optional<Term> written) const {
  auto& [path, region, access] = located;
  Bytes instant;
  Bytes& memory = path.undisturbed ? *path.undisturbed : instant;
  const auto target_holding = [&, &at = access](Term bytes) {
    memory.store(at.offset, at.size, bytes);
    return memory.load(claim_.terms(), 0, bytes_of(claim_.semantics.format));
  };
  access.writes = written.has_value();
  access.before = before;
  access.after = written.value_or(before) & low_bits(8 * access.size);
  access.target_before = target_holding(access.before);
  access.target_after = target_holding(access.after);
  assume(path, is_admissible(claim_, access.target_before));
  path.accesses.push_back(access);
  path.steps = 0;
  path.clock_reads = 0;
}

Paths Memory::perform(const Path& path, const ir::Load& load) {
  const bool strong = load.order != ir::Order::weak && covers_callers(load.scope);
  const Access access = shaped(path, load.size, load.alignment, strong);
  Paths paths;
  for (Located& located : locate(path, load.address, access, paths)) {
    if (!load.coherent && located.region == Region::target && located.path.undisturbed) {
      paths.push_back(
          stuck(std::move(located.path),
                "a retry reads through the non-coherent cache, which may never see the new value"));
      continue;
    }
    const Term value = read(located);
    if (located.region == Region::target) record(located, value, std::nullopt);
    set_register(located.path, load.result, value);
    paths.push_back(std::move(located.path));
  }
  return paths;
}

Paths Memory::perform(const Path& path, const ir::Store& store) {
  const bool strong = store.order != ir::Order::weak && covers_callers(store.scope);
  const Access access = shaped(path, store.size, store.alignment, strong);
  const Term value = value_of(path, store.value) & low_bits(8 * store.size);
  Paths paths;
  for (Located& located : locate(path, store.address, access, paths)) {
    switch (located.region) {
      case Region::target: record(located, read(located), value); break;
      case Region::local: located.path.local.store(located.access.offset, store.size, value); break;
      case Region::result: located.path.result = value; break;
    }
    paths.push_back(std::move(located.path));
  }
  return paths;
}

// On success the bytes found are the expected term itself, so that the value stored is plainly a
// function of them.
Paths Memory::compare_exchange(Located located, const ir::Atomic& atomic) const {
  const Term found = read(located);
  const Term expected = value_of(located.path, atomic.expected) & low_bits(8 * located.access.size);
  const Term desired = value_of(located.path, atomic.value);
  Paths paths;
  for (const bool succeeds : {true, false}) {
    const Term matches = equal(found, expected);
    auto path = assuming(located.path, succeeds ? matches : !matches);
    if (!path) continue;
    Located outcome{std::move(*path), located.region, located.access};
    const Term before = succeeds ? expected : found;
    record(outcome, before, succeeds ? std::optional(desired) : std::nullopt);
    set_register(outcome.path, atomic.result, before);
    paths.push_back(std::move(outcome.path));
  }
  return paths;
}

Paths Memory::perform(const Path& path, const ir::Atomic& atomic) {
  const Access access =
      shaped(path, ir::size_of(atomic), atomic.alignment, covers_callers(atomic.scope));
  const Term value = value_of(path, atomic.value);
  Paths paths;
  for (Located& located : locate(path, atomic.address, access, paths)) {
    if (located.region != Region::target) {
      paths.push_back(stuck(std::move(located.path), "it applies an atomic to local memory"));
    } else if (atomic.op == ir::AtomicOp::compare_exchange) {
      append(paths, compare_exchange(std::move(located), atomic));
    } else {
      const Term old = read(located);
      record(located, old, updated(atomic, claim_.space, old, value, old));
      set_register(located.path, atomic.result, old);
      paths.push_back(std::move(located.path));
    }
  }
  return paths;
}

}  // namespace atomcheck::symbolic
