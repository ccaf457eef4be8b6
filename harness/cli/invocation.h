// A command line, split into its parts. The words in it are not checked yet.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/report_files.h"
#include "manifest/subject_spec.h"

namespace atomcheck::cli {

enum class Command : std::uint8_t {
  check,
  prove,
  fuzz,
  replay,
  history,
  merge,
  list,
  compile,
  doctor,
  scan,
  reproduce
};

struct Invocation {
  Command command = Command::check;
  std::vector<std::filesystem::path> files;
  manifest::SubjectSpec spec;  // without its header, which is among the files
  std::string subject_option;  // the first one given that describes a subject, if any
  std::vector<std::string> only;
  std::vector<std::string> exactly;  // the names of subjects
  bool torch = false;
  bool targets = false;
  std::string initial;  // the values of a history's cell
  std::string final;

  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> cases;
  std::optional<std::uint32_t> history_calls;
  std::optional<unsigned> histories;
  std::optional<unsigned> repeat;
  std::optional<unsigned> jobs;
  unsigned lanes = 0;
  std::vector<std::string> archs;
  std::string engine = "auto";
  std::optional<int> device;
  std::optional<std::string> time;
  std::string shard = "1/1";
  std::optional<std::string> recipe;
  std::filesystem::path corpus = "atomcheck-corpus";
  std::filesystem::path nvcc;
  std::filesystem::path ccbin;
  std::filesystem::path prebuilt;
  std::filesystem::path root;
  std::filesystem::path save;
  std::filesystem::path compile_commands;
  std::filesystem::path write;  // the manifest of a scan, or a reproducer
  ReportPaths reports;
  bool verbose = false;
  bool exhaustive = false;
  bool strict = false;
  std::vector<std::string> allow;
  std::vector<std::string> deny;
};

// What --help and --version give.
struct Help {
  std::string text;
};

// Throws UserError.
std::variant<Invocation, Help> parse_command_line(std::vector<std::string> arguments);

// Of a command line that was refused: its reports, and every other word as one of the files.
Invocation reports_named_in(std::vector<std::string> arguments);

}  // namespace atomcheck::cli
