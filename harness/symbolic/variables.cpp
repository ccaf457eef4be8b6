#include "symbolic/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "ir/function.h"
#include "launch/image.h"
#include "support/text.h"
#include "symbolic/floats.h"

namespace atomcheck::symbolic {
namespace {

constexpr std::uint64_t most_table_entries = 1024;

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

Term table_entry(const ir::Variable& table, Term offset, unsigned size) {
  Terms& terms = *offset->terms;
  Term entry = terms.constant(0);
  for (std::uint64_t at = 0; at + size <= table.size; at += size) {
    entry = select(equal(offset, at), terms.constant(initial_at(table, at, size)), entry);
  }
  return entry;
}

Bits generic_address(const ir::Variable& variable) {
  return variable.address + (variable.space == ir::Space::shared ? ir::shared_window : 0);
}

std::string plain_name(const ir::Variable& variable) {
  return variable.name.starts_with("_Z") ? boost::core::demangle(variable.name.c_str())
                                         : variable.name;
}

}  // namespace

Bits initial_at(const ir::Variable& variable, std::uint64_t offset, unsigned size) {
  Bits value = 0;
  for (unsigned place = 0; place < size && offset + place < variable.initial.size(); ++place) {
    value |= Bits{variable.initial[offset + place]} << 8 * place;
  }
  return value;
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

Term Request::leaves(const Path& path, Space space, Term old) const {
  if (load != nullptr) return old;
  if (store != nullptr) return value_of(path, store->value) & low_bits(8 * size);
  return updated(*atomic, space, old, value_of(path, atomic->value),
                 value_of(path, atomic->expected));
}

void Request::set_result(Path& path, Term value) const {
  if (result != ir::no_register) path.registers[result] = value;
}

// Only a guess, which is checked before anything rests on it.
const ir::Variable* Variables::variable_near(Term address, ir::Space space) {
  const auto [entry, is_new] = sample_addresses_.try_emplace(address);
  if (is_new) entry->second = Valuation().evaluate(address);
  const Bits sample = entry->second;
  for (const ir::Variable& variable : program_.variables) {
    if (sample - generic_address(variable) >= variable.size) continue;
    const bool fits_space = space == ir::Space::generic || space == variable.space;
    return fits_space && !contains(variable.name, launch::shared_window_name) ? &variable : nullptr;
  }
  return nullptr;
}

bool Variables::is_constant(const Path& path, const Request& request,
                            const ir::Variable& variable) const {
  return request.load != nullptr && !claim_.has_setup && !variable.initial.empty() &&
         variable.size / request.size <= most_table_entries &&
         ir::reads_constant(program_, path.next);
}

std::optional<Paths> Variables::perform(const Path& path, const Request& request) {
  const ir::Space space = request.address.space;
  Term address =
      value_of(path, request.address.base) + static_cast<Bits>(request.address.displacement);
  if (space == ir::Space::shared) address = (address & low_bits(32)) + ir::shared_window;
  const ir::Variable* const variable = variable_near(address, space);
  if (variable == nullptr) return std::nullopt;

  const Term offset = address + (0 - generic_address(*variable));
  const Term is_valid =
      at_most(offset, variable->size - request.size) & equal(address & (request.alignment - 1), 0);
  if (variable->size < request.size || may_hold(path, !is_valid) ||
      (request.address.global_only && variable->space != ir::Space::global)) {
    return only(
        stuck(path, fmt::format("it may make an invalid access to {}", plain_name(*variable))));
  }
  const bool reads_constant = is_constant(path, request, *variable);
  if (reads_constant) survey_.read_as_constants.insert(variable);
  if (request.load == nullptr) survey_.written.insert(variable);
  if (survey_.read_as_constants.contains(variable) && survey_.written.contains(variable)) {
    return only(stuck(
        path, fmt::format("it writes to {}, and reads it through a cache that need never see that",
                          plain_name(*variable))));
  }
  Path after = path;
  if (reads_constant) {
    survey_.assumptions.insert(fmt::format("{} holds its initial value", plain_name(*variable)));
    request.set_result(after, table_entry(*variable, offset, request.size));
    return only(std::move(after));
  }
  if (request.reads()) ++after.waits;
  if (std::optional<Paths> paths = perform_on_lock(after, request, *variable, address))
    return paths;
  consider_as_lock(path, request, *variable, address);
  // A debug build gives the probe variables of its own.
  if (variable->name.find("Atomcheck") == std::string::npos) {
    survey_.assumptions.insert(fmt::format("no cell lies in {}", plain_name(*variable)));
  }
  request.set_result(after, after.unknowns.next(8 * request.size));
  return only(std::move(after));
}

}  // namespace atomcheck::symbolic
