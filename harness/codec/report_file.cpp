#include "codec/report_file.h"

#include "codec/case_fields.h"

namespace atomcheck::codec {

void fields(auto& io, QuotedLine& line) {
  io.required("file", line.file);
  io.required("line", line.line);
  io.required("text", line.text);
  io.optional("took_part", line.took_part);
}

void fields(auto& io, Finding& finding) {
  io.required("kind", finding.kind);
  io.required("severity", finding.severity);
  io.required("message", finding.message);
  io.optional("case", finding.case_file);
  io.optional("likely_cause", finding.likely_cause);
  io.optional("accepted", finding.accepted);
  io.optional("example", finding.example);
  io.optional("source", finding.source, Table());
}

void fields(auto& io, TestedInstruction& tested) {
  io.required("instruction", tested.instruction);
  io.required("source", tested.source);
}

void fields(auto& io, Coverage& coverage) {
  io.optional("classes", coverage.classes);
  io.optional("contended", coverage.contended);
  io.optional("sensitive", coverage.sensitive);
  io.optional("undecided", coverage.undecided);
  io.optional("schedules", coverage.schedules);
  io.optional("retries", coverage.retries);
  io.optional("largest_history", coverage.largest_history);
  io.optional("edges", coverage.edges);
  io.optional("edges_reached", coverage.edges_reached);
  io.optional("retry_depth", coverage.retry_depth);
  io.optional("combinations", coverage.combinations);
  io.optional("kept", coverage.kept);
}

void fields(auto& io, ObligationResult& result) {
  io.required("obligation", result.obligation);
  io.required("standing", result.status);
  io.optional("reason", result.reason);
}

void fields(auto& io, Result& result) {
  io.required("subject", result.subject);
  io.required("arch", result.arch);
  io.required("engine", result.engine);
  io.required("device", result.device);
  io.required("verdict", result.verdict);
  io.optional("reason", result.reason);
  io.required("cases", result.cases);
  io.required("operations", result.operations);
  io.required("findings", result.findings);
  io.optional("tested", result.tested);
  io.optional("warnings", result.warnings);
  io.optional("coverage", result.coverage);
  io.optional("obligations", result.obligations);
  io.optional("assumptions", result.assumptions);
  io.optional("proof_limit", result.proof_limit);
  io.optional("nan_rule", result.nan_rule);
}

void fields(auto& io, Shard& shard) {
  io.required("index", shard.index);
  io.required("count", shard.count);
  io.optional("archs", shard.archs);
  io.optional("subjects", shard.subjects);
}

void fields(auto& io, Report& report) {
  io.optional("seed", report.seed, Nullable<std::uint64_t, Digits>());
  io.optional("notes", report.notes);
  io.optional("errors", report.errors);
  io.optional("gaps", report.gaps);
  io.optional("shards", report.shards);
  io.optional("missing_shards", report.missing_shards);
  io.optional("left_out", report.left_out);
  io.optional("missing_subjects", report.missing_subjects);
  io.optional("directory", report.directory);
  io.required("results", report.results);
}

std::string report_json(const Report& report) {
  Json document{{"format", document_version}, {"verdict", name_of(verdict_of(report))}};
  document.update(Plain<Report>::write(report));
  return print_document(document);
}

std::string subjects_json(const std::vector<Subject>& subjects) {
  return print_document(
      {{"format", document_version}, {"subjects", Plain<std::vector<Subject>>::write(subjects)}});
}

Report read_report(const std::filesystem::path& file) {
  Report report;
  read_document(file, "report", "results", [&](const Json& document) {
    Plain<Report>::read(document, report);
    for (const Shard& shard : report.shards) {
      expect_json(shard.index >= 1 && shard.index <= shard.count && shard.count <= max_shards,
                  fmt::format("of shards I/N with 1 <= I <= N <= {}", max_shards));
    }
    if (parse<Verdict>(string_in(document.value("verdict", Json("pass")))) > verdict_of(report)) {
      throw UserError("its verdict is worse than its results explain");
    }
    for (const Result& result : report.results) {
      for (const Finding& finding : result.findings) {
        if (finding.example) validate_example(*finding.example);
      }
    }
  });
  return report;
}

}  // namespace atomcheck::codec
