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

// Probes of another layout or ABI are of no use.
std::string file_signature() {
  return "atomcheck probes 2 " + hash_text(probe::embedded::abi_text);
}

// A probe that compiles is stored as one of the first two.
enum class StoredOutcome : std::uint8_t { has_result, is_void, code_rejected, other_error };

StoredOutcome outcome_of(const StoredProbe& stored) {
  if (stored.probe.error.empty()) {
    return stored.is_void ? StoredOutcome::is_void : StoredOutcome::has_result;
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
    for (const probe::Kernel& kernel : stored.probe.kernels) {
      line(name_of(kernel.space));
      line(kernel.entry);
      lines(lines_of(kernel.ptx));
    }
  }

 private:
  using Numbers = std::unordered_map<std::string_view, std::size_t>;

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
  explicit ProbeReader(RecordReader& record) : record_(record) {}

  StoredProbe read() {
    StoredProbe stored{.key = record_.text(), .name = record_.text(), .header = line()};
    for (const std::string& space : lines()) stored.spaces.push_back(parse<Space>(space));
    for (std::uint64_t left = record_.number(); left > 0; --left) {
      stored.sources.push_back({record_.number(), line(), line()});
    }
    const auto outcome = static_cast<StoredOutcome>(record_.number());
    stored.is_void = outcome == StoredOutcome::is_void;
    stored.probe = {.error = line(), .warnings = lines(), .toolchain_directories = lines()};
    stored.probe.code_is_rejected = outcome < StoredOutcome::code_rejected
                                        ? first_release_rejected_code(stored.probe.error)
                                        : outcome == StoredOutcome::code_rejected;
    for (std::uint64_t left = record_.number(); left > 0; --left) {
      probe::Kernel kernel{parse<Space>(line()), line()};
      for (const std::string& text : lines()) kernel.ptx.append(text).append("\n");
      stored.probe.kernels.push_back(std::move(kernel));
    }
    return stored;
  }

 private:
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
  std::vector<std::string> lines_;
  std::vector<std::string> words_;
};

}  // namespace

std::vector<StoredProbe> read_stored_probes(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  try {
    RecordReader record(bytes);
    if (record.text() != file_signature()) throw DamagedRecord();
    ProbeReader reader(record);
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
  record.text(file_signature());
  record.number(probes.size());
  ProbeWriter writer(record);
  for (const StoredProbe& stored : probes) writer.write(stored);
  write_file(file, record.sealed());
}

}  // namespace atomcheck::compile
