#include "report/sarif.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

#include "model/names.h"
#include "probe/include_graph.h"
#include "probe/included_files.h"
#include "report/summary.h"
#include "support/text.h"

namespace atomcheck::report {
namespace {

using SarifObject = nlohmann::ordered_json;

std::string uri_escaped(std::string_view path) {
  std::string uri;
  for (const char letter : path) {
    const bool is_plain =
        (letter > 0 && is_identifier_letter(letter)) || contains("/.-~", {&letter, 1});
    uri += is_plain ? std::string(1, letter)
                    : fmt::format("%{:02X}", static_cast<std::uint8_t>(letter));
  }
  return uri;
}

// SARIF reads square brackets as a link, and braces as a placeholder only where there are
// arguments.
SarifObject sarif_message(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (contains("[]\\", {&letter, 1})) escaped += '\\';
    escaped += letter;
  }
  return {{"text", escaped}};
}

// The likeliest "file:line" first: where a run stopped, then the atomics, then any other step.
std::vector<std::string> sources_of(const Finding& finding, const Result& result) {
  std::vector<std::string> sources;
  const Counterexample& example = finding.example.value();
  const std::string& detail = example.observed.detail;
  if (const std::size_t at = detail.rfind("(at "); at != std::string::npos) {
    sources.push_back(detail.substr(at + 4));
  }
  for (const TraceLine& step : example.trace) {
    if (std::ranges::count(result.tested, step.source, &TestedInstruction::source) > 0) {
      sources.push_back(step.source);
    }
  }
  for (const TestedInstruction& tested : result.tested) sources.push_back(tested.source);
  for (const TraceLine& step : example.trace) sources.push_back(step.source);
  sources.push_back(example.subject.header.filename().string() + ":1");
  return sources;
}

class SarifWriter {
 public:
  SarifWriter(const Report& report, const Style& style) : report_(report), style_(style) {}

  SarifObject write() && {
    for (const std::string& error : report_.errors) notify("error", error);
    for (const std::string& gap : gaps_of(report_)) notify("warning", gap);
    for (const std::string& note : report_.notes) notify("note", note);
    for (const Result& result : report_.results) add(result);

    SarifObject results = SarifObject::array();
    for (Alert& alert : alerts_) {
      alert.object["message"] = sarif_message(
          fmt::format("{}\n\nFound for {}.", alert.text, fmt::join(alert.places, ", ")));
      results.push_back(std::move(alert.object));
    }
    const Verdict verdict = verdict_of(report_);
    const SarifObject invocation{
        {"executionSuccessful", verdict == Verdict::pass || verdict == Verdict::fail},
        {"toolExecutionNotifications", notifications_}};
    SarifObject run{{"tool", {{"driver", {{"name", "atomcheck"}, {"rules", rules()}}}}},
                    {"invocations", SarifObject::array({invocation})},
                    {"results", results}};
    if (report_.directory.is_absolute()) {
      run["originalUriBaseIds"]["SRCROOT"]["uri"] =
          "file://" + uri_escaped((report_.directory / "").native());
    }
    return {{"$schema",
             "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
             "sarif-schema-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", SarifObject::array({run})}};
  }

 private:
  struct Alert {
    SarifObject object;
    std::string text;
    std::vector<std::string> places;
  };

  static SarifObject rules() {
    SarifObject rules = SarifObject::array();
    for (const Kind kind : every<Kind>()) {
      const std::string title = fmt::format("The {} {} in a CUDA atomic",
                                            is_caveat(kind) ? "caveat" : "fault", name_of(kind));
      rules.push_back({{"id", name_of(kind)},
                       {"shortDescription", {{"text", title}}},
                       {"defaultConfiguration", {{"level", is_caveat(kind) ? "note" : "error"}}}});
    }
    return rules;
  }

  void notify(std::string_view level, std::string_view text) {
    notifications_.push_back({{"level", level}, {"message", sarif_message(text)}});
  }

  void add(const Result& result) {
    if (result.verdict != Verdict::pass && !result.reason.empty()) {
      notify(result.verdict == Verdict::inconclusive ? "warning" : "error",
             fmt::format("{}, {}: {}", result.subject, place_of(result), result.reason));
    }
    for (const Finding& finding : result.findings) {
      const auto [entry, is_new] = alert_of_.try_emplace(
          std::tuple(result.subject, finding.kind, finding.fails()), alerts_.size());
      if (is_new) alerts_.push_back(alert_for(finding, result));
      alerts_[entry->second].places.push_back(place_of(result));
    }
  }

  Alert alert_for(const Finding& finding, const Result& result) {
    Alert alert{{{"ruleId", name_of(finding.kind)},
                 {"ruleIndex", static_cast<unsigned>(finding.kind)},
                 {"level", finding.fails() ? "error" : "note"}},
                fmt::format("{}: {}.", result.subject, finding.message)};
    if (!finding.likely_cause.empty()) alert.text += "\n\nLikely cause: " + finding.likely_cause;
    if (!finding.case_file.empty())
      alert.text += "\n\nTo replay it: " + replay_command_for(finding, style_);

    SarifObject location{{"logicalLocations", SarifObject::array({{{"name", result.subject}}})}};
    if (SarifObject place = physical_location(finding, result); !place.is_null()) {
      location["physicalLocation"] = std::move(place);
    }
    alert.object["locations"] = SarifObject::array({location});
    // The values in the message change with the seed, and the line with any edit above it.
    alert.object["partialFingerprints"]["subjectAndKind/v1"] =
        fmt::format("{} {}", result.subject, name_of(finding.kind));
    if (finding.accepted) {
      alert.object["suppressions"] =
          SarifObject::array({{{"kind", "external"},
                               {"justification", "It is allowed, or the manifest expects it."}}});
    }
    return alert;
  }

  SarifObject physical_location(const Finding& finding, const Result& result) {
    if (!finding.example) return nullptr;
    const Subject& subject = finding.example->subject;
    for (const std::string_view source : sources_of(finding, result)) {
      const std::size_t colon = source.rfind(':');
      if (colon == std::string_view::npos) continue;
      std::uint32_t line = 0;
      std::from_chars(source.data() + colon + 1, source.data() + source.size(), line);
      const std::string name(source.substr(0, colon));
      // A report may be merged where the source is not.
      const bool is_header = subject.header.is_absolute() && subject.header.filename() == name;
      const auto file = is_header ? subject.header : includes_.file_named(name, subject);
      if (line == 0 || !file) continue;
      return {{"artifactLocation", artifact_location(*file)}, {"region", {{"startLine", line}}}};
    }
    return nullptr;
  }

  SarifObject artifact_location(const std::filesystem::path& file) const {
    if (!report_.directory.is_absolute() || !probe::is_under(file, report_.directory)) {
      return {{"uri", "file://" + uri_escaped(file.native())}};
    }
    return {{"uri", uri_escaped(file.lexically_relative(report_.directory).native())},
            {"uriBaseId", "SRCROOT"}};
  }

  const Report& report_;
  const Style& style_;
  probe::IncludeGraph includes_;
  std::vector<Alert> alerts_;
  std::map<std::tuple<std::string, Kind, bool>, std::size_t> alert_of_;
  SarifObject notifications_ = SarifObject::array();
};

}  // namespace

std::string sarif_log(const Report& report, const Style& style) {
  return SarifWriter(report, style)
             .write()
             .dump(2, ' ', false, SarifObject::error_handler_t::replace) +
         '\n';
}

}  // namespace atomcheck::report
