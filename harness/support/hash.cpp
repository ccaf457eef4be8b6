#include "support/hash.h"

#include <fmt/format.h>

namespace atomcheck {

std::string hash_text(std::string_view bytes) {
  return fmt::format("{:016x}", hash_bytes(bytes));
}

}  // namespace atomcheck
