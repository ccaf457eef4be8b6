#include "scan/behaviour.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "engine/simulation.h"
#include "generate/operands.h"
#include "model/names.h"
#include "oracle/cell.h"
#include "oracle/oracle.h"
#include "probe/probe_source.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

constexpr std::uint32_t cell_count = 8;
constexpr std::uint32_t later_thread = 37;
constexpr auto block_sizes = std::to_array<std::uint32_t>({256, 32, 64, 128, 512, 1024});

struct Sample {
  CellBits old = 0;
  CellBits operand = 0;
  CellBits expected = 0;
};

struct Outcome {
  Sample sample;
  History history;
  CellBits stored = 0;
  CellBits returned = 0;
  bool kept_neighbours = false;
};

unsigned atomic_bytes(const ir::Atomic& atomic) {
  return std::max<unsigned>(atomic.alignment, 1);
}

CodeFacts facts_of(const ir::Program& program, Space space) {
  CodeFacts code{.names_other_space = true, .has_block_scope = true};
  const ir::Space other = space == Space::global ? ir::Space::shared : ir::Space::global;
  bool asks_who_is_active = false;
  bool names_whole_warp = false;
  for (const auto& [action, origin] : program.code) {
    const std::vector<ir::SourceLine>& frames = program.origins[origin].frames;
    const auto is_probes = [](const ir::SourceLine& frame) {
      return frame.file.starts_with(probe::probe_folder);
    };
    for (const ir::SourceLine& frame : frames) {
      code.lines.emplace(std::filesystem::path(frame.file).lexically_normal(), frame.line);
    }
    const auto* atomic = std::get_if<ir::Atomic>(&action);
    // The probe's own barriers and tickets have no frame elsewhere. An atomic that nvcc merged
    // from several lines has none either, but a ticket is always a 32-bit add.
    const bool is_ticket = atomic != nullptr && program.origins[origin].opcode == "atom.add.u32";
    if (std::ranges::all_of(frames, is_probes) && (atomic == nullptr || is_ticket)) continue;
    if (atomic != nullptr) {
      const bool is_elsewhere =
          atomic->address.space == other || (atomic->address.global_only && space == Space::shared);
      code.names_other_space = code.names_other_space && is_elsewhere;
      code.has_block_scope = code.has_block_scope && atomic->scope == ir::Scope::block;
      code.widest_atomic = std::max(code.widest_atomic, atomic_bytes(*atomic));
    }
    if (std::holds_alternative<ir::Barrier>(action)) code.collective = Collective::block;
    if (const auto* warp = std::get_if<ir::WarpCollective>(&action)) {
      asks_who_is_active = asks_who_is_active || warp->op == ir::WarpOp::active_mask;
      names_whole_warp = names_whole_warp || warp->op != ir::WarpOp::active_mask;
    }
  }
  if (code.collective == Collective::none && names_whole_warp && !asks_who_is_active) {
    code.collective = Collective::warp;
  }
  return code;
}

CellBits number(Format format, std::int64_t significand, int exponent = 0) {
  if (is_wide_integer(format)) return static_cast<CellBits>(significand) << exponent;
  return Fields(format).filled(
      [&](const Field& lane) { return oracle::from_scaled(lane.format, significand, exponent); });
}

// No two ops agree on all of these.
std::vector<Sample> ordinary_samples(Format format) {
  if (format == Format::boolean) return {{0, 0, 0}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}, {0, 1, 0}};
  const auto sample = [&](int old, int operand, int expected) {
    return Sample{number(format, old), number(format, operand), number(format, expected)};
  };
  return {sample(12, 6, 12), sample(3, 12, 5), sample(14, 7, 14), sample(5, 5, 9), sample(2, 8, 2)};
}

std::vector<Sample> general_samples(Format format) {
  if (format == Format::boolean) return {};
  const auto sample = [](CellBits old, CellBits operand) { return Sample{old, operand, old}; };
  std::vector<Sample> samples{
      sample(number(format, -6), number(format, 3)), sample(number(format, 2), number(format, -8)),
      sample(number(format, -4), number(format, -2)),
      sample(number(format, -2), number(format, -4)), sample(number(format, 0), number(format, 4))};
  const Format lane = lane_format(format);
  if (is_float(lane)) {
    samples.push_back(sample(number(format, 3, -2), number(format, 1, -3)));
    samples.push_back(
        sample(number(format, 1, exponent_bias(lane)), number(format, 3, exponent_bias(lane) - 1)));
    return samples;
  }
  const int top = static_cast<int>(width_of(lane)) - 2;
  samples.push_back(sample(number(format, 3, top - 1), number(format, 1, top)));
  samples.push_back(sample(number(format, 1, top - 1), number(format, 3, top)));
  return samples;
}

// Those for which a function with a condition in its name may well do something else.
std::vector<Sample> special_samples(Format format) {
  const auto sample = [](CellBits old, CellBits operand) { return Sample{old, operand, old}; };
  const CellBits three = number(format, 3);
  std::vector<Sample> samples{sample(0, three), sample(three, 0)};
  const Format lane = lane_format(format);
  if (!is_float(lane) || !facts(lane).has_infinity) return samples;
  const CellBits infinite = Fields(format).filled([&](const Field&) { return infinity(lane); });
  samples.insert(samples.end(), {sample(three, infinite), sample(infinite, three)});
  return samples;
}

class Sampler {
 public:
  Sampler(const engine::Target& target, const probe::Kernel& kernel, bool compares)
      : simulation_(target, kernel),
        format_(target.probe.semantics.format),
        compares_(compares),
        found_{.space = kernel.space, .code = facts_of(simulation_.program(), kernel.space)} {
    found_.code.has_atomic = !target.probe.tested.empty();
  }

  Behaviour examine(unsigned block_size) && {
    if (found_.code.collective != Collective::none) {
      examine_collective(block_size);
      return std::move(found_);
    }
    const std::vector<Outcome> outcomes = run_all(ordinary_samples(format_), std::nullopt);
    note_endings(outcomes);
    if (!found_.completes) return std::move(found_);
    found_.ordinary_ops = ops_explaining(outcomes, false);
    found_.is_reversed = !ops_explaining(outcomes, true).empty();
    note_results(outcomes);
    const std::vector<Outcome> harder = run_all(general_samples(format_), std::nullopt);
    std::ranges::set_intersection(found_.ordinary_ops, ops_explaining(harder, false),
                                  std::inserter(found_.general_ops, found_.general_ops.end()));
    if (format_ != Format::boolean) {
      const std::vector<Outcome> special = run_all(special_samples(format_), std::nullopt);
      found_.makes_exceptions = std::ranges::none_of(
          found_.general_ops, [&](Op op) { return explains(op, special, false); });
    }
    caller_ = later_thread;
    threads_ = 2 * warp_size;
    found_.needs_first_thread =
        !found_.ordinary_ops.empty() &&
        std::ranges::all_of(run_all(ordinary_samples(format_), std::nullopt), [](const auto& it) {
          return it.history.ending == Ending::completed && it.stored == it.sample.old;
        });
    return std::move(found_);
  }

 private:
  // One thread brings the operand, and the others one that changes nothing under the op tried.
  void examine_collective(unsigned stated_size) {
    caller_ = later_thread % warp_size;
    std::vector<std::uint32_t> sizes(block_sizes.begin(), block_sizes.end());
    if (found_.code.collective == Collective::warp) sizes = {warp_size};
    if (stated_size != 0) sizes = {stated_size};
    std::vector<std::uint32_t> working;
    for (const std::uint32_t size : sizes) {
      threads_ = size;
      if (examine_group()) working.push_back(size);
      if (working.size() > 1) return;
    }
    if (sizes.size() > 1 && working.size() == 1) found_.block_size = working.front();
  }

  bool examine_group() {
    bool works = false;
    for (const Op op : every<Op>()) {
      if (!fits(op) || (!found_.ordinary_ops.empty() && !found_.ordinary_ops.contains(op)))
        continue;
      const std::vector<Outcome> outcomes = run_all(ordinary_samples(format_), op);
      if (!found_.completes) note_endings(outcomes);
      if (!explains(op, outcomes, false)) continue;
      works = true;
      found_.ordinary_ops.insert(op);
      if (explains(op, run_all(general_samples(format_), op), false)) found_.general_ops.insert(op);
      break;
    }
    return works;
  }

  Outcome run(const Sample& sample, std::uint32_t index, std::optional<Op> group_op) {
    Case input{.space = found_.space,
               .initial = std::vector<std::uint8_t>(std::size_t{cell_count} * bytes_of(format_)),
               .count = cell_count,
               .threads_per_block = threads_};
    const CellBits neighbour = format_ == Format::boolean ? 1 : number(format_, 9);
    for (std::uint32_t at = 0; at < cell_count; ++at) {
      store(input.initial, offset_of(input, format_, at), format_,
            at == index ? sample.old : neighbour);
    }
    for (std::uint32_t thread = 0; thread < threads_; ++thread) {
      generate::Arguments arguments{sample.operand, sample.expected};
      if (thread != caller_ && !group_op) continue;
      if (thread != caller_) {
        arguments = generate::neutral_beside({.format = format_, .op = *group_op}, arguments);
      }
      input.calls.push_back({.thread = thread,
                             .index = index,
                             .operand = arguments.operand,
                             .expected = arguments.expected});
    }

    Outcome outcome{sample, simulation_.replay(input, {}, false).history};
    if (outcome.history.ending != Ending::completed) return outcome;
    std::vector<std::uint8_t> final = outcome.history.final;
    outcome.stored = load(final, offset_of(input, format_, index), format_);
    outcome.returned = outcome.history.records[group_op ? caller_ : 0].returned;
    store(final, offset_of(input, format_, index), format_, sample.old);
    outcome.kept_neighbours = final == input.initial;
    return outcome;
  }

  // On each position in a word, and never on the last element.
  std::vector<Outcome> run_all(const std::vector<Sample>& samples, std::optional<Op> group_op) {
    std::vector<Outcome> outcomes;
    outcomes.reserve(samples.size());
    for (const Sample& sample : samples) {
      outcomes.push_back(run(sample, static_cast<std::uint32_t>(outcomes.size() % 4), group_op));
    }
    return outcomes;
  }

  bool fits(Op op) const {
    return op != Op::reference && has_meaning(format_, op) && (op == Op::cas) == compares_;
  }

  bool explains(Op op, const std::vector<Outcome>& outcomes, bool reversed) const {
    return std::ranges::all_of(outcomes, [&](const Outcome& outcome) {
      auto [old, operand, expected] = outcome.sample;
      if (reversed) std::swap(old, operand);
      if (!oracle::is_defined({format_, op}, old, operand)) return true;
      return outcome.kept_neighbours &&
             outcome.stored == oracle::apply({format_, op}, old, operand, expected);
    });
  }

  std::set<Op> ops_explaining(const std::vector<Outcome>& outcomes, bool reversed) const {
    std::set<Op> ops;
    for (const Op op : every<Op>()) {
      // An exchange the other way round would explain a call that stores nothing.
      if (reversed && moves_bits(op)) continue;
      if (fits(op) && explains(op, outcomes, reversed)) ops.insert(op);
    }
    return ops;
  }

  void note_endings(const std::vector<Outcome>& outcomes) {
    found_.completes = found_.refuses = found_.strays = true;
    for (const Outcome& outcome : outcomes) {
      const Ending ending = outcome.history.ending;
      found_.completes = found_.completes && ending == Ending::completed;
      const bool only_prints = ending == Ending::completed && !found_.code.has_atomic &&
                               outcome.stored == outcome.sample.old &&
                               contains(simulation_.kernel().ptx, "vprintf");
      found_.refuses =
          found_.refuses && (ending == Ending::trap || ending == Ending::assertion || only_prints);
      found_.strays = found_.strays && ending == Ending::out_of_bounds;
      if (ending == Ending::inconclusive) found_.doubt = outcome.history.detail;
    }
  }

  void note_results(const std::vector<Outcome>& outcomes) {
    found_.results = {Returns::old_value, Returns::new_value};
    if (compares_) found_.results.insert(Returns::success);
    for (const Outcome& outcome : outcomes) {
      const bool swapped = outcome.sample.old == outcome.sample.expected;
      if (outcome.returned != outcome.sample.old) found_.results.erase(Returns::old_value);
      if (outcome.returned != outcome.stored) found_.results.erase(Returns::new_value);
      if ((outcome.returned != 0) != swapped) found_.results.erase(Returns::success);
    }
  }

  engine::Simulation simulation_;
  Format format_;
  bool compares_;
  std::uint32_t caller_ = 0;
  std::uint32_t threads_ = 1;
  Behaviour found_;
};

}  // namespace

Behaviour behaviour_of(const engine::Target& target, const probe::Kernel& kernel, bool compares,
                       unsigned block_size) {
  return Sampler(target, kernel, compares).examine(block_size);
}

}  // namespace atomcheck::scan
