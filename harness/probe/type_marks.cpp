#include "probe/type_marks.h"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <map>
#include <regex>
#include <set>

#include "model/fields.h"
#include "support/text.h"

namespace atomcheck::probe {
namespace {

using manifest::TypeFacts;

struct Marks {
  unsigned bytes = 0;
  std::map<unsigned, std::set<std::string>> names;  // by depth
};

// By member, with the type as a whole first.
std::map<unsigned, Marks> marks_in(std::string_view ptx, std::size_t asked) {
  static const std::regex arguments(R"(atomcheck_mark<(\d+), (\d+), (\d+), (\d+), (.*?) ?>\(\)$)");
  std::map<unsigned, Marks> members;
  for (const std::string_view word : words_in(ptx)) {
    if (!word.starts_with("_Z") || !contains(word, "atomcheck_mark")) continue;
    const std::string name = boost::core::demangle(std::string(word).c_str());
    std::smatch match;
    if (!std::regex_search(name, match, arguments) || std::stoul(match[1]) != asked) continue;
    Marks& marks = members[std::stoul(match[2])];
    marks.bytes = std::stoul(match[4]);
    marks.names[std::stoul(match[3])].insert(match[5]);
  }
  return members;
}

// The outermost name that is known counts.
std::optional<TypeFacts> facts_in(const Marks& marks) {
  for (const auto& [depth, names] : marks.names) {
    for (const std::string& name : names) {
      if (name.ends_with('*')) return TypeFacts{marks.bytes, {Format::u64}};
      if (std::optional<TypeFacts> facts = manifest::facts_of_type(name)) return facts;
    }
    if (names.contains("AtomcheckNoWrapper")) break;
  }
  return std::nullopt;
}

TypeFacts read_type(std::string_view ptx, std::size_t asked) {
  std::map<unsigned, Marks> members = marks_in(ptx, asked);
  if (std::optional<TypeFacts> whole = facts_in(members[0])) return *whole;
  TypeFacts type{members[0].bytes};
  members.erase(0);
  for (const auto& [number, marks] : members) {
    const std::optional<TypeFacts> member = facts_in(marks);
    if (!member) return {type.bytes};
    type.members.push_back(member->members[0]);
  }
  // Bit-fields take less room than their types do.
  return struct_bytes(type.members) <= type.bytes ? type : TypeFacts{type.bytes};
}

}  // namespace

manifest::FoundTypes read_types(std::string_view ptx, std::size_t position) {
  return {read_type(ptx, cell_mark(position)), read_type(ptx, operand_mark(position))};
}

}  // namespace atomcheck::probe
