#include <array>

#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

using ir::Order;
using ir::Scope;
using ir::Space;

// A launch has no clusters, so each block is its own.
constexpr Row<Space> address_spaces[] = {
    {"global", Space::global},      {"const", Space::global},           {"shared", Space::shared},
    {"shared::cta", Space::shared}, {"shared::cluster", Space::shared}, {"local", Space::local},
};

constexpr Row<Scope> memory_scopes[] = {{"cta", Scope::block},
                                        {"cluster", Scope::block},
                                        {"gpu", Scope::device},
                                        {"sys", Scope::system}};
constexpr Row<Scope> membar_levels[] = {
    {"cta", Scope::block}, {"gl", Scope::device}, {"sys", Scope::system}};

constexpr Row<Order> memory_orders[] = {{"relaxed", Order::relaxed},
                                        {"acquire", Order::acquire},
                                        {"release", Order::release},
                                        {"acq_rel", Order::acq_rel}};

constexpr Row<unsigned> vector_lengths[] = {{"v2", 2}, {"v4", 4}, {"v8", 8}};

constexpr Row<ir::AtomicOp> atomic_ops[] = {
    {"exch", ir::AtomicOp::exchange}, {"cas", ir::AtomicOp::compare_exchange},
    {"add", ir::AtomicOp::add},       {"min", ir::AtomicOp::min},
    {"max", ir::AtomicOp::max},       {"and", ir::AtomicOp::bit_and},
    {"or", ir::AtomicOp::bit_or},     {"xor", ir::AtomicOp::bit_xor},
    {"inc", ir::AtomicOp::increment}, {"dec", ir::AtomicOp::decrement},
};

// PTX's memory model gives these no meaning: a load with any of them may still be stale.
constexpr std::string_view cache_hints[] = {
    "ca",
    "cg",
    "cs",
    "lu",
    "cv",
    "wb",
    "wt",
    "L1::evict_normal",
    "L1::evict_unchanged",
    "L1::evict_first",
    "L1::evict_last",
    "L1::no_allocate",
    "L2::evict_normal",
    "L2::evict_first",
    "L2::evict_last",
};

// The modifiers that loads, stores and atomics share.
struct Access {
  explicit Access(Step& step)
      : is_wide(step.take("b128")),
        format(is_wide ? Type::u64 : step.take_format()),
        count(is_wide ? 2 : step.take_from(vector_lengths).value_or(1)),
        size(static_cast<std::uint8_t>(format.width() / 8)),
        is_volatile(step.take("volatile")),
        order(step.take_from(memory_orders).value_or(is_volatile ? Order::relaxed : Order::weak)),
        scope(step.take_from(memory_scopes).value_or(is_volatile ? Scope::system : Scope::device)),
        has_cache_policy(step.take("L2::cache_hint")) {
    step.require(size != 0);
    const bool is_parameter = step.take_any({"param", "param::func", "param::entry"});
    space = is_parameter ? Space::local : step.take_from(address_spaces).value_or(Space::generic);
    if (order == Order::weak) step.take("weak");
    for (const std::string_view hint : cache_hints) step.take(hint);
    const bool is_mmio = order != Order::weak && step.take("mmio");
    const bool prefetches = step.take_any({"L2::64B", "L2::128B", "L2::256B"});
    global_only = is_mmio || prefetches || has_cache_policy || count * size > 16;
  }

  void take_cache_policy(Step& step, std::size_t operand) const {
    if (has_cache_policy) step.operand(operand);
  }

  // Calls `emit` with each element's index, address and alignment.
  template <typename Emit>
  void for_each_element(Step& step, std::size_t address_operand, Emit emit) const {
    ir::Address first = step.address(address_operand, space);
    first.global_only = global_only;
    for (unsigned index = 0; index < count; ++index) {
      ir::Address address = first;
      address.displacement = static_cast<std::int64_t>(
          static_cast<std::uint64_t>(first.displacement) + std::uint64_t{index} * size);
      emit(index, address, static_cast<std::uint8_t>(index == 0 ? count * size : size));
    }
  }

  ir::Part part(unsigned index) const {
    if (!is_wide || order == Order::weak) return ir::Part::whole;
    return index == 0 ? ir::Part::first : ir::Part::later;
  }

  Value read(Step& step, std::size_t operand, unsigned index) const {
    if (is_wide) return Value::in(step.wide_register_of(step.operand(operand)) + index);
    return step.read(step.elements(operand, count)[index], format);
  }

  void write_result(Step& step, unsigned index, Value value) const {
    if (!is_wide) return step.write_extended(step.elements(0, count)[index], format.type, value);
    if (step.operand(0).name == "_") return;
    step.emitter.assign(step.wide_register_of(step.operand(0)) + index, Type::u64, value);
  }

  bool is_wide;  // .b128, as two elements
  Format format;
  unsigned count;
  std::uint8_t size;
  bool is_volatile;
  Order order;
  Scope scope;
  bool has_cache_policy;
  Space space = Space::generic;
  bool global_only = false;
};

bool load_kernel_parameter(Step& step, const Access& access) {
  const Term& brackets = step.operand(1);
  if (brackets.kind != TermKind::address) return false;
  const Term& name = brackets.items[0];
  const std::optional<std::uint32_t> index = step.kernel_parameter(name.name);
  if (!index) return false;

  const Declaration& parameter = *step.declaration_of(name.name);
  const std::uint64_t bytes = size_of(parameter);
  if (parameter.elements != 1 || name.value >= bytes ||
      name.value + access.count * access.size > bytes) {
    throw NotUnderstood("a kernel parameter that is not a scalar");
  }
  const Value whole = step.emitter.produce(ir::ReadParameter{.index = *index});
  const std::vector<Term> results = step.elements(0, access.count);
  for (unsigned element = 0; element < access.count; ++element) {
    Value value = whole;
    if (access.size != 8) {
      value = step.on(Type::u64).shift_right(value, 8 * (name.value + element * access.size));
      value = step.emitter.convert(Type::u64, access.format.container(), value);
    }
    step.write_extended(results[element], access.format.type, value);
  }
  return true;
}

template <bool uniform>
void lower_load(Step& step) {
  Access access(step);
  if (load_kernel_parameter(step, access)) return;
  const bool coherent = !uniform && !step.take("nc");
  access.global_only |= !coherent;
  access.take_cache_policy(step, 2);
  access.for_each_element(step, 1,
                          [&](unsigned index, ir::Address address, std::uint8_t alignment) {
                            const ir::Load load{.address = address,
                                                .size = access.size,
                                                .alignment = alignment,
                                                .order = access.order,
                                                .scope = access.scope,
                                                .is_volatile = access.is_volatile,
                                                .coherent = coherent,
                                                .uniform = uniform,
                                                .part = access.part(index)};
                            access.write_result(step, index, step.emitter.produce(load));
                          });
}

void lower_store(Step& step) {
  const Access access(step);
  access.take_cache_policy(step, 2);
  access.for_each_element(
      step, 0, [&](unsigned index, ir::Address address, std::uint8_t alignment) {
        const Value value = access.read(step, 1, index);
        step.emitter.emit(ir::Store{value, address, access.size, alignment, access.order,
                                    access.scope, access.is_volatile, access.part(index)});
      });
}

// Each half swaps in its new value only if the other half is as expected too.
void lower_wide_cas(Step& step, const Access& access, ir::Atomic atomic) {
  const Math u64 = step.on(Type::u64);
  std::array<ir::Atomic, 2> halves{atomic, atomic};
  access.for_each_element(step, 1,
                          [&](unsigned index, ir::Address address, std::uint8_t alignment) {
                            halves[index].address = address;
                            halves[index].alignment = alignment;
                            halves[index].expected = access.read(step, 2, index);
                            halves[index].part = ir::Part::later;
                          });
  std::array<Value, 2> found;
  found[1] = step.emitter.produce(ir::Atomic{.op = ir::AtomicOp::bit_or,
                                             .type = Type::u64,
                                             .alignment = 8,
                                             .scope = atomic.scope,
                                             .address = halves[1].address,
                                             .part = ir::Part::first});
  for (const unsigned index : {0U, 1U}) {
    const Value other_matches = u64.equal(found[1 - index], access.read(step, 2, 1 - index));
    halves[index].value =
        u64.select(other_matches, access.read(step, 3, index), access.read(step, 2, index));
    found[index] = step.emitter.produce(halves[index]);
  }
  for (const unsigned index : {0U, 1U}) access.write_result(step, index, found[index]);
}

template <bool returns>
void lower_atomic(Step& step) {
  Access access(step);
  if (access.order == Order::weak) access.order = Order::relaxed;
  access.global_only |= access.count > 1 && !access.is_wide;
  ir::Atomic atomic{.op = step.expect_from(atomic_ops),
                    .type = access.format.type,
                    .lanes = static_cast<std::uint8_t>(access.format.lanes),
                    .order = access.order,
                    .scope = access.scope,
                    .reduction = !returns};
  if (atomic.type == Type::f16 || atomic.type == Type::bf16) step.expect("noftz");

  const std::size_t address_operand = returns ? 1 : 0;
  const bool compares = atomic.op == ir::AtomicOp::compare_exchange;
  const std::size_t value_operand = address_operand + (compares ? 2 : 1);
  access.take_cache_policy(step, value_operand + 1);
  step.require(!access.is_wide || (returns && (compares || atomic.op == ir::AtomicOp::exchange)));
  if (access.is_wide && compares) return lower_wide_cas(step, access, atomic);
  if (compares) atomic.expected = step.read(address_operand + 1, access.format);
  const auto emit = [&](unsigned index, ir::Address address, std::uint8_t alignment) {
    atomic.address = address;
    atomic.alignment = alignment;
    atomic.value = access.read(step, value_operand, index);
    atomic.part = access.part(index);
    if (returns) return access.write_result(step, index, step.emitter.produce(atomic));
    step.emitter.emit(atomic);
  };
  access.for_each_element(step, address_operand, emit);
}

void lower_fence(Step& step) {
  const Order order =
      step.take("sc") ? Order::seq_cst : step.take_from(memory_orders).value_or(Order::acq_rel);
  step.require(order != Order::relaxed);
  step.emitter.emit(ir::Fence{order, step.expect_from(memory_scopes)});
}

void lower_membar(Step& step) {
  step.emitter.emit(ir::Fence{Order::seq_cst, step.expect_from(membar_levels)});
}

void lower_cvta(Step& step) {
  step.expect("u64");
  const Primitive direction = step.take("to") ? Primitive::sub : Primitive::add;
  const std::uint64_t window = window_of(step.expect_from(address_spaces));
  const Value address = step.read(1, Type::u64);
  step.write(0, window == 0 ? address : step.on(Type::u64).apply(direction, address, window));
}

void lower_isspacep(Step& step) {
  step.require(!step.take("const"));  // constant data cannot be told from global data
  const Space space = step.expect_from(address_spaces);
  const Math u64 = step.on(Type::u64);
  const Value address = step.read(1, Type::u64);
  const auto lies_in = [&](Space window) {
    return u64.less(u64.sub(address, window_of(window)), ir::window_size);
  };
  if (space != Space::global) return step.write(0, lies_in(space));
  const Math logic = step.on(Type::pred);
  const Value shared = lies_in(Space::shared);
  step.write(0, logic.bit_not(logic.bit_or(shared, lies_in(Space::local))));
}

void lower_prefetch(Step& step) {
  step.take_from(address_spaces);
  step.take_any({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
  step.operand(0);
}

// A cache policy is opaque, and no access depends on it.
void lower_createpolicy(Step& step) {
  step.expect("b64");
  step.take("fractional");
  for (const std::string_view hint : cache_hints) step.take(hint);
  step.take("L2::evict_unchanged");
  if (step.has_operand(1)) step.operand(1);
  step.write(0, Value(0));
}

constexpr Row<Rule> memory_table[] = {
    {"ld", lower_load<false>},     {"ldu", lower_load<true>},
    {"st", lower_store},           {"atom", lower_atomic<true>},
    {"red", lower_atomic<false>},  {"fence", lower_fence},
    {"membar", lower_membar},      {"cvta", lower_cvta},
    {"isspacep", lower_isspacep},  {"prefetch", lower_prefetch},
    {"prefetchu", lower_prefetch}, {"createpolicy", lower_createpolicy},
};

}  // namespace

Rules memory_rules() {
  return memory_table;
}

}  // namespace atomcheck::ptx
