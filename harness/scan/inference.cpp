#include "scan/inference.h"

#include <fmt/format.h>

#include <algorithm>

#include "manifest/cell_types.h"
#include "model/names.h"

namespace atomcheck::scan {
namespace {

// One for each target and space that the claim covers.
using Evidence = std::vector<const Behaviour*>;

template <typename Test>
bool any(const Evidence& evidence, Test test) {
  return std::ranges::any_of(evidence, [&](const Behaviour* it) { return test(*it); });
}

// A space is left out if the code names the other one, or runs only there.
bool suits(const Behaviour& behaviour, const TargetBehaviour& target) {
  const auto is_better = [&](const Behaviour& other) {
    const bool names_it = behaviour.code.has_atomic && behaviour.code.names_other_space &&
                          !other.code.names_other_space;
    return names_it || (!behaviour.completes && other.completes && !other.code.names_other_space);
  };
  return std::ranges::none_of(target.spaces, is_better);
}

std::vector<Space> spaces_for(const std::vector<TargetBehaviour>& targets) {
  std::vector<Space> spaces = every<Space>();
  for (const TargetBehaviour& target : targets) {
    for (const Behaviour& behaviour : target.spaces) {
      if (!suits(behaviour, target) && spaces.size() > 1) std::erase(spaces, behaviour.space);
    }
  }
  return spaces;
}

std::set<Op> ops_seen(const Evidence& evidence, std::set<Op> Behaviour::* which) {
  std::set<Op> ops;
  for (const Behaviour* behaviour : evidence) {
    ops.insert((behaviour->*which).begin(), (behaviour->*which).end());
  }
  return ops;
}

// A product of complex numbers is an op of its own, and they have no other but their sum.
std::optional<Op> named_op(const Candidate& candidate) {
  const std::optional<Op> op = candidate.meaning.op;
  const std::optional<manifest::TypeFacts> type = manifest::facts_of_type(candidate.type);
  if (!op || !type || !type->is_complex) return op;
  if (!manifest::fits(*op, *type)) return std::nullopt;
  return op == Op::mul ? Op::complex_mul : op;
}

// Whether the name is enough to hold the call to its op, whatever it does.
bool name_decides(const Candidate& candidate, const Evidence& evidence) {
  if (candidate.meaning.promise != Promise::exact || candidate.guess == Guess::argument)
    return false;
  if (evidence.front()->code.collective != Collective::none) return false;
  // To step by an amount is to add it.
  const std::string_view op = name_of(*candidate.meaning.op);
  if ((op == "inc" || op == "dec") && !ops_seen(evidence, &Behaviour::general_ops).empty()) {
    return false;
  }
  // A template that is not meant for a type makes nonsense of it, and no other op.
  return candidate.guess == Guess::none || any(evidence, [](const Behaviour& it) {
           return !it.ordinary_ops.empty() || it.is_reversed;
         });
}

std::variant<Op, Obstacle> op_for(const Candidate& candidate, const Evidence& evidence) {
  const std::set<Op> ordinary = ops_seen(evidence, &Behaviour::ordinary_ops);
  const std::set<Op> general = ops_seen(evidence, &Behaviour::general_ops);
  const std::optional<Op> named = named_op(candidate);
  const bool has_op =
      named && has_meaning(candidate.format, *named) && (named == Op::cas) == candidate.compares;
  const bool is_too_narrow = candidate.guess != Guess::none && general.empty() &&
                             evidence.back()->code.widest_atomic < bytes_of(candidate.format);
  if (is_too_narrow) return Obstacle{"its atomic is narrower than the cell", "--type"};

  if (has_op && name_decides(candidate, evidence)) return *named;
  const bool is_modified = candidate.meaning.promise == Promise::modified;
  if (is_modified && named && !general.empty() &&
      any(evidence, [](const Behaviour& it) { return it.makes_exceptions; })) {
    return Obstacle{"it treats zeros or infinities apart, as its name suggests",
                    "--reference or --values finite"};
  }
  if (has_op && (is_modified ? general : ordinary).contains(*named)) return *named;
  if (!general.empty()) return *general.begin();
  if (!ordinary.empty()) {
    return Obstacle{fmt::format("it acts as {} on small positive values only, and its name does "
                                "not say that it is one",
                                name_of(*ordinary.begin())),
                    "--op or --reference"};
  }
  for (const Behaviour* behaviour : evidence) {
    if (!behaviour->doubt.empty()) return Obstacle{behaviour->doubt, "--op and --engine gpu"};
  }
  return Obstacle{"single calls to it match no op", "--op or --reference"};
}

Returns returns_for(const Candidate& candidate, const Evidence& evidence, Op op) {
  const auto gives = [&](Returns result) {
    return any(evidence, [&](const Behaviour& it) { return it.results.contains(result); });
  };
  // What a collective returns is each library's own affair.
  if (evidence.front()->code.collective != Collective::none) return Returns::none;
  if (candidate.result == ResultType::unrelated) return Returns::none;
  if (op == Op::cas && gives(Returns::success)) return Returns::success;
  if (candidate.result == ResultType::flag) return Returns::none;

  const bool is_a_value = candidate.result == ResultType::cells || gives(Returns::old_value) ||
                          gives(Returns::new_value);
  if (!is_a_value) return Returns::none;
  if (candidate.meaning.returns) return *candidate.meaning.returns;
  if (gives(Returns::old_value)) return Returns::old_value;
  if (gives(Returns::new_value)) return Returns::new_value;
  // An atomic's result of the cell's type is meant as one of the two; another function's may be
  // a count or a position.
  return candidate.meaning.promise == Promise::exact ? Returns::old_value : Returns::none;
}

}  // namespace

std::variant<Claim, Obstacle> infer(const Candidate& candidate,
                                    const std::vector<TargetBehaviour>& targets) {
  Claim claim{.semantics{.format = candidate.format},
              .spaces = spaces_for(targets),
              .block_size = candidate.block_size};
  Evidence evidence;
  for (const TargetBehaviour& target : targets) {
    if (std::ranges::all_of(target.spaces, &Behaviour::refuses)) continue;
    claim.archs.push_back(target.arch);
    for (const Behaviour& behaviour : target.spaces) {
      if (std::ranges::count(claim.spaces, behaviour.space) > 0) evidence.push_back(&behaviour);
    }
  }
  if (evidence.empty()) return Obstacle{std::string(refusal), "--arch"};
  if (any(evidence, [](const Behaviour& it) { return it.strays; })) {
    return Obstacle{"it uses memory that something else must set up first", "--setup"};
  }
  if (any(evidence, [](const Behaviour& it) { return it.needs_first_thread; })) {
    return Obstacle{"only some threads' calls take effect", "--call"};
  }
  // A collective on one target is called as one on all.
  std::ranges::stable_sort(evidence, std::greater(),
                           [](const Behaviour* it) { return it->code.collective; });
  const Behaviour& first = *evidence.front();

  const std::variant<Op, Obstacle> op = op_for(candidate, evidence);
  if (const auto* obstacle = std::get_if<Obstacle>(&op)) return *obstacle;
  claim.semantics.op = std::get<Op>(op);
  claim.semantics.returns = returns_for(candidate, evidence, claim.semantics.op);
  claim.semantics.collective = first.code.collective;
  if (claim.block_size == 0) claim.block_size = first.block_size;
  const bool has_block_scope = any(
      evidence, [](const Behaviour& it) { return it.code.has_atomic && it.code.has_block_scope; });
  if (has_block_scope && candidate.meaning.block_scope) claim.semantics.scope = Scope::block;
  return claim;
}

}  // namespace atomcheck::scan
