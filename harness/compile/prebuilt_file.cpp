#include "compile/prebuilt_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "compile/record.h"
#include "model/names.h"
#include "probe/embedded.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

// Layout 2 lacks all that follows a probe's kernels.
constexpr int oldest_layout = 2;
constexpr int current_layout = 3;

// Probes of another ABI are of no use.
std::string file_signature(int layout) {
  return fmt::format("atomcheck probes {} ", layout) + hash_text(probe::embedded::abi_text);
}

// A probe that compiles is stored as one of the first two.
enum class StoredOutcome : std::uint8_t { has_result, is_void, code_rejected, other_error };

StoredOutcome outcome_of(const StoredProbe& stored) {
  if (stored.probe.error.empty()) {
    return stored.probe.result_kind == probe::ResultKind::nothing ? StoredOutcome::is_void
                                                                  : StoredOutcome::has_result;
  }
  return stored.probe.code_is_rejected ? StoredOutcome::code_rejected : StoredOutcome::other_error;
}

// The first release stored only the text of an error. These are its words, which cannot change.
bool first_release_rejected_code(std::string_view error) {
  const bool about_setup = contains(error, "nvcc fatal") || contains(error, "No such file") ||
                           contains(error, "unrecognized command");
  return (error.starts_with("does not compile for") && !about_setup) ||
         error.ends_with("; return the old value on every path, or make it void");
}

// Each word keeps the blank that follows it.
std::vector<std::string_view> blank_separated(std::string_view line) {
  std::vector<std::string_view> words;
  while (!line.empty()) {
    words.push_back(line.substr(0, std::min(line.find(' '), line.size()) + 1));
    line.remove_prefix(words.back().size());
  }
  return words;
}

// A line is its number, from 1; or, where it first appears, 0 and its words. So is a word, with its
// letters.
class ProbeWriter {
 public:
  explicit ProbeWriter(RecordWriter& record) : record_(record) {}

  void write(const StoredProbe& stored) {
    record_.text(stored.key);
    record_.text(stored.name);
    line(stored.header);
    record_.number(stored.spaces.size());
    for (const Space space : stored.spaces) line(name_of(space));
    record_.number(stored.sources.size());
    for (const SourceStamp& source : stored.sources) {
      record_.number(source.anchor);
      line(source.path);
      line(source.hash);
    }
    record_.number(static_cast<std::uint64_t>(outcome_of(stored)));
    line(stored.probe.error);
    lines(stored.probe.warnings);
    lines(stored.probe.toolchain_directories);
    record_.number(stored.probe.kernels.size());
    for (const probe::Kernel& kernel : stored.probe.kernels) write(kernel);
    record_.number(std::ranges::count_if(stored.probe.kernels, &probe::Kernel::discards_result));
    record_.number(static_cast<std::uint64_t>(stored.probe.result_kind));
    write(stored.probe.reference);
    write(stored.probe.found_types.cell);
    write(stored.probe.found_types.operand);
  }

 private:
  using Numbers = std::unordered_map<std::string_view, std::size_t>;

  void write(const probe::Kernel& kernel) {
    line(name_of(kernel.space));
    line(kernel.entry);
    lines(lines_of(kernel.ptx));
  }

  void write(const manifest::TypeFacts& type) {
    record_.number(type.bytes);
    record_.number(type.members.size());
    for (const Format member : type.members) line(name_of(member));
    record_.number(type.is_complex ? 1 : 0);
  }

  void line(std::string_view text) {
    if (refer_to(text, lines_)) return;
    const std::vector<std::string_view> words = blank_separated(text);
    record_.number(words.size());
    for (const std::string_view word : words) {
      if (!refer_to(word, words_)) record_.text(word);
    }
  }

  // False if the text is new, and so must follow.
  bool refer_to(std::string_view text, Numbers& numbers) {
    const auto [known, fresh] = numbers.emplace(text, numbers.size() + 1);
    record_.number(fresh ? 0 : known->second);
    return !fresh;
  }

  void lines(const auto& texts) {
    record_.number(texts.size());
    for (const auto& text : texts) line(text);
  }

  RecordWriter& record_;
  Numbers lines_;
  Numbers words_;
};

class ProbeReader {
 public:
  ProbeReader(RecordReader& record, int layout) : record_(record), layout_(layout) {}

  StoredProbe read() {
    StoredProbe stored{.key = record_.text(), .name = record_.text(), .header = line()};
    for (const std::string& space : lines()) stored.spaces.push_back(parse<Space>(space));
    for (std::uint64_t left = record_.number(); left > 0; --left) {
      stored.sources.push_back({record_.number(), line(), line()});
    }
    const auto outcome = static_cast<StoredOutcome>(record_.number());
    stored.probe = {.error = line(), .warnings = lines(), .toolchain_directories = lines()};
    stored.probe.code_is_rejected = outcome < StoredOutcome::code_rejected
                                        ? first_release_rejected_code(stored.probe.error)
                                        : outcome == StoredOutcome::code_rejected;
    for (std::uint64_t left = record_.number(); left > 0; --left) {
      stored.probe.kernels.push_back(kernel());
    }
    if (outcome == StoredOutcome::is_void) stored.probe.result_kind = probe::ResultKind::nothing;
    if (layout_ == oldest_layout) return stored;

    if (record_.number() != 0 && !stored.probe.kernels.empty()) {
      stored.probe.kernels.back().discards_result = true;
    }
    stored.probe.result_kind = static_cast<probe::ResultKind>(record_.number());
    stored.probe.reference = kernel();
    stored.probe.found_types = {type_facts(), type_facts()};
    return stored;
  }

 private:
  probe::Kernel kernel() {
    probe::Kernel read{parse<Space>(line()), line()};
    for (const std::string& text : lines()) read.ptx.append(text).append("\n");
    return read;
  }

  manifest::TypeFacts type_facts() {
    manifest::TypeFacts type{static_cast<unsigned>(record_.number())};
    for (const std::string& member : lines()) type.members.push_back(parse<Format>(member));
    type.is_complex = record_.number() != 0;
    return type;
  }

  std::string line() {
    if (const std::string* known = referred_to(lines_)) return *known;
    std::string text;
    for (std::uint64_t left = record_.number(); left > 0; --left) {
      const std::string* word = referred_to(words_);
      text += word != nullptr ? *word : words_.emplace_back(record_.text());
    }
    return lines_.emplace_back(std::move(text));
  }

  // Null if a new text follows.
  const std::string* referred_to(const std::vector<std::string>& known) {
    const std::uint64_t number = record_.number();
    if (number > known.size()) throw DamagedRecord();
    return number == 0 ? nullptr : &known[number - 1];
  }

  std::vector<std::string> lines() {
    std::vector<std::string> texts;
    for (std::uint64_t left = record_.number(); left > 0; --left) texts.push_back(line());
    return texts;
  }

  RecordReader& record_;
  int layout_;
  std::vector<std::string> lines_;
  std::vector<std::string> words_;
};

}  // namespace

std::vector<StoredProbe> read_stored_probes(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  try {
    RecordReader record(bytes);
    const std::string signature = record.text();
    const int layout = signature == file_signature(oldest_layout) ? oldest_layout : current_layout;
    if (signature != file_signature(layout)) throw DamagedRecord();
    ProbeReader reader(record, layout);
    std::vector<StoredProbe> probes;
    for (std::uint64_t left = record.number(); left > 0; --left) probes.push_back(reader.read());
    return probes;
  } catch (const DamagedRecord&) {
    throw UserError(
        fmt::format("{} is damaged, or from another release; delete it and compile "
                    "the probes again",
                    file.string()));
  }
}

void write_stored_probes(const std::filesystem::path& file,
                         const std::vector<StoredProbe>& probes) {
  RecordWriter record;
  record.text(file_signature(current_layout));
  record.number(probes.size());
  ProbeWriter writer(record);
  for (const StoredProbe& stored : probes) writer.write(stored);
  write_file(file, record.sealed());
}

}  // namespace atomcheck::compile
