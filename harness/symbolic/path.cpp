#include "symbolic/path.h"

#include <algorithm>
#include <iterator>

namespace atomcheck::symbolic {
namespace {

bool states(const Path& path, Term fact) {
  return fact->is(1) || std::find(path.facts.begin(), path.facts.end(), fact) != path.facts.end();
}

void absorb(Path& path, const Path& other) {
  Terms& terms = *path.facts.front()->terms;
  const auto [mine, theirs] =
      std::mismatch(path.facts.begin(), path.facts.end(), other.facts.begin(), other.facts.end());
  const Term is_mine = all_of(terms, {mine, path.facts.end()});
  const Term is_theirs = all_of(terms, {theirs, other.facts.end()});
  path.facts.erase(mine, path.facts.end());
  assume(path, is_mine | is_theirs);

  for (std::size_t index = 0; index < path.registers.size(); ++index) {
    path.registers[index] = select(is_mine, path.registers[index], other.registers[index]);
  }
  path.local.merge(is_mine, other.local);
  std::erase_if(path.pinned, [&](const auto& pin) {
    const auto found = other.pinned.find(pin.first);
    return found == other.pinned.end() || found->second != pin.second;
  });
  path.steps = std::max(path.steps, other.steps);
}

}  // namespace

void append(Paths& paths, Paths more) {
  std::move(more.begin(), more.end(), std::back_inserter(paths));
}

Term condition_of(const Path& path) {
  return all_of(*path.facts.front()->terms, path.facts);
}

void assume(Path& path, Term fact) {
  if (!states(path, fact)) path.facts.push_back(fact);
}

std::optional<Path> assuming(const Path& path, Term fact) {
  if (states(path, !fact)) return std::nullopt;
  Path narrowed = path;
  assume(narrowed, fact);
  return narrowed;
}

Path stuck(Path path, std::string reason) {
  path.stage = Stage::stuck;
  path.reason = std::move(reason);
  return path;
}

Term has_changed_memory(const Path& path) {
  Term changed = path.facts.front()->terms->constant(0);
  for (const Access& access : path.accesses) {
    changed = changed | !equal(access.before, access.after);
  }
  return changed;
}

Paths merged(Paths paths, ir::Label label) {
  const auto waits = [&](const Path& path) {
    return path.stage == Stage::running && path.next == label;
  };
  Paths fewer;
  for (Path& path : paths) {
    const auto twin = std::find_if(fewer.begin(), fewer.end(), [&](const Path& other) {
      return waits(path) && waits(other) && other.accesses == path.accesses &&
             other.result == path.result;
    });
    if (twin == fewer.end()) {
      fewer.push_back(std::move(path));
    } else {
      absorb(*twin, path);
    }
  }
  return fewer;
}

}  // namespace atomcheck::symbolic
