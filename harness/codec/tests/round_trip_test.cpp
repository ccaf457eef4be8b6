// Each reader gives back what its writer was given.

#include <iomanip>

#include "codec/case_file.h"
#include "codec/history_file.h"
#include "codec/nvcc_flags.h"
#include "codec/report_file.h"
#include "generate/cases.h"
#include "generate/recipe.h"
#include "model/names.h"
#include "support/files.h"
#include "support/tests/property.h"

namespace atomcheck::codec {
namespace {

KindSet any_kinds() {
  KindSet kinds;
  for (const Kind kind : any_list(3, [] { return any_of(every<Kind>()); })) kinds.insert(kind);
  return kinds;
}

Arch any_arch() {
  return {30 + any_below(100), any_of<std::string>({"", "a", "f"})};
}

class RoundTrip : public testing::Test {
 protected:
  Subject any_subject() const {
    const Semantics semantics{.format = any_of(every<Format>()),
                              .op = any_of(every<Op>()),
                              .returns = any_of<Returns>({Returns::old_value, Returns::none}),
                              .scope = any_of<Scope>({Scope::block, Scope::device}),
                              .ulp = any_below(3)};
    RC_PRE(has_meaning(semantics.format, semantics.op) && semantics.op != Op::reference);
    return {.name = any_text(),
            .header = folder / ("src" + any_text()) / "a.cuh",
            .includes = {"cuda/atomic", folder.parent_path() / ("b" + any_text())},
            .flags = {"-I", folder / ("lib" + any_text()), "-D", "A=" + any_text()},
            .call = semantics.op == Op::cas ? "f({ptr}, {expected}, {value})" : "f({ptr}, {value})",
            .type = "T" + any_text(),
            .semantics = semantics,
            .returns_stated = any_bool(),
            .spaces = {any_of(every<Space>())},
            .allow = any_kinds(),
            .deny = any_kinds()};
  }

  static Case any_input(const Subject& subject) {
    const generate::Domain domain{.semantics = subject.semantics, .space = subject.spaces[0]};
    using generate::Contention;
    return *generate::cases(domain, any_of<Contention>({Contention::alone, Contention::bystander}));
  }

  Counterexample any_example() const {
    Counterexample example{
        .subject = any_subject(),
        .arch = any_arch(),
        .engine = any_of(every<Engine>()),
        .device = any_text(),
        .seed = any_bits(),
        .schedule = any_list(3, [] { return any_below(1000); }),
        .violation = {.kind = any_of(every<Kind>()),
                      .message = any_text(),
                      .offset = static_cast<std::int64_t>(any_bits()),
                      .observed = any_bits()},
        .trace = any_list(2, [] { return TraceLine{any_below(9), any_text()}; })};
    example.input = any_input(example.subject);
    example.observed.records.assign(example.input.calls.size(), {any_bits(), any_below(9)});
    example.observed.final = example.input.initial;
    return example;
  }

  Result any_result() const {
    const auto any_finding = [&] {
      return Finding{.kind = any_of(every<Kind>()),
                     .severity = any_of(every<Severity>()),
                     .message = any_text(),
                     .accepted = any_bool(),
                     .case_file = any_text(),
                     .example = any_bool() ? std::optional(any_example()) : std::nullopt};
    };
    return {.subject = any_text(),
            .arch = any_arch(),
            .engine = any_of(every<Engine>()),
            .verdict = any_of(every<Verdict>()),
            .reason = any_text(),
            .cases = any_bits(),
            .findings = any_list(2, any_finding),
            .warnings = any_list(2, any_text),
            .coverage = {.classes = {{any_text(), any_bits()}}, .retries = any_bits()}};
  }

  TemporaryDirectory temporary;
  std::filesystem::path folder = canonical(temporary.path()) / "project";
};

TEST_F(RoundTrip, OfACase) {
  EXPECT_TRUE(holds_for(100, [&] {
    const Counterexample example = any_example();
    write_case(folder / "cases/a.json", example);
    RC_LOG() << read_file(folder / "cases/a.json");
    RC_ASSERT(read_case(folder / "cases/a.json") == example);
  }));
}

TEST_F(RoundTrip, OfACollection) {
  EXPECT_TRUE(holds_for(50, [&] {
    Collection collection{any_subject(), any_arch()};
    for (std::uint32_t left = 1 + any_below(3); left > 0; --left) {
      collection.cases.push_back({any_text(), any_input(collection.subject)});
    }
    write_collection(folder / "a.kept.json", collection);
    RC_LOG() << read_file(folder / "a.kept.json");
    RC_ASSERT(read_collection(folder / "a.kept.json") == collection);
  }));
}

TEST_F(RoundTrip, OfAReport) {
  EXPECT_TRUE(holds_for(50, [&] {
    const Report report{.seed = any_bool() ? std::optional(any_bits()) : std::nullopt,
                        .notes = any_list(2, any_text),
                        .errors = any_list(2, any_text),
                        .results = any_list(2, [&] { return any_result(); }),
                        .gaps = any_list(2, any_text),
                        .shards = {{1 + any_below(4), 4, {any_arch()}, any_text()}},
                        .left_out = any_list(2, any_text)};
    write_file(folder / "report.json", report_json(report));
    RC_LOG() << report_json(report);
    RC_ASSERT(read_report(folder / "report.json") == report);
  }));
}

TEST_F(RoundTrip, OfValuesTargetsAndRecipes) {
  EXPECT_TRUE(holds_for(500, [] {
    const Format format = any_of(every<Format>());
    RC_PRE(bytes_of(format) <= sizeof(Bits));
    const Bits value = any_bits() & mask_of(format);
    RC_ASSERT(parse_bits(to_hex(format, value), format, "value") == value);

    const Arch arch = any_arch();
    RC_ASSERT(parse_arch(name_of(arch)) == arch);

    const generate::Recipe recipe{static_cast<generate::Source>(any_below(6)),
                                  {any_bits(), any_bits()}};
    RC_ASSERT(generate::parse_recipe(generate::text_of(recipe)) == recipe);
  }));
}

TEST_F(RoundTrip, OfFlags) {
  EXPECT_TRUE(holds_for(300, [] {
    const std::vector<std::string> words = words_of(any_list(4, [] {
      if (any_bool()) return Flag{any_of<std::string>({"-O3", "-G", "--use_fast_math"}), ""};
      return Flag{any_of<std::string>({"-I", "-D", "-include", "-Xcompiler"}), "x" + any_text()};
    }));
    std::ostringstream line;
    for (const std::string& word : words) line << std::quoted(word) << ' ';
    RC_ASSERT(words_of(parse_flags(split_command_line(line.str()))) == words);
  }));
}

}  // namespace
}  // namespace atomcheck::codec
