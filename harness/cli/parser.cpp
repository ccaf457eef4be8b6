#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "cli/invocation.h"
#include "model/case.h"
#include "model/names.h"
#include "support/error.h"

namespace atomcheck::cli {
namespace {

constexpr std::string_view subject_group = "The subject, when FILE is a header";
constexpr std::uint64_t most_cases = 1'000'000'000'000;

// CLI11 would wrap a negative number round, and read 010 as octal.
template <typename Number>
CLI::Option* add_number(CLI::App& command, const std::string& name, Number& number,
                        std::uint64_t least, std::uint64_t most, const std::string& help) {
  const auto read = [=, &number](const std::string& word) {
    std::uint64_t value = 0;
    const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (failure != std::errc() || end != word.data() + word.size() || value < least ||
        value > most) {
      throw UserError(
          fmt::format("{} takes a whole number from {} to {}, not '{}'", name, least, most, word));
    }
    number = value;
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("N");
}

// Each use takes one word, so that a file may follow it.
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list,
                      const std::string& help) {
  return command.add_option(name, list, help)->allow_extra_args(false);
}

void add_selection(CLI::App& command, Invocation& invocation) {
  add_list(command, "--only", invocation.only,
           "Only subjects whose names hold this text or match this glob");
  add_list(command, "--subject", invocation.exactly, "Only the subject with exactly this name");
  command.add_option("--compile-commands", invocation.compile_commands,
                     "Take flags and targets from this compile_commands.json");
  command.footer("Flags for nvcc go last, after --.");
}

void add_subject(CLI::App& command, Invocation& invocation) {
  manifest::SubjectSpec& spec = invocation.spec;
  command.add_option("FILE", invocation.files, "A header, or manifests (.toml)")->required();
  add_selection(command, invocation);
  for (CLI::Option* option : {
           command.add_option("--function", spec.function,
                              "Short for --call 'NAME({ptr}, {value})'"),
           command.add_option(
               "--call", spec.call,
               "A C++ expression over {ptr} {base} {index} {count} {value} {expected}"),
           add_list(command, "--type", spec.types, "The cell's C++ type"),
           add_list(command, "--op", spec.ops,
                    "add sub mul div min max and or xor exch cas inc dec cmul"),
           command.add_option("--reference", spec.reference,
                              "In place of --op: a pure __device__ T NAME(T old, U operand)"),
           command.add_option("--operand-type", spec.operand_type, "That U, if it is not T"),
           command.add_option("--format", spec.format,
                              fmt::format("{}", fmt::join(Vocabulary<Format>::words, " "))),
           add_list(command, "--fields", spec.fields, "A struct's members, such as u32,f32"),
           add_list(command, "--operand-fields", spec.operand_fields, "The same for the operand"),
           add_list(command, "--include", spec.includes, "A header to include before FILE"),
           command.add_option("--returns", spec.returns, "old, new, none, or for a cas success"),
           command.add_option("--nan", spec.nan, "ignore or propagate, for min and max"),
           add_list(command, "--space", spec.spaces, "global, shared or both (the default)"),
           command.add_option("--scope", spec.scope, "block, device (the default) or system"),
           command.add_option("--order", spec.order,
                              "relaxed (the default), acquire, release, acq_rel or seq_cst"),
           command.add_option("--collective", spec.collective,
                              "warp or block, if all their threads call together"),
           command.add_option("--values", spec.values, "finite, to leave out Inf and NaN"),
           add_number(command, "--ulp", spec.ulp, 0, 1'000'000,
                      "How far off a float result may be"),
           add_number(command, "--block-size", spec.block_size, 1, max_threads_per_block,
                      "The one block size that it works with"),
           command.add_option(
               "--scenario", spec.scenario,
               "In place of a call: a __device__ void function that all threads run"),
           add_number(command, "--grid", spec.grid, 1, max_threads, "The scenario's blocks"),
           add_number(command, "--block", spec.block, 1, max_threads_per_block,
                      "The threads in each of them"),
           command.add_option("--setup", spec.setup, "A function that one thread runs first"),
           command.add_option("--verify", spec.verify,
                              "A function that one thread runs after the scenario"),
           command.add_option("--name", spec.name, "What reports call it"),
       }) {
    option->group(std::string(subject_group));
  }
}

void add_toolchain(CLI::App& command, Invocation& invocation) {
  add_list(command, "--arch", invocation.archs,
           "Targets, such as sm_61,sm_86 (the default) or native");
  command.add_option("--nvcc", invocation.nvcc, "The CUDA compiler");
  command.add_option("--ccbin", invocation.ccbin, "Its host compiler");
  command.add_option("--prebuilt", invocation.prebuilt,
                     "A folder of compiled subjects: compile fills it, other commands read it");
  command.add_flag("--torch", invocation.torch,
                   "Add the installed PyTorch's include paths and extension defines");
  add_number(command, "--device", invocation.device, 0, 1023,
             "The GPU's number (default: 0; for fuzz, every one)");
  add_number(command, "--jobs", invocation.jobs, 1, 4096, "Threads to use (default: all cores)");
}

void add_outputs(CLI::App& command, Invocation& invocation) {
  for (const ReportFormat& format : report_formats()) {
    command.add_option(format.option, invocation.reports[format.option], format.help);
  }
}

void add_severities(CLI::App& command, Invocation& invocation) {
  command.add_flag("--strict", invocation.strict, "Make every caveat a fault");
  add_list(command, "--allow", invocation.allow, "Let this kind pass");
  add_list(command, "--deny", invocation.deny, "Make this kind a fault");
}

void add_judging(CLI::App& command, Invocation& invocation) {
  add_number(command, "--seed", invocation.seed, 0, UINT64_MAX, "Default: a fresh one");
  add_severities(command, invocation);
}

void add_running(CLI::App& command, Invocation& invocation) {
  command.add_option("--engine", invocation.engine, "auto (the default), sim, gpu or both");
  add_judging(command, invocation);
}

void add_history(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("history", "Judge calls that were recorded on one cell");
  command.callback([&invocation] { invocation.command = Command::history; });
  manifest::SubjectSpec& spec = invocation.spec;
  command.add_option("FILE", invocation.files, "One call a line (.jsonl)")->required()->expected(1);
  command.add_option("--format", spec.format, "The cell's, such as f32 or u8")->required();
  command.add_option("--initial", invocation.initial, "Its bits before the calls")->required();
  command.add_option("--final", invocation.final, "Its bits after them")->required();
  command.add_option("--returns", spec.returns, "old, new or none");
  command.add_option("--nan", spec.nan, "ignore or propagate, for min and max");
  add_number(command, "--ulp", spec.ulp, 0, 1'000'000, "How far off a float result may be");
  add_outputs(command, invocation);
  add_severities(command, invocation);
  command.footer(R"(A line: {"thread": 0, "op": "add", "operand": "0x1", "returned": "0x0", )"
                 R"("start": 3, "end": 9})");
}

void add_merge(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("merge", "Join the reports of several runs");
  command.callback([&invocation] { invocation.command = Command::merge; });
  command.add_option("REPORT", invocation.files, "Files that --json wrote")->required();
  command.add_option("--save", invocation.save,
                     "The folder for cases from other machines (default: atomcheck-cases)");
  const std::string passed_on = "Only passed on, to the replay commands";
  command.add_flag("--torch", invocation.torch, passed_on);
  command.add_option("--nvcc", invocation.nvcc, passed_on);
  command.add_option("--ccbin", invocation.ccbin, passed_on);
  command.add_option("--prebuilt", invocation.prebuilt, passed_on);
  command.add_option("--root", invocation.root, passed_on);
  command.add_flag("--verbose", invocation.verbose, "List the results that pass too");
  add_outputs(command, invocation);
}

void add_time_limit(CLI::App& command, Invocation& invocation) {
  command.add_option("--time", invocation.time,
                     "Stop after this long, such as 90s or 20m; what is left is inconclusive");
}

void add_checking(CLI::App& command, Invocation& invocation) {
  add_running(command, invocation);
  add_time_limit(command, invocation);
  add_number(command, "--cases", invocation.cases, 1, most_cases, "Random cases (default: 10000)");
  add_number(command, "--history-calls", invocation.history_calls, 0, max_slots / 4,
             "Calls in the largest history (default: 65536 on a GPU)");
  add_number(command, "--histories", invocation.histories, 1, 1'000'000,
             "How many of that size (default: 2)");
  command.add_flag("--exhaustive", invocation.exhaustive,
                   "Also try every pair of 8-bit values, or on a GPU of 16-bit values");
  command.add_option("--recipe", invocation.recipe,
                     "Only make and run the case that fuzz gave this recipe for");
  command.add_option("--save", invocation.save, "The folder for cases (default: atomcheck-cases)");
}

void add_scanning(CLI::App& command, Invocation& invocation) {
  command.add_option("PATH", invocation.files, "Headers, .cu files or folders")->required();
  add_selection(command, invocation);
  add_list(command, "--include", invocation.spec.includes, "A header to include before each file");
  command.add_option("--write", invocation.write,
                     "Save a manifest, with today's faults as expected");
  add_checking(command, invocation);
}

void add_reproduce(CLI::App& app, Invocation& invocation) {
  CLI::App& command =
      *app.add_subcommand("reproduce", "Write a saved case as a standalone CUDA program");
  command.callback([&invocation] { invocation.command = Command::reproduce; });
  command.add_option("CASE", invocation.files, "A case file")->required()->expected(1);
  command.add_option("-o,--output", invocation.write,
                     "The .cu file, or - (default: the case's name, in this folder)");
  command.add_option("--root", invocation.root, "Look for the header under this folder");
  command.add_option("--nvcc", invocation.nvcc, "The CUDA compiler");
  command.add_option("--ccbin", invocation.ccbin, "Its host compiler");
  command.add_flag("--torch", invocation.torch,
                   "Add the installed PyTorch's include paths and defines");
  command.footer("More flags for nvcc go last, after --.");
}

void add_fuzzing(CLI::App& command, Invocation& invocation) {
  add_subject(command, invocation);
  add_running(command, invocation);
  command.add_option("--time", invocation.time, "For all subjects together: 90s, 20m, 8h, 1h30m")
      ->required();
  command.add_option("--shard", invocation.shard, "I/N: this run is the Ith of a fleet's N");
  command.add_option("--corpus", invocation.corpus,
                     "The folder for failures and kept cases (default: atomcheck-corpus)");
}

void add_listing(CLI::App& command, Invocation& invocation) {
  add_subject(command, invocation);
  command.add_flag("--targets", invocation.targets, "Also show the targets that check would use");
  command.add_option("--json", invocation.reports["--json"],
                     "Also write the subjects to this file");
}

void add_commands(CLI::App& app, Invocation& invocation) {
  const auto add = [&](Command which, const std::string& name,
                       const std::string& help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([&invocation, which] { invocation.command = which; });
    add_toolchain(command, invocation);
    if (which != Command::list) add_outputs(command, invocation);
    return command;
  };

  CLI::App& check = add(Command::check, "check", "Search for an input that breaks an atomic");
  add_subject(check, invocation);
  add_checking(check, invocation);

  add_scanning(add(Command::scan, "scan", "Find the atomics in a source tree, and check them"),
               invocation);

  CLI::App& prove = add(Command::prove, "prove", "Prove it right for all values and threads");
  add_subject(prove, invocation);
  add_judging(prove, invocation);
  add_time_limit(prove, invocation);
  add_number(prove, "--lanes", invocation.lanes, 1, 8,
             "Prove code whose lanes work together, for up to so many of them");
  prove.add_option("--save", invocation.save, "The folder for cases (default: atomcheck-cases)");

  add_fuzzing(add(Command::fuzz, "fuzz", "Search for a given time, guided by coverage"),
              invocation);

  CLI::App& replay = add(Command::replay, "replay", "Run saved cases against today's headers");
  replay.add_option("CASE", invocation.files, "Case files, or folders of them")->required();
  replay.add_option("--root", invocation.root, "Look for the headers under this folder");
  add_number(replay, "--repeat", invocation.repeat, 1, 1'000'000, "How hard to try (default: 20)");
  add_running(replay, invocation);
  replay.footer("More flags for nvcc go last, after --.");

  add_reproduce(app, invocation);
  add_history(app, invocation);
  add_merge(app, invocation);
  add_listing(add(Command::list, "list", "Show the subjects of a manifest"), invocation);
  add_subject(
      add(Command::compile, "compile", "Compile subjects, and show their atomic instructions"),
      invocation);
  add_running(add(Command::doctor, "doctor", "Show the compiler and the GPU, and try them"),
              invocation);
}

std::string first_subject_option(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group() == subject_group && option->count() > 0) return option->get_name();
  }
  return "";
}

// Returns the words after "--", and leaves the others in the order that CLI11 wants.
std::vector<std::string> take_nvcc_flags(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  std::vector<std::string> flags(std::ranges::next(dashes, 1, arguments.end()), arguments.end());
  arguments.erase(dashes, arguments.end());
  std::ranges::reverse(arguments);
  return flags;
}

}  // namespace

std::variant<Invocation, Help> parse_command_line(std::vector<std::string> arguments) {
  Invocation invocation;
  invocation.spec.flags = take_nvcc_flags(arguments);
  CLI::App app("Checks hand-written CUDA atomics, with or without a GPU.", "atomcheck");
  app.set_version_flag("--version", "atomcheck " ATOMCHECK_VERSION);
  app.footer("Exit codes: 0 pass, 1 a fault, 2 bad usage or no compile, 3 inconclusive.");
  app.require_subcommand(0, 1);
  add_commands(app, invocation);

  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return Help{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return Help{std::string(version.what()) + "\n"};
  } catch (const CLI::ParseError& error) {
    throw UserError(fmt::format("{}; see atomcheck --help", error.what()));
  }
  if (app.get_subcommands().empty()) throw UserError("a command is missing\n" + app.help());
  invocation.subject_option = first_subject_option(*app.get_subcommands()[0]);
  return invocation;
}

Invocation reports_named_in(std::vector<std::string> arguments) {
  take_nvcc_flags(arguments);
  Invocation invocation;
  CLI::App app;
  app.allow_extras()->set_help_flag();
  for (const ReportFormat& format : report_formats()) {
    app.add_option(format.option, invocation.reports[format.option])->expected(0, 1)->take_last();
  }
  app.parse(arguments);
  for (const std::string& word : app.remaining()) invocation.files.emplace_back(word);
  return invocation;
}

}  // namespace atomcheck::cli
