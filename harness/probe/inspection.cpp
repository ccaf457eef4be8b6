#include "probe/inspection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/names.h"
#include "probe/probe_source.h"
#include "probe/reference.h"
#include "ptx/module.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace atomcheck::probe {
namespace {

// What can run between the brackets of a call; the probe's tickets are outside them.
std::vector<const ir::Instruction*> instructions_of_call(const ir::Program& program) {
  std::vector<std::size_t> pending;
  for (std::size_t at = 0; at < program.code.size(); ++at) {
    if (std::holds_alternative<ir::BeginCall>(program.code[at].action)) pending.push_back(at);
  }
  std::vector<const ir::Instruction*> instructions;
  std::vector<bool> seen(program.code.size());
  while (!pending.empty()) {
    const std::size_t at = pending.back();
    pending.pop_back();
    if (at >= seen.size() || seen[at]) continue;
    seen[at] = true;

    instructions.push_back(&program.code[at]);
    const ir::Action& action = program.code[at].action;
    const auto* branch = std::get_if<ir::Branch>(&action);
    if (branch != nullptr) pending.push_back(branch->target);
    const bool leaves = std::holds_alternative<ir::EndCall>(action) ||
                        std::holds_alternative<ir::Exit>(action) ||
                        std::holds_alternative<ir::Trap>(action) ||
                        (branch != nullptr && branch->predicate == ir::no_register);
    if (!leaves) pending.push_back(at + 1);
  }
  return instructions;
}

bool is_atomic(const ir::Origin& origin) {
  return origin.opcode.starts_with("atom.") || origin.opcode.starts_with("red.");
}

std::vector<const ir::Origin*> atomics_of_call(const ir::Program& program) {
  std::vector<const ir::Origin*> atomics;
  for (const ir::Instruction* instruction : instructions_of_call(program)) {
    const ir::Origin& origin = program.origins[instruction->origin];
    if (is_atomic(origin)) atomics.push_back(&origin);
  }
  return atomics;
}

// Each as its kind and the line that it is written on, so that unrolling makes no difference.
auto effects_of_call(const ir::Program& program) {
  std::set<std::tuple<std::size_t, std::string, std::uint32_t>> effects;
  for (const ir::Instruction* instruction : instructions_of_call(program)) {
    const ir::Origin& origin = program.origins[instruction->origin];
    const auto* store = std::get_if<ir::Store>(&instruction->action);
    const bool is_effect = std::holds_alternative<ir::Atomic>(instruction->action) ||
                           std::holds_alternative<ir::Fence>(instruction->action) ||
                           (store != nullptr && store->address.space != ir::Space::local);
    const ir::SourceLine line = origin.frames.empty() ? ir::SourceLine() : origin.frames.front();
    if (is_effect) effects.emplace(instruction->action.index(), line.file, line.line);
  }
  return effects;
}

void set_result(Probe& probe, const Subject& subject) {
  Semantics& semantics = probe.semantics;
  // A call that was void when its case was saved may have a result by now.
  if (semantics.returns == Returns::none) semantics.returns = Returns::old_value;
  if (probe.result_kind == ResultKind::nothing) semantics.returns = Returns::none;
  if (probe.result_kind == ResultKind::boolean && semantics.format != Format::boolean &&
      !subject.returns_stated) {
    semantics.returns = semantics.op == Op::cas ? Returns::success : Returns::none;
  }
}

// An atomic that nvcc merged from several lines seems to come from the probe around them.
bool has_lost_its_line(const ir::Origin& atomic) {
  return atomic.frames.empty() || atomic.frames.front().file.starts_with(probe_folder);
}

bool is_assertion(const ir::Instruction& instruction) {
  const auto* trap = std::get_if<ir::Trap>(&instruction.action);
  return trap != nullptr && trap->is_assertion;
}

bool says_nothing_of_code(std::string_view line) {
  const bool assertion_text = contains(line, "$str") || contains(line, "__unnamed");
  return line.starts_with(".loc\t") || line.starts_with(".loc ") || line.starts_with(".file") ||
         line.starts_with(".reg") || line.starts_with(".version") ||
         (line.starts_with(".global") && assertion_text);
}

bool is_generated_name(std::string_view word) {
  const std::size_t digits = word.find_first_not_of("%rdsfp");
  const bool is_register = word.starts_with('%') && digits != std::string_view::npos &&
                           word.find_first_not_of("0123456789", digits) == std::string_view::npos;
  return is_register || word.starts_with('$') || word.starts_with('_') ||
         word.starts_with("atomcheck_") || word.starts_with("prototype_");
}

std::string hash_of(const Probe& probe) {
  std::map<Space, std::string> by_space;
  for (const Kernel& kernel : probe.kernels) by_space[kernel.space] += canonical_code(kernel.ptx);
  return hash_text(by_space[Space::global] + '\n' + by_space[Space::shared] +
                   canonical_code(probe.reference.ptx));
}

}  // namespace

// Labels, registers and symbols are numbered by their neighbours, so each is named anew by its
// first appearance.
std::string canonical_code(std::string_view ptx) {
  const auto in_name = [](char letter) {
    return is_identifier_letter(letter) || letter == '$' || letter == '%';
  };
  std::map<std::string_view, std::size_t> symbols;
  std::string code;
  for (const std::string_view whole : lines_of(ptx)) {
    std::string_view line = trim(whole.substr(0, whole.find("//")));
    if (says_nothing_of_code(line)) continue;
    while (!line.empty()) {
      const auto end = std::max(std::ranges::find_if_not(line, in_name), line.begin() + 1);
      const std::string_view word(line.begin(), end);
      line.remove_prefix(word.size());
      if (is_generated_name(word)) {
        code += fmt::format("${} ", symbols.emplace(word, symbols.size()).first->second);
      } else if (!trim(word).empty()) {
        code.append(word).append(" ");
      }
    }
  }
  return code;
}

std::string source_of(const Probe& probe, const ir::Origin& origin) {
  const auto rank = [&](const ir::SourceLine& frame) {
    return std::tuple(frame.file.starts_with(probe_folder),
                      is_under_any(frame.file, probe.toolchain_directories), frame.line == 0);
  };
  const auto frame = std::ranges::min_element(origin.frames, {}, rank);
  if (frame == origin.frames.end()) return "";
  if (frame->file.starts_with(probe_folder)) return "probe";
  return fmt::format("{}:{}", std::filesystem::path(frame->file).filename().string(), frame->line);
}

bool passes_wide_index(const Kernel& kernel) {
  return contains(kernel.ptx, wide_index_comment);
}

bool loses_effects(const ir::Program& used, const ir::Program& unused) {
  return !std::ranges::includes(effects_of_call(unused), effects_of_call(used));
}

std::vector<ir::Program> programs_of(const Probe& probe) {
  std::vector<ir::Program> programs;
  programs.reserve(probe.kernels.size());
  for (const Kernel& kernel : probe.kernels) {
    programs.push_back(ptx::Module(kernel.ptx).lower(kernel.entry));
  }
  return programs;
}

void describe_probe(Probe& probe, std::span<const ir::Program> programs, const Subject& subject) {
  const Returns claimed = subject.semantics.returns;
  if (probe.result_kind == ResultKind::nothing && subject.returns_stated &&
      claimed != Returns::none) {
    probe = {.error = fmt::format("{} is void, so it cannot return the {} value; drop --returns",
                                  subject.call, name_of(claimed))};
    return;
  }
  probe.semantics = subject.semantics;
  set_result(probe, subject);
  try {
    if (!subject.reference.empty()) probe.semantics.reference = load_reference(probe, subject);
  } catch (const UserError& error) {
    probe = {.error = error.what()};
    return;
  }

  std::set<TestedInstruction> tested;
  for (const ir::Program& program : programs) {
    for (const ir::Origin* origin : atomics_of_call(program)) {
      tested.insert({origin->opcode, has_lost_its_line(*origin) ? "?" : source_of(probe, *origin)});
    }
  }
  probe.tested.assign(tested.begin(), tested.end());
  probe.ptx_hash = hash_of(probe);
}

Probe adapted_to(const Subject& subject, Probe probe) {
  const std::vector<Kernel> all = std::exchange(probe.kernels, {});
  for (const Space space : subject.spaces)
    probe.kernels.push_back(*std::ranges::find(all, space, &Kernel::space));
  if (all.back().discards_result && std::ranges::count(subject.spaces, all.back().space) > 0)
    probe.kernels.push_back(all.back());
  describe_probe(probe, programs_of(probe), subject);
  return probe;
}

std::string doubt_about_code(const Probe& probe, std::span<const ir::Program> programs,
                             const Subject& subject, const IncludedFiles& files) {
  if (subject.scenario) {
    if (std::ranges::any_of(programs.front().code, is_assertion)) return "";
    return "the scenario compiles to no assert, so only hangs, traps and bounds are checked";
  }
  if (probe.result_kind == ResultKind::boolean && probe.semantics.returns == Returns::none) {
    return "the call returns a bool, which is judged only for a cas";
  }
  if (probe.tested.empty()) return std::string(no_atomic_warning);
  const auto is_headers = [&](const ir::SourceLine& frame) {
    const std::string file = std::filesystem::absolute(frame.file).lexically_normal();
    return std::ranges::binary_search(files.headers_own, file);
  };
  for (const ir::Program& program : programs) {
    for (const ir::Origin* origin : atomics_of_call(program)) {
      if (has_lost_its_line(*origin) || std::ranges::any_of(origin->frames, is_headers)) return "";
    }
  }
  return fmt::format(
      "no atomic instruction comes from {}: the call resolves to someone else's overload, at {}",
      subject.header.filename().string(), probe.tested.front().source);
}

}  // namespace atomcheck::probe
