#include "symbolic/memory.h"

#include <algorithm>

#include "ir/function.h"
#include "symbolic/distance.h"
#include "symbolic/independence.h"
#include "symbolic/layout.h"
#include "symbolic/ordering.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {
namespace {

// An address is reduced to a place: a local or the result's address as it is, one near the target
// as `reach` plus its offset, and any other as `elsewhere`.
constexpr Bits reach = 32;
constexpr Bits elsewhere = 2 * reach;
constexpr std::size_t most_places = 32;

bool is_in_result(Bits address) {
  return address - ir::result_address < 16;
}

void store_result(Path& path, Bits address, Term value) {
  Wide result = path.result.value_or(path.terms().constant(0));
  Term& half = address - ir::result_address < 8 ? result.low : result.high;
  half = half | value << 8 * (address % 8);
  path.result = result;
}

void perform_locally(Path& path, const Request& request, std::int64_t offset) {
  if (request.load != nullptr) {
    request.set_result(path, path.local.load(path.unknowns, offset, request.size));
  } else {
    path.local.store(offset, request.size,
                     value_of(path, request.store->value) & low_bits(8 * request.size));
  }
}

}  // namespace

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
  const bool on_target = claim_.callers[path.caller].on_target;
  const auto [entry, is_new] = places_.try_emplace({sum, address.space, on_target});
  if (is_new) entry->second = place_of(sum, address, on_target);
  return entry->second;
}

Term Memory::place_of(Term sum, const ir::Address& address, bool on_target) {
  if (sum->is_constant() && is_in_result(sum->value) && address.space <= ir::Space::global)
    return sum;
  const Term near =
      on_target ? place_near_target(address, sum) : claim_.terms().constant(elsewhere);
  if (address.space != ir::Space::local && address.space != ir::Space::generic) return near;

  const Term generic =
      address.space == ir::Space::local ? (sum & low_bits(32)) + ir::local_window : sum;
  const Term is_local = equal(generic & ~(ir::window_size - 1), ir::local_window);
  return solver_.may_hold(is_local) ? select(is_local, generic, near) : near;
}

std::vector<Bits> Memory::places(const Path& path, Term place) {
  if (place->is_constant()) return {place->value};
  if (const auto pin = path.pinned.find(place); pin != path.pinned.end())
    return {pin->second->value};
  const Term condition = is_of_layout(place) ? layout_of(path) : condition_of(path);
  return solver_.values_of(place, condition, most_places).value_or(std::vector<Bits>{elsewhere});
}

// Another lane's cell may hold anything. Where nothing changes, it holds one thing.
Path Memory::perform_off_target(Path path, const Request& request) const {
  Term found = path.unknowns.next(8 * request.size);
  if (path.undisturbed) {
    const Term address =
        value_of(path, request.address.base) + static_cast<Bits>(request.address.displacement);
    const Term generic =
        request.address.space == ir::Space::shared ? address + ir::shared_window : address;
    found = path.other_cells.try_emplace({generic, request.size}, found).first->second;
    assume(path, equal(request.leaves(path, claim_.space, found), found));
  }
  if (request.load != nullptr || request.compares()) {
    ++path.waits;
    path.steps = 0;
  }
  request.set_result(path, found);
  return path;
}

// The memory around the target, as the access finds it. Each cell is a variable of its own, and so
// the same term wherever in a word it lies.
Bytes Memory::surroundings(Path& path, const Request& request) const {
  Bytes memory = path.undisturbed.value_or(Bytes());
  const unsigned size = bytes_of(claim_.semantics.format);
  if (path.section) store_wide(memory, size, path.section->left);
  if (request.part == ir::Part::later && !path.section)
    store_wide(memory, size, path.accesses.back().target_after);
  const unsigned step = std::min(8U, size / cells_in_target(claim_));
  for (unsigned offset = 0; offset < size; offset += step)
    memory.load(path.unknowns, offset, step, from_target);
  return memory;
}

Access Memory::describe(const Path& path, const Request& request, std::int64_t offset) const {
  const bool covers =
      request.order != ir::Order::weak && covers_callers(claim_, request.scope, claim_.space);
  const CallerSet own = bit_of(path.caller);
  const CallerSet releasing = ir::releases(request.order) ? path.synchronised : path.released;
  return {.instruction = path.next,
          .offset = offset,
          .size = request.size,
          .alignment = request.alignment,
          .strong = covers && !claim_.is_locked,
          .assumed = path.pursuit != Pursuit::check,
          .is_summed_up = path.section || request.part != ir::Part::whole,
          .may_miss_own_writes = request.load != nullptr && !request.load->coherent,
          .reads = request.reads(),
          .releases = covers ? releasing : 0,
          .acquires = covers && request.reads() && ir::acquires(request.order) ? own : 0,
          .follows_full_fence = path.has_full_fence,
          .caller = path.caller,
          .begun = path.heard_from,
          .awaited = own};
}

void Memory::record(Path& path, const Request& request, Access access, Bytes memory) const {
  const auto target_holding = [&](Term bytes) {
    memory.store(access.offset, access.size, bytes);
    return load_wide(memory, path.unknowns, bytes_of(claim_.semantics.format));
  };
  if (!access.writes) access.releases = 0;
  access.target_before = target_holding(access.before);
  access.target_after = target_holding(access.after);
  if (path.undisturbed) {
    path.undisturbed = memory;
    // Lanes are followed from a time after which nothing changes, not even by their own writes.
    if (claim_.is_of_a_warp()) assume(path, equal(access.before, access.after));
    if (!access.strong && !access.is_summed_up)
      survey_.assumptions.insert(assumption_on_plain_loads);
  }
  if (!path.section && request.part != ir::Part::later)
    assume(path, is_admissible(claim_, access.target_before));
  if (!claim_.is_of_a_warp() || request.load != nullptr || request.compares()) {
    ++path.waits;
    path.steps = 0;
  }

  Access summary = access;
  summary.size = 0;
  summary.is_summed_up = false;
  summary.before = summary.after = claim_.terms().constant(0);
  if (request.part == ir::Part::later && !path.section) {
    // Where the earlier parts left these bytes as they were, `before` may say more of them.
    const auto earliest = [&](Term Wide::* half) {
      const Access& earlier = path.accesses.back();
      const Term found = earlier.target_before.*half;
      return found == earlier.target_after.*half ? access.target_before.*half : found;
    };
    summary.target_before = {earliest(&Wide::low), earliest(&Wide::high)};
    summary.writes |= path.accesses.back().writes;
    path.accesses.pop_back();
  }
  path.accesses.push_back(access);
  if (path.section) {
    path.section->left = access.target_after;
    path.section->has_released = false;
  } else if (request.part != ir::Part::whole) {
    path.accesses.push_back(summary);
  }
}

Paths Memory::perform_on_target(Path path, const Request& request, std::int64_t offset) const {
  Access access = describe(path, request, offset);
  if (request.address.global_only && claim_.space != Space::global) {
    return only(stuck(std::move(path), "it uses a form that PTX defines for global memory only"));
  }
  if (access.may_miss_own_writes && (path.undisturbed || path.section)) {
    return only(stuck(std::move(path), "it reloads through a cache that need never see a write"));
  }
  if (request.load != nullptr && request.load->uniform) {
    return only(stuck(std::move(path), "it uses ldu, for which all lanes must give one address"));
  }
  if (path.section && !path.section->has_acquired) {
    return only(stuck(std::move(path), "it uses its cell before a fence has acquired the lock"));
  }
  Bytes memory = surroundings(path, request);
  const Term found = memory.load(path.unknowns, offset, request.size, from_target);
  if (!request.compares()) {
    access.writes = request.load == nullptr;
    access.before = found;
    access.after = request.leaves(path, claim_.space, found);
    request.set_result(path, found);
    record(path, request, access, std::move(memory));
    return only(std::move(path));
  }

  // On success the bytes found are the expected term itself, so that the value stored is plainly a
  // function of them.
  const Term expected = value_of(path, request.atomic->expected) & low_bits(8 * request.size);
  Term desired = value_of(path, request.atomic->value) & low_bits(8 * request.size);
  Term swaps = equal(found, expected);
  // Half of a wide one stores its new value only if the other half is as expected too.
  if (request.part != ir::Part::whole && desired->is(Primitive::select) &&
      desired->operands[1] == expected) {
    swaps = swaps & desired->operands[2];
    desired = desired->operands[0];
  }
  Paths paths;
  for (const bool succeeds : {true, false}) {
    auto outcome = assuming(path, succeeds ? swaps : !swaps);
    if (!outcome) continue;
    if (succeeds)
      for (const Term half : joined_by(Primitive::bit_and, swaps)) assume(*outcome, half);
    access.writes = succeeds;
    access.before = succeeds ? expected : found;
    access.after = succeeds ? desired : found;
    request.set_result(*outcome, access.before);
    record(*outcome, request, access, memory);
    paths.push_back(std::move(*outcome));
  }
  return paths;
}

Paths Memory::perform_at(Path path, const Request& request, Bits place) const {
  if (place < elsewhere)
    return perform_on_target(std::move(path), request, static_cast<std::int64_t>(place - reach));
  if (place == elsewhere) {
    if (!claim_.callers[path.caller].on_target)
      return only(perform_off_target(std::move(path), request));
    return only(stuck(std::move(path),
                      "it uses memory away from its target, or an address that overflows"));
  }
  const Bits in_local = place - ir::local_window;
  if (is_in_result(place) && request.store != nullptr) {
    store_result(path, place, value_of(path, request.store->value) & low_bits(8 * request.size));
  } else if (request.atomic != nullptr) {
    return only(stuck(std::move(path), "it applies an atomic to local memory"));
  } else if (in_local >= code_.program.local_bytes ||
             in_local + request.size > code_.program.local_bytes ||
             in_local % request.alignment != 0 || request.address.global_only) {
    return only(stuck(std::move(path), "it makes an invalid access to local memory"));
  } else {
    perform_locally(path, request, static_cast<std::int64_t>(in_local));
  }
  return only(std::move(path));
}

Paths Memory::perform(Path path, const Request& request) {
  if (std::optional<Paths> paths = variables_.perform(path, request)) return std::move(*paths);
  const Term place = place_of(path, request.address);
  const std::vector<Bits> values = places(path, place);
  Paths paths;
  for (const Bits value : values) {
    // NOLINTNEXTLINE(bugprone-use-after-move): it moves in the last round only
    Path located = value == values.back() ? std::move(path) : path;
    if (!place->is_constant()) located.pinned[place] = claim_.terms().constant(value);
    if (values.size() > 1) {
      assume(located, equal(place, value));
      settle_registers(code_, claim_, solver_, located);
    }
    append(paths, perform_at(std::move(located), request, value));
  }
  return paths;
}

void Memory::fence(Path& path, const ir::Fence& fence) const {
  if (path.section && covers_callers(claim_, fence.scope, Space::global)) {
    path.section->has_acquired |= ir::acquires(fence.order);
    path.section->has_released |= ir::releases(fence.order);
  }
  // Without a claim, noting it would only keep paths from being joined.
  if (claim_.semantics.order == Order::relaxed ||
      !covers_callers(claim_, fence.scope, claim_.space))
    return;
  note_fence(path, fence.order);
}

std::optional<Request> request_of(const ir::Action& action) {
  if (const auto* load = std::get_if<ir::Load>(&action)) {
    return Request{load->address, load->size,  std::max(load->size, load->alignment),
                   load->order,   load->scope, load->part,
                   load->result,  load};
  }
  if (const auto* store = std::get_if<ir::Store>(&action)) {
    return Request{store->address,  store->size,  std::max(store->size, store->alignment),
                   store->order,    store->scope, store->part,
                   ir::no_register, nullptr,      store};
  }
  const auto* atomic = std::get_if<ir::Atomic>(&action);
  if (atomic == nullptr) return std::nullopt;
  const unsigned size = ir::size_of(*atomic);
  return Request{atomic->address, size,          std::max<unsigned>(size, atomic->alignment),
                 atomic->order,   atomic->scope, atomic->part,
                 atomic->result,  nullptr,       nullptr,
                 atomic};
}

}  // namespace atomcheck::symbolic
