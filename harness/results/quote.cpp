#include "results/quote.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::results {
namespace {

constexpr std::uint32_t context_lines = 3;
constexpr std::size_t most_quoted_lines = 80;
constexpr std::size_t longest_quoted_line = 200;
constexpr std::uintmax_t largest_quoted_file = 16 << 20;

using LinesByFile = std::map<std::string, std::set<std::uint32_t>>;

void add_place(LinesByFile& places, std::string_view source) {
  const std::size_t colon = source.rfind(':');
  if (colon == std::string_view::npos) return;
  std::uint32_t line = 0;
  std::from_chars(source.data() + colon + 1, source.data() + source.size(), line);
  if (line != 0) places[std::string(source.substr(0, colon))].insert(line);
}

// Prebuilt probes name their files as they lay where they were compiled, so the header goes first.
std::string source_text(const std::filesystem::path& file, const std::filesystem::path& header) {
  const bool is_header = header.is_absolute() && file.filename() == header.filename();
  try {
    return read_file(is_header ? header : file, largest_quoted_file);
  } catch (const UserError&) {
    return "";
  }
}

void quote_for(Finding& finding, const Result& result) {
  LinesByFile places;
  for (const TraceLine& step : finding.example->trace) add_place(places, step.source);
  if (places.empty()) add_place(places, source_of_ending(finding.example->observed));
  if (places.empty()) {
    for (const TestedInstruction& tested : result.tested) add_place(places, tested.source);
  }
  for (const auto& [file, wanted] : places) {
    const std::string text = source_text(file, finding.example->subject.header);
    std::uint32_t number = 0;
    for (const std::string_view line : lines_of(without_bom(text))) {
      ++number;
      const auto near = wanted.lower_bound(number - std::min(number, context_lines));
      const bool is_near = near != wanted.end() && *near <= number + context_lines;
      if (!is_near || finding.source.size() == most_quoted_lines) continue;
      finding.source.push_back({file, number, std::string(line.substr(0, longest_quoted_line)),
                                wanted.contains(number)});
    }
  }
}

}  // namespace

void quote_sources(Report& report) {
  for (Result& result : report.results) {
    for (Finding& finding : result.findings) {
      if (finding.fails() && finding.example) quote_for(finding, result);
    }
  }
}

}  // namespace atomcheck::results
