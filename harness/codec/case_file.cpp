#include "codec/case_file.h"

#include <algorithm>

#include "codec/call_text.h"
#include "codec/case_fields.h"
#include "codec/case_paths.h"
#include "support/files.h"

namespace atomcheck::codec {
namespace {

void require_in_case(bool holds, std::string_view problem) {
  if (!holds) throw UserError(std::string(problem));
}

void validate_for_replay(const Counterexample& example) {
  const Subject& subject = example.subject;
  require_in_case(!subject.header.empty() && !subject.type.empty() && example.arch != Arch(),
                  "it lacks a header, a type or a target");
  require_in_case(has_meaning(subject.semantics.format, subject.semantics.op),
                  "its op has no meaning for its format");
  require_in_case(std::ranges::count(subject.spaces, example.input.space) == 1,
                  "its space is not one of its subject's");
  validate_call(subject.call, subject.semantics.op);
}

}  // namespace

void validate_example(const Counterexample& example) {
  validate(example.input, example.subject.semantics);
  const History& observed = example.observed;
  const std::size_t calls = example.input.calls.size();
  const auto is_call = [&](std::uint32_t call) { return call < calls; };
  require_in_case(std::ranges::all_of(example.violation.calls, is_call) &&
                      std::ranges::all_of(observed.overruns, is_call, &Overrun::call),
                  "it refers to a call that it does not have");
  require_in_case(observed.records.empty() || observed.records.size() == calls,
                  "its records do not match its calls");
  require_in_case(observed.final.empty() || observed.final.size() == example.input.initial.size(),
                  "its final memory differs in size from its initial memory");
}

void write_case(const std::filesystem::path& file, const Counterexample& example) {
  Counterexample stored = example;
  store_paths(stored.subject, file);
  FieldWriter writer;
  writer.required("format", document_version);
  fields(writer, stored);
  for (const char* key : {"archs", "expect", "expect_on"}) writer.object["subject"].erase(key);
  write_file(file, print_document(writer.object));
}

Counterexample read_case(const std::filesystem::path& file, const std::filesystem::path& root) {
  Counterexample example;
  read_document(file, "case file", "input", [&](const Json& document) {
    Plain<Counterexample>::read(document, example);
    validate_example(example);
    validate_for_replay(example);
    restore_paths(example.subject, file, root);
  });
  return example;
}

}  // namespace atomcheck::codec
