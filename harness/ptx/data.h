// Gives addresses and initial contents to the global, constant and shared variables of a kernel.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "ptx/syntax.h"
#include "ptx/term.h"

namespace atomcheck::ptx {

struct Place {
  ir::Space space = ir::Space::global;
  std::uint64_t address = 0;
};

// The generic address at which a space starts.
std::uint64_t window_of(ir::Space space);

// These throw NotUnderstood for a type such as .texref.
Format format_of(const Declaration& declaration);
std::uint64_t size_of(const Declaration& declaration);
// The first address from `address` on at which the variable may start.
std::uint64_t align_for(const Declaration& declaration, std::uint64_t address);

class DataLayout {
 public:
  // Adds the items' variables to the program. Throws NotUnderstood.
  DataLayout(const Syntax& syntax, const std::vector<const Item*>& items, ir::Program& program);

  std::optional<Place> place_of(const Declaration& variable) const;
  // Of a variable or a function at the top level.
  std::optional<Place> place_of(std::string_view name) const;

 private:
  void place(const Declaration& variable);
  std::vector<std::uint8_t> initial_bytes(const Declaration& variable) const;
  std::uint64_t initial_bits(const Term& term, Format format) const;

  const Syntax& syntax_;
  std::map<const Declaration*, Place> places_;
  std::vector<const Declaration*> placed_;
  std::uint64_t global_end_ = ir::global_variables_base;
  std::uint64_t shared_end_ = 0;
  std::uint64_t dynamic_shared_address_ = 0;
};

}  // namespace atomcheck::ptx
