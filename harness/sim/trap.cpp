// Says why a thread trapped, with the condition of an assert in the user's own words.
#include <fmt/format.h>

#include "sim/machine.h"

namespace atomcheck::sim {
namespace {

constexpr std::size_t longest_condition = 200;

// Nothing if the pointer at that local address leads to no text.
std::string text_behind(Memory& memory, const Accessor& who, std::uint64_t local_address) {
  const Place pointer = memory.locate(who, {ir::Space::local, local_address}, granule_bytes);
  if (pointer.granule == nullptr) return "";
  std::string text;
  for (std::uint64_t address = pointer.read_granule(); text.size() < longest_condition; ++address) {
    const Place place = memory.locate(who, resolve(ir::Space::generic, address), 1);
    if (place.granule == nullptr) break;
    const auto letter = static_cast<char>(place.read_granule() >> place.shift());
    if (letter < ' ' || letter > '~') break;
    text += letter;
  }
  return text;
}

}  // namespace

Halt Machine::trapped(const Task& task) {
  const auto& trap = code_.action<ir::Trap>(task.path.pc);
  const std::uint32_t thread = task.first_thread + first_lane(task.path.lanes);
  const Ending ending = trap.is_assertion ? Ending::assertion : Ending::trap;
  const std::string condition =
      trap.condition ? text_behind(memory_, {thread, task.block}, *trap.condition) : "";
  if (condition.empty()) {
    return {ending, fmt::format("thread {} trapped: {}", thread, trap.reason), task.path.pc};
  }
  return {ending, fmt::format("thread {} failed assert({})", thread, condition), task.path.pc};
}

}  // namespace atomcheck::sim
