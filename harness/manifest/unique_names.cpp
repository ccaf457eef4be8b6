#include "manifest/unique_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "codec/call_text.h"
#include "model/names.h"
#include "support/error.h"

namespace atomcheck::manifest {
namespace {

using Qualifiers = std::array<std::string, 5>;

// What may tell a subject from its namesakes, best first. The last always does.
Qualifiers qualifiers_of(const Subject& subject, std::size_t position) {
  return {subject.header.stem(), codec::callee_of(subject.call),
          std::string(name_of(subject.semantics.op)), subject.type, std::to_string(position + 1)};
}

void qualify(const std::vector<Subject*>& namesakes) {
  for (std::size_t choice = 0; choice < Qualifiers().size(); ++choice) {
    std::vector<std::string> words;
    words.reserve(namesakes.size());
    for (const Subject* subject : namesakes) {
      words.push_back(qualifiers_of(*subject, words.size())[choice]);
    }
    if (std::set(words.begin(), words.end()).size() < words.size()) continue;
    for (std::size_t index = 0; index < words.size(); ++index) {
      namesakes[index]->name += ":" + words[index];
    }
    return;
  }
}

}  // namespace

std::vector<Subject> with_unique_names(std::vector<ListedSubject> listed) {
  std::map<std::string, std::vector<Subject*>> by_default_name;
  for (ListedSubject& entry : listed) {
    if (entry.named) continue;
    std::vector<Subject*>& namesakes = by_default_name[entry.subject.name];
    if (std::ranges::any_of(namesakes, [&](Subject* other) { return *other == entry.subject; })) {
      throw UserError(fmt::format("{}: duplicate subject {}; remove one of the two", entry.place,
                                  entry.subject.name));
    }
    namesakes.push_back(&entry.subject);
  }
  for (const auto& [name, namesakes] : by_default_name) {
    if (namesakes.size() > 1) qualify(namesakes);
  }

  std::map<std::string, std::string> place_of;
  std::vector<Subject> subjects;
  for (ListedSubject& entry : listed) {
    const auto [first, fresh] = place_of.emplace(entry.subject.name, entry.place);
    if (!fresh) {
      throw UserError(fmt::format("{}: duplicate name '{}', first used at {}; rename one of them",
                                  entry.place, entry.subject.name, first->second));
    }
    subjects.push_back(std::move(entry.subject));
  }
  return subjects;
}

}  // namespace atomcheck::manifest
