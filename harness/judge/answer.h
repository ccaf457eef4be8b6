// The answer of one check under one set of rules, and the words that refutations share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "judge/cell.h"

namespace atomcheck::judge {

inline constexpr std::size_t max_cited_calls = 8;

struct Answer {
  Legality legality = Legality::unknown;
  Violation reason;  // if illegal; its kind is settled later
};

Answer refuted(std::string message, std::vector<std::uint32_t> calls,
               std::optional<Bits> expected = {}, std::optional<Bits> observed = {});

// A value that the cell may hold: "0.5 (0x3800)".
std::string describe(const Cell& cell, Bits value);

// "add 0.5 (0x3800)", "cas 1 (0x01) to 2 (0x02)".
std::string action_text(const Cell& cell, const Operation& call);

// "thread 3's add 0.5 (0x3800)".
std::string call_text(const Cell& cell, std::uint32_t index);

std::vector<std::uint32_t> first_calls(const Cell& cell);

}  // namespace atomcheck::judge
