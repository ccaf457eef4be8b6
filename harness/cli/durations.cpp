#include "cli/durations.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <map>

#include "support/error.h"

namespace atomcheck::cli {

std::chrono::milliseconds parse_time(const std::string& text) {
  constexpr double longest_seconds = 366 * 24 * 3600;
  const std::map<std::string, double> units{{"ms", 0.001}, {"s", 1},    {"m", 60},
                                            {"min", 60},   {"h", 3600}, {"d", 24 * 3600}};
  double seconds = 0;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end && seconds >= 0;) {
    const bool is_first = next == text.data();
    double amount = -1;
    next = std::from_chars(next, end, amount, std::chars_format::fixed).ptr;
    std::string unit;
    for (; next != end && std::isalpha(static_cast<unsigned char>(*next)) != 0; ++next) {
      unit += static_cast<char>(std::tolower(*next));
    }
    if (unit.empty() && is_first && next == end) unit = "s";
    seconds = amount >= 0 && units.contains(unit) ? seconds + amount * units.at(unit) : -1;
  }
  if (seconds < 0.001 || seconds > longest_seconds) {
    throw UserError(fmt::format(
        "--time takes a length such as 90s, 20m, 8h or 1h30m, up to 366d, not '{}'", text));
  }
  return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace atomcheck::cli
