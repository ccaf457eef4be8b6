#include "codec/case_file.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "codec/call_text.h"
#include "codec/case_fields.h"
#include "codec/case_paths.h"
#include "model/fields.h"
#include "support/files.h"

namespace atomcheck::codec {

void fields(auto& io, KeptCase& kept) {
  io.optional("recipe", kept.recipe);
  io.required("input", kept.input);
}

void fields(auto& io, Collection& collection) {
  io.required("subject", collection.subject);
  io.required("arch", collection.arch);
  io.required("cases", collection.cases);
}

namespace {

void require_in_case(bool holds, std::string_view problem) {
  if (!holds) throw UserError(std::string(problem));
}

void validate_members(const Subject& subject) {
  const Semantics& semantics = subject.semantics;
  require_in_case(struct_bytes(semantics.fields) <= bytes_of(semantics.format) &&
                      struct_bytes(semantics.operand) <= max_cell_bytes,
                  "its fields do not fit in its format");
  require_in_case((semantics.op == Op::reference) != subject.reference.empty(),
                  "it needs either an op or a reference");
  require_in_case(semantics.operand.empty() == subject.operand_type.empty() &&
                      (semantics.operand.empty() || semantics.op == Op::reference),
                  "an operand's type needs its fields and a reference");
}

void validate_for_replay(const Subject& subject, const Arch& arch) {
  require_in_case(
      !subject.header.empty() && (subject.scenario || !subject.type.empty()) && arch != Arch(),
      "it lacks a header, a type or a target");
  if (subject.scenario) return;
  require_in_case(has_meaning(subject.semantics.format, subject.semantics.op),
                  "its op has no meaning for its format");
  validate_members(subject);
  validate_call(subject.call, subject.semantics.op);
}

void validate_launch(const Case& input, const Subject& subject) {
  const std::optional<Scenario>& scenario = subject.scenario;
  require_in_case(scenario || !is_scenario(input), "the case is not valid: it has no calls");
  require_in_case(
      !scenario || input == scenario_case(scenario->blocks, scenario->threads_per_block),
      "its launch is not its scenario's");
}

void validate_space(const Case& input, const Subject& subject) {
  require_in_case(std::ranges::count(subject.spaces, input.space) == 1,
                  "its space is not one of its subject's");
}

template <typename Stored>
void write_with_subject(const std::filesystem::path& file, Stored stored) {
  store_paths(stored.subject, file);
  FieldWriter writer;
  writer.required("format", document_version);
  fields(writer, stored);
  for (const char* key : {"archs", "expect", "expect_on"}) writer.object["subject"].erase(key);
  write_file(file, print_document(writer.object));
}

}  // namespace

void validate_example(const Counterexample& example) {
  validate_members(example.subject);
  validate(example.input, example.subject.semantics);
  validate_launch(example.input, example.subject);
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
  write_with_subject(file, example);
}

Counterexample read_case(const std::filesystem::path& file, const std::filesystem::path& root) {
  Counterexample example;
  read_document(file, "case file", "input", [&](const Json& document) {
    Plain<Counterexample>::read(document, example);
    validate_example(example);
    validate_for_replay(example.subject, example.arch);
    validate_space(example.input, example.subject);
    restore_paths(example.subject, file, root);
  });
  return example;
}

void write_collection(const std::filesystem::path& file, const Collection& collection) {
  write_with_subject(file, collection);
}

Collection read_collection(const std::filesystem::path& file, const std::filesystem::path& root) {
  Collection collection;
  read_document(file, "collection of cases", "cases", [&](const Json& document) {
    Plain<Collection>::read(document, collection);
    validate_for_replay(collection.subject, collection.arch);
    require_in_case(!collection.cases.empty() && collection.subject.spaces.size() == 1,
                    "it needs some cases, all in one space");
    for (const KeptCase& kept : collection.cases) {
      validate(kept.input, collection.subject.semantics);
      validate_launch(kept.input, collection.subject);
      validate_space(kept.input, collection.subject);
    }
    restore_paths(collection.subject, file, root);
  });
  return collection;
}

bool is_collection(const std::filesystem::path& file) {
  return fnmatch(fmt::format("*{}", collection_suffix).c_str(), file.c_str(), FNM_CASEFOLD) == 0;
}

std::vector<std::filesystem::path> case_files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> visited{canonical(folder)};
  std::filesystem::recursive_directory_iterator entry(
      folder, std::filesystem::directory_options::follow_directory_symlink);
  for (; entry != end(entry); ++entry) {
    const std::filesystem::path& path = entry->path();
    std::error_code broken;
    if (entry->is_directory(broken)) {
      if (!visited.insert(canonical(path)).second) entry.disable_recursion_pending();
      continue;
    }
    // A broken link may have led to cases, and reading it says so.
    const bool is_broken_link = broken && entry->is_symlink();
    if (is_broken_link || fnmatch("*.json", path.c_str(), FNM_CASEFOLD) == 0) files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace atomcheck::codec
