#include "generate/candidates.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "generate/compact.h"
#include "generate/operands.h"
#include "generate/simpler_values.h"

namespace atomcheck::generate {
namespace {

// Past these, trying every call or element in turn costs more than it gains.
constexpr std::size_t most_chunks = 32;
constexpr std::size_t most_values_tried = 24;

// One thread's call, or the calls that a collective makes together.
std::uint64_t unit_of(const Call& call, std::uint32_t group) {
  return std::uint64_t{call.thread / group} << 32 | call.round;
}

class Shrinker {
 public:
  Shrinker(const Case& input, const Domain& domain, const std::function<bool(Case)>& take)
      : input_(input),
        domain_(domain),
        take_(take),
        format_(domain.semantics.format),
        cell_(cell_fields(domain.semantics)),
        operand_(operand_fields(domain.semantics)),
        group_(group_size(input, domain.semantics.collective)),
        size_(size_of(input)) {}

  bool run() const {
    return offer_any(narrower_cases(input_)) || fewer_calls() || fewer_threads() || less_memory() ||
           untimed() || neutral_members() || use_special_values() || simpler_arguments() ||
           simpler_memory();
  }

 private:
  using Size = std::array<std::uint64_t, 9>;

  // Compared in order. A collective's neutral calls count as no work.
  Size size_of(const Case& input) const {
    std::uint64_t values = 0;
    std::uint64_t places = input.view_offset;
    for (const Call& call : input.calls) {
      if (group_ == 1 || call.operand != neutral().operand)
        values += 1 + complexity_of(operand_of(call), call.operand);
      values += complexity_of(cell_, call.expected);
      places += call.thread + call.round;
    }
    for (std::size_t offset = 0; offset < input.initial.size(); offset += bytes_of(format_)) {
      values += complexity_of(cell_, load(input.initial, offset, format_));
    }
    const std::uint64_t special = (input.block_axes != Axes() ? 1 : 0) +
                                  (input.grid_axes != Axes() ? 1 : 0) + (input.address ? 1 : 0);
    return {special,
            input.gap.bytes,
            input.calls.size(),
            std::uint64_t{input.blocks} * input.threads_per_block,
            input.blocks,
            input.initial.size(),
            places,
            input.timed,
            values};
  }

  const Fields& operand_of(const Call& call) const {
    return call.role == Role::subject ? operand_ : cell_;
  }

  Arguments neutral() const { return neutral_beside(domain_.semantics, {}); }

  bool offer(Case candidate) const {
    const bool calls_subject = std::ranges::count(candidate.calls, Role::subject, &Call::role) > 0;
    return calls_subject && size_of(candidate) < size_ &&
           is_admissible(domain_.semantics, candidate) && take_(std::move(candidate));
  }

  bool offer_only(const std::function<bool(std::size_t)>& keep) const {
    if (offer(with_only(input_, domain_, keep))) return true;
    // The fault may need the callers' very numbers.
    const bool may_move = domain_.reads_position && is_one_dimensional(input_);
    return may_move && offer(with_only_in_place(input_, domain_, keep));
  }

  bool offer_any(std::vector<Case> cases) const {
    return std::ranges::any_of(cases, [&](Case& candidate) { return offer(std::move(candidate)); });
  }

  // Keeps one chunk of the calls, or drops one, with ever smaller chunks.
  bool fewer_calls() const {
    std::map<std::uint64_t, std::size_t> position_of;
    for (const Call& call : input_.calls) position_of.emplace(unit_of(call, group_), 0);
    std::size_t units = 0;
    for (auto& [unit, position] : position_of) position = units++;

    for (std::size_t chunks = 2; chunks < 2 * units && chunks <= most_chunks; chunks *= 2) {
      const std::size_t parts = std::min(chunks, units);
      const auto chunk_of = [&](std::size_t call) {
        return position_of.at(unit_of(input_.calls[call], group_)) * parts / units;
      };
      for (std::size_t chunk = 0; chunk < parts; ++chunk) {
        if (offer_only([&](std::size_t call) { return chunk_of(call) == chunk; })) return true;
      }
      for (std::size_t chunk = 0; parts > 2 && chunk < parts; ++chunk) {
        if (offer_only([&](std::size_t call) { return chunk_of(call) != chunk; })) return true;
      }
    }
    return false;
  }

  bool fewer_threads() const {
    if (offer_any(other_placements(input_, domain_))) return true;
    Case first_rounds = input_;
    for (std::size_t call = 0; call < first_rounds.calls.size(); ++call) {
      const bool follows = call > 0 && input_.calls[call - 1].thread == input_.calls[call].thread;
      first_rounds.calls[call].round = follows ? first_rounds.calls[call - 1].round + 1 : 0;
    }
    return offer(without_idle_threads(input_, domain_)) || offer(std::move(first_rounds)) ||
           offer_any(smaller_launches(input_, domain_));
  }

  bool less_memory() const {
    const auto [begin, end] = called_bytes(input_, format_);
    const auto size = static_cast<std::uint32_t>(input_.initial.size());
    const std::uint32_t element = bytes_of(format_);
    for (const std::uint32_t kept_alignment : {element, 4U, 8U, 16U}) {
      if (kept_alignment < element) continue;
      const std::uint32_t from = begin / kept_alignment * kept_alignment;
      for (const std::uint32_t to : {end, std::min(end + element, size), size}) {
        if (offer(with_bytes(input_, format_, from, to))) return true;
      }
    }
    // The fault may need a large index.
    for (std::uint32_t cut = begin / 32 * 16; cut >= 16; cut = cut / 32 * 16) {
      if (offer(with_bytes(input_, format_, cut, end))) return true;
    }
    Case whole_view = input_;
    for (Call& call : whole_view.calls) call.index += input_.view_offset / element;
    whole_view.view_offset = 0;
    whole_view.count = size / element;
    return offer(with_bytes(input_, format_, 0, end)) || offer(std::move(whole_view));
  }

  bool untimed() const {
    Case candidate = input_;
    candidate.timed = false;
    return offer(std::move(candidate));
  }

  // A collective cannot lose a call, but a call can be made to do nothing.
  bool neutral_members() const {
    if (group_ == 1) return false;
    const std::size_t calls = input_.calls.size();
    for (std::size_t length = calls / 2; length > 0; length /= 2) {
      for (std::size_t first = 0; first < calls; first += length) {
        Case candidate = input_;
        for (std::size_t call = first; call < std::min(first + length, calls); ++call) {
          candidate.calls[call].operand = neutral().operand;
        }
        if (offer(std::move(candidate))) return true;
      }
    }
    return false;
  }

  // Values often have to change together, so try small numbers for the cell and the calls at once.
  bool use_special_values() const {
    if (format_ == Format::boolean || input_.calls.size() > 4) return false;
    for (const int initial : {0, 1, 2, 3, -1}) {
      for (const int operand : {1, 2, 0, -1}) {
        Case candidate = input_;
        for (Call& call : candidate.calls) {
          store(candidate.initial, offset_of(input_, format_, call.index), format_,
                number_in(cell_, initial));
          call.operand = number_in(operand_of(call), operand);
          if (domain_.semantics.op == Op::cas) call.expected = number_in(cell_, initial);
        }
        if (offer(std::move(candidate))) return true;
      }
    }
    return false;
  }

  template <typename Edit>
  bool any_simpler(const Fields& fields, CellBits value, Edit edit) const {
    return std::ranges::any_of(simpler_values(fields, value), [&](CellBits simpler) {
      Case candidate = input_;
      edit(candidate, simpler);
      return offer(std::move(candidate));
    });
  }

  bool simpler_arguments() const {
    std::size_t tried = 0;
    for (std::size_t call = 0; call < input_.calls.size() && tried < most_values_tried; ++call) {
      if (group_ > 1 && input_.calls[call].operand == neutral().operand) continue;
      ++tried;
      for (const auto field : {&Call::operand, &Call::expected}) {
        const auto edit = [&](Case& candidate, CellBits value) {
          candidate.calls[call].*field = value;
        };
        if (any_simpler(operand_of(input_.calls[call]), input_.calls[call].*field, edit))
          return true;
      }
    }
    return false;
  }

  bool simpler_memory() const {
    const std::size_t end = std::min(input_.initial.size(), most_values_tried * bytes_of(format_));
    for (std::size_t offset = 0; offset < end; offset += bytes_of(format_)) {
      const auto edit = [&](Case& candidate, CellBits value) {
        store(candidate.initial, offset, format_, value);
      };
      if (any_simpler(cell_, load(input_.initial, offset, format_), edit)) return true;
    }
    return false;
  }

  const Case& input_;
  const Domain& domain_;
  const std::function<bool(Case)>& take_;
  Format format_;
  Fields cell_;
  Fields operand_;
  std::uint32_t group_;
  Size size_;
};

}  // namespace

bool candidates(const Case& input, const Domain& domain, const std::function<bool(Case)>& take) {
  return Shrinker(input, domain, take).run();
}

Case with_only_in_place(const Case& input, const Domain& domain,
                        const std::function<bool(std::size_t)>& keep) {
  const std::uint32_t group = group_size(input, domain.semantics.collective);
  std::set<std::uint64_t> units;
  for (std::size_t call = 0; call < input.calls.size(); ++call) {
    if (keep(call)) units.insert(unit_of(input.calls[call], group));
  }
  Case kept = input;
  std::erase_if(kept.calls,
                [&](const Call& call) { return !units.contains(unit_of(call, group)); });
  return kept;
}

Case with_only(const Case& input, const Domain& domain,
               const std::function<bool(std::size_t)>& keep) {
  const Format format = domain.semantics.format;
  Case kept = with_only_in_place(input, domain, keep);
  if (kept.calls.empty()) return kept;

  // Leaves the alignment, and the nearest neighbours, as they were.
  const auto [begin, end] = called_bytes(kept, format);
  const auto size = static_cast<std::uint32_t>(kept.initial.size());
  kept = with_bytes(std::move(kept), format, begin < 32 ? 0 : begin / 16 * 16 - 16,
                    std::min(size, end + 16));
  return without_idle_threads(std::move(kept), domain);
}

}  // namespace atomcheck::generate
