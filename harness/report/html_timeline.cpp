#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/example_text.h"
#include "report/html_figures.h"
#include "report/markup.h"
#include "report/text.h"

namespace atomcheck::report {
namespace {

constexpr std::size_t most_bars = 64;

struct Bar {
  std::size_t call = 0;
  bool offends = false;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

// Where the judge names no call, all on the cell are in it together.
std::set<std::size_t> offenders_of(const Counterexample& example) {
  std::set<std::size_t> offenders(example.violation.calls.begin(), example.violation.calls.end());
  if (!offenders.empty()) return offenders;
  const Format format = example.subject.semantics.format;
  const bool names_a_cell = example.observed.ending == Ending::completed;
  for (std::size_t index = 0; index < example.input.calls.size(); ++index) {
    const Call& call = example.input.calls[index];
    const std::int64_t cell = offset_of(example.input, format, call.index);
    const std::int64_t offset = example.violation.offset;
    const bool is_on_it = offset >= cell && offset < cell + bytes_of(format);
    if (call.role == Role::subject && (is_on_it || !names_a_cell)) offenders.insert(index);
  }
  return offenders;
}

// The offenders, and then the others for as long as there is room.
std::vector<Bar> bars_of(const Counterexample& example) {
  const std::set<std::size_t> offenders = offenders_of(example);
  const bool timed = std::ranges::any_of(example.observed.records, &CallRecord::end);
  std::vector<Bar> bars;
  for (const bool offends : {true, false}) {
    for (std::size_t call = 0; call < example.input.calls.size() && bars.size() < most_bars;
         ++call) {
      if (offenders.contains(call) != offends) continue;
      const std::uint32_t round = example.input.calls[call].round;
      const CallRecord record =
          timed ? example.observed.records[call] : CallRecord{0, round, round};
      bars.push_back({call, offends, record.start, std::max(record.start, record.end)});
    }
  }
  std::ranges::sort(bars, {}, [](const Bar& bar) { return std::pair(bar.start, bar.call); });
  return bars;
}

std::string timeline_caption(const Counterexample& example, std::size_t bars) {
  std::string caption = "Time runs to the right; the offending calls are red.";
  if (example.observed.ending != Ending::completed) {
    caption = "The run did not end, so each bar only shows its call's round.";
  } else if (std::ranges::none_of(example.observed.records, &CallRecord::end)) {
    caption = "No times were recorded, so each bar shows its call's round; the offending are red.";
  }
  const std::size_t left_out = example.input.calls.size() - bars;
  return left_out == 0 ? caption
                       : fmt::format("{} Not shown: {}.", caption, counted(left_out, "call"));
}

}  // namespace

std::string timeline_figure(const Counterexample& example) {
  const std::vector<Bar> bars = bars_of(example);
  // Only the order of the times matters, so they are spaced evenly.
  std::set<std::uint64_t> times;
  for (const Bar& bar : bars) times.insert({bar.start, bar.end});
  const double step = 100.0 / static_cast<double>(times.size());
  const auto position = [&](std::uint64_t time) {
    return step * static_cast<double>(std::distance(times.begin(), times.find(time)));
  };

  std::string html = R"(<div class="timeline">)";
  for (const Bar& bar : bars) {
    html += fmt::format(
        R"(<span>{}</span><div><div class="bar{}" style="left:{:.1f}%;width:{:.1f}%"></div></div>)",
        escaped(call_line(example, bar.call)), bar.offends ? " offends" : "", position(bar.start),
        position(bar.end) - position(bar.start) + 0.9 * step);
  }
  return html +
         fmt::format(R"(</div><p class="quiet">{}</p>)", timeline_caption(example, bars.size()));
}

}  // namespace atomcheck::report
