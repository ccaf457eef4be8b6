#include "ptx/data.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/rounding.h"

namespace atomcheck::ptx {
namespace {

constexpr std::uint64_t gap_between_variables = 64;
constexpr std::uint64_t dynamic_shared_alignment = 1024;
constexpr std::uint64_t max_global_bytes = std::uint64_t{1} << 30;
constexpr std::uint64_t max_shared_bytes = std::uint64_t{1} << 20;

// A function's address can be stored and compared, though not called.
constexpr std::uint64_t functions_base = 0x7d00'0000'0000;

std::uint64_t element_size(const Declaration& declaration) {
  return declaration.type == "b128" ? 16 : (format_of(declaration).width() + 7) / 8;
}

std::vector<Term> initialiser_of(const Declaration& variable) {
  std::vector<Term> terms = parse_terms(variable.contents);
  if (terms.size() == 1 && terms[0].kind == TermKind::vector) return std::move(terms[0].items);
  return terms;
}

}  // namespace

std::uint64_t window_of(ir::Space space) {
  if (space == ir::Space::shared) return ir::shared_window;
  return space == ir::Space::local ? ir::local_window : 0;
}

Format format_of(const Declaration& declaration) {
  if (const std::optional<Format> format = look_up(formats, declaration.type)) return *format;
  throw NotUnderstood(fmt::format("the type .{} of {}", declaration.type, declaration.name));
}

std::uint64_t size_of(const Declaration& declaration) {
  const bool unsized = declaration.elements == 0;
  return element_size(declaration) *
         (unsized ? initialiser_of(declaration).size() : declaration.elements);
}

// A vector such as `.v4 .f32` is aligned to its whole size without saying so.
std::uint64_t align_for(const Declaration& declaration, std::uint64_t address) {
  const bool may_be_vector = declaration.elements > 1 && declaration.alignment == 1;
  return round_up(address, std::max<std::uint64_t>(declaration.alignment,
                                                   may_be_vector ? 16 : element_size(declaration)));
}

DataLayout::DataLayout(const Syntax& syntax, const std::vector<const Item*>& items,
                       ir::Program& program)
    : syntax_(syntax) {
  for (const Item* item : items) {
    for (const Declaration& variable :
         item->function ? item->function->declarations : item->variables) {
      place(variable);
    }
  }
  dynamic_shared_address_ = round_up(shared_end_ + gap_between_variables, dynamic_shared_alignment);
  program.dynamic_shared_address = dynamic_shared_address_;
  for (const Declaration* variable : placed_) {
    const Place& home = places_.at(variable);
    program.variables.push_back({std::string(variable->name), home.space, home.address,
                                 size_of(*variable), initial_bytes(*variable)});
  }
}

void DataLayout::place(const Declaration& variable) {
  const bool shared = variable.storage == Storage::shared;
  const bool global = variable.storage == Storage::global || variable.storage == Storage::constant;
  if ((!shared && !global) || variable.external || variable.range != 0) return;

  std::uint64_t& end = shared ? shared_end_ : global_end_;
  // As on hardware, the first shared variable is at address 0.
  const std::uint64_t gap = end == 0 ? 0 : gap_between_variables;
  const std::uint64_t address = align_for(variable, round_up(end + gap, 16));
  end = address + size_of(variable);
  if (end > (shared ? max_shared_bytes : ir::global_variables_base + max_global_bytes)) {
    throw NotUnderstood(fmt::format("a variable as large as {}", variable.name));
  }
  places_[&variable] = {shared ? ir::Space::shared : ir::Space::global, address};
  placed_.push_back(&variable);
}

std::optional<Place> DataLayout::place_of(const Declaration& variable) const {
  if (variable.storage == Storage::shared && variable.external) {
    return Place{ir::Space::shared, dynamic_shared_address_};
  }
  const auto found = places_.find(&variable);
  if (found == places_.end()) return std::nullopt;
  return found->second;
}

std::optional<Place> DataLayout::place_of(std::string_view name) const {
  if (const Declaration* variable = syntax_.find_variable(name)) return place_of(*variable);
  const auto function = syntax_.items_by_name.find(name);
  if (function == syntax_.items_by_name.end()) return std::nullopt;
  return Place{ir::Space::global, functions_base + std::uint64_t{16} * function->second};
}

std::vector<std::uint8_t> DataLayout::initial_bytes(const Declaration& variable) const {
  std::vector<std::uint8_t> bytes;
  for (const Term& element : initialiser_of(variable)) {
    const Format format = format_of(variable);
    const std::uint64_t bits = initial_bits(element, format);
    for (unsigned shift = 0; shift < format.width(); shift += 8) {
      bytes.push_back(static_cast<std::uint8_t>(bits >> shift));
    }
  }
  if (bytes.size() > size_of(variable)) {
    throw NotUnderstood(fmt::format("an initialiser longer than {}", variable.name));
  }
  return bytes;
}

std::uint64_t DataLayout::initial_bits(const Term& term, Format format) const {
  if (term.kind == TermKind::byte && term.value != 0) {
    return (initial_bits(term.items[0], Type::u64) & term.value) >> std::countr_zero(term.value);
  }
  if (term.kind != TermKind::name && term.kind != TermKind::applied) {
    return literal_bits(term, format);
  }
  const bool generic = term.kind == TermKind::applied;
  const Term& target = generic ? term.items[0] : term;
  const std::optional<Place> home = place_of(target.name);
  if (!home || format.width() != 64) reject(term);
  return home->address + target.value + (generic ? window_of(home->space) + term.value : 0);
}

}  // namespace atomcheck::ptx
