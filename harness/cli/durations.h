// Lengths of time, as --time takes them.
#pragma once

#include <chrono>
#include <string>

namespace atomcheck::cli {

// "8h", "1h30m", "1.5m", or seconds alone. Throws UserError.
std::chrono::milliseconds parse_time(const std::string& text);

}  // namespace atomcheck::cli
